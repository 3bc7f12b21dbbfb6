const errors = require("internal/errors");

const errorMonitor = Symbol("events.errorMonitor");
const rejectionSymbol = Symbol.for("nodejs.rejection");
const kCapture = Symbol("kCapture");
/** Has no use here, but is seen whenever a script prints an emitter. */
const kShapeMode = Symbol("shapeMode");

// Not a class: much code still inherits with `EventEmitter.call(this)`.
function EventEmitter(options) {
  if (!Object.hasOwn(this, "_events")) {
    this._events = Object.create(null);
    this._eventsCount = 0;
  }
  this._maxListeners ??= undefined;
  this[kShapeMode] = false;
  this[kCapture] = options?.captureRejections ?? EventEmitter.captureRejections;
}

const listenersOf = (emitter, type) => {
  const stored = emitter._events?.[type];
  return stored === undefined ? [] : typeof stored === "function" ? [stored] : stored;
};

/** Lists are replaced, never changed, so that an `emit` in progress is not disturbed. */
function store(emitter, type, list) {
  const had = emitter._events[type] !== undefined;
  if (list.length === 0) delete emitter._events[type];
  else emitter._events[type] = list.length === 1 ? list[0] : list;
  emitter._eventsCount += Number(list.length > 0) - Number(had);
}

function add(emitter, type, listener, prepend) {
  errors.validateFunction(listener, "listener");
  if (emitter._events === undefined) EventEmitter.call(emitter);
  if (emitter._events.newListener !== undefined) emitter.emit("newListener", type, listener.listener ?? listener);
  const existing = listenersOf(emitter, type);
  store(emitter, type, prepend ? [listener, ...existing] : [...existing, listener]);
  const max = emitter._maxListeners ?? EventEmitter.defaultMaxListeners;
  if (max > 0 && existing.length === max) {
    const message = `Possible EventEmitter memory leak detected. ${max + 1} ${String(type)} listeners added. Use emitter.setMaxListeners() to increase limit`;
    require("process").emitWarning(message, "MaxListenersExceededWarning");
  }
  return emitter;
}

function onceWrapper(emitter, type, listener) {
  errors.validateFunction(listener, "listener");
  let fired = false;
  function wrapper(...args) {
    if (fired) return undefined;
    fired = true;
    emitter.removeListener(type, wrapper);
    return listener.apply(emitter, args);
  }
  wrapper.listener = listener;
  return wrapper;
}

function forwardRejection(emitter, result, type, args) {
  result.then(undefined, (error) =>
    require("internal/loop").nextTick(() => {
      if (typeof emitter[rejectionSymbol] === "function") emitter[rejectionSymbol](error, type, ...args);
      else emitter.emit("error", error);
    }),
  );
}

Object.assign(EventEmitter.prototype, {
  emit(type, ...args) {
    if (type === "error") {
      if (this._events?.[errorMonitor] !== undefined) this.emit(errorMonitor, ...args);
      if (this._events?.error === undefined) {
        if (args[0] instanceof Error) throw args[0];
        const shown = require("internal/inspect").inspect(args[0]);
        throw errors.coded(Error, "ERR_UNHANDLED_ERROR", `Unhandled error. (${shown})`, { context: args[0] });
      }
    }
    const stored = this._events?.[type];
    if (stored === undefined) return false;
    if (typeof stored === "function" && !this[kCapture]) stored.apply(this, args);
    else {
      for (const listener of listenersOf(this, type)) {
        const result = listener.apply(this, args);
        if (this[kCapture] && type !== "error" && typeof result?.then === "function")
          forwardRejection(this, result, type, args);
      }
    }
    return true;
  },
  on(type, listener) {
    return add(this, type, listener, false);
  },
  prependListener(type, listener) {
    return add(this, type, listener, true);
  },
  once(type, listener) {
    return this.on(type, onceWrapper(this, type, listener));
  },
  prependOnceListener(type, listener) {
    return this.prependListener(type, onceWrapper(this, type, listener));
  },
  removeListener(type, listener) {
    errors.validateFunction(listener, "listener");
    const list = listenersOf(this, type);
    const at = list.findLastIndex((entry) => entry === listener || entry.listener === listener);
    if (at < 0) return this;
    store(this, type, list.toSpliced(at, 1));
    if (this._events.removeListener !== undefined) this.emit("removeListener", type, list[at].listener ?? listener);
    return this;
  },
  removeAllListeners(...types) {
    for (const type of types.length > 0 ? types : this.eventNames()) {
      for (const listener of listenersOf(this, type).toReversed()) this.removeListener(type, listener);
    }
    return this;
  },
  listeners(type) {
    return listenersOf(this, type).map((entry) => entry.listener ?? entry);
  },
  rawListeners(type) {
    return [...listenersOf(this, type)];
  },
  listenerCount(type, listener) {
    return listener
      ? this.listeners(type).filter((entry) => entry === listener).length
      : listenersOf(this, type).length;
  },
  eventNames() {
    return Reflect.ownKeys(this._events ?? {});
  },
  setMaxListeners(count) {
    if (!(count >= 0)) throw errors.outOfRange("setMaxListeners", ">= 0", count);
    this._maxListeners = count;
    return this;
  },
  getMaxListeners() {
    return this._maxListeners ?? EventEmitter.defaultMaxListeners;
  },
});
EventEmitter.prototype.addListener = EventEmitter.prototype.on;
EventEmitter.prototype.off = EventEmitter.prototype.removeListener;

/** Adds listeners to emitters and event targets alike, and returns a function that removes them all. */
function subscribe(subscriptions) {
  const active = subscriptions.filter(([source]) => source !== undefined);
  for (const [source, type, listener] of active) (source.on ?? source.addEventListener).call(source, type, listener);
  return () => {
    for (const [source, type, listener] of active)
      (source.removeListener ?? source.removeEventListener).call(source, type, listener);
  };
}

function once(emitter, type, { signal } = {}) {
  return new Promise((resolve, reject) => {
    if (signal?.aborted) throw new errors.AbortError(signal);
    const settle = (how, value) => {
      stop();
      how(value);
    };
    const stop = subscribe([
      [emitter, type, (...args) => settle(resolve, args)],
      [type !== "error" && emitter.on ? emitter : undefined, "error", (error) => settle(reject, error)],
      [signal, "abort", () => settle(reject, new errors.AbortError(signal))],
    ]);
  });
}

function on(emitter, type, { signal, close = [], highWaterMark = Infinity, unwrap = false } = {}) {
  if (signal?.aborted) throw new errors.AbortError(signal);
  let queue = [];
  let head = 0;
  let paused = false;
  let ending;
  const waiting = [];

  function next() {
    if (head < queue.length) return Promise.resolve({ value: queue[head++], done: false });
    queue = [];
    head = 0;
    if (ending === undefined) {
      if (paused) emitter.resume();
      paused = false;
      return new Promise((resolve) => waiting.push(resolve));
    }
    const outcome = ending;
    ending = {};
    return "error" in outcome ? Promise.reject(outcome.error) : Promise.resolve({ value: undefined, done: true });
  }

  function receive(...args) {
    const value = unwrap ? args[0] : args;
    if (waiting.length > 0) waiting.shift()({ value, done: false });
    else if (queue.push(value) - head > highWaterMark && !paused) {
      paused = true;
      emitter.pause();
    }
  }

  function end(outcome) {
    stop();
    ending ??= outcome;
    for (const resolve of waiting.splice(0)) resolve(next());
  }

  const stop = subscribe([
    [emitter, type, receive],
    [type !== "error" && emitter.on ? emitter : undefined, "error", (error) => end({ error })],
    [signal, "abort", () => end({ error: new errors.AbortError(signal) })],
    ...close.map((name) => [emitter, name, () => end({})]),
  ]);
  return {
    next,
    return() {
      queue = [];
      end({});
      return next();
    },
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}

module.exports = Object.assign(EventEmitter, {
  EventEmitter,
  once,
  on,
  errorMonitor,
  captureRejections: false,
  captureRejectionSymbol: rejectionSymbol,
  defaultMaxListeners: 10,
  listenerCount: (emitter, type) => emitter.listenerCount(type),
  getEventListeners: (source, type) =>
    source.listeners ? source.listeners(type) : require("internal/web/events").listenersOf(source, type),
  getMaxListeners: (source) => source.getMaxListeners?.() ?? EventEmitter.defaultMaxListeners,
  setMaxListeners(count, ...sources) {
    if (sources.length === 0) EventEmitter.defaultMaxListeners = count;
    for (const source of sources) source.setMaxListeners?.(count);
  },
  addAbortListener(signal, listener) {
    if (signal.aborted) queueMicrotask(listener);
    return { [Symbol.dispose]: subscribe([[signal, "abort", listener]]) };
  },
});
require.define(EventEmitter, { _subscribe: subscribe });
