import { invalid } from "../check";
import { type ExecTarget, exec, type ShellState } from "../exec";
import type { ExecResult, Shell } from "../types";

let lastId = 0;

export function newShellState(): ShellState {
  return { id: ++lastId, cwd: null, exited: false };
}

export class LastingShell implements Shell {
  readonly #target: ExecTarget & { shell: ShellState };
  readonly #firstCwd: string;
  #queue: Promise<unknown> = Promise.resolve();
  #closed = false;

  constructor(target: ExecTarget, cwd: string) {
    this.#target = { ...target, shell: newShellState() };
    this.#firstCwd = cwd;
  }

  get cwd(): string {
    return this.#target.shell.cwd ?? this.#firstCwd;
  }

  async exec(script: string, options?: unknown): Promise<ExecResult<never>> {
    if (this.#closed) throw invalid("the shell is closed", "Open another with box.shell().");
    const result = this.#queue.then(() => exec(this.#target, script, options));
    this.#queue = result.catch(() => {});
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
