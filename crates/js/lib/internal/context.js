// The contexts of `vm`. guest/contexts.c makes each one's global object.

const loop = require("internal/loop");

/** The files that patch or stand in for the language's own objects, and so are loaded anew in each context. */
const PER_CONTEXT = /^internal\/(date|date_parse|engine_errors|intl\/.*|json_errors|realm|regexp_statics|sort|stack)$/;
/** The engine has these, but in Node they belong to the main context alone. */
const NOT_OF_THE_LANGUAGE = ["DOMException", "atob", "btoa", "performance", "queueMicrotask"];

/** `{ global, load }`, by the sandbox and by the global object. */
const contexts = new WeakMap();
/** The `importModuleDynamically` of scripts, by their file's name. */
const importers = new Map();
const extras = {};

function createContext(sandbox) {
  const [global, builtins] = native.createContext(sandbox);
  const load = require("internal/loader").createLoader(global, (name) =>
    PER_CONTEXT.test(name) ? undefined : require,
  );
  for (const name of NOT_OF_THE_LANGUAGE) delete builtins[name];
  load("internal/realm")(builtins);
  // V8's own console writes only to a debugger.
  const console = Object.fromEntries(Object.keys(require("console")).map((name) => [name, () => {}]));
  require.define(builtins, { console, ...extras });
  require.lazy(builtins, "Atomics", () => require("internal/worker/shared").Atomics, false);
  const context = { global, load };
  contexts.set(sandbox, context).set(global, context);
}

/** The global object of a context, made ready for `source`. */
function globalFor(sandbox, source) {
  const { global, load } = contexts.get(sandbox);
  if (loop.usesRegExpStatics(source)) load("internal/regexp_statics");
  return global;
}

function importFor(specifier, parent) {
  const importer = importers.get(parent);
  return importer && (async () => importer(specifier))().then((found) => found?.namespace ?? found);
}

function exposeCollector() {
  extras.gc = native.collectGarbage;
}

module.exports = { contexts, createContext, exposeCollector, globalFor, importFor, importers };
