// Generated from crates/protocol by `npm run protocol`: do not edit.
// Only the types that index.d.ts exports are public.
/// <reference types="node" />

export interface Methods {
  exec: { params: ExecParams; reply: Attached<Ending, [Part, Part]>; event: Attached<Array<Stream>, Array<Bytes>> };
  "fs.readFile": { params: AtPath; reply: Attached<undefined, [Bytes]> };
  "fs.writeFile": { params: WriteParams; reply: undefined };
  "fs.stat": { params: AtPath; reply: Metadata };
  "fs.lstat": { params: AtPath; reply: Metadata };
  "fs.readdir": { params: AtPath; reply: Attached<undefined, Array<Page<[string, EntryKind]>>> };
  "fs.mkdir": { params: MkdirParams; reply: undefined };
  "fs.rm": { params: RemoveParams; reply: undefined };
  "fs.rename": { params: RenameParams; reply: undefined };
  "fs.chmod": { params: ChmodParams; reply: undefined };
  "fs.utimes": { params: TimesParams; reply: undefined };
  "fs.symlink": { params: LinkParams; reply: undefined };
  "fs.link": { params: LinkParams; reply: undefined };
  "fs.readlink": { params: AtPath; reply: string };
  "fs.realpath": { params: AtPath; reply: string };
  "transfer.push": { params: TransferParams; reply: TransferReport; event: TransferProgress };
  "transfer.pull": { params: TransferParams; reply: TransferReport; event: TransferProgress };
  /** Gives the label. */
  "jobs.start": { params: StartParams; reply: string };
  "jobs.status": { params: Labelled; reply: JobReceipt<number, string> };
  "jobs.cancel": { params: Labelled; reply: JobReceipt<number, string> };
  "jobs.wait": { params: WaitParams; reply: JobReceipt<number, string> };
  "jobs.list": { params: Nothing; reply: Attached<undefined, Array<Page<JobReceipt<number, string>>>> };
  /** With stdout and stderr. */
  "jobs.logs": { params: LogsParams; reply: Attached<LogPosition, [string, string]> };
  /** Gives the working directory. */
  "sandbox.openLocal": { params: LocalParams; reply: string };
  "sandbox.openNative": { params: NativeParams; reply: NativeFacts };
  "sandbox.capabilities": { params: Nothing; reply: Capabilities };
  "sandbox.commands": { params: Nothing; reply: Array<CommandInfo> };
  "sandbox.mount": { params: MountParams; reply: undefined };
  /** Takes the shell's number. */
  "sandbox.closeShell": { params: number; reply: undefined };
  "sandbox.close": { params: Nothing; reply: undefined };
  "state.snapshot": { params: Nothing; reply: Attached<undefined, [Bytes]> };
  "state.changes": { params: Nothing; reply: Attached<undefined, Array<Page<Change>>> };
  "state.apply": { params: ChangeSelection; reply: AppliedChanges };
  "state.discard": { params: ChangeSelection; reply: undefined };
  /** Gives those that were in force. */
  "engine.setLimits": { params: NewLimits; reply: LimitsInForce };
  "engine.usage": { params: Nothing; reply: ProcessUsage };
  /** Sets the bytes that this thread uses outside the engine, and says whether the process's limit has room. */
  "engine.holdMemory": { params: number; reply: boolean };
  /** Whether a script needs more lines. */
  "engine.isIncomplete": { params: string; reply: boolean };
  "remote.create": { params: RemoteParams; reply: undefined };
  "remote.connect": { params: RemoteParams; reply: undefined };
  "remote.facts": { params: Nothing; reply: RemoteFacts };
  /** The sandbox keeps its number, since a closed one still answers for its machine. */
  "remote.close": { params: Nothing; reply: undefined };
  /** Checks the options of `provider()`, and keeps them under the request's number for the methods of `provider`. */
  "remote.openProvider": { params: Unchecked; reply: undefined };
  "remote.listLeases": { params: Unchecked; reply: Array<Lease<number>> };
  "remote.reapLeases": { params: Unchecked; reply: Array<ReapReport> };
  /** Gives the number that the other methods of a terminal take. */
  "terminal.open": { params: TerminalSize; reply: number };
  /** Gives the next output, or the exit code and no bytes. */
  "terminal.read": { params: number; reply: Attached<number | null, [Bytes]> };
  "terminal.write": { params: number; reply: undefined };
  "terminal.resize": { params: ResizeParams; reply: undefined };
  "terminal.close": { params: number; reply: undefined };
  "machine.start": { params: Nothing; reply: undefined };
  /** Logs in, which finds the working directory. */
  "machine.reach": { params: Nothing; reply: undefined };
  "machine.info": { params: Nothing; reply: MachineInfo<number> };
  /** Takes seconds. */
  "machine.extend": { params: number; reply: Extended };
  "machine.pause": { params: Nothing; reply: undefined };
  "machine.resume": { params: Unchecked; reply: MachineInfo<number> };
  "machine.expose": { params: number; reply: ExposedPort };
  "machine.detach": { params: Nothing; reply: Detached };
  "machine.release": { params: Unchecked; reply: ReleaseResult };
  "machine.connection": { params: Nothing; reply: EnvdConnection };
  /** Takes the experiment's id. */
  "machine.attach": { params: string; reply: Details };
  "machine.runs": { params: Nothing; reply: RunList };
  "machine.transcript": { params: Unchecked; reply: Details };
  "machine.runBackground": { params: BackgroundParams; reply: ExecutionDetails };
  "machine.executions": { params: Nothing; reply: ExecutionList };
  "machine.execution": { params: Identified; reply: Details };
  "machine.cancelExecution": { params: string; reply: undefined };
  "machine.tunnels": { params: Nothing; reply: Undocumented };
  "machine.unexpose": { params: number; reply: undefined };
  "machine.finish": { params: FinishParams; reply: undefined };
  "provider.list": { params: Unchecked; reply: Listing<MachineInfo<number>> };
  "provider.images": { params: Nothing; reply: Listing<MachineImage> };
  "provider.hardware": { params: Unchecked; reply: Listing<HardwareOffer> };
  "provider.templates": { params: Unchecked; reply: Listing<TemplateDetails> };
  "provider.template": { params: string; reply: TemplateDetails };
  "provider.createTemplate": { params: Unchecked; reply: TemplateBuild };
  "provider.updateTemplate": { params: Identified; reply: TemplateBuild };
  "provider.deleteTemplate": { params: Identified; reply: undefined };
  "provider.buildStatus": { params: BuildParams; reply: TemplateBuild };
  "provider.uploadFile": { params: UploadParams; reply: StoredFile };
  "provider.file": { params: string; reply: StoredFile };
  "provider.projects": { params: Nothing; reply: Listing<ProjectDetails> };
  "provider.recommend": { params: Unchecked; reply: Details };
  "provider.usage": { params: Nothing; reply: Details };
}

export interface Topics {
  /** Runs a command of the embedder. The bytes are its input, and then its stdout followed by its stderr. */
  command: { input: CommandCall; answer: CommandEnding };
  /** Gives the reason to refuse a command, or none. */
  approve: { input: ApprovalCall; answer: string | null };
  /** Calls a function for a script in JavaScript. Gives its result as JSON, or an empty text for `undefined`. */
  function: { input: FunctionCall; answer: string };
  /** Gives the next bytes of input, and none at the end. */
  stdin: { input: undefined; answer: undefined };
  "provider.stat": { input: ProvidedPath; answer: ProvidedStats };
  "provider.readdir": { input: ProvidedPath; answer: Array<ProvidedEntry> };
  /** Gives the bytes of a file. */
  "provider.readFile": { input: ProvidedPath; answer: undefined };
}

export type Answer<T> =
  | {
      value: T;
    }
  | { error: Thrown };

/** Paths in the sandbox. */
export type AppliedChanges = {
  /** The host has them now. */
  applied: Array<string>;
  /** Writing them would have lost something. */
  conflicts: Array<string>;
  /** The `protected` changes that were not named, and those that depend on them, if there are any. */
  withheld?: string[];
};

export type ApprovalCall = {
  /** The name, then the arguments. */
  args: Array<string>;
  cwd: string;
};

export type AtPath = {
  path: string;
};

/** A value with its parts. There is at least one, which is how the bridge tells this from a plain value. */
export type Attached<T, Parts> = {
  value: T;
  parts: Parts;
};

export type BackgroundParams = {
  command: string;
  options: Unchecked;
};

export type BrowserAddresses = {
  healthUrl: string;
  cdpUrl: string;
  vncUrl: string;
};

export type BuildParams = {
  templateId: string;
  buildId: string;
  options: Unchecked;
};

export type Bytes = Buffer;

/** What a backend can do. A call that needs something that is `false` here rejects as `unsupported`. */
export type Capabilities = {
  /** Scripts cannot reach the computer that runs sunaba, except as configured. */
  isolated: boolean;
  /** Scripts run on another machine. */
  remote: boolean;
  /** The machine is rented: it has a lifetime and must be released. */
  leased: boolean;
  /** Jobs outlive this process, and another one can find them by label. */
  durableJobs: boolean;
  /** The lifetime can be lengthened. */
  extend: boolean;
  /** The machine can be paused and resumed. */
  pause: boolean;
  /** A port can be given an address. */
  expose: boolean;
  /** An interactive terminal can be opened. */
  terminal: boolean;
};

/** The operator's limits. A breach is a `permission` error, and so is a figure that the service does not state. */
export type Caps = {
  /** Counted over the whole ledger, and so across processes and services. */
  maxMachines?: number;
  /** The running time of one machine, extensions included. */
  maxLifetimeSeconds?: number;
  /** A machine with no call, terminal or running job for this long has its `keep` pulled and is released. */
  idleSeconds?: number;
  maxCpu?: number;
  maxMemoryMb?: number;
  maxGpus?: number;
  /** In US dollars. Only Merv states prices. */
  maxPricePerHour?: number;
};

export type Change = {
  /** The absolute path in the sandbox. */
  path: string;
  kind: ChangeKind;
  type: Exclude<EntryKind, "other">;
  /** The permission bits in the sandbox, unless it was deleted. */
  mode?: number;
  /** The host's permission bits, if the sandbox changed them. */
  oldMode?: number;
  /**
   * Applying it would lose something: the host changed this path after the sandbox read or changed it, or has it
   * locked, or it depends on a change of which that is true.
   */
  conflict: boolean;
  /**
   * A `.gitignore` or `.git/info/exclude` in the mount, as the sandbox has it, covers this path. It is still
   * applied.
   */
  ignored?: true;
  /** A hook or the config of a git repository that the host has. It is applied only if `paths` names it. */
  protected?: true;
  /**
   * A unified diff from the host's present file, for `patch -p1` in the mount, with git's lines for a new mode.
   * Only for UTF-8 text up to 4 MiB, and until the list holds 32 MiB of diffs.
   */
  diff?: string;
};

export type ChangeKind = "added" | "modified" | "deleted";

export type ChangeSelection = {
  /** Only the changes at or below these paths in the sandbox, with the new directories that they need. */
  paths?: readonly string[];
};

export type ChmodParams = {
  path: string;
  mode: number;
};

export type CommandCall = {
  name: string;
  args: Array<string>;
  cwd: string;
  env: Record<string, string>;
};

export type CommandEnding = {
  exitCode: number;
  stdoutLength: number;
  /** Input that it did not look at is left for the next command. */
  readStdin: boolean;
};

/** A command of the registry. One of the embedder's has only its name. */
export type CommandInfo = {
  name: string;
  hosted: boolean;
  summary: string;
  help: string;
  differences: Array<string>;
};

export type Detached = {
  /** Why the machine may end before its expiry. Merv ends one that has been idle for an hour. */
  warning?: string;
};

/** A service's own answer, passed on as it came. */
export type Details = Record<string, unknown>;

/** Most calls have only an exit code to tell, and that spares JavaScript an object. */
export type Ending = number | FullEnding;

/** What a name stands for. `other` is a device, a pipe or a socket. */
export type EntryKind = "file" | "directory" | "symlink" | "other";

export type EnvdConnection = {
  envdUrl: string;
  headers: Record<string, string>;
  /** On Bailian; only its browser images listen there. */
  browser?: BrowserAddresses;
};

/**
 * The class of a failure. `api` is a service's failure, or an answer that cannot be read. `timeout` is a wait that
 * ended before its outcome was known. `internal` is a fault of sunaba or of the host.
 */
export type ErrorType =
  | "validation"
  | "auth"
  | "permission"
  | "not_found"
  | "network"
  | "api"
  | "timeout"
  | "unsupported"
  | "requires_confirmation"
  | "internal";

/** The request's bytes are the script's input. */
export type ExecParams = {
  script: string;
  args?: Array<string>;
  cwd?: string;
  env?: Array<[string, string]>;
  timeoutMs: Limit;
  /** How much of that time has gone in JavaScript's own queue. */
  waitedMs?: number;
  /** Its wait in that queue was given up, so it is only to be reported. */
  givenUp?: boolean;
  /** With none, output is only streamed. */
  maxOutputBytes: Limit;
  streamed?: boolean;
  binary?: boolean;
  /** The number of the lasting shell to run in. */
  shell?: number;
  /** Input comes from the topic `stdin`. */
  stdinOnDemand?: boolean;
  /** If given, what the script leaves running becomes a job with this time limit. */
  jobTimeoutMs?: Limit;
};

export type ExecutionDetails = Details & { execution_id: string };

export type ExecutionList = Details[];

export type ExposedPort = {
  url: string;
  /** Whether anyone who knows the address can use it. */
  public: boolean;
  /** To send with each request. They may hold a token. */
  headers: Record<string, string>;
};

export type Extended = {
  info: MachineInfo<number>;
  extendedSeconds: number;
};

/** What becomes a `SunabaError`. */
export type Failure = {
  type: ErrorType;
  message: string;
  hint?: string;
  code?: string;
};

export type FinishParams = {
  results?: Details;
};

export type FullEnding = {
  exitCode: number;
  stopped?: Stopped;
  shell?: ShellFacts;
  /** The label of the job that it left running. */
  job?: string;
};

export type FunctionCall = {
  name: string;
  /** The array of arguments. */
  json: string;
};

export type HardwareOffer = {
  instanceType?: string;
  cloud?: string;
  regions?: Array<string>;
  gpu?: string;
  gpus?: number;
  cpu?: number;
  memoryMb?: number;
  pricePerHour?: number;
  available?: boolean;
  details?: Details;
};

/** A call about the template, file or execution that has this id. */
export type Identified = {
  id: string;
  options: Unchecked;
};

/** The host's variables that scripts get, beside those that programs need to start. */
export type Inherited = "all" | { also: Array<string> };

export type JavaScriptParams = {
  bootstrap?: string;
  registry?: string;
  /** The names that the topic `function` serves. */
  functions: Array<string>;
};

/** Only `finished` with exit code 0 is success. */
export type JobReceipt<Time = JsDate, Summary = Details> = {
  label: string;
  state: JobState;
  exitCode?: number;
  startedAt?: Time;
  finishedAt?: Time;
  /** The last one-line JSON object in the final 50 lines of stdout. */
  summary?: Summary;
};

/**
 * `finished` has an exit code, 124 if it ran out of time. `lost`: its machine ended, with no exit code. `unknown`: it
 * cannot be observed.
 */
export type JobState = "running" | "finished" | "cancelled" | "lost" | "unknown";

/** What a time becomes for users. On the way it is milliseconds since 1970. */
export type JsDate = Date;

export type Labelled = {
  label: string;
};

export type Lease<Time = JsDate> = {
  lease: string;
  state: LeaseState;
  /** Whether a living process holds it. */
  inUse: boolean;
  backend?: RemoteBackend;
  /** Missing until the service has answered. */
  id?: string;
  /** The process that rented it. */
  pid?: number;
  createdAt?: Time;
  expiresAt?: Time;
  keep: Record<string, string>;
  /** Why it is unreadable. */
  reason?: string;
};

export type LeaseState = "creating" | "live" | "detached" | "releasing" | "unreadable";

/** JSON has no `Infinity`, and a limit that is missing is refused. */
export type Limit = "none" | number;

export type LimitsInForce = {
  maxThreads: Limit;
  maxRunningCalls: Limit;
  maxMemoryBytes: Limit;
};

/** `path` is the new name. */
export type LinkParams = {
  target: string;
  path: string;
};

export type Listing<T> = {
  items: Array<T>;
  /** `false` if the service may have more than it showed. */
  complete: boolean;
};

export type LocalParams = {
  cwd?: string;
  /** The number of the sandbox that this is a fork of. */
  forkOf?: number;
  /** The request's bytes are a snapshot to restore. */
  restores: boolean;
  env: Array<[string, string]>;
  mounts: Array<MountParams>;
  /** The names that the topic `command` serves. */
  commands: Array<string>;
  /** Whether the topic `approve` is served. */
  approves: boolean;
  logs: boolean;
  /** The folder of the WebAssembly guests. */
  runtime: string;
  maxMemoryBytes: Limit;
  maxFileSystemBytes: Limit;
  maxProcesses: Limit;
  /** An engine is on if it has its options. */
  network?: NetworkParams;
  javascript?: JavaScriptParams;
  python?: PythonParams;
};

export type LogLevel = "debug" | "info" | "warn" | "error";

export type LogLine = {
  level: LogLevel;
  message: string;
  fields: Record<string, unknown>;
};

export type LogPosition = {
  /** Pass it as `since` to get what follows. */
  cursor: string;
  /** Some of the start is missing: it is no longer kept, or was too long. */
  truncated: boolean;
  /** More has been written after `cursor`. */
  more: boolean;
};

export type LogsParams = {
  label: string;
  since?: string;
  tail?: number;
};

/** A list is `null` if the machine could not be asked. */
export type Losses = {
  files: Array<string> | null;
  runningJobs: Array<string> | null;
  keep: Array<string>;
};

export type MachineImage = {
  id: string;
  name: string;
  description?: string;
  image?: string;
  details?: Details;
};

/** A machine as every service describes it. */
export type MachineInfo<Time = JsDate> = {
  id: string;
  state: MachineState;
  startedAt?: Time;
  expiresAt?: Time;
  /** Its template, image or instance type. */
  template?: string;
  cpu?: number;
  memoryMb?: number;
  /** With tokens and the values of variables hidden. */
  details: Details;
};

/** `cleanup_pending` means that its deletion is not confirmed, and it may still be billed. */
export type MachineState = "starting" | "running" | "paused" | "cleanup_pending" | "ended" | "unknown";

/** What a message is, and so what its id counts. */
export type MessageKind = "done" | "failed" | "event" | "question" | "withdrawn" | "log";

/** What every backend knows of a file. */
export type Metadata = {
  kind: EntryKind;
  size: number;
  /** The permission bits, without the type. */
  mode: number;
  /** When it was last written, in milliseconds since 1970. */
  modifiedMs: number;
};

export type MkdirParams = {
  path: string;
  recursive?: boolean;
};

/** `ro` refuses writes, `rw` makes them on the host, and `overlay` keeps them in memory. */
export type MountMode = "ro" | "rw" | "overlay";

export type MountParams = {
  target: string;
  /** Missing for a mount that JavaScript provides. */
  source?: string;
  mode: MountMode;
  /** Without it, the sandbox's limit holds. */
  maxBytes?: number;
};

export type NativeFacts = {
  cwd: string;
  shell: NativeShell;
};

export type NativeParams = {
  shell?: string;
  cwd?: string;
  env: Array<[string, string]>;
  inheritEnv: Inherited;
  logs: boolean;
};

export type NativeShell = {
  path: string;
  /** `posix`, `powershell` or `cmd`. */
  kind: string;
};

export type NetworkParams = {
  allow?: Array<string>;
  methods?: Array<string>;
  /** For each URL prefix or host name, the headers to add. */
  headers?: Array<[string, Array<[string, string]>]>;
  proxy?: string;
};

/** One that is missing stays as it is. */
export type NewLimits = {
  maxThreads?: Limit;
  maxRunningCalls?: Limit;
  maxMemoryBytes?: Limit;
};

export type Nothing = Record<symbol, never>;

/** A JSON array of `T`, not yet parsed. A long list comes in pages, so that the event loop can turn between them. */
export type Page<T> = Buffer & { readonly items?: T[] };

/** Data beside a message's JSON. */
export type Part = string | Buffer;

export type ProcessUsage = {
  /** What counts against the `maxMemoryBytes` of `setProcessLimits` now. */
  memoryBytes: number;
};

export type ProjectDetails = Details & { id: string; name: string };

export type ProvidedEntry = {
  name: string;
  directory: boolean;
};

export type ProvidedPath = {
  /** Names the mount. */
  target: string;
  /** It starts with `/` at the mount. */
  path: string;
};

export type ProvidedStats = {
  directory: boolean;
  size?: number;
  mtimeMs?: number;
};

export type PythonParams = {
  runtime: string;
  /** The runtime of `sunaba-python-packages`. */
  packages?: string;
  index?: string;
  /** The commands that the embedder's packages declare, each as `module:function`. */
  scripts?: Record<string, string>;
};

export type Question<Input> = {
  sandbox: number;
  topic: keyof Topics;
  input: Input;
};

/** `gone`: there was no machine any more. After `pending` and `failed` the lease stays, for the next reaping. */
export type ReapOutcome = "released" | "gone" | "pending" | "failed";

export type ReapReport = {
  lease: string;
  backend?: RemoteBackend;
  id?: string;
  outcome: ReapOutcome;
  /** The paths of `keep` that were pulled. */
  kept: Array<string>;
  /** Those that were not there. */
  missing: Array<string>;
  reason?: string;
};

export type ReleaseResult = {
  released: boolean;
  state: MachineState;
  /** Without `confirm`. */
  wouldLose?: Losses;
  hint?: string;
};

export type RemoteBackend = "ssh" | "e2b" | "bailian" | "delta" | "merv";

/** Each is missing until the machine has been reached. */
export type RemoteFacts = {
  id?: string;
  cwd?: string;
};

export type RemoteParams = {
  options: Unchecked;
  logs: boolean;
};

export type RemoveParams = {
  path: string;
  recursive?: boolean;
  force?: boolean;
};

export type RenameParams = {
  from: string;
  to: string;
};

export type ResizeParams = {
  terminal: number;
  size: TerminalSize;
};

export type RunList = {
  runs: Details[];
};

/** A lasting shell after a call. */
export type ShellFacts = {
  /** Unknown before the first call, and after one that ran out of memory. */
  cwd: string | null;
  exited: boolean;
};

export type StartParams = {
  label?: string;
  exec: ExecParams;
};

/** Why a script was ended from outside. `aborted` is by the caller, or by closing the sandbox. */
export type Stopped = "timeout" | "aborted" | "output" | "memory";

export type StoredFile = {
  id: string;
  /** Only an `available` file can be mounted. */
  status: string;
  details: Details;
};

export type Stream = "stdout" | "stderr";

export type TemplateBuild = {
  templateId: string;
  buildId: string;
  /** `waiting`, `building`, `ready` or `error`. */
  status: string;
  reason?: string;
  details: Details;
};

export type TemplateDetails = Details & { templateID: string };

/** In characters. */
export type TerminalSize = {
  columns: number;
  rows: number;
};

/** What a handler threw. */
export type Thrown = {
  message: string;
  code?: string;
};

/** In milliseconds since 1970. */
export type TimesParams = {
  path: string;
  accessedMs: number;
  modifiedMs: number;
};

export type TransferParams = {
  hostPath: string;
  path: string;
  /** Whether to send events. */
  watched: boolean;
};

export type TransferProgress = {
  /** The sandbox's path of the file that is being copied. */
  path: string;
  /** Copied so far, of all files. */
  bytes: number;
  /** The size of all files when the transfer began. */
  totalBytes: number;
};

/** What a transfer copied and verified. */
export type TransferReport = {
  files: number;
  bytes: number;
  /** What was left out: devices, pipes and sockets, and in a pull the links that lead to no regular file. */
  skipped: Array<string>;
};

/** A caller's options. Each service has its own, and refuses those that it does not know. */
export type Unchecked = Record<string, unknown>;

/** An answer whose layout the service does not document. */
export type Undocumented = unknown;

export type UploadParams = {
  path: string;
  options: Unchecked;
};

export type WaitParams = {
  label: string;
  timeoutMs: Limit;
};

/** What becomes of a file that exists: it is emptied, it is added to, or the call fails with `EEXIST`. */
export type WriteMode = "w" | "a" | "wx";

/** The request's bytes are the contents. */
export type WriteParams = {
  path: string;
  flag: WriteMode;
  mode?: number;
};
