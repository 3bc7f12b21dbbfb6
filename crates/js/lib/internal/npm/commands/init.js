// npm init. There is no terminal to ask questions on, so it always takes the defaults, as with --yes.

const fs = require("fs");
const path = require("path");
const process = require("process");
const { isDirectory } = require("internal/resolve");
const { readManifest, requireManifest, writeManifest } = require("internal/npm/manifest");
const { say } = require("internal/npm/output");
const { workspacesOf } = require("internal/npm/project");

function defaultsFor(folder, config) {
  const name = path
    .basename(folder)
    .replace(/^node-|[.-]js$/g, "")
    .replace(/\s+/g, "-")
    .toLowerCase();
  const scripts = fs.readdirSync(folder).filter((file) => file.endsWith(".js"));
  const known = {
    doc: "doc",
    docs: "doc",
    example: "example",
    examples: "example",
    lib: "lib",
    man: "man",
    test: "test",
    tests: "test",
  };
  const directories = Object.entries(known).filter(([found]) => isDirectory(`${folder}/${found}`));
  return {
    name: config.scope ? `@${config.scope.replace(/^@/, "")}/${name}` : name,
    version: config["init-version"] ?? "1.0.0",
    description: "",
    main: scripts.includes("index.js") ? "index.js" : (scripts[0] ?? "index.js"),
    ...(directories.length > 0 && { directories: Object.fromEntries(directories.map(([found, key]) => [key, found])) }),
    scripts: { test: 'echo "Error: no test specified" && exit 1' },
    keywords: [],
    author: config["init-author-name"] ?? "",
    license: config["init-license"] ?? "ISC",
    type: config["init-type"] ?? "commonjs",
    ...(config["init-private"] && { private: true }),
  };
}

function create(folder, config) {
  fs.mkdirSync(folder, { recursive: true });
  const before = readManifest(folder);
  const manifest = { ...before, ...defaultsFor(folder, config), ...before };
  writeManifest(folder, manifest);
  say(`Wrote to ${folder}/package.json:\n\n${JSON.stringify(manifest, null, 2)}\n\n`);
}

/** `npm init x` runs the package create-x. */
function initializerOf(word) {
  const [, scope, name, version = ""] = /^(@[^/@]+)?\/?([^@]*)(@.*)?$/.exec(word);
  return `${scope ? `${scope}/` : ""}create${name && `-${name}`}${version}`;
}

async function init(npm, [initializer, ...args]) {
  const { root, config } = npm;
  if (initializer !== undefined)
    return require("internal/npm/commands/exec").exec(npm, [initializerOf(initializer), ...args]);
  if (config.workspace.length === 0) return create(process.cwd(), config);
  const manifest = requireManifest(root);
  for (const folder of config.workspace.map((given) => path.resolve(root, given))) {
    create(folder, config);
    if (workspacesOf(root, manifest).some((workspace) => workspace.folder === folder)) continue;
    manifest.workspaces ??= [];
    (manifest.workspaces.packages ?? manifest.workspaces).push(path.relative(root, folder));
    writeManifest(root, manifest);
  }
  return require("internal/npm/commands/install").prune({ ...npm, config: { ...config, workspace: [] } });
}

module.exports = { init };
