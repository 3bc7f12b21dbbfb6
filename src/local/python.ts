// The `python` option.
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { PythonParams } from "../../protocol";
import { binaryPath, packagePath, platformName, resolve as resolveModule } from "../addon";
import * as check from "../check";
import type { PythonOptions } from "../types";
import type { CheckedMount } from "./mounts";

export const python = check.switchOr(
  check.options({ packages: check.string, index: check.packageSource, bundled: check.boolean }),
);

export function packagesMount(folder: string): CheckedMount {
  return { source: resolve(folder), target: "/usr/lib/python3/dist-packages", mode: "ro" };
}

const BUNDLE = "sunaba-python-packages";
let bundle: { runtime?: string } | undefined;

/** The runtime of sunaba-python-packages: built in this checkout, or installed whole or by platform. */
function findBundle(): string | undefined {
  const runtimeOf = (manifest?: string) => manifest && join(dirname(manifest), "runtime");
  const isThere = (folder?: string) => folder !== undefined && existsSync(join(folder, "fingerprint.txt"));
  const manifest = resolveModule(`${BUNDLE}/package.json`);
  const found =
    [packagePath("python-packages", "runtime"), runtimeOf(manifest)].find(isThere) ??
    (manifest && runtimeOf(resolveModule(`${BUNDLE}-${platformName()}/package.json`, manifest)));
  if (!found) return undefined;
  const fingerprint = (folder: string) => isThere(folder) && readFileSync(join(folder, "fingerprint.txt"), "utf8");
  if (fingerprint(found) === fingerprint(binaryPath("runtime", "python"))) return found;
  process.emitWarning(
    `${BUNDLE} was built for another version of sunaba, and is not used. Install the same version of both, or in a checkout run "npm run build:python-packages".`,
  );
  return undefined;
}

/** The folder of the bundled packages, if they are there and wanted. */
export function bundledPackages({ bundled }: PythonOptions): string | undefined {
  if (bundled === false) return undefined;
  bundle ??= { runtime: findBundle() };
  if (bundled && !bundle.runtime) {
    throw check.invalid(`options.python.bundled needs ${BUNDLE}`, "Install it, in the same version as sunaba.");
  }
  return bundle.runtime;
}

/** The commands that a folder's packages declare. The launchers that the host's pip left there are for the host. */
function consoleScripts(folder: string): Record<string, string> {
  // Mounting it says what is wrong with a folder that is not one.
  const names = statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(folder) : [];
  const files = names
    .filter((name) => name.endsWith(".dist-info"))
    .map((name) => join(folder, name, "entry_points.txt"));
  const scripts = files.filter(existsSync).flatMap((file) => {
    const section = readFileSync(file, "utf8")
      .split(/^\uFEFF?\[/m)
      .find((text) => text.startsWith("console_scripts]"));
    return [...(section ?? "").matchAll(/^(\w[\w.+-]*)\s*=\s*([\w.]+)\s*:\s*([\w.]+)/gm)];
  });
  return Object.fromEntries(scripts.map(([, name, module, callable]) => [name, `${module}:${callable}`]));
}

export function pythonParams(options: PythonOptions): PythonParams {
  return {
    runtime: binaryPath("runtime", "python"),
    packages: bundledPackages(options),
    index: options.index,
    scripts: options.packages ? consoleScripts(options.packages) : undefined,
  };
}
