// The embedder's own commands, and its say over all commands.

import type { Link } from "../bridge";
import * as check from "../check";
import { toBytes, toText } from "../text";
import type { BeforeCommand, HostCommand } from "../types";

export const commands: check.Check<Map<string, HostCommand>> = (value, name) => {
  const entries = check.entriesOf(check.callable<HostCommand>)(value, name);
  const bad = entries.find(([command]) => /^\.{0,2}$|[/\0]/.test(command) || command === "bash");
  if (bad) throw check.invalid(`${name} cannot have a command named ${JSON.stringify(bad[0])}`);
  return new Map(entries);
};

const exitCode = check.wholeBetween(0, 255);
const commandResult = check.options({ stdout: check.data, stderr: check.data, exitCode });

export function serveCommands(link: Link, handlers: Map<string, HostCommand>): void {
  link.handle("command", async ({ name, ...call }, { bytes, signal }) => {
    let readStdin = false;
    const returned = await handlers.get(name)?.({
      ...call,
      signal,
      get stdinBytes() {
        readStdin = true;
        return bytes;
      },
      get stdin() {
        readStdin = true;
        return toText(bytes);
      },
    });
    const { stdout = "", stderr = "", exitCode = 0 } = commandResult(returned, "the command's result");
    const output = toBytes(stdout);
    return {
      value: { exitCode, stdoutLength: output.length, readStdin },
      bytes: Buffer.concat([output, toBytes(stderr)]),
    };
  });
}

export function serveApprovals(link: Link, beforeCommand: BeforeCommand): void {
  link.handle("approve", async (command, { signal }) => {
    const verdict = await beforeCommand({ ...command, signal });
    if (typeof verdict === "string") return { value: verdict };
    return { value: verdict === false ? "not allowed in this sandbox" : null };
  });
}
