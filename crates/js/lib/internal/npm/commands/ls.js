// npm ls: what is installed, and what is wrong with it.

const path = require("path");
const parseSpec = require("vendor/npm-package-arg");
const { omitted } = require("internal/npm/config");
const lockfile = require("internal/npm/lockfile");
const { byName } = require("internal/npm/manifest");
const output = require("internal/npm/output");
const { chosenWorkspaces } = require("internal/npm/project");
const { Tree, isInstalled, nameAt, parentOf } = require("internal/npm/tree");

/** @typedef {{ name: string, location?: string, edge?: object, label: string, problem?: string, children: Row[] }} Row */

function describe(tree, { edge, name, location }, isRepeat) {
  if (location === undefined) {
    const label = `UNMET ${edge.optional ? "OPTIONAL " : ""}DEPENDENCY ${name}@${edge.spec}`;
    const { name: owner = path.basename(edge.from || tree.root), version = "" } = tree.entries.get(edge.from);
    return {
      label,
      problem: edge.optional ? undefined : `missing: ${name}@${edge.spec}, required by ${owner}@${version}`,
    };
  }
  const { version = "", name: real = name } = tree.packageAt(location);
  const { link, resolved } = tree.entries.get(location);
  const id = `${name}@${real === name || link ? "" : `npm:${real}@`}${version}`;
  const fault = edge === undefined ? "extraneous" : tree.isMet(edge) ? undefined : "invalid";
  const note = fault === "invalid" ? `invalid: "${edge.spec}" from ${edge.from || "the root project"}` : fault;
  const label = [id, isRepeat && "deduped", note, link && `-> ./${resolved}`].filter(Boolean).join(" ");
  return { label, problem: fault && `${fault}: ${id} ${tree.folderOf(location)}` };
}

/** Breadth first, so that a package's dependencies are shown where it is nearest the root. @returns {Row} */
function rowsOf(npm, tree, deepest) {
  const kinds = [...omitted(npm.config)];
  const chosen = chosenWorkspaces(npm)?.map(({ name }) => name);
  const needed = tree.reachable();
  const top = { location: "", depth: -1, children: [] };
  const [pending, seen] = [[top], new Set()];
  for (const row of pending) {
    const from = tree.target(row.location);
    const edges = [...tree.edges(from).values()].filter((edge) => !kinds.some((kind) => edge[kind]));
    const strays = [...tree.entries.keys()].filter((at) => !needed.has(at) && isInstalled(at) && parentOf(at) === from);
    const items = [
      ...edges.map((edge) => ({ edge, name: edge.name, location: tree.find(from, edge.name) })),
      ...strays.map((location) => ({ name: nameAt(location), location })),
    ];
    for (const item of items.sort((a, b) => byName(a.name, b.name))) {
      if (row === top && chosen && !chosen.includes(item.name)) continue;
      const isRepeat = seen.has(item.location);
      const child = { ...item, ...describe(tree, item, isRepeat), isRepeat, depth: row.depth + 1, children: [] };
      row.children.push(child);
      if (item.location === undefined || isRepeat) continue;
      seen.add(item.location);
      if (child.depth < deepest || item.edge?.workspace) pending.push(child);
    }
  }
  return top;
}

function keepMatches(row, matches) {
  row.children = row.children.filter((child) => keepMatches(child, matches));
  return row.children.length > 0 || (row.name !== undefined && matches(row));
}

const draw = ({ children }, indent = "") =>
  children.flatMap((child, index) => {
    const isLast = index === children.length - 1;
    const line = `${indent}${isLast ? "└" : "├"}─${child.children.length > 0 ? "┬" : "─"} ${child.label}`;
    return [line, ...draw(child, indent + (isLast ? "  " : "│ "))];
  });

const everyRow = (row) => [row, ...row.children.flatMap(everyRow)];

function toJson(tree, { children }) {
  const fields = ({ location, edge, problem, isRepeat }) => {
    const problems = problem && [problem];
    if (location === undefined) return problem ? { required: edge.spec, missing: true, problems } : {};
    const { link, resolved } = tree.entries.get(location);
    const { version } = tree.packageAt(location);
    const source = link
      ? `file:${path.relative(path.dirname(tree.folderOf(location)), tree.folderOf(resolved))}`
      : resolved;
    return isRepeat
      ? { version }
      : { version, resolved: source, overridden: false, extraneous: !edge || undefined, problems };
  };
  const entries = children.map((child) => [child.name, { ...fields(child), dependencies: toJson(tree, child) }]);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

function ls(npm, args) {
  const { config, root } = npm;
  const tree = new Tree(root, config);
  if (!config["package-lock-only"] || !lockfile.read(tree)) tree.readDisk();
  const topLevel = [...tree.entries.keys()].filter((at) => isInstalled(at) && parentOf(at) === "");
  const everything = { dependencies: Object.fromEntries(topLevel.map((at) => [nameAt(at), "*"])) };
  tree.readProject(new Map(config.global ? [[root, everything]] : []));
  const top = rowsOf(npm, tree, Number(config.depth ?? (config.all || args.length > 0 ? Infinity : 0)));
  const filters = args.map((text) => parseSpec(text)).map(({ name, rawSpec }) => ({ from: "", name, spec: rawSpec }));
  const isAsked = ({ name, location }) =>
    location && filters.some((edge) => edge.name === name && tree.accepts(edge, tree.entries.get(location)));
  if (args.length > 0) keepMatches(top, isAsked);
  const problems = [...new Set(everyRow(top).flatMap(({ problem }) => problem ?? []))];
  const { name, version } = tree.manifest;
  if (config.json) {
    output.json({
      version,
      name,
      problems: problems.length > 0 ? problems : undefined,
      dependencies: toJson(tree, top),
    });
  } else if (config.parseable) {
    output.print(
      [
        ...new Set(everyRow(top).flatMap(({ location }) => (location === undefined ? [] : tree.folderOf(location)))),
      ].join("\n"),
    );
  } else {
    const lines = top.children.length > 0 ? draw(top) : ["└── (empty)"];
    output.print([name ? `${name}@${version ?? ""} ${root}` : root, ...lines, ""].join("\n"));
  }
  if (problems.some((problem) => !problem.startsWith("extraneous")))
    throw new output.NpmError("ELSPROBLEMS", problems.join("\n"));
  return Number(args.length > 0 && top.children.length === 0);
}

module.exports = { ls };
