// Records what the real tools make of the cases: node tests/record.mjs [AREA[/TOPIC]]...
import { writeFileSync } from "node:fs";
import { findTopics, observe } from "./support/cases.mjs";
import { runReal } from "./support/oracle.mjs";

for (const topic of findTopics(process.argv.slice(2))) {
  const lines = topic.cases.map((each) => {
    const { stdout, stderr, status } = runReal(each.script);
    return `  ${JSON.stringify(each.name)}: ${JSON.stringify(observe(each, stdout, stderr, status))}`;
  });
  writeFileSync(topic.recording, `{\n${lines.join(",\n")}\n}\n`);
  console.log(`${topic.name}: ${lines.length} cases`);
}
