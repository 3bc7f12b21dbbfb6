const loop = require("internal/loop");
const errors = require("internal/errors");
const check = require("internal/validate");
const { Buffer } = require("buffer");
const { KeyObject, SecretKeyObject, toBytes } = require("internal/crypto/base");
const { HASHES, hashName, ...hashing } = require("internal/crypto/hash");
const random = require("internal/crypto/random");

const part = (name) => require(`internal/crypto/${name}`);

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

/** The work is done at once, and reported in a later turn of the loop. Wrong arguments throw. */
const withCallback =
  (run) =>
  (...args) => {
    const callback = typeof args.at(-1) === "function" ? args.pop() : undefined;
    let outcome;
    try {
      outcome = [null, run(...args)];
    } catch (error) {
      if (callback === undefined || !error.code?.startsWith("ERR_OSSL")) throw error;
      outcome = [error];
    }
    errors.validateFunction(callback, "callback");
    loop.defer(callback, ...outcome);
  };

/** For a function that takes at most `count` arguments before its optional callback. */
const either =
  (run, count) =>
  (...args) =>
    (typeof args.at(-1) === "function" || args[count] !== undefined ? withCallback(run) : run)(...args);

function generateKeyPair(type, ...rest) {
  const [options, callback] = typeof rest[0] === "function" ? [undefined, rest[0]] : rest;
  errors.validateFunction(callback, "callback");
  withCallback(crypto.generateKeyPairSync)(type, options, (error, pair) =>
    callback(error, pair?.publicKey, pair?.privateKey),
  );
}
require.define(generateKeyPair, { [Symbol.for("nodejs.util.promisify.fields")]: ["publicKey", "privateKey"] });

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
  getCiphers: () => [...part("cipher").CIPHERS],
  getFips: () => 0,
  createCipheriv: (...args) => new crypto.Cipheriv(...args),
  createDecipheriv: (...args) => new crypto.Decipheriv(...args),
  createSecretKey: (key, encoding) => new SecretKeyObject(Buffer.from(toBytes(key, "key", encoding))),
  constants: {
    RSA_PKCS1_PADDING: 1,
    RSA_NO_PADDING: 3,
    RSA_PKCS1_OAEP_PADDING: 4,
    RSA_PKCS1_PSS_PADDING: 6,
    RSA_PSS_SALTLEN_DIGEST: -1,
    RSA_PSS_SALTLEN_MAX_SIGN: -2,
    RSA_PSS_SALTLEN_AUTO: -2,
  },
  sign: either((...args) => part("signing").sign(...args), 3),
  verify: either((...args) => part("signing").verify(...args), 4),
  checkPrime: withCallback((...args) => crypto.checkPrimeSync(...args)),
  generatePrime: withCallback((...args) => crypto.generatePrimeSync(...args)),
  generateKeyPair,
};
require.define(crypto, { pseudoRandomBytes: crypto.randomBytes, prng: crypto.randomBytes, rng: crypto.randomBytes });
/** What loads on first use, by its file. */
const PARTS = {
  agreement: `DiffieHellman DiffieHellmanGroup ECDH createDiffieHellman createDiffieHellmanGroup createECDH diffieHellman
    getCurves getDiffieHellman`,
  cipher: "Cipheriv Decipheriv getCipherInfo",
  keys: "createPrivateKey createPublicKey generateKeyPairSync",
  numbers: "checkPrimeSync generatePrimeSync",
  signing: "Sign Verify createSign createVerify privateDecrypt privateEncrypt publicDecrypt publicEncrypt",
};
for (const [file, names] of Object.entries(PARTS)) {
  for (const name of names.split(/\s+/)) require.lazy(crypto, name, () => part(file)[name]);
}
require.lazy(crypto, "webcrypto", () => require("internal/web/crypto").crypto);
require.lazy(crypto, "subtle", () => crypto.webcrypto.subtle);

module.exports = errors.addUnavailable(crypto, "crypto", "Certificate X509Certificate createCipher createDecipher");
