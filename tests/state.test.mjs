import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { createSandbox } from "sunaba";
import { filesIn, folder, output, ROOT, sandbox } from "./support/fixtures.mjs";

const LISTING = "find . -mindepth 1 -printf '%p %y %m %n %s %l\\n' | sort; grep -r .";

function seeded(seed) {
  let state = seed;
  return (bound) => {
    state = (Math.imul(state, 1103515245) + 12345) >>> 0;
    return (state >>> 8) % bound;
  };
}

async function overlay(t, files, options) {
  const source = folder(t, files);
  const mounts = [{ source, target: "/m", mode: "overlay" }];
  return { source, mounts, box: await sandbox(t, { mounts, cwd: "/m", ...options }) };
}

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

  it("are refused when damaged, newer, too large or missing their overlay", async (t) => {
    const { box } = await overlay(t, {});
    await box.exec("seq 10000 > /tmp/f; touch new");
    const snapshot = await box.snapshot();
    const flipped = Buffer.from(snapshot).fill(7, 500, 501);
    const newer = sealed(Buffer.from(snapshot).fill(2, 8, 9));
    const cases = [
      [flipped, /checksum/],
      [snapshot.subarray(0, -1), /checksum/],
      [Buffer.from("{}"), /not a sunaba snapshot/],
      [newer, /format 2 is newer/],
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

describe("overlay changes", () => {
  it("are listed with diffs, then applied", async (t) => {
    const files = { edit: "a\nb\n", same: "s\n", "old/x": "x\n" };
    const { box, source } = await overlay(t, files);
    await box.exec("sed -i s/b/c/ edit; touch same; mv old new; echo t > t; rm t");
    assert.deepEqual(filesIn(source), files);
    const changes = await box.changes();
    assert.deepEqual(
      changes.map(({ kind, type, path }) => `${kind} ${type} ${path}`),
      [
        "modified file /m/edit",
        "added directory /m/new",
        "added file /m/new/x",
        "deleted directory /m/old",
        "deleted file /m/old/x",
      ],
    );
    assert.equal(changes[0].diff, "--- a/edit\n+++ b/edit\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n");
    assert.deepEqual(await box.applyChanges(), { applied: changes.map(({ path }) => path), conflicts: [] });
    assert.deepEqual(filesIn(source), { edit: "a\nc\n", same: "s\n", "new/x": "x\n" });
    assert.deepEqual(await box.changes(), []);
  });

  it("do not overwrite what the host changed meanwhile", async (t) => {
    const { box, source } = await overlay(t, { edited: "1", removed: "1", "d/x": "1", fine: "1" });
    await box.exec("echo -n box | tee edited added fine; rm -r removed d");
    const host = { edited: "host", removed: "host", added: "host", "d/y": "host" };
    for (const [name, text] of Object.entries(host)) writeFileSync(join(source, name), text);
    const conflicts = ["/m/added", "/m/d", "/m/edited", "/m/removed"];
    assert.deepEqual(await box.applyChanges(), { applied: ["/m/d/x", "/m/fine"], conflicts });
    assert.deepEqual(filesIn(source), { ...host, fine: "box" });
    assert.equal(await output(box, "cat edited"), "box");
    await box.discardChanges();
    assert.equal(await output(box, "cat edited removed d/y"), "hosthosthost");
  });

  it("match a writable mount and memory under random edits", {
    skip: process.platform === "win32" && "needs links",
  }, async (t) => {
    const files = { "a/a/a": "1\n", "a/b": "2\n", "b/c/a": "3\n", c: "4\n" };
    const listing = "find . -mindepth 1 -printf '%p %y %l\\n' | sort; grep -r .";
    for (let seed = 0; seed < 40; seed++) {
      const random = seeded(seed);
      const path = () => Array.from({ length: 1 + random(3) }, () => "abc"[random(3)]).join("/");
      const edits = [
        () => `echo ${random(99)} >> ${path()}`,
        () => `echo ${random(99)} > ${path()}`,
        () => `mkdir -p ${path()}`,
        () => `rm -r ${path()}`,
        () => `rmdir ${path()}`,
        () => `mv -T ${path()} ${path()}`,
        () => `ln -s ${path()} ${path()}`,
      ];
      const script = `${Array.from({ length: 30 }, () => `${edits[random(edits.length)]()}; echo $?`).join("\n")}\n${listing}`;
      const { box, source } = await overlay(t, files);
      const direct = await sandbox(t, { mounts: [{ source: folder(t, files), target: "/m", mode: "rw" }], cwd: "/m" });
      const memory = await sandbox(t, { files, cwd: "/m" });
      const expected = (await direct.exec(script)).stdout;
      assert.equal((await memory.exec(script)).stdout, expected, script);
      assert.equal((await box.exec(script)).stdout, expected, script);
      assert.deepEqual((await box.applyChanges()).conflicts, [], script);
      const host = await sandbox(t, { mounts: [{ source, target: "/m" }], cwd: "/m" });
      assert.equal(await output(host, listing), await output(direct, listing), script);
    }
  });
});
