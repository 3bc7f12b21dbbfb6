// The tools that work on a machine from `cloud_create`.
import { BaseSandbox } from "../../sandbox";
import { bash } from "../builtin/bash";
import { job } from "../builtin/job";
import type { Setup } from "../builtin/setup";
import { JobKeeper } from "../jobs";
import type { ToolDefinition } from "../types";
import { relativePath } from "./copy";
import type { Machine } from "./machine";
import { type CloudSetup, MACHINE } from "./shared";

/** A built-in tool, with one more field that says where it runs. Long output is still saved in the workspace. */
function onMachine(
  setup: CloudSetup,
  create: (setup: Setup) => ToolDefinition | undefined,
  description: string,
): ToolDefinition<{ machine: string }> {
  const make = (box: Setup["box"], maxTimeoutMs: number) =>
    create({ ...setup, box, maxTimeoutMs, jobs: new JobKeeper(box, {}) }) as ToolDefinition;
  const { inputSchema, outputSchema, aliases, present } = make(setup.box, Infinity);
  const instances = new WeakMap<Machine, ToolDefinition>();
  return {
    description,
    inputSchema: {
      type: "object",
      properties: { machine: MACHINE, ...inputSchema.properties },
      required: ["machine", ...(inputSchema.required ?? [])],
    },
    aliases,
    outputSchema,
    present,
    run({ machine: id, ...input }, { signal }) {
      const machine = setup.cloud.get(id);
      const tool =
        instances.get(machine) ?? make(machine.box, BaseSandbox.internals(machine.box).facts.limits.timeoutMs);
      instances.set(machine, tool);
      return tool.run(input as never, { box: machine.box, signal });
    },
  };
}

export function cloudExec(setup: CloudSetup): ToolDefinition {
  return onMachine(
    setup,
    bash,
    "Runs a short bash script on a cloud machine, in a new shell in its working directory, and gives the exit code" +
      " and output. Exit code 124 means that it took too long: use {{ tools.cloud_job }} for installs and real work.",
  );
}

export function cloudJob(setup: CloudSetup): ToolDefinition {
  return onMachine(
    setup,
    job,
    "Runs a script in the background on a cloud machine. `start` gives a label; `read` and `wait` give the state and" +
      " the new output; `cancel` stops it; `list` shows all. Only `finished` with exit code 0 is success.",
  );
}

interface TransferInput {
  machine: string;
  direction: "push" | "pull";
  path: string;
  machinePath?: string;
}

export function cloudTransfer({ cloud, box }: CloudSetup): ToolDefinition<TransferInput> {
  return {
    description:
      "Copies a file or folder between the workspace and a cloud machine, and verifies it. A folder is merged into" +
      " its destination, and files of the same name are replaced.",
    inputSchema: {
      type: "object",
      properties: {
        machine: MACHINE,
        direction: { type: "string", enum: ["push", "pull"], description: "push is to the machine, pull from it." },
        path: { type: "string", description: "Its relative path in the workspace." },
        machinePath: { type: "string", description: "Its path on the machine, if that differs." },
      },
      required: ["machine", "direction", "path"],
    },
    run({ machine, direction, path, machinePath }, { signal }) {
      const here = { box, path: relativePath(path) };
      const there = { box: cloud.get(machine).box, path: machinePath ?? here.path };
      return direction === "push" ? cloud.courier.copy(here, there, signal) : cloud.courier.copy(there, here, signal);
    },
  };
}

export function cloudExpose({ cloud }: CloudSetup): ToolDefinition<{ machine: string; port: number }> | undefined {
  if (!cloud.canAsk) return undefined;
  return {
    description:
      "Gives an address for a port of a cloud machine, which may open it to the whole internet. The user is asked" +
      " first. Start the server before, with {{ tools.cloud_job }}, listening on 0.0.0.0.",
    inputSchema: {
      type: "object",
      properties: { machine: MACHINE, port: { type: "integer", minimum: 1, maximum: 65535, description: "The port." } },
      required: ["machine", "port"],
    },
    async run({ machine, port }, { signal }) {
      const { box } = cloud.get(machine);
      await cloud.requireConsent({ action: "expose", machine, port }, signal);
      const { url, public: isPublic, headers } = await box.expose(port);
      // The headers hold a token.
      return { url, public: isPublic, needsOperatorsToken: Object.keys(headers).length > 0 && !isPublic };
    },
  };
}
