import { createSandbox, type JobReceipt, type Logger, type Sandbox, type SandboxOptions } from "sunaba";
import { createToolkit, type Toolkit, type ToolkitOptions } from "sunaba/tools";
import { describeError } from "./messages";

/** An open sandbox and its tools. */
export interface Computer {
  box: Sandbox;
  kit: Toolkit;
}

export interface Recipe {
  sandbox: SandboxOptions;
  toolkit: ToolkitOptions;
  /** Runs in the new sandbox, before anyone gets it. */
  setUp?(box: Sandbox): Promise<void>;
}

export interface WorkspaceOptions {
  label: string;
  /** Where its files are on the host. */
  folder: string;
  quotaBytes?: number;
  /** Without it, the sandbox stays open. */
  idleMs?: number;
  /** Runs each time before the sandbox opens. */
  recipe(): Recipe | Promise<Recipe>;
  /** Runs after each use. It must not reject. */
  used?(): Promise<void>;
  /** Runs each time after it has closed, or failed to open. */
  closed?(): Promise<void>;
  logger: Logger;
}

export async function openComputer({ sandbox, toolkit, setUp }: Recipe): Promise<Computer> {
  const box = await createSandbox(sandbox);
  try {
    await setUp?.(box);
    return { box, kit: await createToolkit(box, toolkit) };
  } catch (error) {
    await box.close();
    throw error;
  }
}

/** A folder, and a sandbox over it that opens when it is needed and closes when it is idle. */
export class Workspace {
  private computer?: Promise<Computer>;
  /** The last closing. The next sandbox waits for it, so that two never share the folder and its quota. */
  private closing: Promise<unknown> = Promise.resolve();
  private timer?: NodeJS.Timeout;
  private users = 0;
  private disposed = false;
  /** In milliseconds since 1970, or 0 if not since the plugin started. */
  lastUsed = 0;

  constructor(readonly options: WorkspaceOptions) {}

  get isOpen(): boolean {
    return this.computer !== undefined;
  }

  /** The sandbox is not closed as idle while `work` runs. */
  async use<T>(work: (computer: Computer) => T | Promise<T>): Promise<T> {
    if (this.disposed) throw new Error("this workspace has been stopped");
    clearTimeout(this.timer);
    this.users++;
    try {
      return await work(await this.open());
    } finally {
      await this.options.used?.();
      this.users--;
      this.lastUsed = Date.now();
      this.closeWhenIdle();
    }
  }

  /** Asking neither opens the sandbox nor keeps it open. */
  async jobs(): Promise<JobReceipt[]> {
    const { computer } = this;
    try {
      return (await (await computer)?.box.jobs.list()) ?? [];
    } catch (error) {
      if (this.computer === computer) throw error;
      return [];
    }
  }

  async state(): Promise<"closed" | "idle" | "running"> {
    // Not asking a sandbox that is in use, which may itself be waiting for this answer in order to open.
    const busy = this.users > 0 || (await this.jobs()).some(({ state }) => state === "running");
    return busy || this.users > 0 ? "running" : this.isOpen ? "idle" : "closed";
  }

  cancel(label: string): Promise<JobReceipt> {
    return this.use(async ({ box }) => (await box.jobs.get(label)).cancel());
  }

  async closeIfIdle(): Promise<void> {
    const { lastUsed } = this;
    if ((await this.state()) === "idle" && this.users === 0 && this.lastUsed === lastUsed) await this.close();
  }

  /** Stops all that runs. `meanwhile` is done before the sandbox can open again. */
  close(meanwhile?: () => Promise<void>): Promise<void> {
    const { computer } = this;
    this.computer = undefined;
    clearTimeout(this.timer);
    const closed = this.closing.then(async () => {
      await (await computer?.catch(() => undefined))?.box.close();
      if (computer) await this.options.closed?.();
      await meanwhile?.();
    });
    this.closing = closed.catch(() => undefined);
    return closed;
  }

  dispose(): Promise<void> {
    this.disposed = true;
    return this.close();
  }

  private open(): Promise<Computer> {
    if (this.computer) return this.computer;
    const opening = this.closing.then(async () => {
      try {
        return await openComputer(await this.options.recipe());
      } catch (error) {
        await this.options.closed?.();
        throw error;
      }
    });
    opening.catch(() => {
      if (this.computer === opening) this.computer = undefined;
    });
    this.computer = opening;
    return opening;
  }

  private closeWhenIdle(): void {
    const { idleMs, label, logger } = this.options;
    if (idleMs === undefined || this.users > 0 || !this.computer) return;
    clearTimeout(this.timer);
    const timer = setTimeout(
      async () => {
        try {
          await this.closeIfIdle();
          if (this.timer === timer) this.closeWhenIdle();
        } catch (error) {
          logger.warn?.(`${label} did not close: ${describeError(error)}`, {});
        }
      },
      Math.max(idleMs, 100),
    );
    this.timer = timer.unref();
  }
}
