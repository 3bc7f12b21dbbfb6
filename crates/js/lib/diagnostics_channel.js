// Channels for a program's own messages. The built-in modules publish none.

const { invalidType, validateFunction } = require("internal/errors");
const loop = require("internal/loop");

/** What a subscriber throws does not reach the publisher. */
function shielded(call, ...args) {
  try {
    return call(...args);
  } catch (error) {
    return loop.nextTick(loop.uncaught, error);
  }
}

class Channel {
  #subscribers = [];
  #stores = new Map();

  constructor(name) {
    this.name = name;
  }

  get hasSubscribers() {
    return this.#subscribers.length > 0 || this.#stores.size > 0;
  }

  subscribe(subscriber) {
    validateFunction(subscriber, "subscription");
    this.#subscribers = [...this.#subscribers, subscriber];
  }

  unsubscribe(subscriber) {
    const at = this.#subscribers.indexOf(subscriber);
    if (at >= 0) this.#subscribers = this.#subscribers.toSpliced(at, 1);
    return at >= 0;
  }

  bindStore(store, transform = (message) => message) {
    this.#stores.set(store, transform);
  }

  unbindStore(store) {
    return this.#stores.delete(store);
  }

  publish(message) {
    for (const subscriber of this.#subscribers) shielded(subscriber, message, this.name);
  }

  runStores(message, work, self, ...args) {
    const innermost = () => {
      this.publish(message);
      return Reflect.apply(work, self, args);
    };
    const wrap =
      (inner, [store, transform]) =>
      () =>
        store.run(shielded(transform, message), inner);
    return [...this.#stores].reduce(wrap, innermost)();
  }
}

const channels = new Map();

function channel(name) {
  if (typeof name !== "string" && typeof name !== "symbol") throw invalidType("channel", ["string", "symbol"], name);
  if (!channels.has(name)) channels.set(name, new Channel(name));
  return channels.get(name);
}

const STAGES = ["start", "end", "asyncStart", "asyncEnd", "error"];

class TracingChannel {
  constructor(source) {
    if (typeof source !== "string" && (typeof source !== "object" || source === null)) {
      throw invalidType("nameOrChannels", ["string", "object", "TracingChannel"], source);
    }
    for (const stage of STAGES) {
      this[stage] = typeof source === "string" ? channel(`tracing:${source}:${stage}`) : source[stage];
      if (!(this[stage] instanceof Channel)) throw invalidType(`nameOrChannels.${stage}`, "Channel", this[stage]);
    }
  }

  get hasSubscribers() {
    return STAGES.some((stage) => this[stage].hasSubscribers);
  }

  subscribe(handlers) {
    for (const stage of STAGES) if (handlers[stage]) this[stage].subscribe(handlers[stage]);
  }

  unsubscribe(handlers) {
    return STAGES.filter((stage) => handlers[stage])
      .map((stage) => this[stage].unsubscribe(handlers[stage]))
      .every(Boolean);
  }

  #fail(context, error) {
    context.error = error;
    this.error.publish(context);
  }

  #trace(context, work) {
    return this.start.runStores(context, () => {
      try {
        return work();
      } catch (error) {
        this.#fail(context, error);
        throw error;
      } finally {
        this.end.publish(context);
      }
    });
  }

  traceSync(work, context = {}, self = undefined, ...args) {
    if (!this.hasSubscribers) return Reflect.apply(work, self, args);
    return this.#trace(context, () => (context.result = Reflect.apply(work, self, args)));
  }

  tracePromise(work, context = {}, self = undefined, ...args) {
    if (!this.hasSubscribers) return Reflect.apply(work, self, args);
    const settle = async (promise) => {
      try {
        context.result = await promise;
        return context.result;
      } catch (error) {
        this.#fail(context, error);
        throw error;
      } finally {
        this.asyncStart.publish(context);
        this.asyncEnd.publish(context);
      }
    };
    return this.#trace(context, () => settle(Reflect.apply(work, self, args)));
  }

  traceCallback(work, position = -1, context = {}, self = undefined, ...args) {
    if (!this.hasSubscribers) return Reflect.apply(work, self, args);
    const [tracer, callback] = [this, args.at(position)];
    validateFunction(callback, "callback");
    function traced(...outcome) {
      if (outcome[0]) tracer.#fail(context, outcome[0]);
      else context.result = outcome[1];
      return tracer.asyncStart.runStores(context, () => {
        try {
          return Reflect.apply(callback, this, outcome);
        } finally {
          tracer.asyncEnd.publish(context);
        }
      });
    }
    return this.#trace(context, () => Reflect.apply(work, self, args.with(position, traced)));
  }
}

module.exports = {
  Channel,
  channel,
  hasSubscribers: (name) => channels.get(name)?.hasSubscribers ?? false,
  subscribe: (name, subscriber) => channel(name).subscribe(subscriber),
  unsubscribe: (name, subscriber) => channel(name).unsubscribe(subscriber),
  tracingChannel: (source) => new TracingChannel(source),
};
