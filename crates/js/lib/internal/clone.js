const BOXES = ["Number", "String", "Boolean", "BigInt"];
const ERRORS = { EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError };

function refuse(value) {
  const shown = typeof value === "object" ? `#<${value.constructor?.name ?? "Object"}>` : String(value);
  throw new DOMException(`${shown} could not be cloned.`, "DataCloneError");
}

/** The copy of an object before anything is put in it. */
function shell(value, kind, clone) {
  if (kind === "Array") return new Array(value.length);
  if (kind === "Object" && native.proxyParts(value) === undefined)
    return value[Symbol.toStringTag] === "Blob" ? value : {};
  if (kind === "Map" || kind === "Set") return new globalThis[kind]();
  if (kind === "Date" || kind === "RegExp") return new globalThis[kind](value);
  if (kind === "Error") return new (ERRORS[value.name] ?? Error)(value.message);
  if (kind === "ArrayBuffer") return value.slice(0);
  if (kind === "SharedArrayBuffer") return value;
  if (BOXES.includes(kind)) return Object(value.valueOf());
  if (ArrayBuffer.isView(value))
    return new globalThis[kind](clone(value.buffer), value.byteOffset, value.length ?? value.byteLength);
  return refuse(value);
}

function structuredClone(root, options) {
  const copies = new Map();

  function clone(value) {
    if (typeof value === "symbol" || typeof value === "function") refuse(value);
    if (typeof value !== "object" || value === null) return value;
    if (copies.has(value)) return copies.get(value);
    const kind = native.classOf(value);
    const copy = shell(value, kind, clone);
    copies.set(value, copy);
    if (kind === "Map") for (const [key, item] of value) copy.set(clone(key), clone(item));
    else if (kind === "Set") for (const item of value) copy.add(clone(item));
    else if (kind === "Error")
      require.define(copy, { stack: value.stack, ...("cause" in value && { cause: clone(value.cause) }) });
    else if (kind === "Object" || kind === "Array") {
      for (const key of Object.keys(value)) {
        if (key === "__proto__")
          Object.defineProperty(copy, key, {
            value: clone(value[key]),
            enumerable: true,
            writable: true,
            configurable: true,
          });
        else copy[key] = clone(value[key]);
      }
    }
    return copy;
  }

  const copy = clone(root);
  for (const buffer of options?.transfer ?? []) buffer.transfer(0);
  return copy;
}

module.exports = { structuredClone };
