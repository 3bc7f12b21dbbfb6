// The helpers that readable-stream asks for. Its own would load the web classes for every script that prints.

const inspect = (...args) => require("internal/inspect").inspect(...args);
inspect.custom = Symbol.for("nodejs.util.inspect.custom");

function once(callback) {
  let called = false;
  return function (...args) {
    if (called) return undefined;
    called = true;
    return callback.apply(this, args);
  };
}

module.exports = {
  AbortSignalAny: (signals) => require("internal/web/events").AbortSignal.any(signals),
  addAbortListener: require("events").addAbortListener,
  createDeferredPromise: () => Promise.withResolvers(),
  debuglog: () => () => {},
  deprecate: (original) => original,
  inspect,
  kEmptyObject: Object.freeze({ __proto__: null }),
  once,
};
