// Web Crypto, for the algorithms that `node:crypto` has here.

const node = require("crypto");
const { unavailable } = require("internal/errors");
const { Buffer } = require("buffer");
const { kSecret, toBytes } = require("internal/crypto/base");
const { expose } = require("internal/web/interface");

const NAMES = ["HMAC", "PBKDF2", "HKDF", "AES-GCM", "AES-CBC", "AES-CTR"];

const nameOf = (algorithm) => (algorithm.name ?? algorithm).toUpperCase();
const toArrayBuffer = (bytes) => new Uint8Array(bytes).buffer;

function supported(algorithm, names = NAMES) {
  if (!names.includes(nameOf(algorithm))) throw unavailable(`This use of the algorithm ${nameOf(algorithm)}`);
  return nameOf(algorithm);
}

class CryptoKey {
  type = "secret";

  constructor(secret, algorithm, extractable, usages) {
    const name = supported(algorithm);
    const details = name === "HMAC" ? { hash: { name: nameOf(algorithm.hash) } } : {};
    Object.assign(this, {
      extractable,
      algorithm: { name, ...details, ...(!name.includes("KDF") && { length: secret.length * 8 }) },
      usages,
    });
    require.define(this, { [kSecret]: secret });
  }
}
expose(CryptoKey, "type extractable algorithm usages");

function permit(key, ...usages) {
  if (usages.some((usage) => key.usages.includes(usage))) return key;
  throw new DOMException("The requested operation is not valid for the provided key", "InvalidAccessError");
}

const keyBits = (algorithm) => algorithm.length ?? (/384|512/.test(nameOf(algorithm.hash)) ? 1024 : 512);

function crypt(encrypts, algorithm, key, input) {
  const mode = supported(algorithm, NAMES.slice(3)).slice(4).toLowerCase();
  const authTagLength = mode === "gcm" ? (algorithm.tagLength ?? 128) / 8 : 0;
  const create = encrypts ? node.createCipheriv : node.createDecipheriv;
  const data = toBytes(input, "data");
  const end = encrypts ? data.length : data.length - authTagLength;
  if (end < 0) throw new DOMException("The provided data is too small.", "OperationError");
  try {
    const cipher = create(`aes-${key.algorithm.length}-${mode}`, key, algorithm.iv ?? algorithm.counter, {
      authTagLength: authTagLength || undefined,
    });
    if (algorithm.additionalData) cipher.setAAD(algorithm.additionalData);
    if (end < data.length) cipher.setAuthTag(data.subarray(end));
    const parts = [cipher.update(data.subarray(0, end)), cipher.final()];
    return toArrayBuffer(Buffer.concat(encrypts && mode === "gcm" ? [...parts, cipher.getAuthTag()] : parts));
  } catch {
    throw new DOMException("The operation failed for an operation-specific reason", "OperationError");
  }
}

function derive(algorithm, key, bits) {
  const { salt, iterations, info, hash } = algorithm;
  if (supported(algorithm, ["PBKDF2", "HKDF"]) === "HKDF")
    return Buffer.from(node.hkdfSync(nameOf(hash), key, salt, info, bits / 8));
  return node.pbkdf2Sync(key, salt, iterations, bits / 8, nameOf(hash));
}

const mac = (algorithm, key, data) =>
  supported(algorithm, ["HMAC"]) &&
  node.createHmac(key.algorithm.hash.name, key).update(toBytes(data, "data")).digest();

function secretFormat(format) {
  if (format !== "raw" && format !== "jwk") throw unavailable(`The key format ${format}`);
  return format;
}

const subtle = {
  digest: async (algorithm, data) =>
    toArrayBuffer(node.createHash(nameOf(algorithm)).update(toBytes(data, "data")).digest()),
  generateKey: async (algorithm, ...rest) =>
    supported(algorithm) && new CryptoKey(node.randomBytes(keyBits(algorithm) / 8), algorithm, ...rest),
  importKey: async (format, data, ...rest) =>
    new CryptoKey(
      Buffer.from(secretFormat(format) === "raw" ? toBytes(data, "keyData") : (data.k ?? ""), "base64url"),
      ...rest,
    ),
  async exportKey(format, key) {
    if (!key.extractable) throw new DOMException("key is not extractable", "InvalidAccessError");
    if (secretFormat(format) === "raw") return toArrayBuffer(key[kSecret]);
    return { key_ops: key.usages, ext: true, kty: "oct", k: key[kSecret].toString("base64url") };
  },
  sign: async (algorithm, key, data) => toArrayBuffer(mac(algorithm, permit(key, "sign"), data)),
  verify: async (algorithm, key, signature, data) =>
    mac(algorithm, permit(key, "verify"), data).equals(toBytes(signature, "signature")),
  encrypt: async (algorithm, key, data) => crypt(true, algorithm, permit(key, "encrypt"), data),
  decrypt: async (algorithm, key, data) => crypt(false, algorithm, permit(key, "decrypt"), data),
  deriveBits: async (algorithm, key, bits) => toArrayBuffer(derive(algorithm, permit(key, "deriveBits"), bits)),
  deriveKey: async (algorithm, key, kind, ...rest) =>
    new CryptoKey(derive(algorithm, permit(key, "deriveKey"), keyBits(kind)), kind, ...rest),
};

module.exports = { CryptoKey, crypto: { subtle, getRandomValues: node.getRandomValues, randomUUID: node.randomUUID } };
