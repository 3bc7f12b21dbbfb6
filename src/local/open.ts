// The in-process backend.
import { Link } from "../bridge";
import * as check from "../check";
import { BaseSandbox, CALL_LIMITS, COMMON_OPTIONS, DEFAULT_CALL_LIMITS, type Facts, seed } from "../sandbox";
import type { BeforeCommand, Limits, LocalSandbox } from "../types";
import { commands, serveApprovals, serveCommands } from "./commands";
import { absolutePath, type CheckedMount, mountParams, mounts, serveProviders } from "./mounts";
import { network } from "./network";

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
  network,

  javascript: check.switchOr(check.options({})),

  python: check.switchOr(check.options({})),

  commands,
  beforeCommand: check.callable as check.Check<BeforeCommand>,
  limits: check.options({
    ...CALL_LIMITS,
    maxMemoryBytes: check.limit,
    maxFileSystemBytes: check.limit,
    maxProcesses: check.limit,
  }),
});

type Settings = ReturnType<typeof localOptions>;

export interface LocalFacts extends Facts {
  backend: "local";
  limits: Required<Limits>;
  mounts: CheckedMount[];
  settings: Settings;
}

/** A command of the registry. One of the embedder's has only its name. */
export interface CommandInfo {
  name: string;
  hosted?: true;
  summary?: string;
  help?: string;
  differences?: string[];
}

export class Local extends BaseSandbox<LocalFacts> implements LocalSandbox {}

/** The programs of a sandbox. */
export function listCommands(box: Local): Promise<CommandInfo[]> {
  return BaseSandbox.internals(box).link.call("sandbox.commands");
}

/** Mounts a host folder in an open sandbox, in place of any mount at the same target. */
export async function addMount(box: Local, mount: CheckedMount & { source: string }): Promise<void> {
  const { link, facts } = BaseSandbox.internals(box);
  await link.call("sandbox.mount", mountParams(mount));
  facts.mounts = [...facts.mounts.filter(({ target }) => target !== mount.target), mount];
}

function connect(settings: Settings): Link {
  const link = new Link(settings.logger);
  if (settings.commands) serveCommands(link, settings.commands);
  if (settings.beforeCommand) serveApprovals(link, settings.beforeCommand);
  if (settings.mounts) serveProviders(link, settings.mounts);
  return link;
}

function openParams({ cwd, limits, mounts, settings }: LocalFacts): object {
  return {
    cwd,
    env: settings.env ?? [],
    mounts: mounts.map(mountParams),
    commands: [...(settings.commands?.keys() ?? [])],
    approves: settings.beforeCommand !== undefined,
    logs: settings.logger !== undefined,
    maxMemoryBytes: limits.maxMemoryBytes,
    maxFileSystemBytes: limits.maxFileSystemBytes,
    maxProcesses: limits.maxProcesses,
    network: settings.network,

    javascript: settings.javascript,

    python: settings.python,
  };
}

export async function openLocal(options: unknown): Promise<Local> {
  const { files, ...settings } = localOptions(options, "options");
  const { cwd = "/home/workspace", mounts = [] } = settings;
  const facts: LocalFacts = {
    backend: "local",
    cwd,
    mounts,
    limits: { ...DEFAULT_LIMITS, ...settings.limits },
    settings,
  };
  const link = connect(settings);
  // Only mounts need I/O. Without them, opening takes less time than going to another thread would.
  if (mounts.length === 0) link.callNow("sandbox.openLocal", openParams(facts));
  else await link.call("sandbox.openLocal", openParams(facts));
  const box = new Local(link, facts);
  return files ? seed(box, files) : box;
}
