// The `npm` and `npx` commands.

const path = require("path");
const process = require("process");
const settings = require("internal/npm/config");
const output = require("internal/npm/output");
const { locate } = require("internal/npm/project");

/** The release of npm whose behaviour is followed. */
const VERSION = "11.19.1";

/** For each file in commands/, its commands. Each is followed by its other names. */
const COMMANDS = {
  run: ["run run-script rum urn", "test t tst", "start", "stop", "restart"],
  exec: ["exec x"],
  init: ["init create innit"],
  install: [
    "install i add in ins inst isntall",
    "ci clean-install ic install-clean",
    "uninstall remove rm r un unlink",
    "update up upgrade",
    "prune",
    "rebuild rb",
  ],
  ls: ["ls list"],
  pack: ["pack"],
  pkg: ["pkg"],
  version: ["version verison"],
  query: ["view info show v", "outdated", "config c", "get", "set", "root", "prefix"],
};
const ABSENT =
  `access adduser audit bugs cache completion dedupe deprecate diff dist-tag docs doctor edit explain explore
  find-dupes fund link ln login logout org owner ping profile publish query repo sbom search shrinkwrap star team token
  unpublish whoami why`.split(/\s+/);

const ALL = Object.entries(COMMANDS).flatMap(([file, lines]) =>
  lines.map((line) => ({ file, names: line.split(" ") })),
);
const USAGE = `npm <command>\n\nAll commands:\n\n    ${ALL.map(({ names }) => names[0])
  .sort()
  .join(", ")}\n\nnpm@${VERSION}`;

/** What every command is given. */
function contextFor(command, flags) {
  const cwd = process.cwd();
  const isAlone = flags.prefix !== undefined || flags.workspaces === "false";
  const place = isAlone ? { root: path.resolve(flags.prefix ?? locate(cwd).current ?? locate(cwd).root) } : locate(cwd);
  const config = settings.load(flags, place.root);
  const globalPrefix = path.resolve(config.prefix ?? "/usr/local");
  const env = {
    ...settings.toEnvironment(flags),
    INIT_CWD: cwd,
    NODE: process.execPath,
    npm_command: command,
    npm_config_local_prefix: place.root,
    npm_config_user_agent: `npm/${VERSION} node/${process.version} linux x64 workspaces/${Boolean(config.workspaces)}`,
    npm_execpath: "/usr/bin/npm",
    npm_node_execpath: process.execPath,
  };
  return { ...(config.global ? { root: `${globalPrefix}/lib` } : place), config, env, globalPrefix, version: VERSION };
}

/** @returns {Promise<number | undefined>} the exit status */
async function dispatch({ command, args }) {
  const { flags, operands } = settings.parseArguments(args, command === "npx");
  const word = command === "npx" ? "exec" : operands.shift();
  if (flags.version) return void output.print(VERSION);
  if (flags.help || word === "help" || word === undefined) {
    output.print(USAGE);
    return Number(!flags.help && word === undefined);
  }
  if (ABSENT.includes(word)) throw new output.NpmError("EUNSUPPORTED", `npm ${word} is not available in this sandbox`);
  const found = ALL.find(({ names }) => names.includes(word));
  if (found === undefined) {
    output.print(`Unknown command: "${word}"\n\nTo see a list of supported npm commands, run:\n  npm help`);
    return 1;
  }
  const npm = contextFor(found.names[0], flags);
  output.level = npm.config.loglevel;
  settings.warnOfUnknown(flags);
  return require(`internal/npm/commands/${found.file}`)[found.names[0]](npm, operands);
}

async function main(launch) {
  try {
    process.exitCode = await dispatch(launch);
  } catch (error) {
    if (error.code === undefined && !(error instanceof output.NpmError)) throw error;
    output.log("error", error.code === undefined ? error.message : `code ${error.code}\n${error.message}`);
    process.exitCode = error.status ?? 1;
  }
}

module.exports = { main };
