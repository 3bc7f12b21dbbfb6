const loop = require("internal/loop");
const errors = require("internal/errors");
const check = require("internal/validate");
const { expose } = require("internal/web/interface");

/** Marks the library's own listeners, which `stopImmediatePropagation` must not cut off. */
const kUnstoppable = Symbol("unstoppable");
const PHASES = { NONE: 0, CAPTURING_PHASE: 1, AT_TARGET: 2, BUBBLING_PHASE: 3 };
/** @type {WeakMap<EventTarget, Map<string, { listener: unknown, capture: boolean, once: boolean }[]>>} */
const registry = new WeakMap();
/** What `events.setMaxListeners` has set for a target. */
const limits = new WeakMap();

let stateOf;

class Event {
  #state;

  constructor(...args) {
    if (args.length === 0) throw errors.missingArguments("type");
    const [type, options] = args;
    if (options !== undefined && options !== null && typeof options !== "function")
      check.validateObject(options, "options");
    const flags = ["bubbles", "cancelable", "composed"].map((name) => [name, Boolean(options?.[name])]);
    const fixed = { type: `${type}`, timeStamp: native.now(), isTrusted: false, ...Object.fromEntries(flags) };
    this.#state = { ...fixed, target: null, currentTarget: null, defaultPrevented: false, cancelBubble: false };
  }

  get srcElement() {
    return stateOf(this).target;
  }

  get returnValue() {
    return !stateOf(this).defaultPrevented;
  }

  get eventPhase() {
    return stateOf(this).currentTarget === null ? PHASES.NONE : PHASES.AT_TARGET;
  }

  get cancelBubble() {
    return stateOf(this).cancelBubble;
  }

  set cancelBubble(value) {
    stateOf(this).cancelBubble ||= Boolean(value);
  }

  composedPath() {
    return this.eventPhase === PHASES.NONE ? [] : [this.target];
  }

  initEvent(type, bubbles, cancelable) {
    if (this.eventPhase === PHASES.NONE)
      Object.assign(stateOf(this), { type: `${type}`, bubbles: Boolean(bubbles), cancelable: Boolean(cancelable) });
  }

  preventDefault() {
    const state = stateOf(this);
    state.defaultPrevented ||= state.cancelable && !state.inPassive;
  }

  stopPropagation() {
    stateOf(this).cancelBubble = true;
  }

  stopImmediatePropagation() {
    Object.assign(stateOf(this), { cancelBubble: true, isStopped: true });
  }

  static {
    stateOf = (event) => {
      if (!(#state in Object(event))) throw errors.invalidThis("Event");
      return event.#state;
    };
    for (const name of "type timeStamp isTrusted bubbles cancelable composed target currentTarget defaultPrevented".split(
      " ",
    )) {
      Object.defineProperty(Event.prototype, name, {
        enumerable: true,
        configurable: true,
        get() {
          return stateOf(this)[name];
        },
      });
    }
    for (const [name, value] of Object.entries(PHASES)) Object.defineProperty(Event, name, { value, enumerable: true });
  }
}

class CustomEvent extends Event {
  #detail;

  constructor(...args) {
    super(...args);
    this.#detail = args[1]?.detail ?? null;
  }

  get detail() {
    if (!(#detail in this)) throw errors.invalidThis("CustomEvent");
    return this.#detail;
  }
}

function tableOf(target) {
  if (!registry.has(target)) throw errors.invalidThis("EventTarget");
  return registry.get(target);
}

const entriesOf = (target, type) => tableOf(target).get(type) ?? [];

/** Gives undefined if there is no listener, which is no error. */
function entryFor(args) {
  if (args.length < 2) throw errors.missingArguments("type", "listener");
  const [type, listener, given] = args;
  if (/number|string/.test(typeof given)) check.validateObject(given, "options");
  const options = Object(given) === given ? given : { capture: given };
  const { capture, once, passive, signal } = options;
  check.validateAbortSignal(signal, "options.signal");
  if (listener === undefined || listener === null) return undefined;
  if (Object(listener) !== listener) throw errors.invalidType("listener", "EventListener", listener);
  return {
    type: `${type}`,
    listener,
    capture: Boolean(capture),
    once,
    passive,
    signal,
    isUnstoppable: options[kUnstoppable],
  };
}

const isSame = (a, b) => a.listener === b.listener && a.capture === b.capture;
const remove = (target, entry) =>
  tableOf(target).set(
    entry.type,
    entriesOf(target, entry.type).filter((other) => !isSame(other, entry)),
  );

function notify(target, { listener }, event) {
  const report = (error) => loop.nextTick(loop.uncaught, error);
  try {
    const result = typeof listener === "function" ? listener.call(target, event) : listener.handleEvent?.(event);
    if (typeof result?.then === "function") result.then(undefined, report);
  } catch (error) {
    report(error);
  }
}

class EventTarget {
  constructor() {
    registry.set(this, new Map());
  }

  addEventListener(...args) {
    const [table, entry] = [tableOf(this), entryFor(args)];
    if (!entry || entry.signal?.aborted || entriesOf(this, entry.type).some((other) => isSame(other, entry))) return;
    table.set(entry.type, [...entriesOf(this, entry.type), entry]);
    entry.signal?.addEventListener("abort", () => remove(this, entry), { once: true, [kUnstoppable]: true });
  }

  removeEventListener(...args) {
    const entry = tableOf(this) && entryFor(args);
    if (entry) remove(this, entry);
  }

  dispatchEvent(...args) {
    const [event] = tableOf(this) && args;
    if (args.length === 0) throw errors.missingArguments("event");
    if (!(event instanceof Event)) throw errors.invalidType("event", "Event", event);
    const state = stateOf(event);
    if (state.currentTarget !== null)
      throw errors.coded(Error, "ERR_EVENT_RECURSION", `The event "${state.type}" is already being dispatched`);
    Object.assign(state, { target: this, currentTarget: this });
    for (const entry of entriesOf(this, state.type)) {
      if ((state.isStopped && !entry.isUnstoppable) || !entriesOf(this, state.type).includes(entry)) continue;
      if (entry.once) remove(this, entry);
      state.inPassive = entry.passive;
      notify(this, entry, event);
    }
    Object.assign(state, { currentTarget: null, inPassive: false });
    return !state.defaultPrevented;
  }
}

let abort;

class AbortSignal extends EventTarget {
  #reason;
  onabort = null;

  get aborted() {
    return this.#reason !== undefined;
  }

  get reason() {
    return this.#reason;
  }

  throwIfAborted() {
    if (this.aborted) throw this.#reason;
  }

  static abort(reason) {
    return abort(new AbortSignal(), reason);
  }

  static timeout(delay) {
    check.validateUint32(delay, "delay");
    const signal = new AbortSignal();
    require("timers")
      .setTimeout(
        () => abort(signal, new DOMException("The operation was aborted due to timeout", "TimeoutError")),
        delay,
      )
      .unref();
    return signal;
  }

  static any(sources) {
    const signal = new AbortSignal();
    check.validateArray(sources, "signals");
    for (const [index, source] of sources.entries()) {
      check.validateAbortSignal(source ?? null, `signals[${index}]`);
      if (source.aborted) return abort(signal, source.reason);
      source.addEventListener("abort", () => abort(signal, source.reason), { once: true, [kUnstoppable]: true });
    }
    return signal;
  }

  static {
    abort = (signal, reason = new DOMException("This operation was aborted", "AbortError")) => {
      if (signal.aborted) return signal;
      signal.#reason = reason;
      if (signal.onabort) signal.addEventListener("abort", (event) => signal.onabort?.(event));
      const event = new Event("abort");
      stateOf(event).isTrusted = true;
      signal.dispatchEvent(event);
      return signal;
    };
  }
}

class AbortController {
  signal = new AbortSignal();

  abort(reason) {
    abort(this.signal, reason);
  }
}

expose(Event, "type defaultPrevented cancelable timeStamp");
expose(CustomEvent, "type defaultPrevented cancelable timeStamp");
expose(EventTarget, () => ({}));
expose(AbortSignal, "aborted");
expose(AbortController, "signal");

const listenersOf = (target, type) => entriesOf(target, type).map((entry) => entry.listener);

module.exports = { AbortController, AbortSignal, CustomEvent, Event, EventTarget, kUnstoppable, limits, listenersOf };
