// What the adapters for frameworks' sandbox slots have in common.

import { withMethods } from "../check";
import { messageOf, SunabaError } from "../errors";
import { toBytes } from "../text";
import { inTurn, replaceFile } from "../tools/files";
import type { ExecOptions, ExecResult, Sandbox } from "../types";

/** A sandbox that stays yours to close, or a function that opens one for each session, which the framework closes. */
export type SandboxSource = Sandbox | (() => Promise<Sandbox>);

const sandbox = withMethods<Sandbox>("exec", "push", "close");

/** A promise of a sandbox is the usual mistake. */
export const checked = (box: unknown): Sandbox => sandbox(box, "the sandbox");

export async function acquire(source: SandboxSource): Promise<{ box: Sandbox; release(): Promise<void> }> {
  if (typeof source !== "function") return { box: checked(source), release: async () => {} };
  const box = checked(await source());
  return { box, release: () => box.close() };
}

export function unsupported(what: string, hint: string): SunabaError {
  return new SunabaError("unsupported", `${what} is not supported. ${hint}`, { hint });
}

/** Loads the framework's own package, which is the application's dependency and not ours. */
export async function peer<Module>(name: string): Promise<Module> {
  try {
    return await import(name);
  } catch (cause) {
    throw new SunabaError("unsupported", `${name} did not load: ${messageOf(cause)}`, { hint: "Install it.", cause });
  }
}

export function codeOf(error: unknown): string | undefined {
  return error instanceof SunabaError ? error.code : undefined;
}

export async function unlessMissing<T>(call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

export async function exists(box: Sandbox, path: string): Promise<boolean> {
  return (await unlessMissing(box.fs.stat(path))) !== undefined;
}

/** Writes a file atomically, with its parent folders. */
export function writeWhole(box: Sandbox, path: string, content: string | Uint8Array): Promise<void> {
  return inTurn(box, () => replaceFile(box, path, toBytes(content)));
}

/** Runs a program for a file call that `box.fs` lacks, and gives its output. */
export async function runTool(box: Sandbox, ...args: string[]): Promise<string> {
  const { stdout, stderr, exitCode } = await box.exec('"$@"', { args });
  if (exitCode === 0) return stdout;
  const code = stderr.includes("No such file or directory") ? "ENOENT" : undefined;
  throw new SunabaError(code ? "not_found" : "validation", `${code ? `${code}: ` : ""}${stderr.trim()}`, { code });
}

/** As `exec`, and also gives both streams as one text, in the order of their writing. */
export async function execMerged(
  box: Sandbox,
  script: string,
  options?: ExecOptions,
): Promise<ExecResult & { output: string }> {
  const chunks: string[] = [];
  const result = await box.exec(script, { ...options, onOutput: (chunk) => chunks.push(chunk) });
  const streamed = chunks.join("");
  // The line that names the cause of a stop is only in the result.
  const notice = result.stopped ? `${result.stderr.trimEnd().split("\n").at(-1)}\n` : "";
  return { ...result, output: streamed.endsWith(notice) ? streamed : streamed + notice };
}

export function describe(box: Sandbox): string {
  const kind = box.backend === "local" ? "A Linux-like bash sandbox with GNU tools" : `A sandbox (${box.backend})`;
  return `${kind}. The working directory is ${box.cwd}. Files last between commands; variables and cd do not.`;
}
