const { nextTick } = require("internal/loop");
const base = require("internal/stream/base");
const { Buffer } = require("buffer");

const { fail, streamError } = base;

function createState(stream, options) {
  stream._writableState = Object.assign(base.commonState(options, "writable"), {
    decodeStrings: options.decodeStrings !== false,
    /** Writes that wait for the one in progress, from index `head`. */
    buffered: [],
    head: 0,
    flushing: false,
    writing: false,
    corked: 0,
    needDrain: false,
    pendingCallbacks: 0,
    ending: false,
    finalCalled: false,
    finished: false,
    onFinished: [],
  });
}

function Writable(options) {
  if (!(this instanceof Writable)) return new Writable(options);
  createState(this, options ?? {});
  base.setUp(this, options ?? {}, ["write", "writev", "final"], () => start(this));
}
base.inherit(Writable, base.Stream);

// A duplex stream inherits from Readable alone, yet is a Writable too.
Object.defineProperty(Writable, Symbol.hasInstance, {
  value(object) {
    return (
      Function.prototype[Symbol.hasInstance].call(this, object) ||
      (this === Writable && object?._writableState !== undefined)
    );
  },
});

function start(stream) {
  flush(stream, stream._writableState);
  maybeFinish(stream, stream._writableState);
}

function abandon(state) {
  if (state.writing) return;
  const waiting = [...state.buffered.slice(state.head).map((write) => write.callback), ...state.onFinished];
  Object.assign(state, { buffered: [], head: 0, onFinished: [], length: 0 });
  for (const callback of waiting) callback?.(state.errored ?? streamError("ERR_STREAM_DESTROYED"));
}

function afterWrite(stream, state, callback, error) {
  state.pendingCallbacks--;
  if (!error && state.needDrain && state.length === 0 && !state.ending && !state.destroyed) {
    state.needDrain = false;
    stream.emit("drain");
  }
  callback?.(error ?? null);
  if (error || state.destroyed) abandon(state);
  if (error) fail(stream, error);
  else maybeFinish(stream, state);
}

/** Hands one write, or a batch of them, to the implementation. */
function perform(stream, state, { chunk, encoding, size, callback }, batch) {
  let called = false;
  let returned = false;
  const done = (error) => {
    if (called) return fail(stream, streamError("ERR_MULTIPLE_CALLBACK"));
    called = true;
    state.writing = false;
    state.length -= size;
    if (error) state.errored ??= error;
    else flush(stream, state);
    if (returned) afterWrite(stream, state, callback, error);
    else nextTick(afterWrite, stream, state, callback, error);
  };
  state.writing = true;
  state.pendingCallbacks++;
  if (batch) stream._writev(batch, done);
  else stream._write(chunk, encoding, done);
  returned = true;
}

const isHeld = (state) => state.writing || state.corked > 0 || state.errored || state.destroyed || !state.constructed;

function flush(stream, state) {
  if (state.flushing || state.buffered.length === 0) return;
  state.flushing = true;
  while (state.head < state.buffered.length && !isHeld(state)) {
    if (stream._writev && state.buffered.length - state.head > 1) {
      const writes = state.buffered.slice(state.head);
      state.head = state.buffered.length;
      const size = writes.reduce((sum, write) => sum + write.size, 0);
      const callback = (error) => {
        for (const write of writes) write.callback?.(error);
      };
      perform(
        stream,
        state,
        { size, callback },
        writes.map(({ chunk, encoding }) => ({ chunk, encoding })),
      );
    } else perform(stream, state, state.buffered[state.head++]);
  }
  if (state.head * 2 >= state.buffered.length) {
    state.buffered = state.buffered.slice(state.head);
    state.head = 0;
  }
  state.flushing = false;
}

function maybeFinish(stream, state) {
  if (state.finalCalled || !state.ending || isHeld(state) || state.buffered.length > 0) return;
  state.finalCalled = true;
  const finish = () => {
    if (state.errored || state.closeEmitted) return;
    // The callbacks of earlier writes come first.
    if (state.pendingCallbacks > 0) return nextTick(finish);
    state.finished = true;
    for (const callback of state.onFinished.splice(0)) callback(null);
    stream.emit("finish");
    const readable = stream._readableState;
    if (state.autoDestroy && (!readable || readable.endEmitted || readable.readable === false)) stream.destroy();
  };
  const done = (error) => {
    if (error) return fail(stream, error);
    if (state.destroyed) return undefined;
    stream.emit("prefinish");
    nextTick(finish);
  };
  if (typeof stream._final !== "function") return done();
  try {
    stream._final(done);
  } catch (error) {
    done(error);
  }
}

Object.assign(Writable.prototype, base.commonMethods, {
  _write(chunk, encoding, done) {
    if (!this._writev) throw base.notImplemented("_write");
    this._writev([{ chunk, encoding }], done);
  },

  write(value, second, third) {
    const state = this._writableState;
    const callback = typeof second === "function" ? second : third;
    let encoding = typeof second === "string" ? second : state.defaultEncoding;
    let chunk = value;
    if (value === null) throw streamError("ERR_STREAM_NULL_VALUES");
    if (!state.objectMode && (typeof value !== "string" || state.decodeStrings)) {
      if (!Buffer.isBuffer(value)) chunk = Buffer._coerce(value, encoding, "chunk");
      encoding = "buffer";
    }
    if (state.ending || state.destroyed) {
      const error = streamError(state.ending ? "ERR_STREAM_WRITE_AFTER_END" : "ERR_STREAM_DESTROYED");
      if (callback) nextTick(callback, error);
      fail(this, error);
      return false;
    }
    const write = { chunk, encoding, callback, size: state.objectMode ? 1 : chunk.length };
    state.length += write.size;
    const hasRoom = state.length < state.highWaterMark;
    if (!hasRoom) state.needDrain = true;
    if (isHeld(state) || state.head < state.buffered.length) state.buffered.push(write);
    else perform(this, state, write);
    return hasRoom && !state.errored && !state.destroyed;
  },

  end(...args) {
    const state = this._writableState;
    const callback = typeof args.at(-1) === "function" ? args.pop() : undefined;
    if (args[0] !== null && args[0] !== undefined) this.write(args[0], args[1]);
    if (state.finished || state.destroyed) {
      if (callback)
        nextTick(callback, streamError(state.finished ? "ERR_STREAM_ALREADY_FINISHED" : "ERR_STREAM_DESTROYED"));
      return this;
    }
    if (callback) state.onFinished.push(callback);
    Object.assign(state, { corked: 0, ending: true, ended: true });
    start(this);
    return this;
  },

  cork() {
    this._writableState.corked++;
  },

  uncork() {
    const state = this._writableState;
    if (state.corked > 0) state.corked--;
    flush(this, state);
  },

  setDefaultEncoding(encoding) {
    this._writableState.defaultEncoding = Buffer._encodingOf(encoding);
    return this;
  },

  destroy(error, callback) {
    if (!this._writableState.destroyed) nextTick(abandon, this._writableState);
    return base.commonMethods.destroy.call(this, error, callback);
  },

  _undestroy() {
    createState(this, { decodeStrings: this._writableState.decodeStrings });
  },
});

base.defineGetters(Writable.prototype, "_writableState", {
  ...base.commonGetters,
  writable: (state) => state.writable !== false && !state.destroyed && !state.errored && !state.ending,
  writableCorked: (state) => state.corked,
  writableEnded: (state) => state.ending,
  writableFinished: (state) => state.finished,
  writableHighWaterMark: (state) => state.highWaterMark,
  writableLength: (state) => state.length,
  writableNeedDrain: (state) => state.needDrain && !state.destroyed && !state.ending,
  writableObjectMode: (state) => state.objectMode,
});

Writable.fromWeb = (stream, options) => {
  const writer = stream.getWriter();
  const settle = (promise, done) => promise.then(() => done(), done);
  return new Writable({
    ...options,
    write: (chunk, _encoding, done) => void settle(writer.write(chunk), done),
    final: (done) => void settle(writer.close(), done),
  });
};

Writable.toWeb = (stream) => {
  const call = (method, ...args) =>
    new Promise((resolve, reject) => stream[method](...args, (error) => (error ? reject(error) : resolve())));
  return new (require("stream/web").WritableStream)({
    write: (chunk) => call("write", chunk),
    close: () => call("end"),
    abort: (reason) => void stream.destroy(reason),
  });
};
require.define(Writable, { _createState: createState, _start: start });

module.exports = Writable;
