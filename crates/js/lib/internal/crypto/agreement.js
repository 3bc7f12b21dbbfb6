// Diffie and Hellman's key agreement, over curves and over primes.

const { Buffer } = require("buffer");
const errors = require("internal/errors");
const check = require("internal/validate");
const { KeyObject, callable, opensslError, present, toBytes } = require("internal/crypto/base");
const curves = require("internal/crypto/curves");
const {
  bitLength,
  byteLength,
  bytesOf,
  isPrime,
  power,
  randomNumber,
  randomPrime,
  toNumber,
} = require("internal/crypto/numbers");

function pointAs(curve, point, encoding, format = "uncompressed") {
  if (!["compressed", "uncompressed", "hybrid"].includes(format))
    throw errors.coded(TypeError, "ERR_CRYPTO_ECDH_INVALID_FORMAT", `Invalid ECDH format: ${format}`);
  const bytes = curves.recode(curve, point, format === "compressed");
  if (bytes === undefined)
    throw errors.coded(Error, "ERR_CRYPTO_OPERATION_FAILED", "Failed to convert Buffer to EC_POINT");
  if (format === "hybrid") bytes[0] = 6 + (bytes.at(-1) & 1);
  return present(bytes, encoding);
}

/** The hybrid form is the uncompressed one with another first byte. */
function pointFrom(given, encoding) {
  const point = Buffer.from(toBytes(given, "key", encoding));
  if (point[0] === 6 || point[0] === 7) point[0] = 4;
  return point;
}

class ECDH {
  #curve;
  #secret;

  constructor(curve) {
    check.validateString(curve, "curve");
    this.#curve = curves.curveName(curve);
  }

  static convertKey(key, curve, inputEncoding, outputEncoding, format) {
    check.validateString(curve, "curve");
    const point = pointFrom(key, inputEncoding);
    return pointAs(curves.curveName(curve), point, outputEncoding, format);
  }

  #own(half) {
    if (this.#secret === undefined)
      throw errors.coded(Error, "ERR_CRYPTO_OPERATION_FAILED", `Failed to get ECDH ${half} key`);
    return this.#secret;
  }

  generateKeys(encoding, format) {
    this.#secret = curves.newSecret(this.#curve);
    return this.getPublicKey(encoding, format);
  }

  getPublicKey(encoding, format) {
    return pointAs(this.#curve, curves.publicPart(this.#curve, this.#own("public")), encoding, format);
  }

  getPrivateKey(encoding) {
    return present(bytesOf(toNumber(this.#own("private"))), encoding);
  }

  setPrivateKey(key, encoding) {
    const secret = bytesOf(toNumber(toBytes(key, "key", encoding)), curves.CURVES[this.#curve].size);
    if (!curves.arithmetic(this.#curve).utils.isValidSecretKey(secret)) {
      throw errors.coded(RangeError, "ERR_CRYPTO_INVALID_KEYTYPE", "Private key is not valid for specified curve.");
    }
    this.#secret = secret;
    return this;
  }

  computeSecret(key, inputEncoding, outputEncoding) {
    const point = curves.recode(this.#curve, pointFrom(key, inputEncoding));
    if (point === undefined)
      throw errors.coded(Error, "ERR_CRYPTO_ECDH_INVALID_PUBLIC_KEY", "Public key is not valid for specified curve");
    return present(curves.sharedSecret(this.#curve, this.#own("private"), point), outputEncoding);
  }
}

/** The groups of RFC 2409 and RFC 3526: their bits, and what is added to the digits of pi to make a prime. */
const GROUPS = {
  modp1: [768n, 149_686n],
  modp2: [1024n, 129_093n],
  modp5: [1536n, 741_804n],
  modp14: [2048n, 124_476n],
  modp15: [3072n, 1_690_314n],
  modp16: [4096n, 240_904n],
  modp17: [6144n, 929_484n],
  modp18: [8192n, 4_743_158n],
};

function groupPrime([bits, offset]) {
  // Machin's formula, with 64 bits to spare.
  const arctangentOfInverse = (x) => {
    let sum = 0n;
    for (let term = (1n << (bits - 66n)) / x, n = 1n; term !== 0n; term /= -x * x, n += 2n) sum += term / n;
    return sum;
  };
  const pi = (16n * arctangentOfInverse(5n) - 4n * arctangentOfInverse(239n)) >> 64n;
  return (1n << bits) - (1n << (bits - 64n)) - 1n + ((pi + offset) << 64n);
}

const kNumbers = Symbol("numbers");

class Agreement {
  constructor(prime, generator) {
    require.define(this, { [kNumbers]: { prime, generator } });
  }

  /** OpenSSL's flags: 1 if the modulus is not a prime, 2 if not a safe one, and 128 if it is too small. */
  get verifyError() {
    const { prime } = this[kNumbers];
    return (isPrime(prime, 8) ? Number(!isPrime(prime / 2n, 8)) * 2 : 1) | (bitLength(prime) < 512 ? 128 : 0);
  }

  #get(name, encoding) {
    const number = this[kNumbers][name];
    if (number === undefined)
      throw errors.coded(Error, "ERR_CRYPTO_INVALID_STATE", `No ${name} key - did you forget to generate one?`);
    return present(bytesOf(number), encoding);
  }

  generateKeys(encoding) {
    const numbers = this[kNumbers];
    numbers.private ??= 2n + randomNumber(Math.min(512, bitLength(numbers.prime) - 2));
    numbers.public = power(numbers.generator, numbers.private, numbers.prime);
    return this.getPublicKey(encoding);
  }

  computeSecret(key, inputEncoding, outputEncoding) {
    const [{ prime }, other] = [this[kNumbers], toNumber(toBytes(key, "key", inputEncoding))];
    if (other < 2n || other > prime - 2n)
      throw errors.coded(
        RangeError,
        "ERR_CRYPTO_INVALID_KEYLEN",
        `Supplied key is too ${other < 2n ? "small" : "large"}`,
      );
    return present(bytesOf(power(other, toNumber(this.getPrivateKey()), prime), byteLength(prime)), outputEncoding);
  }

  getPrime(encoding) {
    return this.#get("prime", encoding);
  }

  getGenerator(encoding) {
    return this.#get("generator", encoding);
  }

  getPublicKey(encoding) {
    return this.#get("public", encoding);
  }

  getPrivateKey(encoding) {
    return this.#get("private", encoding);
  }
}

class DiffieHellmanGroup extends Agreement {
  constructor(name) {
    if (!Object.hasOwn(GROUPS, name)) throw errors.coded(Error, "ERR_CRYPTO_UNKNOWN_DH_GROUP", "Unknown DH group");
    super(groupPrime(GROUPS[name]), 2n);
  }
}

function newPrime(bits) {
  check.validateInt32(bits, "sizeOrKey");
  if (bits < 512) throw opensslError("0280007E", "Diffie-Hellman routines", "modulus too small", "DH_");
  return randomPrime(bits, { safe: true, add: 24n, rem: 23n });
}

class DiffieHellman extends Agreement {
  constructor(prime, ...rest) {
    const [encoding, given, generatorEncoding] =
      !rest[0] || Buffer.isEncoding(rest[0]) || rest[0] === "buffer" ? rest : [undefined, ...rest];
    for (const [name, value] of Object.entries({ sizeOrKey: prime, generator: given || 2 })) {
      if (/number|string/.test(typeof value) || ArrayBuffer.isView(value) || check.isAnyArrayBuffer(value)) continue;
      throw errors.invalidType(name, ["number", "string", "ArrayBuffer", "Buffer", "TypedArray", "DataView"], value);
    }
    if (typeof given === "number") check.validateInt32(given, "generator");
    const generator =
      typeof given === "number" || !given
        ? BigInt(given || 2)
        : toNumber(toBytes(given, "generator", generatorEncoding));
    if (generator < 2n) throw opensslError("02800072", "Diffie-Hellman routines", "bad generator", "DH_");
    super(
      typeof prime === "number" ? newPrime(prime) : toNumber(toBytes(prime, "sizeOrKey", encoding || undefined)),
      generator,
    );
  }

  setPublicKey(key, encoding) {
    this[kNumbers].public = toNumber(toBytes(key, "key", encoding));
    return this;
  }

  setPrivateKey(key, encoding) {
    this[kNumbers].private = toNumber(toBytes(key, "key", encoding));
    return this;
  }
}

function diffieHellman(options) {
  check.validateObject(options, "options");
  const [own, other] = ["private", "public"].map((half) => {
    const key = options[`${half}Key`];
    if (!(key instanceof KeyObject)) throw errors.invalidValue(`options.${half}Key`, key);
    return require("internal/crypto/keys").keyFrom(key, half);
  });
  if (own.type === other.type && own.curve === other.curve && /^(ec|x)/.test(own.type)) {
    return curves.sharedSecret(own.curve ?? own.type, own.secret, other.point);
  }
  throw errors.coded(
    Error,
    "ERR_CRYPTO_INCOMPATIBLE_KEY",
    `Incompatible key types for Diffie-Hellman: ${own.type} and ${other.type}`,
  );
}

module.exports = {
  DiffieHellman: callable(DiffieHellman),
  DiffieHellmanGroup: callable(DiffieHellmanGroup),
  ECDH: callable(ECDH),
  createDiffieHellman: (...args) => new DiffieHellman(...args),
  createDiffieHellmanGroup: (name) => new DiffieHellmanGroup(name),
  createECDH: (curve) => new ECDH(curve),
  diffieHellman,
  getCurves: () => Object.keys(curves.CURVES),
  getDiffieHellman: (name) => new DiffieHellmanGroup(name),
};
