// Builds the package: node scripts/build.mjs. CARGO_BUILD_TARGET and CARGO_TARGET_DIR are honoured.
import { copyFileSync, existsSync, renameSync } from "node:fs";
import { join, resolve } from "node:path";
import { exists, fail, install, pythonProgram, ROOT, run } from "./shared.mjs";

const windows = process.platform === "win32";

function requireTools() {
  const missing = [
    Number.parseInt(process.versions.node, 10) < 20 && `Node 20 or later (this is ${process.version})`,
    !exists("cargo") && "cargo: install Rust 1.95 or later with rustup",
    // Rust's MSVC toolchain brings its C compiler along, and not on the PATH.
    !windows && !process.env.CC && !exists("cc") && "cc: install a C compiler, such as gcc or clang",
    !exists(pythonProgram()) && "python3: install Python 3.9 or later, with pip",
  ].filter(Boolean);
  if (missing.length > 0) fail(`sunaba cannot be built without:\n${missing.map((line) => `  - ${line}`).join("\n")}`);
}

function buildAddon() {
  run("cargo", ["build", "--release", "--locked", "--workspace", "--exclude", "sunaba-fuzz"]);
  const { CARGO_TARGET_DIR = "target", CARGO_BUILD_TARGET = "" } = process.env;
  const built = ["libsunaba_node.so", "libsunaba_node.dylib", "sunaba_node.dll"]
    .map((name) => resolve(ROOT, CARGO_TARGET_DIR, CARGO_BUILD_TARGET, "release", name))
    .find(existsSync);
  if (!built) fail("cargo made no addon library");
  // Not in place: a running process may have the old file mapped.
  copyFileSync(built, join(ROOT, "new.node"));
  renameSync(join(ROOT, "new.node"), join(ROOT, "sunaba.node"));
}

requireTools();
install(ROOT);
buildAddon();
run(process.execPath, [join(ROOT, "scripts/build-guests.mjs")]);
// The optional packages hold a copy of the interpreter, so once they have been built they must follow it.
if (process.platform === "linux" && existsSync(join(ROOT, "python-packages/runtime"))) {
  run(process.execPath, [join(ROOT, "scripts/build-python-packages.mjs")]);
}
run(process.execPath, [join(ROOT, "scripts/notices.mjs")]);
run(process.execPath, [join(ROOT, "node_modules/typescript/bin/tsc")]);
