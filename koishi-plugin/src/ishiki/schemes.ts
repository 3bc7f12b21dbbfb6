// `workspace://` and `skill://`, for Ishiki's `read` and `send_message`.
import { realpath } from "node:fs/promises";
import { join, sep } from "node:path";
import { MIB } from "../config";
import type { Workspace } from "../workspace";
import type { Filesystem, IshikiClasses, OpenedFile, ResourceUrl } from "./host";

/** A file is read whole into Koishi's memory. */
const MAX_FILE_MIB = 64;

export function createSchemes(workspace: Workspace, { FileScheme, ResourceError }: IshikiClasses): object[] {
  const filesystem: Filesystem = {
    async stat(path) {
      const stats = await workspace.use(({ box }) => box.fs.stat(path));
      return { isDirectory: stats.isDirectory(), size: stats.size };
    },
    readdir: (path) => workspace.use(({ box }) => box.fs.readdir(path)),
    readFileBuffer: (path) =>
      workspace.use(async ({ box }) => {
        const stats = await box.fs.stat(path);
        if (!stats.isFile()) throw new ResourceError("resource_read_failed", `${path} is not a regular file`);
        if (stats.size <= MAX_FILE_MIB * MIB) return box.fs.readFile(path);
        throw new ResourceError("resource_too_large", `${path} is over ${MAX_FILE_MIB} MiB: read a part with bash`);
      }),
  };

  class WorkspaceScheme extends FileScheme {
    readonly scheme = "workspace";

    async open({ href, authority, segments }: ResourceUrl): Promise<OpenedFile> {
      if (!authority && segments.length > 0) return { path: `/${segments.join("/")}`, filesystem };
      const example = "workspace:///home/workspace/a.txt";
      throw new ResourceError(
        "invalid_resource_uri",
        `${href} needs three slashes and an absolute path, as in ${example}`,
      );
    }
  }

  class SkillScheme extends FileScheme {
    readonly scheme = "skill";

    async open({ href, authority, segments }: ResourceUrl): Promise<OpenedFile> {
      const skills = await workspace.use(({ kit }) => kit.skills);
      const skill = skills.find(({ name }) => name === authority);
      if (!skill) {
        const known = skills.map(({ name }) => name).join(", ") || "none";
        throw new ResourceError("resource_not_found", `there is no skill "${authority}". The skills are: ${known}`);
      }
      const file = segments.join("/") || "SKILL.md";
      if (!skill.source) return { path: `${skill.path}/${file}`, filesystem };
      const path = await realpath(join(skill.source, file));
      if (`${path}${sep}`.startsWith(`${skill.source}${sep}`)) return { path };
      throw new ResourceError("invalid_resource_uri", `${href} leads out of the skill's folder`);
    }
  }

  return [new WorkspaceScheme(), new SkillScheme()];
}
