// Calls of the embedder's functions. What one throws, now or later, must never become an uncaught exception.
import { messageOf } from "./errors";

/** If `returned` is a promise, gives one that waits for it and passes its rejection to `failed`. */
export function watch(returned: unknown, failed: (error: unknown) => void): Promise<unknown> | undefined {
  if (typeof (returned as PromiseLike<unknown> | undefined)?.then !== "function") return undefined;
  return Promise.resolve(returned).catch(failed);
}

/** For a failure that has no call left to reject. */
function warnOfFailure(name: string, error: unknown): void {
  process.emitWarning(`sunaba: ${name} threw: ${messageOf(error)}`);
}

/** Runs a callback that only observes, and so whose failure is only a warning. */
export function observe(name: string, callback: () => unknown): void {
  try {
    watch(callback(), (error) => warnOfFailure(name, error));
  } catch (error) {
    warnOfFailure(name, error);
  }
}

/** The longest delay of a timer. */
const MAX_DELAY_MS = 2 ** 31 - 1;

/** Waits for `promise`, which must not reject, but no longer than `ms` or until `signal`. Tells whether it settled. */
export function within(promise: Promise<unknown>, ms: number, signal?: AbortSignal): Promise<boolean> {
  return new Promise((resolve) => {
    const end = (settled: boolean): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", giveUp);
      resolve(settled);
    };
    const giveUp = (): void => end(false);
    const timer = ms > MAX_DELAY_MS ? undefined : setTimeout(giveUp, signal?.aborted ? 0 : Math.max(ms, 0));
    signal?.addEventListener("abort", giveUp);
    if (signal?.aborted && !timer) giveUp();
    void promise.then(() => end(true));
  });
}

/** How long a finished call waits for the promises of its listener. */
const LISTENER_GRACE_MS = 1000;

/** A callback that hears of a call's progress. If it throws or rejects, the call is cancelled and rejects with that. */
export class Listener<Args extends unknown[]> {
  readonly #pending = new Set<Promise<unknown>>();
  #thrown?: { error: unknown };
  #isOver = false;
  /** Set by whoever runs the call. */
  cancel?: () => void;

  constructor(
    readonly name: string,
    readonly callback: (...args: Args) => unknown,
  ) {}

  tell(...args: Args): void {
    if (this.#thrown) return;
    try {
      const promise = watch(this.callback(...args), this.fail);
      if (promise) this.#pending.add(promise);
      void promise?.then(() => this.#pending.delete(promise));
    } catch (error) {
      this.fail(error);
    }
  }

  readonly fail = (error: unknown): void => {
    if (this.#thrown) return;
    this.#thrown = { error };
    if (this.#isOver) warnOfFailure(this.name, error);
    else this.cancel?.();
  };

  /** Gives the result of `call`, once the callback has had a moment to finish: at most `left()` milliseconds. */
  async around<T>(call: Promise<T>, signal?: AbortSignal, left = () => Infinity): Promise<T> {
    await call.catch(() => {});
    if (this.#pending.size > 0 && !this.#thrown) {
      await within(Promise.all(this.#pending), Math.min(LISTENER_GRACE_MS, left()), signal);
    }
    this.#isOver = true;
    if (this.#thrown) throw this.#thrown.error;
    return call;
  }
}
