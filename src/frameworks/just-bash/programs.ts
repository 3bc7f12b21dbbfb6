// Which programs exist, in just-bash's groups.
import { programNames } from "../../local/open";
import type { HostCommand, HostCommandResult, LocalOptions } from "../../types";

export const getNetworkCommandNames = (): string[] => ["curl"];
export const getPythonCommandNames = (): string[] => ["python3", "python"];
export const getJavaScriptCommandNames = (): string[] => ["js-exec", "node"];

/** What the option `commands` chooses from. */
export function getCommandNames(): string[] {
  return programNames({}).filter((name) => !getNetworkCommandNames().includes(name));
}

export function notFound(name: string): HostCommandResult {
  return { stderr: `bash: ${name}: command not found\n`, exitCode: 127 };
}

/**
 * Commands that take the place of the programs that are not `allowed`. Replacing a program also disarms its copies and
 * links, which a filter on names would not. As in just-bash, an engine that is switched on brings its own.
 */
export function disarmed(
  allowed: string[],
  { network, python, javascript }: LocalOptions,
): Record<string, HostCommand> {
  const kept = new Set([
    "bash",
    ...allowed,
    ...(network ? getNetworkCommandNames() : []),
    ...(python ? getPythonCommandNames() : []),
    ...(javascript ? getJavaScriptCommandNames() : []),
  ]);
  const others = programNames({ python, javascript }).filter((name) => !kept.has(name));
  return Object.fromEntries(others.map((name) => [name, () => notFound(name)]));
}
