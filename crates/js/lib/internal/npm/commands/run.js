// npm run, and the scripts that are commands of their own.

const { isFile } = require("internal/resolve");
const { idOf, requireManifest } = require("internal/npm/manifest");
const output = require("internal/npm/output");
const { chosenFolders, chosenWorkspaces } = require("internal/npm/project");
const { ScriptFailure, runHooks, runScript } = require("internal/npm/scripts");

const LIFECYCLE = /^((pre|post)?(publish|install|uninstall|test|stop|start|restart|version)|prepare|prepublishOnly)$/;

function list(npm, folder) {
  const manifest = requireManifest(folder);
  const scripts = Object.entries(manifest.scripts ?? {});
  if (npm.config.json) return output.json(manifest.scripts ?? {});
  if (npm.config.parseable) return void scripts.map(([name, command]) => output.print(`${name}:${command}`));
  const show = (title, group) => {
    if (group.length > 0)
      output.say([title, ...group.map(([name, command]) => `  ${name}\n    ${command}`)].join("\n"));
  };
  const { true: known = [], false: others = [] } = Object.groupBy(scripts, ([name]) => LIFECYCLE.test(name));
  const id = idOf(manifest) ?? manifest.name;
  show(`Lifecycle scripts included in ${id}:`, known);
  show(known.length > 0 ? "available via `npm run`:" : `Scripts available in ${id} via \`npm run\`:`, others);
}

async function runIn(npm, folder, event, args) {
  const manifest = requireManifest(folder);
  manifest.scripts = {
    env: "env",
    restart: "npm stop --if-present && npm start",
    ...(isFile(`${folder}/server.js`) && { start: "node server.js" }),
    ...manifest.scripts,
  };
  if (!Object.hasOwn(manifest.scripts, event)) {
    if (npm.config["if-present"]) return;
    throw new output.NpmError(undefined, `Missing script: "${event}"\n\nTo see a list of scripts, run:\n  npm run`);
  }
  await runHooks(npm, folder, manifest, [`pre${event}`]);
  await runScript(npm, folder, manifest, event, { args });
  await runHooks(npm, folder, manifest, [`post${event}`]);
}

/** A failure in one workspace does not keep the others from running. */
async function run(npm, [event, ...args]) {
  let status = 0;
  for (const folder of chosenFolders(npm)) {
    try {
      await (event === undefined ? list(npm, folder) : runIn(npm, folder, event, args));
    } catch (error) {
      if (!(error instanceof output.NpmError)) throw error;
      status = error.status;
      if (chosenWorkspaces(npm) !== undefined) {
        const where = `workspace ${idOf(requireManifest(folder))}\nlocation ${folder}`;
        output.log("error", `Lifecycle script \`${event}\` failed with error:\n${where}\n${error.message}`);
      } else if (!(error instanceof ScriptFailure)) throw error;
    }
  }
  return status;
}

module.exports = { run };
for (const event of ["test", "start", "stop", "restart"])
  module.exports[event] = (npm, args) => run(npm, [event, ...args]);
