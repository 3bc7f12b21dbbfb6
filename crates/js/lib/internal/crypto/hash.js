// Hashes, HMAC and key derivation.

const errors = require("internal/errors");
const { Buffer } = require("buffer");
const check = require("internal/validate");
const { callable, dataOf, opensslError, present, streamOnDemand, toBytes } = require("internal/crypto/base");

const host = native.bindings.crypto;

const HASHES = "md5 sha1 sha224 sha256 sha3-224 sha3-256 sha3-384 sha3-512 sha384 sha512 sha512-256".split(" ");

function hashName(
  algorithm,
  argument,
  refusal = () => errors.coded(TypeError, "ERR_CRYPTO_INVALID_DIGEST", `Invalid digest: ${algorithm}`),
) {
  errors.validateString(algorithm, argument);
  const name = algorithm
    .toLowerCase()
    .replace(/^(rsa|ssl3)-|withrsaencryption$/g, "")
    .replace(/^sha2?-/, "sha")
    .replace("/", "-");
  if (HASHES.includes(name)) return name;
  throw /^(ripemd|rmd|blake2|shake|sm3)/.test(name) ? errors.unavailable(`The hash ${algorithm}`) : refusal();
}

const kState = Symbol("state");
const kIsDone = Symbol("done");

function live(hash) {
  if (hash[kIsDone]) throw errors.coded(Error, "ERR_CRYPTO_HASH_FINALIZED", "Digest already called");
  return hash[kState];
}

function digest(hash, encoding) {
  const bytes = present(host.digest(live(hash)), encoding);
  hash[kIsDone] = true;
  return bytes;
}

/** What a hash and an HMAC have in common. */
const ABSORBING = {
  update(data, encoding) {
    host.update(live(this), typeof data === "string" && !encoding ? data : dataOf(data, encoding));
    return this;
  },
  _transform(chunk, encoding, done) {
    this.update(chunk, encoding);
    done();
  },
  _flush(done) {
    done(null, present(host.digest(this[kState])));
  },
};

class Hash {
  constructor(algorithm, options) {
    const unknown = () => new Error("Digest method not supported");
    const state =
      algorithm instanceof Hash ? host.copy(live(algorithm)) : host.hash(hashName(algorithm, "algorithm", unknown));
    require.define(this, { [kState]: state, [kIsDone]: false, _options: options });
    if (options?.outputLength === undefined) return;
    check.validateUint32(options.outputLength, "options.outputLength");
    if (options.outputLength === host.digest(state).length) return;
    throw opensslError("030000B2", "digital envelope routines", "not XOF or invalid length", "EVP_");
  }

  digest(encoding) {
    return digest(this, encoding);
  }

  copy(options) {
    return new Hash(this, options);
  }
}

class Hmac {
  constructor(algorithm, key, options) {
    const state = host.hmac(hashName(algorithm, "hmac"), toBytes(key, "key", options?.encoding));
    require.define(this, { [kState]: state, [kIsDone]: false, _options: options });
  }

  digest(encoding) {
    return this[kIsDone] ? present(Buffer.alloc(0), encoding) : digest(this, encoding);
  }
}

for (const Class of [Hash, Hmac]) {
  require.define(Class.prototype, ABSORBING);
  streamOnDemand(Class);
}

function hash(algorithm, data, encoding = "hex") {
  errors.validateString(algorithm, "algorithm");
  if (typeof data !== "string" && !ArrayBuffer.isView(data))
    throw errors.invalidType("input", ["string", "Buffer", "TypedArray", "DataView"], data);
  errors.validateString(encoding, "outputEncoding");
  if (encoding.toLowerCase() !== "buffer" && !Buffer.isEncoding(encoding))
    throw errors.invalidValue("outputEncoding", encoding);
  return new Hash(algorithm).update(data).digest(encoding);
}

function pbkdf2Sync(password, salt, iterations, length, algorithm) {
  errors.validateString(algorithm, "digest");
  const inputs = [toBytes(password, "password"), toBytes(salt, "salt")];
  check.validateInt32(iterations, "iterations", 1);
  check.validateInt32(length, "keylen", 0);
  return present(host.pbkdf2(hashName(algorithm, "digest"), ...inputs, iterations, length));
}

function scryptSync(password, salt, length, options) {
  const inputs = [toBytes(password, "password"), toBytes(salt, "salt")];
  check.validateInt32(length, "keylen", 0);
  const setting = (short, long, fallback) => {
    const given = [short, long].filter((name) => options?.[name] !== undefined);
    if (given.length > 1) throw errors.coded(Error, "ERR_CRYPTO_SCRYPT_INVALID_PARAMETER", "Invalid scrypt parameter");
    for (const name of given) check.validateUint32(options[name], name);
    return options?.[given[0]] || fallback;
  };
  const [N, r, p] = [setting("N", "cost", 16_384), setting("r", "blockSize", 8), setting("p", "parallelization", 1)];
  if (options?.maxmem !== undefined) check.validateInteger(options.maxmem, "maxmem", 0);
  const tooBig = 128 * r * (N + p + 2) > (options?.maxmem || 32 << 20) || N >= 2 ** (16 * r);
  if (tooBig || N < 2 || !Number.isInteger(Math.log2(N))) {
    const message = `Invalid scrypt params${tooBig ? ": memory limit exceeded" : ""}`;
    throw errors.coded(RangeError, "ERR_CRYPTO_INVALID_SCRYPT_PARAMS", message);
  }
  return present(host.scrypt(...inputs, N, r, p, length));
}

/** RFC 5869. */
function hkdfSync(algorithm, key, salt, info, length) {
  errors.validateString(algorithm, "digest");
  const [material, seed, context] = [toBytes(key, "ikm"), toBytes(salt, "salt"), toBytes(info, "info")];
  check.validateInteger(length, "length", 0, require("buffer").kMaxLength);
  if (context.length > 1024) throw errors.outOfRange("info", "must not contain more than 1024 bytes", context.length);
  const secret = new Hmac(algorithm, seed).update(material).digest();
  if (length > 255 * secret.length) throw errors.coded(RangeError, "ERR_CRYPTO_INVALID_KEYLEN", "Invalid key length");
  const blocks = [Buffer.alloc(0)];
  for (let i = 1; (i - 1) * secret.length < length; i++) {
    blocks.push(new Hmac(algorithm, secret).update(blocks.at(-1)).update(context).update(Buffer.of(i)).digest());
  }
  return Buffer.concat(blocks, length).buffer;
}

module.exports = {
  HASHES,
  Hash: callable(Hash),
  Hmac: callable(Hmac),
  createHash: (algorithm, options) => new Hash(algorithm, options),
  createHmac: (algorithm, key, options) => new Hmac(algorithm, key, options),
  hash,
  hashName,
  hkdfSync,
  pbkdf2Sync,
  scryptSync,
};
