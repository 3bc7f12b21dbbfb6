// `fs.watch` and `fs.watchFile`. The file system tells nobody of changes, so both look again from time to time.

const EventEmitter = require("events");
const path = require("path");
const { setTimeout } = require("timers");
const errors = require("internal/errors");
const loop = require("internal/loop");
const check = require("internal/validate");
const { optionsOf, toName, toPath } = require("internal/fs/arguments");
const { S_IFDIR, S_IFMT } = require("internal/fs/constants");

const files = native.bindings.fs;
const SHORTEST_PAUSE = 20;
/** The pause is this many times as long as the last look took, so that a large tree does not take all the time. */
const PAUSE_FACTOR = 10;

/** Gives nothing for what is gone or unreadable. */
function attempt(operation, ...given) {
  try {
    return operation(...given);
  } catch (code) {
    if (typeof code !== "string") throw code;
    return undefined;
  }
}

/** All of a file's metadata but the time of the last read. */
const fingerprint = (fields) => fields?.toSpliced(7, 1).join();
const isDirectory = (fields) => (fields[2] & S_IFMT) === S_IFDIR;

class Poller extends EventEmitter {
  #timer;
  #keepsAlive = true;

  _poll(look, shortest) {
    const step = () => {
      const started = native.now();
      const report = look();
      wait(Math.max(shortest, (native.now() - started) * PAUSE_FACTOR));
      report();
    };
    const wait = (pause) => {
      this.#timer = setTimeout(step, pause);
      if (!this.#keepsAlive) this.#timer.unref();
    };
    wait(shortest);
  }

  get _isActive() {
    return this.#timer !== undefined;
  }

  _stop(event) {
    if (!this._isActive) return;
    this.#timer.close();
    this.#timer = undefined;
    loop.nextTick(() => this.emit(event));
  }

  ref() {
    this.#keepsAlive = true;
    this.#timer?.ref();
    return this;
  }

  unref() {
    this.#keepsAlive = false;
    this.#timer?.unref();
    return this;
  }
}

/** The metadata of all that is watched, by the name under which it is reported. */
function survey(root, recursive) {
  const own = attempt(files.stat, root, true);
  if (own === undefined) return new Map();
  if (!isDirectory(own)) return new Map([[path.basename(root), own]]);
  const found = new Map();
  const pending = [""];
  for (const folder of pending) {
    for (const [name] of attempt(files.readdir, `${root}/${folder}`) ?? []) {
      const fields = attempt(files.stat, `${root}/${folder}${name}`, false);
      if (fields === undefined) continue;
      found.set(folder + name, fields);
      if (recursive && isDirectory(fields)) pending.push(`${folder}${name}/`);
    }
  }
  return found;
}

function* differences(before, after) {
  for (const name of before.keys()) if (!after.has(name)) yield ["rename", name];
  for (const [name, fields] of after) {
    const old = before.get(name);
    const isNew = old?.[1] !== fields[1];
    if (isNew) yield ["rename", name];
    if (!isDirectory(fields) && (isNew ? fields[5] > 0 : fingerprint(old) !== fingerprint(fields)))
      yield ["change", name];
  }
}

/** For each open watcher, the function that looks at one path ahead of its time. */
const glances = new Map();

/** A file that the script itself makes and removes between two looks would otherwise go unseen. */
function beforeRemoval(file) {
  for (const glance of glances.values()) glance(path.resolve(file));
}

class FSWatcher extends Poller {
  constructor(root, { recursive, encoding }) {
    super();
    let known = survey(root, recursive);
    const early = [];
    glances.set(this, (file) => {
      const [name, fields] = [file.slice(root.length + 1), attempt(files.stat, file, false)];
      if (!fields || !file.startsWith(`${root}/`) || known.has(name) || (!recursive && name.includes("/"))) return;
      early.push(...differences(new Map(), new Map([[name, fields]])));
      known.set(name, fields);
    });
    const look = () => {
      const before = known;
      known = survey(root, recursive);
      const events = [...early.splice(0), ...differences(before, known)];
      return () => {
        for (const [type, name] of events) if (this._isActive) this.emit("change", type, toName(name, encoding));
      };
    };
    this._poll(look, SHORTEST_PAUSE);
  }

  close() {
    glances.delete(this);
    this._stop("close");
  }
}

function watch(target, options, listener = typeof options === "function" ? options : undefined) {
  const [name, { persistent = true, recursive = false, encoding, signal }] = [
    toPath(target, "filename"),
    optionsOf(options),
  ];
  check.validateBoolean(persistent, "options.persistent");
  check.validateBoolean(recursive ?? false, "options.recursive");
  try {
    files.stat(name, true);
  } catch (code) {
    throw Object.assign(errors.systemError(code, "watch", name), { filename: name });
  }
  const watcher = new FSWatcher(path.resolve(name), { recursive, encoding });
  if (!persistent) watcher.unref();
  if (listener) watcher.on("change", listener);
  if (signal) watcher.once("close", EventEmitter.addAbortListener(signal, () => watcher.close())[Symbol.dispose]);
  return watcher;
}

/** `fs.promises.watch`. */
async function* changes(target, options = {}) {
  check.validateObject(options, "options");
  const { signal, encoding } = options;
  if (encoding !== undefined && typeof encoding !== "string")
    throw errors.invalidValue("encoding", encoding, "is invalid encoding");
  const watcher = watch(target, options);
  try {
    for await (const [eventType, filename] of EventEmitter.on(watcher, "change", { signal }))
      yield { __proto__: null, eventType, filename };
  } finally {
    watcher.close();
  }
}

class StatWatcher extends Poller {
  constructor(file, { interval, bigint }) {
    super();
    const stats = (fields) => require("internal/fs/entries").statsOf(fields, bigint);
    let known = attempt(files.stat, file, true);
    // As in libuv, what is reported as previous is the file as it was when it was last there.
    let last = known;
    if (known === undefined) loop.defer(() => this._isActive && this.emit("change", stats(), stats()));
    const look = () => {
      const [before, previous] = [known, last];
      known = attempt(files.stat, file, true);
      last = known ?? last;
      return () => fingerprint(before) !== fingerprint(known) && this.emit("change", stats(known), stats(previous));
    };
    this._poll(look, interval);
  }

  stop() {
    this._stop("stop");
  }
}

/** @type {Map<string, StatWatcher>} */
const statWatchers = new Map();

function watchFile(target, ...rest) {
  const file = path.resolve(toPath(target));
  const [options, listener] = check.isObject(rest[0]) ? rest : [{}, rest[0]];
  const { interval = 5007, persistent = true, bigint } = options;
  check.validateFunction(listener, "listener");
  check.validateUint32(interval, "interval");
  if (!statWatchers.has(file)) statWatchers.set(file, new StatWatcher(file, { interval, bigint }).unref());
  if (persistent) statWatchers.get(file).ref();
  return statWatchers.get(file).on("change", listener);
}

function unwatchFile(target, listener) {
  const file = path.resolve(toPath(target));
  const watcher = statWatchers.get(file);
  if (typeof listener === "function") watcher?.off("change", listener);
  else watcher?.removeAllListeners("change");
  if (watcher?.listenerCount("change") !== 0) return;
  watcher.stop();
  statWatchers.delete(file);
}

module.exports = { beforeRemoval, changes, unwatchFile, watch, watchFile };
