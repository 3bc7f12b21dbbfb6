// What has no oracle: confinement, limits, and databases in host folders.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { it } from "node:test";
import { folder, sandbox } from "./support/fixtures.mjs";

const ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)";

const sql = (box, database, stdin, options) => box.exec('sqlite3 "$1"', { args: [database], stdin, ...options });
const mounted = (source, mode = "rw") => ({ mounts: [{ source, target: "/data", mode }] });

it("keeps ATTACH, VACUUM INTO, URIs and writefile inside the sandbox", async (t) => {
  const [host, box] = [folder(t), await sandbox(t)];
  const inside = host.replaceAll("\\", "/").replace(/^\w:/, "");
  await box.fs.mkdir(inside, { recursive: true });
  const { stderr } = await sql(
    box,
    ":memory:",
    `CREATE TABLE t(x);
     VACUUM INTO '${inside}/copy.db';
     ATTACH 'file:${inside}/' || 'attached.db' AS a; CREATE TABLE a.u(y);
     SELECT writefile('${inside}/file', 'x');
     VACUUM INTO 'file:${inside}/unix.db?vfs=unix';
     ATTACH 'file:${inside}/windows.db?vfs=win32' AS w;`,
  );
  assert.deepEqual(await box.fs.readdir(inside), ["attached.db", "copy.db", "file"]);
  assert.deepEqual(readdirSync(host), []);
  assert.deepEqual(
    stderr.match(/no such vfs: \w+/g),
    ["unix", "win32"].map((vfs) => `no such vfs: ${vfs}`),
  );
});

it("loads no extension, and lets no pragma outlive its command", async (t) => {
  const box = await sandbox(t);
  for (const [input, message] of [
    ["SELECT load_extension('x');", /no such function/],
    [".load x", /\.load is not supported/],
  ]) {
    const { stderr, exitCode } = await sql(box, ":memory:", input);
    assert.match(stderr, message);
    assert.equal(exitCode, 1);
  }
  assert.equal((await sql(box, ":memory:", "PRAGMA hard_heap_limit = 1;")).stdout, "1\n");
  assert.equal((await sql(box, ":memory:", "PRAGMA hard_heap_limit;")).stdout, "0\n");
});

it("draws new random numbers in each command", async (t) => {
  const { stdout } = await (await sandbox(t)).exec("for i in 1 2 3; do sqlite3 :memory: 'SELECT random()'; done");
  assert.equal(new Set(stdout.trim().split("\n")).size, 3);
});

it("has the stack for the longest pattern", async (t) => {
  const match = "SELECT printf('%.*c', 25000, 'a') GLOB replace(printf('%.*c', 25000, 'x'), 'x', '*a');";
  assert.equal((await sql(await sandbox(t), ":memory:", match)).stdout, "1\n");
});

it("stops inside a built-in function", async (t) => {
  const box = await sandbox(t);
  const slow = "SELECT instr(printf('%.*c', 20000000, 'a'), printf('%.*c', 2000000, 'a') || 'b');";
  assert.equal((await sql(box, ":memory:", slow, { timeoutMs: 300 })).stopped, "timeout");
  // A later call waits for whatever the stopped one still runs.
  assert.equal((await sql(box, ":memory:", "SELECT 1;")).stdout, "1\n");
});

it("shares no in-memory database between sandboxes", async (t) => {
  const name = "file:/common?vfs=memdb";
  const other = await sandbox(t);
  const peek = () => sql(other, name, "SELECT count(*) FROM sqlite_schema;");
  const box = await sandbox(t, { commands: { peek: async () => ({ stdout: (await peek()).stdout }) } });
  assert.equal((await sql(box, name, "CREATE TABLE secret(x);\n.shell peek")).stdout, "0\n");
});

it("ends endless work, endless memory, deep nesting and a full disk with a clear error", async (t) => {
  const box = await sandbox(t, { limits: { maxMemoryBytes: 32 << 20, maxFileSystemBytes: 1 << 20 } });
  assert.equal(
    (await sql(box, ":memory:", `${ENDLESS} SELECT count(*) FROM n;`, { timeoutMs: 100 })).stopped,
    "timeout",
  );
  for (const input of [
    `CREATE TABLE t AS ${ENDLESS} SELECT zeroblob(50000) FROM n;`,
    "SELECT length(randomblob(900000000));",
    `.mode box\n${ENDLESS} SELECT printf('%1000d', i) FROM n;`,
  ]) {
    assert.equal((await sql(box, ":memory:", input)).stopped, "memory", input);
  }
  assert.match((await sql(box, ":memory:", `SELECT ${"1 + ".repeat(50_000)}1;`)).stderr, /too large/);
  await box.fs.writeFile("loop.sql", ".read loop.sql");
  assert.match((await sql(box, ":memory:", ".read loop.sql")).stderr, /nesting limit/);
  const full = await sql(
    box,
    "a.db",
    `CREATE TABLE t AS ${ENDLESS} SELECT zeroblob(50000) FROM n;\nPRAGMA integrity_check;`,
  );
  assert.match(full.stderr, /disk is full/);
  assert.equal(full.stdout, "ok\n");
});

it("locks a database against another sandbox that mounts the same folder", async (t) => {
  const host = folder(t);
  const other = await sandbox(t, mounted(host));
  const insert = () => sql(other, "/data/a.db", "INSERT INTO t VALUES(2);");
  const box = await sandbox(t, {
    ...mounted(host),
    commands: { insert: async () => ({ stdout: (await insert()).stderr }) },
  });
  const { stdout } = await sql(
    box,
    "/data/a.db",
    "CREATE TABLE t(x); BEGIN IMMEDIATE;\n.shell insert\nCOMMIT;\n.shell insert\nSELECT * FROM t;",
  );
  assert.equal(stdout, "Runtime error near line 1: database is locked (5)\n2\n");
  const readOnly = await sql(await sandbox(t, mounted(host, "ro")), "/data/a.db", "SELECT * FROM t;\nDELETE FROM t;");
  assert.equal(readOnly.stdout, "2\n");
  assert.match(readOnly.stderr, /readonly database/);
});

for (const journal of ["delete", "wal"]) {
  it(`recovers a ${journal}-mode database on the host after a kill in mid-transaction`, async (t) => {
    const host = folder(t);
    const stdin = `PRAGMA journal_mode = ${journal}; PRAGMA cache_size = 5;
      CREATE TABLE t AS ${ENDLESS} SELECT 1 AS x, zeroblob(2000) FROM n LIMIT 200;
      BEGIN; UPDATE t SET x = 2;\n.shell echo spilled; sleep 20`;
    const program = `require("sunaba").createSandbox(${JSON.stringify(mounted(host))}).then((box) =>
      box.exec("sqlite3 /data/a.db | grep --line-buffered spilled", { stdin: ${JSON.stringify(stdin)}, onOutput: () => console.log() }))`;
    const child = spawn(process.execPath, ["-e", program], { cwd: new URL("..", import.meta.url) });
    await once(child.stdout, "data");
    child.kill("SIGKILL");
    await once(child, "exit");
    const log = join(host, journal === "wal" ? "a.db-wal" : "a.db-journal");
    assert.ok(statSync(log).size > 100_000);
    const after = await sql(
      await sandbox(t, mounted(host)),
      "/data/a.db",
      "SELECT sum(x) FROM t; PRAGMA integrity_check;",
    );
    assert.equal(after.stdout, "200\nok\n");
    assert.ok(!existsSync(log));
  });
}

const HOST_PROGRAM = `import sqlite3, sys
database = sqlite3.connect(sys.argv[1], timeout=0, isolation_level=None)
for line in sys.stdin:
    try: print(database.execute(line).fetchall(), flush=True)
    except sqlite3.Error as error: print(error, flush=True)`;

const CLIENTS = {
  sqlite3: (box, text) => sql(box, "/data/a.db", text),
  python3: (box, text) =>
    box.exec('python3 -c "$1" /data/a.db | tr -d "[(,)]" | grep .', { args: [HOST_PROGRAM], stdin: text }),
};

for (const [client, ask] of Object.entries(CLIENTS)) {
  for (const journal of ["delete", "wal"]) {
    const skip = process.platform === "win32" && "there the two take turns";
    it(`${client} shares a ${journal}-mode database with a program on the host`, { skip }, async (t) => {
      const host = folder(t);
      const program = spawn("python3", ["-c", HOST_PROGRAM, join(host, "a.db")]);
      t.after(() => program.kill());
      const answers = createInterface({ input: program.stdout })[Symbol.asyncIterator]();
      const onHost = async (text) => program.stdin.write(`${text}\n`) && (await answers.next()).value;
      const box = await sandbox(t, { python: true, ...mounted(host) });
      const inside = async (text) => ask(box, text).then(({ stdout, stderr }) => stdout + stderr);
      for (const text of [`PRAGMA journal_mode = ${journal}`, "CREATE TABLE t(x)", "INSERT INTO t VALUES(1)"])
        await onHost(text);
      assert.equal(await inside("INSERT INTO t VALUES(2);\nSELECT sum(x) FROM t;"), "3\n");
      assert.equal(await onHost("SELECT sum(x) FROM t"), "[(3,)]");
      for (const text of ["BEGIN", "INSERT INTO t VALUES(4)"]) await onHost(text);
      assert.match(await inside("INSERT INTO t VALUES(8);"), /database is locked/);
      assert.equal(await inside("SELECT sum(x) FROM t;"), "3\n");
      assert.equal(await onHost("COMMIT"), "[]");
      assert.equal(existsSync(join(host, "a.db-wal")), journal === "wal");
      program.kill("SIGKILL");
      await once(program, "exit");
      assert.equal(await inside("SELECT sum(x) FROM t;"), "7\n");
    });
  }
}
