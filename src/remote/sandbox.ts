// A sandbox on another machine.
import { exactMethods } from "../arguments";
import type { Link } from "../bridge";
import * as check from "../check";
import { BaseSandbox } from "../sandbox";
import type {
  Capabilities,
  Detached,
  Details,
  EnvdConnection,
  ExposedPort,
  ExtendedMachine,
  MachineInfo,
  ReleaseResult,
} from "../types";
import { openTerminal, type RemoteTerminal } from "./terminal";
import { port, record, toInfo } from "./wire";

/** It has the methods of every service. One that its own service lacks rejects as `unsupported`. */
export class Remote extends BaseSandbox {
  readonly #terminals = new Set<RemoteTerminal>();
  #closing?: Promise<void>;

  get #link(): Link {
    return BaseSandbox.internals(this).link;
  }

  get id(): string {
    return this.#link.callNow("remote.facts", {}).id ?? "";
  }

  override get cwd(): string {
    return this.#link.callNow("remote.facts", {}).cwd ?? super.cwd;
  }

  /** Not kept, since a machine may turn out to lack what others of its service have. */
  override get capabilities(): Capabilities {
    return Object.freeze(this.#link.callNow("sandbox.capabilities", {}));
  }

  start(): Promise<void> {
    return this.#link.call("machine.start", {});
  }

  async info(): Promise<MachineInfo> {
    return toInfo(await this.#link.call("machine.info", {}));
  }

  async extend(seconds: number): Promise<ExtendedMachine> {
    const { info, extendedSeconds } = await this.#link.call("machine.extend", check.count(seconds, "the seconds"));
    return { ...toInfo(info), extendedSeconds };
  }

  pause(): Promise<void> {
    return this.#leave(() => this.#link.call("machine.pause", {}));
  }

  async resume(options?: unknown): Promise<MachineInfo> {
    return toInfo(await this.#link.call("machine.resume", record(options, "resume options")));
  }

  async expose(number: number): Promise<ExposedPort> {
    return this.#link.call("machine.expose", port(number, "the port"));
  }

  async terminal(options?: unknown): Promise<RemoteTerminal> {
    const terminal = await openTerminal(this.#link, options);
    this.#terminals.add(terminal);
    return terminal.once("close", () => this.#terminals.delete(terminal));
  }

  detach(): Promise<Detached> {
    return this.#leave(() => this.#link.call("machine.detach", {}));
  }

  async release(options?: unknown): Promise<ReleaseResult> {
    const args = record(options, "release options");
    const release = () => this.#link.call("machine.release", args);
    return args.confirm === true ? this.#leave(release) : release();
  }

  override close(): Promise<void> {
    this.#closing ??= this.#leave(() => this.#link.call("remote.close", {})).catch((error) => {
      this.#closing = undefined;
      throw error;
    });
    return this.#closing;
  }

  /** Hangs up the terminals first: a machine that lives on would keep their shells. */
  async #leave<T>(then: () => Promise<T>): Promise<T> {
    await Promise.all([...this.#terminals].map((terminal) => terminal.close()));
    return then();
  }

  // E2B and Bailian

  connection(): Promise<EnvdConnection> {
    return this.#link.call("machine.connection", {});
  }

  // Merv

  async attach(experimentId: string): Promise<Details> {
    return this.#link.call("machine.attach", check.string(experimentId, "the experiment's id"));
  }

  async runs(): Promise<Details[]> {
    return (await this.#link.call("machine.runs", {})).runs;
  }

  async transcript(options?: unknown): Promise<Details> {
    return this.#link.call("machine.transcript", record(options, "transcript options"));
  }

  // Delta

  async runBackground(command: string, options?: unknown): Promise<Details> {
    return this.#link.call("machine.runBackground", {
      command: check.string(command, "the command"),
      options: record(options, "run options"),
    });
  }

  executions(): Promise<Details[]> {
    return this.#link.call("machine.executions", {});
  }

  async execution(executionId: string, options?: unknown): Promise<Details> {
    return this.#link.call("machine.execution", {
      id: check.string(executionId, "the id"),
      options: record(options, "log options"),
    });
  }

  async cancelExecution(executionId: string): Promise<void> {
    await this.#link.call("machine.cancelExecution", check.string(executionId, "the id"));
  }

  tunnels(): Promise<unknown> {
    return this.#link.call("machine.tunnels", {});
  }

  async unexpose(number: number): Promise<void> {
    await this.#link.call("machine.unexpose", port(number, "the port"));
  }

  finish(results?: Details): Promise<void> {
    return this.#link.call("machine.finish", { results });
  }
}

exactMethods(Remote.prototype);
