// A project's packages, kept as a lock file keeps them: an entry for each location, which is a path from the root.

const fs = require("fs");
const path = require("path");
const parseSpec = require("vendor/npm-package-arg");
const semver = require("vendor/semver");
const { isDirectory } = require("internal/resolve");
const { binsOf, byName, readJson, readManifest, withCommands } = require("internal/npm/manifest");
const { NpmError } = require("internal/npm/output");
const { workspacesOf } = require("internal/npm/project");

/** @typedef {{ from: string, name: string, spec: string, dev?: boolean, optional?: boolean, peer?: boolean }} Edge */

const KEPT = `name version resolved integrity license deprecated hasInstallScript os cpu libc engines funding workspaces
  dependencies devDependencies optionalDependencies peerDependencies peerDependenciesMeta bundleDependencies`.split(
  /\s+/,
);
const INSTALL_SCRIPTS = ["preinstall", "install", "postinstall"];

const childOf = (location, name) => `${location && `${location}/`}node_modules/${name}`;
/** A link may lead into another project's node_modules, or into pnpm's store. Those are not ours to change. */
const isInstalled = (location) => /(^|\/)node_modules\//.test(location) && !/^\.\.\/|node_modules\/\./.test(location);
const nameAt = (location) => location.replace(/^(.*\/)?node_modules\//, "");

/** The next location whose node_modules Node would search. */
function parentOf(location) {
  if (isInstalled(location)) return location.slice(0, Math.max(0, location.lastIndexOf("node_modules/") - 1));
  return location === "" || location.startsWith("..") ? undefined : "";
}

/** A name becomes part of a path, and may come from a stranger's package. */
function checkName(name) {
  if (/^(@[^/\\.][^/\\]*\/)?[^/\\.][^/\\]*$/.test(name)) return name;
  throw new NpmError("EINVALIDPACKAGENAME", `Invalid package name "${name}"`);
}

function entryOf(manifest, location) {
  const bundled = manifest.bundleDependencies ?? manifest.bundledDependencies;
  const all = {
    ...manifest,
    name:
      location !== "" && manifest.name === nameAt(location.replace(/^(?!.*node_modules\/).*\//, ""))
        ? undefined
        : manifest.name,
    license: manifest.license?.type ?? manifest.license,
    funding: typeof manifest.funding === "string" ? { url: manifest.funding } : manifest.funding,
    hasInstallScript: manifest.hasInstallScript || INSTALL_SCRIPTS.some((event) => manifest.scripts?.[event]),
    bundleDependencies: bundled === true ? Object.keys(manifest.dependencies ?? {}) : bundled,
    devDependencies: isInstalled(location) ? undefined : manifest.devDependencies,
    bin: binsOf(manifest),
  };
  const isFilled = (value) => value && (typeof value !== "object" || Object.keys(value).length > 0);
  return Object.fromEntries([...KEPT, "bin"].filter((key) => isFilled(all[key])).map((key) => [key, all[key]]));
}

class Tree {
  /** @type {Map<string, object>} */
  entries = new Map();
  /** The folder of each workspace by its name. */
  workspaces = new Map();
  #edges = new WeakMap();
  #specs = new Map();

  constructor(root, config) {
    this.root = root;
    this.config = config;
  }

  folderOf = (location) => path.resolve(this.root, location);

  /** Takes the root, its workspaces and linked folders from their package.json, or from `changed` by folder. */
  readProject(changed = new Map()) {
    const read = (folder) => withCommands(folder, changed.get(folder) ?? readManifest(folder));
    this.manifestAt = (location) => read(this.folderOf(location));
    this.manifest = this.manifestAt("") ?? {};
    for (const { name, folder } of workspacesOf(this.root, this.manifest)) this.workspaces.set(name, folder);
    this.entries.set("", entryOf(this.manifest, ""));
    for (const { link, resolved } of [...this.entries.values()]) if (link) this.readFolder(resolved);
    return this;
  }

  readFolder(location) {
    if (location !== "") this.entries.set(location, entryOf(this.manifestAt(location) ?? {}, location));
  }

  /** Adds what is really installed below a location. */
  readDisk(location = "", recorded = readJson(`${this.root}/node_modules/.package-lock.json`)?.packages ?? {}) {
    const list = (folder) => (isDirectory(folder) ? fs.readdirSync(folder).filter((name) => name[0] !== ".") : []);
    const modules = this.folderOf(childOf(location, ""));
    const inScope = (scope) => list(`${modules}/${scope}`).map((name) => `${scope}/${name}`);
    for (const name of list(modules).flatMap((name) => (name[0] === "@" ? inScope(name) : [name]))) {
      const [child, folder] = [childOf(location, name), `${modules}/${name}`];
      if (fs.lstatSync(folder).isSymbolicLink()) {
        const resolved = path.relative(this.root, path.resolve(path.dirname(folder), fs.readlinkSync(folder)));
        this.entries.set(child, { resolved, link: true });
        if (resolved === "" || resolved.startsWith("..") || this.entries.has(resolved)) continue;
        this.entries.set(resolved, {});
        this.readDisk(resolved, recorded);
      } else if (isDirectory(folder)) {
        const manifest = readManifest(folder) ?? {};
        const { resolved, integrity } = recorded[child]?.version === manifest.version ? (recorded[child] ?? {}) : {};
        this.entries.set(child, entryOf({ ...manifest, resolved, integrity }, child));
        this.readDisk(child, recorded);
      }
    }
    return this;
  }

  /** Where a link leads. */
  target(location) {
    const entry = this.entries.get(location);
    return entry?.link ? entry.resolved : location;
  }

  packageAt(location) {
    return this.entries.get(this.target(location)) ?? {};
  }

  /** The location that `require(name)` would find. */
  find(from, name) {
    for (let at = from; at !== undefined; at = parentOf(at)) {
      if (this.entries.has(childOf(at, name))) return childOf(at, name);
    }
    return undefined;
  }

  /** A folder outside the project looks after its own dependencies. @returns {Map<string, Edge>} */
  edges(from) {
    const entry = this.entries.get(from);
    if (entry === undefined || from.startsWith("..")) return new Map();
    if (!this.#edges.has(entry)) this.#edges.set(entry, this.#listEdges(from, entry));
    return this.#edges.get(entry);
  }

  #listEdges(from, entry) {
    const edges = new Map();
    const add = (group, kindOf) => {
      for (const [name, spec] of Object.entries(group ?? {})) {
        edges.set(checkName(name), { from, name, spec: this.#override(from, name, spec) ?? spec, ...kindOf(name) });
      }
    };
    if (!this.config["legacy-peer-deps"]) {
      add(entry.peerDependencies, (name) => ({ peer: true, optional: entry.peerDependenciesMeta?.[name]?.optional }));
    }
    add(entry.dependencies, (name) => ({ bundled: isInstalled(from) && entry.bundleDependencies?.includes(name) }));
    add(entry.optionalDependencies, () => ({ optional: true }));
    add(entry.devDependencies, () => ({ dev: true }));
    for (const [name, folder] of from === "" ? this.workspaces : []) {
      edges.set(checkName(name), { from, name, spec: `file:${folder}`, workspace: true });
    }
    return new Map([...edges].sort(([a], [b]) => byName(a, b)));
  }

  /** The root's `overrides`: one for a name everywhere, or one under the package that depends on it. */
  #override(from, name, spec) {
    const { overrides, dependencies, devDependencies } = this.manifest ?? {};
    if (!overrides || from === "") return undefined;
    const lookUp = (rules, wanted, range) =>
      Object.entries(typeof rules === "object" ? rules : {}).find(([key]) => {
        if (key !== wanted && !key.startsWith(`${wanted}@`)) return false;
        return key === wanted || (semver.validRange(range) && semver.intersects(key.slice(wanted.length + 1), range));
      })?.[1];
    const nested = lookUp(overrides, nameAt(from), this.entries.get(from).version);
    const rule = lookUp(nested, name, spec) ?? lookUp(overrides, name, spec);
    const value = typeof rule === "object" ? rule["."] : rule;
    return value?.startsWith("$") ? { ...devDependencies, ...dependencies }[value.slice(1)] : value;
  }

  /** @param {Edge} edge */
  specOf({ from, name, spec }) {
    const key = `${name} ${spec} ${/^[\d^~*<>=]/.test(spec) ? "" : from}`;
    if (!this.#specs.has(key)) this.#specs.set(key, parseSpec.resolve(name, spec || "*", this.folderOf(from)));
    return this.#specs.get(key);
  }

  /** Whether an entry is what an edge asks for. */
  accepts(edge, entry) {
    const given = this.specOf(edge);
    const spec = given.subSpec ?? given;
    const { version, name = edge.name } = entry.link ? (this.entries.get(entry.resolved) ?? {}) : entry;
    if (spec.type === "directory") return entry.link === true && this.folderOf(entry.resolved) === spec.fetchSpec;
    if (spec.type === "file") return entry.resolved === `file:${path.relative(this.root, spec.fetchSpec)}`;
    if (!spec.registry) return entry.resolved === spec.fetchSpec;
    if (given.subSpec && name !== spec.name) return false;
    if (spec.type === "tag") return !entry.link && version !== undefined;
    return spec.fetchSpec === "*" || semver.satisfies(version, spec.fetchSpec, true);
  }

  isMet(edge) {
    const found = this.find(edge.from, edge.name);
    if (found !== undefined) return this.accepts(edge, this.entries.get(found));
    return Boolean(edge.bundled || (edge.peer && edge.optional));
  }

  /** The locations that can be reached from the root along edges that pass the test. */
  reachable(follows = () => true) {
    const reached = new Set([""]);
    for (const location of reached) {
      reached.add(this.target(location));
      for (const edge of this.edges(location).values()) {
        const found = this.find(location, edge.name);
        if (found !== undefined && !(edge.peer && edge.optional) && follows(edge)) reached.add(found);
      }
    }
    return reached;
  }

  /** Drops what nothing needs, and marks what is needed only for development, as an option or as a peer. */
  prune() {
    const needed = this.reachable();
    for (const location of this.entries.keys()) if (!needed.has(location)) this.entries.delete(location);
    const without = (...kinds) => this.reachable((edge) => !kinds.some((kind) => edge[kind]));
    const needs = { dev: without("dev"), optional: without("optional"), peer: without("peer") };
    const always = without("dev", "optional");
    for (const [location, entry] of this.entries) {
      if (entry.link) continue;
      for (const kind in needs) entry[kind] = !needs[kind].has(location) || undefined;
      entry.devOptional = (!always.has(location) && !entry.dev && !entry.optional) || undefined;
    }
  }
}

module.exports = { INSTALL_SCRIPTS, Tree, checkName, childOf, entryOf, isInstalled, nameAt, parentOf };
