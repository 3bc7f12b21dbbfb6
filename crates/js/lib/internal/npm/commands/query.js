// The small commands that tell of the registry, the project or the settings.

const fs = require("fs");
const { userFile } = require("internal/npm/config");
const { requireManifest } = require("internal/npm/manifest");
const output = require("internal/npm/output");

const sourcesFor = (npm) => new (require("internal/npm/sources").Sources)(npm);

async function view(npm, [text = requireManifest(npm.root).name, ...fields]) {
  const { name, fetchSpec, registry } = require("vendor/npm-package-arg")(text);
  if (!registry) throw output.usage("view [<pkg>[@<version>]] [<field>...]");
  const sources = sourcesFor(npm);
  const document = await sources.document(name);
  const { versions, readme, ...general } = document;
  const all = { ...general, versions: Object.keys(versions), ...sources.pick(document, fetchSpec) };
  const value = require("internal/npm/commands/pkg").get(fields.includes("readme") ? { ...all, readme } : all, fields);
  if (npm.config.json) return output.json(value);
  output.print(typeof value === "string" ? value : require("util").inspect(value, { depth: 4, maxArrayLength: null }));
}

async function outdated(npm, names) {
  const { Tree } = require("internal/npm/tree");
  const tree = new Tree(npm.root, npm.config).readDisk().readProject();
  const sources = sourcesFor(npm);
  const rows = [];
  for (const edge of tree.edges("").values()) {
    const given = tree.specOf(edge);
    const spec = given.subSpec ?? given;
    if (!spec.registry || (names.length > 0 && !names.includes(edge.name))) continue;
    const document = await sources.versions(spec.name);
    const location = tree.find("", edge.name);
    const [wanted, latest] = [spec.fetchSpec, "latest"].map((range) => sources.pick(document, range).version);
    const { version: current } = tree.packageAt(location);
    if (current !== wanted || wanted !== latest) rows.push([edge.name, { current, wanted, latest, location }]);
  }
  if (npm.config.json) output.json(Object.fromEntries(rows));
  else if (rows.length > 0) {
    const cells = rows.map(([name, row]) => [
      name,
      row.current ?? "MISSING",
      row.wanted,
      row.latest,
      row.location ?? "-",
    ]);
    const table = [["Package", "Current", "Wanted", "Latest", "Location"], ...cells];
    const widths = table[0].map((_, column) => Math.max(...table.map((row) => row[column].length)));
    for (const row of table)
      output.print(
        row
          .map((cell, column) => cell.padEnd(widths[column]))
          .join("  ")
          .trimEnd(),
      );
  }
  return Number(rows.length > 0);
}

const isSecret = (key) => /(^|:)_/.test(key);

function get({ config, globalPrefix }, keys) {
  const all = { ...config, prefix: globalPrefix };
  if (keys.some(isSecret))
    throw new output.NpmError(undefined, "That option is protected, and cannot be retrieved in this way");
  if (keys.length === 1) return output.print(`${all[keys[0]]}`);
  const shown = (keys.length > 0 ? keys : Object.keys(all).sort()).filter((key) => !isSecret(key));
  if (config.json) return output.json(Object.fromEntries(shown.map((key) => [key, all[key]])));
  for (const key of shown) output.print(`${key}=${all[key]}`);
}

/** A value that is undefined is removed. */
function store({ config }, changes) {
  const file = userFile(config);
  const ini = require("vendor/ini");
  const before = fs.existsSync(file) ? ini.parse(fs.readFileSync(file, "utf8")) : {};
  const kept = Object.entries({ ...before, ...Object.fromEntries(changes) }).filter(([, value]) => value !== undefined);
  fs.writeFileSync(file, ini.stringify(Object.fromEntries(kept)), { mode: 0o600 });
}

function set(npm, args) {
  const pairs =
    args.length === 2 && !args[0].includes("=") ? [args] : args.map((arg) => /^([^=]+)=(.*)$/s.exec(arg)?.slice(1));
  if (pairs.length === 0 || pairs.includes(undefined)) throw output.usage("config set <key>=<value>...");
  store(npm, pairs);
}

function config(npm, [action, ...args]) {
  if (action === "set") return set(npm, args);
  if (["get", "list", "ls"].includes(action)) return get(npm, args);
  if (["delete", "rm", "del"].includes(action))
    return store(
      npm,
      args.map((key) => [key, undefined]),
    );
  throw output.usage("config (get [<key>...] | set <key>=<value>... | delete <key>... | list)");
}

module.exports = {
  config,
  get,
  outdated,
  prefix: (npm) => output.print(npm.config.global ? npm.globalPrefix : npm.root),
  root: (npm) => output.print(`${npm.root}/node_modules`),
  set,
  view,
};
