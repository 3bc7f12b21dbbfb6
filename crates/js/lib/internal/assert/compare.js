// Deep equality, strict and loose.

const isObject = (value) => typeof value === "object" && value !== null;
const BOXES = ["Number", "String", "Boolean", "BigInt", "Symbol"];

function keysOf(value, strict) {
  const symbols = strict ? Object.getOwnPropertySymbols(value) : [];
  return [...Object.keys(value), ...symbols.filter((key) => Object.prototype.propertyIsEnumerable.call(value, key))];
}

function sameBytes(a, b) {
  const [left, right] = [a, b].map((data) =>
    ArrayBuffer.isView(data) ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength) : new Uint8Array(data),
  );
  return native.bindings.bytes.compare(left, right) === 0;
}

/** Pairs off the entries of two maps or sets. Those with a key in common pair with each other. */
function sameEntries(a, b, equal) {
  if (a.size !== b.size) return false;
  const isShared = (key) => a.has(key) && b.has(key) && (a instanceof Set || equal(a.get(key), b.get(key)));
  const unmatched = [...b.entries()].filter(([key]) => !isShared(key));
  return [...a.entries()].every(([key, value]) => {
    if (isShared(key)) return true;
    const at = unmatched.findIndex((entry) => equal(key, entry[0]) && (a instanceof Set || equal(value, entry[1])));
    return at >= 0 && unmatched.splice(at, 1);
  });
}

/** Compares what is not in enumerable properties. */
function sameInside(a, b, kind, equal) {
  if (Array.isArray(a)) return a.length === b.length;
  if (kind === "Date") return Date.prototype.getTime.call(a) === Date.prototype.getTime.call(b);
  if (kind === "RegExp") return `${a}` === `${b}` && a.lastIndex === b.lastIndex;
  if (kind === "Map" || kind === "Set") return sameEntries(a, b, equal);
  if (kind.endsWith("ArrayBuffer")) return sameBytes(a, b);
  if (BOXES.includes(kind)) return Object.is(...[a, b].map((box) => globalThis[kind].prototype.valueOf.call(box)));
  if (a instanceof Error) return ["message", "name", "cause", "errors"].every((key) => equal(a[key], b[key]));
  return a[Symbol.toStringTag] !== "URL" || a.href === b.href;
}

function isEqual(first, second, strict) {
  /** Pairs being compared further up, which a cycle may take as equal. */
  const open = new Map();

  function equal(a, b) {
    if (Object.is(a, b)) return true;
    // biome-ignore lint/suspicious/noDoubleEquals: this is what loose equality means
    if (!isObject(a) || !isObject(b)) return !strict && !isObject(a) && !isObject(b) && a == b;
    if (strict && Object.getPrototypeOf(a) !== Object.getPrototypeOf(b)) return false;
    if (Object.prototype.toString.call(a) !== Object.prototype.toString.call(b)) return false;
    const kind = native.classOf(a);
    // A proxy hides what it stands for.
    if (kind !== native.classOf(b) && ![a, b].some(native.proxyParts)) return false;
    if (ArrayBuffer.isView(a)) {
      const same =
        !strict && kind.startsWith("Float") ? a.length === b.length && a.every((x, i) => x === b[i]) : sameBytes(a, b);
      // Listing the keys of a long one would take far longer than comparing it.
      if (!same || a.length > 4096) return same;
    }
    if (open.get(a) === b) return true;
    open.set(a, b);
    const keys = keysOf(a, strict);
    const same =
      sameInside(a, b, kind, equal) &&
      keys.length === keysOf(b, strict).length &&
      keys.every((key) => Object.prototype.propertyIsEnumerable.call(b, key) && equal(a[key], b[key]));
    open.delete(a);
    return same;
  }
  return equal(first, second);
}

module.exports = { isEqual };
