// Public and private key objects: how they are made, read and written.

const errors = require("internal/errors");
const check = require("internal/validate");
const { KeyObject, toBytes } = require("internal/crypto/base");
const { EDWARDS, curveName, newSecret } = require("internal/crypto/curves");
const der = require("internal/crypto/der");
const { hashName } = require("internal/crypto/hash");
const { STRUCTURES, fromJwk, isRsa, toJwk, withSecret } = require("internal/crypto/key_formats");
const { bitLength } = require("internal/crypto/numbers");
const pem = require("internal/crypto/pem");

const LABELS = {
  public: { pkcs1: "RSA PUBLIC KEY", spki: "PUBLIC KEY" },
  private: { pkcs1: "RSA PRIVATE KEY", pkcs8: "PRIVATE KEY", sec1: "EC PRIVATE KEY" },
};
/** The plain key within each key object. */
const inner = new WeakMap();

const isBinary = (value) => typeof value === "string" || ArrayBuffer.isView(value) || check.isAnyArrayBuffer(value);
const incompatible = (what, why) =>
  errors.coded(Error, "ERR_CRYPTO_INCOMPATIBLE_KEY_OPTIONS", `The selected key encoding ${what} ${why}.`);

/** Checks the options of an export, and gives a function that does it. */
function exporter(half, keyType, options, name = "options") {
  if (!check.isObject(options))
    throw name === "options" ? errors.invalidType(name, "object", options) : errors.invalidValue(name, options);
  const { format, type, cipher, passphrase } = options;
  if (format === "jwk" && half === "private" && passphrase !== undefined)
    throw incompatible("jwk", "does not support encryption");
  if (format === "jwk") return toJwk;
  if (format !== "pem" && format !== "der") throw errors.invalidValue(`${name}.format`, format);
  if (typeof type !== "string" || !Object.hasOwn(LABELS[half], type)) throw errors.invalidValue(`${name}.type`, type);
  const only = { pkcs1: "rsa", sec1: "ec" }[type];
  if (only && only !== keyType) throw incompatible(type, `can only be used for ${only.toUpperCase()} keys`);
  const isEncrypted = half === "private" && ((cipher ?? undefined) !== undefined || passphrase !== undefined);
  if (isEncrypted && typeof cipher !== "string") throw errors.invalidValue(`${name}.cipher`, cipher);
  if (isEncrypted && only && format === "der") throw incompatible(type, "does not support encryption");
  if (isEncrypted && !isBinary(passphrase)) throw errors.invalidValue(`${name}.passphrase`, passphrase);
  return (key) => {
    const label = LABELS[half][type];
    const bytes = STRUCTURES[label].write(key);
    if (!isEncrypted) return format === "der" ? bytes : pem.write(label, bytes);
    if (only) return pem.write(label, bytes, cipher, toBytes(passphrase));
    const sealed = pem.seal(bytes, cipher, passphrase);
    return format === "der" ? sealed : pem.write(`ENCRYPTED ${label}`, sealed);
  };
}

class AsymmetricKeyObject extends KeyObject {
  constructor(half, key) {
    super(half, key);
    const { type, curve, limits, n, e, point } = key;
    inner.set(this, half === "private" ? key : { type, curve, limits, n, e, point });
  }

  get asymmetricKeyType() {
    return inner.get(this).type;
  }

  get asymmetricKeyDetails() {
    const key = inner.get(this);
    if (isRsa(key)) return { modulusLength: bitLength(key.n), publicExponent: key.e, ...key.limits };
    return key.curve ? { namedCurve: key.curve } : {};
  }

  export(options) {
    return exporter(this.type, this.asymmetricKeyType, options)(inner.get(this));
  }
}

class PublicKeyObject extends AsymmetricKeyObject {}
class PrivateKeyObject extends AsymmetricKeyObject {}

const wrap = (half, key) => new (half === "public" ? PublicKeyObject : PrivateKeyObject)(half, key);

function fromDer(bytes, half, type, passphrase) {
  const item = der.read(bytes);
  const members = item.members(2);
  const isPublic = half === "public" && (type === "spki" || (type === "pkcs1" && members.length === 2));
  const label = LABELS[isPublic ? "public" : "private"][type];
  if (label === undefined) throw errors.invalidValue("options.type", type);
  if (type !== "pkcs8" || members[0].tag !== der.TAG.sequence) return STRUCTURES[label].read(item);
  if (passphrase === undefined)
    throw errors.coded(TypeError, "ERR_MISSING_PASSPHRASE", "Passphrase required for encrypted key");
  return STRUCTURES[label].read(der.read(pem.unseal(item, passphrase)));
}

/** The plain key in whatever a function is given for one. A private key will do for a public one. */
function keyFrom(given, half) {
  const options =
    isBinary(given) || !check.isObject(given) || /^(KeyObject|CryptoKey)$/.test(given[Symbol.toStringTag])
      ? { key: given }
      : given;
  const { key, format = "pem", type, encoding } = options;
  const object = key?.[Symbol.toStringTag] === "CryptoKey" ? KeyObject.from(key) : key;
  if (object instanceof KeyObject) {
    if (object.type === half || object.type === "private") return inner.get(object);
    const expected = half === "private" ? "private" : "private or public";
    throw errors.coded(
      TypeError,
      "ERR_CRYPTO_INVALID_KEY_OBJECT_TYPE",
      `Invalid key object type ${object.type}, expected ${expected}.`,
    );
  }
  if (format === "jwk") return fromJwk(key, half === "private");
  const bytes = toBytes(key, options === given ? "key.key" : "key", encoding);
  const passphrase =
    (options.passphrase ?? undefined) === undefined
      ? undefined
      : toBytes(options.passphrase, "key.passphrase", encoding);
  if (format === "der") return fromDer(bytes, half, type, passphrase);
  if (format !== "pem") throw errors.invalidValue("options.format", format);
  const wants = (label) => label in STRUCTURES && (half === "public" || label.includes("PRIVATE"));
  const [label, content] = pem.read(bytes.toString("latin1"), wants, passphrase);
  return STRUCTURES[label].read(der.read(content));
}

function pssLimits(options) {
  const [own, mask] = [
    ["hashAlgorithm", "hash"],
    ["mgf1HashAlgorithm", "mgf1Hash"],
  ].map(([name, old]) => {
    const value = options[name] === undefined ? options[old] : options[name];
    if (options[old] !== undefined && options[old] !== value) throw errors.invalidValue(`options.${old}`, options[old]);
    return value === undefined ? undefined : hashName(value, `options.${name}`);
  });
  if (options.saltLength !== undefined) check.validateInt32(options.saltLength, "options.saltLength", 0);
  if ((own ?? mask ?? options.saltLength) === undefined) return undefined;
  const hashAlgorithm = own ?? "sha1";
  const saltLength = options.saltLength ?? require("crypto").createHash(hashAlgorithm).digest().length;
  return { hashAlgorithm, mgf1HashAlgorithm: mask ?? hashAlgorithm, saltLength };
}

function generate(type, options) {
  if (Object.hasOwn(EDWARDS, type)) return withSecret({ type }, newSecret(type));
  if (type === "dsa" || type === "dh") throw errors.unavailable(`The key type ${type}`);
  if (!["ec", "rsa", "rsa-pss"].includes(type)) throw errors.invalidValue("type", type, "must be a supported key type");
  check.validateObject(options, "options");
  if (type === "ec") {
    check.validateString(options.namedCurve, "options.namedCurve");
    if (options.paramEncoding === "explicit") throw errors.unavailable("A key that spells out its curve");
    if ((options.paramEncoding ?? "named") !== "named")
      throw errors.invalidValue("options.paramEncoding", options.paramEncoding);
    const curve = curveName(options.namedCurve);
    return withSecret({ type, curve }, newSecret(curve));
  }
  const [bits, exponent] = [options.modulusLength, options.publicExponent ?? 65_537];
  check.validateUint32(bits, "options.modulusLength");
  check.validateUint32(exponent, "options.publicExponent");
  const limits = type === "rsa-pss" ? pssLimits(options) : undefined;
  return { type, limits, ...require("internal/crypto/rsa").generate(bits, exponent) };
}

function generateKeyPairSync(type, options) {
  check.validateString(type, "type");
  if (options !== undefined) check.validateObject(options, "options");
  const [publicForm, privateForm] = ["public", "private"].map((half) => {
    const encoding = options?.[`${half}KeyEncoding`] ?? undefined;
    const write = encoding === undefined ? undefined : exporter(half, type, encoding, `options.${half}KeyEncoding`);
    return (key) => (write ? write(inner.get(wrap(half, key))) : wrap(half, key));
  });
  const key = generate(type, options);
  return { publicKey: publicForm(key), privateKey: privateForm(key) };
}

module.exports = {
  createPrivateKey: (key) => wrap("private", keyFrom(key, "private")),
  createPublicKey: (key) => wrap("public", keyFrom(key, "public")),
  generateKeyPairSync,
  keyFrom,
  wrap,
};
