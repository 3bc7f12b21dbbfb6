// The commands that rent, list and end machines.
import { invalid } from "../../check";
import { createSandbox } from "../../create";
import { listLeases, reapLeases } from "../../remote/leases";
import { provider } from "../../remote/provider";
import type { Remote } from "../../remote/sandbox";
import type { Lease, MachineInfo, ReapReport } from "../../types";
import { parseTime } from "../options";
import { accessOf, type Command, interruptible, SEE_HELP, type Values, wholeNumber, withMachine } from "./command";
import { type Columns, printable, show, showListing, table } from "./display";

const INTERRUPTED = 130;

const MACHINE: Columns<MachineInfo> = {
  ID: (info) => info.id,
  STATE: (info) => info.state,
  TEMPLATE: (info) => info.template,
  CPU: (info) => info.cpu,
  "MEMORY MB": (info) => info.memoryMb,
  EXPIRES: (info) => info.expiresAt,
};

const LEASE: Columns<Lease> = {
  ID: (lease) => lease.id,
  BACKEND: (lease) => lease.backend,
  STATE: (lease) => (lease.reason ? `${lease.state}: ${lease.reason}` : lease.state),
  "IN USE": (lease) => (lease.inUse ? "yes" : "no"),
  CREATED: (lease) => lease.createdAt,
  EXPIRES: (lease) => lease.expiresAt,
};

const REAPED: Columns<ReapReport> = {
  ID: (report) => report.id ?? report.lease,
  BACKEND: (report) => report.backend,
  OUTCOME: (report) => report.outcome,
  KEPT: (report) => report.kept.join(", "),
  MISSING: (report) => report.missing.join(", "),
  REASON: (report) => report.reason,
};

function seconds(name: string, given: string): number {
  const milliseconds = parseTime(name, given);
  if (milliseconds === Infinity) throw invalid(`${name} must be more than 0`, SEE_HELP);
  return Math.ceil(milliseconds / 1000);
}

function showMachine(values: Values, info: MachineInfo): void {
  show(values, info, table([info], MACHINE));
}

export const list: Command = {
  operands: "",
  flags: ["all"],
  async run(values) {
    if (values.all) return showListing(values, await provider(accessOf(values)).list(), MACHINE);
    const backend = values.backend && accessOf(values).backend;
    const items = (await listLeases()).filter((lease) => !backend || lease.backend === backend);
    showListing(values, { items, complete: true }, LEASE);
  },
};

export const create: Command = {
  operands: "",
  flags: ["template", "image", "instance-type", "cloud", "region", "gpu", "gpus", "cpu", "memory", "lifetime", "cwd"],
  async run(values) {
    const { template, image, cloud, region, gpu, cwd, lifetime } = values;
    const box = (await createSandbox({
      ...accessOf(values),
      ...{ template, image, cloud, region, gpu, cwd },
      instanceType: values["instance-type"],
      gpus: wholeNumber("gpus", values.gpus),
      cpu: wholeNumber("cpu", values.cpu),
      memoryMb: wholeNumber("memory", values.memory),
      lifetimeSeconds: lifetime === undefined ? undefined : seconds("--lifetime", lifetime),
      keep: {},
      lazy: true,
    })) as Remote;
    return interruptible(async (signal) => {
      // Closing ends the wait for a machine that is starting, and releases it.
      signal.addEventListener("abort", () => box.close().catch(() => undefined));
      try {
        await box.start();
        const info = await box.info();
        signal.throwIfAborted();
        const detached = await box.detach();
        show(values, { ...info, ...detached }, info.id);
        if (detached.warning && !values.json) console.error(`${detached.warning}.`);
        if (!values.json) console.error(`It is billed until you release it. Expiry: ${printable(info.expiresAt)}`);
        return 0;
      } catch (error) {
        await box.close();
        if (signal.aborted) return INTERRUPTED;
        throw error;
      }
    });
  },
};

export const status: Command = {
  operands: "ID",
  run: (values, id) => withMachine(values, id, async (box) => showMachine(values, await box.info())),
};

export const extend: Command = {
  operands: "ID TIME",
  async run(values, id, time) {
    const asked = seconds("TIME", time);
    const info = await withMachine(values, id, (box) => box.extend(asked));
    showMachine(values, info);
    if (info.extendedSeconds < asked) console.error(`The service granted only ${info.extendedSeconds} of ${asked} s.`);
  },
};

export const release: Command = {
  operands: "ID",
  flags: ["yes"],
  async run(values, id) {
    const result = await withMachine(values, id, (box) => box.release({ confirm: values.yes === true }));
    const { released, wouldLose } = result;
    const named = (names: string[] | null) => (names ? printable(names.join(", ") || "none") : "could not be listed");
    const preview = wouldLose && [
      `Releasing ${id} destroys all that is on it.`,
      `Files: ${named(wouldLose.files)}`,
      `Running jobs: ${named(wouldLose.runningJobs)}`,
      "Pull what you need, then repeat this with --yes.",
    ];
    const outcome = released ? `Released ${id}.` : `The release of ${id} is not confirmed. It may still be billed.`;
    show(values, result, preview?.join("\n") ?? outcome);
    return released ? 0 : 1;
  },
};

export const reap: Command = {
  operands: "",
  async run(values) {
    const reports = await reapLeases({ providers: values.backend ? [accessOf(values)] : [] });
    show(values, reports, reports.length > 0 ? table(reports, REAPED) : "No machine has lost its owner.");
    return reports.some(({ outcome }) => outcome === "failed" || outcome === "pending") ? 1 : 0;
  },
};
