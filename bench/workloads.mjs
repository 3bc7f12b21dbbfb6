// What is timed. Each row's output must equal real bash's, on every run.
import { existsSync } from "node:fs";
import { JEST_PROJECT, PYTHON_PROJECTS } from "./projects.mjs";

const WORDS = "alpha bravo charlie delta echo foxtrot golf hotel india juliet kilo lima mike november oscar papa".split(
  " ",
);

const HEAVY_JAVASCRIPT = {
  calls: "function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); } console.log(fib(29));",
  arithmetic: `const sieve = new Uint8Array(1e6);
    let sum = 0;
    for (let i = 2; i < sieve.length; i++) {
      if (sieve[i]) continue;
      sum = (sum * 31 + i) % 1000003;
      for (let j = i * 2; j < sieve.length; j += i) sieve[j] = 1;
    }
    console.log(sum);`,
  objects: `const grow = (depth) => (depth ? { left: grow(depth - 1), right: grow(depth - 1) } : null);
    const count = (tree) => (tree ? 1 + count(tree.left) + count(tree.right) : 0);
    console.log(count(grow(17)) + count(grow(17)));`,
  "JSON and sort": `const rows = Array.from({ length: 30000 }, (_, id) => ({ id, name: "user" + id, score: ((id * 31) % 1000) / 7 }));
    const sorted = JSON.parse(JSON.stringify(rows)).sort((a, b) => a.score - b.score || a.id - b.id);
    console.log(sorted[12345].name);`,
  "regular expressions": String.raw`const text = Array.from({ length: 20000 }, (_, i) => "user" + i + " GET /api/" + (i % 7)).join("\n");
    console.log([...text.matchAll(/user(\d+) (\w+) (\S+)/g)].length + text.replace(/\d+/g, (digits) => digits.length).length);`,
};

/** Lines from `line`, up to `bytes`. The same on every run. @param {number} bytes @param {(pick: (bound: number) => number, index: number) => string} line */
function generate(bytes, line) {
  let state = bytes;
  /** @param {number} bound */
  const pick = (bound) => {
    state = (Math.imul(state, 1103515245) + 12345) >>> 0;
    return (state >>> 8) % bound;
  };
  const lines = [];
  for (let size = 0; size < bytes; size += lines.at(-1).length) lines.push(`${line(pick, lines.length)}\n`);
  return lines.join("");
}

/** @param {number} bytes */
const log = (bytes) =>
  generate(bytes, (pick, index) => {
    const level = ["INFO", "INFO", "INFO", "DEBUG", "WARN", "ERROR"][pick(6)];
    return `${1700000000 + index} ${level} user${pick(500)} /api/${WORDS[pick(16)]}/${pick(9999)} ${[200, 200, 404, 500][pick(4)]} ${pick(5000)} ${WORDS[pick(16)]} ${WORDS[pick(16)]}`;
  });

/** @param {number} bytes */
const records = (bytes) =>
  generate(bytes, (pick, id) =>
    JSON.stringify({ id, user: `user${pick(500)}`, score: pick(1000), tags: [WORDS[pick(16)], WORDS[pick(16)]] }),
  );

/** Less a line, since bashkit holds no file over 10,000,000 bytes. */
const TEN_MB = 9_999_900;
const bigLog = () => ({ "app.log": log(TEN_MB) });
const tree = () =>
  Object.fromEntries(
    Array.from({ length: 1000 }, (_, index) => [`src/d${index % 40}/f${index}.txt`, log(4000 + index)]),
  );

/** These need sunaba-python-packages. The native Python has the same packages, and both times include the imports. */
const PACKAGE_WORKLOADS = [
  { name: "python3 start-up, with the packages installed", script: "python3 -c 'print(6 * 7)'" },
  {
    name: "pandas on 30,000 rows",
    script: `python3 -c 'import pandas as pd
sales = pd.read_csv("sales.csv", parse_dates=["day"]).assign(total=lambda rows: rows.price * rows.amount)
monthly = sales.pivot_table("total", sales.day.dt.to_period("M"), "item", "sum"); monthly.to_csv("monthly.csv")
best = sales.groupby("user").total.agg(["sum", "mean"]).nlargest(5, "sum").join(sales.user.value_counts())
print(len(sales), monthly.shape, best.round(1), sales.sort_values(["item", "total"]).total.iloc[::9000].tolist())'`,
    files: () => ({
      "sales.csv": `day,user,item,price,amount\n${generate(1_000_000, (pick) => `2024-0${1 + pick(9)}-${10 + pick(18)},user${pick(500)},${WORDS[pick(16)]},${pick(9999) / 100},${1 + pick(9)}`)}`,
    }),
  },
  {
    name: "a chart",
    script: `python3 -c 'import matplotlib.pyplot as plt
figure, axes = plt.subplots(figsize=(8, 5)); months = range(1, 13)
axes.bar(months, [month * month % 17 for month in months], label="sales"); axes.plot(months, months, "ro-", label="plan")
axes.set(title="Sales", xlabel="month"); axes.legend(); figure.tight_layout(); figure.savefig("chart.png")
print(open("chart.png", "rb").read(24).hex())'`,
  },
].map((row) => ({ group: "Python packages", alone: true, runtimes: { python: { bundled: true } }, ...row }));

/** @type {{ group: string, name: string, script: string, files?: () => Record<string, string>, alone?: boolean, runtimes?: object, scripts?: Record<string, string> }[]} */
export const WORKLOADS = [
  { group: "Calls", name: "echo", script: "echo hello" },
  {
    group: "Calls",
    name: "three-stage pipeline",
    script: "cat small.log | grep ERROR | wc -l",
    files: () => ({ "small.log": log(1000) }),
  },
  {
    group: "Calls",
    name: "small jq",
    script: "jq -r '.items[1].name' data.json",
    files: () => ({ "data.json": '{"items":[{"name":"a"},{"name":"b"}]}' }),
  },

  {
    group: "Scripts",
    name: "arithmetic",
    script: "sum=0; for ((i = 0; i < 50000; i++)); do sum=$((sum + i * i % 7)); done; echo $sum",
  },
  {
    group: "Scripts",
    name: "functions and arrays",
    script: `(declare -A seen; items=()
      add() { local key=$1; items+=("$key"); count=\${seen[$key]}; seen[$key]=$((count + 1)); }
      for ((i = 0; i < 5000; i++)); do add "k$((i % 100))"; done
      total=0; for key in "\${items[@]}"; do total=$((total + \${#key})); done; echo $total \${#seen[@]} \${seen[k7]})`,
  },
  {
    group: "Scripts",
    name: "while read",
    script:
      "n=0; while read -r time level user rest; do if [[ $level == ERROR ]]; then n=$((n + 1)); fi; done < mid.log; echo $n",
    files: () => ({ "mid.log": log(500_000) }),
  },
  {
    group: "Scripts",
    name: "$(…) with pipelines",
    script: 'for ((i = 0; i < 500; i++)); do name=$(echo "item-$i" | tr a-z A-Z | cut -d- -f1); done; echo $name $i',
  },

  { group: "Data", name: "grep", script: "grep -cE 'ERROR user[0-9]+ /api/(alpha|kilo)' app.log", files: bigLog },
  {
    group: "Data",
    name: "cut, sort, uniq",
    script: "cut -d' ' -f3 app.log | sort | uniq -c | sort -rn | head -5 | awk '{ print $1 }'",
    files: bigLog,
  },
  {
    group: "Data",
    name: "awk",
    script: 'awk \'$5 == 500 { bytes[$2] += $6 } END { print bytes["INFO"], bytes["WARN"] }\' app.log',
    files: bigLog,
  },
  { group: "Data", name: "sed", script: "sed -E 's/user([0-9]+)/u=\\1/' app.log | tail -n 2", files: bigLog },
  {
    group: "Data",
    name: "jq",
    script: "jq -r 'select(.score > 990) | .user' data.jsonl | wc -l",
    files: () => ({ "data.jsonl": records(TEN_MB) }),
  },
  { group: "Data", name: "gzip", script: "gzip -kf app.log && gunzip -f app.log.gz && wc -c < app.log", files: bigLog },
  { group: "Data", name: "search of 1,000 files", script: "grep -rl 'user42 /api/kilo' src | wc -l", files: tree },

  {
    group: "Runtimes",
    name: "SQLite query",
    script: `sqlite3 :memory: "create table t(n); insert into t values (1), (2), (3); select sum(n) from t"`,
  },
  { group: "Runtimes", name: "sqlite3 start-up", script: "sqlite3 :memory: 'select 6 * 7'" },
  {
    group: "Runtimes",
    name: "SQLite, 200,000 rows",
    script: `sqlite3 :memory: "create table t(id integer primary key, kind, amount, note);
      with recursive n(i) as (select 1 union all select i + 1 from n where i < 200000)
      insert into t select i, i * 7919 % 1000, i * 31 % 977, json_object('tag', 'item' || (i % 5000)) from n;
      create index by_kind on t(kind, amount);
      select count(*), sum(total) from (select kind, sum(amount) as total from t group by kind);
      select count(*) from t as a join t as b on b.id = a.kind + 1 where b.amount > a.amount;
      select count(distinct json_extract(note, '\\$.tag')) from t"`,
  },
  {
    group: "Runtimes",
    name: "python3, a pool of 4",
    script: `python3 -c 'import multiprocessing
def work(n): return sum(i * i % 7 for i in range(n))
with multiprocessing.get_context("fork").Pool(4) as pool: print(sum(pool.map(work, [300000] * 8)))'`,
    runtimes: { python: true },
  },
  {
    group: "Runtimes",
    name: "node start-up",
    script: "node -e 'console.log(6 * 7)'",
    scripts: { "just-bash": "js-exec -c 'console.log(6 * 7)'" },
    runtimes: { javascript: true },
  },
  ...Object.entries(HEAVY_JAVASCRIPT).map(([name, source]) => ({
    group: "Runtimes",
    name: `node, ${name}`,
    script: "node main.js",
    scripts: { "just-bash": "js-exec main.js" },
    files: () => ({ "main.js": source }),
    runtimes: { javascript: true },
  })),
  {
    group: "Runtimes",
    name: "python3 start-up",
    script: "python3 -c 'print(6 * 7)'",
    runtimes: { python: { bundled: false } },
  },
  ...(existsSync(new URL("../python-packages/runtime", import.meta.url))
    ? [...PACKAGE_WORKLOADS, ...PYTHON_PROJECTS]
    : []),
  JEST_PROJECT,
];
