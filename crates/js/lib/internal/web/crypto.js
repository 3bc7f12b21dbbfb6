// Web Crypto, over `node:crypto`.

const node = require("crypto");
const { unavailable } = require("internal/errors");
const { Buffer } = require("buffer");
const { kKeyObject, toBytes } = require("internal/crypto/base");
const { expose } = require("internal/web/interface");

/** Each algorithm, and the type of its keys in `node:crypto`. */
const KEY_TYPES = {
  ...Object.fromEntries(["HMAC", "PBKDF2", "HKDF", "AES-GCM", "AES-CBC", "AES-CTR"].map((name) => [name, "secret"])),
  ...Object.fromEntries(["RSASSA-PKCS1-v1_5", "RSA-PSS", "RSA-OAEP"].map((name) => [name, "rsa"])),
  ...Object.fromEntries(["Ed25519", "Ed448", "X25519", "X448"].map((name) => [name, name.toLowerCase()])),
  ECDSA: "ec",
  ECDH: "ec",
};
const PUBLIC_USAGES = ["verify", "encrypt", "wrapKey"];

const upperName = (algorithm) => (algorithm.name ?? algorithm).toUpperCase();
const toArrayBuffer = (bytes) => new Uint8Array(bytes).buffer;

/** The standard's spelling of an algorithm's name. */
function nameOf(algorithm) {
  const name = Object.keys(KEY_TYPES).find((known) => known.toUpperCase() === upperName(algorithm));
  if (name === undefined) throw unavailable(`The algorithm ${upperName(algorithm)}`);
  return name;
}

function detailsOf(object, name) {
  if (object.type === "secret") return name.includes("KDF") ? {} : { length: object.symmetricKeySize * 8 };
  const { modulusLength, publicExponent, namedCurve } = object.asymmetricKeyDetails;
  if (namedCurve) return { namedCurve: require("internal/crypto/curves").CURVES[namedCurve].jwk };
  return (
    modulusLength && {
      modulusLength,
      publicExponent: new Uint8Array(require("internal/crypto/numbers").bytesOf(publicExponent)),
    }
  );
}

class CryptoKey {
  constructor(object, given, extractable, usages) {
    const name = nameOf(given);
    const algorithm = {
      name,
      ...(given.hash && { hash: { name: upperName(given.hash) } }),
      ...detailsOf(object, name),
    };
    if ((object.asymmetricKeyType ?? "secret") !== KEY_TYPES[name] || algorithm.namedCurve !== given.namedCurve) {
      throw new DOMException("Invalid key type", "DataError");
    }
    Object.assign(this, { type: object.type, extractable, algorithm, usages });
    require.define(this, { [kKeyObject]: object });
  }
}
expose(CryptoKey, "type extractable algorithm usages");

function permit(key, algorithm, usage) {
  if (key.usages.includes(usage) && key.algorithm.name === nameOf(algorithm)) return key;
  throw new DOMException("The requested operation is not valid for the provided key", "InvalidAccessError");
}

const keyBits = (algorithm) => algorithm.length ?? (/384|512/.test(upperName(algorithm.hash)) ? 1024 : 512);

function withAes(encrypts, algorithm, key, data) {
  const mode = key.algorithm.name.slice("AES-".length).toLowerCase();
  const authTagLength = mode === "gcm" ? (algorithm.tagLength ?? 128) / 8 : undefined;
  const create = encrypts ? node.createCipheriv : node.createDecipheriv;
  const end = encrypts ? data.length : data.length - (authTagLength ?? 0);
  if (end < 0) throw new DOMException("The provided data is too small.", "OperationError");
  const cipher = create(`aes-${key.algorithm.length}-${mode}`, key, algorithm.iv ?? algorithm.counter, {
    authTagLength,
  });
  if (algorithm.additionalData) cipher.setAAD(algorithm.additionalData);
  if (end < data.length) cipher.setAuthTag(data.subarray(end));
  const parts = [cipher.update(data.subarray(0, end)), cipher.final()];
  return Buffer.concat(encrypts && mode === "gcm" ? [...parts, cipher.getAuthTag()] : parts);
}

function crypt(encrypts, algorithm, key, input) {
  const data = toBytes(input, "data");
  try {
    if (key.type === "secret") return toArrayBuffer(withAes(encrypts, algorithm, key, data));
    const options = { key, oaepHash: key.algorithm.hash.name, oaepLabel: algorithm.label };
    return toArrayBuffer((encrypts ? node.publicEncrypt : node.privateDecrypt)(options, data));
  } catch (error) {
    if (error instanceof DOMException) throw error;
    throw new DOMException("The operation failed for an operation-specific reason", "OperationError");
  }
}

function derive(algorithm, key, bits) {
  const { salt, iterations, info, hash } = algorithm;
  if (key.algorithm.name === "HKDF") return Buffer.from(node.hkdfSync(upperName(hash), key, salt, info, bits / 8));
  if (key.algorithm.name === "PBKDF2") return node.pbkdf2Sync(key, salt, iterations, bits / 8, upperName(hash));
  const shared = node.diffieHellman({ privateKey: key[kKeyObject], publicKey: algorithm.public[kKeyObject] });
  if (bits > shared.length * 8) throw new DOMException("derived bit length is too small", "OperationError");
  return shared.subarray(0, Math.ceil((bits ?? Infinity) / 8));
}

const mac = (key, data) => node.createHmac(key.algorithm.hash.name, key).update(toBytes(data, "data")).digest();

/** The first three arguments of `crypto.sign` and `crypto.verify`. */
function signing(algorithm, key, data) {
  const hash = key.algorithm.name === "ECDSA" ? algorithm.hash : key.algorithm.hash;
  const pss = key.algorithm.name === "RSA-PSS" && {
    padding: node.constants.RSA_PKCS1_PSS_PADDING,
    saltLength: algorithm.saltLength,
  };
  return [hash && upperName(hash), data, { key, dsaEncoding: "ieee-p1363", ...pss }];
}

function generateKey(algorithm, extractable, usages) {
  const type = KEY_TYPES[nameOf(algorithm)];
  if (type === "secret")
    return new CryptoKey(
      node.createSecretKey(node.randomBytes(keyBits(algorithm) / 8)),
      algorithm,
      extractable,
      usages,
    );
  const publicExponent = algorithm.publicExponent?.reduce((sum, byte) => sum * 256 + byte);
  const { publicKey, privateKey } = node.generateKeyPairSync(type, {
    ...Object(algorithm),
    hash: undefined,
    publicExponent,
  });
  const { true: open = [], false: closed = [] } = Object.groupBy(usages, (usage) => PUBLIC_USAGES.includes(usage));
  return {
    publicKey: new CryptoKey(publicKey, algorithm, true, open),
    privateKey: new CryptoKey(privateKey, algorithm, extractable, closed),
  };
}

function keyObjectOf(format, key, algorithm) {
  const type = KEY_TYPES[nameOf(algorithm)];
  if (type === "secret" && (format === "raw" || format === "jwk"))
    return node.createSecretKey(format === "raw" ? key : key.k, "base64url");
  if (format === "jwk") return (key.d ? node.createPrivateKey : node.createPublicKey)({ key, format });
  if (format !== "raw")
    return (format === "pkcs8" ? node.createPrivateKey : node.createPublicKey)({ key, format: "der", type: format });
  const curve = type === "ec" ? require("internal/crypto/curves").curveName(algorithm.namedCurve) : undefined;
  const point = require("internal/crypto/key_formats").withPoint({ type, curve }, Buffer.from(toBytes(key, "keyData")));
  return require("internal/crypto/keys").wrap("public", point);
}

function exportKey(format, key) {
  const object = key[kKeyObject];
  if (!key.extractable) throw new DOMException("key is not extractable", "InvalidAccessError");
  if (format === "jwk") return { key_ops: key.usages, ext: true, ...object.export({ format }) };
  if (format !== "raw") return toArrayBuffer(object.export({ format: "der", type: format }));
  const bytes =
    key.type === "secret"
      ? object.export()
      : key.type === "public" && require("internal/crypto/keys").keyFrom(object, "public").point;
  if (!bytes)
    throw new DOMException(`Unable to export a raw ${key.algorithm.name} ${key.type} key`, "InvalidAccessError");
  return toArrayBuffer(bytes);
}

const subtle = {
  digest: async (algorithm, data) =>
    toArrayBuffer(node.createHash(upperName(algorithm)).update(toBytes(data, "data")).digest()),
  generateKey: async (...args) => generateKey(...args),
  importKey: async (format, data, algorithm, ...rest) =>
    new CryptoKey(keyObjectOf(format, data, algorithm), algorithm, ...rest),
  exportKey: async (format, key) => exportKey(format, key),
  async sign(algorithm, key, data) {
    permit(key, algorithm, "sign");
    return toArrayBuffer(key.type === "secret" ? mac(key, data) : node.sign(...signing(algorithm, key, data)));
  },
  async verify(algorithm, key, signature, data) {
    const claim = toBytes(signature, "signature");
    permit(key, algorithm, "verify");
    return key.type === "secret" ? mac(key, data).equals(claim) : node.verify(...signing(algorithm, key, data), claim);
  },
  encrypt: async (algorithm, key, data) => crypt(true, algorithm, permit(key, algorithm, "encrypt"), data),
  decrypt: async (algorithm, key, data) => crypt(false, algorithm, permit(key, algorithm, "decrypt"), data),
  deriveBits: async (algorithm, key, bits) =>
    toArrayBuffer(derive(algorithm, permit(key, algorithm, "deriveBits"), bits)),
  deriveKey: async (algorithm, key, kind, ...rest) =>
    new CryptoKey(
      node.createSecretKey(derive(algorithm, permit(key, algorithm, "deriveKey"), keyBits(kind))),
      kind,
      ...rest,
    ),
};

module.exports = { CryptoKey, crypto: { subtle, getRandomValues: node.getRandomValues, randomUUID: node.randomUUID } };
