const loop = require("internal/loop");
const { validateFunction } = require("internal/errors");

const MAX_DELAY = 2 ** 31 - 1;
/**
 * Timers are ordered by a clock that stands still within a callback and trails the real one by at most this many
 * milliseconds. Their order then depends on their delays, not on the speed of the interpreter or the host's load.
 */
const MAX_LAG = 25;

let clock = 0;
let sequence = 0;
/** A binary heap of `{ timer, order, due, sequence }`. An entry whose timer has moved on is skipped when it surfaces. */
let heap = [];
let stale = 0;
let referenced = 0;
/** Timers that were converted to a number, which `clearTimeout` accepts. */
const byId = new Map();
let immediates = [];

const before = (a, b) => a.order < b.order || (a.order === b.order && a.sequence < b.sequence);

function push(entry) {
  let at = heap.length;
  for (let up = (at - 1) >> 1; at > 0 && before(entry, heap[up]); at = up, up = (at - 1) >> 1) heap[at] = heap[up];
  heap[at] = entry;
}

function pop() {
  const last = heap.pop();
  if (heap.length === 0) return;
  let at = 0;
  for (let child = 1; child < heap.length; at = child, child = 2 * at + 1) {
    if (child + 1 < heap.length && before(heap[child + 1], heap[child])) child++;
    if (!before(heap[child], last)) break;
    heap[at] = heap[child];
  }
  heap[at] = last;
}

function peek() {
  for (; heap.length > 0 && heap[0].timer === undefined; stale--) pop();
  return heap[0];
}

class Timeout {
  #entry;
  #referenced = true;
  #id = ++sequence;
  #frame = native.frame();

  constructor(callback, delay, args, repeat) {
    validateFunction(callback, "callback");
    const after = delay * 1;
    this._idleTimeout = after >= 1 && after <= MAX_DELAY ? Math.trunc(after) : 1;
    this._onTimeout = callback;
    this._timerArgs = args;
    this._repeat = repeat ? this._idleTimeout : null;
    this._destroyed = false;
    this.refresh();
  }

  #unschedule() {
    if (this.#entry === undefined) return;
    this.#entry.timer = undefined;
    this.#entry = undefined;
    if (this.#referenced) referenced--;
    if (++stale > 1024 && stale * 2 > heap.length) {
      heap = heap.filter((entry) => entry.timer !== undefined).sort((a, b) => (before(a, b) ? -1 : 1));
      stale = 0;
    }
  }

  #setReferenced(value) {
    if (this.#entry !== undefined && value !== this.#referenced) referenced += value ? 1 : -1;
    this.#referenced = value;
    return this;
  }

  refresh() {
    if (this._onTimeout === null) return this;
    this.#unschedule();
    const now = native.now();
    clock = Math.max(clock, now - MAX_LAG);
    const delay = this._idleTimeout;
    this.#entry = { timer: this, order: clock + delay, due: now + delay, sequence: ++sequence };
    this._destroyed = false;
    push(this.#entry);
    if (this.#referenced) referenced++;
    return this;
  }

  ref() {
    return this.#setReferenced(true);
  }

  unref() {
    return this.#setReferenced(false);
  }

  hasRef() {
    return this.#referenced;
  }

  close() {
    this.#unschedule();
    this._onTimeout = null;
    this._destroyed = true;
    byId.delete(this.#id);
    return this;
  }

  [Symbol.toPrimitive]() {
    byId.set(this.#id, this);
    return this.#id;
  }

  static fire(timer) {
    timer.#unschedule();
    // The loop leaves the frame after each callback.
    native.enterFrame(timer.#frame);
    try {
      Reflect.apply(timer._onTimeout, timer, timer._timerArgs);
    } finally {
      if (timer._repeat !== null) timer.refresh();
      else if (timer.#entry === undefined) timer._destroyed = true;
    }
  }
}

class Immediate {
  #referenced = true;

  constructor(callback, args) {
    validateFunction(callback, "callback");
    this._onImmediate = native.bindFrame(callback);
    this._argv = args;
    immediates.push(this);
  }

  ref() {
    this.#referenced = true;
    return this;
  }

  unref() {
    this.#referenced = false;
    return this;
  }

  hasRef() {
    return this.#referenced && this._onImmediate !== null;
  }
}

loop.timers = {
  isAlive: () => referenced > 0 || immediates.some((immediate) => immediate.hasRef()),

  /** Milliseconds for which the loop may sleep; -1 for no limit. */
  delay() {
    if (immediates.length > 0) return 0;
    const next = peek();
    return next === undefined ? -1 : Math.max(0, next.due - native.now());
  },

  runDue(early) {
    const now = native.now() + early;
    for (let next = peek(); next !== undefined && next.due <= now; next = peek()) {
      if (early > 0 && !this.isAlive()) return;
      clock = Math.max(clock, next.order);
      loop.dispatch(Timeout.fire, [next.timer]);
    }
  },

  runImmediates() {
    if (immediates.length === 0) return;
    const batch = immediates;
    immediates = [];
    for (const immediate of batch) {
      const callback = immediate._onImmediate;
      immediate._onImmediate = null;
      if (callback !== null) loop.dispatch(callback, immediate._argv, immediate);
    }
  },
};

function clearTimeout(timer) {
  (timer instanceof Timeout ? timer : typeof timer === "object" ? undefined : byId.get(Number(timer)))?.close();
}

const timers = {
  setTimeout: (callback, delay, ...args) => new Timeout(callback, delay, args, false),
  setInterval: (callback, delay, ...args) => new Timeout(callback, delay, args, true),
  setImmediate: (callback, ...args) => new Immediate(callback, args),
  clearTimeout,
  clearInterval: (timer) => clearTimeout(timer),
  clearImmediate(immediate) {
    if (immediate instanceof Immediate) immediate._onImmediate = null;
  },
};
for (const name of ["setTimeout", "setImmediate"]) {
  require.lazy(timers[name], Symbol.for("nodejs.util.promisify.custom"), () => require("timers/promises")[name]);
}
require.lazy(timers, "promises", () => require("timers/promises"));

module.exports = timers;
