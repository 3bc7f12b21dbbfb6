// Runs one script for the command line.
import { writeSync } from "node:fs";
import { exec } from "../exec";
import { BaseSandbox } from "../sandbox";
import type { ScriptOptions } from "../types";

const SIGPIPE_STATUS = 141;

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

/** Gives the exit code. Ctrl-C aborts the script. */
export async function runScript(
  box: BaseSandbox,
  script: string,
  { json, ...options }: ScriptOptions & { json?: boolean },
): Promise<number> {
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  process.once("SIGINT", abort);
  try {
    const { signal } = controller;
    if (json) {
      const result = await box.exec(script, { ...options, signal });
      print(Buffer.from(`${JSON.stringify(result)}\n`), "stdout");
      return result.exitCode;
    }
    const { link, facts } = BaseSandbox.internals(box);
    const unlimitedOutput = { link, limits: { timeoutMs: facts.limits.timeoutMs } };
    return (await exec(unlimitedOutput, script, { ...options, signal, encoding: "buffer", onOutput: print })).exitCode;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EPIPE") return SIGPIPE_STATUS;
    throw error;
  } finally {
    process.off("SIGINT", abort);
  }
}
