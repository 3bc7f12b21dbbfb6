// `extends.workspace.config` in an Ishiki profile, and the sandbox that it describes.
import { join, posix, resolve } from "node:path";
import { type Context, Schema } from "koishi";
import type { Mount, SandboxOptions } from "sunaba";
import { descriptions, explain, voiceOf } from "../messages";
import { parseMounts, WORKSPACE } from "../mounts";
import { botTimeZone, ifFilled } from "../settings";
import type { Recipe } from "../workspace";
import type { ExtensionHost } from "./host";
import { provideResources } from "./resources";

export interface Profile {
  backend: "sandbox" | "native";
  shell: string;
  inheritEnv: boolean | string[];
  cwd: string;
  timeoutMs: number;
  maxExecutionOutputBytes: number;
  maxWorkspaceBytes?: number;
  network: boolean;
  javascript: boolean;
  python: boolean;
  jobs: boolean;
  skills: string[];
  mounts: string[];
  templates: Record<string, string>;
}

export const Profile: Schema<Partial<Profile>, Profile> = Schema.object({
  backend: Schema.union(["sandbox", "native"] as const).default("sandbox"),
  shell: Schema.string().default(""),
  inheritEnv: Schema.union([Schema.boolean(), Schema.array(String)]).default(false),
  cwd: Schema.string().default(WORKSPACE),
  timeoutMs: Schema.number().default(30_000),
  maxExecutionOutputBytes: Schema.number().min(1).default(33_554_432),
  maxWorkspaceBytes: Schema.natural().min(1),
  network: Schema.boolean().default(false),
  javascript: Schema.boolean().default(false),
  python: Schema.boolean().default(false),
  jobs: Schema.boolean().default(false),
  skills: Schema.array(String),
  mounts: Schema.array(String),
  templates: Schema.dict(Schema.string().role("textarea")),
}).i18n(descriptions("profile"));

const RESOURCES = "/home/.ishiki";
const JOB_LIMITS = { timeoutMs: 3_600_000, maxRunning: 4 };

const NOTES = `{% if native %}
\`read\` and \`send_message\` take a file by its absolute host path, as \`workspace:///PATH\`. The shell cannot open \`asset://\` or \`artifact://\`.
{% else %}
\`read\` and \`send_message\` take any file of the sandbox by its absolute path, as in \`workspace:///home/workspace/a.png\`. /home/events.jsonl is this conversation's history.
{% for mount in mounts %}
{% if mount.target == "${RESOURCES}" %}
In the shell, \`asset://ID\` is ${RESOURCES}/assets/ID, even if \`ls\` does not list it yet, and \`artifact://TOOL/NAME\` is ${RESOURCES}/artifacts/TOOL/NAME.
{% endif %}
{% endfor %}
{% endif %}
Long output is archived for you, so you need not cut it. \`read\` also opens a skill, as \`skill://NAME\` or \`skill://NAME/FILE\`.`;

function sandboxOptions(ctx: Context, host: ExtensionHost, profile: Profile, folder: string): SandboxOptions {
  const { timeoutMs, network, javascript, python, shell, inheritEnv } = profile;
  const limits = {
    timeoutMs: timeoutMs > 0 ? timeoutMs : Infinity,
    maxOutputBytes: Math.floor(profile.maxExecutionOutputBytes),
  };
  if (profile.backend === "native") {
    return { backend: "native", cwd: folder, shell: shell.trim() || undefined, inheritEnv, limits };
  }
  const store = host.resources?.store;
  const mounts: Mount[] = [
    { source: host.home, target: "/home" },
    { source: folder, target: WORKSPACE, mode: "rw", maxBytes: profile.maxWorkspaceBytes ?? undefined },
    ...(store ? [{ target: RESOURCES, provider: provideResources(store) }] : []),
    ...parseMounts(profile.mounts, host.root, (problem) => {
      throw new Error(explain(problem, voiceOf(ctx)));
    }),
  ];
  const cwd = posix.resolve("/", profile.cwd || WORKSPACE);
  return { cwd, env: { TZ: botTimeZone(ctx) }, mounts, network, javascript, python, limits };
}

/** Throws if a mount is not valid. */
export function profileRecipe(ctx: Context, host: ExtensionHost, profile: Profile, folder: string): Recipe {
  const dataPath = resolve(ctx.baseDir, ctx.get("ishiki").dataPath);
  return {
    sandbox: sandboxOptions(ctx, host, profile, folder),
    toolkit: {
      skills: [...ifFilled(join(dataPath, "skills")), ...profile.skills.map((path) => resolve(host.root, path.trim()))],
      jobs: profile.jobs && JOB_LIMITS,
      // Ishiki's own `read` shows images, and Ishiki archives long results.
      images: false,
      maxOutputChars: Infinity,
      templates: { notes: NOTES, ...profile.templates },
    },
  };
}
