// What every backend's sandbox has.
import { posix, resolve } from "node:path";
import type { NativeShell, Part } from "../protocol";
import { exactMethods } from "./arguments";
import type { Link } from "./bridge";
import { Listener } from "./callbacks";
import * as check from "./check";
import { exec } from "./exec";
import { createFs } from "./files";
import { createJobs } from "./jobs";
import type {
  CallLimits,
  Capabilities,
  ExecOptions,
  ExecResult,
  Jobs,
  Logger,
  Sandbox,
  SandboxFs,
  TransferOptions,
  TransferProgress,
  TransferReport,
} from "./types";

export const DEFAULT_CALL_LIMITS: Required<CallLimits> = { timeoutMs: 30_000, maxOutputBytes: 32 * 2 ** 20 };

export const CALL_LIMITS = { timeoutMs: check.positive, maxOutputBytes: check.limit };

const logger = check.satisfying<Logger>("an object with debug, info, warn or error methods", (value) =>
  ["debug", "info", "warn", "error"].some((level) => typeof Object(value)[level] === "function"),
);

/** The checks of `CommonOptions`. */
export const COMMON_OPTIONS = {
  backend: check.string,
  cwd: check.string,
  env: check.env,
  files: check.entriesOf(check.data),
  limits: check.options(CALL_LIMITS),
  logger,
};

const transferOptions = check.options({
  signal: check.signal,
  onProgress: check.callable<NonNullable<TransferOptions["onProgress"]>>,
});

/** What is fixed when a sandbox opens. Members that are not in the public types are for this package's own use. */
export interface Facts {
  backend: string;
  cwd: string;
  limits: Required<CallLimits>;
  /** The native backend's shell. */
  shell?: NativeShell;
  /** The paths on a rented machine that are pulled before its release. */
  kept?: string[];
}

export class BaseSandbox<F extends Facts = Facts> implements Sandbox {
  readonly #link: Link;
  readonly #facts: F;
  #capabilities?: Capabilities;
  #fs?: SandboxFs;
  #jobs?: Jobs;
  #closing?: Promise<void>;

  constructor(link: Link, facts: F) {
    this.#link = link;
    this.#facts = facts;
  }

  /** The insides of a sandbox, for the rest of this package. */
  static internals<F extends Facts>(box: BaseSandbox<F>): { link: Link; facts: F } {
    return { link: box.#link, facts: box.#facts };
  }

  get backend(): F["backend"] {
    return this.#facts.backend;
  }

  get cwd(): string {
    return this.#facts.cwd;
  }

  get capabilities(): Capabilities {
    this.#capabilities ??= Object.freeze(this.#link.callNow("sandbox.capabilities", {}));
    return this.#capabilities;
  }

  get fs(): SandboxFs {
    this.#fs ??= createFs(this.#link);
    return this.#fs;
  }

  get jobs(): Jobs {
    this.#jobs ??= createJobs(this.#link);
    return this.#jobs;
  }

  exec(script: string, options?: ExecOptions): Promise<ExecResult>;
  exec(script: string, options: ExecOptions<"buffer"> & { encoding: "buffer" }): Promise<ExecResult<Buffer>>;
  exec(script: string, options?: unknown): Promise<ExecResult<Part>> {
    return exec({ link: this.#link, limits: this.#facts.limits }, script, options);
  }

  push(hostPath: string, path: string, options?: unknown): Promise<TransferReport> {
    return this.#transfer("transfer.push", hostPath, path, options);
  }

  pull(path: string, hostPath: string, options?: unknown): Promise<TransferReport> {
    return this.#transfer("transfer.pull", hostPath, path, options);
  }

  async #transfer(
    method: `transfer.${"push" | "pull"}`,
    hostPath: unknown,
    path: unknown,
    options: unknown,
  ): Promise<TransferReport> {
    const { signal, onProgress } = transferOptions(options, "transfer options");
    const params = {
      hostPath: resolve(check.string(hostPath, "the host path")),
      path: check.string(path, "the path"),
      watched: onProgress !== undefined,
    };
    const what = "the transfer";
    if (!onProgress) return this.#link.callOnTime(method, params, { signal, what });
    const listener = new Listener("onProgress", onProgress);
    const onEvent = (progress: TransferProgress): void => listener.tell(progress);
    return listener.around(this.#link.callOnTime(method, params, { signal, what, onEvent, listener }), signal);
  }

  close(): Promise<void> {
    // They are read from the addon, which is about to forget this sandbox.
    this.#closing ??= Promise.resolve(this.capabilities)
      .then(() => this.#link.call("sandbox.close", {}))
      .catch((error) => {
        this.#closing = undefined;
        throw error;
      });
    return this.#closing;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}

exactMethods(BaseSandbox.prototype);

/** Writes the `files` option into a new sandbox, which is closed if that fails. */
export async function seed<T extends Sandbox>(box: T, files: [string, string | Uint8Array][]): Promise<T> {
  try {
    for (const directory of new Set(files.map(([path]) => posix.dirname(path)))) {
      if (directory !== ".") await box.fs.mkdir(directory, { recursive: true });
    }
    for (const [path, data] of files) await box.fs.writeFile(path, data);
    return box;
  } catch (error) {
    await box.close();
    throw error;
  }
}
