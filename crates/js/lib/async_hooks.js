// Stores follow asynchronous work in a frame: a Map from each AsyncLocalStorage to its store, which is never changed.
// The engine carries the frame across promises (guest/jobs.c), and the event loop across its callbacks.

const loop = require("internal/loop");
const { addUnavailable, validateFunction, validateString } = require("internal/errors");

const topResource = {};
let [lastId, current] = [1, undefined];

class AsyncResource {
  #frame = native.frame();
  #id = ++lastId;
  #trigger;

  constructor(type, options) {
    validateString(type, "type");
    this.#trigger = (typeof options === "number" ? options : options?.triggerAsyncId) ?? executionAsyncId();
  }

  runInAsyncScope(work, receiver, ...args) {
    const outer = current;
    current = this;
    try {
      return loop.inFrame(this.#frame, () => Reflect.apply(work, receiver, args));
    } finally {
      current = outer;
    }
  }

  bind(work, receiver) {
    validateFunction(work, "fn");
    const resource = this;
    function bound(...args) {
      return resource.runInAsyncScope(work, receiver === undefined ? this : receiver, ...args);
    }
    return Object.defineProperties(bound, { length: { value: work.length }, asyncResource: { value: this } });
  }

  static bind(work, type, receiver) {
    return new AsyncResource(type || work?.name || "bound-anonymous-fn").bind(work, receiver);
  }

  asyncId() {
    return this.#id;
  }

  triggerAsyncId() {
    return this.#trigger;
  }

  emitDestroy() {
    return this;
  }
}

class AsyncLocalStorage {
  /** What stands for this storage in frames. `disable` takes a new one, and so forgets every store. */
  #key = {};

  #frameWith(store) {
    return new Map(native.frame()).set(this.#key, store);
  }

  run(store, work, ...args) {
    return loop.inFrame(this.#frameWith(store), () => work(...args));
  }

  exit(work, ...args) {
    return this.run(undefined, work, ...args);
  }

  enterWith(store) {
    native.enterFrame(this.#frameWith(store));
  }

  getStore() {
    return native.frame()?.get(this.#key);
  }

  disable() {
    this.#key = {};
  }

  static bind(work) {
    return AsyncResource.bind(work);
  }

  static snapshot() {
    return AsyncResource.bind((work, ...args) => work(...args));
  }
}

const executionAsyncId = () => current?.asyncId() ?? 1;

module.exports = {
  AsyncLocalStorage,
  AsyncResource,
  executionAsyncId,
  executionAsyncResource: () => current ?? topResource,
  triggerAsyncId: () => current?.triggerAsyncId() ?? 0,
};
addUnavailable(module.exports, "async_hooks", "createHook");
