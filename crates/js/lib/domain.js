// Node has deprecated this, but task runners still catch errors with it. A domain follows its work as an async context.

const { AsyncLocalStorage } = require("async_hooks");
const EventEmitter = require("events");
const process = require("process");
const loop = require("internal/loop");

const current = new AsyncLocalStorage();

class Domain extends EventEmitter {
  members = [];
  #outer;
  #forward = (error) => this.#report(error, false);

  /** A listener runs outside the domain, so that what it throws goes further up. */
  #report(error, domainThrown) {
    if (Object(error) === error)
      Object.assign(Object.defineProperty(error, "domain", { value: this, configurable: true }), { domainThrown });
    current.run(this.#outer, () => this.emit("error", error));
  }

  static take(error) {
    const domain = current.getStore();
    if (!domain?.listenerCount("error")) return false;
    domain.#report(error, true);
    return true;
  }

  _shield(callback) {
    return function (...args) {
      try {
        callback.apply(this, args);
      } catch (error) {
        if (!Domain.take(error)) throw error;
      }
    };
  }

  enter() {
    if (current.getStore() !== this) this.#outer = current.getStore();
    current.enterWith(this);
  }

  exit() {
    if (current.getStore() === this) current.enterWith(this.#outer);
  }

  /** What `work` throws leaves the domain entered, which is how it reaches the domain. */
  run(work, ...args) {
    return this.bind(work).apply(this, args);
  }

  bind(callback) {
    const domain = this;
    return function (...args) {
      domain.enter();
      const result = callback.apply(this, args);
      domain.exit();
      return result;
    };
  }

  intercept(callback) {
    return (error, ...args) => (error instanceof Error ? this.#forward(error) : this.run(callback, ...args));
  }

  add(emitter) {
    if (this.members.includes(emitter)) return;
    this.members.push(emitter);
    emitter.on?.("error", this.#forward);
  }

  remove(emitter) {
    this.members = this.members.filter((member) => member !== emitter);
    emitter.off?.("error", this.#forward);
  }
}

// By the time that the loop hears of an error, the context of its callback has been left.
const { bindFrame } = native;
native.bindFrame = (callback) => bindFrame(current.getStore()?._shield(callback) ?? callback);
loop.intercept = Domain.take;
const active = { get: () => current.getStore() ?? null, configurable: true, enumerable: true };
Object.defineProperty(process, "domain", active);
module.exports = Object.defineProperty(
  { Domain, create: () => new Domain(), createDomain: () => new Domain() },
  "active",
  active,
);
