// The arguments of child_process's functions, checked and turned into what the host takes.

const errors = require("internal/errors");
const check = require("internal/validate");
const { toPath } = require("internal/fs/arguments");
const signals = require("internal/signals");

const isGiven = (value) => value !== undefined && value !== null;

function withoutNul(text, name) {
  if (typeof text === "string" && text.includes("\0"))
    throw errors.invalidValue(name, text, "must be a string without null bytes");
  return text;
}

function checkText(text, name) {
  check.validateString(text, name);
  return withoutNul(text, name);
}

function checkOptions(options) {
  const { shell, argv0, timeout, killSignal } = options;
  for (const name of ["detached", "windowsHide", "windowsVerbatimArguments"])
    check.validateBoolean(options[name] ?? false, `options.${name}`);
  for (const name of ["uid", "gid"]) {
    if (isGiven(options[name]) && (options[name] | 0) !== options[name])
      throw errors.invalidType(`options.${name}`, "an int32", options[name]);
  }
  if (isGiven(shell) && typeof shell !== "boolean" && typeof shell !== "string")
    throw errors.invalidType("options.shell", ["boolean", "string"], shell);
  withoutNul(shell, "options.shell");
  if (isGiven(argv0)) checkText(argv0, "options.argv0");
  if (isGiven(timeout) && !(Number.isInteger(timeout) && timeout >= 0))
    throw errors.outOfRange("timeout", "an unsigned integer", timeout);
  if (isGiven(killSignal) && typeof killSignal !== "string" && typeof killSignal !== "number") {
    throw errors.invalidType("options.killSignal", ["string", "number"], killSignal);
  }
  if (isGiven(killSignal)) signals.numberOf(killSignal || `${killSignal}`);
  check.validateAbortSignal(options.signal, "options.signal");
}

/** Inherited variables count. */
function pairsOf(env) {
  const pairs = [];
  for (const name in env) {
    if (env[name] !== undefined)
      pairs.push(`${withoutNul(name, `options.env['${name}']`)}=${withoutNul(env[name], `options.env['${name}']`)}`);
  }
  return pairs;
}

/** Sorts out `(file, args?, options?)` into what `ChildProcess.spawn` takes. */
function describeChild(file, given, givenOptions) {
  if (checkText(file, "file") === "") throw errors.invalidValue("file", file, "cannot be empty");
  if (isGiven(given) && typeof given !== "object") throw errors.invalidType("args", "object", given);
  const [words, own = {}] = Array.isArray(given) || !isGiven(given) ? [given ?? [], givenOptions] : [[], given];
  const args = words.map((word, i) => `${withoutNul(word, `args[${i}]`)}`);
  check.validateObject(own, "options");
  const options = { __proto__: null, ...own };
  checkOptions(options);
  const shell = options.shell === true ? "/bin/sh" : options.shell;
  return Object.assign(options, {
    file: shell || file,
    args: [options.argv0 ?? (shell || file), ...(shell ? ["-c", [file, ...args].join(" ")] : args)],
    cwd: isGiven(options.cwd) ? toPath(options.cwd, "options.cwd") : undefined,
    envPairs: pairsOf(options.env || require("process").env),
  });
}

/** For each descriptor: "pipe", "ignore", "ipc", or one of ours. */
function descriptorsOf(stdio = "pipe", isSync = false) {
  const isKnown = /^(pipe|overlapped|ignore|inherit)$/.test(stdio);
  if (!Array.isArray(stdio) && !(typeof stdio === "string" && isKnown)) throw errors.invalidValue("stdio", stdio);
  const list = Array.isArray(stdio) ? stdio : [stdio, stdio, stdio];
  const channels = list.filter((how) => how === "ipc").length;
  if (channels > 0 && isSync)
    throw errors.coded(Error, "ERR_IPC_SYNC_FORK", "IPC cannot be used with synchronous forks");
  if (channels > 1) throw errors.coded(Error, "ERR_IPC_ONE_PIPE", "Child process can have only one IPC pipe");
  return Array.from({ length: Math.max(3, list.length) }, (_, fd) => {
    const how = list[fd] ?? (fd < 3 ? "pipe" : "ignore");
    if (how === "inherit") return fd;
    if (how === "overlapped" || how < 0) return "pipe";
    if (how === "pipe" || how === "ignore" || how === "ipc" || typeof how === "number") return how;
    if (typeof how.fd === "number") return how.fd;
    if (typeof how !== "string" || isSync) throw errors.invalidValue("stdio", how);
    throw errors.coded(
      TypeError,
      "ERR_INVALID_SYNC_FORK_INPUT",
      `Asynchronous forks do not support Buffer, TypedArray, DataView or string input: '${how}'`,
    );
  });
}

/** The host takes each list as one string, with a NUL after each item. Beyond the first three, a pipe goes both ways. */
function pack({ file, args = [file], envPairs = [], cwd, uid, gid, detached }, descriptors) {
  const process = require("process");
  if ((uid ?? process.getuid()) !== process.getuid() || (gid ?? process.getgid()) !== process.getgid()) throw "EPERM";
  const list = (items) => items.map((item) => `${item}\0`).join("");
  const kinds = descriptors.map((how, fd) => (how === "ipc" || (how === "pipe" && fd > 2) ? "socket" : how));
  return [list([file, ...args]), list(envPairs), cwd || ".", list(kinds), Boolean(detached)];
}

function spawnError(code, syscall, { file, args = [] }) {
  if (typeof code !== "string") throw code;
  return Object.assign(errors.shortSystemError(code, `${syscall} ${file}`), { path: file, spawnargs: args.slice(1) });
}

module.exports = { checkText, describeChild, descriptorsOf, isGiven, pack, spawnError, withoutNul };
