// Addresses, and the errors that name them.

const { coded, invalidType, SYSTEM_ERRORS } = require("internal/errors");

const isIPv4 = (text) => /^((25[0-5]|(2[0-4]|1\d|[1-9]?)\d)(\.(?!$)|$)){4}$/.test(text);
const isIPv6 = (text) => /^[\da-f:.]+(%[\w.:-]+)?$/i.test(text) && URL.canParse(`http://[${`${text}`.split("%")[0]}]`);
const isIP = (text) => (isIPv4(text) ? 4 : isIPv6(text) ? 6 : 0);

function validatePort(port, name = "Port") {
  const isNumeric = typeof port === "number" || (typeof port === "string" && port.trim() !== "");
  if (isNumeric && +port === +port >>> 0 && +port <= 0xffff) return +port;
  const received = invalidType(name, "a port", port).message.replace(/.*Received /s, "");
  throw coded(RangeError, "ERR_SOCKET_BAD_PORT", `${name} should be >= 0 and < 65536. Received ${received}.`);
}

const OUTSIDE = " (sockets reach only this sandbox; fetch, http and https can go further)";

/** The host throws a bare code. A listener's error spells it out, and a client's does not. */
function addressError(code, syscall, address, port) {
  if (typeof code !== "string") return code;
  const [number, description] = SYSTEM_ERRORS[code] ?? [4094, "unknown error"];
  const where = port > 0 ? `${address}:${port}` : address;
  const what = syscall === "listen" ? `${code}: ${description}` : code;
  const error = new Error(`${syscall} ${what} ${where}${code === "ENETUNREACH" ? OUTSIDE : ""}`);
  return Object.assign(error, { errno: -number, code, syscall, address }, port > 0 && { port });
}

/** `(options)`, `(path)` or `(port, host)`, with perhaps a callback at the end. */
function normalize(args) {
  const [first, second] = args;
  const callback = typeof args.at(-1) === "function" ? args.at(-1) : undefined;
  if (typeof first === "object" && first !== null) return [first, callback];
  if (typeof first === "string" && !(Number(first) >= 0)) return [{ path: first }, callback];
  return [
    { port: first === callback ? undefined : first, host: typeof second === "string" ? second : undefined },
    callback,
  ];
}

module.exports = { addressError, isIP, isIPv4, isIPv6, normalize, validatePort };
