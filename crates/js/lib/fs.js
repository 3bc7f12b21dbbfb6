const loop = require("internal/loop");
const errors = require("internal/errors");
const constants = require("internal/fs/constants");
const { exists, readArguments, sync } = require("internal/fs/sync");

const fs = { constants, F_OK: 0, R_OK: 4, W_OK: 2, X_OK: 1, existsSync: exists };

/** The work is done at once and reported in a later turn of the loop. Wrong arguments throw, as in Node. */
const withCallback =
  (operation) =>
  (...args) => {
    const callback = args.pop();
    errors.validateFunction(callback, "cb");
    try {
      const result = operation(...args);
      if (result instanceof Promise)
        result.then(
          () => loop.defer(callback, null),
          (error) => loop.defer(callback, error),
        );
      else if (result === undefined) loop.defer(callback, null);
      else if (Array.isArray(result) && result.spread) loop.defer(callback, null, ...result);
      else loop.defer(callback, null, result);
    } catch (error) {
      if (error instanceof TypeError || error instanceof RangeError) throw error;
      // Node makes these outside the script's stack, and prints them without one.
      error.stack = `${error}`;
      loop.defer(callback, error);
    }
  };

for (const name in sync) {
  fs[`${name}Sync`] = sync[name];
  fs[name] = withCallback(sync[name]);
}
fs.realpathSync.native = fs.realpathSync;
fs.realpath.native = fs.realpath;

/** These report a count and then the data. */
function transfer(name, fields, normalize = (args) => args) {
  fs[name] = withCallback((fd, ...rest) => {
    const args = normalize(rest);
    return Object.assign([sync[name](fd, ...args), args[0]], { spread: true });
  });
  fs[name][Symbol.for("nodejs.util.promisify.fields")] = fields;
}
transfer("read", ["bytesRead", "buffer"], readArguments);
transfer("write", ["bytesWritten", "buffer"]);
transfer("readv", ["bytesRead", "buffers"]);
transfer("writev", ["bytesWritten", "buffers"]);

fs.close = (fd, callback = () => {}) => withCallback(sync.close)(fd, callback);
fs.exists = (path, callback) => loop.defer(callback, exists(path));
fs.exists[Symbol.for("nodejs.util.promisify.custom")] = async (path) => exists(path);
fs.createReadStream = (path, options) => new fs.ReadStream(path, options);
fs.createWriteStream = (path, options) => new fs.WriteStream(path, options);
errors.addUnavailable(
  fs,
  "fs",
  "watch watchFile unwatchFile statfs statfsSync lutimes lutimesSync lchown lchownSync openAsBlob",
);

require.lazy(fs, "promises", () => require("fs/promises"));
for (const name of ["Stats", "Dirent", "Dir"]) require.lazy(fs, name, () => require("internal/fs/entries")[name]);
for (const name of ["ReadStream", "WriteStream"]) require.lazy(fs, name, () => require("internal/fs/streams")[name]);

module.exports = fs;
