// The `python` option.
import { resolve } from "node:path";
import { binaryPath } from "../addon";
import * as check from "../check";
import type { PythonOptions } from "../types";
import type { CheckedMount } from "./mounts";

export const python = check.switchOr(check.options({ packages: check.string, index: check.packageSource }));

export function packagesMount(folder: string): CheckedMount {
  return { source: resolve(folder), target: "/usr/lib/python3/dist-packages", mode: "ro" };
}

export function pythonParams({ index }: PythonOptions): object {
  return { runtime: binaryPath("runtime", "python"), index };
}
