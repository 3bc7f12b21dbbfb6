// `fs.cp`. The walk is a generator that yields each answer of the filter, so that the asynchronous form can await it.

const path = require("path");
const { coded } = require("internal/errors");
const { sync: fs } = require("internal/fs/sync");

function* copyEntry(from, to, options) {
  if (options.filter && !(yield options.filter(from, to))) return;
  const source = (options.dereference ? fs.stat : fs.lstat)(from);
  const existing = fs.lstat(to, { throwIfNoEntry: false });
  if (`${path.resolve(to)}/`.startsWith(`${path.resolve(from)}/`)) {
    throw coded(Error, "ERR_FS_CP_EINVAL", `Cannot copy ${from} onto or into itself: ${to}`);
  }
  if (existing !== undefined && source.isDirectory() !== existing.isDirectory()) {
    const code = source.isDirectory() ? "ERR_FS_CP_DIR_TO_NON_DIR" : "ERR_FS_CP_NON_DIR_TO_DIR";
    throw coded(Error, code, `Cannot overwrite ${to} with ${from}: only one of them is a directory`);
  }
  if (source.isDirectory()) {
    if (!options.recursive)
      throw coded(Error, "ERR_FS_EISDIR", `Recursive option not enabled, cannot copy a directory: ${from}`);
    fs.mkdir(to, { recursive: true });
    for (const name of fs.readdir(from)) yield* copyEntry(path.join(from, name), path.join(to, name), options);
    if (existing === undefined) fs.chmod(to, source.mode);
    return;
  }
  if (existing !== undefined && options.force === false) {
    if (options.errorOnExist) throw coded(Error, "ERR_FS_CP_EEXIST", `Target already exists: ${to}`);
    return;
  }
  if (existing === undefined) fs.mkdir(path.dirname(to), { recursive: true });
  else fs.unlink(to);
  if (source.isSymbolicLink()) {
    const target = fs.readlink(from);
    fs.symlink(options.verbatimSymlinks ? target : path.resolve(path.dirname(from), target), to);
    return;
  }
  fs.copyFile(from, to);
  if (options.preserveTimestamps) fs.utimes(to, source.atime, source.mtime);
}

function copy(from, to, options = {}) {
  const walk = copyEntry(from, to, options);
  const resume = (answer) => {
    for (let step = walk.next(answer); !step.done; step = walk.next(step.value)) {
      if (step.value instanceof Promise) return step.value.then(resume);
    }
    return undefined;
  };
  return resume();
}

module.exports = { copy };
