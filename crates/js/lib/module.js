// CommonJS.

const path = require("path");
const loop = require("internal/loop");
const resolver = require("internal/resolve");
const { coded, invalidValue, unavailable, validateString } = require("internal/errors");

const WRAPPER = "(function (exports, require, module, __filename, __dirname) {";
const esm = () => require("internal/esm");
let mainModule;

function Module(id = "", parent = undefined) {
  this.id = id;
  this.path = path.dirname(id);
  this.exports = {};
  this.filename = null;
  this.loaded = false;
  this.children = [];
  require.define(this, { parent });
  parent?.children?.push(this);
}

function setFilename(owner, filename) {
  owner.filename = filename;
  owner.path = path.dirname(filename);
  owner.paths = resolver.searchPaths(owner.path);
}

function compile(source, filename) {
  loop.addSource(filename, source, WRAPPER.length);
  return native.compile(`${WRAPPER}${source}\n})`, filename)();
}

/** The function of a CommonJS file, or undefined if it is an ES module. */
function compileUnlessModule(filename, source) {
  const format = resolver.formatOf(filename);
  if (format === "module") return undefined;
  try {
    return compile(source, filename);
  } catch (error) {
    if (!esm().isModuleSyntax(error, source)) throw error;
    if (format !== "commonjs" || filename.endsWith(".ts")) return undefined;
    throw require("internal/stack").setMessage(error, "Cannot use import, export or top-level await outside a module");
  }
}

function execute(owner, body) {
  body.call(owner.exports, owner.exports, Module._makeRequire(owner), owner, owner.filename, owner.path);
}

/** Enters a module in the cache and runs `fill`. One that fails is forgotten. */
function instantiate(filename, parent, fill) {
  const entry = new Module(filename, parent);
  setFilename(entry, filename);
  Module._cache[filename] = entry;
  try {
    fill(entry);
    entry.loaded = true;
  } finally {
    if (!entry.loaded) delete Module._cache[filename];
  }
  return entry.exports;
}

function notFound(request, parent) {
  const requireStack = [];
  for (let at = parent; at; at = at.parent) requireStack.push(at.filename);
  const trail = requireStack.length > 0 ? `\nRequire stack:\n- ${requireStack.join("\n- ")}` : "";
  return Object.assign(new Error(`Cannot find module '${request}'${trail}`), {
    code: "MODULE_NOT_FOUND",
    requireStack,
  });
}

Object.assign(Module, {
  Module,
  builtinModules: [...resolver.BUILTINS],
  isBuiltin: (name) => resolver.builtinName(name) !== undefined,
  _cache: Object.create(null),
  _nodeModulePaths: resolver.searchPaths,

  _extensions: {
    ".js"(owner, filename) {
      const source = resolver.sourceOf(filename);
      const body = compileUnlessModule(filename, source);
      if (body === undefined) owner.exports = esm().requireModule(filename, source);
      else execute(owner, body);
    },
    ".json"(owner, filename) {
      owner.exports = resolver.readJson(filename);
    },
    ".node"(_owner, filename) {
      throw unavailable(`The native addon ${filename}`);
    },
  },

  _resolveFilename(request, parent, _isMain, options) {
    if (Module.isBuiltin(request)) return request;
    if (request.startsWith("node:"))
      throw coded(Error, "ERR_UNKNOWN_BUILTIN_MODULE", `No such built-in module: ${request}`);
    for (const directory of options?.paths ?? [parent?.path ?? "."]) {
      const found = resolver.find(request, path.resolve(directory), "require");
      if (found !== undefined) return found;
    }
    throw notFound(request, parent);
  },

  _load(request, parent) {
    const builtin = resolver.builtinName(request);
    if (builtin !== undefined) return resolver.loadBuiltin(builtin);
    const filename = Module._resolveFilename(request, parent);
    const cached = Module._cache[filename];
    if (cached !== undefined) return cached.exports;
    const load = Module._extensions[path.extname(filename)] ?? Module._extensions[".js"];
    return instantiate(filename, parent, (entry) => load(entry, filename));
  },

  /** For `import`: the exports of a CommonJS file, boxed, or undefined if it is an ES module. */
  _loadForImport(filename, source) {
    if (filename in Module._cache) return Module._cache[filename];
    const body = compileUnlessModule(filename, source);
    return body && { exports: instantiate(filename, undefined, (entry) => execute(entry, body)) };
  },

  _makeRequire(owner) {
    const load = (id) => owner.require(id);
    load.resolve = (request, options) => Module._resolveFilename(request, owner, false, options);
    load.resolve.paths = (request) => (Module.isBuiltin(request) ? null : owner.paths);
    Object.defineProperty(load, "name", { value: "require" });
    return Object.assign(load, { main: mainModule, extensions: Module._extensions, cache: Module._cache });
  },

  /** The module that code without a file of its own runs as. */
  _forScript(name) {
    const owner = new Module(name);
    setFilename(owner, path.resolve(name));
    return owner;
  },

  _checkSyntax(file, text) {
    const filename = file === undefined ? path.resolve("[stdin]") : Module._resolveFilename(path.resolve(file));
    const source = text ?? resolver.sourceOf(filename);
    if (compileUnlessModule(filename, source) === undefined) esm().checkSyntax(filename, source);
  },

  createRequire(from) {
    const filename = String(from).startsWith("file:") ? require("url").fileURLToPath(from) : from;
    if (typeof filename !== "string" || !path.isAbsolute(filename)) {
      throw invalidValue("filename", from, "must be a file URL object, file URL string, or absolute path string");
    }
    return Module._makeRequire(Module._forScript(filename.endsWith("/") ? `${filename}noop.js` : filename));
  },

  runMain(file) {
    const filename = Module._resolveFilename(path.resolve(file));
    if (filename.endsWith(".json")) return void Module._load(filename);
    const source = resolver.sourceOf(filename);
    const body = compileUnlessModule(filename, source);
    if (body === undefined) return esm().runMainText(source, filename);
    instantiate(filename, null, (entry) => {
      entry.id = ".";
      mainModule = entry;
      execute(entry, body);
    });
  },
});

Module.prototype.require = function (id) {
  validateString(id, "id");
  if (id === "") throw invalidValue("id", id, "must be a non-empty string");
  return Module._load(id, this);
};

Module.prototype._compile = function (source, filename) {
  setFilename(this, filename);
  execute(this, compile(source, filename));
};

module.exports = Module;
