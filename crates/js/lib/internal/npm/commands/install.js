// The commands that change node_modules.

const fs = require("fs");
const path = require("path");
const parseSpec = require("vendor/npm-package-arg");
const semver = require("vendor/semver");
const { Change, build } = require("internal/npm/apply");
const { warnOfIgnored } = require("internal/npm/config");
const lockfile = require("internal/npm/lockfile");
const { readManifest, requireManifest, sorted, writeManifest } = require("internal/npm/manifest");
const output = require("internal/npm/output");
const plan = require("internal/npm/plan");
const { chosenFolders } = require("internal/npm/project");
const { runHooks } = require("internal/npm/scripts");
const { Sources } = require("internal/npm/sources");
const { INSTALL_SCRIPTS, Tree, checkName, isInstalled, nameAt, parentOf } = require("internal/npm/tree");

const GROUPS = {
  prod: "dependencies",
  dev: "devDependencies",
  optional: "optionalDependencies",
  peer: "peerDependencies",
};
/** The groups that a dependency leaves when it enters each. Of several that hold it, the first here counts. */
const DISPLACES = { dev: ["prod"], optional: ["prod", "peer"], prod: ["dev", "peer"], peer: ["prod", "optional"] };
const ROOT_SCRIPTS = ["install", "postinstall", "prepublish", "preprepare", "prepare", "postprepare"];

/** The global folder has no package.json: it wants what it has. */
function globalManifest({ root, config }) {
  const top = [...new Tree(root, config).readDisk().entries].filter(([at]) => isInstalled(at) && parentOf(at) === "");
  return { dependencies: Object.fromEntries(top.map(([location]) => [nameAt(location), "*"])) };
}

/** The manifest of each package that the command is about, by folder. */
function chosenManifests(npm) {
  if (npm.config.global) return new Map([[npm.root, globalManifest(npm)]]);
  return new Map(chosenFolders(npm).map((folder) => [folder, readManifest(folder) ?? {}]));
}

function startingTree(npm, manifests = npm.config.global ? chosenManifests(npm) : undefined) {
  const tree = new Tree(npm.root, npm.config);
  if (!npm.config["package-lock"] || !lockfile.read(tree)) tree.readDisk();
  return tree.readProject(manifests);
}

/** Brings the disk, and then the lock file, in line with a complete tree. Gives how many packages changed. */
async function carryOut(npm, tree, sources, { afresh = false, save = () => {} } = {}) {
  const { config } = npm;
  warnOfIgnored(config);
  const change = config["package-lock-only"] ? undefined : new Change(npm, tree, afresh);
  if (!config["dry-run"]) {
    await change?.apply(sources);
    if (change) lockfile.writeInstalled(tree, change.wanted);
    if (config.save !== false && !config.global && !afresh) {
      save();
      if (config["package-lock"]) lockfile.write(tree);
    }
  }
  const counts = change?.counts ?? { added: 0, removed: 0, changed: 0 };
  return afresh ? { added: counts.added + counts.changed, removed: 0, changed: 0 } : counts;
}

function report({ config }, counts) {
  if (config.json) return output.json(counts);
  const parts = Object.entries(counts)
    .filter(([, count]) => count > 0)
    .map(([verb, count]) => `${verb} ${count} package${count === 1 ? "" : "s"}`);
  if (parts.length > 1) parts.push(`and ${parts.pop()}`);
  const elapsed = Math.round(native.now());
  output.say(
    `\n${parts.join(", ") || "up to date"} in ${elapsed < 1000 ? `${elapsed}ms` : `${Math.round(elapsed / 1000)}s`}`,
  );
}

/** The name of what an operand asks for, and its specifier as seen from `folder`. */
async function identify(text, folder, sources) {
  const spec = parseSpec(text);
  if (spec.registry) return { name: spec.name, text: spec.rawSpec, isBare: text === spec.name };
  const { name } = spec.type === "directory" ? requireManifest(spec.fetchSpec) : await sources.manifest(spec);
  return {
    name: checkName(spec.name ?? name ?? path.basename(spec.fetchSpec)),
    text: spec.type === "remote" ? spec.fetchSpec : `file:${path.relative(folder, spec.fetchSpec)}`,
  };
}

/** A peer that is also a development dependency is the same in both. */
function assign(manifest, group, name, text) {
  manifest[group] = { ...manifest[group], [name]: text };
  if (group === GROUPS.peer && Object.hasOwn(manifest[GROUPS.dev] ?? {}, name)) manifest[GROUPS.dev][name] = text;
}

/** A dependency stays in its group unless an option moves it. Gives the group. */
function enter(manifest, { name, text, isBare }, config) {
  const held = Object.keys(DISPLACES).find((kind) => Object.hasOwn(manifest[GROUPS[kind]] ?? {}, name));
  const kind = Object.keys(DISPLACES).find((kind) => config[`save-${kind}`]) ?? held ?? "prod";
  const [before, group] = [GROUPS[held], GROUPS[kind]];
  assign(manifest, group, name, isBare && before ? manifest[before][name] : text);
  for (const other of DISPLACES[kind]) delete manifest[GROUPS[other]]?.[name];
  return group;
}

function withdraw(manifest, name) {
  for (const field of Object.values(GROUPS)) delete manifest[field]?.[name];
  if (!Array.isArray(manifest.bundleDependencies)) return;
  manifest.bundleDependencies = manifest.bundleDependencies.filter((other) => other !== name);
  if (manifest.bundleDependencies.length === 0) delete manifest.bundleDependencies;
}

/** What package.json gets for a package from the registry: a range from the version found, unless that would be wider. */
function rangeToSave(name, text, version, config) {
  const given = parseSpec.resolve(name, text);
  const spec = given.subSpec ?? given;
  if (!spec.registry || version === undefined) return text;
  const usual = (config["save-exact"] ? "" : config["save-prefix"]) + version;
  const isNarrower =
    spec.type === "range" && spec.fetchSpec !== "*" && !semver.subset(usual, spec.fetchSpec, { loose: true });
  return (given.subSpec ? `npm:${spec.name}@` : "") + (isNarrower ? spec.fetchSpec : usual);
}

function saveManifests(manifests) {
  for (const [folder, manifest] of manifests) {
    for (const group of Object.values(GROUPS).filter((name) => manifest[name])) {
      manifest[group] = Object.keys(manifest[group]).length > 0 ? sorted(manifest[group]) : undefined;
    }
    writeManifest(folder, manifest);
  }
}

async function add(npm, operands) {
  const [sources, manifests, added] = [new Sources(npm), chosenManifests(npm), []];
  for (const [folder, manifest] of manifests) {
    for (const operand of operands) {
      const wanted = await identify(operand, folder, sources);
      added.push({
        from: path.relative(npm.root, folder),
        manifest,
        name: wanted.name,
        group: enter(manifest, wanted, npm.config),
      });
    }
  }
  const tree = startingTree(npm, manifests);
  // A workspace is asked for by name, but is not to be sought in the registry.
  const fetched = added.filter(({ name }) => !tree.workspaces.has(name));
  await plan.complete(tree, sources, new Set(fetched.map(({ from, name }) => `${from} ${name}`)));
  for (const { from, manifest, name, group } of added) {
    const { version } = tree.packageAt(tree.find(from, name));
    assign(manifest, group, name, rangeToSave(name, manifest[group][name], version, npm.config));
  }
  tree.readProject(manifests).prune();
  return carryOut(npm, tree, sources, { save: () => saveManifests(manifests) });
}

/** For `update --save`: the manifests whose ranges now start at the versions in the tree. An exact version stays. */
function raiseRanges(npm, tree, names) {
  const changed = new Map();
  for (const folder of [npm.root, ...tree.workspaces.values()]) {
    const manifest = readManifest(folder) ?? {};
    for (const group of Object.values(GROUPS)) {
      for (const [name, text] of Object.entries(manifest[group] ?? {})) {
        const { link, version } = tree.entries.get(tree.find(path.relative(npm.root, folder), name)) ?? {};
        if (link || semver.valid(text) || (names.length > 0 && !names.includes(name))) continue;
        manifest[group][name] = rangeToSave(name, text, version, npm.config);
        if (manifest[group][name] !== text) changed.set(folder, manifest);
      }
    }
  }
  return changed;
}

async function settle(npm, tree, options) {
  const sources = new Sources(npm);
  await plan.complete(tree, sources);
  return carryOut(npm, tree, sources, options);
}

/** The project's own scripts run around an install of all its dependencies. */
async function withRootScripts(npm, work) {
  const manifest = requireManifest(npm.root);
  const runs = !npm.config["dry-run"] && !npm.config["package-lock-only"] && chosenFolders(npm).includes(npm.root);
  if (runs) await runHooks(npm, npm.root, manifest, ["preinstall"]);
  const counts = await work();
  if (runs) await runHooks(npm, npm.root, manifest, ROOT_SCRIPTS);
  return counts;
}

/** What a lock file lacks of what package.json asks for. */
function disagreements(tree) {
  const edges = [...tree.reachable()].flatMap((location) => [...tree.edges(location).values()]);
  return edges.flatMap((edge) => {
    const found = tree.find(edge.from, edge.name);
    if (tree.isMet(edge) || (isInstalled(edge.from) && (edge.peer ? found : edge.optional))) return [];
    if (found === undefined) return [`Missing: ${edge.name}@${edge.spec} from lock file`];
    return [
      `Invalid: lock file's ${edge.name}@${tree.packageAt(found).version} does not satisfy ${edge.name}@${edge.spec}`,
    ];
  });
}

module.exports = {
  add,

  async install(npm, operands) {
    if (operands.length > 0 || npm.config.global)
      return report(npm, await add(npm, operands.length > 0 ? operands : ["."]));
    report(npm, await withRootScripts(npm, () => settle(npm, startingTree(npm))));
  },

  async ci(npm) {
    const tree = new Tree(npm.root, npm.config);
    if (!lockfile.read(tree)) {
      throw new output.NpmError("EUSAGE", "\nThe `npm ci` command can only install with an existing package-lock.json");
    }
    const faults = disagreements(tree.readProject());
    if (faults.length > 0) {
      const rule = "`npm ci` can only install packages when your package.json and package-lock.json are in sync.";
      throw new output.NpmError(
        "EUSAGE",
        `\n${rule} Please update your lock file with \`npm install\`.\n\n${faults.join("\n")}`,
      );
    }
    tree.prune();
    report(npm, await withRootScripts(npm, () => carryOut(npm, tree, new Sources(npm), { afresh: true })));
  },

  async uninstall(npm, operands) {
    if (operands.length === 0) throw output.usage("uninstall <pkg>...");
    const manifests = chosenManifests(npm);
    for (const manifest of manifests.values()) {
      for (const { name } of operands.map((text) => parseSpec(text))) withdraw(manifest, name);
    }
    report(npm, await settle(npm, startingTree(npm, manifests), { save: () => saveManifests(manifests) }));
  },

  async update(npm, names) {
    const tree = startingTree(npm);
    const due = [...tree.entries].filter(
      ([at, { link }]) => isInstalled(at) && !link && (names.length === 0 || names.includes(nameAt(at))),
    );
    for (const [location] of due) {
      for (const other of tree.entries.keys()) if (`${other}/`.startsWith(`${location}/`)) tree.entries.delete(other);
    }
    const sources = new Sources(npm);
    await plan.complete(tree, sources);
    const manifests = npm.config.save && !npm.config.global ? raiseRanges(npm, tree, names) : new Map();
    if (manifests.size > 0) tree.readProject(manifests).prune();
    report(npm, await carryOut(npm, tree, sources, { save: () => saveManifests(manifests) }));
  },

  prune: async (npm) => report(npm, await settle(npm, startingTree(npm))),

  async rebuild(npm, names) {
    const tree = new Tree(npm.root, npm.config).readDisk();
    const chosen = [...tree.entries.keys()].filter(
      (at) => isInstalled(at) && (names.length === 0 || names.includes(nameAt(at))),
    );
    if (!npm.config["ignore-scripts"]) {
      for (const location of chosen) await build(npm, fs.realpathSync(tree.folderOf(location)), INSTALL_SCRIPTS);
    }
    output.say("rebuilt dependencies successfully");
  },
};
