// `readable.map`, `readable.toArray` and the rest. Each takes the stream first.

const Readable = require("internal/stream/readable");
const { AbortError, coded } = require("internal/errors");

/** Yields `[chunk, await fn(chunk)]` in order, with up to `concurrency` calls running. */
async function* apply(stream, fn, { concurrency = 1, signal } = {}) {
  const running = [];
  for await (const chunk of stream) {
    if (signal?.aborted) throw new AbortError(signal);
    const call = (async () => [chunk, await fn(chunk, { signal })])();
    call.catch(() => {});
    if (running.push(call) >= concurrency) yield await running.shift();
  }
  for (const call of running) yield await call;
}

const derived =
  (generate) =>
  (...args) =>
    Readable.from(generate(...args));

async function find(stream, fn, options) {
  for await (const [chunk, found] of apply(stream, fn, options)) if (found) return { chunk };
  return undefined;
}

module.exports = {
  map: derived(async function* (stream, fn, options) {
    for await (const [, result] of apply(stream, fn, options)) yield result;
  }),
  flatMap: derived(async function* (stream, fn, options) {
    for await (const [, results] of apply(stream, fn, options)) yield* results;
  }),
  filter: derived(async function* (stream, fn, options) {
    for await (const [chunk, keep] of apply(stream, fn, options)) if (keep) yield chunk;
  }),
  drop: derived(async function* (stream, count) {
    let seen = 0;
    for await (const chunk of stream) if (++seen > count) yield chunk;
  }),
  take: derived(async function* (stream, count) {
    let seen = 0;
    for await (const chunk of stream) {
      if (++seen <= count) yield chunk;
      if (seen >= count) return;
    }
  }),
  compose: (stream, next) => require("internal/stream/pipeline").compose(stream, next),
  toArray: (stream) => Array.fromAsync(stream),
  find: async (stream, fn, options) => (await find(stream, fn, options))?.chunk,
  some: async (stream, fn, options) => (await find(stream, fn, options)) !== undefined,
  every: async (stream, fn, options) =>
    (await find(stream, async (...args) => !(await fn(...args)), options)) === undefined,
  forEach: async (stream, fn, options) =>
    void (await find(stream, async (...args) => void (await fn(...args)), options)),
  async reduce(stream, fn, ...initial) {
    let total = initial.slice(0, 1);
    for await (const chunk of stream) total = [total.length === 0 ? chunk : await fn(total[0], chunk)];
    if (total.length === 0)
      throw coded(TypeError, "ERR_MISSING_ARGS", "Reduce of an empty stream requires an initial value");
    return total[0];
  },
};
