// A terminal's control sequences, and where its cursor stands.

const step = (by, forward, back) => (by ? `\x1b[${Math.abs(by)}${by > 0 ? forward : back}` : "");

/** Where the cursor is after `text`, on a terminal that is `columns` wide. */
function positionAfter(text, { columns, tabSize }) {
  let [rows, offset] = [0, 0];
  for (const character of require("util").stripVTControlCharacters(text)) {
    if (character === "\n") [rows, offset] = [rows + (Math.ceil(offset / columns) || 1), 0];
    else if (character === "\t") offset += tabSize - (offset % tabSize);
    else {
      const width = character < " " ? 0 : native.width(character);
      // A wide character is not split between rows.
      offset += width + Number(width === 2 && (offset + 1) % columns === 0);
    }
  }
  return { cols: offset % columns, rows: rows + Math.floor(offset / columns) };
}

module.exports = {
  CLEAR_DOWN: "\x1b[0J",
  by: (x, y) => step(x, "C", "D") + step(y, "B", "A"),
  clearLine: (direction) => `\x1b[${direction < 0 ? 1 : direction > 0 ? 0 : 2}K`,
  positionAfter,
  to: (x, y) => (typeof y === "number" ? `\x1b[${y + 1};${x + 1}H` : `\x1b[${x + 1}G`),
};
