// What the project's scripts share.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));

/** The PYTHONPATH of the scripts in python-packages/build. */
export const PACKAGES_BUILD_PATH = ["wasm", "python"]
  .map((crate) => join(ROOT, "crates", crate, "build"))
  .join(delimiter);

/** @param {string} message @returns {never} */
export function fail(message) {
  console.error(message);
  process.exit(1);
}

/**
 * Runs a program in the project's root, and ends this script if it fails.
 * @param {string} program @param {string[]} args @param {import("node:child_process").SpawnSyncOptions} [options]
 */
export function run(program, args, options = {}) {
  const { status, error } = spawnSync(program, args, { cwd: ROOT, stdio: "inherit", ...options });
  if (status !== 0) fail(`${program} ${args.join(" ")} failed${error ? `: ${error.message}` : ""}`);
}

/** @param {string[]} args @param {import("node:child_process").SpawnSyncOptions} [options] */
export function npm(args, options = {}) {
  // On Windows npm is a batch file, which needs a shell.
  run("npm", args, { shell: process.platform === "win32", ...options });
}

/** Installs a folder's locked packages, unless that has been done for this lock file. @param {string} folder */
export function install(folder) {
  const stamp = join(folder, "node_modules", ".installed");
  const lock = createHash("sha256")
    .update(readFileSync(join(folder, "package-lock.json")))
    .digest("hex");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === lock) return;
  // No dependency needs its install script, and our own `prepare` would start this build again.
  npm(["ci", "--ignore-scripts", "--include=dev", "--no-audit", "--no-fund", "--loglevel=error"], { cwd: folder });
  writeFileSync(stamp, lock);
}

/** Installs and compiles the Koishi plugin. The package must be built. */
export function buildPlugin() {
  const cwd = join(ROOT, "koishi-plugin");
  install(cwd);
  npm(["run", "build", "--silent"], { cwd });
}

/** @param {string} program */
export const exists = (program) => spawnSync(program, ["--version"], { stdio: "ignore" }).status === 0;

export const pythonProgram = () => (process.platform === "win32" && !exists("python3") ? "python" : "python3");
