// Requests to the addon and its messages back. crates/node is the other half, and crates/protocol defines what crosses.
import { setImmediate, setInterval } from "node:timers";
import type { Answer, Failure, Limit, LogLine, Methods, Page, Part, Question, Topics } from "../protocol";
import { loadBridge, type Message, type NativeBridge } from "./addon";
import { observe, within } from "./callbacks";
import { messageOf, SunabaError } from "./errors";
import { toText } from "./text";
import type { Logger } from "./types";

export type Method = keyof Methods;
export type Params<M extends Method> = Methods[M]["params"];
export type Reply<M extends Method> = Methods[M]["reply"];
export type Event<M extends Method> = Methods[M] extends { event: infer E } ? E : never;

export interface RequestOptions<E = unknown> {
  bytes?: Uint8Array;
  signal?: AbortSignal;
  /** Hears of the request's progress. */
  onEvent?(event: E): void;
  /** The embedder's callback that `onEvent` feeds. It gets a way to cancel the request, and what `onEvent` throws. */
  listener?: { cancel?(): void; fail(error: unknown): void };
}

export const toWire = (limit: number): Limit => (limit === Infinity ? "none" : limit);
export const fromWire = (limit: Limit): number => (limit === "none" ? Infinity : limit);

/** Answers the engine's questions on one topic. */
type Handler<T extends keyof Topics> = (
  input: Topics[T]["input"],
  context: { bytes: Buffer; signal: AbortSignal },
) => Promise<{ value: Topics[T]["answer"]; bytes?: Uint8Array }>;

type Handlers = { [T in keyof Topics]?: Handler<T> };

interface Pending extends RequestOptions {
  // Holding the link keeps its sandbox from being collected in mid-call.
  link: Link;
  resolve(reply: unknown): void;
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
  const json = JSON.stringify(value);
  return json.includes("\\ud")
    ? json.replace(/\\(?:\\|ud[89a-f]..)/g, (text) => (text === "\\\\" ? text : "\ufffd"))
    : json;
}

function errorFromJson(json: string): SunabaError {
  const { type, message, ...details }: Failure = JSON.parse(json);
  return new SunabaError(type, message, details);
}

/** A reply or an event. Parts come with the value as an `Attached`. */
function contentOf(json: string, parts: Part[]): unknown {
  const value = json ? JSON.parse(json) : undefined;
  return parts.length > 0 ? { value, parts } : value;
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
    if (done) request.resolve(contentOf(json, parts));
    else request.reject(errorFromJson(json));
  } catch (error) {
    request.reject(error);
  }
}

function notify(id: number, json: string, parts: Part[]): void {
  const request = pending.get(id);
  try {
    request?.onEvent?.(contentOf(json, parts));
  } catch (error) {
    request?.listener?.fail(error);
  }
}

async function answer<T extends keyof Topics>(id: number, json: string, [input]: Part[]): Promise<void> {
  const controller = new AbortController();
  questions.set(id, controller);
  const send = (given: Answer<unknown>, bytes?: Uint8Array): void => bridge().answer(id, toJson(given), bytes);
  try {
    const question: Question<Topics[T]["input"]> & { topic: T } = JSON.parse(json);
    const handler = listeners.get(question.sandbox)?.deref()?.handlers[question.topic];
    if (!handler) throw new Error("the sandbox is closed");
    const context = { bytes: Buffer.isBuffer(input) ? input : NO_BYTES, signal: controller.signal };
    const { value, bytes } = await handler(question.input, context);
    send({ value: value ?? null }, bytes);
  } catch (error) {
    const [message, { code }] = [messageOf(error).slice(0, MAX_ERROR_CHARS), Object(error)];
    send({ error: { message, code: typeof code === "string" ? code : undefined } });
  } finally {
    questions.delete(id);
  }
}

function log(sandbox: number, json: string): void {
  const { level, message, fields }: LogLine = JSON.parse(json);
  observe("the logger", () => listeners.get(sandbox)?.deref()?.logger?.[level]?.(message, fields));
}

/** Reads a list of any length. The event loop turns between its pages. */
export async function eachItem<T>({ parts }: { parts: Page<T>[] }, each: (item: T) => void): Promise<void> {
  for (const [index, page] of parts.entries()) {
    if (index > 0) await new Promise(setImmediate);
    for (const item of JSON.parse(toText(page))) each(item);
  }
}

/** One sandbox's line to the addon. When it is collected, the addon lets the sandbox go. */
export class Link {
  readonly id = ++lastLink;
  readonly handlers: Handlers = {};

  constructor(readonly logger?: Logger) {
    collected.register(this, this.id);
    if (logger) listeners.set(this.id, new WeakRef(this));
  }

  /** Serves the questions that the engine asks on `topic`. */
  handle<T extends keyof Topics>(topic: T, handler: Handlers[T]): void {
    this.handlers[topic] = handler;
    listeners.set(this.id, new WeakRef(this));
  }

  /** Runs a method of the addon on one of its threads. */
  call<M extends Method>(method: M, params: Params<M>, options?: RequestOptions<Event<M>>): Promise<Reply<M>> {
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

  /**
   * As `call`, for work that may hang on a silent connection. It rejects soon after its signal, or with `ETIMEDOUT` well
   * after `timeoutMs`, even if the addon has not answered.
   */
  callOnTime<M extends Method>(
    method: M,
    params: Params<M>,
    options: RequestOptions<Event<M>> & { what: string; timeoutMs?: number },
  ): Promise<Reply<M>> {
    const { what, signal, timeoutMs = Infinity } = options;
    const call = this.call(method, params, options);
    const [id, ended] = [lastRequest, call.catch(() => {})];
    void within(ended, timeoutMs, signal).then(async (inTime) => {
      if (inTime || (await within(ended, signal?.aborted ? ABORT_GRACE_MS : TIMEOUT_GRACE_MS))) return;
      const [how, code] = signal?.aborted ? ["was aborted", "ABORT_ERR"] : ["timed out", "ETIMEDOUT"];
      bridge().cancel(id);
      take(id)?.reject(new SunabaError("timeout", `${what} ${how}, and the sandbox does not answer`, { code }));
    });
    return call;
  }

  /** Runs a method that cannot block and has no parts, on this thread. */
  callNow<M extends Method>(method: M, params: Params<M>): Reply<M> {
    const addon = bridge();
    let json: string;
    try {
      json = addon.requestNow(this.id, method, toJson(params));
    } catch (error) {
      throw errorFromJson(messageOf(error));
    }
    return json ? JSON.parse(json) : undefined;
  }
}
