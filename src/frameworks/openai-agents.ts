// `sunaba/openai-agents`: a sandbox client for the OpenAI Agents SDK.
import { isUtf8 } from "node:buffer";
import { realpath } from "node:fs/promises";
import { isAbsolute, posix, relative, resolve, sep } from "node:path";
import { invalid, options as optionsOf } from "../check";
import { SunabaError } from "../errors";
import { toBytes, toText } from "../text";
import { createToolkit } from "../tools";
import { readWhole } from "../tools/files";
import { OutputClipper } from "../tools/output";
import { Scratch } from "../tools/scratch";
import type { Sandbox } from "../types";
import {
  acquire,
  execMerged,
  exists,
  peer,
  runTool,
  type SandboxSource,
  unlessMissing,
  unsupported,
  writeWhole,
} from "./shared";

// biome-ignore lint/suspicious/noExplicitAny: the SDK's classes have private members, so only `any` fits them.
type SdkValue = any;

interface Entry {
  type: string;
  content?: string | Uint8Array;
  children?: Record<string, Entry>;
  src?: string;
  permissions?: unknown;
  group?: unknown;
}

interface Grant {
  path: string;
  hostPath?: string;
}

interface FileArgs {
  path: string;
  runAs?: string;
}

interface ExecArgs {
  cmd: string;
  workdir?: string;
  shell?: string;
  login?: boolean;
  tty?: boolean;
  maxOutputTokens?: number;
  runAs?: string;
}

const CHARS_PER_TOKEN = 4;
const DEFAULT_TOKENS = 10_000;

function refuseUser(runAs?: unknown): void {
  if (runAs) throw unsupported("Running as another user", "A sandbox has one user; leave out runAs, users and groups.");
}

/** The host's file for a `local_file` or `local_dir`. The SDK allows only the current folder and those of `grants`. */
async function hostSource(source: string, grants: Grant[]): Promise<string> {
  const real = (path: string): Promise<string> => realpath(path).catch(() => resolve(path));
  const [path, ...roots] = await Promise.all([real(source), real("."), ...grants.map((grant) => real(grant.path))]);
  const leadsOut = (way: string): boolean => way.split(sep)[0] === ".." || isAbsolute(way);
  if (roots.some((root) => !leadsOut(relative(root, path)))) return path;
  const hint = "Name its folder in the manifest's extraPathGrants.";
  throw new SunabaError("permission", `the manifest's source ${source} is outside the current folder`, { hint });
}

export class Session {
  readonly state: { manifest: SdkValue; environment: Record<string, string> };
  /** One for the session, so that it keeps only the last few outputs. */
  readonly #clipper: OutputClipper;
  readonly #sdk: SdkValue;

  constructor(
    readonly box: Sandbox,
    readonly close: () => Promise<void>,
    manifest: SdkValue,
    sdk: SdkValue,
  ) {
    this.#sdk = sdk;
    this.state = { manifest, environment: {} };
    this.#clipper = new OutputClipper(new Scratch(box), DEFAULT_TOKENS * CHARS_PER_TOKEN);
  }

  /** The SDK's own rule: a file call stays in the root or a granted folder, and does not write where that is read-only. */
  #path(path: string, runAs?: string, forWrite = false): string {
    refuseUser(runAs);
    const { root, extraPathGrants } = this.state.manifest;
    return new this.#sdk.WorkspacePathPolicy({ root, extraPathGrants }).resolve(path, { forWrite }).path;
  }

  async applyManifest(manifest: SdkValue, runAs?: string): Promise<void> {
    refuseUser(runAs ?? manifest.users[0] ?? manifest.groups[0]);
    const grants: Grant[] = [...this.state.manifest.extraPathGrants, ...manifest.extraPathGrants];
    if (grants.some(({ hostPath }) => hostPath !== undefined)) {
      throw unsupported("A path grant with a hostPath", "Use the sandbox's mounts.");
    }
    await this.box.fs.mkdir(this.state.manifest.root, { recursive: true });
    Object.assign(this.state.environment, await manifest.resolveEnvironment());
    for (const [path, entry] of Object.entries<Entry>(manifest.entries)) await this.#materialize(path, entry, grants);
  }

  async materializeEntry({ path, entry, runAs }: FileArgs & { entry: Entry }): Promise<void> {
    refuseUser(runAs);
    await this.#materialize(path, entry, this.state.manifest.extraPathGrants);
  }

  async #materialize(path: string, entry: Entry, grants: Grant[]): Promise<void> {
    refuseUser(entry.group);
    const { box } = this;
    const target = this.#path(path, undefined, true);
    if (entry.type === "file") await writeWhole(box, target, entry.content ?? "");
    else if (entry.type.startsWith("local_") && entry.src) await box.push(await hostSource(entry.src, grants), target);
    else if (entry.type === "dir" || entry.type === "local_dir") await box.fs.mkdir(target, { recursive: true });
    else {
      throw unsupported(`The manifest entry ${path}, a ${entry.type},`, "Use the sandbox's mounts, or run git clone.");
    }
    for (const [name, child] of Object.entries(entry.children ?? {})) {
      await this.#materialize(posix.join(target, name), child, grants);
    }
    if (entry.permissions === undefined) return;
    await box.fs.chmod(target, new this.#sdk.Permissions(entry.permissions).toMode() & 0o7777);
  }

  async exec({ cmd, workdir = ".", shell, login, tty, maxOutputTokens = DEFAULT_TOKENS, runAs }: ExecArgs) {
    refuseUser(runAs);
    if (tty) throw unsupported("A terminal", "Run the command with tty off.");
    const started = performance.now();
    const { stdout, stderr, exitCode, output } = await execMerged(this.box, shell ? '"$@"' : cmd, {
      cwd: posix.resolve(this.state.manifest.root, workdir),
      env: this.state.environment,
      args: shell ? [shell, login ? "-lc" : "-c", cmd] : [],
    });
    const clipped = await this.#clipper.clip(output, "output", maxOutputTokens * CHARS_PER_TOKEN);
    return {
      output: clipped,
      stdout,
      stderr,
      exitCode,
      wallTimeSeconds: (performance.now() - started) / 1000,
      ...(clipped !== output && { originalTokenCount: Math.ceil(output.length / CHARS_PER_TOKEN) }),
    };
  }

  /** In the layout of the SDK's own clients, which OpenAI's models know. */
  async execCommand(args: ExecArgs): Promise<string> {
    const { output, exitCode, wallTimeSeconds } = await this.exec(args);
    return `Wall time: ${wallTimeSeconds.toFixed(4)} seconds\nProcess exited with code ${exitCode}\nOutput:\n${output}`;
  }

  supportsPty(): boolean {
    return false;
  }

  async readFile({ path, runAs, maxBytes }: FileArgs & { maxBytes?: number }): Promise<Uint8Array> {
    return (await readWhole(this.box, this.#path(path, runAs))).subarray(0, maxBytes);
  }

  async listDir({ path, runAs }: FileArgs) {
    const entries = await this.box.fs.readdir(this.#path(path, runAs), { withFileTypes: true });
    return entries.map((entry) => {
      const type = entry.isDirectory() ? ("dir" as const) : entry.isFile() ? ("file" as const) : ("other" as const);
      return { name: entry.name, path: posix.join(path, entry.name), type };
    });
  }

  async pathExists(path: string, runAs?: string): Promise<boolean> {
    return exists(this.box, this.#path(path, runAs));
  }

  async directoryExists(path: string, runAs?: string): Promise<boolean> {
    return (await unlessMissing(this.box.fs.stat(this.#path(path, runAs))))?.isDirectory() ?? false;
  }

  /** Through `read_file`, which checks a picture and scales it down. */
  async viewImage({ path, runAs }: FileArgs) {
    const kit = await createToolkit(this.box, { bundledSkills: false, jobs: false });
    const { image, text, isError } = await kit.call("read_file", { path: this.#path(path, runAs) });
    if (!image) throw invalid(isError ? text : `${path} is not a picture that can be shown`);
    const data = new Uint8Array(toBytes(image.data, "base64"));
    return { type: "image" as const, image: { data, mediaType: image.mediaType } };
  }

  createEditor(runAs?: string) {
    refuseUser(runAs);
    const { box } = this;
    const patched = async (text: string, diff: string, mode?: "create"): Promise<string> =>
      (await peer<SdkValue>("@openai/agents-core")).applyDiff(text, diff, mode);
    const writable = (path: string): string => this.#path(path, undefined, true);
    return {
      createFile: async ({ path, diff }: { path: string; diff: string }): Promise<void> => {
        if (await this.pathExists(path)) throw invalid(`${path} exists already`);
        await writeWhole(box, writable(path), await patched("", diff, "create"));
      },
      updateFile: async ({ path, diff, moveTo }: { path: string; diff: string; moveTo?: string }): Promise<void> => {
        const [file, destination] = [writable(path), writable(moveTo || path)];
        const bytes = await readWhole(box, file);
        if (!isUtf8(bytes)) throw invalid(`${path} is not UTF-8, and a patch would damage it. Edit it with the shell`);
        await writeWhole(box, file, await patched(toText(bytes), diff));
        if (destination === file) return;
        await box.fs.mkdir(posix.dirname(destination), { recursive: true });
        await runTool(box, "mv", "-T", "--", file, destination);
      },
      deleteFile: async ({ path }: { path: string }): Promise<void> => box.fs.rm(writable(path)),
    };
  }
}

const noOptions = optionsOf({}, (name) => unsupported(name, "Give the sandbox's options to createSandbox."));

/** The `sandbox.client` of a run. The manifest's root, `/workspace` by default, must be a folder that can be made. */
export function toOpenAiSandboxClient(source: SandboxSource) {
  return {
    backendId: "sunaba",
    // A session is not stored with the run's state: an interrupted run goes on in a new one.
    canPersistOwnedSessionState: () => false,
    serializeSessionState: async (): Promise<Record<string, unknown>> => ({}),
    async create(given?: SdkValue, manifestOptions?: SdkValue) {
      const sdk = await peer<SdkValue>("@openai/agents-core/sandbox");
      const { manifest, snapshot, options } = sdk.normalizeSandboxClientCreateArgs(given, manifestOptions);
      noOptions(options, "sandbox.options");
      if (snapshot && snapshot.type !== "noop")
        throw unsupported("The SDK's snapshot", "Use box.snapshot(), or an rw mount.");
      const { box, release } = await acquire(source);
      const session = new Session(box, release, manifest, sdk);
      try {
        await session.applyManifest(manifest);
      } catch (error) {
        await release();
        throw error;
      }
      return session;
    },
  };
}
