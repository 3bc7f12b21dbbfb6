// The command line's options.
import { type ParseArgsConfig, parseArgs } from "node:util";
import { invalid } from "../check";
import { messageOf } from "../errors";
import type { HostMount, LocalOptions } from "../types";

const SEE_HELP = "See sunaba --help.";

/** The options that shape the sandbox, for `parseArgs`. */
export const SANDBOX_FLAGS = {
  mount: { type: "string", multiple: true },
  cwd: { type: "string" },
  env: { type: "string", multiple: true },
  timeout: { type: "string" },
  network: { type: "boolean" },
  javascript: { type: "boolean" },
  python: { type: "boolean" },
} as const;

export const SANDBOX_HELP = `  --mount SOURCE:TARGET[:ro]  mount a host folder; writable, unless :ro or :overlay follows
  --cwd DIR                  start in DIR (default /home/workspace)
  --env NAME=VALUE           set a variable
  --timeout TIME             stop after TIME: seconds, or a number with ms, s, m or h; 0 is never (default 30)
  --network                  allow requests to public addresses
  --javascript, --python     add node, or python3`;

const FLAGS = {
  ...SANDBOX_FLAGS,
  c: { type: "string", short: "c" },
  json: { type: "boolean" },
  help: { type: "boolean", short: "h" },
  version: { type: "boolean" },
} as const;

type Values<Flags extends typeof SANDBOX_FLAGS> = ReturnType<typeof parseArgs<{ options: Flags }>>["values"];

export interface Invocation {
  values: Values<typeof FLAGS>;
  operands: string[];
  sandbox: LocalOptions;
}

/** Splits at the last colon, so that the source may have a drive letter. */
function parseMount(text: string): HostMount {
  const [, source, target, mode = "rw"] = /^(.+):\s*(\/[^:]*?)\s*(?::\s*(ro|rw|overlay))?$/s.exec(text.trim()) ?? [];
  if (!source || !target)
    throw invalid(`--mount ${text}: expected SOURCE:TARGET[:ro], with an absolute TARGET`, SEE_HELP);
  return { source: source.trim(), target, mode: mode as HostMount["mode"] };
}

const MILLISECONDS: Record<string, number> = { ms: 1, s: 1e3, m: 60e3, h: 3600e3 };

/** In milliseconds; 0 gives `Infinity`. */
export function parseTime(name: string, text: string): number {
  const [, amount, unit = "s"] = /^(\d+\.?\d*|\.\d+)(ms|s|m|h)?$/.exec(text) ?? [];
  if (!amount) throw invalid(`${name} ${text}: expected seconds, or a number with ms, s, m or h`, SEE_HELP);
  return Number(amount) * (MILLISECONDS[unit] as number) || Infinity;
}

export function parseVariable(text: string): [string, string] {
  const equals = text.indexOf("=");
  if (equals < 1) throw invalid("--env: expected NAME=VALUE", SEE_HELP);
  return [text.slice(0, equals), text.slice(equals + 1)];
}

export function sandboxOptions(values: Values<typeof SANDBOX_FLAGS>): LocalOptions {
  const { mount = [], env = [], cwd, timeout, network, javascript, python } = values;
  return {
    mounts: mount.map(parseMount),
    env: Object.fromEntries(env.map(parseVariable)),
    limits: { timeoutMs: timeout === undefined ? undefined : parseTime("--timeout", timeout) },
    cwd,
    network,
    javascript,
    python,
  };
}

/** As `parseArgs`, with our own error. `hint` names the help to read. */
export function parseFlags<Config extends ParseArgsConfig>(
  config: Config,
  hint: string,
): ReturnType<typeof parseArgs<Config>> {
  try {
    return parseArgs(config);
  } catch (error) {
    throw invalid(messageOf(error), hint);
  }
}

/** Options end at the first operand: the rest belongs to the script. */
export function parseInvocation(argv: string[]): Invocation {
  const { tokens } = parseArgs({ args: argv, options: FLAGS, strict: false, tokens: true });
  const end = tokens.find((token) => token.kind === "positional")?.index ?? argv.length;
  const { values } = parseFlags({ args: argv.slice(0, end), options: FLAGS }, SEE_HELP);
  return { values, operands: argv.slice(end), sandbox: sandboxOptions(values) };
}
