// The jobs that a toolkit starts: their limits, and word of their end.

import { observe } from "../callbacks";
import { invalid } from "../check";
import { messageOf } from "../errors";
import { exec } from "../exec";
import { BaseSandbox } from "../sandbox";
import type { ExecOptions, ExecResult, Job, JobReceipt } from "../types";
import { inTurn } from "./files";
import type { Capacity } from "./hosting/capacity";
import type { JobLimits } from "./types";

const DEFAULT_MAX_RUNNING = 16;

/** `job` is the label of what the script left running. With `refusal`, that was stopped instead. */
export type KeptResult = ExecResult<Buffer> & { job?: string; refusal?: string };

export class JobKeeper {
  constructor(
    readonly box: BaseSandbox,
    readonly limits: JobLimits,
    readonly capacity?: Capacity,
    readonly onEnd?: (job: JobReceipt, caller: unknown) => void,
  ) {}

  start(command: string, label: string | undefined, caller: unknown): Promise<Job> {
    return this.#admit(() => this.box.jobs.start(command, { label, timeoutMs: this.limits.timeoutMs }), caller);
  }

  /** Runs a script. In an in-process sandbox, what it leaves running becomes a job, if one more may run. */
  async exec(
    script: string,
    options: ExecOptions<"buffer"> & { encoding: "buffer" },
    caller: unknown,
  ): Promise<KeptResult> {
    const { link, facts } = BaseSandbox.internals(this.box);
    const jobTimeoutMs = this.limits.timeoutMs ?? Infinity;
    const { job: label, ...result } = await exec({ link, limits: facts.limits, jobTimeoutMs }, script, options);
    if (label === undefined) return result;
    const job = await this.box.jobs.get(label);
    try {
      await this.#admit(async () => job, caller, label);
      return { ...result, job: label };
    } catch (error) {
      await job.cancel();
      return { ...result, refusal: messageOf(error) };
    }
  }

  /** In turn, so that calls made together cannot all pass the count. */
  #admit(start: () => Promise<Job>, caller: unknown, own?: string): Promise<Job> {
    const { maxRunning = DEFAULT_MAX_RUNNING } = this.limits;
    return inTurn(this.box, async () => {
      const running = (await this.box.jobs.list()).filter(({ state, label }) => state === "running" && label !== own);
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
