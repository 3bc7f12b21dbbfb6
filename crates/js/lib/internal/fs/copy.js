// `fs.cp`. The walk is a generator that yields each answer of the filter, so that the asynchronous form can await it.

const fs = require("fs");
const path = require("path");
const { coded, invalidReturn, validateFunction } = require("internal/errors");
const { switchesOf, toBits } = require("internal/fs/arguments");

const SWITCHES = {
  dereference: false,
  errorOnExist: false,
  force: true,
  preserveTimestamps: false,
  recursive: false,
  verbatimSymlinks: false,
};

const refusal = (code, message) => coded(Error, `ERR_FS_${code}`, message, { name: "SystemError", syscall: "cp" });
const isWithin = (inner, outer) => `${path.resolve(inner)}/`.startsWith(path.join(path.resolve(outer), "/"));

/** The real place of a path that may not exist yet. */
const realPlace = (place) =>
  fs.existsSync(place) ? fs.realpathSync(place) : path.join(realPlace(path.dirname(place)), path.basename(place));

function checkPair(from, to, source, existing) {
  if (existing?.ino === source.ino && existing.dev === source.dev)
    throw refusal("CP_EINVAL", `src and dest cannot be the same: ${to}`);
  if (existing !== undefined && source.isDirectory() !== existing.isDirectory()) {
    const code = source.isDirectory() ? "CP_DIR_TO_NON_DIR" : "CP_NON_DIR_TO_DIR";
    throw refusal(code, `Cannot overwrite ${to} with ${from}: only one of them is a directory`);
  }
  if (source.isDirectory() && isWithin(realPlace(to), realPlace(from))) {
    throw refusal("CP_EINVAL", `Cannot copy ${from} to a subdirectory of self ${to}`);
  }
  if (source.isSocket()) throw refusal("CP_SOCKET", `Cannot copy a socket file: ${to}`);
  if (source.isFIFO()) throw refusal("CP_FIFO_PIPE", `Cannot copy a FIFO pipe: ${to}`);
}

/** A link replaces only another link, and not one through which its own target is reached. */
function copyLink(from, to, existing, { verbatimSymlinks }) {
  const text = fs.readlinkSync(from);
  const target = verbatimSymlinks ? text : path.resolve(path.dirname(from), text);
  if (existing?.isSymbolicLink()) {
    const old = path.resolve(path.dirname(to), fs.readlinkSync(to));
    const leadsToFolder = fs.statSync(from, { throwIfNoEntry: false })?.isDirectory();
    if (leadsToFolder && isWithin(old, target))
      throw refusal("CP_EINVAL", `Cannot copy ${target} to a subdirectory of self ${old}`);
    if (leadsToFolder && isWithin(target, old))
      throw refusal("CP_SYMLINK_TO_SUBDIRECTORY", `Cannot overwrite ${old} with ${target}`);
    fs.unlinkSync(to);
  }
  fs.symlinkSync(target, to);
}

function* copyEntry(from, to, options) {
  if (options.filter && !(yield options.filter(from, to))) return;
  const stat = options.dereference ? fs.statSync : fs.lstatSync;
  const [source, existing] = [stat(from), stat(to, { throwIfNoEntry: false })];
  checkPair(from, to, source, existing);
  if (source.isDirectory()) {
    if (!options.recursive) throw refusal("EISDIR", `Recursive option not enabled, cannot copy a directory: ${from}`);
    fs.mkdirSync(to, { recursive: true });
    for (const name of fs.readdirSync(from)) yield* copyEntry(path.join(from, name), path.join(to, name), options);
    if (existing === undefined) fs.chmodSync(to, source.mode);
    return;
  }
  if (existing === undefined) fs.mkdirSync(path.dirname(to), { recursive: true });
  if (source.isSymbolicLink()) return copyLink(from, to, existing, options);
  if (existing !== undefined && !options.force) {
    if (options.errorOnExist) throw refusal("CP_EEXIST", `Target already exists: ${to}`);
    return;
  }
  if (existing !== undefined) fs.unlinkSync(to);
  fs.copyFileSync(from, to, options.mode);
  if (options.preserveTimestamps) fs.utimesSync(to, source.atime, source.mtime);
}

function plan(from, to, given) {
  const options = switchesOf(given, SWITCHES);
  toBits(options.mode);
  if (options.filter !== undefined) validateFunction(options.filter, "options.filter");
  if (options.dereference && options.verbatimSymlinks) {
    const message = 'Option "dereference" cannot be used in combination with option "verbatimSymlinks"';
    throw coded(TypeError, "ERR_INCOMPATIBLE_OPTION_PAIR", message);
  }
  return (mayWait) => {
    const walk = copyEntry(from, to, options);
    const resume = (answer) => {
      for (let step = walk.next(answer); !step.done; step = walk.next(step.value)) {
        if (!(step.value instanceof Promise)) continue;
        if (mayWait) return step.value.then(resume);
        throw invalidReturn("boolean", "filter", step.value);
      }
      return undefined;
    };
    return resume();
  };
}

module.exports = { plan };
