// The settings that can be wrong in ways that a schema cannot see. A wrong one is left out and reported.
import { readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Context } from "koishi";
import type { HostMount } from "sunaba";
import type { Config } from "./config";
import { Complaint } from "./messages";
import { parseMounts } from "./mounts";

export interface Settings {
  mounts: HostMount[];
  packages?: string;
  index?: string;
  registry?: string;
  skills: string[];
  timeZone: string;
  problems: Error[];
}

/** Koishi's `timezoneOffset` where the operator has set it to differ from the system's zone, and else that zone. */
export function botTimeZone(ctx: Context): string {
  const { timezoneOffset: minutes } = ctx.root.config as { timezoneOffset?: number };
  const year = new Date().getFullYear();
  const seasons = [0, 6].map((month) => new Date(year, month).getTimezoneOffset());
  if (minutes == null || seasons.includes(minutes)) return Intl.DateTimeFormat().resolvedOptions().timeZone ?? "UTC";
  // Both forms count westwards, as Koishi does.
  if (minutes % 60 === 0) return `Etc/GMT${minutes < 0 ? "" : "+"}${minutes / 60}`;
  const clock = new Date(Math.abs(minutes) * 60_000).toISOString().slice(11, 16);
  return `<${minutes < 0 ? "+" : "-"}${clock.replace(":", "")}>${minutes < 0 ? "-" : ""}${clock}`;
}

/** A folder that is read without being asked for, and so is not worth a warning while it is empty. */
export function ifFilled(folder: string): string[] {
  try {
    return readdirSync(folder).length > 0 ? [folder] : [];
  } catch {
    return [];
  }
}

function zoneNamed(name: string): string {
  const zone = new Intl.DateTimeFormat("en", { timeZone: name }).resolvedOptions().timeZone;
  // Newer Node takes `+08:00`, which TZ would not read so.
  if (/^[+-]/.test(zone)) throw new RangeError(name);
  return zone;
}

function existingFolder(path: string): string {
  if (!statSync(path).isDirectory()) throw new RangeError(path);
  return path;
}

function indexUrl(text: string): string {
  const { protocol, username, password, href } = new URL(text);
  if (!/^https?:$/.test(protocol) || username || password) throw new RangeError("not a plain web address");
  return href;
}

/** Looks at the host's folders as they are now. */
export function readSettings(ctx: Context, { workspace, dataDir }: Config): Settings {
  const problems: Error[] = [];
  function checked(text: string, key: string, check: (text: string) => string): string | undefined {
    try {
      return text.trim() ? check(text.trim()) : undefined;
    } catch {
      problems.push(new Complaint(`setting.${key}`, text));
    }
  }
  const inBase = (path: string) => resolve(ctx.baseDir, path.trim());
  return {
    mounts: parseMounts(workspace.mounts, ctx.baseDir, (problem) => problems.push(problem)),
    packages: checked(workspace.pythonPackages, "packages", (path) => existingFolder(inBase(path))),
    index: checked(workspace.pipIndex, "index", indexUrl),
    registry: checked(workspace.npmRegistry, "registry", indexUrl),
    skills: [
      ...ifFilled(join(inBase(dataDir), "skills")),
      ...workspace.skills.filter((path) => path?.trim()).map(inBase),
    ],
    timeZone: checked(workspace.timeZone, "time-zone", zoneNamed) ?? botTimeZone(ctx),
    problems,
  };
}
