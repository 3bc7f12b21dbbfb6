// The errors that readable-stream asks for, made as the rest of the library makes them.

const errors = require("internal/errors");

const plain = (code, describe, Type = Error) => [code, (...args) => errors.coded(Type, code, describe(...args))];

const MAKERS = [
  [
    "ERR_INVALID_ARG_TYPE",
    (name, kinds, value) =>
      errors.invalidType(name, name === "chunk" ? ["string", "Buffer", "TypedArray", "DataView"] : kinds, value),
  ],
  ["ERR_INVALID_ARG_VALUE", errors.invalidValue],
  ["ERR_INVALID_RETURN_VALUE", errors.invalidReturn],
  ["ERR_MISSING_ARGS", errors.missingArguments],
  ["ERR_OUT_OF_RANGE", errors.outOfRange],
  ["ERR_UNKNOWN_ENCODING", errors.unknownEncoding],
  plain("ERR_METHOD_NOT_IMPLEMENTED", (method) => `The ${method} method is not implemented`),
  plain("ERR_MULTIPLE_CALLBACK", () => "Callback called multiple times"),
  plain("ERR_STREAM_ALREADY_FINISHED", (method) => `Cannot call ${method} after a stream was finished`),
  plain("ERR_STREAM_CANNOT_PIPE", () => "Cannot pipe, not readable"),
  plain("ERR_STREAM_DESTROYED", (method) => `Cannot call ${method} after a stream was destroyed`),
  plain("ERR_STREAM_NULL_VALUES", () => "May not write null values to stream", TypeError),
  plain("ERR_STREAM_PREMATURE_CLOSE", () => "Premature close"),
  plain("ERR_STREAM_PUSH_AFTER_EOF", () => "stream.push() after EOF"),
  plain("ERR_STREAM_UNSHIFT_AFTER_END_EVENT", () => "stream.unshift() after end event"),
  plain("ERR_STREAM_WRITE_AFTER_END", () => "write after end"),
];

/** The package calls each of them with `new`, which an arrow function would refuse. */
function constructible(make) {
  return function construct(...args) {
    return make(...args);
  };
}

function aggregateTwoErrors(inner, outer) {
  if (!inner || !outer || inner === outer) return inner || outer;
  if (!Array.isArray(outer.errors))
    return Object.assign(new AggregateError([outer, inner], outer.message), { code: outer.code });
  outer.errors.push(inner);
  return outer;
}

module.exports = {
  AbortError: constructible((_message, options) => new errors.AbortError({ reason: options?.cause })),
  aggregateTwoErrors,
  codes: Object.fromEntries(MAKERS.map(([code, make]) => [code, constructible(make)])),
};
