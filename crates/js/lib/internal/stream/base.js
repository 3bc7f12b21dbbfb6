// What readable and writable streams share: construction, destruction, and how errors come out.

const EventEmitter = require("events");
const { nextTick } = require("internal/loop");
const { AbortError, coded } = require("internal/errors");

function Stream(options) {
  EventEmitter.call(this, options);
}

/** Makes a constructor that old code may `.call(this)` inherit from another. */
function inherit(Child, Parent) {
  Object.setPrototypeOf(Child.prototype, Parent.prototype);
  Object.setPrototypeOf(Child, Parent);
}
inherit(Stream, EventEmitter);

const highWaterMarks = { bytes: 16_384, objects: 16 };

/** The fields common to both states. `side` is "readable" or "writable". */
function commonState(options, side) {
  const objectMode = Boolean(options.objectMode || options[`${side}ObjectMode`]);
  return {
    objectMode,
    highWaterMark:
      options.highWaterMark ?? options[`${side}HighWaterMark`] ?? highWaterMarks[objectMode ? "objects" : "bytes"],
    defaultEncoding: options.defaultEncoding || "utf8",
    emitClose: options.emitClose !== false,
    autoDestroy: options.autoDestroy !== false,
    length: 0,
    ended: false,
    sync: true,
    constructed: true,
    destroyed: false,
    closed: false,
    closeEmitted: false,
    errored: null,
    errorEmitted: false,
  };
}

const stateOf = (stream) => stream._writableState ?? stream._readableState;

function update(stream, fields) {
  if (stream._readableState) Object.assign(stream._readableState, fields);
  if (stream._writableState) Object.assign(stream._writableState, fields);
}

function emitError(stream, error) {
  if (stateOf(stream).errorEmitted) return;
  update(stream, { errorEmitted: true });
  stream.emit("error", error);
}

function finishDestroying(stream, reason, callback) {
  let called = false;
  const done = (error) => {
    if (called) return;
    called = true;
    update(stream, { closed: true, errored: stateOf(stream).errored ?? error ?? null });
    callback?.(error);
    nextTick(() => {
      if (error) emitError(stream, error);
      update(stream, { closeEmitted: true });
      if (stateOf(stream).emitClose) stream.emit("close");
    });
  };
  try {
    stream._destroy(reason ?? null, done);
  } catch (error) {
    done(error);
  }
}

const kConstructed = Symbol("constructed");

function destroy(error, callback) {
  const state = stateOf(this);
  if (state.destroyed) {
    callback?.();
    return this;
  }
  update(this, { destroyed: true, errored: state.errored ?? error ?? null });
  if (state.constructed) finishDestroying(this, error, callback);
  else this.once(kConstructed, (failure) => finishDestroying(this, error ?? failure, callback));
  return this;
}

function fail(stream, error) {
  const state = stateOf(stream);
  if (state.destroyed) return;
  if (state.autoDestroy) return void stream.destroy(error);
  update(stream, { errored: state.errored ?? error });
  nextTick(emitError, stream, error);
}

function addAbortSignal(signal, stream) {
  const abort = () => stream.destroy(new AbortError(signal));
  if (signal.aborted) abort();
  else {
    signal.addEventListener("abort", abort, { once: true });
    stream.once("close", () => signal.removeEventListener("abort", abort));
  }
  return stream;
}

/** Takes methods such as `read` from the options, and runs `_construct` before anything else happens. */
function setUp(stream, options, methods, start) {
  Stream.call(stream, options);
  for (const name of [...methods, "destroy", "construct"]) {
    if (typeof options[name] === "function") stream[`_${name}`] = options[name];
  }
  if (typeof stream._construct === "function") construct(stream, start);
  if (options.signal) addAbortSignal(options.signal, stream);
}

function construct(stream, start) {
  update(stream, { constructed: false });
  const done = (error) => {
    update(stream, { constructed: true });
    if (stateOf(stream).destroyed) stream.emit(kConstructed, error);
    else if (error) fail(stream, error);
    else nextTick(start);
  };
  nextTick(() => {
    try {
      stream._construct(done);
    } catch (error) {
      done(error);
    }
  });
}

/** Defines properties of a stream from functions of its state. */
function defineGetters(prototype, field, getters) {
  for (const name in getters) {
    Object.defineProperty(prototype, name, {
      configurable: true,
      get() {
        return this[field] && getters[name](this[field]);
      },
      // Old code assigns `readable`, `writable` and `destroyed`.
      set(value) {
        if (this[field] && /^(readable|writable|destroyed)$/.test(name)) this[field][name] = value;
      },
    });
  }
}

const commonMethods = {
  destroy,
  _destroy: (error, done) => done(error),
  async [Symbol.asyncDispose]() {
    this.destroy();
  },
};
const commonGetters = {
  destroyed: (state) => state.destroyed,
  closed: (state) => state.closed,
  errored: (state) => state.errored,
};

const MESSAGES = {
  ERR_STREAM_WRITE_AFTER_END: "write after end",
  ERR_STREAM_PUSH_AFTER_EOF: "stream.push() after EOF",
  ERR_STREAM_PREMATURE_CLOSE: "Premature close",
  ERR_STREAM_DESTROYED: "Cannot call write after a stream was destroyed",
  ERR_STREAM_ALREADY_FINISHED: "Cannot call end after a stream was finished",
  ERR_STREAM_NULL_VALUES: "May not write null values to stream",
  ERR_MULTIPLE_CALLBACK: "Callback called multiple times",
};
const streamError = (code) => coded(code === "ERR_STREAM_NULL_VALUES" ? TypeError : Error, code, MESSAGES[code]);
const notImplemented = (name) => coded(Error, "ERR_METHOD_NOT_IMPLEMENTED", `The ${name}() method is not implemented`);

module.exports = {
  Stream,
  addAbortSignal,
  commonGetters,
  commonMethods,
  commonState,
  defineGetters,
  fail,
  highWaterMarks,
  inherit,
  notImplemented,
  setUp,
  streamError,
};
