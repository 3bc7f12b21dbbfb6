const loop = require("internal/loop");
const { addUnavailable, coded, invalidType, unavailable, validateInteger, validateString } = require("internal/errors");
const { contexts, createContext: contextify, globalFor, importers } = require("internal/context");

const constants = Object.freeze({
  __proto__: null,
  USE_MAIN_CONTEXT_DEFAULT_LOADER: Symbol("vm_dynamic_import_main_context_default"),
  DONT_CONTEXTIFY: Symbol("vm_context_no_contextify"),
});

function validateObject(value, name) {
  if (typeof value !== "object" || value === null) throw invalidType(name, "of type object", value);
}

function optionsOf(options = {}) {
  if (typeof options !== "string") validateObject(options, "options");
  return typeof options === "string" ? { filename: options } : options;
}

function isContext(object) {
  validateObject(object, "object");
  return contexts.has(object);
}

function createContext(sandbox = {}, options = {}) {
  const isBare = sandbox === constants.DONT_CONTEXTIFY;
  const object = isBare ? {} : sandbox;
  if (options.codeGeneration?.strings === false) throw unavailable("The vm option codeGeneration.strings");
  if (!isContext(object)) contextify(object);
  return isBare ? contexts.get(object).global : object;
}

function checkContext(context, name = "contextifiedObject") {
  if (!isContext(context)) throw invalidType(name, "an vm.Context", context);
}

/** `shift` is the length of what was put before the caller's code. */
function compile(source, { filename, lineOffset = 0, importModuleDynamically }, owner, shift = 0) {
  validateString(filename, "options.filename");
  validateInteger(lineOffset, "options.lineOffset");
  if (typeof importModuleDynamically === "function") {
    importers.set(filename, (specifier) => importModuleDynamically(specifier, owner(), {}));
  }
  loop.addSource(filename, "\n".repeat(Math.max(lineOffset, 0)) + source, shift);
  return native.compile(source, filename, Math.max(lineOffset + 1, 1));
}

class Script {
  #source;
  #options;
  /** Code belongs to one context. This is what the constructor compiled, until it has run in one. */
  #unused;
  #byGlobal = new WeakMap();

  constructor(code, options) {
    this.#source = `${code}`;
    const given = optionsOf(options);
    this.#options = { ...given, filename: given.filename ?? "evalmachine.<anonymous>" };
    this.#unused = this.#compile();
    if (given.cachedData !== undefined) this.cachedDataRejected = true;
    this.sourceMapURL = /\/\/[#@] sourceMappingURL=(\S+)\s*$/.exec(
      this.#source.slice(this.#source.lastIndexOf("//# ")),
    )?.[1];
  }

  #compile() {
    return compile(this.#source, this.#options, () => this);
  }

  #run(global, options) {
    const { timeout } = optionsOf(options);
    if (timeout !== undefined) validateInteger(timeout, "options.timeout", 1, 2 ** 32 - 1);
    if (!this.#byGlobal.has(global)) this.#byGlobal.set(global, this.#unused ?? this.#compile());
    this.#unused = undefined;
    const code = this.#byGlobal.get(global);
    if (timeout === undefined) return code(global);
    const late = () =>
      coded(global.Error, "ERR_SCRIPT_EXECUTION_TIMEOUT", `Script execution timed out after ${timeout}ms`);
    return native.callWithin(timeout, () => code(global), late);
  }

  runInThisContext(options) {
    return this.#run(globalThis, options);
  }

  runInContext(context, options) {
    checkContext(context);
    return this.#run(globalFor(context, this.#source), options);
  }

  runInNewContext(sandbox, options) {
    return this.runInContext(createContext(sandbox, { codeGeneration: options?.contextCodeGeneration }), options);
  }

  /** No code is cached, so a script that is given this back reports it as rejected. */
  createCachedData() {
    return require("buffer").Buffer.alloc(0);
  }
}

function compileFunction(code, parameters = [], options = {}) {
  validateString(code, "code");
  const { parsingContext, contextExtensions = [], filename = "" } = optionsOf(options);
  if (parsingContext !== undefined) checkContext(parsingContext, "options.parsingContext");
  const scopes = contextExtensions.map((_, at) => `with (this[${at}]) `).join("");
  const prefix = `(function () { ${scopes}return function (${parameters.join(", ")}) {`;
  const source = `${prefix}${code.replace(/^#!/, "//")}\n}})`;
  const global = parsingContext && globalFor(parsingContext, code);
  const compiled = compile(
    source,
    { ...options, filename },
    () => compiled,
    prefix.length,
  )(global).call(contextExtensions);
  return compiled;
}

module.exports = {
  Script,
  compileFunction,
  constants,
  createContext,
  createScript: (code, options) => new Script(code, options),
  isContext,
  runInContext: (code, context, options) => new Script(code, options).runInContext(context, options),
  runInNewContext: (code, sandbox, options) => new Script(code, options).runInNewContext(sandbox, options),
  runInThisContext: (code, options) => new Script(code, options).runInThisContext(options),
};
addUnavailable(module.exports, "vm", "measureMemory");
