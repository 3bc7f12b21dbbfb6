import { posix, resolve } from "node:path";
import type { MountParams } from "../../protocol";
import type { Link } from "../bridge";
import * as check from "../check";
import { fileError } from "../errors";
import { toBytes } from "../text";
import type { FileProvider } from "../types";

/** A mount whose paths are absolute. It has a `source` or a `provider`. */
export interface CheckedMount extends MountParams {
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

export function mountParams({ provider: _, ...params }: CheckedMount): MountParams {
  return params;
}

/** Answers for the mounts in `list` that have a provider. Of what one gives, only the fields that we know are sent. */
export function serveProviders(link: Link, list: CheckedMount[]): void {
  const missing = (): Error => fileError("ENOENT", "no such file");
  function providerAt(target: string): FileProvider {
    const provider = list.find((mount) => mount.target === target)?.provider;
    if (!provider) throw missing();
    return provider;
  }
  link.handle("provider.readFile", async ({ target, path }, { signal }) => ({
    value: undefined,
    bytes: toBytes(await providerAt(target).readFile(path, { signal })),
  }));
  link.handle("provider.readdir", async ({ target, path }) => {
    const entries = (await providerAt(target).readdir(path)).filter(({ name }) => !/^\.{0,2}$|[/\0]/.test(name));
    return { value: entries.map(({ name, directory }) => ({ name, directory })) };
  });
  link.handle("provider.stat", async ({ target, path }) => {
    const stats = await providerAt(target).stat(path);
    if (!stats) throw missing();
    return { value: { directory: stats.directory, size: stats.size, mtimeMs: stats.mtimeMs } };
  });
}
