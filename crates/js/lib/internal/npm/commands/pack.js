// npm pack.

const { createHash } = require("crypto");
const fs = require("fs");
const path = require("path");
const packlist = require("vendor/npm-packlist");
const { binsOf, byName, idOf, requireManifest, withCommands } = require("internal/npm/manifest");
const output = require("internal/npm/output");
const { chosenFolders } = require("internal/npm/project");
const { runHooks } = require("internal/npm/scripts");
const { Sources, integrityOf } = require("internal/npm/sources");
const tar = require("internal/npm/tar");
const { Tree } = require("internal/npm/tree");

/** A package as npm-packlist wants it, which follows the edges to find bundled dependencies. */
function describe(tree, location, manifest = requireManifest(tree.folderOf(location))) {
  const get = (name) => {
    const found = tree.find(tree.target(location), name);
    const edge = tree.edges(tree.target(location)).get(name);
    return edge && { ...edge, to: found && describe(tree, found) };
  };
  const { bundleDependencies } = tree.packageAt(location);
  const node = { path: tree.folderOf(location), isProjectRoot: location === "", edgesOut: { get } };
  return Object.assign(node, { target: node, package: { ...manifest, bin: binsOf(manifest), bundleDependencies } });
}

async function packFolder(npm, folder) {
  const options = { quiet: npm.config.json };
  await runHooks(npm, folder, requireManifest(folder), ["prepack", "prepare"], options);
  const manifest = withCommands(folder, requireManifest(folder));
  if (!idOf(manifest)) throw new output.NpmError(undefined, "Invalid package, must have name and version");
  const tree = new Tree(folder, npm.config);
  if (manifest.bundleDependencies ?? manifest.bundledDependencies) tree.readDisk();
  const isWorkspace = folder.startsWith(`${npm.root}/`);
  const names = await packlist(
    describe(tree.readProject(), "", manifest),
    isWorkspace ? { prefix: npm.root, workspaces: [folder] } : {},
  );
  const commands = Object.values(binsOf(manifest));
  const files = names.map((given) => {
    const [name, file] = [path.normalize(given), path.join(folder, given)];
    return {
      name,
      mode: commands.includes(name) || fs.statSync(file).mode & 0o100 ? 0o755 : 0o644,
      data: fs.readFileSync(file),
    };
  });
  await runHooks(npm, folder, manifest, ["postpack"], options);
  return tar.pack(files);
}

async function packSpec(npm, text) {
  const spec = require("vendor/npm-package-arg")(text);
  if (spec.type === "directory") return packFolder(npm, spec.fetchSpec);
  const sources = new Sources(npm);
  const manifest = await sources.manifest(spec);
  return sources.tarball(manifest.name, manifest);
}

function summarize(packed) {
  const { name, version } = tar.manifestOf(packed);
  const files = [...tar.filesOf(packed)].map(({ name, mode, data }) => ({ path: name, size: data.length, mode }));
  const isShouted = ({ path }) => /^[A-Z]/.test(path);
  const bundled = files.map((file) => /^node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(file.path)?.[1]);
  return {
    id: `${name}@${version}`,
    name,
    version,
    size: packed.length,
    unpackedSize: files.reduce((sum, { size }) => sum + size, 0),
    shasum: createHash("sha1").update(packed).digest("hex"),
    integrity: integrityOf(packed),
    filename: `${name}-${version}.tgz`.replace(/^@/, "").replaceAll("/", "-"),
    files: files.sort((a, b) => isShouted(b) - isShouted(a) || byName(a.path, b.path)),
    entryCount: files.length,
    bundled: [...new Set(bundled.filter(Boolean))],
  };
}

function sizeText(size, space = " ") {
  if (size < 1000) return `${size}${space}B`;
  return size < 1e6 ? `${(size / 1e3).toFixed(1)}${space}kB` : `${(size / 1e6).toFixed(1)}${space}MB`;
}

const notice = (summary) => `
📦  ${summary.id}
Tarball Contents
${summary.files.map((file) => `${sizeText(file.size, "")} ${file.path}`).join("\n")}
Tarball Details
name: ${summary.name}
version: ${summary.version}
filename: ${summary.filename}
package size: ${sizeText(summary.size)}
unpacked size: ${sizeText(summary.unpackedSize)}
shasum: ${summary.shasum}
integrity: ${summary.integrity.slice(0, 20)}[...]${summary.integrity.slice(80)}
total files: ${summary.entryCount}
`;

async function pack(npm, args) {
  const { config } = npm;
  const summaries = [];
  for (const given of args.length > 0 ? args : chosenFolders(npm)) {
    const packed = await (args.length > 0 ? packSpec : packFolder)(npm, given);
    const summary = summarize(packed);
    summaries.push(summary);
    if (!config["dry-run"]) fs.writeFileSync(path.resolve(config["pack-destination"] ?? ".", summary.filename), packed);
    if (config.json) continue;
    output.log("notice", notice(summary));
    output.print(summary.filename);
  }
  if (config.json) output.json(summaries);
}

module.exports = { pack };
