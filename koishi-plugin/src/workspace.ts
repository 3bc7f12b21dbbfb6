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
}

export interface WorkspaceOptions extends Recipe {
  label: string;
  /** Where its files are on the host. */
  folder: string;
  quotaBytes?: number;
  /** Without it, the sandbox stays open. */
  idleMs?: number;
  /** Runs each time before the sandbox opens. */
  prepare?(): Promise<void>;
  logger: Logger;
}

export async function openComputer({ sandbox, toolkit }: Recipe): Promise<Computer> {
  const box = await createSandbox(sandbox);
  try {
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
      this.users--;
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

  /** Stops all that runs. `meanwhile` is done before the sandbox can open again. */
  close(meanwhile?: () => Promise<void>): Promise<void> {
    const { computer } = this;
    this.computer = undefined;
    clearTimeout(this.timer);
    const closed = this.closing.then(async () => {
      await (await computer?.catch(() => undefined))?.box.close();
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
      await this.options.prepare?.();
      return openComputer(this.options);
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
          const busy = (await this.jobs()).some(({ state }) => state === "running");
          if (this.timer !== timer || this.users > 0) return;
          if (busy) this.closeWhenIdle();
          else await this.close();
        } catch (error) {
          logger.warn?.(`${label} did not close: ${describeError(error)}`, {});
        }
      },
      Math.max(idleMs, 100),
    );
    this.timer = timer.unref();
  }
}
