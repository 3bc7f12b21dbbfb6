// Turns a spreadsheet into a chart: node examples/chart.mjs OUT.png. It needs `npm run build:python-packages`.
import { readFile, writeFile } from "node:fs/promises";
import { createSandbox } from "sunaba";

const [picture = "chart.png"] = process.argv.slice(2);
const box = await createSandbox({
  python: { bundled: true },
  files: { "orders.csv": await readFile(new URL("data/orders.csv", import.meta.url)) },
});
const { stderr, exitCode } = await box.exec(`python3 - <<'EOF'
import pandas as pd
pd.read_csv("orders.csv").to_excel("orders.xlsx", index=False)

totals = pd.read_excel("orders.xlsx").pivot_table("amount", "city", "item", "sum")
totals.plot.barh(stacked=True, figsize=(7, 2.4), title="订单 Orders").figure.savefig("chart.png", bbox_inches="tight")
EOF`);
if (exitCode !== 0) throw new Error(stderr);
await writeFile(picture, await box.fs.readFile("chart.png"));
await box.close();
