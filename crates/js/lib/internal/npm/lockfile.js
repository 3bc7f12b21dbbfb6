// package-lock.json: versions 1 to 3. Version 2 holds the same tree twice, in the forms of 1 and of 3.

const fs = require("fs");
const path = require("path");
const { byName, readJson, writeJson } = require("internal/npm/manifest");
const { NpmError } = require("internal/npm/output");
const { checkName, childOf, isInstalled, nameAt, parentOf } = require("internal/npm/tree");

const FIRST = ["name", "version", "lockfileVersion", "resolved", "integrity", "requires", "packages", "dependencies"];

function fileOf(root) {
  const shrinkwrap = `${root}/npm-shrinkwrap.json`;
  return fs.existsSync(shrinkwrap) ? shrinkwrap : `${root}/package-lock.json`;
}

/** Version 1 nests its entries, and writes an alias or a path in the place of a version. */
function flatten(dependencies = {}, parent = "") {
  return Object.entries(dependencies).flatMap(([name, { version, resolved, integrity, requires, ...rest }]) => {
    const location = childOf(parent, name);
    const [, alias, number] = /^(?:npm:(.+)@)?(\d.*)$/.exec(version) ?? [];
    const entry = { name: alias, version: number, resolved, integrity, inBundle: rest.bundled, dependencies: requires };
    return number === undefined ? [] : [[location, entry], ...flatten(rest.dependencies, location)];
  });
}

/** Packages are unpacked at these locations, so each must be a package's place inside the project. */
function checkLocation(location, entries) {
  if (!isInstalled(location)) return;
  checkName(nameAt(location));
  const isPlain = path.normalize(location) === location && !path.isAbsolute(location);
  if (isPlain && !entries.get(parentOf(location))?.link) return;
  throw new NpmError("EINVALIDLOCK", `The lock file has an invalid location: ${location}`);
}

/** Fills a tree from the lock file. Gives whether there is one. */
function read(tree) {
  const lock = readJson(fileOf(tree.root));
  if (lock === undefined) return false;
  tree.entries = new Map(lock.packages ? Object.entries(lock.packages) : flatten(lock.dependencies));
  for (const location of tree.entries.keys()) checkLocation(location, tree.entries);
  return true;
}

/** npm's order: plain values before objects, and in each group a few known keys before the rest. */
function ordered(value) {
  const isRecord = (item) => typeof item === "object" && item !== null && !Array.isArray(item);
  if (!isRecord(value)) return value;
  const rank = (key) => Number(isRecord(value[key])) * 100 + (FIRST.includes(key) ? FIRST.indexOf(key) : 99);
  const keys = Object.keys(value).sort((a, b) => rank(a) - rank(b) || byName(a, b));
  return Object.fromEntries(keys.map((key) => [key, ordered(value[key])]));
}

/** The reverse of `flatten`, for the packages directly in the node_modules of `parent`. */
function nest(tree, children, parent = "", above = []) {
  const nested = (children.get(parent) ?? []).map(([location, entry]) => {
    const { name, version, resolved, integrity, link, inBundle: bundled, dev, devOptional, optional, peer } = entry;
    const source = link ? `file:${resolved}` : /^file:|^(?!.*\/-\/)https?:/.test(resolved) ? resolved : undefined;
    const [target, own] = [tree.target(location), tree.packageAt(location)];
    const wanted = { ...own.dependencies, ...own.optionalDependencies, ...own.devDependencies };
    const record = {
      version: source ?? (name ? `npm:${name}@${version}` : version),
      resolved: source ? undefined : resolved,
      requires: Object.keys({ ...wanted, ...own.peerDependencies }).length > 0 ? wanted : undefined,
      dependencies: [...above, parent].includes(target) ? undefined : nest(tree, children, target, [...above, parent]),
    };
    return [nameAt(location), { ...record, integrity, bundled, dev, devOptional, optional, peer }];
  });
  return nested.length > 0 ? Object.fromEntries(nested) : undefined;
}

function describe(tree, entries, lockfileVersion = 3) {
  const { name = path.basename(tree.root), version } = tree.manifest;
  const children = () => Map.groupBy(entries, ([location]) => (isInstalled(location) ? parentOf(location) : undefined));
  const packages = lockfileVersion > 1 ? Object.fromEntries(entries) : undefined;
  const dependencies = lockfileVersion < 3 ? nest(tree, children()) : undefined;
  return ordered({ name, version, lockfileVersion, requires: true, packages, dependencies });
}

/** As in npm, a file of version 2 stays so, and one of version 1 is brought up to date. */
function versionToWrite({ root, config }) {
  const chosen = config["lockfile-version"];
  return chosen === undefined ? (readJson(fileOf(root))?.lockfileVersion === 2 ? 2 : 3) : Number(chosen);
}

function write(tree) {
  const hides = ({ resolved }) => tree.config["omit-lockfile-registry-resolved"] && /^https?:.*\/-\//.test(resolved);
  const entries = [...tree.entries].map(([at, entry]) => [
    at,
    hides(entry) ? { ...entry, resolved: undefined } : entry,
  ]);
  const kept = entries.filter(([, entry]) => Object.values(entry).some(Boolean) || entries.length > 1);
  writeJson(fileOf(tree.root), describe(tree, kept, versionToWrite(tree)), `${tree.root}/package.json`);
}

/** The record of what is in node_modules, which tells a later install where each package came from. */
function writeInstalled(tree, locations) {
  if (!fs.existsSync(`${tree.root}/node_modules`)) return;
  const entries = [...tree.entries].filter(([location]) => location !== "" && locations.has(location));
  writeJson(`${tree.root}/node_modules/.package-lock.json`, describe(tree, entries));
}

module.exports = { read, write, writeInstalled };
