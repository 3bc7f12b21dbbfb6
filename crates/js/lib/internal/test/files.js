// `node --test`: finds the test files and runs each in a process of its own.

const fs = require("fs");
const path = require("path");
const process = require("process");
const { spawnSync } = require("child_process");
const { CHILD, MARK, Report, crashed, summarize } = require("internal/test/results");

const SCRIPT = /\.[cm]?[jt]s$/;
const TEST_NAME = /^test$|^test-.+|.+[._-]test$/;

/** Everything in a folder named `test` is a test; elsewhere the file's name says so. */
function find(directory, insideTests) {
  return fs.readdirSync(directory, { withFileTypes: true }).flatMap((entry) => {
    const file = path.join(directory, entry.name);
    if (entry.isDirectory())
      return entry.name === "node_modules" ? [] : find(file, insideTests || entry.name === "test");
    return SCRIPT.test(file) && (insideTests || TEST_NAME.test(entry.name.replace(SCRIPT, ""))) ? [file] : [];
  });
}

function runFile(file, report) {
  const flags = native.launch.execArgv.filter((flag) => flag !== "--test");
  const env = { ...process.env, NODE_TEST_CONTEXT: CHILD };
  const started = native.now();
  const { status, stdout, stderr } = spawnSync("node", [...flags, file], {
    env,
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  const lines = `${stdout}\n${stderr}`.split("\n").map((line) => line.split(MARK));
  for (const [text] of lines) if (text !== "") report.comment(text);
  const results = lines.flatMap(([, json]) => (json === undefined ? [] : [JSON.parse(json)]));
  for (const result of results) report.add(result);
  if (status !== 0) report.add(crashed(file, "test failed"));
  else if (results.length === 0)
    report.add(summarize({ name: file, options: {}, diagnostics: [], children: [] }, native.now() - started));
}

function run() {
  const { args } = native.launch;
  const files = (args.length > 0 ? args : ["."]).flatMap((arg) => {
    const target = path.resolve(arg);
    if (!fs.existsSync(target)) {
      native.write(2, `Could not find '${target}'\n`);
      process.exit(1);
    }
    return fs.statSync(target).isDirectory()
      ? find(target, args.length > 0 && path.basename(target) === "test")
      : [target];
  });
  const report = new Report();
  for (const file of new Set(files.sort())) runFile(file, report);
  report.finish();
}

module.exports = { run };
