// What several cloud tools take and give.
import { invalid } from "../../check";
import { messageOf } from "../../errors";
import type { MachineInfo, Sandbox } from "../../types";
import type { Setup } from "../builtin/setup";
import type { Schema } from "../types";
import { relativePath, statIfThere } from "./copy";
import type { Fleet } from "./fleet";
import type { Delivery, Machine } from "./machine";

export type CloudSetup = Setup & { cloud: Fleet };

export const MACHINE: Schema = { type: "string", description: "The machine's id." };

export const FILES = {
  inputs: {
    type: "array",
    items: { type: "string" },
    description: "Files or folders of the workspace, by relative path. Each gets the same path on the machine.",
  },
  outputs: {
    type: "array",
    items: { type: "string" },
    description: "Files or folders to bring back before the release, by relative path. They replace the workspace's.",
  },
} satisfies Record<string, Schema>;

export interface Files {
  inputs?: string[];
  outputs?: string[];
}

/** The service's own record stays out: it has addresses, and names of other things in the account. */
export function describe({ id, state, expiresAt, template, cpu, memoryMb }: MachineInfo) {
  const minutesLeft = expiresAt && Math.max(0, Math.floor((expiresAt.getTime() - Date.now()) / 60_000));
  return { machine: id, state, expiresAt: expiresAt?.toISOString(), minutesLeft, template, cpu, memoryMb };
}

/** Rents a machine and puts the inputs on it. A missing input costs nothing, and a failed push leaves no machine. */
export async function rentWithInputs(
  { cloud, box }: CloudSetup,
  input: Files,
  lifetimeSeconds: number,
  signal: AbortSignal,
): Promise<{ machine: Machine; notSent?: string[] }> {
  const paths = (input.inputs ?? []).map(relativePath);
  for (const path of paths) {
    if (!(await statIfThere({ box, path }))) throw invalid(`the input ${path} is not in the workspace`);
  }
  const machine = await cloud.rent({ input, outputs: input.outputs ?? [], lifetimeSeconds }, signal);
  const notSent: string[] = [];
  try {
    for (const path of paths) {
      notSent.push(...(await cloud.courier.copy({ box, path }, { box: machine.box, path }, signal)).skipped);
    }
  } catch (error) {
    await cloud.release(machine);
    throw error;
  }
  return { machine, ...(notSent.length > 0 && { notSent }) };
}

export interface Ending {
  machine: string;
  outputs: Delivery[];
  released: boolean;
  /** Why it was not released, and what to do. */
  note?: string;
}

/** Brings the outputs home, then releases the machine, unless something failed to arrive. */
export async function finish(cloud: Fleet, machine: Machine, workspace: Sandbox, earlier: Delivery[] = []) {
  const outputs = [...(await machine.deliver(workspace)), ...earlier];
  const ending: Ending = { machine: machine.box.id, outputs, released: false };
  if (outputs.some(({ state }) => state === "failed")) {
    ending.note =
      "The machine was kept, since not everything could be pulled, and is billed until it expires." +
      " Fix the cause or fetch the files another way, then release it.";
    return ending;
  }
  try {
    await cloud.release(machine);
    ending.released = true;
  } catch (error) {
    ending.note = `The release failed: ${messageOf(error)}. Release it again.`;
  }
  return ending;
}
