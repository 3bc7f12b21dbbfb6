const EventEmitter = require("events");
const loop = require("internal/loop");
const errors = require("internal/errors");

const host = native.bindings.process;
const { launch } = native;
const identity = host.identity();
const EXEC_PATH = "/usr/bin/node";

const process = Object.create(Object.create(EventEmitter.prototype, { constructor: { value: function process() {} } }));
EventEmitter.call(process);

function hrtime(since) {
  const nanoseconds = hrtime.bigint() - (since ? BigInt(since[0]) * 1_000_000_000n + BigInt(since[1]) : 0n);
  return [Number(nanoseconds / 1_000_000_000n), Number(nanoseconds % 1_000_000_000n)];
}
hrtime.bigint = () => BigInt(Math.round(native.now() * 1e6));

function memoryUsage() {
  const used = native.heapSize();
  return { rss: used, heapTotal: used, heapUsed: used, external: 0, arrayBuffers: 0 };
}
memoryUsage.rss = () => native.heapSize();

function emitWarning(warning, type, code) {
  const options = typeof type === "object" ? type : { type, code };
  const error =
    typeof warning === "string" ? Object.assign(new Error(warning), { name: options.type ?? "Warning" }) : warning;
  if (typeof options.code === "string") error.code = options.code;
  loop.nextTick(() => {
    const silent =
      launch.noWarnings ||
      process.env.NODE_NO_WARNINGS === "1" ||
      (process.noDeprecation && error.name === "DeprecationWarning");
    const detail = options.detail ? `${options.detail}\n` : "";
    if (!silent) native.write(2, `(node:${process.pid}) ${error.code ? `[${error.code}] ` : ""}${error}\n${detail}`);
    process.emit("warning", error);
  });
}

function kill(pid, signal = "SIGTERM") {
  errors.validateInteger(pid, "pid");
  const number = require("internal/signals").numberOf(signal);
  try {
    host.kill(pid, number);
  } catch (code) {
    throw errors.shortSystemError(code, "kill");
  }
  return true;
}

const argv = [EXEC_PATH, ...launch.args];
if (launch.file !== undefined) argv.splice(1, 0, require("path").resolve(launch.file));

Object.assign(process, {
  title: "node",
  version: launch.version,
  versions: { node: launch.version.slice(1), quickjs: native.engineVersion },
  release: { name: "node" },
  platform: "linux",
  arch: "x64",
  features: {},
  config: { target_defaults: {}, variables: {} },
  argv,
  argv0: identity.argv0,
  execArgv: launch.execArgv,
  execPath: EXEC_PATH,
  pid: identity.pid,
  ppid: identity.ppid,
  hrtime,
  memoryUsage,
  emitWarning,
  kill,
  cwd: () => host.cwd(),
  chdir(directory) {
    errors.validateString(directory, "directory");
    try {
      host.chdir(directory);
    } catch (code) {
      throw errors.systemError(code, "chdir", host.cwd(), directory);
    }
  },
  exit(code) {
    if (code !== undefined) process.exitCode = code;
    loop.exit();
  },
  reallyExit: (code) => native.exit(code & 255),
  constrainedMemory: () => require("os").totalmem(),
  availableMemory: () => host.freeMemory(),
  getgroups: () => [identity.gid],
  // Packages read it to learn which C library their addon should be for.
  report: {
    getReport: () => ({ header: { nodejsVersion: launch.version, glibcVersionRuntime: "2.36" }, sharedObjects: [] }),
  },
  sourceMapsEnabled: false,
  // As with --enable-source-maps, traces go on naming the file that ran.
  setSourceMapsEnabled: (enabled) => require("internal/validate").validateBoolean(enabled, "val"),
  abort: () => native.exit(134),
  nextTick(callback, ...args) {
    errors.validateFunction(callback, "callback");
    loop.nextTick(callback, ...args);
  },
  umask: (mask) => host.umask(typeof mask === "string" ? Number.parseInt(mask, 8) : mask),
  openStdin: () => process.stdin.resume(),
  uptime: () => native.now() / 1000,
  // A script has one thread, whose processor time is not told apart from its waiting.
  cpuUsage: (since) => ({ user: Math.round(native.now() * 1000) - (since?.user ?? 0), system: 0 }),
  getuid: () => identity.uid,
  geteuid: () => identity.uid,
  getgid: () => identity.gid,
  getegid: () => identity.gid,
  getBuiltinModule: (id) => (require("module").isBuiltin(id) ? require("module")._load(id) : undefined),
  loadEnvFile(path = ".env") {
    const variables = require("util").parseEnv(require("fs").readFileSync(path, "utf8"));
    for (const name in variables) process.env[name] ??= variables[name];
  },
});
errors.addUnavailable(process, "process", "binding dlopen resourceUsage setuid setgid");

Object.defineProperties(process, {
  [Symbol.toStringTag]: { value: "process" },
  exitCode: {
    enumerable: true,
    get: () => loop.exitCode,
    set(code) {
      const number = typeof code === "string" && code !== "" && !Number.isNaN(Number(code)) ? Number(code) : code;
      if (number !== undefined && number !== null) errors.validateInteger(number, "code");
      loop.exitCode = code;
    },
  },
});

require.lazy(process, "env", () => {
  const set = (variables, name, value) => {
    variables[name] = `${value}`;
    return true;
  };
  return new Proxy(Object.fromEntries(host.env()), { set });
});
require.lazy(process, "allowedNodeEnvironmentFlags", () => {
  const flags =
    "-r --require --import --input-type --no-warnings --no-deprecation --unhandled-rejections --enable-source-maps --max-old-space-size";
  const has = (flag) =>
    ["", "-", "--"].some((dashes) =>
      flags.split(" ").includes(dashes + `${flag}`.replace(/=.*/, "").replaceAll("_", "-")),
    );
  return Object.assign(new Set(flags.split(" ")), { has });
});
require.lazy(process, "mainModule", () => require("module")._makeRequire({}).main, false);
require.lazy(process, "stdin", () => require("internal/stdio").input());
require.lazy(process, "stdout", () => require("internal/stdio").output(1));
require.lazy(process, "stderr", () => require("internal/stdio").output(2));

const isSignal = (type) => typeof type === "string" && type.startsWith("SIG");
process.on("newListener", (type) => isSignal(type) && require("internal/signals").listen(process, type, true));
process.on("removeListener", (type) => {
  if (isSignal(type)) require("internal/signals").listen(process, type, process.listenerCount(type) > 0);
});

module.exports = process;

if (identity.forked && process.env.NODE_CHANNEL_FD) require("internal/child/channel").connectToParent(process);
