// The skills in the package's `skills` folder. Each file is a template, and one that renders as nothing is left out:
// so a skill whose SKILL.md is wrapped in a condition exists only where it is true.
import { readdirSync, readFileSync } from "node:fs";
import { packagePath } from "../../addon";
import { Local, listCommands } from "../../local/open";
import type { BaseSandbox } from "../../sandbox";
import { render, type Variables } from "../variables";
import { parseHeader, type SkillHeader } from "./discover";

/** `files` has each text by its path in the skill's folder. */
export type BundledSkill = SkillHeader & { files: Map<string, string> };

function renderFile(skill: string, path: string, variables: object): string {
  return render(`${skill}/${path}`, readFileSync(packagePath("skills", skill, path), "utf8"), variables);
}

function renderSkill(name: string, variables: object): BundledSkill[] {
  const main = renderFile(name, "SKILL.md", variables);
  if (main === "") return [];
  const files = new Map([["SKILL.md", `${main}\n`]]);
  for (const path of readdirSync(packagePath("skills", name), { recursive: true, encoding: "utf8" })) {
    const text = path.endsWith(".md") && !files.has(path) && renderFile(name, path, variables);
    if (text) files.set(path.replaceAll("\\", "/"), `${text}\n`);
  }
  return [{ ...parseHeader(main, name), files }];
}

export async function bundledSkills(box: BaseSandbox, variables: Variables): Promise<BundledSkill[]> {
  const registry = box instanceof Local ? await listCommands(box) : [];
  const commands = registry.map(({ name, hosted, summary, differences }) => ({
    name,
    summary: hosted ? "Added by the operator." : summary,
    differences,
  }));
  const has = Object.fromEntries(commands.map((command) => [command.name, command]));
  return readdirSync(packagePath("skills")).flatMap((name) => renderSkill(name, { ...variables, commands, has }));
}
