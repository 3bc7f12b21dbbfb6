// The tools that rent, watch and end a machine for longer use.
import { messageOf } from "../../errors";
import type { ToolDefinition } from "../types";
import type { Machine } from "./machine";
import { type CloudSetup, describe, FILES, type Files, finish, MACHINE, rentWithInputs } from "./shared";

const DEFAULT_MINUTES = 30;

async function statusOf({ box, outputs }: Machine) {
  const unreachable = (error: unknown) => ({ machine: box.id, state: "unknown", reason: messageOf(error) });
  return { ...(await box.info().then(describe, unreachable)), outputs };
}

export function cloudCreate(setup: CloudSetup): ToolDefinition<Files & { minutes?: number }> {
  const { cloud } = setup;
  const maximum = Math.ceil(cloud.maxLifetimeSeconds / 60);
  const usual = Math.min(DEFAULT_MINUTES, maximum);
  return {
    description:
      "Rents a real Linux machine for several steps, and copies the inputs to it. It is billed until you call" +
      " {{ tools.cloud_release }} or it expires. For one script, use {{ tools.cloud_run }} instead.",
    inputSchema: {
      type: "object",
      properties: {
        ...FILES,
        minutes: { type: "integer", minimum: 1, maximum, description: `Its lifetime. The default is ${usual}.` },
        ...cloud.choices,
      },
    },
    run: (input, { signal }) =>
      cloud.supervise(signal, async (either) => {
        const seconds = Math.min((input.minutes ?? usual) * 60, cloud.maxLifetimeSeconds);
        const { machine, notSent } = await rentWithInputs(setup, input, seconds, either);
        return { ...(await statusOf(machine)), cwd: machine.box.cwd, notSent };
      }),
  };
}

export function cloudStatus({ cloud }: CloudSetup): ToolDefinition<{ machine?: string }> {
  return {
    description: "Shows the state and expiry of one of your cloud machines, or of all.",
    inputSchema: { type: "object", properties: { machine: MACHINE } },
    readOnly: true,
    async run({ machine }) {
      const machines = machine === undefined ? cloud.machines : [cloud.get(machine)];
      return { machines: await Promise.all(machines.map(statusOf)) };
    },
  };
}

export function cloudExtend({ cloud }: CloudSetup): ToolDefinition<{ machine: string; minutes: number }> {
  return {
    description: "Moves a cloud machine's expiry later. One that has expired cannot be brought back.",
    inputSchema: {
      type: "object",
      properties: { machine: MACHINE, minutes: { type: "integer", minimum: 1, description: "How much later." } },
      required: ["machine", "minutes"],
    },
    async run({ machine, minutes }) {
      const info = await cloud.get(machine).box.extend(minutes * 60);
      const granted = Math.floor(info.extendedSeconds / 60);
      const note = `The service granted only ${granted} of the ${minutes} minutes. Save your results before the expiry.`;
      return { ...describe(info), ...(granted < minutes && { note }) };
    },
  };
}

interface ReleaseInput {
  machine: string;
  confirm?: boolean;
  discardOutputs?: boolean;
}

export function cloudRelease({ cloud, box }: CloudSetup): ToolDefinition<ReleaseInput> {
  async function release({ machine: id, confirm, discardOutputs }: ReleaseInput): Promise<object> {
    const machine = cloud.get(id);
    if (!confirm) {
      const { files, runningJobs } = (await machine.box.release()).wouldLose ?? {};
      const note = "Nothing was done. Pull what else you need, then call again with confirm.";
      return { released: false, files, runningJobs, wouldPull: discardOutputs ? [] : machine.outputs, note };
    }
    if (!discardOutputs) return finish(cloud, machine, box);
    await cloud.release(machine);
    return { machine: id, released: true };
  }

  return {
    description:
      "Ends a cloud machine. Without `confirm` it only lists what is on it. With `confirm` it stops the jobs, copies" +
      " the outputs that were named at its creation to the workspace, and destroys it; if one fails, the machine stays.",
    inputSchema: {
      type: "object",
      properties: {
        machine: MACHINE,
        confirm: { type: "boolean", description: "Really destroy it." },
        discardOutputs: { type: "boolean", description: "Pull nothing: only if the user can do without the outputs." },
      },
      required: ["machine"],
    },
    run: (input, { signal }) => cloud.supervise(signal, () => release(input)),
    present: (result) => ({
      text: JSON.stringify(result),
      isError: "outputs" in result && "released" in result && !result.released,
    }),
  };
}
