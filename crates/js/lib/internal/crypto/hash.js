// Hashes, HMAC and key derivation.

const errors = require("internal/errors");
const { Buffer } = require("buffer");
const { present, streamOnDemand, toBytes } = require("internal/crypto/base");

const host = native.bindings.crypto;

const HASHES = "md5 sha1 sha224 sha256 sha3-224 sha3-256 sha3-384 sha3-512 sha384 sha512 sha512-256".split(" ");

function hashName(
  algorithm,
  refusal = () => errors.coded(TypeError, "ERR_CRYPTO_INVALID_DIGEST", `Invalid digest: ${algorithm}`),
) {
  errors.validateString(algorithm, "algorithm");
  const name = algorithm
    .toLowerCase()
    .replace(/^rsa-/, "")
    .replace(/^sha2?-/, "sha")
    .replace("/", "-");
  if (HASHES.includes(name)) return name;
  throw /^(ripemd|rmd|blake2|shake|sm3)/.test(name) ? errors.unavailable(`The hash ${algorithm}`) : refusal();
}

class Hash {
  #state;

  constructor(state) {
    this.#state = state;
  }

  #live() {
    if (this.#state === undefined) throw errors.coded(Error, "ERR_CRYPTO_HASH_FINALIZED", "Digest already called");
    return this.#state;
  }

  update(data, encoding) {
    host.update(this.#live(), typeof data === "string" && !encoding ? data : toBytes(data, "data", encoding));
    return this;
  }

  digest(encoding) {
    const digest = host.digest(this.#live());
    this.#state = undefined;
    return present(digest, encoding);
  }

  copy() {
    return new Hash(host.copy(this.#live()));
  }

  _transform(chunk, _encoding, done) {
    this.update(chunk);
    done();
  }

  _flush(done) {
    done(null, present(host.digest(this.#live())));
  }
}
streamOnDemand(Hash);

class Hmac extends Hash {}

const createHash = (algorithm) =>
  new Hash(host.hash(hashName(algorithm, () => new Error("Digest method not supported"))));
const createHmac = (algorithm, key) => new Hmac(host.hmac(hashName(algorithm), toBytes(key, "key")));

function pbkdf2Sync(password, salt, iterations, length, digest) {
  errors.validateInteger(iterations, "iterations", 1, 2 ** 31 - 1);
  errors.validateInteger(length, "keylen", 0, 2 ** 31 - 1);
  errors.validateString(digest, "digest");
  return present(
    host.pbkdf2(hashName(digest), toBytes(password, "password"), toBytes(salt, "salt"), iterations, length),
  );
}

function scryptSync(password, salt, length, options = {}) {
  const {
    cost = 16_384,
    blockSize = 8,
    parallelization = 1,
    N = cost,
    r = blockSize,
    p = parallelization,
    maxmem = 32 << 20,
  } = options;
  errors.validateInteger(length, "keylen", 0, 2 ** 31 - 1);
  const tooBig = 128 * r * (N + p + 2) > maxmem;
  if (tooBig || N < 2 || !Number.isInteger(Math.log2(N)) || !(r >= 1 && p >= 1)) {
    throw errors.coded(
      RangeError,
      "ERR_CRYPTO_INVALID_SCRYPT_PARAMS",
      `Invalid scrypt params${tooBig ? ": memory limit exceeded" : ""}`,
    );
  }
  return present(host.scrypt(toBytes(password, "password"), toBytes(salt, "salt"), N, r, p, length));
}

/** RFC 5869. */
function hkdfSync(digest, key, salt, info, length) {
  const secret = createHmac(digest, salt).update(toBytes(key, "ikm")).digest();
  errors.validateInteger(length, "length", 0, 255 * secret.length);
  const blocks = [Buffer.alloc(0)];
  for (let i = 1; (i - 1) * secret.length < length; i++) {
    blocks.push(
      createHmac(digest, secret).update(blocks.at(-1)).update(toBytes(info, "info")).update(Buffer.of(i)).digest(),
    );
  }
  return Buffer.concat(blocks, length).buffer;
}

module.exports = { HASHES, Hash, Hmac, createHash, createHmac, hkdfSync, pbkdf2Sync, scryptSync };
