// `mock` of `node:test`.

const { invalidValue } = require("internal/errors");

const TIMERS = ["setTimeout", "setInterval", "setImmediate"];

class MockTimers {
  #now = 0;
  #pending = new Set();
  #restores = [];

  #replace(owner, name, value) {
    const original = owner[name];
    owner[name] = value;
    this.#restores.push(() => Object.assign(owner, { [name]: original }));
  }

  enable(options = {}) {
    const { apis = [...TIMERS, "Date"], now = 0 } = Array.isArray(options) ? { apis: options } : options;
    this.#now = Number(now);
    for (const name of TIMERS.filter((api) => apis.includes(api))) {
      const start = (callback, ...args) => {
        const delay = name === "setImmediate" ? 0 : Math.max(args.shift() || 0, name === "setInterval" ? 1 : 0);
        const timer = {
          due: this.#now + delay,
          repeat: name === "setInterval" && delay,
          callback,
          args,
          ref: () => timer,
          unref: () => timer,
        };
        this.#pending.add(timer);
        return timer;
      };
      this.#replace(globalThis, name, start);
      this.#replace(globalThis, name.replace("set", "clear"), (timer) => void this.#pending.delete(timer));
      if (name === "setTimeout")
        this.#replace(
          require("timers/promises"),
          name,
          (delay, value) => new Promise((resolve) => start(resolve, delay, value)),
        );
    }
    if (!apis.includes("Date")) return;
    const construct = (Real, args) => new Real(...(args.length > 0 ? args : [this.#now]));
    this.#replace(
      globalThis,
      "Date",
      new Proxy(Date, { construct, get: (Real, key) => (key === "now" ? () => this.#now : Real[key]) }),
    );
  }

  tick(duration = 1) {
    const end = this.#now + duration;
    for (;;) {
      const [next] = [...this.#pending].sort((a, b) => a.due - b.due);
      if (next === undefined || next.due > end) break;
      this.#now = Math.max(this.#now, next.due);
      if (next.repeat) next.due += next.repeat;
      else this.#pending.delete(next);
      next.callback(...next.args);
    }
    this.#now = end;
  }

  runAll() {
    this.tick(Math.max(this.#now, ...Array.from(this.#pending, (timer) => timer.due)) - this.#now);
  }

  setTime(time) {
    this.#now = time;
  }

  reset() {
    for (const restore of this.#restores.splice(0)) restore();
    this.#pending.clear();
  }
}

class MockTracker {
  #mocks = [];
  timers = new MockTimers();

  #spy(original, replacement, { times = Infinity } = {}, undo = undefined) {
    let implementation = replacement ?? original;
    let calls = [];
    const once = new Map();
    const mock = {
      get calls() {
        return [...calls];
      },
      callCount: () => calls.length,
      resetCalls() {
        calls = [];
      },
      mockImplementation(fn) {
        implementation = fn;
      },
      mockImplementationOnce: (fn, call = calls.length) => void once.set(call, fn),
      restore() {
        implementation = original;
        undo?.();
      },
    };
    function record(self, args, target) {
      const fn = once.get(calls.length) ?? implementation;
      const call = { arguments: args, error: undefined, result: undefined, target, this: self };
      try {
        call.result = target ? Reflect.construct(fn, args) : Reflect.apply(fn, self, args);
        return call.result;
      } catch (error) {
        call.error = error;
        throw error;
      } finally {
        if (calls.push(call) === times) mock.restore();
      }
    }
    this.#mocks.push(mock);
    return new Proxy(original, {
      apply: (_, self, args) => record(self, args),
      construct: (target, args) => record(undefined, args, target),
      get: (target, key) => (key === "mock" ? mock : target[key]),
    });
  }

  fn(...args) {
    const [original = function mocked() {}, replacement] = args.filter((arg) => typeof arg === "function");
    return this.#spy(
      original,
      replacement,
      args.find((arg) => typeof arg === "object"),
    );
  }

  method(object, name, ...args) {
    const options = args.find((arg) => typeof arg === "object");
    const slot = options?.getter ? "get" : options?.setter ? "set" : "value";
    // Reading it first turns a lazy global into a plain property.
    let owner = slot === "value" && typeof object[name] !== "function" ? null : object;
    while (owner !== null && !Object.hasOwn(owner, name)) owner = Object.getPrototypeOf(owner);
    const descriptor = owner && Object.getOwnPropertyDescriptor(owner, name);
    if (typeof descriptor?.[slot] !== "function")
      throw invalidValue("methodName", descriptor?.[slot], "must be a method");
    const spy = this.#spy(
      descriptor[slot],
      args.find((arg) => typeof arg === "function"),
      options,
      () => Object.defineProperty(object, name, descriptor),
    );
    Object.defineProperty(object, name, { ...descriptor, [slot]: spy });
    return spy;
  }

  getter(object, name, implementation) {
    return this.method(object, name, implementation, { getter: true });
  }

  setter(object, name, implementation) {
    return this.method(object, name, implementation, { setter: true });
  }

  restoreAll() {
    for (const mock of this.#mocks.toReversed()) mock.restore();
  }

  reset() {
    this.restoreAll();
    this.#mocks = [];
    this.timers.reset();
  }
}

module.exports = { MockTracker };
