// npm pkg: reads and changes fields of package.json.

const { requireManifest, writeManifest } = require("internal/npm/manifest");
const output = require("internal/npm/output");
const { chosenFolders, chosenWorkspaces } = require("internal/npm/project");

const USAGE = "pkg (get [<key>...] | set <key>=<value>... | delete <key>...)";
const APPEND = Symbol("append");

/** `a.b[0][c.d][]`: brackets hold an index, a key with dots in it, or nothing to append. */
function keysOf(query) {
  const keys = [...query.matchAll(/\[([^\]]*)\]|[^.[]+/g)].map(([whole, inner]) =>
    inner === "" ? APPEND : (inner ?? whole),
  );
  if (keys.length === 0 || keys.includes("__proto__")) throw output.usage(USAGE);
  return keys;
}

/** Each match with its full name. A key that is applied to an array is applied to each of its items. */
function select(value, keys, name = "") {
  if (value === undefined) return [];
  if (keys.length === 0) return [[name, value]];
  const [key, ...rest] = keys;
  if (key === APPEND)
    throw new output.NpmError("EINVALIDSYNTAX", "Empty brackets are not valid syntax for retrieving values.");
  if (!Array.isArray(value))
    return select(Object.hasOwn(Object(value), key) ? value[key] : undefined, rest, name ? `${name}.${key}` : key);
  if (/^\d+$/.test(key)) return select(value[key], rest, `${name}[${key}]`);
  return value.flatMap((item, index) => select(item, keys, `${name}[${index}]`));
}

/** One query with one match gives the value itself. */
function get(manifest, queries) {
  if (queries.length === 0) return manifest;
  const found = queries.map((query) => {
    const matches = select(manifest, keysOf(query));
    return matches.length === 1 && !matches[0][0].includes("[") ? [[query, matches[0][1]]] : matches;
  });
  return queries.length === 1 && found[0].length === 1 ? found[0][0][1] : Object.fromEntries(found.flat());
}

function set(holder, [key, ...rest], value) {
  const place = key === APPEND ? holder.length : key;
  if (typeof holder !== "object" || holder === null || place === undefined) {
    throw new output.NpmError("EOVERRIDEVALUE", "The property already exists and is not an Array or Object.");
  }
  if (rest.length === 0) holder[place] = value;
  else {
    if (!Object.hasOwn(holder, place)) holder[place] = rest[0] === APPEND || /^\d+$/.test(rest[0]) ? [] : {};
    set(holder[place], rest, value);
  }
}

const EDITS = {
  set(manifest, assignment, config) {
    const [, query, text] = /^([^=]+)=(.+)$/s.exec(assignment) ?? [];
    if (query === undefined) throw output.usage(USAGE);
    try {
      set(manifest, keysOf(query), config.json ? JSON.parse(text) : text);
    } catch (error) {
      throw error instanceof SyntaxError ? new output.NpmError("EJSONPARSE", error.message) : error;
    }
  },
  delete(manifest, query) {
    const keys = keysOf(query);
    for (const [, holder] of select(manifest, keys.slice(0, -1))) {
      if (Array.isArray(holder) && /^\d+$/.test(keys.at(-1))) holder.splice(Number(keys.at(-1)), 1);
      else delete holder?.[keys.at(-1)];
    }
  },
};

function pkg(npm, [action, ...args]) {
  const folders = chosenFolders(npm);
  if (action === "get") {
    const results = folders.map(requireManifest).map((manifest) => [manifest.name, get(manifest, args)]);
    return output.json(chosenWorkspaces(npm) ? Object.fromEntries(results) : results[0][1]);
  }
  if (!Object.hasOwn(EDITS, action) || args.length === 0) throw output.usage(USAGE);
  for (const folder of folders) {
    const manifest = requireManifest(folder);
    for (const arg of args) EDITS[action](manifest, arg, npm.config);
    writeManifest(folder, manifest);
  }
}

module.exports = { get, pkg };
