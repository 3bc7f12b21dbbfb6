// zlib's stream classes. They are functions, since packages inherit from them with `call`.

const { Buffer } = require("buffer");
const { Transform, finished } = require("stream");
const { coded } = require("internal/errors");
const inherit = require("internal/inherit");
const loop = require("internal/loop");
const { Codec, KINDS, SYNC_FLUSH, inRange } = require("internal/zlib/codec");

const kCodec = Symbol("codec");
/** Goes on with the output that the reader had no room for. */
const kResume = Symbol("resume");
const EMPTY = Buffer.alloc(0);
/** A flush waits its turn among the writes, as an empty chunk. This has the mode of each such chunk. */
const flushes = new WeakMap();
/** zlib's modes from the weakest to the strongest. */
const STRENGTH = [0, 5, 1, 2, 3, 4];

/**
 * Node's own handle, as far as packages use it. pngjs decompresses through `writeSync`, and reads from `_writeState` how
 * much room and input are left.
 */
function handleOf(stream) {
  let pending;
  const writeSync = (mode, input, start, length, output, at, room) => {
    try {
      pending ??= stream[kCodec].whole(input.subarray(start, start + length), mode);
    } catch (error) {
      stream._hadError = true;
      return void stream.emit("error", error);
    }
    const count = pending.copy(output, at, 0, room);
    pending = count < room ? undefined : pending.subarray(count);
    stream._writeState = [room - count, 0];
  };
  require.lazy(stream, "_outBuffer", () => Buffer.alloc(stream._chunkSize), false);
  require.define(stream, { _outOffset: 0 });
  return { writeSync, close() {} };
}

function Zlib(kind, options, codec = new Codec(kind, options ?? {})) {
  Transform.call(this, { ...options, encoding: null, objectMode: false, writableObjectMode: false, flush: undefined });
  require.define(this, { [kCodec]: codec, [kResume]: undefined });
  Object.assign(this, { bytesWritten: codec.bytesRead, _handle: handleOf(this), _chunkSize: codec.chunkSize });
  Object.assign(this, {
    _level: codec.settings.level,
    _strategy: codec.settings.strategy,
    _finishFlushFlag: codec.finishFlush,
  });
}

function* pieces(blocks, size) {
  for (const block of blocks) for (let at = 0; at < block.length; at += size) yield block.subarray(at, at + size);
}

function pump(stream, output, done) {
  const codec = stream[kCodec];
  for (;;) {
    if (stream.destroyed) return done();
    let next;
    try {
      next = output.next();
    } catch (error) {
      return stream.destroy(error);
    }
    stream.bytesWritten = codec.bytesRead;
    if (next.done) break;
    // The last piece of a flush must not wait for a reader, or its callback would.
    if (stream.push(next.value) || next.value.length < codec.chunkSize) continue;
    stream[kResume] = () => pump(stream, output, done);
    return undefined;
  }
  if (codec.hasTrailer) stream.push(null);
  return done();
}

inherit(Zlib, Transform, {
  _transform(chunk, _encoding, done) {
    const codec = this[kCodec];
    const isLast = this.writableEnded && this.writableLength === chunk.length;
    const mode = flushes.get(chunk) ?? codec.defaultFlush;
    const last = STRENGTH.indexOf(mode) > STRENGTH.indexOf(codec.finishFlush) ? mode : codec.finishFlush;
    loop.defer(pump, this, pieces(codec.process(chunk, isLast ? last : mode), codec.chunkSize), done);
  },
  _flush(done) {
    this._transform(EMPTY, "buffer", done);
  },
  _final(done) {
    done();
  },
  _read(size) {
    const resume = this[kResume];
    this[kResume] = undefined;
    if (resume) loop.defer(resume);
    else Transform.prototype._read.call(this, size);
  },
  _destroy(error, done) {
    this._handle = null;
    done(error);
  },
  /** Not documented, but tar compresses through it. */
  _processChunk(chunk, mode, done) {
    const output = this[kCodec].whole(chunk, mode);
    this.bytesWritten = this[kCodec].bytesRead;
    if (done === undefined) return output;
    this.push(output);
    return loop.defer(done);
  },
  flush(...args) {
    const [mode = this[kCodec].fullFlush, done] = typeof args[0] === "function" ? [undefined, args[0]] : args;
    if (this.writableFinished) return void (done && loop.nextTick(done));
    if (this.writableEnded) return void (done && this.once("end", done));
    const marker = Buffer.alloc(0);
    flushes.set(marker, mode);
    return void this.write(marker, done);
  },
  params(level, strategy, done) {
    inRange(level, "level", -1, 9);
    inRange(strategy, "strategy", 0, 4);
    if (level === this._level && strategy === this._strategy) return loop.nextTick(done);
    return this.flush(SYNC_FLUSH, () => {
      if (this.destroyed) return;
      this[kCodec].setLevel(level);
      Object.assign(this, { _level: level, _strategy: strategy });
      done?.();
    });
  },
  reset() {
    if (!this._handle) throw coded(Error, "ERR_INTERNAL_ASSERTION", "zlib binding closed");
    this[kCodec].reset();
  },
  close(done) {
    if (done) finished(this, done);
    this.destroy();
  },
  get _closed() {
    return !this._handle;
  },
  get bytesRead() {
    return this.bytesWritten;
  },
});

for (const kind in KINDS) {
  const Class = function (options, codec) {
    if (!(this instanceof Class)) return new Class(options);
    Zlib.call(this, kind, options, codec instanceof Codec ? codec : undefined);
  };
  inherit(Class, Zlib, {});
  module.exports[kind] = Object.defineProperty(Class, "name", { value: kind });
}
