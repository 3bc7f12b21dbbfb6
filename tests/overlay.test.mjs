import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { filesIn, folder, output, overlay, ROOT, sandbox, seeded } from "./support/fixtures.mjs";

const unix = { skip: process.platform === "win32" && "needs Unix modes and links" };
const modeOf = (...path) => statSync(join(...path)).mode & 0o777;
const pathsOf = (changes) => changes.map(({ path }) => path);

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

  it("are marked where git would ignore them", async (t) => {
    const { box } = await overlay(t, {
      ".gitignore": "*.pyc\n!keep.pyc\nbuild/\n",
      ".git/info/exclude": "local\n",
      "src/a.py": "",
    });
    await box.exec(
      "mkdir -p build/x cache; touch src/{a,keep}.pyc build/x/keep.pyc local .git/x.pyc; echo '*' > cache/.gitignore",
    );
    assert.deepEqual(pathsOf((await box.changes()).filter(({ ignored }) => ignored)), [
      "/m/build",
      "/m/build/x",
      "/m/build/x/keep.pyc",
      "/m/cache/.gitignore",
      "/m/local",
      "/m/src/a.pyc",
    ]);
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
        () => `(a=${path()} b=${path()}; mv -T $a t && mv -T $b $a && mv -T t $b)`,
      ];
      const script = `${Array.from({ length: 30 }, () => `${edits[random(edits.length)]()}; echo $?`).join("\n")}\n${listing}`;
      const { box, source } = await overlay(t, files);
      const direct = await sandbox(t, { mounts: [{ source: folder(t, files), target: "/m", mode: "rw" }], cwd: "/m" });
      const memory = await sandbox(t, { files, cwd: "/m" });
      const expected = (await direct.exec(script)).stdout;
      assert.equal((await memory.exec(script)).stdout, expected, script);
      assert.equal((await box.exec(script)).stdout, expected, script);
      await box.applyChanges({ paths: [path(), path()] });
      assert.equal(await output(box, listing), await output(direct, listing), script);
      assert.deepEqual((await box.applyChanges()).conflicts, [], script);
      const host = await sandbox(t, { mounts: [{ source, target: "/m" }], cwd: "/m" });
      assert.equal(await output(host, listing), await output(direct, listing), script);
    }
  });
});

describe("a conflict", () => {
  it("is anything that the host changed after the sandbox read it", async (t) => {
    const { box, source } = await overlay(t, { renamed: "1", overwritten: "1", removed: "1", gone: "1", reread: "1" });
    await box.exec("cat *");
    for (const name of ["renamed", "overwritten", "removed", "reread"]) writeFileSync(join(source, name), "host");
    rmSync(join(source, "gone"));
    await box.exec("echo 2 | tee t overwritten gone; mv t renamed; rm removed; sed -i s/o/0/ reread");
    const conflicts = ["/m/gone", "/m/overwritten", "/m/removed", "/m/renamed"];
    assert.deepEqual(await box.applyChanges(), { applied: ["/m/reread"], conflicts });
    assert.deepEqual(filesIn(source), { renamed: "host", overwritten: "host", removed: "host", reread: "h0st" });
  });

  it("is a folder's mode that both changed, while the host's alone stands", unix, async (t) => {
    const { box, source } = await overlay(t, { "filled/a": "", "both/a": "", "removed/a": "" });
    await box.exec("touch filled/b both/b; chmod 711 both; rm -r removed");
    for (const name of ["filled", "both", "removed"]) chmodSync(join(source, name), 0o700);
    assert.deepEqual((await box.applyChanges()).conflicts, ["/m/both", "/m/removed"]);
    assert.deepEqual(
      [modeOf(source, "filled"), modeOf(source, "both"), modeOf(source, "removed")],
      [0o700, 0o700, 0o700],
    );
    assert.deepEqual(Object.keys(filesIn(source)).sort(), ["both/a", "both/b", "filled/a", "filled/b"]);
  });

  it("keeps the source of a move, also through an edit, a chain and a snapshot", async (t) => {
    const files = { a: "A", b: "B", "d/x": "X", "d/y": "Y" };
    const { box: first, source, mounts } = await overlay(t, files);
    await first.exec("mv b c; mv a b; sed -i s/B/b/ c; mv d e");
    const box = await sandbox(t, { mounts, snapshot: await first.snapshot() });
    for (const name of ["c", "e"]) writeFileSync(join(source, name), "host");
    assert.ok((await box.changes()).every(({ conflict }) => conflict));
    assert.deepEqual((await box.applyChanges()).applied, []);
    assert.deepEqual(filesIn(source), { ...files, c: "host", e: "host" });
  });

  it("is a path that is too long, which holds only what was moved into it", async (t) => {
    const { box, source } = await overlay(t, { old: "O" });
    await box.exec(
      "echo work > keep; n=$(printf %0250d); mkdir a; mv old a; for i in {1..20}; do mkdir b; mv a b/$n; mv b a; done",
    );
    assert.ok((await box.applyChanges()).conflicts.includes("/m/old"));
    assert.deepEqual(readdirSync(source).sort(), ["keep", "old"]);
  });
});

describe("applying changes", () => {
  it("leaves a running job's file open for its later writes", async (t) => {
    const { box, source } = await overlay(t, {});
    await box.exec("mkfifo /tmp/ready /tmp/go; mkdir d");
    const job = await box.jobs.start("{ echo one; echo > /tmp/ready; read < /tmp/go; echo two; } > d/out");
    await box.exec("read < /tmp/ready");
    assert.deepEqual((await box.applyChanges()).applied, ["/m/d", "/m/d/out"]);
    await box.exec("echo > /tmp/go");
    await job.wait();
    assert.deepEqual(await box.applyChanges(), { applied: ["/m/d/out"], conflicts: [] });
    assert.deepEqual(filesIn(source), { "d/out": "one\ntwo\n" });
  });

  it("takes only the paths that it is given, with the folders that they need", async (t) => {
    const { box, source } = await overlay(t, { moved: "M", "d/x": "X" });
    await box.exec("mkdir -p n/o; touch n/o/yes n/no good good2; rm -r d; mv moved target");
    const applied = ["/m/d", "/m/d/x", "/m/good", "/m/n", "/m/n/o", "/m/n/o/yes"];
    const paths = ["/m/good", "n/o/yes", "d/", "moved"];
    assert.deepEqual(await box.applyChanges({ paths }), { applied, conflicts: ["/m/moved"] });
    assert.deepEqual(await box.applyChanges({ paths: [] }), { applied: [], conflicts: [] });
    await box.discardChanges({ paths: ["target", "/m/n"] });
    assert.deepEqual(pathsOf(await box.changes()), ["/m/good2"]);
    assert.deepEqual(filesIn(source), { moved: "M", good: "", "n/o/yes": "" });
    for (const options of [
      { path: ["good2"] },
      { paths: "good2" },
      ["good2"],
      { paths: ["/tmp/x"] },
      { paths: [""] },
    ]) {
      await assert.rejects(box.applyChanges(options), { type: "validation" });
      await assert.rejects(box.discardChanges(options), { type: "validation" });
    }
  });

  it("writes into folders that are read-only, and shows a change of mode", unix, async (t) => {
    const { box, source } = await overlay(t, { "d/e/f": "1", run: "" });
    chmodSync(join(source, "d"), 0o555);
    chmodSync(join(source, "run"), 0o644);
    const script = "echo 2 > d/e/f; mv d/e x; chmod u+w d; touch d/new; chmod u-w d; chmod +x run";
    assert.equal(await output(box, script), "mv: cannot move 'd/e' to 'x': Permission denied\n");
    const { oldMode, mode, diff } = (await box.changes()).at(-1);
    assert.deepEqual(
      [oldMode, mode, diff],
      [0o644, 0o755, "diff --git a/run b/run\nold mode 100644\nnew mode 100755\n"],
    );
    assert.deepEqual(await box.applyChanges(), { applied: ["/m/d/e/f", "/m/d/new", "/m/run"], conflicts: [] });
    assert.deepEqual([modeOf(source, "d"), modeOf(source, "run")], [0o555, 0o755]);
    chmodSync(join(source, "d"), 0o755);
  });

  it("withholds what the host's git would run, unless it is named", async (t) => {
    const repository = {
      ".git/HEAD": "ref",
      ".git/config": "old",
      "bare/HEAD": "ref",
      "bare/objects/x": "",
      "sub/.git": "gitdir: x",
    };
    const { box, source } = await overlay(t, repository);
    await box.exec(`mkdir -p .git/hooks bare/hooks new/.git/hooks .git/refs
      echo new | tee .git/{config,commondir,hooks/pre-commit,refs/config} bare/hooks/update sub/.git new/.git/{config,hooks/x}`);
    const withheld = [
      ".git/commondir",
      ".git/config",
      ".git/hooks",
      ".git/hooks/pre-commit",
      "bare/hooks",
      "bare/hooks/update",
      "sub/.git",
    ].map((path) => `/m/${path}`);
    assert.deepEqual(pathsOf((await box.changes()).filter((change) => change.protected)), withheld);
    assert.deepEqual((await box.applyChanges()).withheld, withheld);
    assert.deepEqual((await box.applyChanges({ paths: ["/m", ".git"] })).withheld, withheld);
    const written = { ".git/refs/config": "new\n", "new/.git/config": "new\n", "new/.git/hooks/x": "new\n" };
    assert.deepEqual(filesIn(source), { ...repository, ...written });
    assert.deepEqual(
      (await box.applyChanges({ paths: [".git/config", ".git/hooks/pre-commit"] })).applied,
      withheld.slice(1, 4),
    );
  });

  it("loses no file when the process is killed at random points", async (t) => {
    const count = 60;
    const groups = ["src", "chain", "swap", "wrap", "lift"];
    const names = groups.flatMap((group) =>
      Array.from({ length: count }, (_, i) => `${group}/${i}${group === "lift" ? "/f" : ""}`),
    );
    const files = Object.fromEntries(names.map((name) => [name, `${name}\n`.repeat(200)]));
    const script = `mv src lib
      for ((i = ${count}; i--; )); do
        mv chain/$i chain/$((i + 1))
        ((i % 2)) && { mv swap/$i t; mv swap/$((i - 1)) swap/$i; mv t swap/$((i - 1)); }
        mv wrap/$i t; mkdir wrap/$i; mv t wrap/$i/f
        mv lift/$i/f t; rmdir lift/$i; mv t lift/$i
      done`;
    const places = (name) => {
      const [group, i] = name.split("/");
      const moved = {
        src: `lib/${i}`,
        chain: `chain/${+i + 1}`,
        swap: `swap/${i ^ 1}`,
        wrap: `${name}/f`,
        lift: `lift/${i}`,
      };
      return [name, moved[group]];
    };
    // The program watches for a file to get its new name, and dies there and then.
    const program = `const [source, script, watched, text] = process.argv.slice(1), fs = require("fs");
      require("sunaba").createSandbox({ mounts: [{ source, target: "/m", mode: "overlay" }], cwd: "/m" }).then(async (box) => {
        await box.exec(script);
        box.applyChanges();
        const hasArrived = () => { try { return fs.readFileSync(watched, "utf8") === text; } catch {} };
        const look = () => (hasArrived() ? process.kill(process.pid, "SIGKILL") : setImmediate(look));
        look();
      });`;
    const random = seeded(1);
    for (let round = 0; round < 10; round++) {
      const [source, chosen] = [folder(t, files), names[(round % groups.length) * count + random(count)]];
      const args = ["-e", program, source, script, join(source, places(chosen)[1]), files[chosen]];
      await once(spawn(process.execPath, args, { cwd: ROOT, stdio: "inherit", timeout: 60_000 }), "exit");
      const found = filesIn(source);
      assert.equal(found[places(chosen)[1]], files[chosen]);
      // Only Linux and macOS can exchange two names in one step.
      const isThere = (name) =>
        (unix.skip ? Object.keys(found) : places(name)).some((place) => found[place] === files[name]);
      assert.deepEqual(
        names.filter((name) => !isThere(name)),
        [],
        chosen,
      );
    }
  });

  it("closes a circle of three moves, and leaves no draft", async (t) => {
    const { box, source } = await overlay(t, { a: "A", b: "B", c: "C" });
    await box.exec("mv a t; mv b a; mv c b; mv t c");
    assert.deepEqual((await box.applyChanges()).conflicts, []);
    assert.deepEqual([filesIn(source), readdirSync(source).length], [{ a: "B", b: "C", c: "A" }, 3]);
  });
});
