// Stands in for the package unrs-resolver, a native addon without which Jest 30 cannot find any module.

const path = require("path");
const { unavailable } = require("internal/errors");
const {
  exported,
  isDirectory,
  isFile,
  isRelative,
  manifestIn,
  matchMap,
  scopeOf,
  searchPaths,
} = require("internal/resolve");

const DEFAULTS = {
  conditionNames: [],
  extensions: [".js", ".json", ".node"],
  mainFields: ["main"],
  mainFiles: ["index"],
  modules: ["node_modules"],
  roots: [],
  symlinks: true,
};
const LACKING = ["alias", "aliasFields", "extensionAlias", "fallback", "fullySpecified", "restrictions", "tsconfig"];

function firstOf(items, find) {
  for (const item of [items].flat()) {
    const found = find(item);
    if (found !== undefined) return found;
  }
  return undefined;
}

class ResolverFactory {
  #options;

  constructor(options = {}) {
    for (const name of LACKING)
      if (options[name]) throw unavailable(`The option ${name} of the native addon unrs-resolver`);
    this.#options = Object.fromEntries(Object.entries(DEFAULTS).map(([name, usual]) => [name, options[name] ?? usual]));
  }

  cloneWithOptions(options) {
    return new ResolverFactory(options);
  }

  // Nothing is kept that could be cleared.
  clearCache() {}

  #file = (base) => ["", ...this.#options.extensions].map((extension) => base + extension).find(isFile);
  #index = (folder) => firstOf(this.#options.mainFiles, (name) => this.#file(`${folder}/${name}`));

  #place(target) {
    const file = target.endsWith("/") ? undefined : this.#file(target);
    if (file !== undefined || !isDirectory(target)) return file;
    const mains = [this.#options.mainFields].flat().map((field) => manifestIn(target)?.[field]);
    const paths = mains.filter((main) => typeof main === "string").map((main) => path.resolve(target, main));
    return firstOf(paths, (main) => this.#file(main) ?? this.#index(main)) ?? this.#index(target);
  }

  #find(directory, request) {
    const { conditionNames, modules, roots } = this.#options;
    if (isRelative(request)) {
      const slash = /(^|\/)\.{0,2}$/.test(request) ? "/" : "";
      const rooted = request.startsWith("/") ? roots.map((root) => path.join(root, request)) : [];
      return firstOf([path.resolve(directory, request) + slash, ...rooted], (target) => this.#place(target));
    }
    const scope = scopeOf(directory);
    if (request.startsWith("#")) {
      const target = matchMap(scope?.manifest.imports ?? {}, request, conditionNames);
      return typeof target === "string" ? this.#find(scope.root, target) : undefined;
    }
    const [, name, rest] = /^((?:@[^/]*\/)?[^/]*)(.*)$/s.exec(request);
    if (scope?.manifest.name === name && scope.manifest.exports)
      return exported(scope.root, scope.manifest, `.${rest}`, conditionNames);
    const above = (folder) =>
      path.isAbsolute(folder) ? folder : searchPaths(directory).map((at) => path.join(at, "..", folder));
    return firstOf([modules].flat().flatMap(above).filter(isDirectory), (folder) => {
      const [root, manifest] = [path.join(folder, name), manifestIn(path.join(folder, name))];
      return manifest?.exports ? exported(root, manifest, `.${rest}`, conditionNames) : this.#place(root + rest);
    });
  }

  sync(directory, request) {
    try {
      const found = this.#find(path.resolve(directory), request);
      if (found === undefined) return { error: `Cannot find module '${request}'` };
      return { path: this.#options.symlinks ? require("fs").realpathSync(found) : path.normalize(found) };
    } catch (error) {
      return { error: error.message };
    }
  }

  async async(directory, request) {
    return this.sync(directory, request);
  }
}

module.exports = { ResolverFactory, sync: (directory, request) => new ResolverFactory().sync(directory, request) };
