// SharedArrayBuffers that have gone to another thread, and `Atomics` over them. src/bindings/threads/mirror.rs says how.

const host = native.bindings.threads;
const engine = require.intrinsics.Atomics;

/** Both ways between a buffer and the number of its original. The host writes to the buffer, so it is never let go. */
const numbers = new Map();
const buffers = new Map();

function note(buffer, number) {
  numbers.set(buffer, number);
  buffers.set(number, buffer);
}

function share(buffer) {
  if (buffer.growable)
    throw new DOMException("A growable SharedArrayBuffer cannot be sent to another thread.", "DataCloneError");
  if (!numbers.has(buffer)) note(buffer, host.share(new Uint8Array(buffer)));
  return numbers.get(buffer);
}

function adopt(number, length) {
  if (!buffers.has(number)) {
    const buffer = new SharedArrayBuffer(length);
    host.mirror(new Uint8Array(buffer), number);
    note(buffer, number);
  }
  return buffers.get(number);
}

function inTurn(work) {
  host.takeTurn();
  try {
    return work();
  } finally {
    host.endTurn();
  }
}

const placeOf = (array, index) => [
  numbers.get(array.buffer),
  array.byteOffset + Math.trunc(index || 0) * array.BYTES_PER_ELEMENT,
];
const limit = (count) => (Number.isNaN(Number(count)) ? Infinity : Math.max(Number(count), 0));

/** Where these differ from an operation in a turn. The engine's own checks the arguments. */
const ACROSS_THREADS = {
  wait: (array, index, value, timeout) =>
    inTurn(() => {
      if (engine.wait(array, index, value, 0) === "not-equal") return "not-equal";
      return host.sleep(...placeOf(array, index), limit(timeout)) ? "ok" : "timed-out";
    }),
  notify: (array, index, count) =>
    engine.notify(array, index, count) +
    host.wake(...placeOf(array, index), count === undefined ? Infinity : Number(count)),
};

const Atomics = Object.create(Object.prototype, Object.getOwnPropertyDescriptors(engine));
for (const name of [
  "add",
  "and",
  "compareExchange",
  "exchange",
  "load",
  "notify",
  "or",
  "store",
  "sub",
  "wait",
  "xor",
]) {
  const local = engine[name];
  const across = ACROSS_THREADS[name] ?? ((...args) => inTurn(() => local(...args)));
  require.define(Atomics, { [name]: (...args) => (numbers.has(args[0]?.buffer) ? across : local)(...args) });
}

module.exports = { Atomics, adopt, share };
