// Describes the sandbox, never the host.

const { SYSTEM_ERRORS } = require("internal/errors");

const host = native.bindings.process;
const identity = host.identity();
const env = () => require("process").env;

module.exports = {
  EOL: "\n",
  devNull: "/dev/null",
  platform: () => "linux",
  type: () => "Linux",
  arch: () => "x64",
  machine: () => "x86_64",
  release: () => identity.release,
  version: () => identity.release,
  endianness: () => "LE",
  hostname: () => identity.hostname,
  homedir: () => env().HOME ?? "/",
  tmpdir: () => (env().TMPDIR || env().TMP || env().TEMP || "/tmp").replace(/(.)\/$/, "$1"),
  userInfo: () => ({
    uid: identity.uid,
    gid: identity.gid,
    username: identity.user,
    homedir: env().HOME ?? "/",
    shell: "/bin/bash",
  }),
  availableParallelism: () => 1,
  cpus: () => [{ model: "virtual", speed: 0, times: { user: 0, nice: 0, sys: 0, idle: 0, irq: 0 } }],
  totalmem: () => native.heapSize() + host.freeMemory(),
  freemem: () => host.freeMemory(),
  loadavg: () => [0, 0, 0],
  uptime: () => native.now() / 1000,
  networkInterfaces: () => ({}),
  constants: {
    signals: require("internal/signals").SIGNALS,
    errno: Object.fromEntries(Object.entries(SYSTEM_ERRORS).map(([code, [number]]) => [code, number])),
  },
};
