// ASN.1's distinguished encoding, as far as keys need it.

const { Buffer } = require("buffer");
const { opensslError } = require("internal/crypto/base");
const { bitLength, bytesOf, toNumber } = require("internal/crypto/numbers");

const TAG = { integer: 2, bits: 3, octets: 4, nothing: 5, identifier: 6, sequence: 0x30, numbered: 0xa0 };

function item(tag, ...parts) {
  const body = Buffer.concat(parts.filter(Boolean));
  const long = bytesOf(BigInt(body.length));
  return Buffer.concat([Buffer.from(body.length < 128 ? [tag, body.length] : [tag, 128 + long.length, ...long]), body]);
}

function identifier(dotted) {
  const [first, second, ...rest] = dotted.split(".").map(Number);
  const septets = (arc, more = 0) => [...(arc > 127 ? septets(arc >> 7, 128) : []), (arc & 127) | more];
  return item(TAG.identifier, Buffer.from([first * 40 + second, ...rest].flatMap((arc) => septets(arc))));
}

const undecodable = () => opensslError("1E08010C", "DECODER routines", "unsupported");

/** One item that has been read. Asking for what it is not throws. */
class Item {
  constructor(whole, tag, body) {
    Object.assign(this, { whole, tag, body });
  }

  /** The items that lie one after another in some bytes. */
  static all(bytes) {
    const items = [];
    for (let at = 0; at < bytes.length; ) {
      const extra = bytes[at + 1] > 127 ? bytes[at + 1] - 128 : 0;
      const start = at + 2 + extra;
      const end = start + (extra > 0 ? Number(toNumber(bytes.subarray(at + 2, start))) : bytes[at + 1]);
      if (!(end <= bytes.length)) throw undecodable();
      items.push(new Item(bytes.subarray(at, end), bytes[at], bytes.subarray(start, end)));
      at = end;
    }
    return items;
  }

  #as(tag) {
    if (this.tag !== tag) throw undecodable();
    return this.body;
  }

  get number() {
    return toNumber(this.#as(TAG.integer));
  }

  get octets() {
    return this.#as(TAG.octets);
  }

  get bits() {
    return this.#as(TAG.bits).subarray(1);
  }

  /** The members of a sequence that has at least so many. */
  members(least) {
    const members = Item.all(this.#as(TAG.sequence));
    if (members.length < least) throw undecodable();
    return members;
  }

  /** What a sequence holds under a number, if anything. */
  numbered(number) {
    const found = this.members(0).find(({ tag }) => tag === TAG.numbered + number);
    return found && read(found.body);
  }

  /** The key under which a table has this identifier. */
  nameIn(table) {
    return Object.keys(table).find((name) => identifier(table[name]).equals(this.whole));
  }
}

function read(bytes) {
  const [first] = Item.all(bytes);
  if (first === undefined) throw undecodable();
  return first;
}

module.exports = {
  NOTHING: item(TAG.nothing),
  TAG,
  bits: (bytes) => item(TAG.bits, Buffer.of(0), bytes),
  identifier,
  integer: (number) => item(TAG.integer, bytesOf(BigInt(number), Math.floor(bitLength(BigInt(number)) / 8) + 1)),
  numbered: (number, inner) => item(TAG.numbered + number, inner),
  octets: (bytes) => item(TAG.octets, bytes),
  read,
  sequence: (...members) => item(TAG.sequence, ...members),
  undecodable,
};
