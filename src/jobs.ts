import type { Link } from "./bridge";
import * as check from "./check";
import { SCRIPT_OPTIONS, toBytes } from "./exec";
import type { Job, JobLogs, JobReceipt, Jobs } from "./types";

interface WireReceipt extends Pick<JobReceipt, "label" | "state"> {
  exitCode: number | null;
  startedMs: number | null;
  finishedMs: number | null;
  summary: string | null;
}

const startOptions = check.options({ ...SCRIPT_OPTIONS, label: check.string });
const logOptions = check.options({ since: check.string, tail: check.count });
const waitOptions = check.options({ timeoutMs: check.positive, signal: check.signal });

function toReceipt({ label, state, exitCode, startedMs, finishedMs, summary }: WireReceipt): JobReceipt {
  return {
    label,
    state,
    ...(exitCode !== null && { exitCode }),
    ...(startedMs !== null && { startedAt: new Date(startedMs) }),
    ...(finishedMs !== null && { finishedAt: new Date(finishedMs) }),
    ...(summary !== null && { summary: JSON.parse(summary) }),
  };
}

function job(link: Link, label: string): Job {
  return {
    label,
    status: async () => toReceipt(await link.call("jobs.status", { label })),
    cancel: async () => toReceipt(await link.call("jobs.cancel", { label })),
    async wait(options) {
      const { timeoutMs, signal } = waitOptions(options, "wait options");
      return toReceipt(await link.call("jobs.wait", { label, timeoutMs }, { signal }));
    },
    async logs(options) {
      const params = { label, ...logOptions(options, "logs options") };
      const { value, parts } = await link.request<Omit<JobLogs, "stdout" | "stderr">>("jobs.logs", params);
      return { stdout: parts[0] as string, stderr: parts[1] as string, ...value };
    },
  };
}

export function createJobs(link: Link): Jobs {
  return {
    async start(script, options) {
      const { label, stdin, ...rest } = startOptions(options, "job options");
      const exec = { script: check.string(script, "the script"), ...rest };
      return job(link, await link.call<string>("jobs.start", { label, exec }, { bytes: toBytes(stdin ?? "") }));
    },
    async get(label) {
      const found = job(link, check.string(label, "the label"));
      await found.status();
      return found;
    },
    list: async () => (await link.call<WireReceipt[]>("jobs.list")).map(toReceipt),
  };
}
