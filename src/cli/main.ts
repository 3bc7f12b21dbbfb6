// The `sunaba` command.
import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { packagePath } from "../addon";
import { invalid } from "../check";
import { messageOf, SunabaError } from "../errors";
import { openLocal } from "../local/open";
import { type Invocation, parseInvocation, SANDBOX_HELP } from "./options";
import { runScript } from "./run";

const HELP = `Usage: sunaba [OPTION]... -c SCRIPT [ARG]...
  or:  sunaba [OPTION]... FILE [ARG]...
  or:  sunaba [OPTION]...            (a script on stdin, or a prompt on a terminal)

Runs bash in a sandbox inside this process, and exits with the script's code.

  -c SCRIPT                  the script to run
  --json                     print one JSON object at the end, in place of streamed output
${SANDBOX_HELP}
  -h, --help                 show this text
  --version                  show the version

Exit code 124 is a timeout, and 125 a wrong call of sunaba itself.
`;

async function readScript(path: string): Promise<string> {
  try {
    return await readFile(path, "utf8");
  } catch (error) {
    throw invalid(`cannot read the script: ${messageOf(error)}`, "To run a command line, use sunaba -c 'SCRIPT'.");
  }
}

async function run({ values, operands, sandbox }: Invocation): Promise<number> {
  const file = values.c === undefined ? operands.shift() : undefined;
  const given = file === undefined || file === "-" ? values.c : await readScript(file);
  const box = await openLocal(sandbox);
  try {
    const input = process.stdin.isTTY ? undefined : await buffer(process.stdin);
    const script = given ?? input?.toString() ?? "";
    return await runScript(box, script, {
      args: operands,
      stdin: given === undefined ? undefined : input,
      json: values.json,
    });
  } finally {
    await box.close();
  }
}

async function dispatch(argv: string[]): Promise<number> {
  const invocation = parseInvocation(argv);
  if (invocation.values.help) process.stdout.write(HELP);
  else if (invocation.values.version)
    console.log(JSON.parse(await readFile(packagePath("package.json"), "utf8")).version);
  else return run(invocation);
  return 0;
}

export async function main(argv: string[]): Promise<void> {
  try {
    process.exitCode = await dispatch(argv);
  } catch (error) {
    if (!(error instanceof SunabaError)) throw error;
    console.error(`sunaba: ${error.message}\n${error.hint}`);
    process.exitCode = 125;
  }
}
