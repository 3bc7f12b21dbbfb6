import { isUtf8 } from "node:buffer";
import type { ExecResult } from "../../types";
import type { KeptResult } from "../jobs";
import type { ToolDefinition } from "../types";
import { timeLimit } from "../variables";
import { type Setup, withStreams } from "./setup";

interface Input {
  command: string;
  timeout?: number;
}

export interface BashOutput extends ExecResult {
  /** Some bytes of the output were not UTF-8, and are shown as U+FFFD. */
  notUtf8?: true;
  /** The label of the job that the script's background processes became. */
  job?: string;
  /** They were stopped instead, as no more jobs may run. */
  jobRefused?: true;
  note?: string;
}

/** Models send either unit out of habit, and none of them means less than a second. */
function milliseconds(timeout: number): number {
  return timeout < 1000 ? timeout * 1000 : timeout;
}

export function bash({ output, jobs, maxTimeoutMs, ready }: Setup): ToolDefinition<Input, BashOutput> {
  const most = timeLimit(maxTimeoutMs);
  return {
    description:
      "{% if native %}Runs a script with {{ shellPath }} on the host computer, which is NOT isolated." +
      "{% elif remote %}Runs a bash script on the remote machine." +
      "{% else %}Runs a bash script in the isolated sandbox.{% endif %}" +
      " Gives its exit code, stdout and stderr. Each call starts a new shell in the working directory, with no input" +
      " and no terminal; only files last.{% if timeout %} It is stopped after {{ timeout }}.{% endif %}",
    inputSchema: {
      type: "object",
      properties: {
        command: { type: "string", description: "The script. It may have many lines." },
        timeout: { type: "number", minimum: 1, description: `In milliseconds${most && `, up to ${maxTimeoutMs}`}.` },
      },
      required: ["command"],
    },
    aliases: { description: null },
    outputSchema: {
      type: "object",
      properties: {
        stdout: { type: "string", description: "Standard output." },
        stderr: { type: "string", description: "Standard error." },
        exitCode: { type: "number", description: "0 is success, and 124 a timeout." },
        stopped: { type: "string", description: "Why the script was stopped, if it did not end by itself." },
        notUtf8: { type: "boolean", description: "Set if some of the output was not UTF-8." },
        job: { type: "string", description: "The job that the background processes became." },
        jobRefused: { type: "boolean", description: "Set if they were stopped, as no more jobs may run." },
        note: { type: "string", description: "What else there is to know of the call." },
      },
      required: ["stdout", "stderr", "exitCode"],
    },
    async run({ command, timeout }, { box, signal, whole, caller }) {
      await ready();
      const asked = timeout && milliseconds(timeout);
      const timeoutMs = asked && Math.min(asked, maxTimeoutMs);
      const options = { signal, timeoutMs, encoding: "buffer" } as const;
      const result: KeptResult = await (jobs ? jobs.exec(command, options, caller) : box.exec(command, options));
      const { stdout, stderr, refusal, ...ending } = result;
      // A stop can cut a character in two.
      const notUtf8 = !ending.stopped && !(isUtf8(stdout) && isUtf8(stderr));
      const note = [
        ending.stopped === "timeout" && asked !== timeoutMs && `a call may take at most ${most}`,
        ending.job && `what it left running goes on as the job ${ending.job}`,
        refusal && `what it left running was stopped: ${refusal}`,
        notUtf8 && "the output is not UTF-8: see `file`, and convert text with iconv, as in `iconv -f GBK`",
      ]
        .filter(Boolean)
        .join("; ");
      return {
        stdout: whole ? String(stdout) : await output.clip(stdout, "stdout"),
        stderr: whole ? String(stderr) : await output.clip(stderr, "stderr"),
        ...ending,
        ...(refusal && { jobRefused: true }),
        ...(notUtf8 && { notUtf8 }),
        ...(note && { note }),
      };
    },
    present: (result) => ({
      text: withStreams(`exit code: ${result.exitCode}${result.note ? ` (${result.note})` : ""}`, result),
      isError: result.exitCode !== 0,
    }),
  };
}
