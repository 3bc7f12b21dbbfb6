// Between Node's streams and the web's.

const { Buffer } = require("buffer");
const { Duplex, Readable, Writable, finished } = require("stream");
const { ReadableStream, WritableStream } = require("stream/web");
const { AbortError, invalidType, invalidValue } = require("internal/errors");
const { nextTick } = require("internal/loop");
const { validateBoolean, validateObject } = require("internal/validate");

/** Calls back outside the promise, so that what the callback throws is not lost as a rejection. */
const settle = (promise, done) =>
  promise.then(
    () => nextTick(done),
    (error) => nextTick(done, error),
  );
const asAbort = (error) => (error?.code === "ERR_STREAM_PREMATURE_CLOSE" ? new AbortError({ reason: error }) : error);

function checkOptions(options) {
  validateObject(options, "options");
  const { encoding, objectMode = false, decodeStrings = true } = options;
  if (encoding !== undefined && !Buffer.isEncoding(encoding)) throw invalidValue("options.encoding", encoding);
  validateBoolean(objectMode, "options.objectMode");
  validateBoolean(decodeStrings, "options.decodeStrings");
  return options;
}

/** The methods of a Node stream that reads from a web stream, and how to give that up. */
function readingFrom(source, name, stream) {
  if (!(source instanceof ReadableStream)) throw invalidType(name, "ReadableStream", source);
  const reader = source.getReader();
  let isOver = false;
  const fail = (error) => stream().destroy(error);
  reader.closed.finally(() => (isOver = true)).catch(fail);
  return {
    read: () => void reader.read().then(({ done, value }) => stream().push(done ? null : value), fail),
    release: async (error) => isOver || reader.cancel(error),
  };
}

function writingTo(sink, name, stream) {
  if (!(sink instanceof WritableStream)) throw invalidType(name, "WritableStream", sink);
  const writer = sink.getWriter();
  let isOver = false;
  const closed = () =>
    stream().writableEnded ||
    stream().destroy(new (require("internal/stream/errors").codes.ERR_STREAM_PREMATURE_CLOSE)());
  writer.closed.finally(() => (isOver = true)).then(closed, (error) => stream().destroy(error));
  return {
    write: (chunk, _encoding, done) =>
      void settle(
        writer.ready.then(() => writer.write(chunk)),
        done,
      ),
    final: (done) => void (isOver ? done() : settle(writer.close(), done)),
    release: async (error) => isOver || (error ? writer.abort(error) : writer.close()),
  };
}

const releasing =
  (...sides) =>
  (error, done) =>
    settle(Promise.allSettled(sides.map((side) => side.release(error))), () => done(error));

function readableFromWeb(source, options = {}) {
  const side = readingFrom(source, "readableStream", () => stream);
  const stream = new Readable({ ...checkOptions(options), read: side.read, destroy: releasing(side) });
  return stream;
}

function writableFromWeb(sink, options = {}) {
  const side = writingTo(sink, "writableStream", () => stream);
  const stream = new Writable({
    ...checkOptions(options),
    write: side.write,
    final: side.final,
    destroy: releasing(side),
  });
  return stream;
}

function duplexFromWeb(pair, options = {}) {
  validateObject(pair, "pair");
  const input = readingFrom(pair.readable, "pair.readable", () => stream);
  const { write, final, ...output } = writingTo(pair.writable, "pair.writable", () => stream);
  const methods = { read: input.read, write, final, destroy: releasing(input, output) };
  const stream = new Duplex({ allowHalfOpen: false, ...checkOptions(options), ...methods });
  return stream;
}

const strategyFor = (objectMode, highWaterMark) =>
  objectMode ? { highWaterMark } : { highWaterMark, size: (chunk) => chunk.byteLength ?? chunk.length };

function readableToWeb(stream, options = {}) {
  if (typeof stream?._readableState !== "object") throw invalidType("streamReadable", "an stream.Readable", stream);
  if (!stream.readable) return new ReadableStream({ start: (controller) => controller.close() });
  let isCancelled = false;
  const start = (controller) => {
    stream.pause().on("data", (chunk) => {
      if (isCancelled) return;
      controller.enqueue(Buffer.isBuffer(chunk) && !stream.readableObjectMode ? new Uint8Array(chunk) : chunk);
      if (controller.desiredSize <= 0) stream.pause();
    });
    finished(stream, { writable: false }, (error) => {
      if (error) controller.error(asAbort(error));
      else if (!isCancelled) controller.close();
    });
  };
  const cancel = (reason) => {
    isCancelled = true;
    stream.destroy(reason ?? new AbortError());
  };
  const strategy = options.strategy ?? strategyFor(stream.readableObjectMode, stream.readableHighWaterMark);
  return new ReadableStream({ start, pull: () => void stream.resume(), cancel }, strategy);
}

function writableToWeb(stream) {
  if (typeof stream?.write !== "function" || typeof stream.on !== "function") {
    throw invalidType("streamWritable", "an stream.Writable", stream);
  }
  if (stream.writable === false) {
    const closed = new WritableStream();
    closed.close();
    return closed;
  }
  let waiting;
  const wait = () => {
    waiting = Promise.withResolvers();
    return waiting.promise;
  };
  const start = (controller) => {
    stream.on("drain", () => waiting?.resolve());
    finished(stream, { readable: false }, (error) => {
      if (error) waiting?.reject(asAbort(error));
      else waiting?.resolve();
      controller.error(asAbort(error) ?? new AbortError());
    });
  };
  const sink = {
    start,
    write: (chunk) => (stream.write(chunk) ? undefined : wait()),
    close: () => (stream.writableEnded ? undefined : stream.end() && wait()),
    abort: (reason) => void stream.destroy(reason ?? new AbortError()),
  };
  return new WritableStream(sink, { highWaterMark: stream.writableHighWaterMark });
}

function duplexToWeb(stream) {
  if (typeof stream?._writableState !== "object" || typeof stream._readableState !== "object") {
    throw invalidType("duplex", "an stream.Duplex", stream);
  }
  return { writable: writableToWeb(stream), readable: readableToWeb(stream) };
}

/** What `Duplex.from` is given, with Node's streams in the place of the web's. */
function withoutWebStreams(body) {
  if (body instanceof ReadableStream) return readableFromWeb(body);
  if (body instanceof WritableStream) return writableFromWeb(body);
  if (!(body?.readable instanceof ReadableStream || body?.writable instanceof WritableStream)) return body;
  return { readable: withoutWebStreams(body.readable), writable: withoutWebStreams(body.writable) };
}

module.exports = {
  duplexFromWeb,
  duplexToWeb,
  readableFromWeb,
  readableToWeb,
  withoutWebStreams,
  writableFromWeb,
  writableToWeb,
};
