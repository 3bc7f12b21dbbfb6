// Large numbers: their bytes, and primes.

const { Buffer } = require("buffer");
const errors = require("internal/errors");
const check = require("internal/validate");
const { randomBytes } = require("internal/crypto/random");

const toNumber = (bytes) => BigInt(`0x0${Buffer._coerce(bytes).toString("hex")}`);
const bitLength = (number) => (number === 0n ? 0 : number.toString(2).length);
const byteLength = (number) => Math.ceil(bitLength(number) / 8);
const bytesOf = (number, length = byteLength(number)) =>
  Buffer.from(number.toString(16).padStart(length * 2, "0"), "hex");
const randomNumber = (bits) => BigInt.asUintN(bits, toNumber(randomBytes(Math.ceil(bits / 8))));

function power(base, exponent, modulus) {
  const table = [1n];
  while (table.length < 16) table.push((table.at(-1) * base) % modulus);
  let result = 1n;
  for (const digit of exponent.toString(16)) {
    for (let i = 0; i < 4; i++) result = (result * result) % modulus;
    result = (result * table[Number.parseInt(digit, 16)]) % modulus;
  }
  return result;
}

/** Gives undefined if there is none. */
function inverse(number, modulus) {
  let [a, b, x, y] = [number % modulus, modulus, 1n, 0n];
  while (b !== 0n) [a, b, x, y] = [b, a % b, y, x - (a / b) * y];
  return a === 1n ? (x + modulus) % modulus : undefined;
}

const SMALL_PRIMES = [2];
for (let n = 3; n < 4000; n += 2) if (SMALL_PRIMES.slice(0, 18).every((prime) => n % prime !== 0)) SMALL_PRIMES.push(n);
const DIVISORS = SMALL_PRIMES.map(BigInt);

const hasSmallDivisor = (number) => DIVISORS.some((prime) => number % prime === 0n && number !== prime);

/** Miller and Rabin's test. */
function isPrime(number, rounds = 64) {
  if (number < 2n || hasSmallDivisor(number)) return false;
  if (number <= DIVISORS.at(-1)) return true;
  let [odd, halvings] = [number - 1n, 0];
  for (; odd % 2n === 0n; halvings++) odd /= 2n;
  for (let round = 0; round < rounds; round++) {
    let x = power(2n + (randomNumber(bitLength(number) + 64) % (number - 3n)), odd, number);
    if (x === 1n) continue;
    for (let i = 1; i < halvings && x !== number - 1n; i++) x = (x * x) % number;
    if (x !== number - 1n) return false;
  }
  return true;
}

/** The top two bits are set, so that the product of two has all their bits. A safe prime is twice a prime and one. */
function randomPrime(bits, { safe = false, add, rem = safe ? 3n : 1n } = {}) {
  // A number that was drawn at random needs far fewer rounds than one that an adversary chose.
  const rounds = bits >= 512 ? 7 : 40;
  for (;;) {
    const drawn = randomNumber(bits) | (3n << BigInt(bits - 2));
    const candidate = add === undefined ? drawn | 1n : drawn - (drawn % add) + rem;
    if (bitLength(candidate) !== bits || (safe && hasSmallDivisor(candidate / 2n))) continue;
    if (isPrime(candidate, rounds) && (!safe || isPrime(candidate / 2n, rounds))) return candidate;
  }
}

function unsigned(value, name) {
  if (ArrayBuffer.isView(value) || check.isAnyArrayBuffer(value)) return toNumber(value);
  if (typeof value !== "bigint")
    throw errors.invalidType(name, ["ArrayBuffer", "TypedArray", "Buffer", "DataView", "bigint"], value);
  if (value < 0n) throw errors.outOfRange(name, ">= 0", value);
  return value;
}

function generatePrimeSync(size, options = {}) {
  check.validateInt32(size, "size", 1);
  check.validateObject(options, "options");
  const { safe = false, bigint = false } = options;
  check.validateBoolean(safe, "options.safe");
  check.validateBoolean(bigint, "options.bigint");
  const [add, rem] = ["add", "rem"].map((name) =>
    options[name] === undefined ? undefined : unsigned(options[name], `options.${name}`),
  );
  if (add !== undefined && (bitLength(add) > size || add <= (rem ?? 1n))) {
    throw errors.coded(RangeError, "ERR_OUT_OF_RANGE", `invalid options.${bitLength(add) > size ? "add" : "rem"}`);
  }
  if (size < (safe ? 6 : 2))
    throw require("internal/crypto/base").opensslError("01800076", "bignum routines", "bits too small", "BN_");
  const prime = randomPrime(size, { safe, add, rem });
  return bigint ? prime : new Uint8Array(bytesOf(prime)).buffer;
}

function checkPrimeSync(candidate, options = {}) {
  const number = unsigned(candidate, "candidate");
  check.validateObject(options, "options");
  check.validateInt32(options.checks === undefined ? 0 : options.checks, "options.checks", 0);
  return isPrime(number);
}

module.exports = {
  bitLength,
  byteLength,
  bytesOf,
  checkPrimeSync,
  generatePrimeSync,
  inverse,
  isPrime,
  power,
  randomNumber,
  randomPrime,
  toNumber,
};
