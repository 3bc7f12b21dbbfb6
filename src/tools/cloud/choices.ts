// All that a model may say about a new machine. Credentials, addresses and privileges are not among it.
import type { RemoteBackend } from "../../types";
import type { Schema } from "../types";

const named = (what: string): Schema => ({ type: "string", description: `${what}, from the list of options.` });

const FIELDS = {
  template: named("A template's id"),
  image: named("An image's id"),
  instanceType: named("An instance type"),
  cloud: named("The instance type's cloud"),
  region: named("A region"),
  gpu: named("A GPU model"),
  gpus: { type: "integer", minimum: 0, description: "How many GPUs." },
  cpu: { type: "integer", minimum: 1, description: "How many cores." },
  memoryMb: { type: "integer", minimum: 1, description: "Memory, in MiB." },
} satisfies Record<string, Schema>;

const BY_BACKEND: Record<RemoteBackend, (keyof typeof FIELDS)[]> = {
  ssh: [],
  e2b: ["template"],
  bailian: ["template"],
  delta: ["image", "gpu", "gpus", "cpu", "memoryMb"],
  merv: ["instanceType", "cloud", "region", "gpu", "cpu", "memoryMb"],
};

/** The fields that the operator has left open. */
export function choicesFor(backend: RemoteBackend, fixed: Record<string, unknown>): Record<string, Schema> {
  const open = BY_BACKEND[backend].filter((name) => fixed[name] === undefined);
  return Object.fromEntries(open.map((name) => [name, FIELDS[name]]));
}
