// A bug in an engine ends one command with a message. No input is known to make SQLite or QuickJS trap, so these tests
// run a copy of the package in whose saved memories one built-in function has a wild address.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { folder, output, ROOT, sandbox } from "./support/fixtures.mjs";

const CRASH = /^\w+: fatal error: the engine crashed: .*wasm trap: .*$/gm;

/** Finds the records that point to the string `name`, and spoils the word `distance` bytes from that pointer. */
function spoil(file, name, distance) {
  const image = readFileSync(file);
  const pointer = Buffer.alloc(4);
  // The image lacks the stack, which comes first in memory, and ends with its size.
  pointer.writeUInt32LE(image.indexOf(`${name}\0`) + image.readUInt32LE(image.length - 4));
  const place = image.indexOf(pointer);
  assert.ok(place > 0 && place % 4 === 0, `${file} has no record for ${name}`);
  image.writeUInt32LE(0xfffffff0, place + distance);
  writeFileSync(file, image);
}

/** What each of `scripts` prints in one sandbox, in a Node of its own that must survive them. */
function runSpoilt(t, guest, name, distance, scripts) {
  const root = folder(t);
  for (const part of ["package.json", "dist", "sunaba.node", `runtime/${guest}`]) {
    cpSync(join(ROOT, part), join(root, part), { recursive: true });
  }
  symlinkSync(join(ROOT, "node_modules"), join(root, "node_modules"), "junction");
  spoil(join(root, "runtime", guest, "memory.bin"), name, distance);
  const host = `require("./dist").createSandbox({ javascript: true }).then(async (box) => {
    const printed = [];
    for (const script of process.argv.slice(1)) printed.push((await box.exec("exec 2>&1; " + script)).stdout);
    console.log(JSON.stringify(printed));
  })`;
  const { stdout, stderr, status } = spawnSync(process.execPath, ["-e", host, ...scripts], {
    cwd: root,
    encoding: "utf8",
  });
  assert.deepEqual([stderr, status], ["", 0]);
  return JSON.parse(stdout).map((text) => text.replace(CRASH, "CRASH"));
}

it("a trap in SQLite ends that command, frees its locks and loses only its open transaction", (t) => {
  // In SQLite's FuncDef, the function comes four words before the name.
  const printed = runSpoilt(t, "sqlite", "soundex", -16, [
    `sqlite3 a.db "CREATE TABLE t(x); INSERT INTO t VALUES (1); SELECT 'before';" \\
      "BEGIN EXCLUSIVE; INSERT INTO t VALUES (2); SELECT soundex('a');" "SELECT 'after';"; echo $?`,
    `printf "SELECT soundex('a');\\nSELECT 'after';\\n" | sqlite3; echo $?`,
    `sqlite3 a.db "INSERT INTO t VALUES (3); SELECT group_concat(x) FROM t; PRAGMA integrity_check;"`,
  ]);
  assert.deepEqual(printed, ["before\nCRASH\n139\n", "CRASH\n139\n", "1,3\nok\n"]);
});

it("a trap in QuickJS ends that command, and no script can catch it", (t) => {
  // In QuickJS's JSCFunctionListEntry, the function comes three words after the name.
  const printed = runSpoilt(t, "js", "clz32", 12, [
    `node -e 'console.log("before"); try { Math.clz32(1) } finally { console.log("after") }'; echo $?`,
    `node -e 'setTimeout(() => Promise.resolve(1).then(Math.clz32)); http.createServer().listen(8000)'; echo $?`,
    `node -e 'new worker_threads.Worker("Math.clz32(1)", { eval: true }).on("exit", (code) => console.log(code))'`,
    `node -e 'http.createServer().listen(8000, function () { console.log(6 * 7); this.close() })'`,
  ]);
  assert.deepEqual(printed, ["before\nCRASH\n139\n", "CRASH\n139\n", "CRASH\n1\n", "42\n"]);
});

it("a trap in any of Python's threads ends that command, and one in a worker only the worker", async (t) => {
  const box = await sandbox(t, { python: { bundled: false } });
  const start = "import ctypes, multiprocessing, threading, time\ndef trap(): ctypes.string_at(2 ** 32 - 64, 8)\n";
  const run = async (code) =>
    (await output(box, 'python3 -c "$1"; echo $?', { args: [start + code] })).replace(CRASH, "CRASH");
  assert.equal(await run("try: trap()\nfinally: print('after')"), "CRASH\n139\n");
  assert.equal(await run("threading.Thread(target=trap).start(); time.sleep(100)"), "CRASH\n139\n");
  const worker = "worker = multiprocessing.Process(target=trap); worker.start(); worker.join(); print(worker.exitcode)";
  assert.equal(await run(worker), "CRASH\n139\n0\n");
});
