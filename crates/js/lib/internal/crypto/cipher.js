// AES, with the padding and the errors of OpenSSL.

const errors = require("internal/errors");
const { Buffer } = require("buffer");
const { StringDecoder } = require("string_decoder");
const { callable, dataOf, opensslError, streamOnDemand, toBytes } = require("internal/crypto/base");

const host = native.bindings.crypto;
const BLOCK = 16;
const TAG_LENGTHS = [4, 8, 12, 13, 14, 15, 16];
const CIPHERS = [128, 192, 256].flatMap((bits) =>
  ["cbc", "cfb", "ctr", "ecb", "gcm", "ofb"].map((mode) => `aes-${bits}-${mode}`),
);

const providerError = (number, reason) => opensslError(`1C8000${number}`, "Provider routines", reason);
const stateError = (operation) =>
  errors.coded(Error, "ERR_CRYPTO_INVALID_STATE", `Invalid state for operation ${operation}`);

function checkTagLength(length, allowed) {
  if (!allowed.includes(length))
    throw errors.coded(TypeError, "ERR_CRYPTO_INVALID_AUTH_TAG", `Invalid authentication tag length: ${length}`);
}

const nameOf = (algorithm) =>
  algorithm
    .toLowerCase()
    .replace(/^aes(\d+)$/, "aes-$1-cbc")
    .replace(/^id-aes/, "aes-");

class Cipher {
  #state;
  #mode;
  #encrypts;
  #tag;
  #tagLength;
  #padded = true;
  #finished = false;
  #held = Buffer.alloc(0);
  #decoder;

  constructor(encrypts, algorithm, key, iv, options) {
    errors.validateString(algorithm, "cipher");
    const name = nameOf(algorithm);
    if (/^(chacha20|des|camellia|aria|sm4|aes-\d+-(ccm|ocb|xts)|aes-?\d+-wrap)/.test(name))
      throw errors.unavailable(`The cipher ${algorithm}`);
    if (!CIPHERS.includes(name)) throw errors.coded(Error, "ERR_CRYPTO_UNKNOWN_CIPHER", "Unknown cipher");
    const [, bits, mode] = name.split("-");
    const [secret, vector] = [toBytes(key, "key"), toBytes(iv === null ? "" : iv, "iv")];
    if (mode === "gcm" ? vector.length === 0 : vector.length !== (mode === "ecb" ? 0 : BLOCK)) {
      throw errors.coded(TypeError, "ERR_CRYPTO_INVALID_IV", "Invalid initialization vector");
    }
    if (secret.length * 8 !== Number(bits))
      throw errors.coded(RangeError, "ERR_CRYPTO_INVALID_KEYLEN", "Invalid key length");
    this.#state = host.cipher(mode, secret, vector, encrypts);
    this.#mode = mode;
    this.#encrypts = encrypts;
    this.#tagLength = options?.authTagLength ?? undefined;
    require.define(this, { _options: options });
    if (this.#tagLength === undefined) return;
    if (this.#tagLength >>> 0 !== this.#tagLength) throw errors.invalidValue("options.authTagLength", this.#tagLength);
    if (mode === "gcm") checkTagLength(this.#tagLength, TAG_LENGTHS);
  }

  get #inBlocks() {
    return this.#mode === "cbc" || this.#mode === "ecb";
  }

  #run(data) {
    return Buffer._adopt(host.transform(this.#state, data));
  }

  #present(bytes, encoding, method) {
    if (!encoding || encoding === "buffer") return bytes;
    this.#decoder ??= new StringDecoder(encoding);
    if (this.#decoder.encoding !== Buffer._encodingOf(encoding))
      throw errors.coded(Error, "ERR_INTERNAL_ASSERTION", "Cannot change encoding");
    return this.#decoder[method](bytes);
  }

  update(data, inputEncoding, outputEncoding) {
    if (this.#finished) throw new Error("Trying to add data in unsupported state");
    const all = Buffer.concat([this.#held, dataOf(data, inputEncoding)]);
    // When decrypting, the last block may be the padding.
    const kept = this.#inBlocks
      ? all.length % BLOCK || (this.#padded && !this.#encrypts ? Math.min(BLOCK, all.length) : 0)
      : 0;
    this.#held = all.subarray(all.length - kept);
    return this.#present(this.#run(all.subarray(0, all.length - kept)), outputEncoding, "write");
  }

  #lastBlock() {
    const held = this.#held;
    if (this.#encrypts && this.#padded)
      return this.#run(Buffer.concat([held, Buffer.alloc(BLOCK - held.length, BLOCK - held.length)]));
    if (held.length !== (this.#padded ? BLOCK : 0)) throw providerError("6B", "wrong final block length");
    if (!this.#padded) return held;
    const block = this.#run(held);
    const count = block.at(-1);
    if (count < 1 || count > BLOCK || block.subarray(-count).some((byte) => byte !== count))
      throw providerError("64", "bad decrypt");
    return block.subarray(0, -count);
  }

  final(encoding) {
    if (this.#finished) throw errors.coded(Error, "ERR_CRYPTO_INVALID_STATE", "Invalid state");
    this.#finished = true;
    if (this.#mode === "gcm") {
      const tag = Buffer._adopt(host.tag(this.#state));
      if (this.#encrypts) this.#tag = tag.subarray(0, this.#tagLength);
      else if (!this.#tag?.equals(tag.subarray(0, this.#tag.length)))
        throw new Error("Unsupported state or unable to authenticate data");
    }
    return this.#present(this.#inBlocks ? this.#lastBlock() : this.#held, encoding, "end");
  }

  setAutoPadding(padded = true) {
    if (this.#finished) throw stateError("setAutoPadding");
    this.#padded = padded;
    return this;
  }

  setAAD(data, options) {
    if (this.#mode !== "gcm" || this.#finished) throw stateError("setAAD");
    host.authenticate(this.#state, toBytes(data, "buffer", options?.encoding));
    return this;
  }

  getAuthTag() {
    if (!this.#encrypts || this.#tag === undefined) throw stateError("getAuthTag");
    return Buffer.from(this.#tag);
  }

  setAuthTag(data, encoding) {
    if (this.#encrypts || this.#mode !== "gcm" || this.#finished || this.#tag) throw stateError("setAuthTag");
    const tag = toBytes(data, "buffer", encoding);
    checkTagLength(tag.length, this.#tagLength ? [this.#tagLength] : TAG_LENGTHS);
    this.#tag = Buffer.from(tag);
    return this;
  }

  _transform(chunk, encoding, done) {
    done(null, this.update(chunk, encoding));
  }

  _flush(done) {
    try {
      this.push(this.final());
    } catch (error) {
      return done(error);
    }
    done();
  }
}
streamOnDemand(Cipher);

class Cipheriv extends Cipher {
  constructor(...args) {
    super(true, ...args);
  }
}

class Decipheriv extends Cipher {
  constructor(...args) {
    super(false, ...args);
  }
}

/** OpenSSL's number for each cipher: that of the 128-bit one, and the step to the next size. */
const NUMBERS = { ecb: [418, 4], cbc: [419, 4], ofb: [420, 4], cfb: [421, 4], gcm: [895, 3], ctr: [904, 1] };

function infoOf(name) {
  const [, bits, mode] = name.split("-");
  const [first, step] = NUMBERS[mode];
  return {
    mode,
    name: mode === "gcm" ? `id-aes${bits}-gcm` : name,
    nid: first + (step * (bits - 128)) / 64,
    blockSize: mode === "cbc" || mode === "ecb" ? BLOCK : 1,
    ...(mode !== "ecb" && { ivLength: mode === "gcm" ? 12 : BLOCK }),
    keyLength: bits / 8,
  };
}

function getCipherInfo(wanted, options = {}) {
  const check = require("internal/validate");
  if (typeof wanted !== "string" && typeof wanted !== "number")
    throw errors.invalidType("nameOrNid", ["string", "number"], wanted);
  check.validateObject(options, "options");
  for (const name of ["keyLength", "ivLength"])
    if (options[name] !== undefined) check.validateInt32(options[name], `options.${name}`);
  const name = CIPHERS.find((one) =>
    typeof wanted === "string" ? one === nameOf(wanted) : infoOf(one).nid === wanted,
  );
  if (name === undefined) return undefined;
  const info = infoOf(name);
  const { keyLength = info.keyLength, ivLength = info.ivLength } = options;
  const fits = keyLength === info.keyLength && (ivLength === info.ivLength || (info.mode === "gcm" && ivLength > 0));
  return fits ? Object.assign(info, ivLength && { ivLength }) : undefined;
}

module.exports = { CIPHERS, Cipheriv: callable(Cipheriv), Decipheriv: callable(Decipheriv), getCipherInfo };
