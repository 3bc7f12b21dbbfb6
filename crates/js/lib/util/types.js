const kindOf = native.classOf;

const KINDS = {
  ArgumentsObject: "Arguments",
  AnyArrayBuffer: "ArrayBuffer SharedArrayBuffer",
  AsyncFunction: "AsyncFunction AsyncGeneratorFunction",
  BigIntObject: "BigInt",
  BooleanObject: "Boolean",
  BoxedPrimitive: "BigInt Boolean Number String Symbol",
  GeneratorFunction: "GeneratorFunction AsyncGeneratorFunction",
  GeneratorObject: "Generator AsyncGenerator",
  MapIterator: "Map_Iterator",
  NativeError: "Error",
  NumberObject: "Number",
  SetIterator: "Set_Iterator",
  StringObject: "String",
  SymbolObject: "Symbol",
};
const SAME_NAME =
  "ArrayBuffer BigInt64Array BigUint64Array DataView Date Float32Array Float64Array Int8Array Int16Array Int32Array Map Promise RegExp Set SharedArrayBuffer Uint8Array Uint8ClampedArray Uint16Array Uint32Array WeakMap WeakSet";
for (const name of SAME_NAME.split(" ")) KINDS[name] = name;

const types = {
  isArrayBufferView: ArrayBuffer.isView,
  isTypedArray: (value) => ArrayBuffer.isView(value) && kindOf(value) !== "DataView",
  isExternal: () => false,
  isProxy: (value) => native.proxyParts(value) !== undefined,
  isModuleNamespaceObject: (value) => value?.[Symbol.toStringTag] === "Module",
  isKeyObject: (value) => value?.[Symbol.toStringTag] === "KeyObject",
  isCryptoKey: (value) => value?.[Symbol.toStringTag] === "CryptoKey",
};
for (const name in KINDS) {
  const kinds = KINDS[name].split(" ").map((kind) => kind.replace("_", " "));
  types[`is${name}`] = (value) => kinds.includes(kindOf(value));
}

module.exports = types;
