import { exactMethods } from "./arguments";
import { type Link, toWire } from "./bridge";
import * as check from "./check";
import { SunabaError } from "./errors";
import { SCRIPT_OPTIONS } from "./exec";
import { toBytes } from "./text";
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
  return exactMethods<Job>({
    label,
    status: async () => toReceipt(await link.call("jobs.status", { label })),
    cancel: async () => toReceipt(await link.call("jobs.cancel", { label })),
    async wait(options) {
      const { timeoutMs = Infinity, signal } = waitOptions(options, "wait options");
      const patience = { signal, timeoutMs, what: `the wait for job '${label}'` };
      try {
        return toReceipt(await link.callOnTime("jobs.wait", { label, timeoutMs: toWire(timeoutMs) }, patience));
      } catch (error) {
        if (error instanceof SunabaError && error.code === "ETIMEDOUT") return { label, state: "unknown" };
        throw error;
      }
    },
    async logs(options) {
      const params = { label, ...logOptions(options, "logs options") };
      const { value, parts } = await link.request<Omit<JobLogs, "stdout" | "stderr">>("jobs.logs", params);
      return { stdout: parts[0] as string, stderr: parts[1] as string, ...value };
    },
  });
}

export function createJobs(link: Link): Jobs {
  return exactMethods<Jobs>({
    async start(script, options) {
      const { label, stdin, timeoutMs = Infinity, ...rest } = startOptions(options, "job options");
      const limits = { timeoutMs: toWire(timeoutMs), maxOutputBytes: "none" };
      const exec = { script: check.string(script, "the script"), ...limits, ...rest };
      return job(link, await link.call<string>("jobs.start", { label, exec }, { bytes: toBytes(stdin ?? "") }));
    },
    async get(label) {
      const found = job(link, check.string(label, "the label"));
      await found.status();
      return found;
    },
    async list() {
      const receipts: JobReceipt[] = [];
      await link.list<WireReceipt>("jobs.list", {}, (receipt) => receipts.push(toReceipt(receipt)));
      return receipts;
    },
  });
}
