const { Stream, addAbortSignal, highWaterMarks } = require("internal/stream/base");
const { Duplex, PassThrough, Transform } = require("internal/stream/duplex");
const { compose, pipeline } = require("internal/stream/pipeline");
const finished = require("internal/stream/finished");

/** The `pipe` of streams from before there was a Readable. */
Stream.prototype.pipe = function (destination, options) {
  this.on("data", (chunk) => destination.write(chunk) === false && this.pause?.());
  destination.on("drain", () => this.resume?.());
  if (options?.end !== false && !destination._isStdio) this.on("end", () => destination.end());
  destination.emit("pipe", this);
  return destination;
};

Object.assign(Stream, {
  Stream,
  Readable: require("internal/stream/readable"),
  Writable: require("internal/stream/writable"),
  Duplex,
  Transform,
  PassThrough,
  pipeline,
  compose,
  finished,
  addAbortSignal,
  isReadable: (stream) => Boolean(stream?.readable),
  isErrored: (stream) => Boolean(stream?.errored),
  getDefaultHighWaterMark: (objectMode) => highWaterMarks[objectMode ? "objects" : "bytes"],
  setDefaultHighWaterMark(objectMode, value) {
    highWaterMarks[objectMode ? "objects" : "bytes"] = value;
  },
});
require.lazy(Stream, "promises", () => require("stream/promises"));
for (const name of ["pipeline", "finished"]) {
  require.lazy(Stream[name], Symbol.for("nodejs.util.promisify.custom"), () => Stream.promises[name]);
}

module.exports = Stream;
