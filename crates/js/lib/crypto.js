const loop = require("internal/loop");
const errors = require("internal/errors");
const check = require("internal/validate");
const { Buffer } = require("buffer");
const { KeyObject, SecretKeyObject, toBytes } = require("internal/crypto/base");
const { HASHES, ...hashing } = require("internal/crypto/hash");
const random = require("internal/crypto/random");

const ciphers = () => require("internal/crypto/cipher");

function timingSafeEqual(first, second) {
  const [a, b] = [first, second].map((data, i) => {
    if (ArrayBuffer.isView(data) || check.isAnyArrayBuffer(data)) return Buffer._coerce(data);
    throw errors.invalidType(`buf${i + 1}`, ["ArrayBuffer", "Buffer", "TypedArray", "DataView"], data);
  });
  if (a.length !== b.length) {
    throw errors.coded(
      RangeError,
      "ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH",
      "Input buffers must have the same byte length",
    );
  }
  return a.reduce((difference, byte, i) => difference | (byte ^ b[i]), 0) === 0;
}

function generateKeySync(type, options) {
  errors.validateString(type, "type");
  check.validateObject(options, "options");
  if (type === "hmac") check.validateInt32(options.length, "options.length", 8);
  else if (type === "aes") check.validateOneOf(options.length, "options.length", [128, 192, 256]);
  else throw errors.invalidValue("type", type, "must be a supported key type");
  return new SecretKeyObject(random.randomBytes(options.length / 8));
}

/** The work is done at once, and reported in a later turn of the loop. */
const withCallback =
  (run) =>
  (...args) => {
    const callback = typeof args.at(-1) === "function" ? args.pop() : undefined;
    const result = run(...args);
    errors.validateFunction(callback, "callback");
    loop.defer(callback, null, result);
  };

/** For a function that takes at most `count` arguments before its optional callback. */
const either =
  (run, count) =>
  (...args) =>
    (typeof args.at(-1) === "function" || args[count] !== undefined ? withCallback(run) : run)(...args);

const crypto = {
  ...hashing,
  ...random,
  KeyObject,
  timingSafeEqual,
  generateKeySync,
  randomBytes: either(random.randomBytes, 1),
  randomInt: either(random.randomInt, 2),
  randomFill: withCallback(random.randomFillSync),
  pbkdf2: withCallback(hashing.pbkdf2Sync),
  scrypt: withCallback(hashing.scryptSync),
  hkdf: withCallback(hashing.hkdfSync),
  generateKey: withCallback(generateKeySync),
  getHashes: () => [...HASHES],
  getCiphers: () => [...ciphers().CIPHERS],
  getFips: () => 0,
  createCipheriv: (...args) => new crypto.Cipheriv(...args),
  createDecipheriv: (...args) => new crypto.Decipheriv(...args),
  createSecretKey: (key, encoding) => new SecretKeyObject(Buffer.from(toBytes(key, "key", encoding))),
  constants: {},
};
require.define(crypto, { pseudoRandomBytes: crypto.randomBytes, prng: crypto.randomBytes, rng: crypto.randomBytes });
for (const name of ["Cipheriv", "Decipheriv", "getCipherInfo"]) require.lazy(crypto, name, () => ciphers()[name]);
require.lazy(crypto, "webcrypto", () => require("internal/web/crypto").crypto);
require.lazy(crypto, "subtle", () => crypto.webcrypto.subtle);

const PUBLIC_KEY =
  "createDiffieHellman createECDH createPrivateKey createPublicKey createSign createVerify generateKeyPair generateKeyPairSync generatePrime generatePrimeSync privateDecrypt privateEncrypt publicDecrypt publicEncrypt sign verify X509Certificate";
module.exports = errors.addUnavailable(crypto, "crypto", PUBLIC_KEY);
