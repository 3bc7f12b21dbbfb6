// The classes are readable-stream's. This puts them together, and adds what that package leaves to Node.

const { Buffer } = require("buffer");

const part = (name) => require(`vendor/readable-stream/${name}`);
const adapters = () => require("internal/stream/adapters");
const kPromisified = Symbol.for("nodejs.util.promisify.custom");

const { Stream } = part("legacy");
const [Readable, Writable, Duplex] = ["readable", "writable", "duplex"].map(part);
const { isDestroyed, isDisturbed, isErrored, isReadable, isWritable } = part("utils");
const { getDefaultHighWaterMark, setDefaultHighWaterMark } = part("state");

module.exports = Object.assign(Stream, {
  Stream,
  Readable,
  Writable,
  Duplex,
  isDestroyed,
  isDisturbed,
  isErrored,
  isReadable,
  isWritable,
  getDefaultHighWaterMark,
  setDefaultHighWaterMark,
  addAbortSignal: part("add-abort-signal").addAbortSignal,
  destroy: part("destroy").destroyer,
  finished: part("end-of-stream"),
  duplexPair: (options) => require("internal/stream/pair").duplexPair(options),
  _isUint8Array: ArrayBuffer.isView,
  _uint8ArrayToBuffer: Buffer._adopt,
});
require.lazy(Stream, "Transform", () => part("transform"));
require.lazy(Stream, "PassThrough", () => part("passthrough"));
require.lazy(Stream, "compose", () => part("compose"));
require.lazy(Stream, "promises", () => require("stream/promises"));
require.lazy(Stream.finished, kPromisified, () => Stream.promises.finished);
require.lazy(Stream, "pipeline", () =>
  Object.assign(part("pipeline").pipeline, { [kPromisified]: Stream.promises.pipeline }),
);

for (const [kind, Class] of Object.entries({ readable: Readable, writable: Writable, duplex: Duplex })) {
  Class.fromWeb = (stream, options) => adapters()[`${kind}FromWeb`](stream, options);
  Class.toWeb = (stream, options) => adapters()[`${kind}ToWeb`](stream, options);
}

const duplexFrom = Duplex.from;
Duplex.from = (body) => duplexFrom(require.ifLoaded("stream/web") ? adapters().withoutWebStreams(body) : body);

/** Operators load on first use. Those of the first group give a stream, and the others a promise. */
function addOperators(group, names, finish) {
  for (const name of names.split(" ")) {
    const operator = function (...args) {
      if (new.target)
        throw require("internal/errors").coded(TypeError, "ERR_ILLEGAL_CONSTRUCTOR", "Illegal constructor");
      return finish(part("operators")[group][name].apply(this, args));
    };
    require.define(Readable.prototype, { [name]: Object.defineProperty(operator, "name", { value: name }) });
  }
}
addOperators("streamReturningOperators", "asIndexedPairs compose drop filter flatMap map take", (all) =>
  Readable.from(all),
);
addOperators("promiseReturningOperators", "every find forEach reduce some toArray", (promise) => promise);
