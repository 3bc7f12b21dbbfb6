// `RegExp.$1` and its kin. Tracking them slows every match, so this loads only when a source mentions them.

const { exec } = RegExp.prototype;
let last = Object.assign([""], { input: "", index: 0 });

require.define(RegExp.prototype, {
  exec(text) {
    const match = exec.call(this, text);
    last = match ?? last;
    return match;
  },
});

const getters = {
  input: () => last.input,
  lastMatch: () => last[0],
  lastParen: () => (last.length > 1 ? (last.at(-1) ?? "") : ""),
  leftContext: () => last.input.slice(0, last.index),
  rightContext: () => last.input.slice(last.index + last[0].length),
};
for (let group = 1; group <= 9; group++) getters[`$${group}`] = () => last[group] ?? "";
for (const name in getters) Object.defineProperty(RegExp, name, { get: getters[name], configurable: true });
