// Public and private keys as DER and JWK. A key is a plain object: an RSA key has the numbers of a JWK, and a key on a
// curve has `point` and perhaps `secret`.

const { Buffer } = require("buffer");
const errors = require("internal/errors");
const { CURVES, EDWARDS, curveName, publicPart, recode } = require("internal/crypto/curves");
const der = require("internal/crypto/der");
const { HASH_IDENTIFIERS } = require("internal/crypto/rsa");
const { bytesOf, toNumber } = require("internal/crypto/numbers");

const { identifier, integer, numbered, octets, sequence } = der;
const TYPES = {
  rsa: "1.2.840.113549.1.1.1",
  "rsa-pss": "1.2.840.113549.1.1.10",
  ec: "1.2.840.10045.2.1",
  x25519: "1.3.101.110",
  x448: "1.3.101.111",
  ed25519: "1.3.101.112",
  ed448: "1.3.101.113",
};
const MGF1 = "1.2.840.113549.1.1.8";
const CURVE_IDENTIFIERS = Object.fromEntries(Object.entries(CURVES).map(([name, curve]) => [name, curve.identifier]));
const RSA_PUBLIC = ["n", "e"];
const RSA_PRIVATE = [...RSA_PUBLIC, "d", "p", "q", "dp", "dq", "qi"];

const isRsa = ({ type }) => type.startsWith("rsa");
const numbersOf = (names, members) => Object.fromEntries(names.map((name, i) => [name, members[i].number]));

/** What an RSA-PSS key may be used with. Defaults are left out. */
function writeLimits({ hashAlgorithm, mgf1HashAlgorithm, saltLength }) {
  const hash = (name) => sequence(identifier(HASH_IDENTIFIERS[name]), der.NOTHING);
  return sequence(
    hashAlgorithm !== "sha1" && numbered(0, hash(hashAlgorithm)),
    mgf1HashAlgorithm !== "sha1" && numbered(1, sequence(identifier(MGF1), hash(mgf1HashAlgorithm))),
    saltLength !== 20 && numbered(2, integer(saltLength)),
  );
}

function readLimits(item) {
  const hash = (found) => (found ? found.members(1)[0].nameIn(HASH_IDENTIFIERS) : "sha1");
  const [hashAlgorithm, mgf1HashAlgorithm] = [item.numbered(0), item.numbered(1)?.members(2)[1]].map(hash);
  return { hashAlgorithm, mgf1HashAlgorithm, saltLength: Number(item.numbered(2)?.number ?? 20) };
}

function writeAlgorithm({ type, curve, limits }) {
  const parameters =
    type === "rsa" ? der.NOTHING : curve ? identifier(CURVE_IDENTIFIERS[curve]) : limits && writeLimits(limits);
  return sequence(identifier(TYPES[type]), parameters);
}

function readCurve(item) {
  const curve = item?.nameIn(CURVE_IDENTIFIERS);
  if (curve === undefined) throw errors.unavailable("The curve of this key");
  return curve;
}

function readAlgorithm(item) {
  const [kind, parameters] = item.members(1);
  const type = kind.nameIn(TYPES);
  if (type === undefined)
    throw kind.tag === der.TAG.identifier ? errors.unavailable("This type of key") : der.undecodable();
  return {
    type,
    ...(type === "ec" && { curve: readCurve(parameters) }),
    ...(type === "rsa-pss" && parameters && { limits: readLimits(parameters) }),
  };
}

const withSecret = (kind, secret) => ({ ...kind, secret, point: publicPart(kind.curve ?? kind.type, secret) });

function withPoint(kind, given) {
  const point = kind.curve ? recode(kind.curve, given) : given;
  if (point === undefined) throw der.undecodable();
  return { ...kind, point };
}

const sec1 = (key, namesCurve) =>
  sequence(
    integer(1),
    octets(key.secret),
    namesCurve && numbered(0, identifier(CURVE_IDENTIFIERS[key.curve])),
    numbered(1, der.bits(key.point)),
  );

/** Each structure, by the label of its PEM. */
const STRUCTURES = {
  "RSA PUBLIC KEY": {
    write: (key) => sequence(integer(key.n), integer(key.e)),
    read: (item) => ({ type: "rsa", ...numbersOf(RSA_PUBLIC, item.members(2)) }),
  },
  "RSA PRIVATE KEY": {
    write: (key) => sequence(integer(0), ...RSA_PRIVATE.map((name) => integer(key[name]))),
    read: (item) => ({ type: "rsa", ...numbersOf(RSA_PRIVATE, item.members(9).slice(1)) }),
  },
  "EC PRIVATE KEY": {
    write: (key) => sec1(key, true),
    read: (item, curve = readCurve(item.numbered(0))) =>
      withSecret({ type: "ec", curve }, bytesOf(toNumber(item.members(2)[1].octets), CURVES[curve].size)),
  },
  "PUBLIC KEY": {
    write: (key) =>
      sequence(writeAlgorithm(key), der.bits(isRsa(key) ? STRUCTURES["RSA PUBLIC KEY"].write(key) : key.point)),
    read(item) {
      const [algorithm, content] = item.members(2);
      const kind = readAlgorithm(algorithm);
      return isRsa(kind)
        ? { ...STRUCTURES["RSA PUBLIC KEY"].read(der.read(content.bits)), ...kind }
        : withPoint(kind, content.bits);
    },
  },
  "PRIVATE KEY": {
    write(key) {
      const inner = isRsa(key)
        ? STRUCTURES["RSA PRIVATE KEY"].write(key)
        : key.curve
          ? sec1(key, false)
          : octets(key.secret);
      return sequence(integer(0), writeAlgorithm(key), octets(inner));
    },
    read(item) {
      const [, algorithm, content] = item.members(3);
      const [kind, inner] = [readAlgorithm(algorithm), der.read(content.octets)];
      if (isRsa(kind)) return { ...STRUCTURES["RSA PRIVATE KEY"].read(inner), ...kind };
      return kind.curve ? STRUCTURES["EC PRIVATE KEY"].read(inner, kind.curve) : withSecret(kind, inner.octets);
    },
  },
  /** Only its key is taken. Nothing about the certificate is checked. */
  CERTIFICATE: {
    read(item) {
      const fields = item.members(3)[0].members(6);
      return STRUCTURES["PUBLIC KEY"].read(fields.at(fields[0].tag === der.TAG.numbered && fields.length > 6 ? 6 : 5));
    },
  },
};

function toJwk(key) {
  const text = (bytes) => bytes.toString("base64url");
  const secret = key.secret && { d: text(key.secret) };
  if (key.type === "rsa-pss")
    throw errors.coded(Error, "ERR_CRYPTO_JWK_UNSUPPORTED_KEY_TYPE", "Unsupported JWK Key Type.");
  if (key.type === "rsa")
    return {
      kty: "RSA",
      ...Object.fromEntries((key.d ? RSA_PRIVATE : RSA_PUBLIC).map((name) => [name, text(bytesOf(key[name]))])),
    };
  if (key.type !== "ec") return { crv: EDWARDS[key.type], ...secret, x: text(key.point), kty: "OKP" };
  const { jwk, size } = CURVES[key.curve];
  return {
    kty: "EC",
    x: text(key.point.subarray(1, 1 + size)),
    y: text(key.point.subarray(1 + size)),
    crv: jwk,
    ...secret,
  };
}

function fromJwk(jwk, isPrivate) {
  const check = require("internal/validate");
  const field = (name) => {
    check.validateString(jwk[name], `key.${name}`);
    return Buffer.from(jwk[name], "base64url");
  };
  check.validateObject(jwk, "key.key");
  check.validateOneOf(jwk.kty, "key.kty", ["RSA", "EC", "OKP"]);
  if (jwk.kty === "RSA")
    return {
      type: "rsa",
      ...Object.fromEntries((isPrivate ? RSA_PRIVATE : RSA_PUBLIC).map((name) => [name, toNumber(field(name))])),
    };
  check.validateOneOf(
    jwk.crv,
    "key.crv",
    jwk.kty === "EC" ? Object.values(CURVES).map((curve) => curve.jwk) : Object.values(EDWARDS),
  );
  const kind = jwk.kty === "EC" ? { type: "ec", curve: curveName(jwk.crv) } : { type: jwk.crv.toLowerCase() };
  if (isPrivate) return withSecret(kind, field("d"));
  return withPoint(kind, kind.curve ? Buffer.concat([Buffer.of(4), field("x"), field("y")]) : field("x"));
}

module.exports = { STRUCTURES, fromJwk, isRsa, toJwk, withPoint, withSecret };
