// How a channel's sandbox is made from the settings, and what is wrong with them.
import type { Context } from "koishi";
import { createSandbox, type HostMount, type Logger, type Sandbox } from "sunaba";
import type { Toolkit, ToolkitOptions } from "sunaba/tools";
import { overrideOf } from "./access";
import { chatTemplates } from "./agents/instructions";
import { type Config, MIB } from "./config";
import type { Channel } from "./folders";
import { Complaint, explain, voiceOf } from "./messages";
import { WORKSPACE } from "./mounts";
import { sendFileTool } from "./send";
import { readSettings } from "./settings";
import { openComputer, type Recipe } from "./workspace";

const MAX_JOBS_OF_A_CHANNEL = 4;
/** Output is held in Node's own memory, outside the cap, and nobody in a chat reads this much. */
const MAX_OUTPUT_BYTES = 8 * MIB;
/** New skills reach the instructions after this long. */
const DESCRIPTION_LIFETIME_MS = 60_000;
const NO_CHANNEL = { platform: "", channelId: "" };

/** A toolkit's wording. Its sandbox is closed. */
export type Description = Pick<Toolkit, "tools" | "instructions">;

/** pip installs in /usr/local, which is in memory. With that in the workspace, packages last and count for its quota. */
async function keepInstalledPackages({ fs }: Sandbox): Promise<void> {
  try {
    await fs.mkdir(`${WORKSPACE}/.local/bin`, { recursive: true });
  } catch {
    // The quota is full, or a script has put a file there. The workspace must still open, so that it can be mended.
  }
  await fs.rm("/usr/local", { recursive: true });
  await fs.symlink(`${WORKSPACE}/.local`, "/usr/local");
}

export class Recipes {
  /** What only a trial shows. */
  private readonly trial: { problems: Error[]; badTemplates?: boolean } = { problems: [] };
  private tried?: Promise<void>;
  private skillProblems: Error[] = [];
  private readonly logged = new Set<string>();
  private readonly descriptions = new Map<string, { description: Promise<Description>; expires: number }>();

  constructor(
    private readonly ctx: Context,
    private readonly config: Config,
    private readonly log: Logger,
    private readonly cloud: () => ToolkitOptions["cloud"],
  ) {}

  quotaOf(channel: Channel): number {
    return (overrideOf(this.config, channel).quotaMiB ?? this.config.workspace.quotaMiB) * MIB;
  }

  async forChannel(channel: Channel, folder: string, maxBytes: number): Promise<Recipe> {
    await this.tryOnce();
    const recipe = this.recipe(channel, [{ source: folder, target: WORKSPACE, mode: "rw", maxBytes }]);
    const { mounts } = readSettings(this.ctx, this.config);
    const mounted = mounts.some(({ target }) => /^\/usr(\/local(\/|$)|$)/.test(target));
    return { ...recipe, setUp: this.config.workspace.python && !mounted ? keepInstalledPackages : undefined };
  }

  /** The wording for a channel, without opening its workspace: most chats never use a tool. */
  async describe(channel: Channel = NO_CHANNEL): Promise<Description> {
    await this.tryOnce();
    const key = JSON.stringify(overrideOf(this.config, channel));
    const known = this.descriptions.get(key);
    if (known && known.expires > Date.now()) return known.description;
    const description = this.sample(channel);
    this.descriptions.set(key, { description, expires: Date.now() + DESCRIPTION_LIFETIME_MS });
    description.catch(() => this.descriptions.delete(key));
    return description;
  }

  /** All that is wrong with the settings or the installation. Each is logged once. */
  async problems(): Promise<Error[]> {
    // A failure to describe is among the trial's problems.
    await this.describe().catch(() => undefined);
    const problems = [...this.trial.problems, ...readSettings(this.ctx, this.config).problems, ...this.skillProblems];
    this.report(problems);
    return problems;
  }

  private report(problems: Error[]): void {
    for (const problem of problems) {
      const text = explain(problem, voiceOf(this.ctx));
      if (!this.logged.has(text)) this.log.warn?.(text, {});
      this.logged.add(text);
    }
  }

  private recipe(channel: Channel, own: HostMount[] = []): Recipe {
    const { workspace, chat, chatluna } = this.config;
    const { mounts, packages, index, registry, skills, timeZone, problems } = readSettings(this.ctx, this.config);
    this.report(problems);
    const facts = { quotaMiB: this.quotaOf(channel) / MIB, pip: index !== undefined };
    return {
      sandbox: {
        mounts: [...own, ...mounts],
        env: { TZ: timeZone },
        network: overrideOf(this.config, channel).network ?? workspace.network,
        javascript: workspace.javascript && { registry },
        python: workspace.python && { packages, index },
        limits: {
          timeoutMs: workspace.timeoutSeconds * 1000,
          maxOutputBytes: MAX_OUTPUT_BYTES,
          maxMemoryBytes: workspace.memoryMiB * MIB,
          maxFileSystemBytes: workspace.tmpMiB * MIB,
        },
      },
      toolkit: {
        skills,
        jobs: workspace.jobs && { timeoutMs: workspace.jobMinutes * 60_000, maxRunning: MAX_JOBS_OF_A_CHANNEL },
        prefix: chatluna.prefix,
        tools: { send_file: sendFileTool(this.ctx, chat.maxFileMiB) },
        templates: { ...chatTemplates(facts), ...(!this.trial.badTemplates && workspace.templates) },
        logger: { warn: (message) => this.report([new Complaint("setting.skills", message)]) },
      },
    };
  }

  private async sample(channel: Channel): Promise<Description> {
    const { sandbox, toolkit } = this.recipe(channel);
    const problems: Error[] = [];
    const logger = { warn: (message: string) => void problems.push(new Complaint("setting.skills", message)) };
    const { box, kit } = await openComputer({ sandbox, toolkit: { ...toolkit, logger, cloud: this.cloud() } });
    await box.close();
    this.skillProblems = problems;
    return kit;
  }

  private tryOnce(): Promise<void> {
    this.tried ??= this.tryOut().then(() => this.report(this.trial.problems));
    return this.tried;
  }

  private async tryOut(): Promise<void> {
    const { trial } = this;
    try {
      await (await createSandbox()).close();
    } catch (error) {
      trial.problems.push(new Complaint("no-addon", error));
      return;
    }
    if (this.config.workspace.python) {
      await createSandbox({ python: { bundled: true } }).then(
        (box) => box.close(),
        () => trial.problems.push(new Complaint("no-packages")),
      );
    }
    await this.sample(NO_CHANNEL).catch((error) => {
      trial.badTemplates = true;
      trial.problems.push(new Complaint("setting.templates", error));
    });
  }
}
