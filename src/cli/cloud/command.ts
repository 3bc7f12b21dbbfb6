// What the commands of `sunaba cloud` share: their flags, and the way to a service or a machine.
import type { parseArgs } from "node:util";
import { invalid, oneOf } from "../../check";
import { listLeases } from "../../remote/leases";
import { connectSandbox } from "../../remote/open";
import type { Remote } from "../../remote/sandbox";
import { isSshDestination, sshAccess } from "./ssh";

const text = { type: "string" } as const;
const toggle = { type: "boolean" } as const;

/** None takes a key: other users can read a command line. */
export const FLAGS = {
  backend: { type: "string", short: "b" },
  project: text,
  identity: { type: "string", short: "i" },
  "host-key": text,
  json: toggle,
  help: { type: "boolean", short: "h" },
  all: toggle,
  template: text,
  image: text,
  "instance-type": text,
  cloud: text,
  region: text,
  gpu: text,
  gpus: text,
  cpu: text,
  memory: text,
  lifetime: text,
  cwd: text,
  c: { type: "string", short: "c" },
  env: { type: "string", multiple: true },
  timeout: text,
  stdin: toggle,
  job: text,
  follow: { type: "boolean", short: "f" },
  tail: text,
  yes: { type: "boolean", short: "y" },
  "no-wait": toggle,
} as const;

export type Values = ReturnType<typeof parseArgs<{ options: typeof FLAGS }>>["values"];

export interface Command {
  /** Its operands; an optional one is in brackets, and `...` allows any number more. */
  operands: string;
  /** The flags that it takes beside the common ones. */
  flags?: (keyof typeof FLAGS)[];
  /** Gives the exit code, or nothing for 0. */
  run(values: Values, ...operands: string[]): Promise<unknown>;
}

export const SEE_HELP = "See sunaba cloud --help.";

const backendName = oneOf("e2b", "bailian", "delta", "merv");

export function accessOf({ backend = process.env.SUNABA_BACKEND, project }: Values) {
  if (!backend) throw invalid("name the service with --backend or SUNABA_BACKEND", SEE_HELP);
  if (backend === "ssh") throw invalid("an SSH host is not rented: name it as USER@HOST in place of an ID", SEE_HELP);
  return { backend: backendName(backend, "--backend"), ...(project !== undefined && { projectId: project }) };
}

export function wholeNumber(flag: string, given: string | undefined): number | undefined {
  if (given === undefined) return undefined;
  if (!/^\d{1,15}$/.test(given)) throw invalid(`--${flag} ${given}: expected a whole number`, SEE_HELP);
  return Number(given);
}

async function accessTo(values: Values, id: string): Promise<object> {
  const listed = async () => (await listLeases()).find((lease) => lease.id === id)?.backend;
  const backend = values.backend ?? (isSshDestination(id) ? "ssh" : await listed()) ?? process.env.SUNABA_BACKEND;
  if (backend === "ssh") return sshAccess(id, values);
  if (values.identity ?? values["host-key"]) throw invalid("--identity and --host-key are for SSH hosts", SEE_HELP);
  return { ...accessOf({ ...values, backend }), id };
}

/** Connects for the length of `work`. The machine keeps running afterwards. */
export async function withMachine<T>(
  values: Values,
  id: string,
  work: (box: Remote) => Promise<T>,
  options?: object,
): Promise<T> {
  const box = await connectSandbox({ ...(await accessTo(values, id)), cwd: values.cwd, lazy: true, ...options });
  try {
    return await work(box);
  } finally {
    await box.close();
  }
}

/** Gives `work` a signal that Ctrl-C raises, so that it can tidy up. A second Ctrl-C ends the process. */
export async function interruptible<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  process.once("SIGINT", abort);
  try {
    return await work(controller.signal);
  } finally {
    process.off("SIGINT", abort);
  }
}
