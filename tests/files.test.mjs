// What the file commands do where there is no real tool to compare with: across mounts and at the sandbox's limits.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { filesIn, folder, output, sandbox } from "./support/fixtures.mjs";

describe("file commands", () => {
  it("move a tree from one mount to another", async (t) => {
    const source = folder(t, { "d/a": "A", "d/e/b": "B" });
    const box = await sandbox(t, { mounts: [{ source, target: "/m", mode: "rw" }] });
    const script = "touch -d @86400 /m/d/a; mv /m/d .; stat -c %Y d/a; ls /m; mv d/e /m; ls d";
    assert.equal(await output(box, script), "86400\na\n");
    assert.deepEqual(filesIn(source), { "e/b": "B" });
  });

  it("keep the source of a move that does not fit", async (t) => {
    const source = folder(t, { big: "x".repeat(200_000) });
    const mounts = [{ source, target: "/m", mode: "rw" }];
    const box = await sandbox(t, { mounts, limits: { maxFileSystemBytes: 100_000 } });
    assert.match((await box.exec("mv /m/big .")).stderr, /No space left on device/);
    assert.equal(filesIn(source).big.length, 200_000);
  });

  it("see mount points while walking, and stay out on request", async (t) => {
    const box = await sandbox(t, { mounts: [{ source: folder(t, { f: "abc" }), target: "/tmp/top/m" }] });
    assert.equal(
      await output(box, "find /tmp/top -size 3c; find /tmp/top -xdev"),
      "/tmp/top/m/f\n/tmp/top\n/tmp/top/m\n",
    );
  });

  it("handle a deep tree", async (t) => {
    const box = await sandbox(t);
    const script = `mkdir -p $(printf 'd/%.0s' {1..300}); cp -a d e; find e | wc -l; du -s --inodes e; rm -r d e; ls`;
    assert.equal(await output(box, script), "300\n300\te\n");
  });

  it("keep a hole through a snapshot", async (t) => {
    const box = await sandbox(t);
    await output(box, "echo end | dd of=f bs=1M seek=8K status=none");
    const copy = await sandbox(t, { snapshot: await box.snapshot() });
    assert.equal(await output(copy, "stat -c %s f; tail -c 4 f"), `${2 ** 33 + 4}\nend\n`);
  });

  it("stop at the deadline or the memory limit", async (t) => {
    const box = await sandbox(t);
    const endless = [
      "sha1sum /dev/zero",
      "hexdump /dev/zero",
      "xxd -a /dev/zero",
      "strings /dev/zero",
      "dd if=/dev/zero of=/dev/null",
      "cp /dev/zero /dev/null",
      "yes | xargs -P3 -n1 true",
      "timeout 100 sleep 100",
    ];
    for (const script of endless) assert.equal((await box.exec(script, { timeoutMs: 50 })).stopped, "timeout", script);
    assert.equal((await box.exec("dd if=/dev/zero of=/dev/null bs=100G count=1")).stopped, "memory");
  });
});
