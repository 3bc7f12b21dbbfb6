// Turns what a terminal sends into `keypress` events.

const { StringDecoder } = require("string_decoder");

const ESC = "\x1b";
const pairs = (text) => Object.fromEntries(text.split(/\s+/).map((pair) => pair.split("=")));
const BY_LETTER = pairs("A=up B=down C=right D=left E=clear F=end H=home P=f1 Q=f2 R=f3 S=f4 Z=tab");
const BY_NUMBER = pairs(`1=home 2=insert 3=delete 4=end 5=pageup 6=pagedown 7=home 8=end 11=f1 12=f2 13=f3 14=f4 15=f5
  17=f6 18=f7 19=f8 20=f9 21=f10 23=f11 24=f12 200=paste-start 201=paste-end`);
const BY_CHARACTER = {
  "\r": "return",
  "\n": "enter",
  "\t": "tab",
  "\b": "backspace",
  "\x7f": "backspace",
  [ESC]: "escape",
  " ": "space",
};

const SEQUENCE = new RegExp(`^${ESC}{1,2}(O|\\[\\[?)(\\d*)(?:;(\\d*))?(.)`, "su");
const UNFINISHED = new RegExp(`^${ESC}{1,2}(O\\d?|\\[\\[?\\d*(;\\d*)?)?$`);
const PLAIN = new RegExp(`^${ESC}{0,2}.`, "su");

/** xterm gives the modifiers as a number, and rxvt by the case or kind of the last character. */
function fromSequence([sequence, opener, number, modifier, last]) {
  const isNumbered = "~^$".includes(last);
  const isLower = /[a-e]/.test(last);
  const lettered =
    opener === "[[" && /[A-E]/.test(last)
      ? `f${last.charCodeAt(0) - 64}`
      : BY_LETTER[isLower ? last.toUpperCase() : last];
  const bits = (Number(modifier ?? (isNumbered ? 1 : number)) || 1) - 1;
  return {
    sequence,
    name: (isNumbered ? BY_NUMBER[number] : lettered) ?? "undefined",
    ctrl: Boolean(bits & 4) || last === "^" || (isLower && opener === "O"),
    meta: Boolean(bits & 10),
    shift: Boolean(bits & 1) || last === "$" || last === "Z" || (isLower && opener !== "O"),
    code: opener + (isNumbered ? number : "") + last,
  };
}

function fromCharacter(sequence) {
  const character = [...sequence].at(-1);
  const ctrl = character <= "\x1a" && !(character in BY_CHARACTER);
  const letter = ctrl
    ? String.fromCharCode(character.charCodeAt(0) + 96)
    : /^[a-z\d]$/i.exec(character)?.[0].toLowerCase();
  return {
    sequence,
    name: BY_CHARACTER[character] ?? letter,
    ctrl,
    meta: sequence[0] === ESC,
    shift: /^[A-Z]$/.test(character),
  };
}

const decoding = new WeakSet();

function emitKeypressEvents(stream, reader = {}) {
  if (decoding.has(stream)) return;
  decoding.add(stream);
  const decoder = new StringDecoder("utf8");
  let pending = "";
  let timer;

  /** A lone escape is a key only if nothing follows it in time. */
  function drain(isLate) {
    while (pending !== "" && (isLate || !UNFINISHED.test(pending))) {
      const match = SEQUENCE.exec(pending);
      const key = match ? fromSequence(match) : fromCharacter(PLAIN.exec(pending)[0]);
      pending = pending.slice(key.sequence.length);
      reader.isCompletionEnabled = pending === "";
      stream.emit("keypress", key.sequence[0] === ESC ? undefined : key.sequence, key);
    }
    if (pending.endsWith(ESC)) timer = setTimeout(drain, reader.escapeCodeTimeout ?? 500, true);
  }

  function onData(chunk) {
    if (stream.listenerCount("keypress") === 0) {
      stream.removeListener("data", onData);
      return stream.on("newListener", onNewListener);
    }
    clearTimeout(timer);
    pending += decoder.write(chunk);
    return drain(false);
  }

  function onNewListener(type) {
    if (type !== "keypress") return;
    stream.on("data", onData);
    stream.removeListener("newListener", onNewListener);
  }

  if (stream.listenerCount("keypress") > 0) stream.on("data", onData);
  else stream.on("newListener", onNewListener);
}

module.exports = { emitKeypressEvents };
