// Puts the entries of one inspected object on one line, in columns, or each on its own line.

const visible = (inspector, text) => (inspector.options.colors ? require("util").stripVTControlCharacters(text) : text);

/** Joins the short entries of a long list into rows, aiming at a block about as wide as it is high. */
function inColumns(inspector, entries, list) {
  const { breakLength, compact } = inspector.options;
  const count = entries.length > inspector.maxItems ? entries.length - 1 : entries.length;
  const widths = entries.slice(0, count).map((entry) => native.width(visible(inspector, entry)));
  const total = widths.reduce((sum, width) => sum + width + 2, 0);
  const longest = widths.reduce((most, width) => Math.max(most, width), 0);
  const cell = longest + 2;
  if (cell * 3 + inspector.indentation >= breakLength || (total / cell <= 5 && longest > 6)) return entries;

  const biased = Math.max(cell - 3 - Math.sqrt(cell - total / entries.length), 1);
  const square = Math.round(Math.sqrt(2.5 * biased * count) / biased);
  const columns = Math.min(square, Math.floor((breakLength - inspector.indentation) / cell), compact * 4, 15);
  if (columns <= 1) return entries;

  const columnWidths = new Array(columns).fill(0);
  widths.forEach((width, i) => {
    columnWidths[i % columns] = Math.max(columnWidths[i % columns], width);
  });
  const numeric = entries.every((_, i) => typeof list[i] === "number" || typeof list[i] === "bigint");
  const rows = [];
  for (let start = 0; start < count; start += columns) {
    const end = Math.min(start + columns, count);
    let row = "";
    for (let i = start; i < end; i++) {
      const padding = " ".repeat(columnWidths[i - start] - widths[i]);
      if (numeric) row += padding + entries[i] + (i < end - 1 ? ", " : "");
      else row += i < end - 1 ? `${entries[i]}, ${padding}` : entries[i];
    }
    rows.push(row);
  }
  return rows.concat(entries.slice(count));
}

function fits(inspector, entries, start, base) {
  const length = entries.reduce((sum, entry) => sum + visible(inspector, entry).length, entries.length + start);
  return length <= inspector.options.breakLength && !base.includes("\n");
}

/** The layout of `compact: true`. */
function arrangeLegacy(inspector, entries, { base, open, close }) {
  const head = base === "" ? open : `${open} ${base}`;
  if (fits(inspector, entries, 0, base)) return `${head} ${entries.join(", ")} ${close}`;
  const indent = `\n${" ".repeat(inspector.indentation)}  `;
  return `${head}${head.length === 1 ? " " : indent}${entries.join(`,${indent}`)} ${close}`;
}

function arrange(inspector, all, shape, depth, value) {
  const { compact } = inspector.options;
  if (compact === true) return arrangeLegacy(inspector, all, shape);
  const { base, open, close } = shape;
  const head = base === "" ? open : `${base} ${open}`;
  let entries = all;
  if (compact >= 1) {
    if (shape.list && all.length > 6) entries = inColumns(inspector, all, value);
    const shallow = inspector.lastDepth - depth < compact;
    const start = entries.length + inspector.indentation + open.length + base.length + 10;
    if (shallow && entries === all && fits(inspector, entries, start, base)) {
      const line = entries.join(", ");
      if (!line.includes("\n")) return `${head} ${line} ${close}`;
    }
  }
  const indent = `\n${" ".repeat(inspector.indentation)}`;
  return `${head}${indent}  ${entries.join(`,${indent}  `)}${indent}${close}`;
}

module.exports = { arrange };
