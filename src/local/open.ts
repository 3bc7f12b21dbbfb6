// The in-process backend.
import { isUint8Array } from "node:util/types";
import type { CommandInfo, LocalParams } from "../../protocol";
import { binaryPath } from "../addon";
import { exactMethods } from "../arguments";
import { eachItem, Link, toWire } from "../bridge";
import * as check from "../check";
import { BaseSandbox, CALL_LIMITS, COMMON_OPTIONS, DEFAULT_CALL_LIMITS, type Facts, seed } from "../sandbox";
import type {
  AppliedChanges,
  BeforeCommand,
  Change,
  ChangeSelection,
  Limits,
  LocalOptions,
  LocalSandbox,
} from "../types";
import { commands, serveApprovals, serveCommands } from "./commands";
import { javascript, javascriptParams, serveFunctions } from "./javascript";
import { absolutePath, type CheckedMount, mountParams, mounts, serveProviders } from "./mounts";
import { network } from "./network";
import { packagesMount, python, pythonParams } from "./python";
import { LastingShell } from "./shell";

const DEFAULT_LIMITS: Required<Limits> = {
  ...DEFAULT_CALL_LIMITS,
  maxMemoryBytes: 512 * 2 ** 20,
  maxFileSystemBytes: 2 ** 30,
  maxProcesses: 256,
};

const localOptions = check.options({
  ...COMMON_OPTIONS,
  cwd: absolutePath,
  mounts,
  snapshot: check.satisfying<Uint8Array>("the bytes that snapshot() gave", isUint8Array),
  network,

  javascript,

  python,

  commands,
  beforeCommand: check.callable<BeforeCommand>,
  limits: check.options({
    ...CALL_LIMITS,
    maxMemoryBytes: check.limit,
    maxFileSystemBytes: check.limit,
    maxProcesses: check.limit,
  }),
});

const changeSelection = check.options({ paths: check.listOf(check.string) });

type Settings = ReturnType<typeof localOptions>;

/** Where a new sandbox gets its files from, if it does not start empty. */
interface Origin {
  forkOf?: Link;
  snapshot?: Uint8Array;
}

export interface LocalFacts extends Facts {
  backend: "local";
  limits: Required<Limits>;
  mounts: CheckedMount[];
  settings: Settings;
}

export class Local extends BaseSandbox<LocalFacts> implements LocalSandbox {
  get #link(): Link {
    return BaseSandbox.internals(this).link;
  }

  shell(): LastingShell {
    const { link, facts } = BaseSandbox.internals(this);
    return new LastingShell({ link, limits: facts.limits }, facts.cwd);
  }

  async snapshot(): Promise<Buffer> {
    return (await this.#link.call("state.snapshot", {})).parts[0];
  }

  fork(): Promise<Local> {
    const { cwd, mounts, settings } = BaseSandbox.internals(this).facts;
    return open({ ...settings, cwd, mounts }, { forkOf: this.#link });
  }

  async changes(): Promise<Change[]> {
    const changes: Change[] = [];
    await eachItem(await this.#link.call("state.changes", {}), (change) => changes.push(change));
    return changes;
  }

  async applyChanges(options?: ChangeSelection): Promise<AppliedChanges> {
    return this.#link.call("state.apply", changeSelection(options, "options"));
  }

  async discardChanges(options?: ChangeSelection): Promise<void> {
    return this.#link.call("state.discard", changeSelection(options, "options"));
  }
}

exactMethods(Local.prototype, "shell");

/** The programs of a sandbox. */
export function listCommands(box: Local): Promise<CommandInfo[]> {
  return BaseSandbox.internals(box).link.call("sandbox.commands", {});
}

/** The names of the programs that a sandbox with these engines would have. */
export function programNames(engines: Pick<LocalOptions, "python" | "javascript">): string[] {
  const link = new Link();
  link.callNow("sandbox.openLocal", openParams(localOptions(engines, "options"), DEFAULT_LIMITS, {}));
  const names = link.callNow("sandbox.commands", {}).map(({ name }) => name);
  link.callNow("sandbox.close", {});
  return names;
}

/** Adds a mount to an open sandbox, in place of any at the same target. */
export async function addMount(box: Local, mount: CheckedMount): Promise<void> {
  const { link, facts } = BaseSandbox.internals(box);
  await link.call("sandbox.mount", mountParams(mount));
  facts.mounts = [...facts.mounts.filter(({ target }) => target !== mount.target), mount];
  if (mount.provider) serveProviders(link, facts.mounts);
}

function connect(settings: Settings): Link {
  const link = new Link(settings.logger);
  if (settings.commands) serveCommands(link, settings.commands);
  if (settings.beforeCommand) serveApprovals(link, settings.beforeCommand);
  if (settings.javascript?.functions) serveFunctions(link, settings.javascript.functions);
  if (settings.mounts?.some(({ provider }) => provider)) serveProviders(link, settings.mounts);
  return link;
}

function openParams(settings: Settings, limits: Required<Limits>, { forkOf, snapshot }: Origin): LocalParams {
  return {
    cwd: settings.cwd,
    forkOf: forkOf?.id,
    restores: snapshot !== undefined,
    env: settings.env ?? [],
    mounts: settings.mounts?.map(mountParams) ?? [],
    commands: [...(settings.commands?.keys() ?? [])],
    approves: settings.beforeCommand !== undefined,
    logs: settings.logger !== undefined,
    runtime: binaryPath("runtime"),
    maxMemoryBytes: toWire(limits.maxMemoryBytes),
    maxFileSystemBytes: toWire(limits.maxFileSystemBytes),
    maxProcesses: toWire(limits.maxProcesses),
    network: settings.network,

    javascript: settings.javascript && javascriptParams(settings.javascript),

    python: settings.python && pythonParams(settings.python),
  };
}

async function open(settings: Settings, origin: Origin): Promise<Local> {
  const { mounts = [] } = settings;
  const limits = { ...DEFAULT_LIMITS, ...settings.limits };
  const link = connect(settings);
  const params = openParams(settings, limits, origin);
  // A plain sandbox opens in less time than going to another thread would take.
  const cwd =
    mounts.length > 0 || origin.forkOf || origin.snapshot
      ? await link.call("sandbox.openLocal", params, { bytes: origin.snapshot })
      : link.callNow("sandbox.openLocal", params);
  return new Local(link, { backend: "local", cwd, mounts, limits, settings });
}

export async function openLocal(options: unknown): Promise<Local> {
  const { files, snapshot, ...settings } = localOptions(options, "options");
  if (settings.python?.packages)
    settings.mounts = [packagesMount(settings.python.packages), ...(settings.mounts ?? [])];
  const box = await open(settings, { snapshot });
  return files ? seed(box, files) : box;
}
