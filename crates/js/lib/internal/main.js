// Runs what the command line asked for, then the event loop.

const loop = require("internal/loop");
const { launch } = native;

/** Modules that `node -e` offers without `require`. */
const EVAL_GLOBALS =
  "assert buffer child_process events fs http https os path perf_hooks querystring readline stream string_decoder timers url util vm zlib";

const cjs = () => require("module");

function runScript(source, name) {
  let main;
  const owner = () => (main ??= cjs()._forScript(name));
  require.lazy(globalThis, "module", owner, false);
  require.lazy(globalThis, "exports", () => owner().exports, false);
  require.lazy(globalThis, "require", () => cjs()._makeRequire(owner()), false);
  require.lazy(globalThis, "crypto", () => require("crypto"), false);
  require.define(globalThis, { __filename: name, __dirname: "." });
  for (const id of EVAL_GLOBALS.split(" ")) require.lazy(globalThis, id, () => require(id), false);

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
  const owner = cjs()._forScript(name);
  const prefix = "(async function (exports, module, __filename, __dirname) {";
  loop.addSource(name, source, prefix.length);
  let body;
  try {
    body = native.compile(`${prefix}${source.replace(/^#!/, "//")}\n})`, name)();
  } catch (error) {
    if (!require("internal/esm").isModuleSyntax(error, source)) throw error;
    return require("internal/esm").runMainText(source, launch.file);
  }
  body.call(owner.exports, owner.exports, owner, owner.filename, owner.path).catch(loop.uncaught);
}

function runJsExec() {
  const name = launch.file ?? "[eval]";
  require.lazy(globalThis, "require", () => cjs()._makeRequire(cjs()._forScript(name)), false);
  require.lazy(globalThis, "fs", () => require("fs"), false);
  if (launch.file !== undefined && /\.([cm]?ts|[cm]js)$/.test(launch.file)) return cjs().runMain(launch.file);
  let source = launch.source ?? require("fs").readFileSync(launch.file, "utf8");
  if (launch.stripTypes) source = require("internal/typescript").strip(source, name);
  if (launch.inputType === "module") require("internal/esm").runMainText(source, launch.file);
  else runBody(source, name);
}

function runEntry() {
  if (launch.command === "js-exec") return runJsExec();
  if (launch.test) return require("internal/test/files").run();
  if (launch.check) return cjs()._checkSyntax(launch.file, launch.source);
  if (launch.source === undefined) return cjs().runMain(launch.file);
  const source = launch.stripTypes ? require("internal/typescript").strip(launch.source, launch.name) : launch.source;
  if (launch.inputType === "module") runModuleText(source);
  else runScript(source, launch.name);
}

Object.assign(native, {
  resolve: (specifier, parent) => require("internal/esm").resolve(specifier, parent),
  load: (url) => require("internal/esm").load(url),
});

loop.run(() => {
  if (launch.functions.length > 0) require("internal/host_functions").install(launch.functions);
  if (launch.bootstrap !== undefined) native.compile(launch.bootstrap, "[bootstrap]")();
  for (const path of launch.envFiles) require("process").loadEnvFile(path);
  for (const id of launch.requires) cjs()._forScript("[preload]").require(id);
  if (launch.imports.length === 0) runEntry();
  else require("internal/esm").preload(launch.imports).then(runEntry).catch(loop.uncaught);
});
