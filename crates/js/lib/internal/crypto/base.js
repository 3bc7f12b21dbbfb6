// What hashes and ciphers share: keys, encodings, and being streams.

const { Buffer } = require("buffer");

const kSecret = Symbol("secret");

class KeyObject {
  type = "secret";

  constructor(secret) {
    require.define(this, { [kSecret]: secret, [Symbol.toStringTag]: "KeyObject" });
    this.symmetricKeySize = secret.length;
  }

  export() {
    return Buffer.from(this[kSecret]);
  }

  equals(other) {
    return this[kSecret].equals(other[kSecret]);
  }
}

const toBytes = (data, name, encoding) => data?.[kSecret] ?? Buffer._coerce(data, encoding, name);

function present(bytes, encoding) {
  const buffer = Buffer._adopt(bytes);
  return Buffer.isEncoding(encoding) ? buffer.toString(encoding) : buffer;
}

/** Makes a class a Transform from the moment that an instance is used as one, which few are. */
function streamOnDemand({ prototype }) {
  const names = "on once addListener prependListener emit write end read pipe setEncoding destroy".split(" ");
  for (const name of [...names, Symbol.asyncIterator]) {
    require.define(prototype, {
      [name](...args) {
        const { Transform } = require("internal/stream/duplex");
        if (this._readableState === undefined) {
          Object.setPrototypeOf(prototype, Transform.prototype);
          Transform.call(this);
        }
        return Transform.prototype[name].apply(this, args);
      },
    });
  }
}

module.exports = { KeyObject, kSecret, present, streamOnDemand, toBytes };
