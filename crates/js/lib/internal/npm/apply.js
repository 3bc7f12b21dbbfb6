// Makes node_modules match a tree. All is fetched before anything moves, and a failure puts the old packages back.

const fs = require("fs");
const path = require("path");
const semver = require("vendor/semver");
const { isFile } = require("internal/resolve");
const { omitted } = require("internal/npm/config");
const { binsOf, idOf, readManifest } = require("internal/npm/manifest");
const { NpmError, log } = require("internal/npm/output");
const { runHooks } = require("internal/npm/scripts");
const { inParallel } = require("internal/npm/sources");
const tar = require("internal/npm/tar");
const { INSTALL_SCRIPTS, Tree, childOf, entryOf, isInstalled, nameAt, parentOf } = require("internal/npm/tree");

const PLATFORM = { os: "linux", cpu: "x64", libc: "glibc" };

function runsHere(entry) {
  return Object.entries(PLATFORM).every(([key, ours]) => {
    const listed = [entry[key] ?? []].flat();
    if (listed.includes(`!${ours}`)) return false;
    return listed.includes(ours) || listed.includes("any") || listed.every((name) => name.startsWith("!"));
  });
}

/** The locations that belong on the disk. */
function wantedLocations(tree) {
  const kinds = [...omitted(tree.config)];
  return tree.reachable((edge) => {
    if (kinds.some((kind) => edge[kind])) return false;
    const entry = tree.packageAt(tree.find(edge.from, edge.name));
    if (runsHere(entry) || (tree.config.force && !entry.optional)) return true;
    if (entry.optional || edge.optional) return false;
    const wanted = JSON.stringify({ os: entry.os, cpu: entry.cpu });
    throw new NpmError("EBADPLATFORM", `Unsupported platform for ${edge.name}@${entry.version}: wanted ${wanted}`);
  });
}

function warnAbout(name, { version, engines, deprecated }, config) {
  if (deprecated) log("warn", `deprecated ${name}@${version}: ${deprecated}`);
  if (typeof engines?.node !== "string" || semver.satisfies(native.launch.version, engines.node)) return;
  const message = `Unsupported engine: ${name}@${version} requires node ${engines.node}, and this is ${native.launch.version}`;
  if (config["engine-strict"]) throw new NpmError("EBADENGINE", message);
  log("warn", `EBADENGINE ${message}`);
}

function isSame(have, want) {
  if (have === undefined || have.link !== want.link) return false;
  if (want.link) return have.resolved === want.resolved;
  const differs = (key) => have[key] !== undefined && want[key] !== undefined && have[key] !== want[key];
  return have.version === want.version && have.name === want.name && !differs("integrity");
}

class Change {
  /** What undoes each step so far. */
  #undo = [];
  #staging;
  #count = 0;

  /** @param {boolean} afresh whether to replace even what looks right */
  constructor(npm, tree, afresh) {
    this.npm = npm;
    this.tree = tree;
    this.actual = new Tree(tree.root, tree.config).readDisk();
    this.wanted = wantedLocations(tree);
    const comesBundled = (location) => {
      const owner = parentOf(location);
      return (
        isInstalled(owner) && (tree.entries.get(location)?.inBundle || tree.entries.get(owner)?.bundleDependencies)
      );
    };
    const isDue = (location) =>
      afresh ||
      !isSame(this.actual.entries.get(location), tree.entries.get(location)) ||
      (isInstalled(parentOf(location)) && isDue(parentOf(location)));
    const places = [...this.wanted].filter((location) => isInstalled(location) && !tree.entries.get(location).inBundle);
    this.fresh = places.filter(isDue).sort();
    const isStale = (location) => isInstalled(location) && !this.wanted.has(location) && !comesBundled(location);
    const isOurs = (location) => isInstalled(parentOf(location)) || this.wanted.has(parentOf(location));
    this.stale = [...this.actual.entries.keys()].filter((location) => isStale(location) && isOurs(location));
  }

  get counts() {
    const changed = this.fresh.filter((location) => this.actual.entries.has(location)).length;
    return { added: this.fresh.length - changed, removed: this.stale.length, changed };
  }

  async apply(sources) {
    const { tree } = this;
    if (this.fresh.length + this.stale.length === 0) return this.#linkBins();
    const made = fs.mkdirSync(`${tree.root}/node_modules`, { recursive: true });
    this.#staging = `${tree.root}/node_modules/.staging`;
    // An install that was stopped leaves its own behind.
    fs.rmSync(this.#staging, { recursive: true, force: true });
    fs.mkdirSync(this.#staging);
    try {
      const staged = new Map();
      await inParallel(this.fresh, async (location) => staged.set(location, await this.#stage(location, sources)));
      for (const location of [...this.stale, ...this.fresh]) this.#retire(tree.folderOf(location));
      for (const location of this.fresh) {
        // A package may have brought this one along.
        this.#retire(tree.folderOf(location));
        this.#move(staged.get(location), tree.folderOf(location));
      }
      this.#linkBins();
      await this.#build();
    } catch (error) {
      for (const step of this.#undo.reverse()) step();
      fs.rmSync(made ?? this.#staging, { recursive: true });
      this.#tidy();
      throw error;
    }
    fs.rmSync(this.#staging, { recursive: true });
    this.#tidy();
  }

  #spare = () => `${this.#staging}/${this.#count++}`;

  async #stage(location, sources) {
    const { tree } = this;
    const [entry, folder] = [tree.entries.get(location), this.#spare()];
    if (entry.link) {
      fs.symlinkSync(path.relative(path.dirname(tree.folderOf(location)), tree.folderOf(entry.resolved)), folder);
      return folder;
    }
    const name = entry.name ?? nameAt(location);
    warnAbout(name, entry, tree.config);
    fs.mkdirSync(folder);
    tar.unpack(await sources.tarball(name, entry), folder);
    // The registry's short form and old lock files leave these out.
    const { license, bin, hasInstallScript } = entryOf(readManifest(folder) ?? {}, location);
    Object.assign(entry, { license, bin, hasInstallScript: hasInstallScript ?? entry.hasInstallScript });
    return folder;
  }

  #move(from, to) {
    fs.mkdirSync(path.dirname(to), { recursive: true });
    fs.renameSync(from, to);
    this.#undo.push(() => fs.renameSync(to, from));
  }

  #retire(folder) {
    if (fs.lstatSync(folder, { throwIfNoEntry: false })) this.#move(folder, this.#spare());
  }

  #binFolder(location) {
    const owner = parentOf(location);
    return owner === "" && this.tree.config.global
      ? path.resolve(this.tree.root, "../bin")
      : this.tree.folderOf(childOf(owner, ".bin"));
  }

  /** Of two packages with the same command, the one that the project itself depends on gets it. */
  #linkBins() {
    const { tree } = this;
    const taken = new Set();
    for (const location of [...this.wanted].filter(isInstalled)) {
      for (const [command, file] of Object.entries(binsOf(tree.packageAt(location)))) {
        const [link, target] = [`${this.#binFolder(location)}/${command}`, `${tree.folderOf(location)}/${file}`];
        if (taken.has(link) || !isFile(target)) continue;
        taken.add(link);
        const text = path.relative(path.dirname(link), target);
        const present = fs.lstatSync(link, { throwIfNoEntry: false });
        if (present?.isSymbolicLink() && fs.readlinkSync(link) === text && fs.statSync(target).mode & 0o100) continue;
        if (present?.isFile() && tree.config.global && !tree.config.force) {
          throw new NpmError("EEXIST", `File exists: ${link}\nRemove it, or run npm with --force to overwrite it.`);
        }
        fs.mkdirSync(path.dirname(link), { recursive: true });
        fs.rmSync(link, { force: true });
        fs.symlinkSync(text, link);
        makeRunnable(target);
      }
    }
  }

  /** Dependencies before those that need them. */
  #buildOrder() {
    const [seen, order] = [new Set(), []];
    const visit = (location) => {
      if (location === undefined || seen.has(location)) return;
      seen.add(location);
      const target = this.tree.target(location);
      for (const name of this.tree.edges(target).keys()) visit(this.tree.find(target, name));
      order.push(location);
    };
    visit("");
    const fresh = new Set(this.fresh);
    return order.filter((location) => fresh.has(location));
  }

  async #build() {
    const { npm, tree } = this;
    if (tree.config["ignore-scripts"]) return;
    let ran = false;
    for (const location of this.#buildOrder()) {
      const { link, hasInstallScript, optional } = tree.entries.get(location);
      const folder = tree.folderOf(tree.target(location));
      if (!link && !hasInstallScript && !isFile(`${folder}/binding.gyp`)) continue;
      ran = true;
      try {
        await build(npm, folder, link ? ["preinstall", "prepare", "install", "postinstall"] : INSTALL_SCRIPTS);
      } catch (error) {
        if (!optional || !(error instanceof NpmError)) throw error;
        log("warn", `skipping optional dependency ${nameAt(location)}: ${error.message.split("\n")[0]}`);
        this.#retire(folder);
        this.wanted.delete(location);
      }
    }
    // A script may have made the file of a command.
    if (ran) this.#linkBins();
  }

  /** Removes the commands of packages that are gone, and scopes that are now empty. */
  #tidy() {
    const touched = [...this.stale, ...this.fresh];
    for (const folder of new Set(touched.map((location) => this.#binFolder(location)).filter(fs.existsSync))) {
      for (const link of fs.readdirSync(folder).map((name) => `${folder}/${name}`)) {
        if (!fs.existsSync(link) && (folder.endsWith(".bin") || /node_modules/.test(fs.readlinkSync(link))))
          fs.rmSync(link);
      }
    }
    for (const scope of new Set(touched.map((location) => path.dirname(this.tree.folderOf(location))))) {
      if (/\/@[^/]*$/.test(scope) && fs.existsSync(scope) && fs.readdirSync(scope).length === 0) fs.rmdirSync(scope);
    }
  }
}

/** As npm does, this also mends a `#!` line that was saved on Windows. */
function makeRunnable(file) {
  fs.chmodSync(file, fs.statSync(file).mode | 0o111);
  const text = fs.readFileSync(file, "latin1");
  if (/^#![^\n]*\r\n/.test(text)) fs.writeFileSync(file, text.replace("\r\n", "\n"), "latin1");
}

/** Runs a package's install scripts. One that has a way to do without its native part may take it. */
async function build(npm, folder, events) {
  const manifest = readManifest(folder) ?? {};
  const isNative = isFile(`${folder}/binding.gyp`) && manifest.gypfile !== false;
  const refusal = () =>
    new NpmError(
      "ENATIVEADDON",
      `${idOf(manifest) ?? folder} is a native addon, which this sandbox cannot build or load`,
    );
  if (isNative && !manifest.scripts?.install && !manifest.scripts?.preinstall) throw refusal();
  try {
    await runHooks(npm, folder, manifest, events, { quiet: !npm.config["foreground-scripts"] });
  } catch (error) {
    throw isNative || /node-(pre-)?gyp|prebuild-install|cmake-js|native addon/.test(error.message) ? refusal() : error;
  }
}

module.exports = { Change, build };
