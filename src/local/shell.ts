import type { Part } from "../../protocol";
import { exactMethods } from "../arguments";
import { invalid } from "../check";
import { type ExecTarget, exec, type ShellState } from "../exec";
import type { ExecOptions, ExecResult, Shell } from "../types";

let lastId = 0;

export function newShellState(): ShellState {
  return { id: ++lastId, cwd: null, exited: false };
}

export class LastingShell implements Shell {
  readonly #target: ExecTarget & { shell: ShellState };
  readonly #firstCwd: string;
  /** Settles when all calls so far have. */
  #queue?: Promise<unknown>;
  #closed = false;

  constructor(target: ExecTarget, cwd: string) {
    this.#target = { ...target, shell: newShellState() };
    this.#firstCwd = cwd;
  }

  get cwd(): string {
    return this.#target.shell.cwd ?? this.#firstCwd;
  }

  exec(script: string, options?: ExecOptions): Promise<ExecResult>;
  exec(script: string, options: ExecOptions<"buffer"> & { encoding: "buffer" }): Promise<ExecResult<Buffer>>;
  async exec(script: string, options?: unknown): Promise<ExecResult<Part>> {
    if (this.#closed) throw invalid("the shell is closed", "Open another with box.shell().");
    const result = exec({ ...this.#target, turn: this.#queue }, script, options);
    const queue = Promise.allSettled([this.#queue, result]).then(() => {
      if (this.#queue === queue) this.#queue = undefined;
    });
    this.#queue = queue;
    return result;
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#queue;
    // It fails only if the sandbox is closed, which took the shell with it.
    await this.#target.link.call("sandbox.closeShell", this.#target.shell.id).catch(() => {});
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}

exactMethods(LastingShell.prototype);
