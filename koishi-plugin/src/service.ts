import { dirname, join, resolve } from "node:path";
import { type Context, Service } from "koishi";
import type { HostMount, Logger } from "sunaba";
import { Rentals } from "./cloud/rentals";
import { type Config, MIB } from "./config";
import type { TableSource } from "./console/table";
import { type Channel, channelLabel, createFolder, removeFolder, storedChannels, workspaceFolder } from "./folders";
import { History } from "./history";
import { parseMounts, WORKSPACE } from "./mounts";
import { type Computer, type Recipe, Workspace } from "./workspace";

export type { Channel };

declare module "koishi" {
  interface Context {
    sunaba: Sunaba;
  }
}

const MAX_RUNNING_JOBS = 4;

/** `ctx.sunaba`: one persistent workspace for each channel. */
export class Sunaba extends Service {
  // Services are reached through proxies, which `#private` members do not survive.
  private readonly channels = new Map<string, Workspace>();
  private readonly mounts: HostMount[];
  private readonly baseDir: string;
  private readonly dataDir: string;
  private stopped = false;

  /** @internal Workspaces that are not a channel's: Ishiki's. */
  readonly guests = new Set<Workspace>();
  /** @internal */
  readonly history = new History();
  /** @internal What the console page shows after its own tables. */
  readonly tables = new Set<TableSource>();
  /** @internal Koishi's logger, as sunaba takes one. */
  readonly log: Logger;
  /** @internal Missing unless a cloud service is set. */
  readonly rentals?: Rentals;

  constructor(
    ctx: Context,
    private readonly settings: Config,
  ) {
    super(ctx, "sunaba", true);
    this.baseDir = ctx.baseDir;
    this.dataDir = resolve(ctx.baseDir, settings.dataDir);
    this.mounts = parseMounts(ctx, settings.workspace.mounts, ctx.baseDir);
    const logger = ctx.logger("sunaba");
    this.log = { warn: (message) => logger.warn("%s", message), error: (message) => logger.error("%s", message) };
    if (settings.cloud.backend !== "none") {
      const quotaBytes = settings.workspace.quotaMiB * MIB;
      this.rentals = new Rentals(settings.cloud, join(this.dataDir, "cloud"), quotaBytes, this.log);
    }
  }

  /**
   * Runs `work` on a channel's sandbox, which is opened if need be. Do not keep the sandbox: it is closed when idle.
   * This checks nobody's authority.
   */
  async use<T>(channel: Channel, work: (computer: Computer) => T | Promise<T>): Promise<T> {
    return this.workspace(channel).use(work);
  }

  /** Stops all that runs for a channel, and deletes its files. */
  async reset(channel: Channel): Promise<void> {
    const workspace = this.workspace(channel);
    await workspace.close(() => removeFolder(dirname(workspace.options.folder)));
  }

  /** @internal How a channel's sandbox is made, over `mounts`. */
  recipe(mounts: HostMount[] = [], label = ""): Recipe {
    const { network, javascript, python, jobs, jobMinutes, skills, templates, ...limits } = this.settings.workspace;
    const { pythonPackages, pipIndex } = this.settings.workspace;
    const packages = pythonPackages ? resolve(this.baseDir, pythonPackages) : undefined;
    const skillFolders = skills
      .filter((folder) => folder?.trim())
      .map((folder) => resolve(this.baseDir, folder.trim()));
    return {
      sandbox: {
        mounts: [...mounts, ...this.mounts],
        network,
        javascript,
        python: python && { packages, index: pipIndex.trim() || undefined },
        limits: {
          timeoutMs: limits.timeoutSeconds * 1000,
          maxMemoryBytes: limits.memoryMiB * MIB,
          maxFileSystemBytes: limits.quotaMiB * MIB,
        },
      },
      toolkit: {
        skills: [join(this.dataDir, "skills"), ...skillFolders],
        jobs: jobs && { timeoutMs: jobMinutes * 60_000, maxRunning: MAX_RUNNING_JOBS },
        // ChatLuna takes only text from a tool.
        images: false,
        prefix: this.settings.chatluna.prefix,
        templates,
        cloud: this.rentals?.cloudOf(label),
        logger: this.log,
      },
    };
  }

  /** @internal It opens no sandbox, and does not touch the disk. */
  workspace({ platform, channelId }: Channel): Workspace {
    if (this.stopped) throw new Error("the sunaba plugin has been stopped");
    const channel = { platform, channelId };
    const folder = workspaceFolder(join(this.dataDir, "channels"), channel);
    const known = this.channels.get(folder);
    if (known) return known;
    const label = channelLabel(channel);
    const quotaBytes = this.settings.workspace.quotaMiB * MIB;
    const mount: HostMount = { source: folder, target: WORKSPACE, mode: "rw", maxBytes: quotaBytes };
    const { sandbox, toolkit } = this.recipe([mount], label);
    const workspace = new Workspace({
      label,
      folder,
      quotaBytes,
      idleMs: this.settings.workspace.idleMinutes * 60_000,
      prepare: () => createFolder(folder, channel),
      sandbox,
      toolkit: { ...toolkit, onCall: this.history.recorder(label) },
      logger: this.log,
    });
    this.channels.set(folder, workspace);
    return workspace;
  }

  /** @internal Every channel's that is on disk, open or not, then the guests. */
  async allWorkspaces(): Promise<Workspace[]> {
    const stored = await storedChannels(join(this.dataDir, "channels"));
    return [...stored.map((channel) => this.workspace(channel)), ...this.guests];
  }

  protected override async stop(): Promise<void> {
    this.stopped = true;
    // First, so that a run that is cut short can still put its outputs in the workspace.
    if (this.rentals) await this.rentals.close();
    await Promise.all([...this.channels.values(), ...this.guests].map((workspace) => workspace.dispose()));
  }
}
