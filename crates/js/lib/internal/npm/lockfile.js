// package-lock.json: versions 1 to 3 are read, and version 3 is written.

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

function describe(tree, entries) {
  const { name = path.basename(tree.root), version } = tree.manifest;
  return ordered({ name, version, lockfileVersion: 3, requires: true, packages: Object.fromEntries(entries) });
}

function write(tree) {
  const hides = ({ resolved }) => tree.config["omit-lockfile-registry-resolved"] && /^https?:.*\/-\//.test(resolved);
  const entries = [...tree.entries].map(([at, entry]) => [
    at,
    hides(entry) ? { ...entry, resolved: undefined } : entry,
  ]);
  const kept = entries.filter(([, entry]) => Object.values(entry).some(Boolean) || entries.length > 1);
  writeJson(fileOf(tree.root), describe(tree, kept), `${tree.root}/package.json`);
}

/** The record of what is in node_modules, which tells a later install where each package came from. */
function writeInstalled(tree, locations) {
  if (!fs.existsSync(`${tree.root}/node_modules`)) return;
  const entries = [...tree.entries].filter(([location]) => location !== "" && locations.has(location));
  writeJson(`${tree.root}/node_modules/.package-lock.json`, describe(tree, entries));
}

module.exports = { fileOf, read, write, writeInstalled };
