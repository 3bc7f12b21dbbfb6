// What the page asks for every few seconds.
import type { Context } from "koishi";
import { processUsage } from "sunaba";
import { type Config, MIB } from "../config";
import { channelLabel } from "../folders";
import { explain, explainVaguely, voiceIn, wordsIn } from "../messages";
import type { Workspace } from "../workspace";

/** A running sandbox's files change, so its size is measured more often. */
const BUSY_SIZE_LIFETIME_MS = 5000;

async function describe(ctx: Context, workspace: Workspace, name?: string, usedAt = 0) {
  const { label, folder, quotaBytes } = workspace.options;
  const jobs = (await workspace.jobs()).filter(({ state }) => state === "running");
  return {
    id: label,
    name,
    state: await workspace.state(),
    size: await ctx.sunaba.disk.sizeOf(folder, workspace.isOpen ? BUSY_SIZE_LIFETIME_MS : undefined),
    quota: ctx.sunaba.disk.heldBy(folder) ?? quotaBytes,
    usedAt: Math.max(usedAt, workspace.lastUsed),
    jobs: jobs.map(({ label, startedAt }) => ({ label, startedAt: startedAt?.getTime() })),
    // Ishiki's folders are Ishiki's to delete.
    guest: ctx.sunaba.guests.has(workspace),
  };
}

export async function overview(ctx: Context, { limits }: Config, locale: string, privileged: boolean) {
  const { sunaba } = ctx;
  const say = voiceIn(locale);
  const workspaces = [];
  for (const channel of await sunaba.stored()) {
    workspaces.push(await describe(ctx, sunaba.workspace(channel), channel.name, channel.usedAt));
  }
  const disk = workspaces.reduce((sum, { size }) => sum + size, 0);
  const open = workspaces.filter(({ state }) => state !== "closed").length;
  for (const guest of sunaba.guests) workspaces.push(await describe(ctx, guest));
  const { calls, waiting, jobs } = sunaba.capacity.usage;
  const text = (key: string) => say(`console.${key}`);
  const problems = (await sunaba.recipes.problems()).map((each) => (privileged ? explain : explainVaguely)(each, say));
  if (!privileged && problems.length > 0) problems.push(text("particulars"));
  return {
    words: wordsIn(locale).console,
    problems,
    totals: [
      { key: "memory", used: processUsage().memoryBytes, cap: sunaba.memoryCap, bytes: true },
      { key: "disk", used: disk, cap: limits.diskMiB * MIB, bytes: true },
      { key: "commands", used: calls, cap: limits.commands },
      { key: "waiting", used: waiting },
      { key: "jobs", used: jobs, cap: limits.jobs },
      { key: "open", used: open, cap: limits.openSandboxes },
      { key: "workspaces", used: workspaces.length },
    ],
    ...(privileged && {
      workspaces: workspaces.sort((a, b) => b.usedAt - a.usedAt),
      tables: await Promise.all([...sunaba.tables].map((source) => source(text))),
    }),
  };
}

/** The workspace that the page names, with its channel unless it is Ishiki's. */
export async function findWorkspace({ sunaba }: Context, id: unknown) {
  const channel = (await sunaba.stored()).find((each) => channelLabel(each) === id);
  const workspace = channel
    ? sunaba.workspace(channel)
    : [...sunaba.guests].find(({ options }) => options.label === id);
  return workspace && { workspace, channel };
}
