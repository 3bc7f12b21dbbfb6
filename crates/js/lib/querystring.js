const encode = (text) => encodeURIComponent(text);

/** Unlike `decodeURIComponent`, leaves a stray `%` alone and replaces what is not UTF-8. */
function decode(text) {
  if (!text.includes("%")) return text;
  const bytes = native.bindings.bytes;
  return text.replace(/(?:%[\da-f]{2})+/gi, (run) =>
    bytes.decode(bytes.encode(run.replaceAll("%", ""), "hex"), "utf8"),
  );
}

function parse(query, separator, equals, options) {
  const result = Object.create(null);
  if (typeof query !== "string") return result;
  const convert = options?.decodeURIComponent ?? querystring.unescape;
  const fields = query.split(separator || "&", (options?.maxKeys ?? 1000) || undefined);
  for (const field of fields.filter(Boolean)) {
    const [name, ...rest] = field.replaceAll("+", " ").split(equals || "=");
    const [key, value] = [convert(name), convert(rest.join(equals || "="))];
    result[key] = key in result ? [result[key], value].flat() : value;
  }
  return result;
}

function stringify(object, separator, equals, options) {
  const convert = options?.encodeURIComponent ?? querystring.escape;
  const plain = (value) =>
    ["string", "boolean", "bigint"].includes(typeof value) || Number.isFinite(value) ? `${value}` : "";
  const entries = typeof object === "object" && object !== null ? Object.entries(object) : [];
  const fields = entries.flatMap(([key, values]) =>
    [values].flat().map((value) => convert(key) + (equals || "=") + convert(plain(value))),
  );
  return fields.join(separator || "&");
}

const querystring = { parse, stringify, decode: parse, encode: stringify, escape: encode, unescape: decode };

module.exports = querystring;
