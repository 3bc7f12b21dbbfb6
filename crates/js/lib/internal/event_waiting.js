// `events.once` and `events.on`: events as a promise, and as an iterator.

const EventEmitter = require("events");
const errors = require("internal/errors");
const check = require("internal/validate");

/** Gives a function that removes the listener. */
function listen(source, type, listener) {
  const [add, remove] =
    typeof source?.on === "function" ? ["on", "removeListener"] : ["addEventListener", "removeEventListener"];
  if (typeof source?.[add] !== "function") throw errors.invalidType("emitter", "EventEmitter", source);
  source[add](type, listener);
  return () => source[remove]?.(type, listener);
}

/** Listens for an event, and for the error or abort that ends the wait. Gives a function that stops all that. */
function subscribe(source, type, { signal }, receive, fail) {
  check.validateAbortSignal(signal, "options.signal");
  if (signal?.aborted) throw new errors.AbortError(signal);
  const stops = [listen(source, type, receive)];
  if (type !== "error" && typeof source.on === "function") stops.push(listen(source, "error", fail));
  if (signal)
    stops.push(EventEmitter.addAbortListener(signal, () => fail(new errors.AbortError(signal)))[Symbol.dispose]);
  return stops;
}

function once(source, type, options = {}) {
  return new Promise((resolve, reject) => {
    check.validateObject(options, "options");
    const settle = (how, value) => {
      for (const stop of stops) stop();
      how(value);
    };
    const stops = subscribe(
      source,
      type,
      options,
      (...args) => settle(resolve, args),
      (error) => settle(reject, error),
    );
  });
}

function on(source, type, options = {}) {
  check.validateObject(options, "options");
  const {
    close = [],
    unwrap = false,
    highWatermark = Number.MAX_SAFE_INTEGER,
    highWaterMark = highWatermark,
  } = options;
  check.validateInteger(highWaterMark, "options.highWaterMark", 1);
  let queue = [];
  let head = 0;
  let paused = false;
  let ending;
  const waiting = [];

  function next() {
    if (head < queue.length) {
      const value = queue[head++];
      if (head === queue.length) [queue, head] = [[], 0];
      if (paused && queue.length === 0) {
        paused = false;
        source.resume();
      }
      return Promise.resolve({ value, done: false });
    }
    if (ending === undefined) return new Promise((resolve) => waiting.push(resolve));
    const outcome = ending;
    ending = {};
    return "error" in outcome ? Promise.reject(outcome.error) : Promise.resolve({ value: undefined, done: true });
  }

  function receive(...args) {
    const value = unwrap ? args[0] : args;
    if (waiting.length > 0) waiting.shift()({ value, done: false });
    else if (queue.push(value) - head > highWaterMark && !paused) {
      paused = true;
      source.pause();
    }
  }

  function end(outcome) {
    for (const stop of stops) stop();
    ending ??= outcome;
    for (const resolve of waiting.splice(0)) resolve(next());
  }

  const stops = subscribe(source, type, options, receive, (error) => end({ error }));
  stops.push(...close.map((name) => listen(source, name, () => end({}))));
  return {
    __proto__: Object.getPrototypeOf(Object.getPrototypeOf(async function* () {}).prototype),
    next,
    async return() {
      end({});
      return { value: undefined, done: true };
    },
    throw(error) {
      if (!(error instanceof Error)) throw errors.invalidType("EventEmitter.AsyncIterator", "Error", error);
      end({ error });
    },
  };
}

const asyncResourceClass = () =>
  class EventEmitterAsyncResource extends EventEmitter {
    constructor(options) {
      super(options);
      const name = typeof options === "string" ? options : (options?.name ?? new.target.name);
      const asyncResource = Object.assign(new (require("async_hooks").AsyncResource)(name), { eventEmitter: this });
      require.define(this, {
        asyncResource,
        asyncId: asyncResource.asyncId(),
        triggerAsyncId: asyncResource.triggerAsyncId(),
      });
    }

    emit(...event) {
      return this.asyncResource.runInAsyncScope(super.emit, this, ...event);
    }

    emitDestroy() {
      this.asyncResource.emitDestroy();
    }
  };

module.exports = { asyncResourceClass, on, once };
