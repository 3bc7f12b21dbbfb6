// Completes a tree: each dependency that is not met gets a version, as near the root as it can go.

const path = require("path");
const semver = require("vendor/semver");
const { isFile } = require("internal/resolve");
const { byName } = require("internal/npm/manifest");
const { NpmError, log } = require("internal/npm/output");
const { inParallel } = require("internal/npm/sources");
const { childOf, entryOf, isInstalled, nameAt, parentOf } = require("internal/npm/tree");

/** Peers that keep replacing each other must not do so for ever. */
const MOST_VISITS = 50;
const depthOf = (location) => location.split("node_modules/").length;
const isBelow = (location, above) => above === "" || location === above || location.startsWith(`${above}/`);

/** The packages that the registry is to be asked about. */
function namesIn(tree, edges) {
  return edges.map((edge) => tree.specOf(edge)).flatMap((spec) => (spec.registry ? (spec.subSpec ?? spec).name : []));
}

class Planner {
  #tree;
  #sources;
  /** In npm's order, which decides who gets the place at the top: the shallowest first, and then by name. */
  #pending = [];
  #visits = new Map();
  /** Optional packages that cannot be had, by location. */
  #failed = new Set();
  /** The locations that have an edge to a name. It may list too many. */
  #dependents = new Map();

  /** @param {Set<string>} renewed `location name` of each edge that is to be resolved anew, though it is met */
  constructor(tree, sources, renewed) {
    this.#tree = tree;
    this.#sources = sources;
    this.renewed = renewed;
  }

  async run() {
    const tree = this.#tree;
    for (const location of tree.reachable()) {
      if (this.#unmet(location).length > 0) this.#enqueue(location);
      else this.#noteEdges(location);
    }
    while (this.#pending.length > 0) {
      const unmet = this.#unmet(this.#pending[0]);
      if (namesIn(tree, unmet).some((name) => !this.#sources.knows(name))) await this.#askAhead();
      this.#pending.shift();
      for (const edge of unmet) await this.#meet(edge);
    }
    this.#dropFailed();
    tree.prune();
  }

  /** Only to have the answers ready: a failure is reported by the edge that meets it. */
  #askAhead() {
    const edges = this.#pending.flatMap((location) => this.#unmet(location));
    return inParallel(new Set(namesIn(this.#tree, edges)), (name) => this.#sources.versions(name).catch(() => {}));
  }

  #unmet(location) {
    const isDue = (edge) => this.renewed.has(`${location} ${edge.name}`) || !this.#tree.isMet(edge);
    return [...this.#tree.edges(location).values()].filter(isDue);
  }

  #enqueue(location) {
    this.#visits.set(location, (this.#visits.get(location) ?? 0) + 1);
    if (this.#visits.get(location) > MOST_VISITS || depthOf(location) > MOST_VISITS) {
      throw new NpmError(
        "ERESOLVE",
        `unable to resolve dependency tree: the needs of ${nameAt(location)} do not settle`,
      );
    }
    if (!this.#pending.includes(location)) {
      const before = this.#pending.findLastIndex(
        (other) => (depthOf(other) - depthOf(location) || byName(other, location)) < 0,
      );
      this.#pending.splice(before + 1, 0, location);
    }
    this.#noteEdges(location);
  }

  #noteEdges(location) {
    for (const name of this.#tree.edges(location).keys()) {
      this.#dependents.set(name, (this.#dependents.get(name) ?? new Set()).add(location));
    }
  }

  /** The edges from at or below `owner` that a package of this name in its node_modules would serve. */
  #servedFrom(owner, name) {
    const tree = this.#tree;
    const edges = [...(this.#dependents.get(name) ?? [])].map((from) => tree.edges(from).get(name));
    return edges.filter((edge) => {
      if (edge === undefined || !isBelow(edge.from, owner)) return false;
      const found = tree.find(edge.from, name);
      return found === undefined || isBelow(owner, parentOf(found));
    });
  }

  async #candidate(edge) {
    const tree = this.#tree;
    const spec = tree.specOf(edge);
    if (spec.type !== "directory") return entryOf(await this.#sources.manifest(spec), childOf("", edge.name));
    if (!isFile(`${spec.fetchSpec}/package.json`)) {
      throw new NpmError("ENOENT", `Could not read package.json of ${edge.name} in ${spec.fetchSpec}`, 254);
    }
    const resolved = path.relative(tree.root, spec.fetchSpec);
    tree.readFolder(resolved);
    return { resolved, link: true };
  }

  async #meet(edge) {
    const tree = this.#tree;
    if (!tree.entries.has(edge.from)) return;
    if (!this.renewed.delete(`${edge.from} ${edge.name}`) && tree.isMet(edge)) return;
    let entry;
    try {
      entry = await this.#candidate(edge);
    } catch (error) {
      // A lock file must not lose a package only because the registry was out of reach.
      if (!["E404", "ETARGET", "ENOENT"].includes(error.code)) throw error;
      if (edge.optional) return;
      if (tree.reachable((other) => !other.optional).has(edge.from)) throw error;
      this.#failed.add(edge.from);
      return;
    }
    const owner = this.#chooseOwner(edge, entry);
    if (owner === undefined) return this.#reportConflict(edge);
    const location = childOf(owner, edge.name);
    const served = this.#servedFrom(owner, edge.name);
    for (const other of tree.entries.has(location) ? tree.entries.keys() : []) {
      if (isBelow(other, location)) tree.entries.delete(other);
    }
    tree.entries.set(location, entry);
    this.#enqueue(tree.target(location));
    for (const other of served) if (!tree.accepts(other, entry)) this.#enqueue(other.from);
  }

  /** The location in whose node_modules the entry goes. A peer lies beside the package that needs it. */
  #chooseOwner(edge, entry) {
    const isBeside = edge.peer && isInstalled(edge.from);
    const nearest = isBeside ? parentOf(edge.from) : edge.from;
    let owner = isBeside ? undefined : nearest;
    for (let at = nearest; at !== undefined; at = parentOf(at)) {
      // Global packages share nothing, so that each can be removed alone.
      if (at === "" && nearest !== "" && this.#tree.config.global) break;
      if (this.#fits(at, edge.name, entry, at === nearest)) owner = at;
      else if (at !== nearest || isBeside) break;
      if (this.#tree.entries.has(childOf(at, edge.name))) break;
    }
    return owner;
  }

  #fits(owner, name, entry, isNearest) {
    const tree = this.#tree;
    const present = tree.entries.get(childOf(owner, name));
    const isOlder = present?.version && entry.version && semver.lt(entry.version, present.version, true);
    if (present?.link || (isOlder && !isNearest)) return false;
    const objects = (edge) => !tree.accepts(edge, entry) && (edge.from === owner || tree.isMet(edge));
    const objections = this.#servedFrom(owner, name).filter(objects);
    // A package below can be given a copy of its own, but a peer cannot.
    if (objections.some((edge) => !isNearest || edge.peer || edge.from === owner)) return false;
    return (
      isNearest ||
      Object.entries(entry.peerDependencies ?? {}).every(([peer, spec]) => {
        const found = tree.find(owner, peer);
        return found === undefined || tree.accepts({ from: owner, name: peer, spec }, tree.entries.get(found));
      })
    );
  }

  /** As in npm, a conflict is an error if the project itself can settle it. */
  #reportConflict({ from, name, spec }) {
    const tree = this.#tree;
    const found = `Found: ${name}@${tree.packageAt(tree.find(from, name)).version ?? "undefined"}`;
    const peer = `peer ${name}@"${spec}" from ${nameAt(from)}@${tree.entries.get(from).version}`;
    const detail = `${found}\n\nCould not resolve dependency:\n${peer}`;
    const owner = parentOf(from);
    const isOurs = !isInstalled(owner) && tree.edges(owner).has(nameAt(from));
    if (tree.config.force || !isOurs) return log("warn", `ERESOLVE overriding peer dependency\n${detail}`);
    const advice = "Fix the upstream dependency conflict, or retry this command with --force or --legacy-peer-deps";
    throw new NpmError("ERESOLVE", `ERESOLVE unable to resolve dependency tree\n\n${detail}\n\n${advice}`);
  }

  /** An optional package goes if it lacks something that it needs. */
  #dropFailed() {
    const tree = this.#tree;
    for (const location of this.#failed) {
      for (const edge of this.#servedFrom(parentOf(location), nameAt(location))) {
        if (!edge.optional && isInstalled(edge.from)) this.#failed.add(edge.from);
      }
      tree.entries.delete(location);
    }
  }
}

module.exports = { complete: (tree, sources, renewed = new Set()) => new Planner(tree, sources, renewed).run() };
