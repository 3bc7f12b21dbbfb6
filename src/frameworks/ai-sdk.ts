// The AI SDK's sandbox session, and the sandbox provider of @ai-sdk/harness.
import { randomUUID } from "node:crypto";
import { buffer } from "node:stream/consumers";
import * as check from "../check";
import { toBytes, toText } from "../text";
import { readWhole } from "../tools/files";
import type { FileKind, Sandbox } from "../types";
import { acquire, checked, describe, type SandboxSource, unlessMissing, unsupported, writeWhole } from "./shared";

interface ProcessOptions {
  command: string;
  workingDirectory?: string;
  env?: Record<string, string>;
  abortSignal?: AbortSignal;
}

interface FileOptions {
  path: string;
  abortSignal?: AbortSignal;
}

type Kill = () => Promise<void>;

function typeOf(entry: FileKind): "file" | "directory" | "other" {
  return entry.isFile() ? "file" : entry.isDirectory() ? "directory" : "other";
}

function outputStream(): { stream: ReadableStream<Uint8Array>; push(chunk: Uint8Array): void; end(): void } {
  let open: ReadableStreamDefaultController<Uint8Array> | undefined;
  const stream = new ReadableStream<Uint8Array>({
    start: (controller) => {
      open = controller;
    },
    cancel: () => {
      open = undefined;
    },
  });
  return { stream, push: (chunk) => open?.enqueue(chunk), end: () => open?.close() };
}

/** A process that runs until it ends or is killed, whatever the sandbox's `timeoutMs` is. */
function start(box: Sandbox, { command, workingDirectory: cwd, env, abortSignal }: ProcessOptions, live: Set<Kill>) {
  abortSignal?.throwIfAborted();
  const [killer, streams] = [new AbortController(), { stdout: outputStream(), stderr: outputStream() }];
  const signal = abortSignal ? AbortSignal.any([abortSignal, killer.signal]) : killer.signal;
  const onOutput = (chunk: Buffer, name: "stdout" | "stderr"): void => streams[name].push(chunk);
  const running = box.exec(command, { cwd, env, signal, timeoutMs: Infinity, encoding: "buffer", onOutput });
  const ended = Promise.allSettled([running]).then(() => {
    streams.stdout.end();
    streams.stderr.end();
    live.delete(kill);
  });
  function kill(): Promise<void> {
    killer.abort();
    return ended;
  }
  live.add(kill);
  return {
    stdout: streams.stdout.stream,
    stderr: streams.stderr.stream,
    async wait(): Promise<{ exitCode: number }> {
      const { exitCode } = await running;
      abortSignal?.throwIfAborted();
      return { exitCode };
    },
    kill,
  };
}

function encodingOf({ encoding = "utf8" }: { encoding?: string }): BufferEncoding {
  return check.encoding(encoding, "encoding");
}

/** Lines `first` to `last`, without the line end after the last. */
function linesOf(text: string, first = 1, last = Infinity): string {
  const lines = text.split("\n");
  const chosen = lines.slice(Math.max(first, 1) - 1, last).join("\n");
  return last < lines.length ? chosen.replace(/\r$/, "") : chosen;
}

/** `live` holds a way to kill each spawned process that still runs. */
function sessionOf(box: Sandbox, live: Set<Kill>) {
  /** Gives `null` if there is no such file. */
  async function onFile<T>({ path, abortSignal }: FileOptions, act: (path: string) => Promise<T>): Promise<T | null> {
    abortSignal?.throwIfAborted();
    return (await unlessMissing(act(path))) ?? null;
  }
  const read = (file: FileOptions): Promise<Buffer | null> => onFile(file, (path) => readWhole(box, path));
  async function write({ path, abortSignal }: FileOptions, content: Uint8Array): Promise<void> {
    abortSignal?.throwIfAborted();
    await writeWhole(box, path, content);
  }
  function spawn(options: ProcessOptions & { stdin: true }): Promise<never>;
  function spawn(options: ProcessOptions & { stdin?: boolean }): Promise<ReturnType<typeof start>>;
  async function spawn(options: ProcessOptions & { stdin?: boolean }): Promise<ReturnType<typeof start>> {
    if (options.stdin) throw unsupported("An open stdin", "Write the input to a file, and redirect it.");
    return start(box, options, live);
  }
  return {
    description: describe(box),
    readBinaryFile: read,
    async readFile(file: FileOptions): Promise<ReadableStream<Uint8Array> | null> {
      const bytes = await read(file);
      return bytes && (new Blob([bytes]).stream() as ReadableStream<Uint8Array>);
    },
    async readTextFile(file: FileOptions & { encoding?: string; startLine?: number; endLine?: number }) {
      const bytes = await read(file);
      return bytes && linesOf(toText(bytes, encodingOf(file)), file.startLine, file.endLine);
    },
    writeBinaryFile: (file: FileOptions & { content: Uint8Array }) => write(file, file.content),
    async writeFile(file: FileOptions & { content: ReadableStream<Uint8Array> }): Promise<void> {
      const stream = file.content.pipeThrough(new TransformStream<Uint8Array>(), { signal: file.abortSignal });
      await write(file, await buffer(stream as AsyncIterable<Uint8Array>));
    },
    writeTextFile: async (file: FileOptions & { content: string; encoding?: string }) =>
      write(file, toBytes(file.content, encodingOf(file))),
    async stat(file: FileOptions) {
      const stats = await onFile(file, (path) => box.fs.stat(path));
      return stats && { type: typeOf(stats), size: stats.size };
    },
    async listDirectory(file: FileOptions) {
      if (!(await onFile(file, (path) => box.fs.stat(path)))) return null;
      return (await box.fs.readdir(file.path, { withFileTypes: true })).map((entry) => ({
        name: entry.name,
        type: entry.isSymbolicLink() ? ("symlink" as const) : typeOf(entry),
      }));
    },
    deleteFile: async (file: FileOptions) => (await onFile(file, (path) => box.fs.rm(path).then(() => true))) ?? false,
    spawn,
    async run({ command, workingDirectory: cwd, env, abortSignal: signal }: ProcessOptions) {
      const { exitCode, stdout, stderr } = await box.exec(command, { cwd, env, signal });
      signal?.throwIfAborted();
      return { exitCode, stdout, stderr };
    },
  };
}

/** The `experimental_sandbox` of `generateText`, `streamText` and agents. */
export function toAiSdkSandbox(box: Sandbox) {
  return sessionOf(checked(box), new Set());
}

export type AiSdkSandbox = ReturnType<typeof toAiSdkSandbox>;

interface SessionOptions {
  sessionId?: string;
  identity?: string;
  abortSignal?: AbortSignal;
  onFirstCreate?: (session: AiSdkSandbox, options: { abortSignal?: AbortSignal }) => Promise<void>;
}

/** The `sandbox` of a `HarnessAgent`. It exposes no port, so a harness that needs a bridge cannot use it. */
export function toHarnessProvider(source: SandboxSource) {
  const noPorts = async (): Promise<never> => {
    throw unsupported("Exposing a port to a harness", "Use a harness that runs in this process, such as pi's.");
  };
  /** The set-ups that a sandbox which outlives its sessions has had, by their identity. */
  const setUps = new Map<string, Promise<void>>();
  function once(identity: string | undefined, setUp: () => Promise<void>): Promise<void> {
    if (identity === undefined || typeof source === "function") return setUp();
    const started = setUps.get(identity) ?? setUp();
    setUps.set(identity, started);
    started.catch(() => setUps.delete(identity));
    return started;
  }
  return {
    specificationVersion: "harness-sandbox-v1" as const,
    providerId: "sunaba",
    async createSession({ sessionId, identity, abortSignal, onFirstCreate }: SessionOptions = {}) {
      abortSignal?.throwIfAborted();
      const { box, release } = await acquire(source);
      const live = new Set<Kill>();
      const session = sessionOf(box, live);
      const stop = (): Promise<void> => Promise.all([...live].map((kill) => kill())).then(release);
      try {
        abortSignal?.throwIfAborted();
        if (onFirstCreate) await once(identity, async () => onFirstCreate(session, { abortSignal }));
      } catch (error) {
        await stop();
        throw error;
      }
      return {
        ...session,
        id: sessionId ?? randomUUID(),
        defaultWorkingDirectory: box.cwd,
        ports: [],
        getPortEndpoint: noPorts,
        getPortUrl: noPorts,
        stop,
        destroy: stop,
        restricted: () => session,
      };
    },
  };
}
