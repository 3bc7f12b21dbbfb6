// One rented machine, and the outputs that must be safe before it is released.
import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { messageOf } from "../../errors";
import type { Remote } from "../../remote/sandbox";
import type { Sandbox, TransferReport } from "../../types";
import { type Courier, statIfThere } from "./copy";

export interface Delivery extends Partial<TransferReport> {
  path: string;
  /** `salvaged`: the machine had ended, and this is the copy that was made before that. */
  state: "pulled" | "missing" | "salvaged" | "lost" | "failed";
  reason?: string;
}

/** The `keep` option for `outputs`, so that the ledger can save them if this process cannot. */
export function keepIn(folder: string, outputs: string[]): Record<string, string> {
  const hostName = (path: string) => path.slice(-80).replace(/[^\w.-]+|\.+$/g, "_");
  return Object.fromEntries(outputs.map((path, index) => [path, join(folder, `${index + 1}-${hostName(path)}`)]));
}

export class Machine {
  constructor(
    readonly box: Remote,
    readonly folder: string,
    readonly keep: Record<string, string>,
    readonly courier: Courier,
  ) {}

  get outputs(): string[] {
    return Object.keys(this.keep);
  }

  /** It has been asked, and has said so. */
  async hasEnded(): Promise<boolean> {
    const state = (await this.box.info().catch(() => undefined))?.state;
    return state === "ended" || state === "cleanup_pending";
  }

  /** A file that is still growing cannot be verified. */
  async #stopJobs(): Promise<void> {
    for (const { label, state } of await this.box.jobs.list()) {
      if (state === "running") await (await this.box.jobs.get(label)).cancel();
    }
  }

  /** Stops the jobs and tries every output, whatever becomes of the others. */
  async deliver(workspace: Sandbox): Promise<Delivery[]> {
    if (this.outputs.length === 0) return [];
    const ended = await this.hasEnded();
    const stopped = ended ? undefined : this.#stopJobs();
    const deliverOne = async (path: string, saved: string): Promise<Omit<Delivery, "path">> => {
      await stopped;
      const [from, to] = [
        { box: this.box, path },
        { box: workspace, path },
      ];
      if (ended && !existsSync(saved)) return { state: "lost" };
      if (ended) return { state: "salvaged", ...(await this.courier.deliver(saved, to)) };
      if (!(await statIfThere(from))) return { state: "missing" };
      return { state: "pulled", ...(await this.courier.copy(from, to)) };
    };
    const deliveries: Delivery[] = [];
    for (const [path, saved] of Object.entries(this.keep)) {
      const failed = (error: unknown) => ({ state: "failed" as const, reason: messageOf(error) });
      deliveries.push({ path, ...(await deliverOne(path, saved).catch(failed)) });
    }
    return deliveries;
  }

  /** Pulls the outputs into `folder`, and says whether it holds any. */
  async save(): Promise<boolean> {
    if (this.outputs.length > 0 && !(await this.hasEnded())) {
      await this.#stopJobs();
      for (const [path, saved] of Object.entries(this.keep)) {
        const from = { box: this.box, path };
        if (await statIfThere(from)) await this.courier.fetch(from, saved);
      }
    }
    return (await readdir(this.folder).catch(() => [])).length > 0;
  }
}
