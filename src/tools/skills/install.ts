// Puts skills where a sandbox's scripts can read them.
import { posix } from "node:path";
import { messageOf, SunabaError } from "../../errors";
import { addMount, Local } from "../../local/open";
import type { FileProvider } from "../../types";
import type { Scratch } from "../scratch";
import type { Skill } from "../types";
import { SKILLS_MOUNT } from "../variables";
import type { BundledSkill } from "./bundled";
import type { HostSkill, Warn } from "./discover";

type Found = HostSkill | BundledSkill;

function provide(files: Map<string, string>): FileProvider {
  const below = (folder: string): string[] => {
    const prefix = folder === "/" ? "" : `${folder.slice(1)}/`;
    return [...files.keys()].filter((path) => path.startsWith(prefix)).map((path) => path.slice(prefix.length));
  };
  return {
    stat(path) {
      const text = files.get(path.slice(1));
      if (text !== undefined) return { directory: false, size: Buffer.byteLength(text) };
      return below(path).length > 0 ? { directory: true } : undefined;
    },
    readdir(path) {
      const entries = new Map(below(path).map((rest) => [rest.split("/")[0] as string, rest.includes("/")]));
      return Array.from(entries, ([name, directory]) => ({ name, directory }));
    },
    readFile(path) {
      const text = files.get(path.slice(1));
      if (text === undefined) throw Object.assign(new Error("no such file"), { code: "ENOENT" });
      return text;
    },
  };
}

function mount(box: Local, skill: Found, target: string): Promise<void> {
  const content = "source" in skill ? { source: skill.source } : { provider: provide(skill.files) };
  return addMount(box, { target, mode: "ro", ...content });
}

async function copy(scratch: Scratch, skill: Found, path: string): Promise<void> {
  const { box } = scratch;
  await scratch.create();
  await box.fs.mkdir(posix.dirname(path), { recursive: true });
  if ("source" in skill) return void (await box.push(skill.source, path));
  for (const [name, text] of skill.files) {
    await box.fs.mkdir(posix.dirname(`${path}/${name}`), { recursive: true });
    await box.fs.writeFile(`${path}/${name}`, text);
  }
}

/** Whether the skill is at fault, and not the way to the machine. */
function isSkillsFault(error: unknown): boolean {
  return error instanceof SunabaError && error.code !== undefined;
}

/** Of skills with one name, the last. */
function visible(found: Found[], warn: Warn): Iterable<Found> {
  const origin = (skill: Found) => ("source" in skill ? `in ${skill.source}` : "that comes with sunaba");
  const byName = new Map<string, Found>();
  for (const skill of found) {
    const earlier = byName.get(skill.name);
    if (earlier && origin(earlier) !== origin(skill)) {
      warn(`the skill ${skill.name} ${origin(earlier)} is hidden by the one ${origin(skill)}`);
    }
    byName.set(skill.name, skill);
  }
  return byName.values();
}

/** Where there are no mounts, `ready` makes the copies; after a failure to reach the machine it tries again. */
export async function installSkills(
  scratch: Scratch,
  found: Found[],
  warn: Warn,
): Promise<{ skills: Skill[]; ready(): Promise<void> }> {
  const { box } = scratch;
  const skills: Skill[] = [];
  const uncopied: [Found, string][] = [];
  const skipped = (skill: Found, error: unknown) => warn(`the skill ${skill.name} was skipped: ${messageOf(error)}`);

  for (const skill of visible(found, warn)) {
    const { name, description } = skill;
    const source = "source" in skill ? skill.source : undefined;
    let path = `${box instanceof Local ? SKILLS_MOUNT : `${scratch.path}/skills`}/${name}`;
    try {
      if (box instanceof Local) await mount(box, skill, path);
      else if (box.backend === "native" && source) path = source;
      else uncopied.push([skill, path]);
      skills.push({ name, description, path, ...(source && { source }) });
    } catch (error) {
      skipped(skill, error);
    }
  }

  async function copyAll(): Promise<void> {
    for (const [skill, path] of uncopied) {
      await copy(scratch, skill, path).catch((error) => {
        if (!isSkillsFault(error)) throw error;
        skipped(skill, error);
      });
    }
  }

  let copying: Promise<void> | undefined;
  return {
    skills,
    ready() {
      copying ??= copyAll().catch((error) => {
        copying = undefined;
        throw error;
      });
      return copying;
    },
  };
}
