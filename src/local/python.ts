// The `python` option.
import { resolve } from "node:path";
import { binaryPath } from "../addon";
import * as check from "../check";
import type { PythonOptions } from "../types";
import type { CheckedMount } from "./mounts";

const index: check.Check<string> = (value, name) => {
  const text = check.string(value, name);
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !["http:", "https:"].includes(url.protocol)) throw check.invalid(`${name} must be an http or https URL`);
  if (url.username || url.password) {
    throw check.invalid(`${name} must not hold credentials`, "Scripts can read it. Use network.headers instead.");
  }
  return url.href;
};

export const python = check.switchOr(check.options({ packages: check.string, index }));

export function packagesMount(folder: string): CheckedMount {
  return { source: resolve(folder), target: "/usr/lib/python3/dist-packages", mode: "ro" };
}

export function pythonParams({ index }: PythonOptions): object {
  return { runtime: binaryPath("runtime", "python"), index };
}
