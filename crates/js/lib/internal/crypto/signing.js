// Signatures, and encryption with RSA.

const { Buffer } = require("buffer");
const { constants, createHash } = require("crypto");
const { Writable } = require("stream");
const errors = require("internal/errors");
const { validateView } = require("internal/validate");
const { callable, dataOf, opensslError, present, toBytes } = require("internal/crypto/base");
const { arithmetic } = require("internal/crypto/curves");
const { hashName } = require("internal/crypto/hash");
const { isRsa } = require("internal/crypto/key_formats");
const { keyFrom } = require("internal/crypto/keys");
const rsa = require("internal/crypto/rsa");

const unsupported = () =>
  opensslError("03000096", "digital envelope routines", "operation not supported for this keytype", "EVP_");

function optionsOf(given) {
  const { padding, saltLength, dsaEncoding = "der" } = given;
  for (const [name, value] of Object.entries({ padding, saltLength })) {
    if (value !== undefined && (value | 0) !== value) throw errors.invalidValue(`options.${name}`, value);
  }
  if (dsaEncoding !== "der" && dsaEncoding !== "ieee-p1363")
    throw errors.invalidValue("options.dsaEncoding", dsaEncoding);
  return { padding, saltLength, prehash: false, lowS: false, format: dsaEncoding === "der" ? "der" : "compact" };
}

function signDigest(key, digest, name, { prehash, lowS, format, ...padding }) {
  if (isRsa(key)) return rsa.sign(key, digest, name, padding);
  if (key.type !== "ec") throw unsupported();
  return Buffer.from(arithmetic(key.curve).sign(digest, key.secret, { prehash, lowS, format, extraEntropy: true }));
}

/** The package throws for a signature that is malformed, which is only one more that does not hold. */
function holds(curve, ...args) {
  try {
    return curve.verify(...args);
  } catch {
    return false;
  }
}

function verifyDigest(key, digest, name, signature, { prehash, lowS, format, ...padding }) {
  if (isRsa(key)) return rsa.verify(key, digest, name, signature, padding);
  if (key.type !== "ec") throw unsupported();
  return holds(arithmetic(key.curve), signature, digest, key.point, { prehash, lowS, format });
}

function privateKeyFrom(given) {
  if (!given) throw errors.coded(Error, "ERR_CRYPTO_SIGN_KEY_REQUIRED", "No key provided to sign");
  return keyFrom(given, "private");
}

/** The name of the hash, or undefined for an Edwards curve, which signs the data itself. */
function hashFor(key, algorithm) {
  const name = algorithm === undefined || algorithm === null ? undefined : hashName(algorithm, "algorithm");
  if (!key.type.startsWith("ed")) return name ?? key.limits?.hashAlgorithm ?? "sha256";
  if (name === undefined) return undefined;
  throw opensslError("1C80007A", "Provider routines", "invalid digest");
}

function sign(algorithm, data, given) {
  const [bytes, key] = [toBytes(data, "data"), privateKeyFrom(given)];
  const name = hashFor(key, algorithm);
  if (name === undefined) return Buffer.from(arithmetic(key.type).sign(bytes, key.secret));
  return signDigest(key, createHash(name).update(bytes).digest(), name, optionsOf(given));
}

function verify(algorithm, data, given, signature) {
  validateView(signature, "signature");
  const [bytes, key, claim] = [toBytes(data, "data"), keyFrom(given, "public"), Buffer._adopt(signature)];
  const name = hashFor(key, algorithm);
  if (name === undefined) return holds(arithmetic(key.type), claim, bytes, key.point, { zip215: false });
  return verifyDigest(key, createHash(name).update(bytes).digest(), name, claim, optionsOf(given));
}

class Digester extends Writable {
  constructor(algorithm, options) {
    super(options);
    const name = hashName(algorithm, "algorithm", () =>
      errors.coded(TypeError, "ERR_CRYPTO_INVALID_DIGEST", "Invalid digest"),
    );
    require.define(this, { _name: name, _hash: createHash(name) });
  }

  update(data, encoding) {
    this._hash.update(dataOf(data, encoding));
    return this;
  }

  _write(chunk, encoding, done) {
    this.update(chunk, encoding);
    done();
  }
}

class Sign extends Digester {
  sign(given, encoding) {
    const [key, options] = [privateKeyFrom(given), optionsOf(given)];
    return present(signDigest(key, this._hash.digest(), this._name, options), encoding);
  }
}

class Verify extends Digester {
  verify(given, signature, encoding) {
    const [key, options, claim] = [
      keyFrom(given, "public"),
      optionsOf(given),
      toBytes(signature, "signature", encoding),
    ];
    return verifyDigest(key, this._hash.digest(), this._name, claim, options);
  }
}

const withRsa = (operation, half, usualPadding) => (given, data) => {
  const key = keyFrom(given, half);
  const { oaepHash = "sha1", oaepLabel = "", encoding } = given;
  const padding = given.padding || usualPadding;
  if (key.type !== "rsa") throw unsupported();
  const known = [constants.RSA_PKCS1_PADDING, constants.RSA_NO_PADDING, usualPadding];
  if (!known.includes(padding))
    throw opensslError("1C8000A5", "Provider routines", "illegal or unsupported padding mode");
  // Node refuses this too: how long it takes tells an attacker about the key.
  if (operation === rsa.decrypt && half === "private" && padding === constants.RSA_PKCS1_PADDING) {
    throw errors.coded(
      TypeError,
      "ERR_INVALID_ARG_VALUE",
      "RSA_PKCS1_PADDING is no longer supported for private decryption",
    );
  }
  const options = {
    padding,
    oaepHash: hashName(oaepHash, "key.oaepHash"),
    oaepLabel: toBytes(oaepLabel, "key.oaepLabel", encoding),
  };
  return operation(key, toBytes(data, "buffer", encoding), half === "private", options);
};

module.exports = {
  Sign: callable(Sign),
  Verify: callable(Verify),
  createSign: (algorithm, options) => new Sign(algorithm, options),
  createVerify: (algorithm, options) => new Verify(algorithm, options),
  privateDecrypt: withRsa(rsa.decrypt, "private", constants.RSA_PKCS1_OAEP_PADDING),
  privateEncrypt: withRsa(rsa.encrypt, "private", constants.RSA_PKCS1_PADDING),
  publicDecrypt: withRsa(rsa.decrypt, "public", constants.RSA_PKCS1_PADDING),
  publicEncrypt: withRsa(rsa.encrypt, "public", constants.RSA_PKCS1_OAEP_PADDING),
  sign,
  verify,
};
