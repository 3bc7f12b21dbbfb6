// What hashes and ciphers share: keys, encodings, and being streams.

const { Buffer } = require("buffer");
const errors = require("internal/errors");
const check = require("internal/validate");

const kSecret = Symbol("secret");
/** What a CryptoKey stands for. */
const kKeyObject = Symbol("key object");

class KeyObject {
  #type;

  constructor(type, handle) {
    if (!["secret", "public", "private"].includes(type)) throw errors.invalidValue("type", type);
    if (!check.isObject(handle)) throw errors.invalidType("handle", "object", handle);
    this.#type = type;
  }

  get type() {
    return this.#type;
  }

  static from(key) {
    if (key?.[Symbol.toStringTag] !== "CryptoKey") throw errors.invalidType("key", "CryptoKey", key);
    return key[kKeyObject];
  }

  equals(other) {
    if (!(other instanceof KeyObject)) throw errors.invalidType("otherKeyObject", "KeyObject", other);
    const whole = (key) =>
      key.export(key.type === "secret" ? {} : { format: "der", type: key.type === "public" ? "spki" : "pkcs8" });
    return this.type === other.type && whole(this).equals(whole(other));
  }
}
require.define(KeyObject.prototype, { [Symbol.toStringTag]: "KeyObject" });

class SecretKeyObject extends KeyObject {
  constructor(secret) {
    super("secret", secret);
    require.define(this, { [kSecret]: secret });
  }

  get symmetricKeySize() {
    return this[kSecret].length;
  }

  export(options = {}) {
    check.validateObject(options, "options");
    check.validateOneOf(options.format, "options.format", [undefined, "buffer", "jwk"]);
    return options.format === "jwk"
      ? { kty: "oct", k: this[kSecret].toString("base64url") }
      : Buffer.from(this[kSecret]);
  }
}

/** A key, salt or the like. */
function toBytes(data, name, encoding) {
  const object = data?.[kKeyObject] ?? data;
  if (object instanceof KeyObject) {
    if (object.type === "secret") return object[kSecret];
    throw errors.coded(
      TypeError,
      "ERR_CRYPTO_INVALID_KEY_OBJECT_TYPE",
      `Invalid key object type ${object.type}, expected secret.`,
    );
  }
  if (typeof data === "string" || ArrayBuffer.isView(data) || check.isAnyArrayBuffer(data))
    return Buffer._coerce(data, encoding);
  const kinds = ["string", "ArrayBuffer", "Buffer", "TypedArray", "DataView"];
  throw errors.invalidType(name, /^key(\.key)?$/.test(name) ? [...kinds, "KeyObject", "CryptoKey"] : kinds, data);
}

/** The argument of `update`. */
function dataOf(data, encoding) {
  if (ArrayBuffer.isView(data)) return Buffer._adopt(data);
  if (typeof data !== "string") throw errors.invalidType("data", ["string", "Buffer", "TypedArray", "DataView"], data);
  if (/^hex$/i.test(encoding) && data.length % 2 === 1)
    throw errors.invalidValue("encoding", encoding, `is invalid for data of length ${data.length}`);
  return Buffer.from(data, Buffer.isEncoding(encoding) ? encoding : "utf8");
}

function present(bytes, encoding) {
  const [buffer, name] = [Buffer._adopt(bytes), encoding && `${encoding}`];
  return Buffer.isEncoding(name) ? buffer.toString(name) : buffer;
}

/** An error as OpenSSL words it. `prefix` is the short name of its library, where the code has one. */
function opensslError(number, library, reason, prefix = "") {
  const code = `ERR_OSSL_${prefix}${reason.toUpperCase().replaceAll(" ", "_")}`;
  return Object.assign(new Error(`error:${number}:${library}::${reason}`), { library, reason, code });
}

/** Node's classes of this module work without `new`. */
function callable(Class) {
  Class.prototype.constructor = new Proxy(Class, { apply: (_class, _self, args) => new Class(...args) });
  return Class.prototype.constructor;
}

/** Makes a class a Transform from the moment that an instance is used as one, which few are. */
function streamOnDemand({ prototype }) {
  const awaken = (instance) => {
    const { Transform } = require("stream");
    if (!Object.hasOwn(instance, "_readableState")) {
      Object.setPrototypeOf(prototype, Transform.prototype);
      require.define(instance, { _readableState: undefined, _writableState: undefined });
      Transform.call(instance, instance._options);
      instance._writableState.decodeStrings = false;
    }
    return Transform.prototype;
  };
  const names = "on once addListener prependListener emit write end read pipe setEncoding destroy".split(" ");
  for (const name of [...names, Symbol.asyncIterator]) {
    require.define(prototype, {
      [name](...args) {
        return awaken(this)[name].apply(this, args);
      },
    });
  }
  for (const name of ["_readableState", "_writableState"]) {
    Object.defineProperty(prototype, name, {
      get() {
        return awaken(this) && this[name];
      },
    });
  }
}

module.exports = {
  KeyObject,
  SecretKeyObject,
  callable,
  dataOf,
  kKeyObject,
  kSecret,
  opensslError,
  present,
  streamOnDemand,
  toBytes,
};
