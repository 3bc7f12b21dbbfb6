// Sandboxes and host folders that go away with their test.
import { spawnSync } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { createSandbox } from "sunaba";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** Runs `program` in a Node process of its own, where its effects on the host can be seen. */
export const inOwnProcess = (program, ...args) =>
  spawnSync(process.execPath, ["-e", program, ...args], { cwd: ROOT, encoding: "utf8" });

/** Why the tests of sunaba-python-packages are skipped, or false if they run. */
export function withoutPythonPackages() {
  const runs = process.env.SUNABA_REQUIRE_PYTHON_PACKAGES || existsSync(join(ROOT, "python-packages/runtime"));
  return !runs && 'sunaba-python-packages is not built: run "npm run build:python-packages"';
}

export async function sandbox(t, options) {
  const box = await createSandbox(options);
  t.after(() => box.close());
  return box;
}

/** A new host folder that holds `files`. */
export function folder(t, files = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "sunaba-test-")));
  // Hooks run in order, and Windows keeps a folder that is mounted. So this one waits for those that close sandboxes.
  t.after(() => t.after(() => rmSync(root, { recursive: true, force: true })));
  for (const [name, data] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), data);
  }
  return root;
}

/** The regular files below a host folder, as `folder` takes them. */
export function filesIn(root) {
  const paths = readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(
    paths.map((path) => [relative(root, path).replaceAll("\\", "/"), readFileSync(path, "utf8")]),
  );
}

/** What a script prints, with stderr mixed in. */
export async function output(box, script, options) {
  return (await box.exec(`exec 2>&1\n${script}`, options)).stdout.replace(/^bash: line \d+: /gm, "bash: ");
}

/** A sandbox that works in an overlay of a new host folder. */
export async function overlay(t, files, options) {
  const source = folder(t, files);
  const mounts = [{ source, target: "/m", mode: "overlay" }];
  return { source, mounts, box: await sandbox(t, { mounts, cwd: "/m", ...options }) };
}

/** A sandbox that works in a new host folder, and writes to it. */
export async function writable(t, files, options) {
  const source = folder(t, files);
  return { source, box: await sandbox(t, { mounts: [{ source, target: "/m", mode: "rw" }], cwd: "/m", ...options }) };
}

/** Random whole numbers below a bound, the same for each seed. */
export function seeded(seed) {
  let state = seed;
  return (bound) => {
    state = (Math.imul(state, 1103515245) + 12345) >>> 0;
    return (state >>> 8) % bound;
  };
}
