// RSA and its paddings, after RFC 8017.

const { Buffer } = require("buffer");
const { constants, createHash, randomBytes, randomInt } = require("crypto");
const { opensslError } = require("internal/crypto/base");
const der = require("internal/crypto/der");
const { bitLength, byteLength, bytesOf, inverse, power, randomPrime, toNumber } = require("internal/crypto/numbers");

const NIST = "sha256 sha384 sha512 sha224 sha512-224 sha512-256 sha3-224 sha3-256 sha3-384 sha3-512".split(" ");
const HASH_IDENTIFIERS = {
  md5: "1.2.840.113549.2.5",
  sha1: "1.3.14.3.2.26",
  ...Object.fromEntries(NIST.map((name, i) => [name, `2.16.840.1.101.3.4.2.${i + 1}`])),
};

const rsaError = (number, reason) => opensslError(`020000${number}`, "rsa routines", reason, "RSA_");
const tooLarge = () => rsaError("6E", "data too large for key size");
const hash = (name, ...parts) => createHash(name).update(Buffer.concat(parts)).digest();

function generate(bits, exponent) {
  if (bits < 512) throw opensslError("1C8000AB", "Provider routines", "key size too small");
  if (exponent < 3 || exponent % 2 === 0) throw opensslError("1C80006F", "Provider routines", "invalid exponent");
  const e = BigInt(exponent);
  const factor = (size) => {
    const prime = randomPrime(size);
    return inverse(e, prime - 1n) === undefined ? factor(size) : prime;
  };
  const [p, q] = [Math.ceil(bits / 2), Math.floor(bits / 2)].map(factor);
  const d = inverse(e, (p - 1n) * (q - 1n));
  return { n: p * q, e, d, p, q, dp: d % (p - 1n), dq: d % (q - 1n), qi: inverse(q, p) };
}

/** The bare operation, with the private half or the public one. */
function transform({ n, e, p, q, dp, dq, qi }, bytes, isPrivate) {
  const input = toNumber(bytes);
  if (input >= n) throw rsaError("84", "data too large for modulus");
  if (!isPrivate) return bytesOf(power(input, e, n), byteLength(n));
  const [first, second] = [power(input % p, dp, p), power(input % q, dq, q)];
  return bytesOf(second + q * ((qi * (first - (second % p) + p)) % p), byteLength(n));
}

/** The bytes under MGF1's mask for a seed. */
function masked(bytes, seed, name) {
  const blocks = [];
  for (let size = 0; size < bytes.length; size += blocks.at(-1).length)
    blocks.push(hash(name, seed, bytesOf(BigInt(blocks.length), 4)));
  return Buffer.concat(blocks, bytes.length).map((byte, i) => byte ^ bytes[i]);
}

/** PKCS #1 v1.5: of kind 1 under the private key, and of kind 2 under the public one. */
function padPlain(size, kind, data) {
  if (data.length > size - 11) throw tooLarge();
  const filler = Buffer.alloc(size - 3 - data.length, 255).map((byte) => (kind === 1 ? byte : randomInt(1, 256)));
  return Buffer.concat([Buffer.of(0, kind), filler, Buffer.of(0), data]);
}

function padOaep(size, data, name, label) {
  const tag = hash(name, label);
  const room = size - data.length - 2 * tag.length - 2;
  if (room < 0) throw tooLarge();
  const seed = randomBytes(tag.length);
  const body = masked(Buffer.concat([tag, Buffer.alloc(room), Buffer.of(1), data]), seed, name);
  return Buffer.concat([Buffer.of(0), masked(seed, body, name), body]);
}

function unpadOaep(block, name, label) {
  const tag = hash(name, label);
  const hidden = block.subarray(1 + tag.length);
  const body = masked(hidden, masked(block.subarray(1, 1 + tag.length), hidden, name), name);
  const start = body.findIndex((byte, i) => i >= tag.length && byte !== 0);
  if (block[0] !== 0 || body[start] !== 1 || !tag.equals(body.subarray(0, tag.length)))
    throw rsaError("79", "oaep decoding error");
  return body.subarray(start + 1);
}

/** @typedef {{ padding: number, oaepHash: string, oaepLabel: Buffer }} Padding */

/** @param {Padding} options */
function encrypt(key, data, isPrivate, { padding, oaepHash, oaepLabel }) {
  const size = byteLength(key.n);
  if (padding === constants.RSA_PKCS1_PADDING)
    return transform(key, padPlain(size, isPrivate ? 1 : 2, data), isPrivate);
  if (padding === constants.RSA_PKCS1_OAEP_PADDING)
    return transform(key, padOaep(size, data, oaepHash, oaepLabel), isPrivate);
  if (data.length !== size) throw data.length > size ? tooLarge() : rsaError("7A", "data too small for key size");
  return transform(key, data, isPrivate);
}

/** @param {Padding} options */
function decrypt(key, data, isPrivate, { padding, oaepHash, oaepLabel }) {
  const block = transform(key, data, isPrivate);
  if (padding === constants.RSA_NO_PADDING) return block;
  if (padding === constants.RSA_PKCS1_OAEP_PADDING) return unpadOaep(block, oaepHash, oaepLabel);
  const content = block.subarray(block.indexOf(0, 2) + 1);
  if (content.length > block.length - 11 || !padPlain(block.length, 1, content).equals(block))
    throw rsaError("8A", "invalid padding");
  return content;
}

/** The block that PSS signs. */
function padPss(key, digest, salt, name, maskName) {
  const bits = bitLength(key.n) - 1;
  const tag = hash(name, Buffer.alloc(8), digest, salt);
  const room = Math.ceil(bits / 8) - tag.length - salt.length - 2;
  if (room < 0) throw tooLarge();
  const block = Buffer.concat([
    masked(Buffer.concat([Buffer.alloc(room), Buffer.of(1), salt]), tag, maskName),
    tag,
    Buffer.of(0xbc),
  ]);
  return bytesOf(BigInt.asUintN(bits, toNumber(block)), byteLength(key.n));
}

const padDigest = (key, digest, name) =>
  padPlain(
    byteLength(key.n),
    1,
    der.sequence(der.sequence(der.identifier(HASH_IDENTIFIERS[name]), der.NOTHING), der.octets(digest)),
  );

function usesPss(
  { type, limits },
  name,
  padding = type === "rsa" ? constants.RSA_PKCS1_PADDING : constants.RSA_PKCS1_PSS_PADDING,
) {
  if (limits && limits.hashAlgorithm !== name)
    throw opensslError("1C8000AE", "Provider routines", "digest not allowed");
  if (padding === constants.RSA_PKCS1_PSS_PADDING || (padding === constants.RSA_PKCS1_PADDING && type === "rsa")) {
    return padding === constants.RSA_PKCS1_PSS_PADDING;
  }
  throw opensslError("1C8000A5", "Provider routines", "illegal or unsupported padding mode");
}

/** A salt's length may also be -1 for that of the digest, or -2 for the longest. */
function sign(key, digest, name, { padding, saltLength = key.limits?.saltLength ?? -2 }) {
  if (!usesPss(key, name, padding)) return transform(key, padDigest(key, digest, name), true);
  const longest = Math.ceil((bitLength(key.n) - 1) / 8) - digest.length - 2;
  const length = saltLength >= 0 ? saltLength : saltLength === -1 ? digest.length : Math.max(0, longest);
  if (length < key.limits?.saltLength) throw opensslError("1C8000AC", "Provider routines", "pss saltlen too small");
  return transform(key, padPss(key, digest, randomBytes(length), name, key.limits?.mgf1HashAlgorithm ?? name), true);
}

/** The block is made again and compared whole, so that no lax reading can let a forgery through. */
function verify(key, digest, name, signature, { padding, saltLength = key.limits?.saltLength ?? -2 }) {
  const isPss = usesPss(key, name, padding);
  if (signature.length !== byteLength(key.n) || toNumber(signature) >= key.n) return false;
  const block = transform(key, signature, false);
  if (!isPss) return block.equals(padDigest(key, digest, name));
  const [bits, maskName] = [bitLength(key.n) - 1, key.limits?.mgf1HashAlgorithm ?? name];
  const end = -digest.length - 1;
  const body = masked(block.subarray(-Math.ceil(bits / 8), end), block.subarray(end, -1), maskName);
  body[0] &= 255 >> (-bits & 7);
  const salt = body.subarray(body.findIndex(Boolean) + 1);
  const wanted = saltLength >= 0 ? saltLength : saltLength === -1 ? digest.length : salt.length;
  return salt.length === wanted && salt.length < body.length && block.equals(padPss(key, digest, salt, name, maskName));
}

module.exports = { HASH_IDENTIFIERS, decrypt, encrypt, generate, sign, verify };
