// Cases are data: tests/cases/AREA/TOPIC.sh holds the scripts, and TOPIC.json what the real tools made of them.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("../cases", import.meta.url));

export const CWD = "/home/workspace";
export const ENV = { HOME: CWD, LANG: "C.UTF-8", LC_ALL: "C.UTF-8", TZ: "UTC", PATH: "/usr/bin:/bin" };

/** The topics that match any of `filters` (`AREA` or `AREA/TOPIC`), or all of them. */
export function findTopics(filters) {
  const names = readdirSync(ROOT, { recursive: true })
    .filter((file) => file.endsWith(".sh"))
    .map((file) => file.slice(0, -3).replaceAll("\\", "/"))
    .filter((name) => filters.length === 0 || filters.some((filter) => `${name}/`.startsWith(`${filter}/`)));
  if (names.length === 0) throw new Error(`no cases match ${filters.join(", ")}`);
  return names.sort().map((name) => ({ name, recording: join(ROOT, `${name}.json`), cases: readCases(name) }));
}

/** A case starts with a line `#### name`, which ends in ` [stderr]` if stderr is compared too. */
function readCases(topic) {
  const [, ...sections] = readFileSync(join(ROOT, `${topic}.sh`), "utf8").split(/^#### /m);
  const cases = sections.map((section) => {
    const [, name, flag, script] = /^([^\n]*?)( \[stderr\])?\n(.*)$/s.exec(section);
    return { name, script: `${script.replace(/\n+$/, "")}\n`, withStderr: flag !== undefined };
  });
  const twice = cases.find(({ name }, index) => cases.findIndex((other) => other.name === name) !== index);
  if (twice) throw new Error(`${topic} has two cases named "${twice.name}"`);
  return cases;
}

/** Output as text, or as hex if it is not UTF-8, so that no byte escapes comparison. */
function exact(bytes) {
  const text = bytes.toString();
  return Buffer.from(text).equals(bytes) ? text : { hex: bytes.toString("hex") };
}

/** What is recorded and compared of a run. */
export function observe({ withStderr }, stdout, stderr, status) {
  return { stdout: exact(stdout), ...(withStderr && { stderr: exact(stderr) }), status };
}
