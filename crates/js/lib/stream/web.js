// The standard's classes are web-streams-polyfill's. This adds the ones that convert, and what `stream` asks of them.

const standard = require("vendor/web-streams-polyfill");
const { Buffer } = require("buffer");
const { expose } = require("internal/web/interface");

const { ReadableStream, TransformStream, WritableStream } = standard;

/** The package tells nobody but a reader or writer that a stream has ended, so its state is watched. */
function whenClosed(stream) {
  const closed = Promise.withResolvers();
  let state;
  const set = (next) => {
    state = next;
    // The error is stored just after the state.
    if (next === "errored") queueMicrotask(() => closed.reject(stream._storedError));
    else if (next === "closed") closed.resolve();
  };
  set(stream._state);
  Object.defineProperty(stream, "_state", { get: () => state, set });
  return closed;
}

for (const [{ prototype }, controller] of [
  [ReadableStream, "_readableStreamController"],
  [WritableStream, "_writableStreamController"],
]) {
  const getters = {
    "stream.disturbed": (stream) => stream._disturbed,
    "stream.errored": (stream) => stream._state === "errored",
    "stream.readable": (stream) => stream._state === "readable",
    "stream.writable": (stream) => stream._state === "writable",
    "webstream.isClosedPromise": (stream) => (stream._whenClosed ??= whenClosed(stream)),
    "webstream.controllerErrorFunction": (stream) => (error) => stream[controller].error(error),
  };
  for (const [name, get] of Object.entries(getters)) {
    Object.defineProperty(prototype, Symbol.for(`nodejs.${name}`), {
      get() {
        return get(this);
      },
    });
  }
}
expose(ReadableStream, ({ locked, _state, _readableStreamController }) => ({
  locked,
  state: _state,
  supportsBYOB: _readableStreamController instanceof standard.ReadableByteStreamController,
}));
expose(WritableStream, ({ locked, _state }) => ({ locked, state: _state }));
expose(TransformStream, ({ readable, writable, _backpressure }) => ({
  readable,
  writable,
  backpressure: _backpressure,
}));

/** @param {(chunk: unknown) => Iterable<{ length: number }>} convert @param {() => Iterable<{ length: number }>} finish */
function converter(convert, finish) {
  const pass = (pieces, controller) => {
    for (const piece of pieces) if (piece.length > 0) controller.enqueue(piece);
  };
  return {
    transform: (chunk, controller) => pass(convert(chunk), controller),
    flush: (controller) => pass(finish(), controller),
  };
}

class TextEncoderStream extends TransformStream {
  constructor() {
    const encoder = new TextEncoder();
    // The first half of a surrogate pair waits for the second.
    let held = "";
    const convert = (chunk) => {
      const text = `${held}${chunk}`;
      held = /[\ud800-\udbff]/.test(text.slice(-1)) ? text.slice(-1) : "";
      return [encoder.encode(text.slice(0, text.length - held.length))];
    };
    super(converter(convert, () => [encoder.encode(held)]));
    this.encoding = "utf-8";
  }
}

class TextDecoderStream extends TransformStream {
  constructor(label, options) {
    const decoder = new TextDecoder(label, options);
    super(
      converter(
        (chunk) => [decoder.decode(chunk, { stream: true })],
        () => [decoder.decode()],
      ),
    );
    Object.assign(this, { encoding: decoder.encoding, fatal: decoder.fatal, ignoreBOM: decoder.ignoreBOM });
  }
}

function codec(name, kinds) {
  const kind = kinds[["gzip", "deflate", "deflate-raw", "brotli"].indexOf(name)];
  if (kind === undefined) throw require("internal/errors").invalidValue("format", name);
  const { Codec, NO_FLUSH } = require("internal/zlib/codec");
  const state = new Codec(kind);
  return converter(
    (chunk) => state.process(Buffer._coerce(chunk), NO_FLUSH),
    () => state.process(Buffer.alloc(0), state.finishFlush),
  );
}

class CompressionStream extends TransformStream {
  constructor(format) {
    super(codec(format, ["Gzip", "Deflate", "DeflateRaw", "BrotliCompress"]));
  }
}

class DecompressionStream extends TransformStream {
  constructor(format) {
    super(codec(format, ["Gunzip", "Inflate", "InflateRaw", "BrotliDecompress"]));
  }
}

module.exports = { ...standard, CompressionStream, DecompressionStream, TextDecoderStream, TextEncoderStream };
