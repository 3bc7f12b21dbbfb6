// A sandbox on another machine.
import { exactMethods } from "../arguments";
import * as check from "../check";
import { BaseSandbox } from "../sandbox";
import type { Capabilities, Detached, ExposedPort, ExtendedMachine, MachineInfo, ReleaseResult } from "../types";
import { openTerminal, type RemoteTerminal } from "./terminal";
import { record, toInfo } from "./wire";

type Details = Record<string, unknown>;

/** It has the methods of every service. One that its own service lacks rejects as `unsupported`. */
export class Remote extends BaseSandbox {
  readonly #terminals = new Set<RemoteTerminal>();
  #closing?: Promise<void>;

  /** Calls a method in crates/remote/src/sandbox/control.rs. */
  static async control<T = void>(box: Remote, method: string, args?: object): Promise<T> {
    return (await BaseSandbox.internals(box).link.call<T>("remote.call", { method, args })) ?? (undefined as T);
  }

  #facts(): { id: string | null; cwd: string | null } {
    return BaseSandbox.internals(this).link.callNow("remote.facts");
  }

  get id(): string {
    return this.#facts().id ?? "";
  }

  override get cwd(): string {
    return this.#facts().cwd ?? super.cwd;
  }

  /** Not kept, since a machine may turn out to lack what others of its service have. */
  override get capabilities(): Capabilities {
    return Object.freeze(BaseSandbox.internals(this).link.callNow<Capabilities>("sandbox.capabilities"));
  }

  start(): Promise<void> {
    return Remote.control(this, "start");
  }

  async info(): Promise<MachineInfo> {
    return toInfo(await Remote.control(this, "info"));
  }

  async extend(seconds: number): Promise<ExtendedMachine> {
    return toInfo(await Remote.control(this, "extend", { seconds })) as ExtendedMachine;
  }

  pause(): Promise<void> {
    return this.#leave(() => Remote.control(this, "pause"));
  }

  async resume(options?: unknown): Promise<MachineInfo> {
    return toInfo(await Remote.control(this, "resume", record(options, "resume options")));
  }

  expose(port: number): Promise<ExposedPort> {
    return Remote.control(this, "expose", { port });
  }

  async terminal(options?: unknown): Promise<RemoteTerminal> {
    const terminal = await openTerminal(BaseSandbox.internals(this).link, options);
    this.#terminals.add(terminal);
    return terminal.once("close", () => this.#terminals.delete(terminal));
  }

  detach(): Promise<Detached> {
    return this.#leave(() => Remote.control(this, "detach"));
  }

  async release(options?: unknown): Promise<ReleaseResult> {
    const args = record(options, "release options");
    const release = () => Remote.control<ReleaseResult>(this, "release", args);
    return args.confirm === true ? this.#leave(release) : release();
  }

  override close(): Promise<void> {
    this.#closing ??= this.#leave(() => BaseSandbox.internals(this).link.call("remote.close")).catch((error) => {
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

  connection(): Promise<Details> {
    return Remote.control(this, "connection");
  }

  // Merv

  async attach(experimentId: string): Promise<Details> {
    return Remote.control(this, "attach", { experimentId: check.string(experimentId, "the experiment's id") });
  }

  async runs(): Promise<Details[]> {
    return (await Remote.control<{ runs: Details[] }>(this, "runs")).runs;
  }

  async transcript(options?: unknown): Promise<Details> {
    return Remote.control(this, "transcript", record(options, "transcript options"));
  }

  // Delta

  async runBackground(command: string, options?: unknown): Promise<Details> {
    return Remote.control(this, "runBackground", { ...record(options, "run options"), command });
  }

  executions(): Promise<Details[]> {
    return Remote.control(this, "executions");
  }

  async execution(executionId: string, options?: unknown): Promise<Details> {
    return Remote.control(this, "execution", { ...record(options, "log options"), executionId });
  }

  async cancelExecution(executionId: string): Promise<void> {
    await Remote.control(this, "cancelExecution", { executionId });
  }

  tunnels(): Promise<unknown> {
    return Remote.control(this, "tunnels");
  }

  async unexpose(port: number): Promise<void> {
    await Remote.control(this, "unexpose", { port });
  }

  finish(results?: unknown): Promise<void> {
    return Remote.control(this, "finish", { results });
  }
}

exactMethods(Remote.prototype);
