// `sunaba/openai-agents`: a sandbox client for the OpenAI Agents SDK.
import { posix } from "node:path";
import { invalid } from "../check";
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
}

interface ExecArgs {
  cmd: string;
  workdir?: string;
  shell?: string;
  tty?: boolean;
  maxOutputTokens?: number;
  runAs?: string;
}

const CHARS_PER_TOKEN = 4;
const DEFAULT_TOKENS = 10_000;

function refuseUser(runAs?: string): void {
  if (runAs)
    throw unsupported("Running as another user", "A sandbox has one user; leave out runAs and the manifest's users.");
}

export class Session {
  readonly state: { manifest: SdkValue; environment: Record<string, string> };
  readonly #scratch: Scratch;

  constructor(
    readonly box: Sandbox,
    readonly close: () => Promise<void>,
    manifest: SdkValue,
  ) {
    this.state = { manifest, environment: {} };
    this.#scratch = new Scratch(box);
  }

  #path(path = "."): string {
    return posix.resolve(this.state.manifest.root, path);
  }

  async applyManifest(manifest: SdkValue, runAs?: string): Promise<void> {
    refuseUser(runAs ?? manifest.users[0]?.name);
    await this.box.fs.mkdir(this.#path(), { recursive: true });
    Object.assign(this.state.environment, await manifest.resolveEnvironment());
    for (const [path, entry] of Object.entries<Entry>(manifest.entries)) await this.materializeEntry({ path, entry });
  }

  async materializeEntry({ path, entry, runAs }: { path: string; entry: Entry; runAs?: string }): Promise<void> {
    refuseUser(runAs);
    const target = this.#path(path);
    if (entry.type === "file") await writeWhole(this.box, target, entry.content ?? "");
    else if (entry.type.startsWith("local_") && entry.src) await this.box.push(entry.src, target);
    else if (entry.type === "dir" || entry.type === "local_dir") await this.box.fs.mkdir(target, { recursive: true });
    else
      throw unsupported(`The manifest entry ${path}, a ${entry.type},`, "Use the sandbox's mounts, or run git clone.");
    for (const [name, child] of Object.entries(entry.children ?? {})) {
      await this.materializeEntry({ path: posix.join(target, name), entry: child });
    }
    if (entry.permissions === undefined) return;
    const { Permissions } = await peer<SdkValue>("@openai/agents-core/sandbox");
    await this.box.fs.chmod(target, new Permissions(entry.permissions).toMode() & 0o7777);
  }

  async exec({ cmd, workdir, shell, tty, maxOutputTokens = DEFAULT_TOKENS, runAs }: ExecArgs) {
    refuseUser(runAs);
    if (tty) throw unsupported("A terminal", "Run the command with tty off.");
    const started = performance.now();
    const options = { cwd: this.#path(workdir), env: this.state.environment, args: shell ? [shell, cmd] : [] };
    const { stdout, stderr, exitCode, output } = await execMerged(this.box, shell ? '"$1" -c "$2"' : cmd, options);
    const clipped = await new OutputClipper(this.#scratch, maxOutputTokens * CHARS_PER_TOKEN).clip(output, "output");
    return { output: clipped, stdout, stderr, exitCode, wallTimeSeconds: (performance.now() - started) / 1000 };
  }

  /** In the layout of the SDK's own clients, which OpenAI's models know. */
  async execCommand(args: ExecArgs): Promise<string> {
    const { output, exitCode, wallTimeSeconds } = await this.exec(args);
    return `Wall time: ${wallTimeSeconds.toFixed(4)} seconds\nProcess exited with code ${exitCode}\nOutput:\n${output}`;
  }

  supportsPty(): boolean {
    return false;
  }

  async readFile({ path, maxBytes }: { path: string; maxBytes?: number }): Promise<Uint8Array> {
    return (await readWhole(this.box, this.#path(path))).subarray(0, maxBytes);
  }

  async listDir({ path }: { path: string }) {
    const entries = await this.box.fs.readdir(this.#path(path), { withFileTypes: true });
    return entries.map((entry) => {
      const type = entry.isDirectory() ? ("dir" as const) : entry.isFile() ? ("file" as const) : ("other" as const);
      return { name: entry.name, path: posix.join(path, entry.name), type };
    });
  }

  pathExists(path: string): Promise<boolean> {
    return exists(this.box, this.#path(path));
  }

  async directoryExists(path: string): Promise<boolean> {
    return (await unlessMissing(this.box.fs.stat(this.#path(path))))?.isDirectory() ?? false;
  }

  /** Through `read_file`, which checks a picture and scales it down. */
  async viewImage({ path }: { path: string }) {
    const kit = await createToolkit(this.box, { bundledSkills: false, jobs: false });
    const { image, text, isError } = await kit.call("read_file", { path: this.#path(path) });
    if (!image) throw invalid(isError ? text : `${path} is not a picture that can be shown`);
    return { type: "image" as const, image: { data: Buffer.from(image.data, "base64"), mediaType: image.mediaType } };
  }

  createEditor(runAs?: string) {
    refuseUser(runAs);
    const { box } = this;
    const patched = async (text: string, diff: string, mode?: "create"): Promise<string> =>
      (await peer<SdkValue>("@openai/agents-core")).applyDiff(text, diff, mode);
    return {
      createFile: async ({ path, diff }: { path: string; diff: string }): Promise<void> => {
        if (await this.pathExists(path)) throw invalid(`${path} exists already`);
        await writeWhole(box, this.#path(path), await patched("", diff, "create"));
      },
      updateFile: async ({ path, diff, moveTo }: { path: string; diff: string; moveTo?: string }): Promise<void> => {
        const file = this.#path(path);
        // Text that is not UTF-8 would come back damaged.
        const text = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(await readWhole(box, file));
        await writeWhole(box, file, await patched(text, diff));
        if (!moveTo || this.#path(moveTo) === file) return;
        await box.fs.mkdir(posix.dirname(this.#path(moveTo)), { recursive: true });
        await runTool(box, "mv", "-T", "--", file, this.#path(moveTo));
      },
      deleteFile: ({ path }: { path: string }): Promise<void> => box.fs.rm(this.#path(path)),
    };
  }
}

/** The `sandbox.client` of a run. The manifest's root, `/workspace` by default, must be a folder that can be made. */
export function toOpenAiSandboxClient(source: SandboxSource) {
  return {
    backendId: "sunaba",
    // A session is not stored with the run's state: an interrupted run goes on in a new one.
    canPersistOwnedSessionState: () => false,
    serializeSessionState: async (): Promise<Record<string, unknown>> => ({}),
    async create(given?: SdkValue) {
      const { normalizeSandboxClientCreateArgs } = await peer<SdkValue>("@openai/agents-core/sandbox");
      const { manifest, snapshot } = normalizeSandboxClientCreateArgs(given);
      if (snapshot && snapshot.type !== "noop")
        throw unsupported("The SDK's snapshot", "Use box.snapshot(), or an rw mount.");
      const { box, release } = await acquire(source);
      const session = new Session(box, release, manifest);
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
