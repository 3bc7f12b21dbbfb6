// The AI SDK's sandbox session, and the sandbox provider of @ai-sdk/harness.
import { randomUUID } from "node:crypto";
import { buffer } from "node:stream/consumers";
import { readWhole } from "../tools/files";
import type { FileKind, Sandbox } from "../types";
import { acquire, describe, exists, type SandboxSource, unlessMissing, unsupported, writeWhole } from "./shared";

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
function start(box: Sandbox, { command, workingDirectory: cwd, env, abortSignal }: ProcessOptions) {
  abortSignal?.throwIfAborted();
  const [killer, streams] = [new AbortController(), { stdout: outputStream(), stderr: outputStream() }];
  const signal = abortSignal ? AbortSignal.any([abortSignal, killer.signal]) : killer.signal;
  const onOutput = (chunk: Buffer, name: "stdout" | "stderr"): void => streams[name].push(chunk);
  const running = box.exec(command, { cwd, env, signal, timeoutMs: Infinity, encoding: "buffer", onOutput });
  const ended = Promise.allSettled([running]).then(() => {
    streams.stdout.end();
    streams.stderr.end();
  });
  return {
    stdout: streams.stdout.stream,
    stderr: streams.stderr.stream,
    async wait(): Promise<{ exitCode: number }> {
      const { exitCode } = await running;
      abortSignal?.throwIfAborted();
      return { exitCode };
    },
    kill(): Promise<void> {
      killer.abort();
      return ended;
    },
  };
}

/** The `experimental_sandbox` of `generateText`, `streamText` and agents. */
export function toAiSdkSandbox(box: Sandbox) {
  async function read({ path, abortSignal }: FileOptions): Promise<Buffer | null> {
    abortSignal?.throwIfAborted();
    return (await unlessMissing(readWhole(box, path))) ?? null;
  }
  async function write({ path, abortSignal }: FileOptions, content: Uint8Array): Promise<void> {
    abortSignal?.throwIfAborted();
    await writeWhole(box, path, content);
  }
  function spawn(options: ProcessOptions & { stdin: true }): Promise<never>;
  function spawn(options: ProcessOptions & { stdin?: boolean }): Promise<ReturnType<typeof start>>;
  async function spawn(options: ProcessOptions & { stdin?: boolean }): Promise<ReturnType<typeof start>> {
    if (options.stdin) throw unsupported("An open stdin", "Write the input to a file, and redirect it.");
    return start(box, options);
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
      const lines = bytes && new TextDecoder(file.encoding, { ignoreBOM: true }).decode(bytes).split("\n");
      return lines?.slice(Math.max(file.startLine ?? 1, 1) - 1, file.endLine).join("\n") ?? null;
    },
    writeBinaryFile: (file: FileOptions & { content: Uint8Array }) => write(file, file.content),
    writeFile: async (file: FileOptions & { content: ReadableStream<Uint8Array> }) =>
      write(file, await buffer(file.content as AsyncIterable<Uint8Array>)),
    writeTextFile: async (file: FileOptions & { content: string; encoding?: string }) =>
      write(file, Buffer.from(file.content, file.encoding as BufferEncoding)),
    async stat({ path }: FileOptions) {
      const stats = await unlessMissing(box.fs.stat(path));
      return stats ? { type: typeOf(stats), size: stats.size } : null;
    },
    async listDirectory({ path }: FileOptions) {
      const entries = (await exists(box, path)) ? await box.fs.readdir(path, { withFileTypes: true }) : null;
      return (
        entries?.map((entry) => ({
          name: entry.name,
          type: entry.isSymbolicLink() ? ("symlink" as const) : typeOf(entry),
        })) ?? null
      );
    },
    deleteFile: async ({ path }: FileOptions) => (await unlessMissing(box.fs.rm(path).then(() => true))) ?? false,
    spawn,
    async run({ command, workingDirectory: cwd, env, abortSignal: signal }: ProcessOptions) {
      const { exitCode, stdout, stderr } = await box.exec(command, { cwd, env, signal });
      signal?.throwIfAborted();
      return { exitCode, stdout, stderr };
    },
  };
}

export type AiSdkSandbox = ReturnType<typeof toAiSdkSandbox>;

interface SessionOptions {
  sessionId?: string;
  abortSignal?: AbortSignal;
  onFirstCreate?: (session: AiSdkSandbox, options: { abortSignal?: AbortSignal }) => Promise<void>;
}

/** The `sandbox` of a `HarnessAgent`. It exposes no port, so a harness that needs a bridge cannot use it. */
export function toHarnessProvider(source: SandboxSource) {
  const noPorts = async (): Promise<never> => {
    throw unsupported("Exposing a port to a harness", "Use a harness that runs in this process, such as pi's.");
  };
  return {
    specificationVersion: "harness-sandbox-v1" as const,
    providerId: "sunaba",
    async createSession({ sessionId, abortSignal, onFirstCreate }: SessionOptions = {}) {
      abortSignal?.throwIfAborted();
      const { box, release } = await acquire(source);
      const session = toAiSdkSandbox(box);
      try {
        await onFirstCreate?.(session, { abortSignal });
      } catch (error) {
        await release();
        throw error;
      }
      return {
        ...session,
        id: sessionId ?? randomUUID(),
        defaultWorkingDirectory: box.cwd,
        ports: [],
        getPortEndpoint: noPorts,
        getPortUrl: noPorts,
        stop: release,
        destroy: release,
        restricted: () => session,
      };
    },
  };
}
