const { invalidType, validateString } = require("internal/errors");

const cwd = () => require.ifLoaded("process")?.cwd?.() ?? native.bindings.process.cwd();

/**
 * The path functions for one system.
 * @param {{ sep: string, delimiter: string, separators: RegExp, root: RegExp, tidyRoot: (root: string) => string }} system
 */
function create({ sep, delimiter, separators, root: rootPattern, tidyRoot }) {
  const isSeparator = (character) => character === "/" || character === sep;
  const rootOf = (path) => rootPattern.exec(path)[0];
  const isRooted = (root) => isSeparator(root[0]) || isSeparator(root.at(-1));
  const isAbsolute = (path) => {
    validateString(path, "path");
    return isRooted(rootOf(path));
  };

  function segments(path, root) {
    const kept = [];
    for (const part of path.slice(root.length).split(separators)) {
      if (part === "" || part === ".") continue;
      if (part !== "..") kept.push(part);
      else if (kept.length > 0 && kept.at(-1) !== "..") kept.pop();
      else if (!isRooted(root)) kept.push(part);
    }
    return kept;
  }

  function normalize(path) {
    validateString(path, "path");
    const root = rootOf(path);
    const body = segments(path, root).join(sep) || (isRooted(root) ? "" : ".");
    // On Windows a relative path must not come to look as if it named a drive.
    const guard = sep !== "/" && root === "" && /^[a-z]:|:([\\/]|$)/i.test(body) ? `.${sep}` : "";
    return guard + tidyRoot(root) + body + (body !== "" && isSeparator(path.at(-1)) ? sep : "");
  }

  /** The last path that names a drive or share decides it, and paths on another are passed over. */
  function resolve(...paths) {
    let [device, tail, rooted] = ["", "", false];
    for (let i = paths.length - 1; i >= -1 && !(rooted && (device !== "" || sep === "/")); i--) {
      const part = i < 0 ? cwd() : paths[i];
      if (typeof part !== "string") validateString(part, `paths[${i}]`);
      const root = rootOf(part);
      const own = root.length > 1 ? tidyRoot(root).replace(/\\$/, "") : "";
      if (own !== "" && device !== "" && own.toLowerCase() !== device.toLowerCase()) continue;
      device ||= own;
      if (!rooted) [tail, rooted] = [part.slice(root.length) + sep + tail, isRooted(root)];
    }
    return (
      device +
        (rooted ? sep : "") +
        segments(tail, "")
          .filter((part) => !rooted || part !== "..")
          .join(sep) || "."
    );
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
      const parts = paths.filter((path) => path !== "");
      const joined = parts.join(sep);
      // Only the first part can begin the name of a share.
      return normalize(sep === "/" || /^[\\/]{2}[^\\/]/.test(parts[0]) ? joined : joined.replace(/^[\\/]+/, sep));
    },
    relative(from, to) {
      validateString(from, "from");
      validateString(to, "to");
      const [source, target] = [resolve(from), resolve(to)];
      const [up, down] = [source, target].map((path) => path.split(sep).filter(Boolean));
      const same = (a, b) => (sep === "/" ? a === b : a.toLowerCase() === b?.toLowerCase());
      let shared = 0;
      while (shared < up.length && same(up[shared], down[shared])) shared++;
      // There is no way from one drive or server to another.
      if (sep !== "/" && shared === 0 && up.length > 0 && down.length > 0) return target;
      return [...up.slice(shared).fill(".."), ...down.slice(shared)].join(sep);
    },
    toNamespacedPath(path) {
      if (sep === "/" || typeof path !== "string" || path === "") return path;
      const whole = resolve(path);
      if (/^\\\\[^?.]/.test(whole)) return `\\\\?\\UNC\\${whole.slice(2)}`;
      return /^[a-z]:\\/i.test(whole) ? `\\\\?\\${whole}` : whole.length > 2 ? whole : path;
    },
    dirname(path) {
      const { dir } = parse(path);
      return sep === "/" && dir === "/" && /^\/\/[^/]/.test(path) ? "//" : dir || ".";
    },
    basename(path, suffix) {
      if (suffix !== undefined) validateString(suffix, "suffix");
      const { base: found, root } = parse(path);
      const base = found === "" && isSeparator(root[0]) ? (root.split(separators).findLast(Boolean) ?? "") : found;
      if (suffix === path) return "";
      return suffix && suffix !== base && base.endsWith(suffix) ? base.slice(0, -suffix.length) : base;
    },
    matchesGlob(path, pattern) {
      validateString(path, "path");
      validateString(pattern, "pattern");
      const options = { windowsPathsNoEscape: true, nonegate: true, nocomment: true, optimizationLevel: 2 };
      return require("vendor/minimatch").minimatch(path, pattern, {
        ...options,
        platform: sep === "/" ? "linux" : "win32",
      });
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

const posix = create({ sep: "/", delimiter: ":", separators: "/", root: /^\/?/, tidyRoot: (root) => root });
Object.assign(posix, { posix, _makeLong: posix.toNamespacedPath });
require.lazy(posix, "win32", () => {
  const root = /^(?:[\\/]{2}[^\\/]+[\\/]+[^\\/]+[\\/]?|[a-zA-Z]:[\\/]?|[\\/]?)/;
  const tidyRoot = (text) =>
    /^[\\/]{2}/.test(text)
      ? `\\\\${text
          .split(/[\\/]+/)
          .filter(Boolean)
          .join("\\")}\\`
      : text.replace("/", "\\");
  const win32 = create({ sep: "\\", delimiter: ";", separators: /[\\/]/, root, tidyRoot });
  return Object.assign(win32, { posix, win32, _makeLong: win32.toNamespacedPath });
});

module.exports = posix;
