// Real Python packages, for the tests that run them.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./fixtures.mjs";

export const VERSION = /\d+\.\d+/.exec(readFileSync(join(ROOT, "crates/python/build/version.txt"), "utf8"))[0];

/** The folder of the pinned wheels, which pip fetches once. */
export function wheels() {
  const list = join(ROOT, "tests/support/wheels.txt");
  const folder = join(
    ROOT,
    "target",
    `wheels-${createHash("sha256").update(readFileSync(list)).digest("hex").slice(0, 16)}`,
  );
  if (!existsSync(folder)) {
    const options = [
      "--only-binary=:all:",
      "--platform=manylinux2014_x86_64",
      `--python-version=${VERSION}`,
      "--no-deps",
    ];
    const draft = `${folder}.${process.pid}`;
    const program = process.platform === "win32" ? "python" : "python3";
    execFileSync(program, ["-m", "pip", "download", "--quiet", ...options, "-r", list, "--dest", draft]);
    // Another test file may have been quicker.
    if (!existsSync(folder)) renameSync(draft, folder);
  }
  return folder;
}
