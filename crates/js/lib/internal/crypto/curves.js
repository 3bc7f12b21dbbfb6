// The elliptic curves. The arithmetic is @noble/curves'.

const { Buffer } = require("buffer");
const { coded } = require("internal/errors");

/** By OpenSSL's names. */
const CURVES = {
  prime256v1: { jwk: "P-256", identifier: "1.2.840.10045.3.1.7", size: 32, member: "p256" },
  secp256k1: { jwk: "secp256k1", identifier: "1.3.132.0.10", size: 32, member: "secp256k1" },
  secp384r1: { jwk: "P-384", identifier: "1.3.132.0.34", size: 48, member: "p384" },
  secp521r1: { jwk: "P-521", identifier: "1.3.132.0.35", size: 66, member: "p521" },
};

/** Each of these is a type of key of its own. */
const EDWARDS = { ed25519: "Ed25519", ed448: "Ed448", x25519: "X25519", x448: "X448" };

function curveName(given) {
  const name = Object.keys(CURVES).find((known) => known === given || CURVES[known].jwk === given);
  if (name !== undefined) return name;
  if (/^(sec[pt]|prime|brainpool|[PKB]-)\w*\d/.test(given))
    throw require("internal/errors").unavailable(`The curve ${given}`);
  throw coded(TypeError, "ERR_CRYPTO_INVALID_CURVE", "Invalid EC curve name");
}

const prepared = new Set();

/** @param {string} name a curve, or a type of key from EDWARDS */
function arithmetic(name) {
  const curve = require("vendor/curves")[CURVES[name]?.member ?? name];
  // The package's own table pays off only after hundreds of signatures.
  if (!prepared.has(name)) curve.Point?.BASE.precompute(3);
  prepared.add(name);
  return curve;
}

const publicPart = (name, secret) =>
  Buffer.from(name in CURVES ? arithmetic(name).getPublicKey(secret, false) : arithmetic(name).getPublicKey(secret));
const newSecret = (name) => Buffer.from(arithmetic(name).utils.randomSecretKey());

/** A point in another form, or undefined if it is not on the curve. */
function recode(name, point, compressed = false) {
  try {
    return Buffer.from(arithmetic(name).Point.fromBytes(point).toBytes(compressed));
  } catch {
    return undefined;
  }
}

const sharedSecret = (name, secret, point) =>
  Buffer.from(arithmetic(name).getSharedSecret(secret, point)).subarray(name in CURVES ? 1 : 0);

module.exports = { CURVES, EDWARDS, arithmetic, curveName, newSecret, publicPart, recode, sharedSecret };
