// `sunaba cloud`: rented machines from the command line.

import { invalid } from "../../check";
import { SunabaError } from "../../errors";
import { isBrokenPipe, SIGPIPE_STATUS } from "../broken-pipe";
import { parseFlags } from "../options";
import { CATALOG } from "./catalog";
import { type Command, FLAGS, SEE_HELP, type Values } from "./command";
import * as machines from "./machines";
import { forCommandLine } from "./wording";
import * as work from "./work";

const COMMANDS = new Map<string, Command>(Object.entries({ ...machines, ...work, ...CATALOG }));
const COMMON_FLAGS = ["backend", "project", "json"];
/** For the commands that work on a machine. */
const SSH_FLAGS = ["identity", "host-key"];

const HELP = `Usage: sunaba cloud COMMAND [OPTION]...

Rents and uses machines at E2B, Bailian, Delta or Merv. A machine is billed until it is released or expires.
For a host of your own, give USER@HOST[:PORT] as the ID of status, exec, terminal, push, pull and logs.

  list [--all]                   the machines rented from this computer; with --all, the account's
  create                         rent a machine and print its id
      --lifetime TIME            seconds, or a number with m or h (default 30m)
      --template ID              E2B, Bailian
      --image ID, --gpus N       Delta
      --instance-type T, --cloud C, --region R    Merv
      --gpu MODEL, --cpu N, --memory MIB          Delta, Merv
  status ID                      show its state and expiry
  extend ID TIME                 move its expiry later
  exec ID -- COMMAND [ARG]...    run a command, or a script with -c SCRIPT, and exit with its code
      --env NAME=VALUE           set a variable
      --timeout TIME             stop it after TIME (default never)
      --stdin                    read all of stdin, and give it to the command
      --job LABEL                start it in the background, for logs to follow
  terminal ID                    open a shell
  push ID LOCAL REMOTE           copy a file or tree to the machine, and verify it
  pull ID REMOTE LOCAL           the same, from the machine
  logs ID [LABEL]                list the jobs, or print one's output
      -f, --follow               go on until it ends, and exit with its code
      --tail N                   start with its last N lines
  release ID [--yes]             list what would be lost; with --yes, destroy the machine
  reap                           save and release the machines of programs that died
  images | hardware              what create can ask for; on Merv, hardware takes --gpu and --region
  templates [show ID]            list the templates, or show one
  templates create FILE          build one from a JSON file, and wait unless --no-wait
  templates update ID FILE       the same for one that exists (Bailian)
  templates upload FILE          store a file for a template's mounts (Bailian)
  templates status ID BUILD      show a build, or wait for it with --follow
  templates delete ID --yes      delete one for good

  -b, --backend NAME             e2b, bailian, delta, merv or ssh (default: that of the ID, else SUNABA_BACKEND)
  --project ID                   Merv's project
  -i, --identity FILE            an SSH host's private key (default: ~/.ssh/id_ed25519, id_ecdsa or id_rsa)
  --host-key KEY                 its public key or SHA256: fingerprint, if ~/.ssh/known_hosts lacks it
  --cwd DIR                      the machine's working directory, for create, exec, terminal, push, pull and logs
  --json                         print JSON, also for errors
  -h, --help                     show this text

Keys and addresses come only from the environment: E2B_API_KEY, DASHSCOPE_API_KEY with BAILIAN_WORKSPACE_ID,
DELTA_INFRA_API_KEY, MERV_CONTROL_URL with MERV_MCP_KEY, SUNABA_SSH_PASSPHRASE or SUNABA_SSH_PASSWORD.
Exit code 125 is an error of sunaba or the service.
`;

async function dispatch(values: Values, words: string[]): Promise<number> {
  const length = COMMANDS.has(words.slice(0, 2).join(" ")) ? 2 : 1;
  const [name, operands] = [words.slice(0, length).join(" "), words.slice(length)];
  const command = COMMANDS.get(name);
  if (!command) throw invalid(name ? `there is no command "cloud ${name}"` : "name a command", SEE_HELP);
  const allowed = [
    ...COMMON_FLAGS,
    ...(command.flags ?? []),
    ...(command.operands.startsWith("ID") && length === 1 ? SSH_FLAGS : []),
  ];
  const stray = Object.keys(values).find((flag) => !allowed.includes(flag));
  if (stray) throw invalid(`cloud ${name} does not take --${stray}`, SEE_HELP);
  const expected = command.operands.split(" ").filter(Boolean);
  const tooFew = operands.length < expected.filter((word) => !word.startsWith("[")).length;
  if (tooFew || (operands.length > expected.length && !command.operands.endsWith("..."))) {
    throw invalid(`usage: sunaba cloud ${name} ${command.operands}`.trimEnd(), SEE_HELP);
  }
  return Number((await command.run(values, ...operands)) ?? 0);
}

export async function cloud(argv: string[]): Promise<number> {
  const { values, positionals } = parseFlags({ args: argv, options: FLAGS, allowPositionals: true }, SEE_HELP);
  if (values.help) {
    process.stdout.write(HELP);
    return 0;
  }
  process.stdout.on("error", (error) => {
    if (!isBrokenPipe(error)) throw error;
    process.exit(SIGPIPE_STATUS);
  });
  try {
    return await dispatch(values, positionals);
  } catch (thrown) {
    if (!(thrown instanceof SunabaError)) throw thrown;
    const error = forCommandLine(thrown);
    if (values.json) {
      const { type, message, hint, code } = error;
      console.log(JSON.stringify({ error: { type, message, hint, code } }));
    }
    throw error;
  }
}
