const { nextTick } = require("internal/loop");
const { AbortError, coded, validateFunction } = require("internal/errors");
const Readable = require("internal/stream/readable");
const Writable = require("internal/stream/writable");
const { Duplex, join } = require("internal/stream/duplex");
const finished = require("internal/stream/finished");

const isStream = (stage) => typeof stage?.on === "function";

function fromWeb(stage) {
  if (typeof stage?.getWriter === "function") return Writable.fromWeb(stage);
  return typeof stage?.readable?.getReader === "function" ? Duplex.fromWeb(stage) : stage;
}

/** Connects streams, iterables and functions of iterables, and calls back with the first error or the last result. */
function connect(stages, callback, { signal, end = true } = {}) {
  if (stages.length < 2) throw coded(TypeError, "ERR_MISSING_ARGS", 'The "streams" argument must be specified');
  const controller = new AbortController();
  const streams = [];
  let pending = 0;
  let failure;
  let result;

  function fail(error) {
    if (failure && failure.code !== "ERR_STREAM_PREMATURE_CLOSE") return;
    failure = error;
    controller.abort();
    for (const stream of streams) stream.destroy?.(error);
  }
  const abort = () => fail(new AbortError(signal));

  function track() {
    pending++;
    return (error) => {
      if (error) fail(error);
      if (--pending > 0) return;
      signal?.removeEventListener("abort", abort);
      nextTick(callback, failure, result);
    };
  }

  function watch(stream, sides) {
    streams.push(stream);
    finished(stream, sides, track());
    return stream;
  }

  let current;
  stages.map(fromWeb).forEach((stage, i) => {
    const last = i === stages.length - 1;
    if (typeof stage === "function") {
      const context = { signal: controller.signal };
      current = i === 0 ? stage(context) : stage(current, context);
      if (!last) return;
      const done = track();
      const outcome =
        typeof current?.then === "function"
          ? current
          : Readable.from(current)
              .toArray()
              .then(() => {});
      outcome.then((value) => {
        result = value;
        done();
      }, done);
    } else if (i === 0) current = isStream(stage) ? watch(stage, { writable: false }) : stage;
    else {
      const source = isStream(current) ? current : watch(Readable.from(current), {});
      const staysOpen = stage._isStdio || (last && !end);
      source.pipe(stage, { end: !staysOpen });
      current = staysOpen ? stage : watch(stage, last ? { readable: false } : {});
    }
  });

  if (signal?.aborted) abort();
  else signal?.addEventListener("abort", abort, { once: true });
  return current;
}

function pipeline(...args) {
  const callback = args.pop();
  validateFunction(callback, "streams[stream.length - 1]");
  return connect(args.length === 1 && Array.isArray(args[0]) ? args[0] : args, callback);
}

function compose(...stages) {
  const streams = stages.map((stage) => (isStream(stage) ? stage : Duplex.from(stage)));
  if (streams.length === 1) return Duplex.from(streams[0]);
  const [first, last] = [streams[0], streams.at(-1)];
  const whole = join(first.writable ? first : undefined, last.readable ? last : undefined);
  connect(streams, (error) => error && whole.destroy(error));
  return whole;
}

module.exports = { compose, connect, pipeline };
