const loop = require("internal/loop");
const { expose } = require("internal/web/interface");

const kStopped = Symbol("stopped");
/** @type {WeakMap<EventTarget, Map<string, { listener: unknown, once: boolean }[]>>} */
const registry = new WeakMap();

class Event {
  constructor(type, { bubbles = false, cancelable = false, composed = false } = {}) {
    Object.assign(this, {
      type: `${type}`,
      bubbles,
      cancelable,
      composed,
      defaultPrevented: false,
      timeStamp: native.now(),
      target: null,
      currentTarget: null,
    });
  }

  preventDefault() {
    this.defaultPrevented = this.cancelable;
  }

  // A target has no parent to propagate to.
  stopPropagation() {}

  stopImmediatePropagation() {
    this[kStopped] = true;
  }
}

class CustomEvent extends Event {
  constructor(type, options) {
    super(type, options);
    this.detail = options?.detail ?? null;
  }
}

const entriesOf = (target, type) => registry.get(target)?.get(type) ?? [];

class EventTarget {
  addEventListener(type, listener, options) {
    if (!listener || options?.signal?.aborted || entriesOf(this, type).some((entry) => entry.listener === listener))
      return;
    if (!registry.has(this)) registry.set(this, new Map());
    registry.get(this).set(type, [...entriesOf(this, type), { listener, once: options?.once }]);
    options?.signal?.addEventListener("abort", () => this.removeEventListener(type, listener));
  }

  removeEventListener(type, listener) {
    registry.get(this)?.set(
      type,
      entriesOf(this, type).filter((entry) => entry.listener !== listener),
    );
  }

  dispatchEvent(event) {
    event.target = this;
    event.currentTarget = this;
    for (const entry of entriesOf(this, event.type)) {
      const { listener, once } = entry;
      if (event[kStopped] || !entriesOf(this, event.type).includes(entry)) continue;
      if (once) this.removeEventListener(event.type, listener);
      try {
        if (typeof listener === "function") listener.call(this, event);
        else listener.handleEvent(event);
      } catch (error) {
        loop.nextTick(loop.uncaught, error);
      }
    }
    event.currentTarget = null;
    return !event.defaultPrevented;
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
    for (const source of sources) {
      if (source.aborted) return abort(signal, source.reason);
      source.addEventListener("abort", () => abort(signal, source.reason), { once: true });
    }
    return signal;
  }

  static {
    abort = (signal, reason = new DOMException("This operation was aborted", "AbortError")) => {
      if (signal.aborted) return signal;
      signal.#reason = reason;
      if (signal.onabort) signal.addEventListener("abort", (event) => signal.onabort(event));
      signal.dispatchEvent(new Event("abort"));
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
expose(AbortSignal, "aborted");
expose(AbortController, "signal");

const listenersOf = (target, type) => entriesOf(target, type).map((entry) => entry.listener);

module.exports = { AbortController, AbortSignal, CustomEvent, Event, EventTarget, listenersOf };
