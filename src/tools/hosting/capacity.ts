// Bounds on what the toolkits of many sandboxes run together.
import * as check from "../../check";
import { SunabaError } from "../../errors";

export interface CapacityLimits {
  /** Calls that run at once. One sandbox gets at most half of them. */
  maxCalls: number;
  /** Jobs that run at once. */
  maxJobs: number;
}

/** More waiting calls of one owner are refused. */
const MAX_WAITING = 32;

const limitOptions = check.options({ maxCalls: check.limit, maxJobs: check.limit });

interface Line {
  running: number;
  /** When it last got a place, as a count of all places given. */
  served: number;
  waiting: (() => void)[];
}

/** Pass one as the `capacity` of several toolkits. A free place goes to the sandbox that has had the least of late. */
export class Capacity {
  readonly limits: Readonly<CapacityLimits>;
  readonly #lines = new Map<unknown, Line>();
  #served = 0;
  #calls = 0;
  #jobs = 0;

  constructor(limits: CapacityLimits) {
    const { maxCalls, maxJobs } = limitOptions(limits, "limits");
    this.limits = {
      maxCalls: check.limit(maxCalls, "limits.maxCalls"),
      maxJobs: check.limit(maxJobs, "limits.maxJobs"),
    };
  }

  get usage(): { calls: number; waiting: number; jobs: number } {
    const waiting = [...this.#lines.values()].reduce((sum, line) => sum + line.waiting.length, 0);
    return { calls: this.#calls, waiting, jobs: this.#jobs };
  }

  /** Runs `work` when it is the turn of `owner`. Do not nest it: the inner call could wait for the outer one. */
  async run<T>(owner: unknown, work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    signal?.throwIfAborted();
    const line = this.#lines.get(owner) ?? { running: 0, served: 0, waiting: [] };
    if (line.waiting.length >= MAX_WAITING) {
      throw new SunabaError("permission", "too many calls are waiting their turn. Try again later", { code: "EBUSY" });
    }
    this.#lines.set(owner, line);
    await this.#place(line, signal);
    try {
      return await work();
    } finally {
      line.running--;
      this.#calls--;
      this.#serve();
    }
  }

  /** Takes the place of one job, if there is one. Call the result once, when the job has ended. */
  holdJob(): (() => void) | undefined {
    if (this.#jobs >= this.limits.maxJobs) return undefined;
    this.#jobs++;
    return () => void this.#jobs--;
  }

  #place(line: Line, signal?: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      const leave = () => {
        line.waiting.splice(line.waiting.indexOf(enter), 1);
        this.#serve();
        reject(signal?.reason);
      };
      const enter = () => {
        signal?.removeEventListener("abort", leave);
        resolve();
      };
      signal?.addEventListener("abort", leave, { once: true });
      line.waiting.push(enter);
      this.#serve();
    });
  }

  #serve(): void {
    const { maxCalls } = this.limits;
    for (const [owner, line] of this.#lines) if (line.running + line.waiting.length === 0) this.#lines.delete(owner);
    while (this.#calls < maxCalls) {
      const [next] = [...this.#lines.values()]
        .filter(({ running, waiting }) => waiting.length > 0 && running < Math.ceil(maxCalls / 2))
        .sort((a, b) => a.running - b.running || a.served - b.served);
      if (!next) return;
      next.running++;
      next.served = ++this.#served;
      this.#calls++;
      next.waiting.shift()?.();
    }
  }
}
