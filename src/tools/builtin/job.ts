import { invalid } from "../../check";
import type { Job, JobReceipt } from "../../types";
import type { ToolDefinition } from "../types";
import { type Setup, withStreams } from "./setup";

interface Input {
  action: "start" | "read" | "wait" | "cancel" | "list";
  command?: string;
  label?: string;
  seconds?: number;
  tail?: number;
}

type Status = Pick<JobReceipt, "label" | "state" | "exitCode" | "summary">;
type Report = Status & { stdout?: string; stderr?: string; note?: string };
export type Output = Report | { jobs: Status[] };

const DEFAULT_WAIT_SECONDS = 30;

// Without the dates, which are not JSON.
function statusOf({ label, state, exitCode, summary }: JobReceipt): Status {
  return { label, state, ...(exitCode !== undefined && { exitCode }), ...(summary && { summary }) };
}

function headline({ label, state, exitCode }: Status): string {
  return `job ${label}: ${state}${exitCode === undefined ? "" : `, exit code ${exitCode}`}`;
}

export function job({ box, jobs, output, ready }: Setup): ToolDefinition<Input, Output> | undefined {
  if (!jobs) return undefined;
  /** How far the model has read each job's output. */
  const cursors = new Map<string, string>();

  // The receipt is taken first, so the output of a job that it calls finished is complete.
  async function report(found: Job, receipt: JobReceipt, tail?: number): Promise<Report> {
    const logs = await found.logs(tail === undefined ? { since: cursors.get(found.label) } : { tail });
    cursors.set(found.label, logs.cursor);
    const notes = [
      logs.truncated && tail === undefined && "some earlier output is missing",
      logs.more && "there is more output: read again, or pass tail",
    ].filter(Boolean);
    return {
      ...statusOf(receipt),
      stdout: await output.clip(logs.stdout, "stdout"),
      stderr: await output.clip(logs.stderr, "stderr"),
      ...(notes.length > 0 && { note: notes.join("; ") }),
    };
  }

  return {
    description:
      "Runs a script in the background, for work that takes too long for {{ tools.bash }}." +
      " `start` gives a label. `read` gives the job's state and the output that you have not seen yet;" +
      " `wait` does so when the job ends or the seconds have passed; `cancel` stops the job; `list` shows all jobs." +
      " Only the state `finished` with exit code 0 is success." +
      "{% if jobTimeout %} A job is stopped after {{ jobTimeout }}.{% endif %}",
    inputSchema: {
      type: "object",
      properties: {
        action: { type: "string", enum: ["start", "read", "wait", "cancel", "list"], description: "What to do." },
        command: { type: "string", description: "For start: the script." },
        label: { type: "string", description: "The job's name. For start it is optional, and must be a new one." },
        seconds: {
          type: "number",
          minimum: 1,
          maximum: 600,
          description: `For wait: how long at most. The default is ${DEFAULT_WAIT_SECONDS}.`,
        },
        tail: { type: "integer", minimum: 1, description: "Give this many last lines, in place of the new output." },
      },
      required: ["action"],
    },
    aliases: { description: null },
    async run(input, { signal, caller }) {
      const { action, command, label, seconds = DEFAULT_WAIT_SECONDS, tail } = input;
      await ready();
      if (action === "start") {
        if (command === undefined) throw invalid('the action "start" needs a command');
        return statusOf(await (await jobs.start(command, label, caller)).status());
      }
      if (action === "list") return { jobs: (await box.jobs.list()).map(statusOf) };
      if (label === undefined) throw invalid(`the action "${action}" needs a label. The action "list" shows them`);
      const found = await box.jobs.get(label);
      if (action === "wait") return report(found, await found.wait({ timeoutMs: seconds * 1000, signal }), tail);
      return report(found, await (action === "cancel" ? found.cancel() : found.status()), tail);
    },
    present(result) {
      if ("jobs" in result) return { text: result.jobs.map(headline).join("\n") || "no jobs", isError: false };
      const { state, exitCode, note } = result;
      const isError = state === "lost" || state === "unknown" || (state === "finished" && exitCode !== 0);
      return { text: withStreams(note ? `${headline(result)} (${note})` : headline(result), result), isError };
    },
  };
}
