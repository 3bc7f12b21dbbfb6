// Modules that Node has and this runtime lacks. Loading one succeeds; using it fails by name.

const { addUnavailable } = require("internal/errors");

const MEMBERS = {
  async_hooks: "AsyncLocalStorage AsyncResource createHook executionAsyncId",
  cluster: "fork setupPrimary",
  dgram: "createSocket Socket",
  dns: "lookup resolve resolve4 resolve6 reverse Resolver",
  "dns/promises": "lookup resolve resolve4 resolve6 reverse Resolver",
  domain: "create",
  http2: "connect createServer createSecureServer",
  inspector: "open Session",
  net: "connect createConnection createServer Server Socket BlockList",
  repl: "start",
  tls: "connect createServer createSecureContext TLSSocket",
  trace_events: "createTracing",
  v8: "serialize deserialize getHeapStatistics",
  wasi: "WASI",
  worker_threads: "Worker MessageChannel BroadcastChannel",
};

const isIPv4 = (text) => /^((25[0-5]|(2[0-4]|1\d|[1-9]?)\d)(\.(?!$)|$)){4}$/.test(text);
const isIPv6 = (text) => /^[\da-f:.]+$/i.test(text) && URL.canParse(`http://[${text}]`);

/** What needs no socket, thread or process. */
const PRESENT = {
  http2: { constants: {} },
  tls: { rootCertificates: [] },
  cluster: { isPrimary: true, isMaster: true, isWorker: false },
  net: { isIPv4, isIPv6, isIP: (text) => (isIPv4(text) ? 4 : isIPv6(text) ? 6 : 0) },
  worker_threads: { isMainThread: true, parentPort: null, workerData: null, threadId: 0 },
};

const made = new Map();

function moduleFor(name) {
  if (!made.has(name)) made.set(name, addUnavailable({ ...PRESENT[name] }, name, MEMBERS[name]));
  return made.get(name);
}

module.exports = { moduleFor };
