// The `sunaba` command.
import { readFile } from "node:fs/promises";
import { text } from "node:stream/consumers";
import { packagePath } from "../addon";
import { invalid } from "../check";
import { messageOf, SunabaError } from "../errors";
import { openLocal } from "../local/open";
import { type Invocation, parseInvocation, SANDBOX_HELP } from "./options";
import { prompt } from "./prompt";
import { lendStdin, runScript } from "./run";

const HELP = `Usage: sunaba [OPTION]... -c SCRIPT [ARG]...
  or:  sunaba [OPTION]... FILE [ARG]...
  or:  sunaba [OPTION]...            (a script on stdin, or a prompt on a terminal)
  or:  sunaba mcp [OPTION]...        (serve agent tools on stdio; see sunaba mcp --help)
  or:  sunaba cloud COMMAND...       (rent and use cloud machines; see sunaba cloud --help)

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
  const prompts = given === undefined && process.stdin.isTTY && !values.json;
  if (prompts && values.timeout === undefined) sandbox.limits = { timeoutMs: Infinity };
  const box = await openLocal(sandbox);
  try {
    if (prompts) return await prompt(box);
    const stdinOnDemand = given !== undefined;
    lendStdin(box);
    return await runScript(box, given ?? (await text(process.stdin)), {
      args: operands,
      json: values.json,
      stdinOnDemand,
    });
  } finally {
    process.stdin.destroy();
    await box.close();
  }
}

async function version(): Promise<string> {
  return JSON.parse(await readFile(packagePath("package.json"), "utf8")).version;
}

async function dispatch(argv: string[]): Promise<number> {
  // Loaded only now, so that running a script does not wait for the toolkit.
  if (argv[0] === "mcp") return (await import("./mcp.js")).mcp(argv.slice(1), await version());
  if (argv[0] === "cloud") return (await import("./cloud/index.js")).cloud(argv.slice(1));
  const invocation = parseInvocation(argv);
  if (invocation.values.help) process.stdout.write(HELP);
  else if (invocation.values.version) console.log(await version());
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
