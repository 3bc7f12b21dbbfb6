// npm version: sets the version, and in a git repository commits and tags it.

const { spawnSync } = require("child_process");
const fs = require("fs");
const process = require("process");
const semver = require("vendor/semver");
const { readJson, readManifest, requireManifest, writeJson, writeManifest } = require("internal/npm/manifest");
const output = require("internal/npm/output");
const { chosenFolders, chosenWorkspaces } = require("internal/npm/project");
const { runHooks } = require("internal/npm/scripts");

function git(cwd, ...args) {
  const { status, stdout, stderr, error } = spawnSync("git", args, { cwd, encoding: "utf8", maxBuffer: Infinity });
  if (status === 0) return stdout;
  throw (
    error ?? new output.NpmError(`${status}`, `command git ${args.join(" ")}\n${stdout}${stderr}`.trimEnd(), status)
  );
}

function nextVersion(folder, current, wanted, config) {
  const next =
    wanted === "from-git"
      ? semver.coerce(git(folder, "describe", "--tags", "--abbrev=0", "--match=*.*.*"), { includePrerelease: true })
          ?.version
      : (semver.clean(wanted, { loose: true }) ?? semver.inc(current, wanted, { loose: true }, config.preid));
  if (!next) throw new output.NpmError(undefined, `Invalid version: ${wanted}`);
  if (next === current && !config["allow-same-version"]) throw new output.NpmError(undefined, "Version not changed");
  return next;
}

/** Gives the names of the files that it changed. */
function record(folder, version) {
  writeManifest(folder, { ...requireManifest(folder), version });
  const locks = ["package-lock.json", "npm-shrinkwrap.json"].filter((name) => fs.existsSync(`${folder}/${name}`));
  for (const file of locks.map((name) => `${folder}/${name}`)) {
    const lock = { ...readJson(file), version };
    if (lock.packages?.[""]) lock.packages[""].version = version;
    writeJson(file, lock);
  }
  return ["package.json", ...locks];
}

async function bump(npm, folder, wanted, mayCommit) {
  const { config } = npm;
  const manifest = requireManifest(folder);
  const next = nextVersion(folder, manifest.version ?? "0.0.0", wanted, config);
  const tag = config["tag-version-prefix"] + next;
  const commits = mayCommit && config["git-tag-version"] && fs.existsSync(`${folder}/.git`);
  if (commits && !config.force && git(folder, "status", "--porcelain=v1", "-uno").trim() !== "") {
    throw new output.NpmError(undefined, "Git working directory not clean.");
  }
  const env = { npm_old_version: manifest.version ?? "0.0.0", npm_new_version: next };
  await runHooks(npm, folder, manifest, ["preversion"], { env });
  const files = record(folder, next);
  manifest.version = next;
  await runHooks(npm, folder, manifest, ["version"], { env });
  if (commits) {
    const message = config.message.replaceAll("%s", next);
    // A lock file may be ignored, and git then refuses it.
    for (const file of files) spawnSync("git", ["add", file], { cwd: folder });
    const flags = [
      ...(config["allow-same-version"] ? ["--allow-empty"] : []),
      ...(config["commit-hooks"] ? [] : ["-n"]),
    ];
    git(folder, "commit", ...flags, "-m", message);
    git(folder, "tag", ...(config["allow-same-version"] ? ["-f"] : []), "-m", message, tag);
  }
  await runHooks(npm, folder, manifest, ["postversion"], { env });
  output.print(tag);
}

async function version(npm, args) {
  if (args.length > 1) throw output.usage("version [<newversion> | major | minor | patch | prerelease | from-git]");
  const folders = chosenFolders(npm);
  if (args.length === 0) {
    const own = folders.map(readManifest).filter((manifest) => manifest?.name && manifest.version);
    const all = {
      ...Object.fromEntries(own.map((one) => [one.name, one.version])),
      npm: npm.version,
      ...process.versions,
    };
    return npm.config.json ? output.json(all) : output.print(require("util").inspect(all, { compact: false }));
  }
  if (chosenWorkspaces(npm) === undefined) return bump(npm, npm.root, args[0], true);
  for (const folder of folders) {
    output.print(requireManifest(folder).name);
    await bump(npm, folder, args[0], false);
  }
  return require("internal/npm/commands/install").prune(npm);
}

module.exports = { version };
