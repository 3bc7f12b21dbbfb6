// Mounts as operators write them: `source:target[:ro]`.
import { accessSync, constants, existsSync, mkdirSync, realpathSync, statSync } from "node:fs";
import { resolve } from "node:path";
import type { HostMount } from "sunaba";
import { Complaint } from "./messages";

export const WORKSPACE = "/home/workspace";

/** Throws, with a message under `sunaba.mount.` in the locales. */
type Refuse = (reason: string, ...params: string[]) => never;

function isWithin(path: string, folder: string): boolean {
  return `${path}/`.startsWith(`${folder}/`);
}

/** Splits at the last colon, so that the source may have a drive letter. */
function split(text: string, refuse: Refuse): HostMount {
  const [, rest = text, mode = "rw"] = /^(.*):\s*(ro|rw)\s*$/s.exec(text) ?? [];
  const colon = rest.lastIndexOf(":");
  // Windows puts quotes around a path that it copies.
  const source = rest
    .slice(0, Math.max(colon, 0))
    .trim()
    .replace(/^"(.*)"$/, "$1");
  const written = rest.slice(colon + 1).trim();
  if (/：\s*(\/|r[ow]\s*$)/.test(written)) refuse("wide-colon");
  if (source === "" || !written.startsWith("/")) refuse("syntax");
  const names = written.split("/").filter(Boolean);
  if (names.length === 0 || names.includes(".") || names.includes("..")) refuse("target");
  return { source, target: `/${names.join("/")}`, mode: mode as HostMount["mode"] };
}

function prepareSource({ source, mode }: HostMount, base: string, refuse: Refuse): string {
  const path = resolve(base, source);
  if (!existsSync(path)) {
    if (process.platform !== "win32" && /^[a-z]:[\\/]/i.test(source)) refuse("windows", source);
    if (mode === "ro") refuse("missing", path);
    mkdirSync(path, { recursive: true });
  }
  if (!statSync(path).isDirectory()) refuse("not-a-folder", path);
  accessSync(path, constants.R_OK);
  return realpathSync(path);
}

/** Sources are relative to `base`. A writable one is created if it is missing. A bad one is reported and left out. */
export function parseMounts(texts: string[], base: string, report: (problem: Complaint) => void): HostMount[] {
  const mounts: HostMount[] = [];
  const refuse: Refuse = (reason, ...params) => {
    throw new Complaint(`mount.${reason}`, ...params);
  };
  // The console's table leaves null in a row that was never filled in.
  for (const text of texts.filter((text) => text?.trim())) {
    try {
      const mount = split(text, refuse);
      if (isWithin(mount.target, "/home")) refuse("reserved");
      const other = mounts.find(({ target }) => isWithin(target, mount.target) || isWithin(mount.target, target));
      if (other) refuse("overlap", other.target);
      mounts.push({ ...mount, source: prepareSource(mount, base, refuse) });
    } catch (error) {
      report(new Complaint("mount.error", text, error));
    }
  }
  return mounts;
}
