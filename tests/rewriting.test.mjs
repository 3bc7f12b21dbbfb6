// What rewrites a file leaves the old one or the new one, whole, and nothing else.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { chownSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { inOwnProcess, output, sandbox, seeded, writable } from "./support/fixtures.mjs";

const unix = { skip: process.platform === "win32" && "needs Unix links and modes" };

const SETUP = `cd /tmp; mkdir start; cd start; seq 20000 | sed 's/$/: some text/' > f; sed 's/text/new/' f > ../f
  touch -d @1000000 f ../f; diff -u f ../f > ../patch; cd ..; tar cf new.tar f; zip -q new.zip f; gzip -c f > start/g.gz
  cd start; echo old | tee g f.xz f.bz2 f.zst > /dev/null; tar cf a.tar f g; zip -q a.zip g`;

const COMMANDS = [
  "sed -i s/some/other/ f",
  "sed -i.bak s/some/other/ f",
  "awk -i inplace '{ print $1 }' f",
  "yq -i '.a = 1' f",
  "patch -s f /tmp/patch",
  "unix2dos -q f",
  "iconv -t utf-16 -o f f",
  "sort -r -o f f",
  "shuf --random-source=/tmp/f -o f f",
  "zip -q a.zip f",
  "unzip -qo /tmp/new.zip",
  "tar czf a.tar f",
  "tar rf a.tar f",
  "tar --delete -f a.tar g",
  "tar xf /tmp/new.tar",
  "gzip f",
  "gunzip -f g.gz",
  "bzip2 -f f",
  "xz -f f",
  "zstd -qf --rm f",
  "cp /tmp/f /tmp/copy; mv /tmp/copy f",
];

function digests(source) {
  const digest = (name) =>
    createHash("sha1")
      .update(readFileSync(join(source, name)))
      .digest("hex");
  return Object.fromEntries(readdirSync(source).map((name) => [name, digest(name)]));
}

describe("a command that rewrites a file", () => {
  it("leaves each file old or new when it is stopped at random points", async (t) => {
    const { box, source } = await writable(t);
    assert.equal(await output(box, SETUP), "");
    const reset = () => box.exec("rm -f *; cp -p /tmp/start/* .");
    const random = seeded(1);
    for (const command of COMMANDS) {
      await reset();
      const [before, started] = [digests(source), performance.now()];
      assert.equal(await output(box, command), "");
      const [duration, after] = [performance.now() - started, digests(source)];
      assert.notDeepEqual(after, before, command);
      for (let round = 0; round < 5; round++) {
        await reset();
        await box.exec(command, { timeoutMs: Math.ceil((duration * (1 + random(100))) / 100) });
        // This waits for a step that could not be interrupted.
        await box.exec(":");
        const now = digests(source);
        for (const [name, digest] of Object.entries(now))
          assert.ok([before[name], after[name]].includes(digest), `${command}: ${name}`);
        const isDone = Object.keys(after).every((name) => now[name] === after[name]);
        for (const name of Object.keys(before)) assert.ok(name in now || isDone, `${command}: ${name} is gone`);
      }
    }
  });

  it("leaves the old file when the disk fills", async (t) => {
    const { source } = await writable(t, { f: "line\n".repeat(10_000) });
    const before = digests(source);
    const box = await sandbox(t, { mounts: [{ source, target: "/m", mode: "rw", maxBytes: 60_000 }], cwd: "/m" });
    for (const command of [
      "sed -i p f",
      "sort -o f f f",
      "unix2dos f",
      "seq 99999 > /tmp/t; mv /tmp/t f",
      "tar cf f /tmp/t",
    ]) {
      assert.match(await output(box, command), /No space left/, command);
    }
    await assert.rejects(box.fs.writeFile("f", "x".repeat(70_000)), { code: "ENOSPC" });
    assert.deepEqual(digests(source), before);
  });

  it("leaves no draft even when the host process dies", { skip: process.platform !== "linux" }, async (t) => {
    const { source } = await writable(t, { f: "1\n2\n" });
    const program = `require("sunaba").createSandbox({ mounts: [{ source: process.argv[1], target: "/m", mode: "rw" }] })
      .then((box) => box.exec("sed -i -e '2w /dev/stderr' -e '2{e sleep 60' -e '}' /m/f", { onOutput: () => process.kill(process.pid, "SIGKILL") }))`;
    assert.equal(inOwnProcess(program, source).signal, "SIGKILL");
    assert.deepEqual(readdirSync(source), ["f"]);
  });

  it("keeps the file's links, mode and owner where the real one does", unix, async (t) => {
    const { box, source } = await writable(t, { f: "b\na\n", "d/f": "b\na\n", owned: "a\n" });
    const owner = process.getuid() || 1234;
    chownSync(join(source, "owned"), owner, process.getgid());
    const script = `ln f hard; ln -s f soft; chmod 640 f; sort -o soft f; cat hard; stat -c %a f
      chmod 500 d; sort -o d/f d/f; cat d/f; chmod 700 d; sed -i p owned; sort -o /dev/stdout f`;
    assert.equal(await output(box, script), "a\nb\n640\na\nb\na\nb\n");
    assert.equal(statSync(join(source, "owned")).uid, owner);
  });
});

describe("sort", () => {
  it("spills what does not fit in memory, with the same result", async (t) => {
    const random = seeded(2);
    const files = { f: Array.from({ length: 120_000 }, (_, i) => `${random(999)},k${random(5000)},${i}\n`).join("") };
    const script = ["", "-r", "-t, -k2,2 -s", "-t, -k2,2 -u", "-n -t, -k1,1r"]
      .map((options) => `sort ${options} f | md5sum`)
      .join("\n");
    const [roomy, tight] = [
      await sandbox(t, { files }),
      await sandbox(t, { files, limits: { maxMemoryBytes: 4 << 20 } }),
    ];
    assert.equal(await output(tight, `${script}; ls -A /tmp`), await output(roomy, script));
    assert.match(await output(tight, "sort -T /none f"), /cannot create temporary file in '\/none'/);
  });
});
