const errors = require("internal/errors");
const check = require("internal/validate");

const errorMonitor = Symbol("events.errorMonitor");
const rejectionSymbol = Symbol.for("nodejs.rejection");
const kCapture = Symbol("kCapture");
/** Has no use here, but is seen whenever a script prints an emitter. */
const kShapeMode = Symbol("shapeMode");

let defaultMaxListeners = 10;

// Not a class: much code still inherits with `EventEmitter.call(this)`.
function EventEmitter(options) {
  EventEmitter.init.call(this, options);
}

EventEmitter.init = function init(options) {
  if (this._events === undefined || this._events === Object.getPrototypeOf(this)._events) {
    this._events = Object.create(null);
    this._eventsCount = 0;
  }
  this._maxListeners ||= undefined;
  this[kShapeMode] = false;
  if (options?.captureRejections) check.validateBoolean(options.captureRejections, "options.captureRejections");
  this[kCapture] = options?.captureRejections || EventEmitter.prototype[kCapture];
};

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

function warnOfLeak(emitter, type, count, max) {
  const subject = require("internal/inspect").inspect(emitter, { depth: -1 });
  const fact = `${count} ${String(type)} listeners added to ${subject}. MaxListeners is ${max}.`;
  const warning = new Error(
    `Possible EventEmitter memory leak detected. ${fact} Use emitter.setMaxListeners() to increase limit`,
  );
  require("process").emitWarning(Object.assign(warning, { name: "MaxListenersExceededWarning", emitter, type, count }));
}

function add(emitter, type, listener, prepend) {
  errors.validateFunction(listener, "listener");
  if (emitter._events === undefined) Object.assign(emitter, { _events: Object.create(null), _eventsCount: 0 });
  if (emitter._events.newListener !== undefined) emitter.emit("newListener", type, listener.listener ?? listener);
  const existing = listenersOf(emitter, type);
  const list = prepend ? [listener, ...existing] : [...existing, listener];
  store(emitter, type, list);
  const max = emitter._maxListeners ?? defaultMaxListeners;
  if (existing.warned) list.warned = true;
  else if (max > 0 && list.length > max && list.length > 1) {
    list.warned = true;
    warnOfLeak(emitter, type, list.length, max);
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
  const report = (error) => {
    if (typeof emitter[rejectionSymbol] === "function") return emitter[rejectionSymbol](error, type, ...args);
    // A listener for errors that itself rejects must not start this again.
    emitter[kCapture] = false;
    try {
      return emitter.emit("error", error);
    } finally {
      emitter[kCapture] = true;
    }
  };
  try {
    const { then } = result;
    if (typeof then === "function")
      then.call(result, undefined, (error) => require("internal/loop").nextTick(report, error));
  } catch (error) {
    emitter.emit("error", error);
  }
}

function unhandled(error) {
  if (error instanceof Error) return error;
  let shown;
  try {
    shown = require("internal/inspect").inspect(error);
  } catch {
    shown = error;
  }
  return errors.coded(Error, "ERR_UNHANDLED_ERROR", `Unhandled error. (${shown})`, { context: error });
}

Object.assign(EventEmitter.prototype, {
  _events: undefined,
  _eventsCount: 0,
  _maxListeners: undefined,
  emit(type, ...args) {
    if (type === "error") {
      if (this._events?.[errorMonitor] !== undefined) this.emit(errorMonitor, ...args);
      if (this._events?.error === undefined) throw unhandled(args[0]);
    }
    const stored = this._events?.[type];
    if (stored === undefined) return false;
    if (typeof stored === "function" && !this[kCapture]) stored.apply(this, args);
    else {
      for (const listener of listenersOf(this, type)) {
        const result = listener.apply(this, args);
        if (this[kCapture] && result !== undefined && result !== null) forwardRejection(this, result, type, args);
      }
    }
    return true;
  },
  addListener(type, listener) {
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
    store(this, type, Object.assign(list.toSpliced(at, 1), list.warned && { warned: true }));
    if (this._events.removeListener !== undefined) this.emit("removeListener", type, list[at].listener ?? listener);
    return this;
  },
  removeAllListeners(...types) {
    const isLast = (type) => Number(type === "removeListener");
    const all =
      types.length > 0 ? types.slice(0, 1) : Reflect.ownKeys(this._events ?? {}).sort((a, b) => isLast(a) - isLast(b));
    for (const type of all) {
      const list = listenersOf(this, type);
      if (this._events?.removeListener) for (const listener of list.toReversed()) this.removeListener(type, listener);
      else if (list.length > 0) store(this, type, []);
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
      ? listenersOf(this, type).filter((entry) => entry === listener || entry.listener === listener).length
      : listenersOf(this, type).length;
  },
  eventNames() {
    return Reflect.ownKeys(this._events ?? {});
  },
  setMaxListeners(count) {
    check.validateNumber(count, "setMaxListeners", 0);
    this._maxListeners = count;
    return this;
  },
  getMaxListeners() {
    return this._maxListeners ?? defaultMaxListeners;
  },
});
EventEmitter.prototype.on = EventEmitter.prototype.addListener;
EventEmitter.prototype.off = EventEmitter.prototype.removeListener;

require.define(EventEmitter.prototype, { [kCapture]: false });

const waiting = () => require("internal/event_waiting");
const targets = () => require("internal/web/events");
const isTarget = (source) => typeof source?.addEventListener === "function";
const notASource = (name, source) => errors.invalidType(name, ["EventEmitter", "EventTarget"], source);

module.exports = Object.assign(EventEmitter, {
  EventEmitter,
  once: (emitter, type, options) => waiting().once(emitter, type, options),
  on: (emitter, type, options) => waiting().on(emitter, type, options),
  errorMonitor,
  usingDomains: false,
  captureRejectionSymbol: rejectionSymbol,
  listenerCount: (emitter, type) => (emitter.listenerCount ?? EventEmitter.prototype.listenerCount).call(emitter, type),
  getEventListeners(source, type) {
    if (typeof source?.listeners === "function") return source.listeners(type);
    if (isTarget(source)) return targets().listenersOf(source, type);
    throw notASource("emitter", source);
  },
  getMaxListeners(source) {
    if (typeof source?.getMaxListeners === "function") return source._maxListeners ?? defaultMaxListeners;
    if (isTarget(source)) return targets().limits.get(source) ?? defaultMaxListeners;
    throw notASource("emitter", source);
  },
  setMaxListeners(count = defaultMaxListeners, ...sources) {
    check.validateNumber(count, "setMaxListeners", 0);
    if (sources.length === 0) defaultMaxListeners = count;
    for (const source of sources) {
      if (typeof source?.setMaxListeners === "function") source.setMaxListeners(count);
      else if (isTarget(source)) targets().limits.set(source, count);
      else throw notASource("eventTargets", source);
    }
  },
  addAbortListener(signal, listener) {
    check.validateAbortSignal(signal ?? null, "signal");
    check.validateFunction(listener, "listener");
    if (signal.aborted) queueMicrotask(() => listener());
    else signal.addEventListener("abort", listener, { once: true, [targets().kUnstoppable]: true });
    return { __proto__: null, [Symbol.dispose]: () => signal.removeEventListener("abort", listener) };
  },
});
Object.defineProperties(EventEmitter, {
  defaultMaxListeners: {
    enumerable: true,
    get: () => defaultMaxListeners,
    set(count) {
      check.validateNumber(count, "defaultMaxListeners", 0);
      defaultMaxListeners = count;
    },
  },
  captureRejections: {
    enumerable: true,
    get: () => EventEmitter.prototype[kCapture],
    set(value) {
      check.validateBoolean(value, "EventEmitter.captureRejections");
      EventEmitter.prototype[kCapture] = value;
    },
  },
});
require.lazy(EventEmitter, "EventEmitterAsyncResource", () => waiting().asyncResourceClass());
