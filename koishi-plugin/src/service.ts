import { dirname, join, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { type Context, h, Service, type Session } from "koishi";
import type { JobReceipt, Logger } from "sunaba";
import { Capacity } from "sunaba/tools";
import { Access } from "./access";
import { type Actor, Audit } from "./audit";
import { Rentals } from "./cloud/rentals";
import { type Config, MIB } from "./config";
import type { TableSource } from "./console/table";
import { Disk } from "./disk";
import {
  type Channel,
  channelLabel,
  createFolder,
  markUsed,
  removeFolder,
  type StoredChannel,
  storedChannels,
  workspaceFolder,
} from "./folders";
import { capMemory } from "./memory";
import { describeError, type Voice, voiceFor } from "./messages";
import { Recipes } from "./recipes";
import { post } from "./send";
import { type Computer, type Recipe, Workspace } from "./workspace";

export type { Channel };

declare module "koishi" {
  interface Context {
    sunaba: Sunaba;
  }
}

const NAME_WAIT_MS = 2000;

export function describeJob(say: Voice, { label, state, exitCode }: JobReceipt): string {
  const ending = exitCode === 0 ? "done" : exitCode === 124 ? "timeout" : "failed";
  return say("job.line", label, say(`job.${state === "finished" ? ending : state}`, exitCode));
}

/** The group's name, or in a private chat the user's. QQ does not send it with a message. */
async function nameOf({ event, isDirect, username, guildId, bot }: Partial<Session>): Promise<string | undefined> {
  if (isDirect) return username;
  const known = event?.channel?.name ?? event?.guild?.name;
  return known ?? (guildId && (await bot?.getGuild?.(guildId))?.name);
}

/** `ctx.sunaba`: one persistent workspace for each channel. */
export class Sunaba extends Service {
  // Services are reached through proxies, which `#private` members do not survive.
  private readonly channels = new Map<string, Workspace>();
  /** The message that each workspace is opening for. */
  private readonly visitors = new Map<Workspace, Partial<Session>>();
  private readonly root: string;
  private stopped = false;

  /** @internal Workspaces that are not a channel's: Ishiki's. */
  readonly guests = new Set<Workspace>();
  /** @internal What the console page shows after its own tables. */
  readonly tables = new Set<TableSource>();
  /** @internal Koishi's logger, as sunaba takes one. */
  readonly log: Logger;
  /** @internal */
  readonly access: Access;
  /** @internal */
  readonly audit: Audit;
  /** @internal */
  readonly capacity: Capacity;
  /** @internal */
  readonly disk: Disk;
  /** @internal */
  readonly recipes: Recipes;
  /** @internal In bytes. */
  readonly memoryCap: number;
  /** @internal Missing unless a cloud service is set. */
  readonly rentals?: Rentals;

  constructor(
    ctx: Context,
    private readonly settings: Config,
  ) {
    super(ctx, "sunaba", true);
    const { limits, cloud, workspace } = settings;
    const dataDir = resolve(ctx.baseDir, settings.dataDir);
    const logger = ctx.logger("sunaba");
    this.root = join(dataDir, "channels");
    this.log = { warn: (message) => logger.warn("%s", message), error: (message) => logger.error("%s", message) };
    this.access = new Access(ctx, settings);
    this.audit = new Audit(join(dataDir, "audit"), limits.auditMiB * MIB, this.log);
    this.capacity = new Capacity({ maxCalls: limits.commands, maxJobs: limits.jobs });
    this.disk = new Disk(limits.diskMiB * MIB);
    this.recipes = new Recipes(ctx, settings, this.log, () => this.rentals?.cloudOf(""));
    if (cloud.backend !== "none") {
      this.rentals = new Rentals(cloud, join(dataDir, "cloud"), workspace.quotaMiB * MIB, this.log);
    }
    this.memoryCap = capMemory(ctx, limits.memoryMiB);
  }

  /**
   * Runs `work` on a channel's sandbox, which is opened if need be. Do not keep the sandbox: it is closed when idle.
   * This checks nobody's authority, and `box.exec` does not queue.
   */
  async use<T>(channel: Channel, work: (computer: Computer) => T | Promise<T>): Promise<T> {
    const workspace = this.workspace(channel);
    if ("bot" in channel && !workspace.isOpen) this.visitors.set(workspace, channel as Session);
    return workspace.use(work);
  }

  /** Stops all that runs for a channel, and deletes its files. */
  async reset(channel: Channel): Promise<void> {
    const workspace = this.workspace(channel);
    const { folder } = workspace.options;
    await workspace.close(() => removeFolder(dirname(folder)).finally(() => this.disk.release(folder)));
    // Those that opened on a full disk get their quota by opening again.
    for (const idle of await this.idle()) {
      if ((this.disk.heldBy(idle.options.folder) ?? 0) < (idle.options.quotaBytes ?? 0)) await idle.closeIfIdle();
    }
  }

  /** @internal As `use`, when it is the channel's turn among all that run. */
  inTurn<T>(channel: Channel, work: (computer: Computer) => Promise<T>): Promise<T> {
    return this.use(channel, (computer) => this.capacity.run(computer.box, () => work(computer)));
  }

  /** @internal It opens no sandbox, and does not touch the disk. */
  workspace({ platform, channelId }: Channel): Workspace {
    if (this.stopped) throw new Error("the sunaba plugin has been stopped");
    const channel = { platform, channelId };
    const folder = workspaceFolder(this.root, channel);
    const known = this.channels.get(folder);
    if (known) return known;
    const workspace: Workspace = new Workspace({
      label: channelLabel(channel),
      folder,
      quotaBytes: this.recipes.quotaOf(channel),
      idleMs: this.settings.workspace.idleMinutes * 60_000,
      recipe: () => this.prepare(channel, workspace),
      used: () => markUsed(folder),
      closed: () => {
        this.disk.release(folder);
        return markUsed(folder);
      },
      logger: this.log,
    });
    this.channels.set(folder, workspace);
    return workspace;
  }

  /** @internal Every channel that has a folder, open or not. */
  stored(): Promise<StoredChannel[]> {
    return storedChannels(this.root);
  }

  /** The open sandboxes in which nothing runs, the longest unused first. */
  private async idle(): Promise<Workspace[]> {
    const idle: Workspace[] = [];
    for (const workspace of this.channels.values()) if ((await workspace.state()) === "idle") idle.push(workspace);
    return idle.sort((a, b) => a.lastUsed - b.lastUsed);
  }

  /** Closes idle sandboxes until this one has a place and its whole quota, or none is left. Gives its quota. */
  private async makeRoom(workspace: Workspace): Promise<number> {
    const { folder, quotaBytes = Infinity } = workspace.options;
    const folders = (await this.stored()).map((channel) => workspaceFolder(this.root, channel));
    for (const idle = await this.idle(); ; await idle.shift()?.closeIfIdle()) {
      const open = [...this.channels.values()].filter(({ isOpen }) => isOpen).length;
      const granted = await this.disk.hold(folder, quotaBytes, folders);
      if (idle.length === 0 || (granted === quotaBytes && open <= this.settings.limits.openSandboxes)) return granted;
    }
  }

  private async prepare(channel: Channel, workspace: Workspace): Promise<Recipe> {
    const { folder, label } = workspace.options;
    const visitor = this.visitors.get(workspace) ?? {};
    this.visitors.delete(workspace);
    // The name is only for the console, so a platform that does not answer must not hold the sandbox up.
    const late = setTimeout(NAME_WAIT_MS, undefined, { ref: false });
    await createFolder(folder, channel, await Promise.race([nameOf(visitor).catch(() => undefined), late]));
    const recipe = await this.recipes.forChannel(channel, folder, await this.makeRoom(workspace));
    Object.assign(recipe.toolkit, {
      capacity: this.capacity,
      cloud: this.rentals?.cloudOf(label),
      onCall: this.audit.calls(label),
      onJobEnd: (job: JobReceipt, caller: unknown) => this.jobEnded(label, job, caller as Actor | undefined),
    });
    return recipe;
  }

  private async jobEnded(where: string, job: JobReceipt, actor: Partial<Actor> = {}): Promise<void> {
    this.audit.jobEnded(actor, where, job);
    const { session } = actor;
    if (!session || job.state !== "finished" || this.stopped) return;
    const say = voiceFor(session);
    await post(session, h.text(say("job.ended", describeJob(say, job)))).catch((error) =>
      this.log.warn?.(`${where} was not told of the job ${job.label}: ${describeError(error)}`, {}),
    );
  }

  protected override async stop(): Promise<void> {
    this.stopped = true;
    // First, so that a run that is cut short can still put its outputs in the workspace.
    if (this.rentals) await this.rentals.close();
    await Promise.all([...this.channels.values(), ...this.guests].map((workspace) => workspace.dispose()));
    await this.audit.log.flush();
  }
}
