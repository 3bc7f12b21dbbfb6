// Finds the file that a specifier names, by the rules of `require` or of `import`.

const path = require("path");
const { coded } = require("internal/errors");

const files = native.bindings.fs;

const BUILTINS = new Set(
  `assert assert/strict buffer child_process console constants crypto diagnostics_channel events fs fs/promises http https module os path
  path/posix path/win32 perf_hooks process punycode querystring readline readline/promises stream stream/consumers
  stream/promises stream/web string_decoder timers timers/promises tty url util util/types vm zlib
  async_hooks dgram dns dns/promises domain net v8 worker_threads`.split(/\s+/),
);
const PREFIX_ONLY = new Set(["test"]);
/** Node has these and we do not. They load, since packages import them for paths that they never take. */
const ABSENT = new Set("cluster http2 inspector repl tls trace_events wasi".split(" "));
const EXTENSIONS = [".js", ".json", ".node", ".ts", ".cts", ".mts"];

/** The library's name for a built-in module, or undefined. */
function builtinName(specifier) {
  const prefixed = specifier.startsWith("node:");
  const name = prefixed ? specifier.slice(5) : specifier;
  return BUILTINS.has(name) || ABSENT.has(name) || (prefixed && PREFIX_ONLY.has(name)) ? name : undefined;
}

const loadBuiltin = (name) => (ABSENT.has(name) ? require("internal/absent").moduleFor(name) : require(name));

const isFile = (file) => files.kind(file) === "file";
const isDirectory = (file) => files.kind(file) === "directory";
const isRelative = (specifier) => /^(\/|\.\.?(\/|$))/.test(specifier);

function readText(file) {
  try {
    return files.readFile(file, true).replace(/^\uFEFF/, "");
  } catch (code) {
    throw require("internal/errors").systemError(code, "open", file);
  }
}

function readJson(file) {
  const text = readText(file);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw require("internal/stack").setMessage(error, `${file}: ${error.message}`);
  }
}

const manifests = new Map();

function manifestIn(directory) {
  const file = path.join(directory, "package.json");
  if (!manifests.has(file) && isFile(file)) manifests.set(file, readJson(file));
  return manifests.get(file);
}

function* ancestors(directory) {
  for (let at = directory; ; at = path.dirname(at)) {
    yield at;
    if (at === "/") return;
  }
}

/** The nearest package at or above a directory. */
function scopeOf(directory) {
  for (const root of ancestors(directory)) {
    if (path.basename(root) === "node_modules") break;
    const manifest = manifestIn(root);
    if (manifest) return { root, manifest };
  }
  return undefined;
}

const searchPaths = (directory) =>
  [...ancestors(directory)]
    .filter((at) => path.basename(at) !== "node_modules")
    .map((at) => path.join(at, "node_modules"));

/** "module", "commonjs", "json", or undefined when only the file's syntax can tell. */
function formatOf(file) {
  if (/\.m[jt]s$/.test(file)) return "module";
  if (/\.c[jt]s$/.test(file)) return "commonjs";
  if (file.endsWith(".json")) return "json";
  return scopeOf(path.dirname(file))?.manifest.type;
}

function withExtension(file) {
  if (isFile(file)) return file;
  const extensions = new Set([...Object.keys(require.ifLoaded("module")?._extensions ?? {}), ...EXTENSIONS]);
  // TypeScript's convention is to import `./a.js` and mean `./a.ts`.
  return [...Array.from(extensions, (extension) => file + extension), file.replace(/js$/, "ts")].find(isFile);
}

function entryOf(directory) {
  const main = manifestIn(directory)?.main;
  const target = typeof main === "string" ? path.resolve(directory, main) : undefined;
  return (target && (withExtension(target) ?? withExtension(`${target}/index`))) ?? withExtension(`${directory}/index`);
}

const fileOrDirectory = (target) => withExtension(target) ?? (isDirectory(target) ? entryOf(target) : undefined);

/** @param {string | string[]} condition "require" or "import" beside Node's own, or a whole list */
function chooseTarget(target, star, condition) {
  const active = Array.isArray(condition) ? condition : ["node", "module-sync", condition];
  if (typeof target === "string") return target.replaceAll("*", star);
  if (target === null) return null;
  const choices = Array.isArray(target)
    ? target
    : Object.entries(target).flatMap(([key, value]) => (key === "default" || active.includes(key) ? [value] : []));
  for (const choice of choices) {
    const chosen = chooseTarget(choice, star, condition);
    if (chosen !== undefined) return chosen;
  }
  return undefined;
}

/** Looks a subpath up in an `exports` or `imports` map. */
function matchMap(map, subpath, condition) {
  if (Object.hasOwn(map, subpath)) return chooseTarget(map[subpath], "*", condition);
  const [best] = Object.keys(map)
    .map((key) => [key, ...key.split("*")])
    .filter(
      ([key, head, tail]) =>
        tail !== undefined && subpath.length >= key.length && subpath.startsWith(head) && subpath.endsWith(tail),
    )
    .sort((a, b) => b[1].length - a[1].length || b[0].length - a[0].length);
  return best && chooseTarget(map[best[0]], subpath.slice(best[1].length, subpath.length - best[2].length), condition);
}

function exported(root, { exports }, subpath, condition) {
  const isMap = typeof exports === "object" && Object.keys(exports)[0]?.startsWith(".");
  const target = matchMap(isMap ? exports : { ".": exports }, subpath, condition);
  if (typeof target === "string") return [path.join(root, target)].find(isFile);
  const what =
    subpath === "." ? 'No "exports" main defined' : `Package subpath '${subpath}' is not defined by "exports"`;
  throw coded(Error, "ERR_PACKAGE_PATH_NOT_EXPORTED", `${what} in ${root}/package.json`);
}

const globalPaths = () =>
  (require("process").env.NODE_PATH ?? "")
    .split(":")
    .filter(Boolean)
    .map((entry) => path.resolve(entry));

function findPackageFile(specifier, directory, condition, folders = searchPaths(directory)) {
  const scope = scopeOf(directory);
  if (specifier.startsWith("#")) {
    const target = matchMap(scope?.manifest.imports ?? {}, specifier, condition);
    if (typeof target === "string") return find(target, scope.root, condition);
    throw coded(TypeError, "ERR_PACKAGE_IMPORT_NOT_DEFINED", `Package import specifier "${specifier}" is not defined`);
  }
  const [, name, rest] = /^((?:@[^/]*\/)?[^/]*)(.*)$/s.exec(specifier);
  if (scope?.manifest.name === name && scope.manifest.exports)
    return exported(scope.root, scope.manifest, `.${rest}`, condition);
  for (const modules of [...folders, ...globalPaths()]) {
    const root = path.join(modules, name);
    const manifest = manifestIn(root);
    if (manifest?.exports) return exported(root, manifest, `.${rest}`, condition);
    const found = fileOrDirectory(root + rest);
    if (found !== undefined) return found;
  }
  return undefined;
}

/**
 * The real path of the module, or undefined.
 * @param {"require" | "import"} condition
 * @param {string[]} [folders] where to look for packages, if not above `directory`
 */
function find(specifier, directory, condition, folders) {
  let found;
  if (!isRelative(specifier)) found = findPackageFile(specifier, directory, condition, folders);
  else if (/(^|\/)\.{0,2}$/.test(specifier)) found = entryOf(path.resolve(directory, specifier));
  else found = fileOrDirectory(path.resolve(directory, specifier));
  return found?.startsWith("/dev/") ? found : found && files.realpath(found);
}

/** The JavaScript of a source file. */
function sourceOf(file) {
  const text = readText(file).replace(/^#!/, "//");
  return /\.[cm]?ts$/.test(file) ? require("internal/typescript").strip(text, file) : text;
}

module.exports = {
  ABSENT,
  BUILTINS,
  builtinName,
  exported,
  find,
  formatOf,
  globalPaths,
  isDirectory,
  isFile,
  isRelative,
  loadBuiltin,
  manifestIn,
  matchMap,
  scopeOf,
  readJson,
  searchPaths,
  sourceOf,
};
