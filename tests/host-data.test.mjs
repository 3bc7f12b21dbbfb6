// A host folder that other programs use at the same time.
import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { closeSync, openSync, readFileSync, rmSync, writeSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { describe, it } from "node:test";
import { folder, output, overlay, ROOT, sandbox, writable } from "./support/fixtures.mjs";

const unix = { skip: process.platform === "win32" && "needs Unix" };
const linux = { skip: process.platform !== "linux" && "needs Linux" };

/** A Python on the host, which runs `setup` and then each line that it is asked. */
async function hostProgram(t, cwd, setup) {
  const loop = `import sys, fcntl, sqlite3\n${setup}\nprint(flush=True)\nfor line in sys.stdin: print(eval(line), flush=True)`;
  const child = spawn("python3", ["-c", loop], { cwd, stdio: ["pipe", "pipe", "inherit"] });
  t.after(() => child.kill());
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const answer = async () => (await lines.next()).value;
  await answer();
  return (line) => {
    child.stdin.write(`${line}\n`);
    return answer();
  };
}

describe("a shared folder", () => {
  it("keeps every line that both sides append", async (t) => {
    const { box, source } = await writable(t);
    const log = openSync(join(source, "log"), "a");
    let [isRunning, lines] = [true, 0];
    box
      .exec("exec >> log; for ((i = 0; i < 3000; i++)); do echo box; : < /dev/null; done")
      .finally(() => (isRunning = false));
    for (; isRunning; await new Promise(setImmediate)) for (let i = 0; i < 50; i++, lines++) writeSync(log, "own\n");
    closeSync(log);
    const count = (word) => readFileSync(join(source, "log"), "utf8").split(word).length - 1;
    assert.deepEqual([count("box\n"), count("own\n")], [3000, lines]);
  });

  it("enforces permission bits as memory does, also for root", unix, async (t) => {
    const script = `mkdir -p d/e; echo x | tee d/f d/e/g > w; chmod 0 d/f; chmod 400 w; chmod 500 d
      cat d/f; echo y > w; truncate -s0 w; rm -f d/f; mv d/f z; mv w d; touch d/n; mkdir d/n; ln w d/l; ln -s w d/l; sed -i p d/f
      chmod 600 d; cat d/e/g; cd d; chmod 300 d; ls d; cat d/e/g; chmod -R u+rwx .`;
    const expected = await output(await sandbox(t, { cwd: "/m" }), script);
    assert.equal(expected.match(/Permission denied/g).length, 14);
    for (const make of [writable, overlay]) assert.equal(await output((await make(t)).box, script), expected);
  });

  it("gets its quota back when the host removes files, but not for a removed file that is open", unix, async (t) => {
    for (const maxBytes of [undefined, 300_000]) {
      const source = folder(t);
      const mounts = [{ source, target: "/m", mode: "rw", maxBytes }];
      const box = await sandbox(t, { mounts, cwd: "/m", limits: { maxFileSystemBytes: 300_000 } });
      for (let round = 0; round < 8; round++) {
        assert.equal(await output(box, `head -c 200000 /dev/zero > report${round}`), "");
        rmSync(join(source, `report${round}`));
      }
      const hoard = "exec 3> a 4> b; head -c 200000 /dev/zero >&3; rm a; head -c 200000 /dev/zero >&4";
      assert.match(await output(box, hoard), /No space left/);
      assert.equal(await output(box, "rm b; head -c 200000 /dev/zero > c"), "");
    }
  });

  it("cannot be used to take the host's descriptors", unix, (t) => {
    const program = `require("sunaba").createSandbox({ mounts: [{ source: process.argv[1], target: "/m" }] }).then(async (box) => {
      const onOutput = () => require("fs").readFileSync("package.json");
      console.log((await box.exec("while exec {fd}< /m/f; do :; done 2>&1; sleep .1", { onOutput })).stdout);
    })`;
    const args = ["-c", 'ulimit -n 400; exec "$@"', "sh", process.execPath, "-e", program, folder(t, { f: "" })];
    const { stdout, stderr } = spawnSync("sh", args, { cwd: ROOT, encoding: "utf8" });
    assert.deepEqual([/Too many open files/.test(stdout), stderr], [true, ""]);
  });

  it("is walked correctly where it is deep", async (t) => {
    const script = `p=$(printf 'd/%.0s' {1..70}); mkdir -p $p; echo x > $p/f; cp -r d e; find . | wc -l
      cat $p/../../d/d/f; mv \${p:0:80} moved; cat $p/f 2> /dev/null || echo gone; mkdir -p $p; ls $p
      (cd $p; cd $(printf '../%.0s' {1..70}); ls); rm -r d e moved; ls`;
    for (const make of [writable, overlay])
      assert.equal(await output((await make(t)).box, script), "143\nx\ngone\nd\ne\nmoved\n");
  });

  it("opens a file anew through /dev/fd", linux, async (t) => {
    const script = "exec 3> f; echo old >&3; rm f; cat /dev/fd/3; echo new > /dev/fd/3; cat /dev/fd/3 /dev/fd/3";
    for (const make of [writable, overlay]) assert.equal(await output((await make(t)).box, script), "old\nnew\nnew\n");
  });
});

describe("a lock on a host file", unix, () => {
  it("is honoured both ways by flock", async (t) => {
    const { box, source } = await writable(t, { f: "" });
    const ask = await hostProgram(
      t,
      source,
      "f = open('f')\ndef lock():\n try: return not fcntl.flock(f, 6)\n except OSError: return False",
    );
    const commands = { ask: async () => ({ stdout: await ask("lock()") }) };
    const holder = await sandbox(t, { mounts: [{ source, target: "/m" }], commands });
    assert.equal(await output(holder, "flock /m/f ask"), "False");
    assert.equal(await ask("lock()"), "True");
    assert.equal(await output(box, "flock -n f true; echo $?"), "1\n");
  });

  for (const [what, options, work] of [
    [
      "a script opens and closes the file",
      '{ mounts: [{ source, target: "/m", mode: "rw" }] }',
      'await box.exec("cat /m/db; : >> /m/db; chmod 644 /m/db; touch /m/db")',
    ],
    [
      "the file is pushed",
      "{}",
      'await box.push(source + "/db", "db"); equal(await box.fs.readFile("db", "utf8"), "data")',
    ],
    [
      "the native backend reads and writes the file",
      '{ backend: "native", cwd: source }',
      `await box.fs.writeFile("db", "a"); await box.fs.appendFile("db", "b"); await box.fs.utimes("db", 1, 1);
      equal(await box.fs.readFile("db", "utf8"), "ab")`,
    ],
  ]) {
    it(`survives when it is the embedder's own, and ${what}`, linux, (t) => {
      // It stands for a database library in the Node process.
      const library = `#include <fcntl.h>
        #include <stdlib.h>
        __attribute__((constructor)) static void lock(void) {
          struct flock all = { .l_type = F_WRLCK };
          if (fcntl(open(getenv("LOCKED"), O_RDWR | O_CLOEXEC), F_SETLK, &all)) abort();
          unsetenv("LD_PRELOAD");
        }`;
      const source = folder(t, { db: "data", "lock.c": library });
      execFileSync("cc", ["-shared", "-fPIC", "-o", "lock.so", "lock.c"], { cwd: source });
      const program = `(async () => {
        const [source, { equal }] = [process.argv[1], require("assert")];
        const count = () => require("fs").readdirSync("/proc/self/fd").length;
        const box = await require("sunaba").createSandbox(${options});
        const before = count();
        for (let round = 0; round < 50; round++) { ${work} }
        await box.close();
        const probe = "import fcntl, os; fcntl.lockf(open(os.environ['LOCKED'], 'r+'), fcntl.LOCK_EX | fcntl.LOCK_NB)";
        console.log(count() - before < 10, /BlockingIOError/.test(require("child_process").spawnSync("python3", ["-c", probe]).stderr));
      })()`;
      const env = { ...process.env, LD_PRELOAD: join(source, "lock.so"), LOCKED: join(source, "db") };
      assert.equal(
        execFileSync(process.execPath, ["-e", program, source], { cwd: ROOT, env, encoding: "utf8" }),
        "true true\n",
      );
    });
  }

  for (const journal of ["wal", "delete"]) {
    it(`keeps a ${journal}-mode database whole while both sides write it`, async (t) => {
      const { box, source } = await writable(t);
      const step = "begin immediate; insert into t select count(*), randomblob(3000) from t; commit;";
      const settings = "pragma busy_timeout=60000; pragma synchronous=off; pragma wal_autocheckpoint=20;";
      const setup = `import time
db = sqlite3.connect('db', isolation_level=None)
db.executescript('pragma journal_mode=${journal}; ${settings} create table t(n unique, b)')
def work():
  for _ in range(150): db.executescript('${step}'); time.sleep(0.002)`;
      const ask = await hostProgram(t, source, setup);
      const write = () =>
        box.exec("sqlite3 -bail db > /dev/null", { stdin: settings + `${step}\n`.repeat(150), timeoutMs: 120_000 });
      const [, ...results] = await Promise.all([ask("work()"), write(), write()]);
      assert.deepEqual(
        results.map(({ stderr }) => stderr),
        ["", ""],
      );
      const query = "select count(*), max(n), (select * from pragma_integrity_check) from t";
      assert.equal(await ask(`db.execute('${query}').fetchone()`), "(450, 449, 'ok')");
    });
  }

  it("excludes in an overlay across the copying of the file", async (t) => {
    const { box } = await overlay(t, { f: "" });
    assert.equal(await output(box, "flock f sh -c 'echo >> f; flock -n f true; echo $?'"), "1\n");
  });

  it("keeps an overlay from replacing a live database", async (t) => {
    const { box, source } = await overlay(t, {});
    const setup =
      "db = sqlite3.connect('db', isolation_level=None)\ndb.executescript('pragma journal_mode=wal; create table t(x)')";
    const ask = await hostProgram(t, source, setup);
    assert.equal(await output(box, "sqlite3 db 'insert into t values (1); select count(*) from t'"), "1\n");
    const { applied, conflicts } = await box.applyChanges();
    assert.deepEqual([applied, conflicts.includes("/m/db"), conflicts.includes("/m/db-wal")], [[], true, true]);
    assert.equal(await ask("db.execute('select count(*) from t').fetchone()"), "(0,)");
  });
});
