// npm exec and npx: a command of the project's, or else of a package that is fetched for the purpose.

const fs = require("fs");
const path = require("path");
const process = require("process");
const { isFile } = require("internal/resolve");
const { binsOf, readManifest, writeManifest } = require("internal/npm/manifest");
const { NpmError, log, usage } = require("internal/npm/output");
const { ancestors, chosenFolders, chosenWorkspaces } = require("internal/npm/project");
const { quote, runCommand } = require("internal/npm/scripts");

/** The only command of a package, or the one that bears its name. */
function commandOf(manifest) {
  const bins = binsOf(manifest);
  const name = new Set(Object.values(bins)).size === 1 ? Object.keys(bins)[0] : manifest.name?.split("/").pop();
  if (Object.hasOwn(bins, name)) return name;
  throw new NpmError(undefined, "could not determine executable to run");
}

function findInstalled(folder, { name, type, fetchSpec }) {
  if (type !== "range" && type !== "version") return undefined;
  const manifests = ancestors(folder).map((at) => readManifest(path.join(at, "node_modules", name)));
  const nearest = manifests.find(Boolean);
  return nearest && require("vendor/semver").satisfies(nearest.version, fetchSpec, true) ? nearest : undefined;
}

/** Installs packages away from the project, where the next call finds them. */
async function fetchPackages(npm, specs) {
  const wanted = specs.map((spec) => (spec.registry || spec.type === "remote" ? spec.raw : spec.fetchSpec));
  const key = require("crypto").createHash("sha512").update(wanted.join("\n")).digest("hex").slice(0, 16);
  const root = path.join(require("os").homedir(), ".npm/_npx", key);
  const isReady = isFile(`${root}/package-lock.json`) && specs.every((spec) => findInstalled(root, spec));
  if (!isReady) {
    if (npm.config.yes === false) {
      throw new NpmError(
        undefined,
        `npx canceled due to missing packages and no YES option: ${JSON.stringify(wanted)}`,
      );
    }
    if (!npm.config.yes)
      log("warn", `exec The following package was not found and will be installed: ${wanted.join(", ")}`);
    fs.mkdirSync(root, { recursive: true });
    writeManifest(root, {});
    const config = { ...npm.config, workspace: [], workspaces: false, global: false, save: true, "package-lock": true };
    await require("internal/npm/commands/install").add({ ...npm, root, current: undefined, config }, wanted);
  }
  const [first] = Object.keys(readManifest(root).dependencies);
  return { binFolder: `${root}/node_modules/.bin`, manifest: readManifest(`${root}/node_modules/${first}`) };
}

/** The command to run, and the folder that holds it if that is not among the project's. */
async function findProgram(npm, folder, word) {
  const packages = npm.config.package;
  if (packages.length === 0) {
    if (word === undefined) return {};
    const own = binsOf(readManifest(folder) ?? {});
    if (Object.hasOwn(own, word)) {
      fs.chmodSync(`${folder}/${own[word]}`, 0o755);
      return { program: `${folder}/${own[word]}` };
    }
    const folders = [...ancestors(folder).map((at) => `${at}/node_modules/.bin`), `${npm.globalPrefix}/bin`];
    const binFolder = word.includes("/") ? undefined : folders.find((at) => isFile(`${at}/${word}`));
    if (binFolder !== undefined || ["node", "npm", "npx"].includes(word)) return { program: word, binFolder };
  }
  const specs = (packages.length > 0 ? packages : [word]).map((text) => require("vendor/npm-package-arg")(text));
  const missing = specs.filter((spec) => !findInstalled(folder, spec));
  const { binFolder, manifest } =
    missing.length > 0 ? await fetchPackages(npm, missing) : { manifest: findInstalled(folder, specs[0]) };
  return { program: packages.length > 0 ? word : commandOf(manifest), binFolder };
}

async function exec(npm, [word, ...args]) {
  const { call } = npm.config;
  if ((call === undefined) === (word === undefined))
    throw usage("exec [--package=<pkg>] (-c '<cmd>' | -- <cmd> [args...])");
  const inWorkspaces = npm.config.workspace.length > 0 || npm.config.workspaces;
  for (const folder of chosenFolders(npm)) {
    const { program, binFolder } = await findProgram(npm, folder, word);
    const { status } = await runCommand(npm, {
      folder,
      manifest: readManifest(folder) ?? {},
      event: "npx",
      command: call ?? quote(program),
      args,
      cwd: inWorkspaces && chosenWorkspaces(npm) ? folder : process.cwd(),
      binFolders: binFolder === undefined ? [] : [binFolder],
    });
    if (status !== 0) return status;
  }
  return 0;
}

module.exports = { exec };
