const { coded } = require("internal/errors");

/** Returns JavaScript in which every line is where it was. */
function strip(source, filename) {
  const result = native.bindings.typescript.strip(source);
  if (typeof result === "string") return result;
  const [message, line, column] = result;
  const error = coded(SyntaxError, "ERR_INVALID_TYPESCRIPT_SYNTAX", message);
  error.stack = `${error}\n    at ${filename}:${line}:${column}`;
  require("internal/loop").addSource(filename, source);
  require("internal/stack").origins.set(error, { file: filename, line, column });
  throw error;
}

module.exports = { strip };
