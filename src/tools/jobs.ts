// The jobs that a toolkit starts: their limits, and word of their end.
import { invalid } from "../check";
import { observe } from "../listener";
import type { Job, JobReceipt, Sandbox } from "../types";
import { inTurn } from "./files";
import type { Capacity } from "./hosting/capacity";
import type { JobLimits } from "./types";

const DEFAULT_MAX_RUNNING = 16;

export class JobKeeper {
  constructor(
    readonly box: Sandbox,
    readonly limits: JobLimits,
    readonly capacity?: Capacity,
    readonly onEnd?: (job: JobReceipt, caller: unknown) => void,
  ) {}

  start(command: string, label: string | undefined, caller: unknown): Promise<Job> {
    return this.#admit(() => this.box.jobs.start(command, { label, timeoutMs: this.limits.timeoutMs }), caller);
  }

  /** In turn, so that calls made together cannot all pass the count. */
  #admit(start: () => Promise<Job>, caller: unknown): Promise<Job> {
    const { maxRunning = DEFAULT_MAX_RUNNING } = this.limits;
    return inTurn(this.box, async () => {
      const running = (await this.box.jobs.list()).filter(({ state }) => state === "running");
      if (running.length >= maxRunning) {
        const labels = running.map((each) => each.label).join(", ");
        throw invalid(`no more than ${maxRunning} jobs may run at once. Wait for or cancel one of: ${labels}`);
      }
      const release = this.capacity?.holdJob();
      if (this.capacity && !release) throw invalid("this host runs as many jobs as it may. Try again later");
      try {
        const job = await start();
        if (release || this.onEnd) void this.#watch(job, caller, release);
        return job;
      } catch (error) {
        release?.();
        throw error;
      }
    });
  }

  async #watch(job: Job, caller: unknown, release?: () => void): Promise<void> {
    // The wait fails if the sandbox is closed under it.
    const receipt = await job.wait().catch((): JobReceipt => ({ label: job.label, state: "unknown" }));
    release?.();
    observe("onJobEnd", () => this.onEnd?.(receipt, caller));
  }
}
