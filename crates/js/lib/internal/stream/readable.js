const { nextTick } = require("internal/loop");
const { invalidType } = require("internal/errors");
const base = require("internal/stream/base");
const { Buffer } = require("buffer");

const { Stream, fail } = base;

function createState(stream, options) {
  stream._readableState = Object.assign(base.commonState(options, "readable"), {
    buffer: [],
    /** Index of the first chunk not yet read; shifting a long array each time would be quadratic. */
    head: 0,
    pipes: new Map(),
    awaitingDrain: new Set(),
    /** null until a consumer appears. */
    flowing: null,
    reading: false,
    readingMore: false,
    endEmitted: false,
    needReadable: false,
    emittedReadable: false,
    readableListening: false,
    resumeScheduled: false,
    dataEmitted: false,
    decoder: null,
    encoding: null,
  });
  if (options.encoding) Readable.prototype.setEncoding.call(stream, options.encoding);
}

function Readable(options) {
  if (!(this instanceof Readable)) return new Readable(options);
  createState(this, options ?? {});
  base.setUp(this, options ?? {}, ["read"], () => start(this));
}
base.inherit(Readable, Stream);

const start = (stream) => stream._readableState.needReadable && readMore(stream, stream._readableState);

function emitReadable(stream, state) {
  state.needReadable = false;
  if (state.emittedReadable) return;
  state.emittedReadable = true;
  nextTick(announce, stream, state);
}

function announce(stream, state) {
  if (!state.destroyed && !state.errored && (state.length > 0 || state.ended)) {
    stream.emit("readable");
    state.emittedReadable = false;
  }
  state.needReadable = !state.flowing && !state.ended && state.length <= state.highWaterMark;
  flow(stream, state);
}

function flow(stream, state) {
  while (state.flowing && stream.read() !== null);
}

/** Fills the buffer ahead of the consumer. */
function readMore(stream, state) {
  if (state.readingMore || !state.constructed) return;
  state.readingMore = true;
  nextTick(() => {
    while (
      !state.ended &&
      !state.reading &&
      (state.length < state.highWaterMark || (state.flowing && state.length === 0))
    ) {
      const before = state.length;
      stream.read(0);
      if (state.length === before) break;
    }
    state.readingMore = false;
  });
}

function emitData(stream, state, chunk) {
  state.dataEmitted = true;
  stream.emit("data", chunk);
}

function addChunk(stream, state, chunk, atFront) {
  if (state.flowing && state.length === 0 && !state.sync && stream.listenerCount("data") > 0)
    emitData(stream, state, chunk);
  else {
    state.length += state.objectMode ? 1 : chunk.length;
    if (atFront) state.buffer.splice(state.head, 0, chunk);
    else state.buffer.push(chunk);
    if (state.needReadable) emitReadable(stream, state);
  }
  readMore(stream, state);
}

function reachEnd(stream, state) {
  state.reading = false;
  if (state.ended) return;
  const rest = state.decoder?.end();
  if (rest) {
    state.buffer.push(rest);
    state.length += state.objectMode ? 1 : rest.length;
  }
  state.ended = true;
  if (state.sync) return emitReadable(stream, state);
  state.needReadable = false;
  state.emittedReadable = true;
  announce(stream, state);
}

function add(stream, value, encoding, atFront) {
  const state = stream._readableState;
  let chunk = value;
  if (!state.objectMode && value !== null && value !== undefined) {
    if (typeof value !== "string" && !ArrayBuffer.isView(value)) {
      fail(stream, invalidType("chunk", "of type string or an instance of Buffer, TypedArray, or DataView", value));
      return false;
    }
    if (!Buffer.isBuffer(value) && !(atFront && state.decoder))
      chunk = Buffer._coerce(value, encoding || state.defaultEncoding);
  }
  if (chunk === null) reachEnd(stream, state);
  else if (state.destroyed || state.errored) return false;
  else if (state.ended && !atFront) fail(stream, base.streamError("ERR_STREAM_PUSH_AFTER_EOF"));
  else {
    if (!atFront) state.reading = false;
    if (state.decoder && chunk !== undefined) chunk = state.decoder.write(chunk);
    if (state.objectMode || chunk?.length > 0) addChunk(stream, state, chunk, atFront);
    else readMore(stream, state);
  }
  return !state.ended && (state.length < state.highWaterMark || state.length === 0);
}

function shift(state) {
  const chunk = state.buffer[state.head];
  state.buffer[state.head++] = undefined;
  if (state.head * 2 >= state.buffer.length) {
    state.buffer = state.buffer.slice(state.head);
    state.head = 0;
  }
  return chunk;
}

function take(state, count) {
  state.length -= count;
  if (state.objectMode) return shift(state);
  const parts = [];
  for (let needed = count; needed > 0; needed -= parts.at(-1).length) {
    const first = state.buffer[state.head];
    if (first.length <= needed) parts.push(shift(state));
    else {
      parts.push(first.slice(0, needed));
      state.buffer[state.head] = first.slice(needed);
    }
  }
  return parts.length === 1 ? parts[0] : state.decoder ? parts.join("") : Buffer.concat(parts, count);
}

/** How much a `read(size)` can return now. */
function available(state, size) {
  if (size <= 0 || state.length === 0) return 0;
  if (state.objectMode) return 1;
  if (size === undefined) return state.flowing ? state.buffer[state.head].length : state.length;
  return size <= state.length ? size : state.ended ? state.length : 0;
}

function scheduleEnd(stream, state) {
  if (state.endEmitted) return;
  nextTick(() => {
    if (state.errored || state.closeEmitted || state.endEmitted || state.length > 0) return;
    state.endEmitted = true;
    stream.emit("end");
    const writable = stream._writableState;
    if (stream.writable && stream.allowHalfOpen === false) nextTick(() => stream.writable && stream.end());
    else if (state.autoDestroy && (!writable || writable.finished || writable.writable === false)) stream.destroy();
  });
}

function refreshListening(stream) {
  const state = stream._readableState;
  state.readableListening = stream.listenerCount("readable") > 0;
  if (state.readableListening) return;
  if (stream.listenerCount("data") > 0) stream.resume();
  else state.flowing = null;
}

Object.assign(Readable.prototype, base.commonMethods, {
  _read() {
    throw base.notImplemented("_read");
  },

  push(chunk, encoding) {
    return add(this, chunk, encoding, false);
  },

  unshift(chunk, encoding) {
    return add(this, chunk, encoding, true);
  },

  read(wanted) {
    const state = this._readableState;
    const size = wanted ?? undefined;
    if (size > state.highWaterMark) state.highWaterMark = size;
    if (size !== 0) state.emittedReadable = false;
    const full = state.length > 0 && state.length >= state.highWaterMark;
    if (size === 0 && state.needReadable && (full || state.ended)) {
      if (state.length === 0) scheduleEnd(this, state);
      else emitReadable(this, state);
      return null;
    }

    const low = state.needReadable || state.length === 0 || state.length - available(state, size) < state.highWaterMark;
    if (low && !state.ended && !state.reading && !state.destroyed && !state.errored && state.constructed) {
      state.reading = true;
      state.sync = true;
      if (state.length === 0) state.needReadable = true;
      try {
        this._read(state.highWaterMark)?.catch?.((error) => fail(this, error));
      } catch (error) {
        fail(this, error);
      }
      state.sync = false;
    }

    const count = available(state, size);
    const chunk = count > 0 ? take(state, count) : null;
    if (chunk === null) state.needReadable = state.length <= state.highWaterMark;
    if (state.length === 0 && state.ended) scheduleEnd(this, state);
    else if (state.length === 0) state.needReadable = true;
    if (chunk !== null && !state.errorEmitted && !state.closeEmitted) emitData(this, state, chunk);
    return chunk;
  },

  setEncoding(encoding) {
    const state = this._readableState;
    state.decoder = new (require("string_decoder").StringDecoder)(encoding);
    state.encoding = state.decoder.encoding;
    const text = state.buffer
      .slice(state.head)
      .map((chunk) => state.decoder.write(chunk))
      .join("");
    Object.assign(state, { buffer: text === "" ? [] : [text], head: 0, length: text.length });
    return this;
  },

  on(type, listener) {
    Stream.prototype.on.call(this, type, listener);
    const state = this._readableState;
    if (type === "data" && state.flowing !== false) this.resume();
    if (type === "readable" && !state.endEmitted && !state.readableListening) {
      Object.assign(state, { readableListening: true, needReadable: true, flowing: false, emittedReadable: false });
      if (state.length > 0) emitReadable(this, state);
      else if (!state.reading) nextTick(() => this.read(0));
    }
    return this;
  },

  removeListener(type, listener) {
    Stream.prototype.removeListener.call(this, type, listener);
    if (type === "readable") nextTick(refreshListening, this);
    return this;
  },

  resume() {
    const state = this._readableState;
    if (state.flowing) return this;
    state.flowing = !state.readableListening;
    if (state.resumeScheduled) return this;
    state.resumeScheduled = true;
    nextTick(() => {
      if (!state.reading) this.read(0);
      state.resumeScheduled = false;
      if (state.flowing) this.emit("resume");
      flow(this, state);
      if (state.flowing && !state.reading) this.read(0);
    });
    return this;
  },

  pause() {
    if (this._readableState.flowing !== false) {
      this._readableState.flowing = false;
      this.emit("pause");
    }
    return this;
  },

  isPaused() {
    return this._readableState.flowing === false;
  },

  pipe(destination, options) {
    const state = this._readableState;
    const detach = () => this.unpipe(destination);
    const finish = options?.end === false || destination._isStdio ? detach : () => destination.end();
    const wait = () => {
      state.awaitingDrain.add(destination);
      this.pause();
    };
    const drained = () => {
      if (state.awaitingDrain.delete(destination) && state.awaitingDrain.size === 0) this.resume();
    };
    const failed = (error) => {
      detach();
      if (destination.listenerCount("error") === 0) destination.emit("error", error);
    };
    destination.prependListener("error", failed);
    const stop = Stream._subscribe([
      [this, "data", (chunk) => destination.write(chunk) === false && state.pipes.has(destination) && wait()],
      [this, "end", finish],
      [destination, "drain", drained],
      [destination, "close", detach],
      [destination, "finish", detach],
    ]);
    state.pipes.set(destination, () => {
      stop();
      destination.removeListener("error", failed);
      drained();
    });
    if (state.endEmitted) nextTick(finish);
    destination.emit("pipe", this);
    if (destination.writableNeedDrain) wait();
    else this.resume();
    return destination;
  },

  unpipe(only) {
    const { pipes } = this._readableState;
    for (const [destination, stop] of pipes) {
      if (only !== undefined && only !== destination) continue;
      pipes.delete(destination);
      stop();
      if (pipes.size === 0) this.pause();
      destination.emit("unpipe", this);
    }
    return this;
  },

  [Symbol.asyncIterator]() {
    return this.iterator();
  },

  async *iterator({ destroyOnReturn = true } = {}) {
    let wake;
    /** undefined while the stream runs, then null or its error. */
    let outcome;
    const onReadable = () => wake?.();
    this.on("readable", onReadable);
    const stop = require("internal/stream/finished")(this, { writable: false }, (error) => {
      outcome = error ?? null;
      wake?.();
    });
    try {
      for (;;) {
        const chunk = this.destroyed ? null : this.read();
        if (chunk !== null) yield chunk;
        else if (outcome) throw outcome;
        else if (outcome === null) return;
        else {
          await new Promise((resolve) => {
            wake = resolve;
          });
        }
      }
    } finally {
      if (destroyOnReturn && outcome !== null) this.destroy();
      else {
        this.removeListener("readable", onReadable);
        stop();
      }
    }
  },
});
Readable.prototype.addListener = Readable.prototype.on;
Readable.prototype.off = Readable.prototype.removeListener;

for (const name of "map filter flatMap drop take forEach toArray some find every reduce compose".split(" ")) {
  Readable.prototype[name] = function (...args) {
    return require("internal/stream/operators")[name](this, ...args);
  };
}

base.defineGetters(Readable.prototype, "_readableState", {
  ...base.commonGetters,
  readable: (state) => state.readable !== false && !state.destroyed && !state.errorEmitted && !state.endEmitted,
  readableAborted: (state) => (state.destroyed || state.errored !== null) && !state.endEmitted,
  readableDidRead: (state) => state.dataEmitted,
  readableEncoding: (state) => state.encoding,
  readableEnded: (state) => state.endEmitted,
  readableFlowing: (state) => state.flowing,
  readableHighWaterMark: (state) => state.highWaterMark,
  readableLength: (state) => state.length,
  readableObjectMode: (state) => state.objectMode,
});

Readable.from = (source, options) => {
  const iterable = typeof source === "string" || Buffer.isBuffer(source) ? [source] : source;
  const isAsync = iterable?.[Symbol.asyncIterator] !== undefined;
  if (!isAsync && iterable?.[Symbol.iterator] === undefined)
    throw invalidType("iterable", "an instance of Iterable", source);
  const iterator = iterable[isAsync ? Symbol.asyncIterator : Symbol.iterator]();
  let pulling = false;
  return new Readable({
    objectMode: true,
    highWaterMark: 1,
    ...options,
    async read() {
      if (pulling) return;
      pulling = true;
      for (let more = true; more; ) {
        const { value, done } = isAsync ? await iterator.next() : iterator.next();
        const chunk = typeof value?.then === "function" ? await value : value;
        if (!done && chunk === null) throw base.streamError("ERR_STREAM_NULL_VALUES");
        more = this.push(done ? null : chunk);
      }
      pulling = false;
    },
    destroy(error, done) {
      Promise.resolve(iterator.return?.()).then(
        () => nextTick(done, error),
        (failure) => nextTick(done, error ?? failure),
      );
    },
  });
};
Readable.fromWeb = (stream, options) =>
  Readable.from(stream, { objectMode: false, highWaterMark: undefined, ...options });
Readable.toWeb = (stream) => require("stream/web").ReadableStream.from(stream);
require.define(Readable, { _createState: createState, _start: start });

module.exports = Readable;
