import { posix, resolve } from "node:path";
import type { Link } from "../bridge";
import * as check from "../check";
import { toBytes } from "../text";
import type { FileProvider, HostMount } from "../types";

/** A mount whose paths are absolute. It has a `source` or a `provider`. */
export interface CheckedMount {
  target: string;
  mode: NonNullable<HostMount["mode"]>;
  source?: string;
  maxBytes?: number;
  provider?: FileProvider;
}

const provider = check.withMethods<FileProvider>("stat", "readdir", "readFile");
const mode = check.oneOf("ro", "rw", "overlay");
const hostMount = check.options({ source: check.string, target: check.string, mode, maxBytes: check.limit });
const providedMount = check.options({ target: check.string, provider });

export const absolutePath: check.Check<string> = (value, name) => {
  const path = check.string(value, name);
  if (!path.startsWith("/")) throw check.invalid(`${name} must be an absolute path, not ${JSON.stringify(path)}`);
  return posix.resolve("/", path);
};

const mount: check.Check<CheckedMount> = (value, name) => {
  const given = check.object(value, name);
  const target = absolutePath(given.target, `${name}.target`);
  if (given.provider !== undefined) return { ...providedMount(value, name), target, mode: "ro" };
  const { source, mode = "ro", maxBytes } = hostMount(value, name);
  if (!source) throw check.invalid(`${name} needs a source: the host folder to mount`);
  if (maxBytes && mode === "ro") throw check.invalid(`${name}.maxBytes needs the mode "rw" or "overlay"`);
  return { source: resolve(source), target, mode, maxBytes: maxBytes && Math.min(maxBytes, Number.MAX_SAFE_INTEGER) };
};

export const mounts: check.Check<CheckedMount[]> = (value, name) => {
  const list = check.listOf(mount)(value, name);
  const twice = list.find(({ target }, index) => list.findIndex((other) => other.target === target) !== index);
  if (twice) throw check.invalid(`${name} has two mounts at ${twice.target}`);
  return list;
};

export function mountParams({ provider: _, ...params }: CheckedMount): object {
  return params;
}

interface ProviderQuestion {
  target: string;
  method: keyof FileProvider;
  path: string;
}

/** Answers for the mounts in `list` that have a provider. */
export function serveProviders(link: Link, list: CheckedMount[]): void {
  link.handle("provider", async ({ target, method, path }: ProviderQuestion, { signal }) => {
    const provider = list.find((mount) => mount.target === target)?.provider as FileProvider;
    if (method === "readFile") return { bytes: toBytes(await provider.readFile(path, { signal })) };
    if (method === "readdir") {
      const isOneName = ({ name }: { name: string }) => !/^\.{0,2}$|[/\0]/.test(name);
      return { value: (await provider.readdir(path)).filter(isOneName) };
    }
    const value = await provider.stat(path);
    if (!value) throw Object.assign(new Error("no such file"), { code: "ENOENT" });
    return { value };
  });
}
