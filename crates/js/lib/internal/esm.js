// ES modules. The engine links and evaluates them; this says where each is and what it holds. Their names are URLs.

const path = require("path");
const loop = require("internal/loop");
const resolver = require("internal/resolve");
const { coded } = require("internal/errors");
const { pathToHref, hrefToPath } = require("internal/file_url");

/** Text already read, or that has no file, by URL. */
const prepared = new Map();
let anonymous = 0;

const STATIC_SYNTAX = /(^|[;}\n])\s*(import\s*[\w${*"']|export\s*[\w{*])|\bimport\.meta\b|\bawait\s/;

/** Whether a script that failed to compile may be a module instead. */
const isModuleSyntax = (error, source) => error instanceof SyntaxError && STATIC_SYNTAX.test(source);

function resolveFile(specifier, parent) {
  const from = parent.startsWith("file:") ? hrefToPath(parent) : path.resolve(parent);
  const isUrl = specifier.startsWith("file:");
  const isPath = isUrl || resolver.isRelative(specifier);
  const [, bare, suffix] = isPath ? /^([^?#]*)(.*)$/s.exec(specifier) : [specifier, specifier, ""];
  const request = isUrl ? hrefToPath(bare) : isPath ? bare.replace(/(%[\da-f]{2})+/gi, decodeURIComponent) : bare;
  const target = path.resolve(path.dirname(from), request);
  // Only TypeScript may leave extensions out, as its compiler allows.
  const exact = isPath && !/\.[cm]?ts$/.test(from);
  if (exact && resolver.isDirectory(target)) {
    const message = `Directory import '${target}' is not supported resolving ES modules imported from ${from}`;
    throw coded(Error, "ERR_UNSUPPORTED_DIR_IMPORT", message);
  }
  const found = exact && !resolver.isFile(target) ? undefined : resolver.find(request, path.dirname(from), "import");
  if (found !== undefined) return pathToHref(found) + suffix;
  const what = isPath ? `module '${target}'` : `package '${/^(@[^/]*\/)?[^/]*/.exec(specifier)[0]}'`;
  throw coded(Error, "ERR_MODULE_NOT_FOUND", `Cannot find ${what} imported from ${from}`);
}

function resolve(specifier, parent) {
  const builtin = resolver.builtinName(specifier);
  if (builtin !== undefined) return `node:${builtin}`;
  if (prepared.has(specifier) || specifier.startsWith("data:")) return specifier;
  const scheme = /^([a-z][a-z\d+.-]*):/.exec(specifier)?.[1];
  if (scheme === "node") throw coded(Error, "ERR_UNKNOWN_BUILTIN_MODULE", `No such built-in module: ${specifier}`);
  if (scheme !== undefined && scheme !== "file") {
    throw coded(
      Error,
      "ERR_UNSUPPORTED_ESM_URL_SCHEME",
      `Only file, data and node URLs can be imported, not '${specifier}'`,
    );
  }
  return resolveFile(specifier, parent);
}

/** A module whose exports are the properties of a value. */
function facade(value, named) {
  const names = named && Object(value) === value ? Object.keys(value).filter((name) => name !== "default") : [];
  const bindings = names.map((name, i) => `const v${i} = value[${JSON.stringify(name)}];`);
  const exported = names.map((name, i) => `v${i} as ${JSON.stringify(name)}`);
  const source = `const { value } = import.meta; ${bindings.join("")} export { ${["value as default", ...exported]} };`;
  return { source, meta: { value } };
}

function fromSource(url, source) {
  loop.addSource(url, source);
  const meta = { resolve: (specifier) => resolveLoosely(specifier, url), url };
  if (!url.startsWith("file:")) return { source, meta };
  const filename = hrefToPath(url);
  return { source, meta: { dirname: path.dirname(filename), filename, ...meta } };
}

/** `import.meta.resolve` does not ask whether a relative path exists. */
const resolveLoosely = (specifier, parent) =>
  resolver.isRelative(specifier) ? new URL(specifier, parent).href : resolve(specifier, parent);

/** @returns {{ source: string, meta: object }} */
function load(url) {
  if (url.startsWith("node:")) return facade(resolver.loadBuiltin(url.slice(5)), true);
  if (prepared.has(url)) return fromSource(url, prepared.get(url));
  if (url.startsWith("data:")) {
    const [, type, data] = /^data:([^,]*),?(.*)$/s.exec(url);
    const text = type.endsWith(";base64") ? Buffer.from(data, "base64").toString() : decodeURIComponent(data);
    return type.startsWith("application/json") ? facade(JSON.parse(text), false) : fromSource(url, text);
  }
  const filename = hrefToPath(url);
  if (filename.endsWith(".json")) return facade(require("module")._load(filename), false);
  const source = resolver.sourceOf(filename);
  const commonJs = require("module")._loadForImport(filename, source);
  return commonJs === undefined ? fromSource(url, source) : facade(commonJs.exports, true);
}

/** Starts a module through a small importer, which calls `done` with its namespace once it has been evaluated. */
function evaluate(url, done) {
  const source = `import * as all from ${JSON.stringify(url)}; import.meta.done(all);`;
  return native.runModule(`node:internal/import/${++anonymous}`, { source, meta: { done } });
}

function runMainText(source, filename = path.resolve("[eval1]")) {
  const url = pathToHref(filename);
  prepared.set(url, source.replace(/^#!/, "//"));
  loop.awaitingMain = true;
  loop.startsInPoll = true;
  const finish = () => {
    loop.awaitingMain = false;
  };
  // From a promise job, as in Node: the module's own promise jobs then run before its ticks.
  Promise.resolve()
    .then(() => evaluate(url, finish))
    .catch((error) => {
      finish();
      loop.uncaught(explain(error));
    });
}

function explain(error) {
  if (
    error instanceof ReferenceError &&
    /^(require|module|exports|__filename|__dirname) is not defined$/.test(error.message)
  ) {
    const hint = error.message.startsWith("require") ? ", you can use import instead" : "";
    require("internal/stack").setMessage(error, `${error.message} in ES module scope${hint}`);
  }
  return error;
}

function requireModule(filename, source) {
  const url = pathToHref(filename);
  prepared.set(url, source);
  let namespace;
  const evaluation = evaluate(url, (all) => {
    namespace = all;
  });
  if (namespace !== undefined) return "module.exports" in namespace ? namespace["module.exports"] : namespace;
  evaluation.catch(() => {});
  const [state, reason] = native.promiseState(evaluation);
  if (state === "rejected") throw reason;
  const message = `require() cannot load ${filename}, which uses top-level await. Use import() instead.`;
  throw coded(Error, "ERR_REQUIRE_ASYNC_MODULE", message);
}

async function preload(specifiers) {
  for (const specifier of specifiers) await evaluate(resolve(specifier, "[import]"), () => {});
}

function checkSyntax(filename, source) {
  loop.addSource(filename, source);
  // Compiling a module loads what it imports, and a check must neither need nor run that.
  Object.assign(native, { resolve: () => "node:empty", load: () => ({ source: "", meta: {} }) });
  native.checkModule(filename, { source, meta: {} });
}

module.exports = { checkSyntax, isModuleSyntax, load, preload, requireModule, resolve, runMainText };
