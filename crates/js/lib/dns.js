// Only the sandbox's own names have addresses. `fetch` and `http` leave other names to the network policy.

const loop = require("internal/loop");
const { isIP } = require("internal/net/address");
const { addUnavailable, validateFunction, validateString } = require("internal/errors");

const LOOPBACK = [
  { address: "127.0.0.1", family: 4 },
  { address: "::1", family: 6 },
];
let order = "verbatim";

function find(hostname, options) {
  const family = Number(`${(typeof options === "number" ? options : options?.family) ?? 0}`.replace("IPv", ""));
  if (isIP(hostname)) return [{ address: hostname, family: isIP(hostname) }];
  if (native.bindings.net.isLocal(hostname))
    return LOOPBACK.filter((entry) => entry.family === (family || 4)).map((entry) => ({ ...entry }));
  const message = `getaddrinfo ENOTFOUND ${hostname} (only fetch, http and https can reach names outside this sandbox)`;
  throw Object.assign(new Error(message), { errno: -3008, code: "ENOTFOUND", syscall: "getaddrinfo", hostname });
}

function lookup(hostname, options, callback) {
  if (typeof options === "function") [options, callback] = [undefined, options];
  validateString(hostname, "hostname");
  validateFunction(callback, "callback");
  try {
    const found = find(hostname, options);
    loop.defer(callback, null, ...(options?.all ? [found] : [found[0].address, found[0].family]));
  } catch (error) {
    loop.defer(callback, error);
  }
}

const promises = {
  async lookup(hostname, options) {
    validateString(hostname, "hostname");
    return options?.all ? find(hostname, options) : find(hostname, options)[0];
  },
};
lookup[Symbol.for("nodejs.util.promisify.custom")] = promises.lookup;
module.exports = { lookup, promises, ADDRCONFIG: 32, ALL: 16, V4MAPPED: 8 };

const QUERIES =
  "lookupService resolve resolve4 resolve6 resolveAny resolveCaa resolveCname resolveMx resolveNaptr resolveNs resolvePtr resolveSoa resolveSrv resolveTxt reverse setServers Resolver";
for (const target of [module.exports, promises]) {
  Object.assign(addUnavailable(target, "dns", QUERIES), {
    NOTFOUND: "ENOTFOUND",
    getServers: () => [],
    getDefaultResultOrder: () => order,
    setDefaultResultOrder(value) {
      order = value;
    },
  });
}
