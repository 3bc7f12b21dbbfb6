// Runs a package's scripts, in the environment that npm gives them.

const { spawn } = require("child_process");
const process = require("process");
const { numberOf } = require("internal/signals");
const { binsOf, idOf } = require("internal/npm/manifest");
const { NpmError, say } = require("internal/npm/output");
const { ancestors } = require("internal/npm/project");

const quote = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

function flatten(prefix, value) {
  if (value === undefined) return [];
  if (Array.isArray(value)) return [[prefix, value.join("\n\n")]];
  if (typeof value !== "object" || value === null) return [[prefix, value === null || value === false ? "" : value]];
  return Object.entries(value).flatMap(([key, item]) => flatten(`${prefix}_${key}`, item));
}

function environment(npm, { folder, manifest, event, command, binFolders = [] }) {
  const { name, version, config, engines } = manifest;
  const bins = ancestors(folder).map((at) => `${at === "/" ? "" : at}/node_modules/.bin`);
  return {
    ...process.env,
    ...npm.env,
    ...Object.fromEntries(flatten("npm_package", { name, version, config, engines, bin: binsOf(manifest) })),
    npm_package_json: `${folder}/package.json`,
    npm_lifecycle_event: event,
    npm_lifecycle_script: command,
    PATH: [...binFolders, ...bins, process.env.PATH ?? "/usr/local/bin:/usr/bin:/bin"].join(":"),
  };
}

/**
 * Gives the status, and with `quiet` what the command printed.
 * @param {{ folder: string, manifest: object, event: string, command: string, args?: string[], cwd?: string,
 *   env?: object, binFolders?: string[], quiet?: boolean }} script
 * @returns {Promise<{ status: number, printed: string }>}
 */
function runCommand(npm, script) {
  const { command, args = [], folder, cwd = folder, quiet } = script;
  const child = spawn(npm.config["script-shell"], ["-c", [command, ...args.map(quote)].join(" ")], {
    cwd,
    env: { ...environment(npm, script), ...script.env, PWD: cwd },
    stdio: quiet ? ["ignore", "pipe", "pipe"] : "inherit",
  });
  let printed = "";
  for (const stream of [child.stdout, child.stderr])
    stream?.setEncoding("utf8").on("data", (text) => (printed += text));
  const forward = (signal) => child.kill(signal);
  process.on("SIGINT", forward).on("SIGTERM", forward);
  return new Promise((resolve, reject) => {
    child.on("error", reject).on("close", (status, signal) => {
      process.off("SIGINT", forward).off("SIGTERM", forward);
      resolve({ status: status ?? 128 + numberOf(signal), printed });
    });
  });
}

class ScriptFailure extends NpmError {
  constructor({ folder, command }, { status, printed }) {
    super(`${status}`, `path ${folder}\ncommand failed\ncommand sh -c ${command}\n${printed}`.trimEnd(), status);
  }
}

/** Runs the script named `event`, if the package has one, and throws if it fails. */
async function runScript(npm, folder, manifest, event, options = {}) {
  const command = manifest.scripts?.[event];
  if (typeof command !== "string" || command === "") return;
  const script = { folder, manifest, event, command, ...options };
  const title = [idOf(manifest), event].filter(Boolean).join(" ");
  const line = [command.trim().replaceAll("\n", "\n> "), ...(options.args ?? [])].join(" ");
  if (!options.quiet) say(`\n> ${title}\n> ${line}\n`);
  const result = await runCommand(npm, script);
  if (result.status !== 0) throw new ScriptFailure(script, result);
}

/** Scripts that run by themselves, as part of another command. */
async function runHooks(npm, folder, manifest, events, options) {
  if (npm.config["ignore-scripts"]) return;
  for (const event of events) await runScript(npm, folder, manifest, event, options);
}

module.exports = { ScriptFailure, quote, runCommand, runHooks, runScript };
