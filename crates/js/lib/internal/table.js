// `console.table`.

const { inspect } = require("internal/inspect");

function cell(value) {
  const crowded = typeof value === "object" && value !== null && !Array.isArray(value) && Object.keys(value).length > 2;
  return inspect(value, { depth: crowded ? -1 : 0, maxArrayLength: 3, breakLength: Infinity });
}

/** @param {[heading: string, cells: string[]][]} columns */
function draw(columns) {
  const height = columns[0][1].length;
  const widths = columns.map(([heading, cells]) =>
    cells.reduce((most, text) => Math.max(most, native.width(text)), native.width(heading)),
  );
  const rule = (left, middle, right) => left + widths.map((width) => "─".repeat(width + 2)).join(middle) + right;
  const row = (cells) => `│ ${cells.map((text, i) => text + " ".repeat(widths[i] - native.width(text))).join(" │ ")} │`;
  const body = Array.from({ length: height }, (_, y) => row(columns.map(([, cells]) => cells[y] ?? "")));
  return [
    rule("┌", "┬", "┐"),
    row(columns.map(([heading]) => heading)),
    rule("├", "┼", "┤"),
    ...body,
    rule("└", "┴", "┘"),
  ].join("\n");
}

function render(data, wanted) {
  const kind = native.classOf(data);
  if (/^(Map|Set)( Iterator)?$/.test(kind)) {
    const items = [...data];
    const isPair = (item) => Array.isArray(item) && item.length === 2;
    const hasKeys = kind === "Map" || (kind === "Map Iterator" && items.every(isPair));
    const index = ["(iteration index)", items.map((_, i) => cell(i))];
    const keys = hasKeys ? [["Key", items.map(([key]) => cell(key))]] : [];
    return draw([index, ...keys, ["Values", items.map((item) => cell(hasKeys ? item[1] : item))]]);
  }
  const rows = Object.keys(data);
  const columns = Object.create(null);
  const primitives = [];
  rows.forEach((name, y) => {
    const item = data[name];
    const primitive = Object(item) !== item;
    if (primitive && wanted === undefined) {
      primitives[y] = cell(item);
      return;
    }
    for (const key of wanted ?? Object.keys(item)) {
      columns[key] ??= [];
      columns[key][y] = !primitive && Object.hasOwn(item, key) ? cell(item[key]) : "";
    }
  });
  return draw([
    ["(index)", rows],
    ...Object.entries(columns),
    ...(primitives.length > 0 ? [["Values", primitives]] : []),
  ]);
}

module.exports = { render };
