// Built-ins that might run long, done so that the engine can stop them. src/engine/guards.rs sends calls here.

const { apply, get, has, getOwnPropertyDescriptor } = Reflect;
const MAX_SLOTS = 2 ** 22;
const MAX_COMPARISONS = 2 ** 24;

function isShort(list) {
  if (Object(list) !== list) return true;
  if (native.proxyParts(list) !== undefined) return false;
  return typeof getOwnPropertyDescriptor(list, "length")?.value === "number" && list.length <= MAX_SLOTS;
}

/** The same list, but each look at a slot is a call, at which the engine asks whether to stop. */
const watched = (list) =>
  isShort(list)
    ? list
    : new Proxy(list, { get: (target, key) => get(target, key), has: (target, key) => has(target, key) });

function flatten(into, list, depth, map, receiver) {
  for (let at = 0, { length } = list; at < length; at++) {
    if (!(at in list)) continue;
    const item = map ? apply(map, receiver, [list[at], at, list]) : list[at];
    if (depth >= 1 && Array.isArray(item)) flatten(into, item, depth - 1);
    else into[into.length] = item;
  }
  return into;
}

const emptyLike = (list) => (Array.isArray(list) ? new (list.constructor?.[Symbol.species] ?? Array)(0) : []);

/** Searches a window at a time. */
function find(text, needle, from) {
  const step = Math.ceil(MAX_COMPARISONS / needle.length);
  for (let at = from; at + needle.length <= text.length; at += step) {
    const offset = apply(require.intrinsics.indexOf, text.slice(at, at + step + needle.length - 1), [needle]);
    if (offset >= 0) return at + offset;
  }
  return -1;
}

/** What lies around the first `most` matches. */
function pieces(text, needle, most) {
  const found = [];
  let start = 0;
  while (found.length < most) {
    const at = find(text, needle, start);
    if (at < 0) break;
    found.push(text.slice(start, at));
    start = at + needle.length;
  }
  return [...found, text.slice(start)];
}

function replace(text, needle, replacement, most) {
  const expand = (at) => {
    if (typeof replacement === "function") return `${replacement(needle, at, text)}`;
    const meanings = { $: "$", "&": needle, "`": text.slice(0, at), "'": text.slice(at + needle.length) };
    return `${replacement}`.replace(/\$([$&`'])/g, (_, sign) => meanings[sign]);
  };
  const [first, ...rest] = pieces(text, needle, most);
  let [result, at] = [first, first.length];
  for (const piece of rest) {
    result += expand(at) + piece;
    at += needle.length + piece.length;
  }
  return result;
}

const SEARCHES = {
  indexOf: (text, needle, from) => find(text, needle, Math.max(Math.trunc(from) || 0, 0)),
  lastIndexOf(text, needle, from) {
    let at = Math.min(Math.max(Number.isNaN(Number(from)) ? Infinity : Math.trunc(from), 0), text.length);
    while (at >= 0 && !text.startsWith(needle, at)) at--;
    return at;
  },
  includes: (text, needle, from) => SEARCHES.indexOf(text, needle, from) >= 0,
  replace: (text, needle, replacement) => replace(text, needle, replacement, 1),
  replaceAll: (text, needle, replacement) => replace(text, needle, replacement, Infinity),
  split: (text, needle, limit = -1) => pieces(text, needle, limit >>> 0).slice(0, limit >>> 0),
};

function search(original, receiver, [needle, other]) {
  const { name } = original;
  const hook = Symbol[name === "replaceAll" ? "replace" : name];
  if (needle === undefined || (hook && needle?.[hook])) return apply(original, receiver, [needle, other]);
  if (typeof receiver === "string" && typeof needle === "string") return SEARCHES[name](receiver, needle, other);
  return apply(String.prototype[name], `${receiver}`, [`${needle}`, other]);
}

function detour(original, receiver, args) {
  const { name } = original;
  if (receiver === null || receiver === undefined) return apply(original, receiver, args);
  if (Object.hasOwn(SEARCHES, name)) return search(original, receiver, args);
  const list = Object(receiver);
  if (name === "flat") return flatten(emptyLike(list), list, args[0] === undefined ? 1 : Number(args[0]));
  if (name === "flatMap") {
    if (typeof args[0] !== "function") throw new TypeError("flatMap mapper function is not callable");
    return flatten(emptyLike(list), list, 1, args[0], args[1]);
  }
  const isSpread = (item) => item?.[Symbol.isConcatSpreadable] ?? Array.isArray(item);
  if (name === "concat") {
    const [first, ...rest] = [list, ...args].map((item) => (isSpread(item) ? watched(item) : item));
    return apply(original, first, rest);
  }
  const standIn = watched(list);
  const result = apply(original, standIn, args);
  return result === standIn ? list : result;
}

module.exports = { detour, watched };
