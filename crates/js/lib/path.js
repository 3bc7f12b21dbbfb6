const { invalidType, validateString } = require("internal/errors");

const cwd = () => native.bindings.process.cwd();

/**
 * The path functions for one system.
 * @param {{ sep: string, delimiter: string, separators: RegExp, root: RegExp }} system
 */
function create({ sep, delimiter, separators, root: rootPattern }) {
  const isSeparator = (character) => character === "/" || character === sep;
  const rootOf = (path) => rootPattern.exec(path)[0];
  const isAbsolute = (path) => {
    validateString(path, "path");
    return isSeparator(rootOf(path).at(-1));
  };

  function segments(path, root) {
    const kept = [];
    for (const part of path.slice(root.length).split(separators)) {
      if (part === "" || part === ".") continue;
      if (part !== "..") kept.push(part);
      else if (kept.length > 0 && kept.at(-1) !== "..") kept.pop();
      else if (!isSeparator(root.at(-1))) kept.push(part);
    }
    return kept;
  }

  function normalize(path) {
    validateString(path, "path");
    const root = rootOf(path);
    const body = segments(path, root).join(sep) || (isSeparator(root.at(-1)) ? "" : ".");
    return root.replaceAll("/", sep) + body + (body !== "" && isSeparator(path.at(-1)) ? sep : "");
  }

  function resolve(...paths) {
    let path = "";
    for (let i = paths.length - 1; i >= -1 && !isAbsolute(path); i--) {
      const part = i < 0 ? cwd() : paths[i];
      validateString(part, `paths[${i}]`);
      if (part !== "") path = part + sep + path;
    }
    const root = rootOf(path);
    return root.replaceAll("/", sep) + segments(path, root).join(sep);
  }

  function parse(path) {
    validateString(path, "path");
    const root = rootOf(path);
    let end = path.length;
    while (end > root.length && isSeparator(path[end - 1])) end--;
    let start = end;
    while (start > root.length && !isSeparator(path[start - 1])) start--;
    const base = path.slice(start, end);
    const dot = base === ".." ? -1 : base.lastIndexOf(".");
    const ext = dot > 0 ? base.slice(dot) : "";
    const dir = start > root.length ? path.slice(0, start - 1) : root;
    return { root, dir, base, ext, name: base.slice(0, base.length - ext.length) };
  }

  return {
    resolve,
    normalize,
    isAbsolute,
    join(...paths) {
      for (const path of paths) validateString(path, "path");
      return normalize(paths.filter((path) => path !== "").join(sep));
    },
    relative(from, to) {
      validateString(from, "from");
      validateString(to, "to");
      const [source, target] = [resolve(from), resolve(to)];
      if (rootOf(source).toLowerCase() !== rootOf(target).toLowerCase()) return target;
      const [up, down] = [source, target].map((path) => segments(path, rootOf(path)));
      const same = (a, b) => (sep === "/" ? a === b : a.toLowerCase() === b?.toLowerCase());
      let shared = 0;
      while (shared < up.length && same(up[shared], down[shared])) shared++;
      return [...up.slice(shared).fill(".."), ...down.slice(shared)].join(sep);
    },
    toNamespacedPath: (path) => path,
    dirname: (path) => parse(path).dir || ".",
    basename(path, suffix) {
      if (suffix !== undefined) validateString(suffix, "ext");
      const { base } = parse(path);
      if (suffix === path) return "";
      return suffix && suffix !== base && base.endsWith(suffix) ? base.slice(0, -suffix.length) : base;
    },
    extname: (path) => parse(path).ext,
    format(parts) {
      if (typeof parts !== "object" || parts === null) throw invalidType("pathObject", "of type object", parts);
      const dir = parts.dir || parts.root;
      const ext = parts.ext ? (parts.ext.startsWith(".") ? "" : ".") + parts.ext : "";
      const base = parts.base || (parts.name || "") + ext;
      return dir ? dir + (dir === parts.root ? "" : sep) + base : base;
    },
    parse,
    sep,
    delimiter,
  };
}

const posix = create({ sep: "/", delimiter: ":", separators: "/", root: /^\/?/ });
posix.posix = posix;
require.lazy(posix, "win32", () => {
  const root = /^(?:[\\/]{2}[^\\/]+[\\/][^\\/]+[\\/]|[a-zA-Z]:[\\/]?|[\\/]?)/;
  const win32 = create({ sep: "\\", delimiter: ";", separators: /[\\/]/, root });
  return Object.assign(win32, { posix, win32 });
});

module.exports = posix;
