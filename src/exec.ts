import type { ExecParams, Part, ShellFacts, Stream } from "../protocol";
import { type Event, type Link, toWire } from "./bridge";
import { Listener, within } from "./callbacks";
import * as check from "./check";
import { textStream, toBytes } from "./text";
import type { CallLimits, ExecResult } from "./types";

type OnOutput = (chunk: string | Buffer, stream: Stream) => unknown;

// What V8 can hold, with room for the line about a stop.
const MAX_TEXT_BYTES = 500 * 2 ** 20;
const MAX_BUFFER_BYTES = 2000 * 2 ** 20;

export const SCRIPT_OPTIONS = {
  cwd: check.string,
  env: check.env,
  stdin: check.data,
  args: check.listOf(check.string),
  timeoutMs: check.positive,
};

const execOptions = check.options({
  ...SCRIPT_OPTIONS,
  signal: check.signal,
  onOutput: check.callable<OnOutput>,
  encoding: check.oneOf("utf8", "utf-8", "buffer"),
});

/** Passes chunks on as they are, or as text that is never cut inside a character. */
class Relay {
  readonly #decoders = { stdout: textStream(), stderr: textStream() };

  constructor(
    readonly listener: Listener<Parameters<OnOutput>>,
    readonly binary: boolean,
  ) {}

  readonly receive = ({ value: streams, parts }: Event<"exec">): void => {
    for (const [index, bytes] of parts.entries()) {
      const stream = streams[index] ?? "stdout";
      this.#emit(this.binary ? bytes : this.#decoders[stream].write(bytes), stream);
    }
  };

  end(): void {
    for (const stream of ["stdout", "stderr"] as const) this.#emit(this.#decoders[stream].end(), stream);
  }

  #emit(chunk: string | Buffer, stream: Stream): void {
    if (chunk.length > 0) this.listener.tell(chunk, stream);
  }
}

export interface ExecTarget {
  link: Link;
  /** With `maxOutputBytes` missing, output goes to `onOutput` alone, without a limit. */
  limits: CallLimits & { timeoutMs: number };
  /** The lasting shell to run in. The call updates it. */
  shell?: ShellState;
  /** Resolves when it is this call's turn in that shell. The wait counts against its time. */
  turn?: Promise<unknown>;
  /** Input comes from the link's handler for `stdin`. */
  stdinOnDemand?: boolean;
  /** If given, what an in-process script leaves running becomes a job with this time limit, named in the result. */
  jobTimeoutMs?: number;
}

export interface ShellState extends ShellFacts {
  id: number;
}

type Result<Data> = ExecResult<Data> & { job?: string };

export function exec(target: ExecTarget, script: unknown, options: { encoding: "buffer" }): Promise<Result<Buffer>>;
export function exec(target: ExecTarget, script: unknown, options: unknown): Promise<Result<Part>>;
export async function exec(target: ExecTarget, script: unknown, options: unknown): Promise<Result<Part>> {
  const checked = execOptions(options, "exec options");
  const { cwd, env, stdin, args, timeoutMs = target.limits.timeoutMs, signal, onOutput, encoding } = checked;
  const began = performance.now();
  const binary = encoding === "buffer";
  const relay = onOutput && new Relay(new Listener("onOutput", onOutput), binary);
  const { maxOutputBytes } = target.limits;
  const params: ExecParams = {
    script: check.string(script, "the script"),
    cwd,
    env,
    args,
    timeoutMs: toWire(timeoutMs),
    maxOutputBytes: maxOutputBytes ? Math.min(maxOutputBytes, binary ? MAX_BUFFER_BYTES : MAX_TEXT_BYTES) : "none",
    streamed: relay && true,
    binary,
    shell: target.shell?.id,
    stdinOnDemand: target.stdinOnDemand,
    jobTimeoutMs: target.jobTimeoutMs && toWire(target.jobTimeoutMs),
  };
  const bytes = stdin === undefined ? undefined : toBytes(stdin);
  if (target.turn) {
    params.givenUp = !(await within(target.turn, timeoutMs, signal));
    // A timer may fire a little early.
    params.waitedMs = params.givenUp && !signal?.aborted ? timeoutMs : performance.now() - began;
  }
  const request = { bytes, signal, onEvent: relay?.receive, listener: relay?.listener };
  let reply = target.link.call("exec", params, request);
  if (relay) {
    const relayed = reply.finally(() => relay.end());
    reply = relay.listener.around(relayed, signal, () => began + timeoutMs - performance.now());
  }
  const { value, parts } = await reply;
  const [stdout, stderr] = parts;
  if (typeof value === "number") return { stdout, stderr, exitCode: value };
  const { exitCode, stopped, shell, job } = value;
  if (shell && target.shell) Object.assign(target.shell, shell);
  return { stdout, stderr, exitCode, ...(stopped && { stopped }), ...(job && { job }) };
}
