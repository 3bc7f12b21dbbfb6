import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { createSandbox } from "sunaba";
import { folder, output, overlay, ROOT, sandbox, seeded } from "./support/fixtures.mjs";

const LISTING = "find . -mindepth 1 -printf '%p %y %m %n %s %l\\n' | sort; grep -r .";

describe("snapshots", () => {
  it("bring back files, links, modes, times and the directory", async (t) => {
    const box = await sandbox(t, { cwd: "/work" });
    await box.exec(
      "mkdir d; echo a > d/a; ln d/a hard; ln -s d/a soft; mkfifo p; truncate -s 1M hole; touch -d @5 hard; chmod 500 d",
    );
    const restored = await sandbox(t, { snapshot: await box.snapshot() });
    assert.equal(
      await output(restored, LISTING.replace("grep -r .", "cat soft")),
      await output(box, LISTING.replace("grep -r .", "cat soft")),
    );
    assert.equal(await output(restored, "pwd; stat -c %Y d/a; echo b >> hard; cat d/a"), "/work\n5\na\nb\n");
  });

  it("open in format 1", async (t) => {
    const { box } = await overlay(
      t,
      { gone: "", kept: "K\n" },
      { cwd: undefined, snapshot: readFileSync(join(ROOT, "tests/fixtures/snapshot-v1.bin")) },
    );
    const expected = "/work\nhello\nhello\n640 2 86400\nfifo\n1024\nkept\nnew\n";
    assert.equal(
      await output(box, "pwd; cat soft hard; stat -c '%a %h %Y' d/file; stat -c %F pipe; wc -c < hole; ls /m"),
      expected,
    );
  });

  it("open in format 1 with a file that begins with a hole", async (t) => {
    const box = await createSandbox({ snapshot: readFileSync(join(ROOT, "tests/fixtures/snapshot-v1-hole.bin")) });
    t.after(() => box.close());
    assert.equal(await output(box, "wc -c < late; tail -c 4 late | od -An -c"), "10000003\n  \\0   e   n   d\n");
  });

  it("open in format 2, which knows where files were moved", async (t) => {
    const snapshot = readFileSync(join(ROOT, "tests/fixtures/snapshot-v2.bin"));
    const { box } = await overlay(t, { old: "moved\n" }, { snapshot });
    assert.equal(await output(box, "ls; cat new /tmp/t"), "new\nmoved\nmemory\n");
    await box.discardChanges({ paths: ["new"] });
    assert.equal(await output(box, "ls"), "old\n");
  });

  it("are refused when damaged, newer, too large or missing their overlay", async (t) => {
    const { box } = await overlay(t, {});
    await box.exec("seq 10000 > /tmp/f; touch new");
    const snapshot = await box.snapshot();
    const flipped = Buffer.from(snapshot).fill(snapshot[500] ^ 1, 500, 501);
    const newer = sealed(Buffer.from(snapshot).fill(3, 8, 9));
    const cases = [
      [flipped, /checksum/],
      [snapshot.subarray(0, -1), /checksum/],
      [Buffer.from("{}"), /not a sunaba snapshot/],
      [newer, /format 3 is newer/],
      [snapshot, /overlay at \/m/],
    ];
    for (const [bytes, message] of cases)
      await assert.rejects(createSandbox({ snapshot: bytes }), { type: "validation", message });
    const mounts = [{ source: folder(t), target: "/m", mode: "overlay" }];
    await assert.rejects(createSandbox({ snapshot, mounts, limits: { maxFileSystemBytes: 1000 } }), /do not fit/);
  });

  function sealed(bytes) {
    createHash("sha256")
      .update(bytes.subarray(0, -32))
      .digest()
      .copy(bytes, bytes.length - 32);
    return bytes;
  }

  it("never fail inside when forged with a right checksum", async (t) => {
    const { mounts } = await overlay(t, { gone: "" });
    const [good, random] = [readFileSync(join(ROOT, "tests/fixtures/snapshot-v1.bin")), seeded(1)];
    for (let round = 0; round < 500; round++) {
      const bytes = Buffer.from(good);
      bytes[16 + random(bytes.length - 48)] = [0, 1, 2, 4, 46, 47, 255][random(7)];
      const use = async (box) => box.changes().finally(() => box.close());
      await createSandbox({ snapshot: sealed(bytes), mounts })
        .then(use)
        .catch((error) => assert.notEqual(error.type, "internal", error.message));
    }
  });
});

describe("forks", () => {
  it("go their own way, with the same options", async (t) => {
    const { box } = await overlay(
      t,
      { a: "host\n" },
      { env: { V: "v" }, commands: { hi: () => ({ stdout: "hi\n" }) } },
    );
    await box.exec("echo one >> a; echo one > /tmp/t");
    const fork = await box.fork();
    t.after(() => fork.close());
    await fork.exec("echo two | tee -a a /tmp/t");
    assert.equal(await output(box, "cat a /tmp/t"), "host\none\none\n");
    await box.close();
    assert.equal(await output(fork, "cat a /tmp/t; hi; echo $V"), "host\none\ntwo\none\ntwo\nhi\nv\n");
  });
});

describe("lasting shells", () => {
  it("keep their own state, run in turn, and outlive a timeout", async (t) => {
    const box = await sandbox(t);
    const [one, other] = [box.shell(), box.shell()];
    const [, second] = await Promise.all([one.exec("sleep .05; cd /tmp; x=1; f() { echo $x $PWD; }"), one.exec("f")]);
    assert.deepEqual([second, one.cwd], [{ stdout: "1 /tmp\n", stderr: "", exitCode: 0 }, "/tmp"]);
    assert.equal((await other.exec("f")).exitCode, 127);
    assert.equal((await one.exec("x=2; sleep 100", { timeoutMs: 500 })).stopped, "timeout");
    assert.equal((await one.exec("echo $?; f")).stdout, "124\n2 /tmp\n");
    await one.close();
    await assert.rejects(one.exec("f"), /closed/);
  });

  it("cannot gather more than the memory limit over several calls", async (t) => {
    const shell = (await sandbox(t, { limits: { maxMemoryBytes: 16 << 20 } })).shell();
    let calls = 0;
    while (!(await shell.exec(`printf -v v${calls} %1000000s`)).stopped) assert.ok(++calls < 20);
    assert.ok(calls > 4);
    assert.equal((await shell.exec("echo ${#v0}")).stdout, "0\n");
  });
});
