// CommonJS.

const path = require("path");
const loop = require("internal/loop");
const resolver = require("internal/resolve");
const { addUnavailable, coded, invalidValue, unavailable, validateString } = require("internal/errors");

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
  return body.call(owner.exports, owner.exports, Module._makeRequire(owner), owner, owner.filename, owner.path);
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
  builtinModules: [...resolver.BUILTINS, ...resolver.ABSENT].sort(),
  isBuiltin: (name) => resolver.builtinName(name) !== undefined,
  _cache: Object.create(null),
  _pathCache: Object.create(null),
  _nodeModulePaths: (directory) => resolver.searchPaths(path.resolve(directory)),
  wrapper: [WRAPPER, "\n});"],
  wrap: (source) => Module.wrapper.join(source),
  // NODE_PATH is read at each search, and built-in modules are not copied for `import` until they are imported.
  _initPaths() {},
  syncBuiltinESMExports() {},
  // Source maps are never loaded.
  findSourceMap: () => undefined,

  _extensions: {
    // Through `_compile`, which tools that transform source replace.
    ".js": (owner, filename) => owner._compile(resolver.sourceOf(filename), filename),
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
    const own = parent?.filename ? path.dirname(parent.filename) : ".";
    for (const directory of options?.paths ?? [own]) {
      const found = resolver.find(
        request,
        path.resolve(directory),
        "require",
        options?.paths ? undefined : parent?.paths,
      );
      if (found !== undefined) return found;
    }
    throw notFound(request, parent);
  },

  _findPath(request, folders) {
    const places = resolver.isRelative(request) ? folders : ["/"];
    return places.map((place) => resolver.find(request, place, "require", folders)).find(Boolean) ?? false;
  },

  _resolveLookupPaths(request, parent) {
    if (Module.isBuiltin(request)) return null;
    return /^\.\.?(\/|$)/.test(request)
      ? [path.dirname(parent?.filename ?? ".")]
      : [...(parent?.paths ?? []), ...Module.globalPaths];
  },

  _load(request, parent) {
    const builtin = resolver.builtinName(request);
    if (builtin !== undefined) return resolver.loadBuiltin(builtin);
    const filename = Module._resolveFilename(request, parent);
    const cached = Module._cache[filename];
    if (cached !== undefined) return cached.exports;
    return instantiate(filename, parent, (entry) => entry.load(filename));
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
    load.resolve.paths = (request) => Module._resolveLookupPaths(request, owner);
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

  _preloadModules(requests = []) {
    for (const request of requests) Module._forScript("[preload]").require(request);
  },

  runMain(file = require("process").argv[1]) {
    const filename = Module._resolveFilename(path.resolve(file));
    if (filename.endsWith(".json")) return void Module._load(filename);
    const adopt = (entry) => {
      entry.id = ".";
      mainModule = entry;
    };
    // A tool such as ts-node may have taken over this kind of file.
    if (isHooked(filename) && resolver.formatOf(filename) !== "module") {
      return void instantiate(filename, null, (entry) => adopt(entry) ?? entry.load(filename));
    }
    const source = resolver.sourceOf(filename);
    const body = compileUnlessModule(filename, source);
    if (body === undefined) return esm().runMainText(source, filename);
    instantiate(filename, null, (entry) => {
      adopt(entry);
      execute(entry, body);
    });
  },
});

const ownLoaders = Object.values(Module._extensions);
const isHooked = (filename) =>
  !ownLoaders.includes(Module._extensions[path.extname(filename)] ?? Module._extensions[".js"]);

Module.prototype.require = function (id) {
  validateString(id, "id");
  if (id === "") throw invalidValue("id", id, "must be a non-empty string");
  return Module._load(id, this);
};

Module.prototype.load = function (filename) {
  setFilename(this, filename);
  const [extension = ".js"] = Object.keys(Module._extensions)
    .filter((known) => filename.endsWith(known))
    .sort((a, b) => b.length - a.length);
  Module._extensions[extension](this, filename);
  this.loaded = true;
};

Module.prototype._compile = function (text, filename) {
  if (this.filename === null) setFilename(this, filename);
  if (filename.endsWith("/node_modules/unrs-resolver/index.js"))
    return void Object.assign(this.exports, require("internal/unrs_resolver"));
  const source = text.replace(/^#!/, "//");
  const body = compileUnlessModule(filename, source);
  if (body !== undefined) return execute(this, body);
  this.exports = esm().requireModule(filename, source);
};

require.lazy(Module, "globalPaths", resolver.globalPaths);
addUnavailable(Module, "module", "register SourceMap");

module.exports = Module;
