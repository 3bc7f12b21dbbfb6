const loop = require("internal/loop");
const { validateFunction } = require("internal/errors");
const { toPath, toSeconds, withBuffer } = require("internal/fs/arguments");
const { exists, operations, perform, signalOf } = require("internal/fs/operations");

const kFields = Symbol.for("nodejs.util.promisify.fields");
const watching = () => require("internal/fs/watch");
const named = (name, method) => Object.defineProperty(method, "name", { value: name });

const fs = { constants: require("internal/fs/constants"), existsSync: exists, _toUnixTimestamp: toSeconds };
for (const [name, value] of Object.entries({ F_OK: 0, R_OK: 4, W_OK: 2, X_OK: 1 })) {
  Object.defineProperty(fs, name, { value, enumerable: true });
}

/** These report a count and then the data. */
const TRANSFERS = {
  read: ["bytesRead", "buffer"],
  write: ["bytesWritten", "buffer"],
  readv: ["bytesRead", "buffers"],
  writev: ["bytesWritten", "buffers"],
};

/** Without a callback, a wrong argument before it is still the first thing to be named. */
function refuseCallback(name, given) {
  try {
    operations[name](...given);
  } catch (error) {
    if (error.code !== "ERR_INVALID_ARG_VALUE" && !error.message.includes('"options')) throw error;
  }
  validateFunction(given.length > 1 ? given.at(-1) : undefined, name === "opendir" ? "callback" : "cb");
}

function withCallback(name) {
  return (...all) => {
    const at = all.findLastIndex((value) => typeof value === "function");
    if (at < 0) refuseCallback(name, all);
    const given = name === "read" ? [all[0], ...withBuffer(all.slice(1, at))] : all.slice(0, at);
    const callback = all[at];
    perform(operations[name](...given), signalOf(name, given), (error, result) => {
      if (name in TRANSFERS) callback(error, result ?? 0, given[1]);
      else if (result === undefined) callback(error);
      else callback(error, result);
    });
  };
}

for (const name in operations) {
  fs[name] = named(name, withCallback(name));
  fs[`${name}Sync`] = named(`${name}Sync`, (...given) => operations[name](...given)());
}
for (const name in TRANSFERS) require.define(fs[name], { [kFields]: TRANSFERS[name] });
fs.realpath.native = fs.realpathNative;
fs.realpathSync.native = fs.realpathNativeSync;
delete fs.realpathNative;
delete fs.realpathNativeSync;

// Declared as functions, since some scripts call them with `new`.
function createReadStream(path, options) {
  return new fs.ReadStream(path, options);
}

function createWriteStream(path, options) {
  return new fs.WriteStream(path, options);
}

function rethrow(error) {
  if (error) throw error;
}

const { close } = fs;
Object.assign(fs, {
  close: (fd, callback = rethrow) => close(fd, callback),
  exists(path, callback) {
    validateFunction(callback, "cb");
    loop.defer(callback, exists(path));
  },
  createReadStream,
  createWriteStream,
  openAsBlob: async (path, options) => new Blob([fs.readFileSync(toPath(path))], options),
  watch: (...given) => watching().watch(...given),
  watchFile: (...given) => watching().watchFile(...given),
  unwatchFile: (...given) => watching().unwatchFile(...given),
});
require.define(fs.exists, {
  [Symbol.for("nodejs.util.promisify.custom")]: named("exists", async (path) => exists(path)),
});

require.lazy(fs, "promises", () => require("fs/promises"));
for (const name of ["Stats", "Dirent", "Dir"]) require.lazy(fs, name, () => require("internal/fs/entries")[name]);
for (const name of ["ReadStream", "WriteStream"]) {
  for (const key of [name, `File${name}`]) require.lazy(fs, key, () => require("internal/fs/streams")[name]);
}

module.exports = fs;
