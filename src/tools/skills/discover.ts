// Finds SKILL.md folders on the host.

import { readdir, readFile, realpath, stat } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { parse } from "yaml";
import { messageOf } from "../../errors";
import { documentText } from "../../text";
import { markedEncoding } from "../content";

export interface SkillHeader {
  name: string;
  description: string;
}

export type HostSkill = SkillHeader & { source: string };

export type Warn = (message: string) => void;

/** Bounds the search of a path that was not meant, such as a home folder. */
const MAX_DEPTH = 5;
const PASSED_OVER = [".git", "node_modules"];
const UNREADABLE: Record<string, string> = { ENOENT: "it does not exist", ENOTDIR: "it is not a folder" };

const NAME = /^[a-z0-9]+(?:-[a-z0-9]+)*$/;
const FRONT_MATTER = /^\s*---[ \t]*\n(.*?)^---[ \t]*$/msy;

/** Reads the front matter of the SKILL.md in `folder`, or throws what is wrong with it. */
export function parseHeader(text: string, folder: string): SkillHeader {
  FRONT_MATTER.lastIndex = 0;
  const yaml = FRONT_MATTER.exec(text.replace(/\r\n?/g, "\n"))?.[1];
  if (yaml === undefined) throw new Error('SKILL.md must start with front matter between two "---" lines');
  let fields: Record<string, unknown>;
  try {
    // The first newline stands for the opening line, so that errors give the file's line numbers.
    fields = Object(parse(`\n${yaml}`, { schema: "failsafe", logLevel: "error" }));
  } catch (error) {
    const reason = messageOf(error).split(":\n")[0];
    const advice = 'A key is followed by an ASCII colon and a plain space, and text with ": " in it needs quotes';
    throw new Error(`its front matter is not YAML: ${reason}. ${advice}`);
  }
  const { name = folder, description } = fields;
  if (name !== folder) throw new Error(`its name ${JSON.stringify(name)} must be that of its folder, "${folder}"`);
  if (!NAME.test(folder)) throw new Error("its name may have only lower-case letters and digits, joined by hyphens");
  if (typeof description !== "string" || description.trim() === "") {
    throw new Error('its front matter needs a line "description: …", with an ASCII colon and a space');
  }
  return { name: folder, description: description.trim().replace(/\s+/g, " ") };
}

async function readSkill(folder: string): Promise<HostSkill> {
  const bytes = await readFile(join(folder, "SKILL.md"));
  let text: string;
  try {
    text = documentText(bytes, markedEncoding(bytes), true);
  } catch {
    throw new Error("SKILL.md is not UTF-8 (GBK, perhaps): save it as UTF-8");
  }
  return { ...parseHeader(text, basename(folder)), source: await realpath(folder) };
}

function hasSkillFile(folder: string): Promise<boolean> {
  return stat(join(folder, "SKILL.md")).then(
    () => true,
    () => false,
  );
}

/** The folders at or below `folder` that have a SKILL.md. What is inside a skill belongs to that skill. */
async function skillFolders(folder: string, warn: Warn, depth = MAX_DEPTH): Promise<string[]> {
  if (await hasSkillFile(folder)) return [folder];
  if (depth === 0) return [];
  const entries = await readdir(folder, { withFileTypes: true }).catch((error: NodeJS.ErrnoException) => {
    warn(`no skills were read from ${folder}: ${UNREADABLE[error.code ?? ""] ?? error.message}`);
    return [];
  });
  const folders: string[] = [];
  for (const entry of entries.filter(({ name }) => !PASSED_OVER.includes(name))) {
    const inner = join(folder, entry.name);
    if (entry.isDirectory()) folders.push(...(await skillFolders(inner, warn, depth - 1)));
    else if (await hasSkillFile(inner)) {
      warn(`the skill in ${inner} was skipped: it is a link. List it as a skill folder of its own`);
    }
  }
  return folders.sort();
}

/** In the order of `roots`, with equal names left in. */
export async function discoverSkills(roots: string[], warn: Warn): Promise<HostSkill[]> {
  const skills: HostSkill[] = [];
  for (const root of roots) {
    const problems: string[] = [];
    const folders = await skillFolders(resolve(root), (problem) => problems.push(problem));
    if (folders.length + problems.length === 0) {
      problems.push(`no skills were read from ${resolve(root)}: no folder in it, ${MAX_DEPTH} deep, has a SKILL.md`);
    }
    for (const problem of problems) warn(problem);
    for (const folder of folders) {
      try {
        skills.push(await readSkill(folder));
      } catch (error) {
        warn(`the skill in ${folder} was skipped: ${messageOf(error)}`);
      }
    }
  }
  return skills;
}
