// What `npm start` runs: an agent's script over a real folder, which it can read and not change.
import { fileURLToPath } from "node:url";
import { createSandbox } from "sunaba";

const source = fileURLToPath(new URL("data", import.meta.url));
const box = await createSandbox({ mounts: [{ source, target: "/data" }], javascript: true, python: true });

for (const script of [
  `awk -F, 'NR > 1 { sum[$2] += $4 } END { for (city in sum) print city, sum[city] }' /data/orders.csv | sort -k2nr | column -t`,
  `sqlite3 -json shop.db '.import --csv /data/orders.csv orders' 'select item, sum(amount) total from orders group by 1' | tee totals.json | jq -c 'max_by(.total)'`,
  `python3 -c 'import json, statistics; print(statistics.median(row["total"] for row in json.load(open("totals.json"))))'`,
  `node -p 'require("./totals.json").map((row) => row.item)'`,
  "rm /data/orders.csv",
]) {
  const start = performance.now();
  const { stdout, stderr, exitCode } = await box.exec(script);
  console.log(`$ ${script}\n${stdout}${stderr}(exit code ${exitCode}, ${(performance.now() - start).toFixed(1)} ms)\n`);
}
await box.close();
