import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { realpathSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { filesIn, folder, output, ROOT, sandbox } from "./support/fixtures.mjs";

const unix = { skip: process.platform === "win32" && "needs Unix links and FIFOs" };

describe("host mounts", () => {
  const traced = { skip: spawnSync("strace", ["-o", "/dev/null", "true"]).status !== 0 && "needs strace" };
  it("get what was written to them onto the disk at a bare sync", traced, (t) => {
    const [written, read] = [folder(t), folder(t, { kept: "K" })];
    const mounts = [
      { source: written, target: "/w", mode: "rw" },
      { source: read, target: "/r" },
    ];
    const script = `const box = await require("sunaba").createSandbox(${JSON.stringify({ mounts })});
      await box.exec("mkdir /w/d; echo 1 > /w/d/new; echo 2 > memory; sync");`;
    const trace = ["-fy", "-e", "trace=fsync,fdatasync", process.execPath, "-e", `(async () => { ${script} })()`];
    const synced = spawnSync("strace", trace, { cwd: ROOT, encoding: "utf8" }).stderr.matchAll(/sync\(\d+<(.*?)>/g);
    assert.deepEqual(
      Array.from(synced, (call) => call[1]),
      [realpathSync(join(written, "d/new"))],
    );
  });

  it("refuse every write when read-only, as an error of that command", async (t) => {
    const source = folder(t, { a: "A", "d/b": "B" });
    const box = await sandbox(t, { mounts: [{ source, target: "/m" }], cwd: "/m" });
    const writes = [
      "echo x > a",
      "echo x >> a",
      ": <> a",
      "touch a",
      "touch n",
      "rm a",
      "rm -r d",
      "mkdir n",
      "mv a n",
      "chmod 0 a",
      "ln a n",
      "ln -s a n",
      "sed -i s/A/x/ a",
      "ln -s /m/a /tmp/l; echo x > /tmp/l",
      "ln a /tmp/h",
      "exec 3< a; echo x > /dev/fd/3",
    ];
    for (const script of writes) {
      assert.match(
        await output(box, `${script} || echo refused`),
        /(Read-only|cross-device|Bad file).*\n(.*\n)*refused\n$/,
        script,
      );
    }
    assert.deepEqual(filesIn(source), { a: "A", "d/b": "B" });
  });

  it("write through when rw, without set-id bits", unix, async (t) => {
    const source = folder(t, { a: "A" });
    const box = await sandbox(t, { mounts: [{ source, target: "/m", mode: "rw" }], cwd: "/m" });
    assert.equal(
      await output(box, "mkdir 目录; echo B >> a; mv a 目录/; echo C > /tmp/c; mv /tmp/c .; chmod 6755 c"),
      "",
    );
    assert.deepEqual(filesIn(source), { "目录/a": "AB\n", c: "C\n" });
    assert.equal(statSync(join(source, "c")).mode & 0o7777, 0o755);
  });

  it("let no path or link out", unix, async (t) => {
    const outer = folder(t, { secret: "S", "inner/ok": "ok\n" });
    const source = join(outer, "inner");
    symlinkSync("../secret", join(source, "relative"));
    symlinkSync(join(outer, "secret"), join(source, "absolute"));
    symlinkSync(outer, join(source, "directory"));
    symlinkSync("/m/ok", join(source, "inside"));
    for (const mode of ["ro", "rw", "overlay"]) {
      const box = await sandbox(t, { mounts: [{ source, target: "/m", mode }], cwd: "/m" });
      for (const path of ["../secret", "relative", "absolute", "directory/secret"]) {
        assert.equal(await output(box, `cat ${path}`), `cat: ${path}: No such file or directory\n`);
      }
      await box.exec("for p in ../secret relative absolute directory/secret; do echo x > $p; done");
      assert.equal(await output(box, "cat inside"), "ok\n");
    }
    assert.equal(filesIn(outer).secret, "S");
  });

  it("are not blocked by a FIFO", unix, async (t) => {
    const source = folder(t, { a: "x\n" });
    execFileSync("mkfifo", [join(source, "pipe")]);
    const box = await sandbox(t, { mounts: [{ source, target: "/m", mode: "rw" }], cwd: "/m" });
    const refusal = "pipe: No such device or address\n";
    assert.equal(await output(box, "cat pipe; echo > pipe; grep -r x"), `cat: ${refusal}bash: ${refusal}a:x\n`);
  });

  it("nest, in any order, and cannot be moved aside", async (t) => {
    const [outer, inner] = [folder(t, { "a/keep/f": "F" }), folder(t, { g: "G" })];
    const mounts = [
      { source: join(outer, "a/keep"), target: "/m/a/keep" },
      { source: inner, target: "/m/new/deep" },
      { source: outer, target: "/m", mode: "rw" },
    ];
    const box = await sandbox(t, { mounts, cwd: "/m" });
    assert.equal(await output(box, "find . -type f; cat new/deep/../../a/keep/f"), "./a/keep/f\n./new/deep/g\nF");
    await box.exec("mv a b; mv a/keep a/k; rm -rf a new; echo x > a/keep/f");
    assert.deepEqual([filesIn(outer), filesIn(inner)], [{ "a/keep/f": "F" }, { g: "G" }]);
  });

  for (const mode of ["rw", "overlay"]) {
    it(`answer as Linux does on any host, when ${mode}`, async (t) => {
      const source = folder(t, { "full/f": "F", file: "a\r\n" });
      const box = await sandbox(t, { mounts: [{ source, target: "/m", mode }], cwd: "/m" });
      const script = `rm -f *.log; cat *.log a:b/c; mkdir d empty locked own own/x; : > d/moved
        mv -T d full; mv -T d own; mv -T d empty; ls empty; chmod 0 locked; rmdir locked own; dos2unix -q file; od -An -c file`;
      assert.deepEqual((await output(box, script)).split("\n"), [
        "cat: '*.log': No such file or directory",
        "cat: 'a:b/c': No such file or directory",
        "mv: cannot move 'd' to 'full': Directory not empty",
        "mv: cannot move 'd' to 'own': Directory not empty",
        "moved",
        "rmdir: failed to remove 'own': Directory not empty",
        "   a  \\n",
        "",
      ]);
    });
  }

  it("count what they already hold against maxBytes", async (t) => {
    const source = folder(t, { old: "x".repeat(60_000) });
    const box = await sandbox(t, { mounts: [{ source, target: "/m", mode: "rw", maxBytes: 100_000 }], cwd: "/m" });
    assert.match(await output(box, "head -c 50000 /dev/zero > new"), /No space left on device/);
    assert.equal(await output(box, "rm old; head -c 90000 /dev/zero > new"), "");
    assert.match(await output(box, "truncate -s 1G new"), /No space left on device/);
  });
});

describe("provided mounts", () => {
  it("are not all taken for one file, though they have no inodes", async (t) => {
    const files = { "/a/d/e/f": "old\n", "/a/d/mine": "", "/b/d/e/f": "new\n" };
    const below = (path) => Object.keys(files).filter((file) => file.startsWith(`${path}/`.replace("//", "/")));
    const provider = {
      stat: (path) => (path in files ? { directory: false, size: files[path].length } : { directory: true }),
      readdir: (path) =>
        [...new Set(below(path).map((file) => file.slice(path.length).split("/").find(Boolean)))].map((name) => ({
          name,
          directory: !(`${path}/${name}` in files),
        })),
      readFile: (path) => files[path],
    };
    const box = await sandbox(t, { mounts: [{ target: "/p", provider }] });
    const script = `diff -rq /p/a /p/b; git diff --no-index --name-status /p/a /p/b; cp -r --no-preserve=mode /p/a/d /p/b/d .; cat d/e/f`;
    assert.equal(
      await output(box, script),
      "Files /p/a/d/e/f and /p/b/d/e/f differ\nOnly in /p/a/d: mine\nM\t/p/a/d/e/f\nD\t/p/a/d/mine\nnew\n",
    );
  });

  it("fetch a file only when it is read", async (t) => {
    const reads = [];
    const provider = {
      stat: (path) =>
        ({ "/": { directory: true }, "/a": { directory: false, size: 3 }, "/bad": { directory: false } })[path],
      readdir: () => [{ name: "a", directory: false }],
      async readFile(path) {
        if (path === "/bad") throw Object.assign(new Error("no"), { code: "EACCES" });
        reads.push(path);
        return "abc";
      },
    };
    const box = await sandbox(t, { mounts: [{ target: "/p", provider }] });
    assert.equal(await output(box, "stat -c '%n %s %a' /p/*"), "/p/a 3 444\n");
    assert.deepEqual(reads, []);
    assert.equal(
      await output(box, "cat /p/bad /p/no /p/a"),
      "cat: /p/bad: Permission denied\ncat: /p/no: No such file or directory\nabc",
    );
    assert.equal(await box.fs.readFile("/p/a", "utf8"), "abc");
    await assert.rejects(box.fs.writeFile("/p/a", ""), { code: "EROFS" });
  });
});
