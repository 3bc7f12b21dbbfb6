// Sandboxes on other machines. index.d.ts exports all of this; docs/cloud.md is its manual.
import type { Duplex } from "node:stream";
import type { CommonOptions, Sandbox } from "./index";
import type {
  Caps,
  Detached,
  Details,
  EnvdConnection,
  ExecutionDetails,
  ExposedPort,
  HardwareOffer,
  Lease,
  Listing,
  MachineImage,
  MachineInfo,
  ProjectDetails,
  ReapReport,
  ReleaseResult,
  RemoteBackend,
  StoredFile,
  TemplateBuild,
  TemplateDetails,
} from "./protocol";

export type {
  Caps,
  Detached,
  Details,
  EnvdConnection,
  ExposedPort,
  HardwareOffer,
  Lease,
  Listing,
  MachineImage,
  MachineInfo,
  MachineState,
  ReapReport,
  ReleaseResult,
  RemoteBackend,
  StoredFile,
  TemplateBuild,
} from "./protocol";

/** Reaches a machine that already exists. Closing this sandbox leaves it running. */
export function connectSandbox<O extends ConnectOptions>(options: O): Promise<RemoteSandboxOf<O["backend"]>>;

/** What an account has at a service. It throws for wrong options, and sends nothing until a method is called. */
export function provider<O extends ProviderOptions>(options: O): ProviderOf<O["backend"]>;

/**
 * Does what `close()` would have done for each rented machine whose owner died: pulls `keep`, then releases it.
 * Machines that are in use, detached or not in the ledger are left alone. One failure does not stop the others.
 */
export function reapLeases(options?: {
  stateDir?: string;
  /** Credentials, which the ledger never holds. Each service's usual variables are tried too. */
  providers?: ProviderOptions[];
}): Promise<ReapReport[]>;

/** The ledger's leases, oldest first. It asks no service. */
export function listLeases(options?: { stateDir?: string }): Promise<Lease[]>;

export type RemoteOptions = SshOptions | E2bOptions | EnvdOptions | BailianOptions | DeltaOptions | MervOptions;
export type ProviderOptions = E2bAccess | BailianAccess | DeltaAccess | MervAccess;
export type ConnectOptions = Omit<MachineOptions, "files"> &
  ((ProviderOptions & { id: string }) | ((SshAccess | EnvdAccess) & { id?: string }));

/** What every remote backend takes. The default `cwd` is where the machine puts a login. */
export interface MachineOptions extends CommonOptions {
  /** Only check the options now, and rent or reach the machine when it is first used: within `timeoutMs`, for `exec`. */
  lazy?: boolean;
}

export interface RentOptions extends MachineOptions {
  /** The service ends the machine after this long. The default is 1800, or the cap if that is lower. */
  lifetimeSeconds?: number;
  /** Paths on the machine, each with the host path that `close()` pulls it to before the release. */
  keep?: Record<string, string>;
}

export interface LedgerOptions {
  /** Holds the lease ledger. The default is `SUNABA_STATE_DIR`, else the user's state directory. */
  stateDir?: string;
  caps?: Caps;
}

export interface SshAccess extends LedgerOptions {
  backend: "ssh";
  host: string;
  port?: number;
  user: string;
  /** The text of an OpenSSH or PEM private key. */
  privateKey?: string;
  passphrase?: string;
  password?: string;
  /** The host's public keys or `SHA256:` fingerprints, one a line. Without it, `knownHostsFile` must know the host. */
  hostKey?: string;
  /** The default is `~/.ssh/known_hosts`. It is never written. */
  knownHostsFile?: string;
}

export type SshOptions = SshAccess & MachineOptions;

export interface E2bAccess extends LedgerOptions {
  backend: "e2b";
  /** The default is `E2B_API_KEY`. */
  apiKey?: string;
  /** The default is `E2B_DOMAIN`, else E2B's own. */
  domain?: string;
  /** The control plane, perhaps with a path. The default is `E2B_API_URL`, else `https://api.{domain}`. */
  apiUrl?: string;
  /** One address for every envd, or a pattern with `{id}` and `{port}`. The default is `E2B_SANDBOX_URL`. */
  sandboxUrl?: string;
  /** The account on the machine. The default is the template's. */
  user?: string;
}

/** What E2B and Bailian both take for a new machine. */
export interface InstanceOptions extends RentOptions {
  metadata?: Record<string, string>;
  /** `false` cuts the machine off. */
  internet?: boolean;
  allowOut?: string[];
  denyOut?: string[];
  /** `false` makes exposed ports demand a token. */
  publicPorts?: boolean;
  maskRequestHost?: string;
  /** Pause at expiry, where it would be destroyed. */
  autoPause?: boolean;
  autoResume?: boolean;
}

/** The default template is `base`. */
export type E2bOptions = E2bAccess & InstanceOptions & { template?: string };

/** An envd with no control plane. Nothing is rented. */
export interface EnvdAccess extends LedgerOptions {
  backend: "e2b";
  envdOnly: true;
  sandboxUrl?: string;
  id?: string;
  accessToken?: string;
  /** Without it, only what every version has is used. */
  envdVersion?: string;
  user?: string;
}

export type EnvdOptions = EnvdAccess & MachineOptions;

export interface BailianAccess extends LedgerOptions {
  backend: "bailian";
  /** The default is `DASHSCOPE_API_KEY`. */
  apiKey?: string;
  /** The default is `BAILIAN_WORKSPACE_ID`. */
  workspaceId?: string;
  /** Wins over `workspaceId`, and only its origin counts. The default is `DASHSCOPE_BASE_URL`. */
  baseUrl?: string;
  user?: string;
}

export type BailianOptions = BailianAccess & InstanceOptions & { template: string };

/** Experimental. What is not given is left to `delta-cli`'s variables and configuration. */
export interface DeltaAccess extends LedgerOptions {
  backend: "delta";
  apiKey?: string;
  token?: string;
  baseUrl?: string;
  /** The default is `delta-cli` on `PATH`. */
  cliPath?: string;
}

/** A size is MiB, or text such as `"512Mi"` or `"4Gi"`. */
export interface DeltaHardware {
  cpu?: number;
  memoryMb?: number | string;
  gpus?: number;
  /** For each card. */
  gpuMemoryMb?: number | string;
}

export interface DeltaOptions extends DeltaAccess, DeltaHardware, Omit<RentOptions, "backend"> {
  /** An `id` from `provider().images()`. */
  image?: string;
  /** A model from `provider().hardware()`. */
  gpu?: string;
  sharedMemoryMb?: number | string;
  /** Host devices, such as `"kvm"`. They raise the container's privilege. */
  devices?: string[];
  /** Shares `/workspace`, with its files and logs, among the account's sandboxes. The default is `false`. */
  sharedWorkspace?: boolean;
  /** With `false` the machine never expires. */
  autoCleanup?: boolean;
  readyTimeoutSeconds?: number;
}

export interface MervAccess extends LedgerOptions {
  backend: "merv";
  /** The default is `MERV_MCP_KEY`. A local server needs none. */
  apiKey?: string;
  /** The default is `MERV_CONTROL_URL`. One of the two is required. */
  baseUrl?: string;
  /** Needed by everything but `provider().projects()`. */
  projectId?: string;
  agentId?: string;
  /** Your SSH key, of which only the public half is sent. Without it, each lease gets a key of its own. */
  privateKey?: string;
  passphrase?: string;
}

export interface MervOptions extends MervAccess, Omit<RentOptions, "backend"> {
  /** Required. `{}` says that nothing is to be kept. */
  keep: Record<string, string>;
  /** From `provider().hardware()`, as are `cloud` and `region`. */
  instanceType?: string;
  cloud?: string;
  region?: string;
  /** Modal takes these three in place of an instance type. */
  gpu?: string;
  cpu?: number;
  memoryMb?: number;
  experimentId?: string;
  /** Rent a second machine for an experiment that has one. */
  additional?: boolean;
}

export type RemoteSandboxOf<Backend extends RemoteBackend> = {
  ssh: RemoteSandbox;
  e2b: EnvdSandbox;
  bailian: EnvdSandbox;
  delta: DeltaSandbox;
  merv: MervSandbox;
}[Backend];

/** A method whose entry in `capabilities` is `false` rejects as `unsupported`. */
export interface RemoteSandbox extends Sandbox {
  readonly backend: RemoteBackend;
  /** Empty while a lazy sandbox has no machine. */
  readonly id: string;
  /** Absolute once the machine has been reached. Until then it is the `cwd` option, or `"."`. */
  readonly cwd: string;

  /** Rents or reaches the machine of a lazy sandbox now. */
  start(): Promise<void>;
  info(): Promise<MachineInfo>;
  /** Moves the expiry this much later, or as far as the service allows. */
  extend(seconds: number): Promise<ExtendedMachine>;
  pause(): Promise<void>;
  resume(options?: { lifetimeSeconds?: number }): Promise<MachineInfo>;
  /** Gives an address for a port on which something listens. **It may be open to the whole internet.** */
  expose(port: number): Promise<ExposedPort>;
  terminal(options?: { columns?: number; rows?: number }): Promise<Terminal>;

  /**
   * On a machine that this sandbox rented: stops its jobs, pulls and verifies `keep`, then releases it. If that pull
   * fails, or a kept path does not exist, it rejects and the machine stays. Any other machine is left running.
   */
  close(): Promise<void>;
  /** Closes this sandbox and leaves the machine running, also out of `reapLeases()`'s reach. */
  detach(): Promise<Detached>;
  /** Says what would be lost. With `confirm`, destroys the machine without pulling anything. */
  release(options?: { confirm?: boolean }): Promise<ReleaseResult>;
}

export interface EnvdSandbox extends RemoteSandbox {
  /** Addresses for clients of your own. **`headers` holds the machine's token.** */
  connection(): Promise<EnvdConnection>;
}

export interface MervSandbox extends RemoteSandbox {
  /** Links the machine to another experiment. */
  attach(experimentId: string): Promise<Details>;
  /** The server's receipts of the jobs. **Each `wait_url` is a secret.** */
  runs(): Promise<Details[]>;
  /** The server's record of the commands, for diagnosis. */
  transcript(options?: { tail?: number; since?: number }): Promise<Details>;
}

export interface DeltaSandbox extends RemoteSandbox {
  /** Delta's own background command, for one that its other tools should follow. `jobs` does more. */
  runBackground(command: string, options?: { timeoutSeconds?: number }): Promise<ExecutionDetails>;
  executions(): Promise<Details[]>;
  /** A snapshot of its log, with `result_summary` once it has finished. */
  execution(
    id: string,
    options?: { tail?: number; grep?: string; context?: number; maxBytes?: number },
  ): Promise<Details>;
  cancelExecution(id: string): Promise<void>;
  tunnels(): Promise<unknown>;
  unexpose(port: number): Promise<void>;
  /** As `close()`, but Delta stores `results`, and a machine that was only connected to is released too. */
  finish(results?: Record<string, unknown>): Promise<void>;
}

export interface ExtendedMachine extends MachineInfo {
  /** What the service granted. E2B cuts an extension to the longest lifetime of your plan. */
  extendedSeconds: number;
}

/** An interactive shell: write keys to it, and read the screen's bytes from it. */
export interface Terminal extends Duplex {
  /** The shell's exit code, once all its output has been read; 129 if it was hung up on. */
  readonly exited: Promise<number>;
  resize(columns: number, rows: number): Promise<void>;
  /** Ends this shell and nothing else on the machine. */
  close(): Promise<void>;
}

export type ProviderOf<Backend extends ProviderOptions["backend"]> = {
  e2b: E2bProvider;
  bailian: BailianProvider;
  delta: DeltaProvider;
  merv: MervProvider;
}[Backend];

/** What every service has. Test `backend` to narrow a provider whose service is not known. */
export interface Provider {
  readonly backend: ProviderOptions["backend"];
  /** The account's machines, whoever rented them. */
  list(filter?: { state?: string }): Promise<Listing<MachineInfo>>;
}

export interface TemplateProvider<Spec> extends Provider {
  /** E2B lists only the team's own. `cursor` is the service's, and is passed on as it is. */
  templates(page?: { cursor?: string }): Promise<Listing<TemplateDetails>>;
  template(id: string): Promise<TemplateDetails>;
  /** Waits for the build unless `wait` is `false`. */
  createTemplate(spec: Spec & WaitOptions): Promise<TemplateBuild>;
  /** Without `confirm` it rejects as `requires_confirmation`. */
  deleteTemplate(id: string, options?: { confirm?: boolean }): Promise<void>;
  /** Waits only if `wait` is `true`. */
  buildStatus(templateId: string, buildId: string, options?: WaitOptions): Promise<TemplateBuild>;
}

export interface E2bProvider extends TemplateProvider<E2bTemplate> {
  readonly backend: "e2b";
}

export interface BailianProvider extends TemplateProvider<BailianTemplate> {
  readonly backend: "bailian";
  images(): Promise<Listing<MachineImage>>;
  hardware(): Promise<Listing<HardwareOffer>>;
  /** It starts a new build. */
  updateTemplate(
    id: string,
    spec: Partial<Omit<BailianTemplate, "tags" | "alias">> & WaitOptions,
  ): Promise<TemplateBuild>;
  /** Stores a host file for a template's `mounts`, and waits for its review unless `wait` is `false`. */
  uploadFile(path: string, options?: { name?: string; type?: string } & WaitOptions): Promise<StoredFile>;
  file(id: string): Promise<StoredFile>;
}

export interface DeltaProvider extends Provider {
  readonly backend: "delta";
  /** `days` is how far back it looks. */
  list(filter?: { state?: string; days?: number }): Promise<Listing<MachineInfo>>;
  images(): Promise<Listing<MachineImage>>;
  hardware(): Promise<Listing<HardwareOffer>>;
  recommend(needs: DeltaHardware): Promise<Details>;
  usage(): Promise<Details>;
}

export interface MervProvider extends Provider {
  readonly backend: "merv";
  /** The cheapest first. Modal's offers name only a `gpu`. */
  hardware(filter?: { gpu?: string; region?: string }): Promise<Listing<HardwareOffer>>;
  projects(): Promise<Listing<ProjectDetails>>;
}

/** A wait that times out is not a failed build: its error names the ids to ask about. */
export interface WaitOptions {
  wait?: boolean;
  /** The default is 30 minutes. */
  timeoutMs?: number;
  /** The default is 5000. */
  pollMs?: number;
  signal?: AbortSignal;
}

export interface E2bTemplate {
  name: string;
  /** Give this or `fromTemplate`. */
  fromImage?: string;
  fromTemplate?: string;
  cpu?: number;
  memoryMb?: number;
  /** E2B's build steps, passed on as they are. */
  steps?: Details[];
  startCommand?: string;
  readyCommand?: string;
  tags?: string[];
  force?: boolean;
}

export interface BailianTemplate {
  name: string;
  /** 1 with 2048, or 4 with 8192. */
  cpu: number;
  memoryMb: number;
  /** A preset from `images()`, by id or name. `fromImage` and `imageName` win over it. */
  image?: string;
  fromImage?: string;
  imageName?: string;
  /** An update replaces all of it. */
  env?: Record<string, string>;
  allowOut?: string[];
  denyOut?: string[];
  /** Each `path` must be under `/home/user/workspace/uploads/`. */
  mounts?: { fileId: string; path: string; fileName?: string }[];
  autoPauseSeconds?: number;
  maxRunningSeconds?: number;
  description?: string;
  tags?: string[];
  alias?: string;
}
