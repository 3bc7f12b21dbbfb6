// Runs what the command line asked for, then the event loop.

const loop = require("internal/loop");
let launch;

/** Modules that `node -e` offers without `require`. */
const EVAL_GLOBALS =
  "assert async_hooks buffer child_process crypto dgram dns events fs http https net os path perf_hooks querystring readline stream string_decoder timers url util v8 vm worker_threads zlib";

const cjs = () => require("module");

let evalModule;
const owner = () => (evalModule ??= cjs()._forScript(launch.name));
const evalGlobals = {
  module: owner,
  exports: () => owner().exports,
  require: () => cjs()._makeRequire(owner()),
  __filename: () => launch.name,
  __dirname: () => ".",
  ...Object.fromEntries(EVAL_GLOBALS.split(" ").map((id) => [id, () => require(id)])),
};
const webCrypto = Object.getOwnPropertyDescriptor(globalThis, "crypto");
for (const key in evalGlobals) require.lazy(globalThis, key, evalGlobals[key], false);

/** Removing them from the saved engine costs less than adding them to it. */
function removeEvalGlobals() {
  for (const key in evalGlobals) delete globalThis[key];
  Object.defineProperty(globalThis, "crypto", webCrypto);
}

function runScript(source, name) {
  let script;
  loop.addSource(name, source);
  try {
    script = native.compile(source, name);
  } catch (error) {
    if (launch.inputType === "commonjs" || !require("internal/esm").isModuleSyntax(error, source)) throw error;
    return runModuleText(source);
  }
  const result = script();
  if (launch.print) require("console").log(result);
}

function runModuleText(source) {
  if (launch.print) {
    throw require("internal/errors").coded(Error, "ERR_EVAL_ESM_CANNOT_PRINT", "--print cannot be used with ESM input");
  }
  require("internal/esm").runMainText(source);
}

/** js-exec runs a script as the body of an async function, with `fs` and `require` at hand. */
function runBody(source, name) {
  const main = cjs()._forScript(name);
  const prefix = "(async function (exports, module, __filename, __dirname) {";
  loop.addSource(name, source, prefix.length);
  let body;
  try {
    body = native.compile(`${prefix}${source.replace(/^#!/, "//")}\n})`, name)();
  } catch (error) {
    if (!require("internal/esm").isModuleSyntax(error, source)) throw error;
    return require("internal/esm").runMainText(source, launch.file);
  }
  body.call(main.exports, main.exports, main, main.filename, main.path).catch(loop.uncaught);
}

function runJsExec() {
  const name = launch.file ?? "[eval]";
  require.lazy(globalThis, "require", () => cjs()._makeRequire(cjs()._forScript(name)), false);
  require("fs").readFileBuffer = (path) => new Uint8Array(require("fs").readFileSync(path)).buffer;
  require.lazy(globalThis, "fs", () => require("fs"), false);
  if (launch.file !== undefined && /\.([cm]?ts|[cm]js)$/.test(launch.file)) return cjs().runMain(launch.file);
  let source = launch.source ?? require("fs").readFileSync(launch.file, "utf8");
  if (launch.stripTypes) source = require("internal/typescript").strip(source, name);
  if (launch.inputType === "module") require("internal/esm").runMainText(source, launch.file);
  else runBody(source, name);
}

function runWorker() {
  if (launch.file !== undefined) return cjs().runMain(launch.file);
  if (launch.url !== undefined) return runModuleText(`import ${JSON.stringify(launch.url)};`);
  runScript(launch.source, launch.name);
}

function runEntry() {
  if (launch.command === "worker") return runWorker();
  if (launch.command === "js-exec") return runJsExec();
  if (launch.command !== "node") return void require("internal/npm/cli").main(launch);
  if (launch.test) return require("internal/test/files").run();
  if (launch.check) return cjs()._checkSyntax(launch.file, launch.source);
  if (launch.source === undefined) return cjs().runMain(launch.file);
  const source = launch.stripTypes ? require("internal/typescript").strip(launch.source, launch.name) : launch.source;
  if (launch.inputType === "module") runModuleText(source);
  else runScript(source, launch.name);
}

Object.assign(native, {
  importFor: (specifier, parent) => require.ifLoaded("internal/context")?.importFor(specifier, parent),
  resolve: (specifier, parent) => require("internal/esm").resolve(specifier, parent),
  load: (url) => require("internal/esm").load(url),
});

function start() {
  if (launch.functions.length > 0) require("internal/host_functions").install(launch.functions);
  if (launch.bootstrap !== undefined) native.compile(launch.bootstrap, "[bootstrap]")();
  for (const path of launch.envFiles) require("process").loadEnvFile(path);
  cjs()._preloadModules(launch.requires);
  if (launch.imports.length === 0) runEntry();
  else require("internal/esm").preload(launch.imports).then(runEntry).catch(loop.uncaught);
}

/** The host leaves out the fields that are empty, false or undefined. */
const LISTS = ["args", "execArgv", "requires", "imports", "envFiles", "testPatterns", "functions"];
const DEFAULTS = { __proto__: null, ...Object.fromEntries(LISTS.map((key) => [key, []])) };

/** Gives the exit status, unless the run ends sooner through `native.exit`. */
module.exports = (given) => {
  launch = native.launch = Object.setPrototypeOf(given, DEFAULTS);
  if (launch.command === "worker") require("internal/worker/child");
  const { command, source, test, check, inputType } = launch;
  if ((command !== "node" && command !== "worker") || source === undefined || test || check || inputType === "module")
    removeEvalGlobals();
  return loop.run(start);
};
