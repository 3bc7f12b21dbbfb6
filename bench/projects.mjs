// Rows that no peer can run, timed against the host alone: Python's own speed, and a project's tests.
import { join } from "node:path";
import { ROOT } from "../scripts/shared.mjs";

/** Holds jest. It is mounted where it is, so that one script serves both sides. */
export const TEST_TOOLS = join(ROOT, "crates/js/test-tools");

/** @param {number} count @param {(index: number) => string[]} entry */
const filesOf = (count, entry) => Object.fromEntries(Array.from({ length: count }, (_, index) => entry(index)));

const COMPUTING = {
  calls: "def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)\nprint(fib(31))",
  "loops and dictionaries": `def count(limit):
    seen = {}
    for i in range(limit): seen[i * i % 1009] = seen.get(i * i % 1009, 0) + 1
    return seen
print(max(count(1_500_000).values()))`,
  "text and JSON": String.raw`import json, re
rows = [{"id": i, "name": f"user{i * 31 % 977}"} for i in range(100_000)]
text = json.dumps(sorted(rows, key=lambda row: row["name"]))
print(len(re.findall(r"user\d*7\b", text)), json.loads(text)[12345])`,
};

/** The native Python has the same version and packages. */
export const PYTHON_PROJECTS = [
  ...Object.entries(COMPUTING).map(([name, source]) => ({
    name: `python3, ${name}`,
    script: "python3 main.py",
    files: () => ({ "main.py": source }),
  })),
  {
    name: "pytest, 100 tests in 5 files",
    script: "python3 -m pytest -q | grep -o '[0-9]* passed'",
    files: () => ({
      "cart.py": "def total(items):\n    return sum(price * count for price, count in items)\n",
      ...filesOf(5, (index) => [
        `test_cart${index}.py`,
        `import pytest, cart
@pytest.mark.parametrize("count", range(20))
def test_total(count): assert cart.total([(${index}, count)]) == ${index} * count\n`,
      ]),
    }),
  },
].map((row) => ({ group: "Projects", alone: true, runtimes: { python: { bundled: true } }, ...row }));

const modules = join(TEST_TOOLS, "node_modules");

export const JEST_PROJECT = {
  group: "Projects",
  alone: true,
  name: "jest, 100 tests in 5 files",
  script: `node '${modules}/jest/bin/jest.js' --runInBand 2>&1 | grep '^Tests:'`,
  runtimes: { javascript: true, mounts: [{ source: modules, target: modules }] },
  files: () => ({
    "package.json": '{"name":"shop"}',
    "cart.js": "exports.total = (items) => items.reduce((sum, [price, count]) => sum + price * count, 0);",
    ...filesOf(5, (index) => [
      `cart${index}.test.js`,
      `it.each([...Array(20).keys()])("adds %d", (count) =>
        expect(require("./cart").total([[${index}, count]])).toBe(${index} * count));`,
    ]),
  }),
};
