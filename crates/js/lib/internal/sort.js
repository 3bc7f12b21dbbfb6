// Sorts a short array with exactly the comparisons that V8 makes.
//
// Comparators such as `a > b ? 1 : -1` never say "equal", so the order of ties depends on the algorithm. V8 finds the
// leading run, and inserts the rest by bisection.

/**
 * @template T
 * @param {T[]} list
 * @param {(a: T, b: T) => number} compare
 */
function sortShort(list, compare) {
  const items = [...list];
  const descending = compare(items[1], items[0]) < 0;
  let end = 2;
  while (end < items.length && compare(items[end], items[end - 1]) < 0 === descending) end++;
  const rest = items.splice(end);
  if (descending) items.reverse();
  for (const item of rest) {
    let low = 0;
    for (let high = items.length; low < high; ) {
      const middle = (low + high) >> 1;
      if (compare(item, items[middle]) < 0) high = middle;
      else low = middle + 1;
    }
    items.splice(low, 0, item);
  }
  for (let i = 0; i < items.length; i++) list[i] = items[i];
  return list;
}

module.exports = { sortShort };
