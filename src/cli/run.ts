// Runs one script for the command line.
import { writeSync } from "node:fs";
import { type ExecTarget, exec } from "../exec";
import { BaseSandbox } from "../sandbox";
import { isBrokenPipe, SIGPIPE_STATUS } from "./broken-pipe";

/** Blocks until all is written, which slows the script to the reader's pace. */
function print(chunk: Buffer, stream: "stdout" | "stderr"): void {
  // A Windows console wants text, which only the stream converts.
  if (process.platform === "win32" && process[stream].isTTY) return void process[stream].write(chunk);
  for (let written = 0; written < chunk.length; ) {
    try {
      written += writeSync(stream === "stdout" ? 1 : 2, chunk, written);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}

/** Gives the script this process's input as it asks for it, so that one which reads none never waits. */
export function lendStdin(box: BaseSandbox): void {
  let chunks: AsyncIterator<Buffer> | undefined;
  BaseSandbox.internals(box).link.handle("stdin", async () => {
    chunks ??= process.stdin[Symbol.asyncIterator]();
    return { value: undefined, bytes: (await chunks.next()).value };
  });
}

export interface RunOptions extends Pick<ExecTarget, "shell" | "stdinOnDemand"> {
  args?: string[];
  stdin?: Uint8Array;
  json?: boolean;
}

/** Gives the exit code. Ctrl-C aborts the script. */
export async function runScript(box: BaseSandbox, script: string, options: RunOptions): Promise<number> {
  const { json, args, stdin, ...how } = options;
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  process.once("SIGINT", abort);
  try {
    const { link, facts } = BaseSandbox.internals(box);
    // Output that is streamed is not kept, and so needs no limit.
    const limits = json ? facts.limits : { timeoutMs: facts.limits.timeoutMs };
    const streaming = json ? {} : { encoding: "buffer", onOutput: print };
    const result = await exec({ link, limits, ...how }, script, {
      args,
      stdin,
      signal: controller.signal,
      ...streaming,
    });
    if (json) print(Buffer.from(`${JSON.stringify(result)}\n`), "stdout");
    return result.exitCode;
  } catch (error) {
    if (isBrokenPipe(error)) return SIGPIPE_STATUS;
    throw error;
  } finally {
    process.off("SIGINT", abort);
  }
}
