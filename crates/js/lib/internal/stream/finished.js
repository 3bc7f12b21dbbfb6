const EventEmitter = require("events");
const { nextTick } = require("internal/loop");
const { AbortError, invalidType } = require("internal/errors");
const { streamError } = require("internal/stream/base");

/** Calls back once, when the stream has ended, failed or closed too early. Returns a function that stops watching. */
function finished(stream, ...args) {
  const callback = args.pop();
  const options = args[0] ?? {};
  if (typeof stream?.on !== "function")
    throw invalidType("stream", "an instance of ReadableStream, WritableStream, or Stream", stream);
  const { _readableState: reader, _writableState: writer } = stream;
  const state = writer ?? reader;
  const hasReadable = reader ? reader.readable !== false : Boolean(stream.readable);
  const hasWritable = writer ? writer.writable !== false : Boolean(stream.writable);
  let reading = hasReadable && options.readable !== false && !reader?.endEmitted;
  let writing = hasWritable && options.writable !== false && !writer?.finished;
  // A stream that will close by itself is waited for, so that its file is closed too.
  const skipsSide = (hasReadable && options.readable === false) || (hasWritable && options.writable === false);
  const willClose = state?.autoDestroy && state.emitClose && !state.closeEmitted && !skipsSide;

  let called = false;
  const done = (...outcome) => {
    if (called) return;
    called = true;
    callback.apply(stream, outcome);
  };
  const check = () => !reading && !writing && !willClose && done();
  const closed = () => {
    if (state?.errored) done(state.errored);
    else if (reading || writing) done(streamError("ERR_STREAM_PREMATURE_CLOSE"));
    else done();
  };
  const aborted = () => done(new AbortError(options.signal));
  const ended = () => {
    reading = false;
    check();
  };
  const flushed = () => {
    writing = false;
    check();
  };

  if (options.signal?.aborted) nextTick(aborted);
  else nextTick(state?.closeEmitted || state?.errorEmitted ? closed : check);
  return EventEmitter._subscribe([
    [stream, "end", ended],
    [stream, "finish", flushed],
    [stream, "error", done],
    [stream, "close", closed],
    [options.signal, "abort", aborted],
  ]);
}

module.exports = finished;
