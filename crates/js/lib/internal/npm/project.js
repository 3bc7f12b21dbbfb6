// Finds the project that a command is about, and its workspaces.

const fs = require("fs");
const path = require("path");
const { isDirectory, isFile } = require("internal/resolve");
const { byName, readManifest } = require("internal/npm/manifest");
const { NpmError } = require("internal/npm/output");

/** @typedef {{ name: string, folder: string }} Workspace */

function ancestors(folder) {
  return folder === "/" ? [folder] : [folder, ...ancestors(path.dirname(folder))];
}

/** The folders below `root` that match a glob, relative to it. */
function foldersMatching(root, pattern) {
  const matcher = new (require("vendor/minimatch").Minimatch)(pattern);
  const found = [];
  const pending = [""];
  for (const parent of pending) {
    for (const entry of fs.readdirSync(path.join(root, parent), { withFileTypes: true })) {
      const folder = path.join(parent, entry.name);
      if (entry.name === "node_modules" || !isDirectory(path.join(root, folder))) continue;
      if (matcher.match(folder)) found.push(folder);
      if (entry.isDirectory() && matcher.match(folder, true)) pending.push(folder);
    }
  }
  return found.sort(byName);
}

/** @returns {Workspace[]} */
function workspacesOf(root, manifest = readManifest(root)) {
  const folders = new Set();
  for (const pattern of manifest?.workspaces?.packages ?? manifest?.workspaces ?? []) {
    const glob = path.join(pattern.replace(/^!/, "").replaceAll("\\", "/"), ".");
    const matches = /[*?[{(]/.test(glob) ? foldersMatching(root, glob) : [glob];
    for (const folder of matches) folders[pattern.startsWith("!") ? "delete" : "add"](path.join(root, folder));
  }
  const found = new Map();
  for (const folder of folders) {
    if (!isFile(`${folder}/package.json`)) continue;
    const name = readManifest(folder).name ?? path.basename(folder);
    if (found.has(name)) {
      throw new NpmError("EDUPLICATEWORKSPACE", `must not have multiple workspaces with the same name: ${name}`);
    }
    found.set(name, { name, folder });
  }
  return [...found.values()];
}

/** The project's root, and the workspace in which `cwd` lies, if any. */
function locate(cwd) {
  const holdsProject = (folder) => isFile(`${folder}/package.json`) || isDirectory(`${folder}/node_modules`);
  const nearest = ancestors(cwd).find(holdsProject) ?? cwd;
  const owns = (folder) => workspacesOf(folder).some((workspace) => workspace.folder === nearest);
  const root = ancestors(nearest).slice(1).find(owns);
  return root === undefined ? { root: nearest } : { root, current: nearest };
}

/** The workspaces that the options choose, or undefined if the command is about the root. */
function chosenWorkspaces({ root, current, config }) {
  const filters = config.workspace.length > 0 || config.workspaces || !current ? config.workspace : [current];
  if (filters.length === 0 && !config.workspaces) return undefined;
  const all = workspacesOf(root);
  const matches = (filter) => {
    const folder = path.resolve(filter);
    return all.filter((one) => one.name === filter || `${one.folder}/`.startsWith(`${folder}/`));
  };
  const chosen = filters.length === 0 ? all : [...new Set(filters.flatMap(matches))];
  if (chosen.length > 0) return chosen;
  const asked = filters.map((filter) => `\n  --workspace=${filter}`).join("");
  throw new NpmError(undefined, `No workspaces found${asked ? `:${asked}` : "!"}`);
}

/** The folder of each package that a command is to act on. */
function chosenFolders(npm) {
  const chosen = chosenWorkspaces(npm)?.map(({ folder }) => folder);
  if (chosen === undefined) return [npm.root];
  return npm.config["include-workspace-root"] ? [npm.root, ...chosen] : chosen;
}

module.exports = { ancestors, chosenFolders, chosenWorkspaces, locate, workspacesOf };
