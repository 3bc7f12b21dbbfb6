// Modules that Node has and this runtime lacks. Loading one succeeds; using it fails by name.

const { addUnavailable } = require("internal/errors");

const MEMBERS = {
  cluster: "fork setupPrimary",
  http2: "connect createServer createSecureServer",
  inspector: "open Session",
  repl: "start",
  tls: "connect createServer createSecureContext Server TLSSocket",
  trace_events: "createTracing",
  wasi: "WASI",
};

/** What needs no socket, thread or process. */
const PRESENT = {
  http2: { constants: {} },
  tls: { rootCertificates: [] },
  cluster: { isPrimary: true, isMaster: true, isWorker: false },
};

const made = new Map();

function moduleFor(name) {
  if (!made.has(name)) made.set(name, addUnavailable({ ...PRESENT[name] }, name, MEMBERS[name]));
  return made.get(name);
}

module.exports = { moduleFor };
