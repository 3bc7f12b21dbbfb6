// An interactive shell as a Node stream. Output is asked for chunk by chunk, so a slow reader slows the shell.
import { Duplex } from "node:stream";
import type { Link } from "../bridge";
import * as check from "../check";
import type { Terminal } from "../types";

/** The exit code of a shell that was hung up on. */
const HUNG_UP = 129;

const cells = check.wholeBetween(1, 65535);
const sizeOptions = check.options({ columns: cells, rows: cells });

export async function openTerminal(link: Link, options: unknown): Promise<RemoteTerminal> {
  const size = { columns: 80, rows: 24, ...sizeOptions(options, "terminal options") };
  return new RemoteTerminal(link, await link.call("terminal.open", size));
}

export class RemoteTerminal extends Duplex implements Terminal {
  readonly exited: Promise<number>;
  readonly #link: Link;
  readonly #terminal: number;
  #exitCode?: number;

  constructor(link: Link, terminal: number) {
    super({ allowHalfOpen: false });
    this.#link = link;
    this.#terminal = terminal;
    // Without a listener, a broken connection would end the host process. It shows in `errored` and `exited`.
    this.on("error", () => {});
    this.exited = new Promise((resolve) => this.once("close", () => resolve(this.#exitCode ?? HUNG_UP)));
  }

  async resize(columns: number, rows: number): Promise<void> {
    const size = { columns: cells(columns, "columns"), rows: cells(rows, "rows") };
    await this.#link.call("terminal.resize", { terminal: this.#terminal, size });
  }

  async close(): Promise<void> {
    this.destroy();
    await this.exited;
  }

  override _read(): void {
    this.#link.call("terminal.read", this.#terminal).then(
      ({ value: exitCode, parts: [bytes] }) => {
        this.#exitCode = exitCode ?? undefined;
        if (exitCode !== null) this.push(null);
        else if (bytes.length > 0) this.push(bytes);
        else this._read();
      },
      (error) => this.destroy(error),
    );
  }

  override _write(bytes: Buffer, _encoding: string, done: (error?: Error) => void): void {
    this.#link.call("terminal.write", this.#terminal, { bytes }).then(
      () => done(),
      // Typing at a shell that has just ended is no fault.
      (error) => done(this.#exitCode === undefined && error.type !== "not_found" ? error : undefined),
    );
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.#link.call("terminal.close", this.#terminal).then(() => done(error), done);
  }
}
