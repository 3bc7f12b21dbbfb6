import { exactMethods } from "./arguments";
import { eachItem, type Link, toWire } from "./bridge";
import * as check from "./check";
import { SunabaError } from "./errors";
import { SCRIPT_OPTIONS } from "./exec";
import { toBytes } from "./text";
import type { Job, JobReceipt, Jobs } from "./types";

const startOptions = check.options({ ...SCRIPT_OPTIONS, label: check.string });
const logOptions = check.options({ since: check.string, tail: check.count });
const waitOptions = check.options({ timeoutMs: check.positive, signal: check.signal });

function toReceipt({ startedAt, finishedAt, summary, ...rest }: JobReceipt<number, string>): JobReceipt {
  return {
    ...rest,
    ...(startedAt !== undefined && { startedAt: new Date(startedAt) }),
    ...(finishedAt !== undefined && { finishedAt: new Date(finishedAt) }),
    ...(summary !== undefined && { summary: JSON.parse(summary) }),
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
      const { value, parts } = await link.call("jobs.logs", params);
      return { stdout: parts[0], stderr: parts[1], ...value };
    },
  });
}

export function createJobs(link: Link): Jobs {
  return exactMethods<Jobs>({
    async start(script, options) {
      const { label, stdin, timeoutMs = Infinity, ...rest } = startOptions(options, "job options");
      const limits = { timeoutMs: toWire(timeoutMs), maxOutputBytes: toWire(Infinity) };
      const exec = { script: check.string(script, "the script"), ...limits, ...rest };
      return job(link, await link.call("jobs.start", { label, exec }, { bytes: toBytes(stdin ?? "") }));
    },
    async get(label) {
      const found = job(link, check.string(label, "the label"));
      await found.status();
      return found;
    },
    async list() {
      const receipts: JobReceipt[] = [];
      await eachItem(await link.call("jobs.list", {}), (receipt) => receipts.push(toReceipt(receipt)));
      return receipts;
    },
  });
}
