// Public-key cryptography, against the host's OpenSSL: what one side makes, the other must accept.
import assert from "node:assert/strict";
import crypto from "node:crypto";
import { describe, it } from "node:test";
import { createSandbox } from "sunaba";

/** Runs a function in the sandbox. It gets `crypto` and the input, which crosses as JSON as its result does. */
async function inside(work, input) {
  const box = await createSandbox({ javascript: true, limits: { timeoutMs: 120_000 } });
  const call = `Promise.resolve((${work})(require("crypto"), ${JSON.stringify(input)})).then((result) => console.log(JSON.stringify(result)))`;
  const { stdout, stderr, exitCode } = await box.exec("node", { stdin: call });
  await box.close();
  assert.equal(exitCode, 0, stderr);
  return JSON.parse(stdout);
}

const KINDS = {
  rsa: ["rsa", { modulusLength: 1025 }, "sha256"],
  "rsa with PSS": ["rsa", { modulusLength: 1025 }, "sha256", { padding: 6 }],
  "rsa-pss": [
    "rsa-pss",
    { modulusLength: 1024, hashAlgorithm: "sha256", mgf1HashAlgorithm: "sha1", saltLength: 8 },
    "sha256",
  ],
  "P-256": ["ec", { namedCurve: "P-256" }, "sha512"],
  "P-521": ["ec", { namedCurve: "P-521" }, "sha256", { dsaEncoding: "ieee-p1363" }],
  ed25519: ["ed25519", {}, null],
};

/** Makes a pair, and signs with it. */
function produce(crypto, [type, options, hash, how]) {
  const privateKeyEncoding = { type: "pkcs8", format: "pem", cipher: "aes-256-cbc", passphrase: "茶" };
  const pair = crypto.generateKeyPairSync(type, {
    ...options,
    publicKeyEncoding: { type: "spki", format: "pem" },
    privateKeyEncoding,
  });
  const signature = crypto.sign(hash, Buffer.from("text"), { key: pair.privateKey, passphrase: "茶", ...how });
  return { ...pair, hash, how, signature: signature.toString("hex") };
}

/** Checks the signature, and copies with one bit changed, and gives the keys in other forms. */
function examine(crypto, { publicKey, privateKey, hash, how, signature }) {
  const holds = (text, flipped) => {
    const bytes = Buffer.from(signature, "hex");
    if (flipped !== undefined) bytes[flipped] ^= 1;
    return crypto.verify(hash, Buffer.from(text), { key: publicKey, ...how }, bytes);
  };
  const key = crypto.createPrivateKey({ key: privateKey, passphrase: "茶" });
  return {
    verdicts: [
      holds("text"),
      holds("test"),
      holds("text", 0),
      holds("text", 40),
      holds("text", signature.length / 2 - 1),
    ],
    forms: [
      key.export({ type: "pkcs8", format: "pem" }),
      crypto.createPublicKey(key).export({ type: "spki", format: "pem" }),
    ],
    jwk: key.asymmetricKeyType === "rsa-pss" ? null : key.export({ format: "jwk" }),
  };
}

describe("public keys", () => {
  for (const [name, kind] of Object.entries(KINDS)) {
    it(`exchanges keys and signatures: ${name}`, async () => {
      for (const made of [produce(crypto, kind), await inside(produce, kind)]) {
        const expected = examine(crypto, made);
        assert.deepEqual(expected.verdicts, [true, false, false, false, false]);
        assert.deepEqual(await inside(examine, made), expected);
      }
    });
  }

  it("decrypts what OpenSSL encrypts, and the reverse", async () => {
    const privateKeyEncoding = { type: "pkcs1", format: "pem", cipher: "aes-192-cbc", passphrase: "p" };
    const { privateKey } = crypto.generateKeyPairSync("rsa", { modulusLength: 1024, privateKeyEncoding });
    const key = { key: privateKey, passphrase: "p", oaepHash: "sha256" };
    const echo = (crypto, { key, sealed }) =>
      crypto.publicEncrypt(key, crypto.privateDecrypt(key, Buffer.from(sealed)));
    const echoed = await inside(echo, { key, sealed: crypto.publicEncrypt(key, Buffer.from("secret")) });
    assert.equal(crypto.privateDecrypt(key, Buffer.from(echoed)).toString(), "secret");
  });

  it("agrees on a secret over a curve and over a prime", async () => {
    for (const [create, name] of [
      ["createECDH", "secp256k1"],
      ["getDiffieHellman", "modp14"],
    ]) {
      const ours = crypto[create](name);
      const answer = (crypto, [create, name, other]) => {
        const theirs = crypto[create](name);
        return [theirs.generateKeys("hex"), theirs.computeSecret(other, "hex", "hex")];
      };
      const [other, secret] = await inside(answer, [create, name, ours.generateKeys("hex")]);
      assert.equal(ours.computeSecret(other, "hex", "hex"), secret);
    }
  });

  it("signs through Web Crypto", async () => {
    const { jwk, signature } = await inside(async ({ subtle }) => {
      const pair = await subtle.generateKey({ name: "ECDSA", namedCurve: "P-256" }, false, ["sign", "verify"]);
      const signature = await subtle.sign({ name: "ECDSA", hash: "SHA-256" }, pair.privateKey, Buffer.from("text"));
      return { jwk: await subtle.exportKey("jwk", pair.publicKey), signature: Buffer.from(signature) };
    });
    const key = { key: jwk, format: "jwk", dsaEncoding: "ieee-p1363" };
    assert.ok(crypto.verify("sha256", Buffer.from("text"), key, Buffer.from(signature)));
  });
});
