// Streams with both sides: Duplex, Transform and PassThrough.

const base = require("internal/stream/base");
const Readable = require("internal/stream/readable");
const Writable = require("internal/stream/writable");

function Duplex(given) {
  if (!(this instanceof Duplex)) return new Duplex(given);
  const options = given ?? {};
  Readable._createState(this, options);
  Writable._createState(this, options);
  this.allowHalfOpen = options.allowHalfOpen !== false;
  if (options.readable === false)
    Object.assign(this._readableState, { readable: false, ended: true, endEmitted: true });
  if (options.writable === false) Object.assign(this._writableState, { writable: false, ending: true, finished: true });
  base.setUp(this, options, ["read", "write", "writev", "final"], () => {
    Readable._start(this);
    Writable._start(this);
  });
}
base.inherit(Duplex, Readable);
const { constructor: _, ...writableMembers } = Object.getOwnPropertyDescriptors(Writable.prototype);
Object.defineProperties(Duplex.prototype, writableMembers);

/** One stream whose writes go to `writable` and whose reads come from `readable`. */
function join(writable, readable) {
  const duplex = new Duplex({
    writable: writable !== undefined,
    readable: readable !== undefined,
    writableObjectMode: writable?.writableObjectMode,
    readableObjectMode: readable?.readableObjectMode,
    write: (chunk, encoding, done) => void writable.write(chunk, encoding, done),
    final: (done) => void writable.end(done),
    read: () => void readable.resume(),
    destroy(error, done) {
      writable?.destroy(error);
      readable?.destroy(error);
      done(error);
    },
  });
  readable
    ?.pause()
    .on("data", (chunk) => duplex.push(chunk) || readable.pause())
    .on("end", () => duplex.push(null));
  for (const side of [writable, readable]) side?.on("error", (error) => duplex.destroy(error));
  return duplex;
}

Duplex.from = (body) => {
  if (body instanceof Duplex) return body;
  if (typeof body === "function") {
    const input = new PassThrough({ objectMode: true });
    const output = body(input, {});
    return join(input, Readable.from(output instanceof Promise ? [output] : output));
  }
  if (body instanceof Writable) return join(body, undefined);
  if (typeof body.readable === "object" || typeof body.writable === "object") {
    return body.readable?.getReader === undefined ? join(body.writable, body.readable) : Duplex.fromWeb(body);
  }
  return join(undefined, body instanceof Readable ? body : Readable.from(body));
};
Duplex.fromWeb = ({ readable, writable }, options) =>
  join(Writable.fromWeb(writable, options), Readable.fromWeb(readable, options));
Duplex.toWeb = (stream) => ({ readable: Readable.toWeb(stream), writable: Writable.toWeb(stream) });

const kResumeWriting = Symbol("resumeWriting");

function Transform(options) {
  if (!(this instanceof Transform)) return new Transform(options);
  Duplex.call(this, options);
  this._readableState.sync = false;
  if (typeof options?.transform === "function") this._transform = options.transform;
  if (typeof options?.flush === "function") this._flush = options.flush;
  // A stream with a `_final` of its own must still flush and end.
  this.on(
    "prefinish",
    () => this._final !== flushAndEnd && flushAndEnd.call(this, (error) => error && this.destroy(error)),
  );
}
base.inherit(Transform, Duplex);

function flushAndEnd(done) {
  const end = (error, data) => {
    if (error) return done(error);
    if (data !== null && data !== undefined) this.push(data);
    this.push(null);
    done();
  };
  if (typeof this._flush === "function" && !this.destroyed) this._flush(end);
  else end();
}

Object.assign(Transform.prototype, {
  _final: flushAndEnd,
  _transform() {
    throw base.notImplemented("_transform");
  },
  _write(chunk, encoding, done) {
    const state = this._readableState;
    const before = state.length;
    this._transform(chunk, encoding, (error, data) => {
      if (error) return done(error);
      if (data !== null && data !== undefined) this.push(data);
      if (this._writableState.ended || state.length === before || state.length < state.highWaterMark) done();
      else this[kResumeWriting] = done;
    });
  },
  _read() {
    const done = this[kResumeWriting];
    this[kResumeWriting] = undefined;
    done?.();
  },
});

function PassThrough(options) {
  if (!(this instanceof PassThrough)) return new PassThrough(options);
  Transform.call(this, options);
}
base.inherit(PassThrough, Transform);
PassThrough.prototype._transform = (chunk, _encoding, done) => done(null, chunk);

module.exports = { Duplex, PassThrough, Transform, join };
