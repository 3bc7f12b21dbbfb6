// PEM, and the two ways in which a private key is kept under a passphrase.

const { Buffer } = require("buffer");
const crypto = require("crypto");
const errors = require("internal/errors");
const { opensslError } = require("internal/crypto/base");
const der = require("internal/crypto/der");

const { identifier, octets, sequence } = der;
const SCHEMES = { pbes2: "1.2.840.113549.1.5.13" };
const DERIVATIONS = { pbkdf2: "1.2.840.113549.1.5.12" };
const MACS = {
  sha1: "1.2.840.113549.2.7",
  sha256: "1.2.840.113549.2.9",
  sha384: "1.2.840.113549.2.10",
  sha512: "1.2.840.113549.2.11",
};
const CIPHERS = {
  "aes-128-cbc": "2.16.840.1.101.3.4.1.2",
  "aes-192-cbc": "2.16.840.1.101.3.4.1.22",
  "aes-256-cbc": "2.16.840.1.101.3.4.1.42",
};
/** OpenSSL's default. */
const ROUNDS = 2048;

function cipherInfo(name = "of this key") {
  const info = crypto.getCipherInfo(name);
  if (info?.name in CIPHERS) return info;
  if (info !== undefined || /^(des|of )/i.test(name)) throw errors.unavailable(`For keys, the cipher ${name}`);
  throw errors.coded(Error, "ERR_CRYPTO_UNKNOWN_CIPHER", "Unknown cipher");
}

const through = (cipher, bytes) => Buffer.concat([cipher.update(bytes), cipher.final()]);

/** PKCS #8 with PBES2. */
function seal(bytes, cipher, passphrase) {
  const [{ name, keyLength }, salt, iv] = [cipherInfo(cipher), crypto.randomBytes(8), crypto.randomBytes(16)];
  const secret = crypto.pbkdf2Sync(passphrase, salt, ROUNDS, keyLength, "sha256");
  const derivation = sequence(
    identifier(DERIVATIONS.pbkdf2),
    sequence(octets(salt), der.integer(ROUNDS), sequence(identifier(MACS.sha256), der.NOTHING)),
  );
  const scheme = sequence(
    identifier(SCHEMES.pbes2),
    sequence(derivation, sequence(identifier(CIPHERS[name]), octets(iv))),
  );
  return sequence(scheme, octets(through(crypto.createCipheriv(name, secret, iv), bytes)));
}

function unseal(item, passphrase) {
  const [scheme, content] = item.members(2);
  const [kind, parameters] = scheme.members(2);
  if (!kind.nameIn(SCHEMES)) throw errors.unavailable("The encryption of this key");
  const [[derivation, settings], [cipher, iv]] = parameters.members(2).map((part) => part.members(2));
  if (!derivation.nameIn(DERIVATIONS)) throw errors.unavailable("The encryption of this key");
  const [salt, rounds, ...rest] = settings.members(2);
  const mac =
    rest
      .find(({ tag }) => tag === der.TAG.sequence)
      ?.members(1)[0]
      .nameIn(MACS) ?? "sha1";
  const { name, keyLength } = cipherInfo(cipher.nameIn(CIPHERS));
  const secret = crypto.pbkdf2Sync(passphrase, salt.octets, Number(rounds.number), keyLength, mac);
  return through(crypto.createDecipheriv(name, secret, iv.octets), content.octets);
}

/** The older way, which the headers of a PEM announce. */
function legacyCipher(create, cipher, passphrase, iv) {
  const { name, keyLength } = cipherInfo(cipher);
  const block = (before) =>
    crypto.createHash("md5").update(before).update(passphrase).update(iv.subarray(0, 8)).digest();
  return create(name, Buffer.concat([block(""), block(block(""))], keyLength), iv);
}

function write(label, bytes, cipher, passphrase) {
  const iv = crypto.randomBytes(16);
  const headers = cipher
    ? `Proc-Type: 4,ENCRYPTED\nDEK-Info: ${`${cipherInfo(cipher).name},${iv.toString("hex")}`.toUpperCase()}\n\n`
    : "";
  const body = cipher ? through(legacyCipher(crypto.createCipheriv, cipher, passphrase, iv), bytes) : bytes;
  return `-----BEGIN ${label}-----\n${headers}${body.toString("base64").replace(/.{1,64}/g, "$&\n")}-----END ${label}-----\n`;
}

/** The label and bytes of the first block that is wanted, decrypted. @param {(label: string) => boolean} wants */
function read(text, wants, passphrase) {
  const blocks = [...text.matchAll(/-----BEGIN (ENCRYPTED )?([A-Z ]+)-----([\s\S]*?)-----END/g)];
  const [, isSealed, label, body] = blocks.find((block) => wants(block[2])) ?? [];
  if (label === undefined) throw der.undecodable();
  const [, cipher, iv] = /^DEK-Info: ([^,]+),(\w+)/m.exec(body) ?? [];
  const bytes = Buffer.from(body.replace(/^.*:.*$/gm, ""), "base64");
  if (!isSealed && !cipher) return [label, bytes];
  if (passphrase === undefined)
    throw opensslError("07880109", "common libcrypto routines", "interrupted or cancelled", "CRYPTO_");
  if (isSealed) return [label, unseal(der.read(bytes), passphrase)];
  return [label, through(legacyCipher(crypto.createDecipheriv, cipher, passphrase, Buffer.from(iv, "hex")), bytes)];
}

module.exports = { read, seal, unseal, write };
