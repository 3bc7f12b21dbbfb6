// Requests to the addon and its messages back. crates/node is the other half.

import { setImmediate, setInterval } from "node:timers";
import { loadBridge, type Message, type NativeBridge, type Part } from "./addon";
import { observe, within } from "./callbacks";
import { errorFromJson, messageOf, SunabaError } from "./errors";
import { toText } from "./text";
import type { Logger, LogLevel } from "./types";

export interface Reply<T = unknown> {
  value: T;
  parts: Part[];
}

export interface RequestOptions {
  bytes?: Uint8Array;
  signal?: AbortSignal;
  /** Hears of the request's progress. */
  onEvent?(value: never, parts: Part[]): void;
  /** The embedder's callback that `onEvent` feeds. It gets a way to cancel the request, and what `onEvent` throws. */
  listener?: { cancel?(): void; fail(error: unknown): void };
}

/** A limit as the addon takes it. JSON has no `Infinity`, and a limit that is missing is refused. */
export type WireLimit = number | "none";

export const toWire = (limit: number): WireLimit => (limit === Infinity ? "none" : limit);
export const fromWire = (limit: WireLimit): number => (limit === "none" ? Infinity : limit);

/** Answers the engine's questions on one topic. */
export type Handler = (
  input: never,
  context: { bytes: Buffer; signal: AbortSignal },
) => Promise<{ value?: unknown; bytes?: Uint8Array }>;

interface Pending extends RequestOptions {
  // Holding the link keeps its sandbox from being collected in mid-call.
  link: Link;
  resolve(reply: Reply<never>): void;
  reject(error: unknown): void;
  cancel?(): void;
}

/** After so many messages, timers and I/O get their turn. */
const MESSAGES_PER_TURN = 16;
/** Of what a handler threw, which may quote a whole input. */
const MAX_ERROR_CHARS = 1 << 20;
/** How long work may take to notice its signal, and to take its last look after its time. */
const ABORT_GRACE_MS = 3000;
const TIMEOUT_GRACE_MS = 8000;

const pending = new Map<number, Pending>();
const questions = new Map<number, AbortController>();
const listeners = new Map<number, WeakRef<Link>>();
const SETTLED = Promise.resolve();
const NO_BYTES = Buffer.alloc(0);

/** A timer is what holds the event loop in Node, Bun and Deno alike. This one is taken before a test can fake it. */
const realInterval = setInterval;

let native: NativeBridge | undefined;
/** Keeps Node alive while a request is pending, and only then. */
let keepAlive: NodeJS.Timeout | undefined;
let lastRequest = 0;
let lastLink = 0;
let misses = 0;
let toLeaveOut = 0;
let allowance = MESSAGES_PER_TURN;

const collected = new FinalizationRegistry<number>((id) => {
  listeners.delete(id);
  native?.release(id);
});

function bridge(): NativeBridge {
  if (!native) {
    native = loadBridge(drain);
    keepAlive = realInterval(() => {}, 2 ** 31 - 1).unref();
  }
  return native;
}

/** JSON that is valid Unicode: half of a surrogate pair becomes U+FFFD, as it does in a Buffer. */
function toJson(value: unknown): string {
  const json = JSON.stringify(value ?? {});
  return json.includes("\\ud")
    ? json.replace(/\\(?:\\|ud[89a-f]..)/g, (text) => (text === "\\\\" ? text : "\ufffd"))
    : json;
}

function drain(): void {
  for (; allowance > 0; allowance--) {
    const message = bridge().take();
    if (!message) return;
    receive(message);
  }
  allowance = MESSAGES_PER_TURN;
  setImmediate(drain);
}

/** Saves a lone, short request the trip through the event loop. After a miss, it leaves out more and more requests. */
function awaitBriefly(): void {
  if (pending.size !== 1 || toLeaveOut-- > 0) return;
  const came = bridge().awaitBriefly();
  if (came === null) return;
  misses = came ? 0 : Math.min(misses + 1, 5);
  toLeaveOut = 2 ** misses - 1;
  drain();
}

function receive([kind, id, json, parts]: Message): void {
  if (kind === "done" || kind === "failed") settle(id, kind === "done", json, parts);
  else if (kind === "event") notify(id, json, parts);
  else if (kind === "question") void answer(id, json, parts);
  else if (kind === "withdrawn") questions.get(id)?.abort();
  else if (kind === "log") log(id, json);
}

/** Ends the wait for a request. */
function take(id: number): Pending | undefined {
  const request = pending.get(id);
  if (!request) return undefined;
  pending.delete(id);
  if (pending.size === 0) keepAlive?.unref();
  if (request.cancel) request.signal?.removeEventListener("abort", request.cancel);
  return request;
}

function settle(id: number, done: boolean, json: string, parts: Part[]): void {
  const request = take(id);
  if (!request) return;
  try {
    if (done) request.resolve({ value: (json ? JSON.parse(json) : undefined) as never, parts });
    else request.reject(errorFromJson(json));
  } catch (error) {
    request.reject(error);
  }
}

function notify(id: number, json: string, parts: Part[]): void {
  const request = pending.get(id);
  try {
    request?.onEvent?.(JSON.parse(json) as never, parts);
  } catch (error) {
    request?.listener?.fail(error);
  }
}

async function answer(id: number, json: string, parts: Part[]): Promise<void> {
  const controller = new AbortController();
  questions.set(id, controller);
  try {
    const { sandbox, topic, input } = JSON.parse(json);
    const handler = listeners.get(sandbox)?.deref()?.handlers.get(topic);
    if (!handler) throw new Error("the sandbox is closed");
    const context = { bytes: (parts[0] as Buffer | undefined) ?? NO_BYTES, signal: controller.signal };
    const { value, bytes } = await handler(input as never, context);
    bridge().answer(id, toJson({ value }), bytes);
  } catch (error) {
    const message = messageOf(error).slice(0, MAX_ERROR_CHARS);
    const code = (error as { code?: unknown } | undefined)?.code;
    bridge().answer(id, toJson({ error: { message, code: typeof code === "string" ? code : null } }));
  } finally {
    questions.delete(id);
  }
}

function log(sandbox: number, json: string): void {
  const { level, message, fields } = JSON.parse(json);
  observe("the logger", () => listeners.get(sandbox)?.deref()?.logger?.[level as LogLevel]?.(message, fields));
}

/** One sandbox's line to the addon. When it is collected, the addon lets the sandbox go. */
export class Link {
  readonly id = ++lastLink;
  readonly handlers = new Map<string, Handler>();

  constructor(readonly logger?: Logger) {
    collected.register(this, this.id);
    if (logger) listeners.set(this.id, new WeakRef(this));
  }

  /** Serves the questions that the engine asks on `topic`. */
  handle(topic: string, handler: Handler): void {
    this.handlers.set(topic, handler);
    listeners.set(this.id, new WeakRef(this));
  }

  /** Runs a method of the addon on one of its threads. */
  request<T = void>(method: string, params?: unknown, options?: RequestOptions): Promise<Reply<T>> {
    return new Promise((resolve, reject) => {
      lastRequest = (lastRequest % 0x7fffffff) + 1;
      const id = lastRequest;
      const { bytes, signal, onEvent, listener } = options ?? {};
      const request: Pending = { link: this, resolve, reject, signal, onEvent, listener };
      bridge().request(id, this.id, method, toJson(params), bytes, signal?.aborted);
      if (pending.size === 0) {
        keepAlive?.ref();
        void SETTLED.then(awaitBriefly);
      }
      pending.set(id, request);
      if (listener) listener.cancel = () => bridge().cancel(id);
      if (signal) {
        request.cancel = () => bridge().cancel(id);
        signal.addEventListener("abort", request.cancel);
      }
    });
  }

  /** As `request`, for its JSON alone. */
  async call<T = void>(method: string, params?: unknown, options?: RequestOptions): Promise<T> {
    return (await this.request<T>(method, params, options)).value;
  }

  /**
   * As `call`, for work that may hang on a silent connection. It rejects soon after its signal, or with `ETIMEDOUT` well
   * after `timeoutMs`, even if the addon has not answered.
   */
  callOnTime<T>(
    method: string,
    params: unknown,
    options: RequestOptions & { what: string; timeoutMs?: number },
  ): Promise<T> {
    const { what, signal, timeoutMs = Infinity } = options;
    const call = this.call<T>(method, params, options);
    const [id, ended] = [lastRequest, call.catch(() => {})];
    void within(ended, timeoutMs, signal).then(async (inTime) => {
      if (inTime || (await within(ended, signal?.aborted ? ABORT_GRACE_MS : TIMEOUT_GRACE_MS))) return;
      const [how, code] = signal?.aborted ? ["was aborted", "ABORT_ERR"] : ["timed out", "ETIMEDOUT"];
      bridge().cancel(id);
      take(id)?.reject(new SunabaError("timeout", `${what} ${how}, and the sandbox does not answer`, { code }));
    });
    return call;
  }

  /** As `request`, for a list of any length. The event loop turns between its pages, and their items go to `each`. */
  async list<T>(method: string, params: unknown, each: (item: T) => void): Promise<void> {
    const { parts } = await this.request(method, params);
    for (const [index, page] of parts.entries()) {
      if (index > 0) await new Promise(setImmediate);
      for (const item of JSON.parse(typeof page === "string" ? page : toText(page))) each(item);
    }
  }

  /** Runs a method that cannot block, on this thread. */
  callNow<T = void>(method: string, params?: unknown): T {
    const addon = bridge();
    let json: string;
    try {
      json = addon.requestNow(this.id, method, toJson(params));
    } catch (error) {
      throw errorFromJson(messageOf(error));
    }
    return json ? JSON.parse(json) : (undefined as T);
  }
}
