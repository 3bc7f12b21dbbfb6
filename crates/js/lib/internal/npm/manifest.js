// package.json, and other JSON files that people also edit.

const fs = require("fs");
const path = require("path");
const { isDirectory, isFile } = require("internal/resolve");
const { NpmError } = require("internal/npm/output");

/** The file's value, or undefined if there is no file. */
function readJson(file) {
  if (!fs.existsSync(file)) return undefined;
  try {
    return JSON.parse(fs.readFileSync(file, "utf8").replace(/^\uFEFF/, ""));
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new NpmError("EJSONPARSE", `Invalid ${file}: ${error.message}`);
  }
}

/** Keeps the indentation and line ends of the file, or else of `model`. */
function writeJson(file, value, model = file) {
  const source = [file, model].find(fs.existsSync);
  const before = source === undefined ? "{}" : fs.readFileSync(source, "utf8").replace(/^\uFEFF/, "");
  const isCompact = source === file && !/^\s*\{\}\s*$/.test(before);
  const layout = /^\s*[{[](\r?\n)+([ \t]*)/.exec(before) ?? (isCompact ? undefined : ["", "\n", "  "]);
  const text = layout
    ? `${JSON.stringify(value, null, layout[2])}\n`.replaceAll("\n", layout[1])
    : JSON.stringify(value);
  if (source === file && text === before) return;
  const target = source === file ? fs.realpathSync(file) : file;
  const draft = `${target}.${require("process").pid}.tmp`;
  try {
    fs.writeFileSync(draft, text);
    if (source === file) fs.chmodSync(draft, fs.statSync(target).mode);
    fs.renameSync(draft, target);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

const readManifest = (folder) => readJson(path.join(folder, "package.json"));
const writeManifest = (folder, manifest) => writeJson(path.join(folder, "package.json"), manifest);

function requireManifest(folder) {
  const manifest = readManifest(folder);
  if (manifest !== undefined) return manifest;
  const cause = `ENOENT: no such file or directory, open '${path.join(folder, "package.json")}'`;
  throw new NpmError("ENOENT", `Could not read package.json: Error: ${cause}`, 254);
}

const idOf = ({ name, version }) => (name && version ? `${name}@${version}` : undefined);

/** Each command's name, and its file. Neither can lead out of its folder. @returns {Record<string, string>} */
function binsOf({ name, bin }) {
  const inside = (file) => path.join("/", file.replaceAll("\\", "/")).slice(1);
  const given = Array.isArray(bin) ? bin.map((file) => [file, file]) : Object.entries(Object(bin));
  const pairs = (typeof bin === "string" ? [[name ?? "", bin]] : given).filter(([, file]) => typeof file === "string");
  const safe = pairs.map(([command, file]) => [path.basename(inside(command.replaceAll(":", "/"))), inside(file)]);
  return Object.fromEntries(safe.filter(([command, file]) => command && file));
}

/** Without `bin`, each file in `directories.bin` is a command. */
function withCommands(folder, manifest) {
  if (manifest?.bin || typeof manifest?.directories?.bin !== "string") return manifest;
  const directory = path.join(folder, path.join("/", manifest.directories.bin));
  if (!isDirectory(directory)) return manifest;
  const names = fs.readdirSync(directory, { recursive: true }).filter((name) => !/(^|\/)\./.test(name));
  const files = names.map((name) => path.join(directory, name)).filter(isFile);
  return { ...manifest, bin: files.map((file) => path.relative(folder, file)) };
}

const byName = (a, b) => a.localeCompare(b, "en");
const sorted = (record) => Object.fromEntries(Object.entries(record).sort(([a], [b]) => byName(a, b)));

module.exports = {
  binsOf,
  byName,
  idOf,
  readJson,
  readManifest,
  requireManifest,
  sorted,
  withCommands,
  writeJson,
  writeManifest,
};
