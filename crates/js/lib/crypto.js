const loop = require("internal/loop");
const errors = require("internal/errors");
const { Buffer } = require("buffer");
const { KeyObject, toBytes } = require("internal/crypto/base");
const { HASHES, ...hashing } = require("internal/crypto/hash");

const host = native.bindings.crypto;
const ciphers = () => require("internal/crypto/cipher");

function randomFillSync(target, offset = 0, count = undefined) {
  const unit = target.BYTES_PER_ELEMENT ?? 1;
  host.random(
    Buffer._coerce(target, undefined, "buf").subarray(
      offset * unit,
      count === undefined ? undefined : (offset + count) * unit,
    ),
  );
  return target;
}

function randomBytes(size) {
  errors.validateInteger(size, "size", 0, 2 ** 31 - 1);
  return randomFillSync(Buffer.alloc(size));
}

function randomInt(...bounds) {
  const [min, max] = bounds.length < 2 ? [0, bounds[0]] : bounds;
  if (!Number.isSafeInteger(min)) throw errors.invalidType("min", "a safe integer", min);
  if (!Number.isSafeInteger(max)) throw errors.invalidType("max", "a safe integer", max);
  if (max <= min) throw errors.outOfRange("max", `greater than the value of "min" (${min})`, max);
  const span = max - min;
  if (span >= 2 ** 48) throw errors.outOfRange("max - min", `<= ${2 ** 48 - 1}`, span);
  // Draws beyond the last whole multiple of the span would favour low numbers.
  for (;;) {
    const draw = randomBytes(6).readUIntBE(0, 6);
    if (draw < 2 ** 48 - (2 ** 48 % span)) return min + (draw % span);
  }
}

function randomUUID() {
  const bytes = randomBytes(16);
  bytes[6] = (bytes[6] & 0x0f) | 0x40;
  bytes[8] = (bytes[8] & 0x3f) | 0x80;
  return bytes.toString("hex").replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

function timingSafeEqual(first, second) {
  const [a, b] = [first, second].map((data, i) => {
    if (typeof data === "string")
      throw errors.invalidType(`buf${i + 1}`, "an instance of ArrayBuffer, Buffer, TypedArray, or DataView", data);
    return Buffer._coerce(data);
  });
  if (a.length !== b.length)
    throw errors.coded(
      RangeError,
      "ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH",
      "Input buffers must have the same byte length",
    );
  return a.reduce((difference, byte, i) => difference | (byte ^ b[i]), 0) === 0;
}

const withCallback =
  (run) =>
  (...args) => {
    const callback = args.pop();
    errors.validateFunction(callback, "callback");
    loop.defer(callback, null, run(...args));
  };
const either =
  (run) =>
  (...args) =>
    (typeof args.at(-1) === "function" ? withCallback(run) : run)(...args);

const crypto = {
  ...hashing,
  KeyObject,
  randomFillSync,
  randomUUID,
  timingSafeEqual,
  randomBytes: either(randomBytes),
  randomInt: either(randomInt),
  randomFill: withCallback(randomFillSync),
  pbkdf2: withCallback(hashing.pbkdf2Sync),
  scrypt: withCallback(hashing.scryptSync),
  hkdf: withCallback(hashing.hkdfSync),
  hash: (algorithm, data, encoding = "hex") => hashing.createHash(algorithm).update(data).digest(encoding),
  getHashes: () => [...HASHES],
  getCiphers: () => [...ciphers().CIPHERS],
  getRandomValues: (target) => randomFillSync(target),
  createCipheriv: (...args) => new (ciphers().Cipher)(true, ...args),
  createDecipheriv: (...args) => new (ciphers().Cipher)(false, ...args),
  createSecretKey: (key, encoding) => new KeyObject(Buffer.from(toBytes(key, "key", encoding))),
  generateKeySync: (_type, { length }) => new KeyObject(randomBytes(length / 8)),
  constants: {},
};
require.lazy(crypto, "webcrypto", () => require("internal/web/crypto").crypto);
require.lazy(crypto, "subtle", () => crypto.webcrypto.subtle);

const PUBLIC_KEY =
  "createDiffieHellman createECDH createPrivateKey createPublicKey createSign createVerify generateKeyPair generateKeyPairSync generatePrime generatePrimeSync privateDecrypt privateEncrypt publicDecrypt publicEncrypt sign verify X509Certificate";
module.exports = errors.addUnavailable(crypto, "crypto", PUBLIC_KEY);
