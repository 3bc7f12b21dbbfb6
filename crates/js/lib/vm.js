// There is one global object here. A context is a scope over it, in which only the language's own globals are seen.

const { invalidType, unavailable } = require("internal/errors");

const STANDARD =
  /^(Object|Function|Array|Number|Boolean|String|Symbol|BigInt|Date|RegExp|Promise|Proxy|Reflect|JSON|Math|Intl|(Weak)?(Map|Set|Ref)|\w*Error|\w+\d+(Clamped)?Array|ArrayBuffer|DataView|parse(Int|Float)|is(NaN|Finite)|(en|de)codeURI(Component)?|NaN|Infinity|undefined|eval)$/;

/** For each context, the script that waits inside it for code to run. */
const contexts = new WeakMap();

function createContext(sandbox = {}) {
  if (contexts.has(sandbox)) return sandbox;
  const scope = new Proxy(sandbox, {
    // Names that the code declares, or assigns to, belong to the context.
    has: (target, name) =>
      name !== "eval" &&
      name !== "__code" &&
      (name in target || declared.has(name) || name === "globalThis" || (name in globalThis && !STANDARD.test(name))),
    get: (target, name) => (name === "globalThis" && !(name in target) ? target : target[name]),
  });
  const declared = new Set();
  const run = native.compile(
    "(function (__scope, __code) { with (__scope) return eval(__code); })",
    "evalmachine.<anonymous>",
  )();
  contexts.set(sandbox, (code) => {
    for (const [, name] of code.matchAll(/(?:\bvar\s+|(?:^|[;\n])\s*(?=[\w$]+\s*=[^=>]))([a-zA-Z_$][\w$]*)/g))
      declared.add(name);
    const functions = Array.from(code.matchAll(/^\s*(?:async\s+)?function\*?\s+([\w$]+)/gm), ([, name]) => name);
    const exported = functions.map((name) => `if (typeof ${name} === "function") this.${name} = ${name};`);
    return run.call(sandbox, scope, `${exported.join("")}void 0;${code}`);
  });
  return sandbox;
}

class Script {
  #code;
  #run;

  constructor(code, options) {
    this.#code = `${code}`;
    this.#run = native.compile(
      this.#code,
      (typeof options === "string" ? options : options?.filename) ?? "evalmachine.<anonymous>",
    );
  }

  runInThisContext(options) {
    return this.#check(options) ?? this.#run();
  }

  runInContext(context, options) {
    if (!contexts.has(context)) throw invalidType("contextifiedObject", "an vm.Context", context);
    return this.#check(options) ?? contexts.get(context)(this.#code);
  }

  runInNewContext(sandbox, options) {
    return this.runInContext(createContext(sandbox), options);
  }

  #check(options) {
    if (options?.timeout !== undefined) throw unavailable("The vm option timeout");
  }
}

module.exports = {
  Script,
  createContext,
  isContext: (object) => contexts.has(object),
  runInThisContext: (code, options) => new Script(code, options).runInThisContext(options),
  runInContext: (code, context, options) => new Script(code, options).runInContext(context, options),
  runInNewContext: (code, sandbox, options) => new Script(code, options).runInNewContext(sandbox, options),
  compileFunction: (code, parameters = []) => new Function(...parameters, code),
};
