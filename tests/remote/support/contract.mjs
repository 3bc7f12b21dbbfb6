// What every backend must do alike. `open(options)` gives a sandbox in an empty directory.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import * as host from "node:fs";
import { join } from "node:path";
import { after, before, it } from "node:test";
import { scratch, until } from "./machine.mjs";

const AWKWARD = [
  "it's",
  'a "b"',
  "two  spaces",
  "$(touch pwned)",
  "`id`;&|",
  "-rf",
  "结果 ü",
  "a=b%20#?*",
  "back\\slash",
  "line\nbreak",
];
const ALL_BYTES = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
/** Writes to a file for as long as it lives, from a child and from a grandchild in another process group. */
const heartbeat = (file) =>
  `beat() { while :; do echo x >>${file}; sleep 0.05; done; }; export -f beat; beat & timeout 100 bash -c beat &`;

export function contract(open) {
  let box;
  before(async () => {
    box = await open({
      env: { GREETING: "hello" },
      files: { "seed/a.txt": "seeded" },
      limits: { timeoutMs: 120_000, maxOutputBytes: 400_000 },
    });
  });
  after(() => box?.close());

  const stdout = async (script, options) => {
    const result = await box.exec(script, options);
    assert.deepEqual([result.stderr, result.exitCode], ["", 0]);
    return result.stdout;
  };
  const assertStill = async (file) => {
    const sizes = (await stdout(`wc -c <${file}; sleep 0.4; wc -c <${file}`)).split("\n");
    assert.equal(sizes[0], sizes[1], `something still writes to ${file}`);
  };

  it("keeps stdout, stderr and the exit code apart", async () => {
    const result = await box.exec("printf 'out\\n\\nno end'; echo err >&2; exit 3");
    assert.deepEqual(result, { stdout: "out\n\nno end", stderr: "err\n", exitCode: 3 });
  });

  it("starts in its directory, with its files and variables, and forgets shell state", async () => {
    assert.equal(
      await stdout('cat seed/a.txt; echo " $GREETING"; pwd; cd /; GREETING=bye'),
      `seeded hello\n${box.cwd}\n`,
    );
    assert.equal(await stdout("echo $GREETING; pwd; cat", { cwd: "seed" }), `hello\n${box.cwd}/seed\n`);
    await assert.rejects(box.exec("true", { cwd: "missing" }), { code: "ENOENT" });
  });

  it("passes arguments and variables as text", async () => {
    const text = AWKWARD.join("");
    assert.equal(
      await stdout('printf "[%s]" "$@" "$V"', { args: AWKWARD, env: { V: text } }),
      `[${[...AWKWARD, text].join("][")}]`,
    );
  });

  it("carries any bytes in and out, and a script of any length", async () => {
    const stdin = Buffer.concat([ALL_BYTES, randomBytes(200_000)]);
    const result = await box.exec(`# ${"x".repeat(150_000)}\ncat; printf '\\377' >&2`, { stdin, encoding: "buffer" });
    assert.ok(result.stdout.equals(stdin));
    assert.deepEqual([result.stderr, result.exitCode], [Buffer.of(255), 0]);
  });

  it("streams output, and an abort stops every process", async () => {
    const controller = new AbortController();
    const script = `${heartbeat("aborted")} sleep 0.2; echo started; wait`;
    const result = await box.exec(script, { signal: controller.signal, onOutput: () => controller.abort() });
    assert.deepEqual([result.stdout, result.exitCode, result.stopped], ["started\n", 130, "aborted"]);
    assert.match(result.stderr, /aborted/);
    await assertStill("aborted");
  });

  it("stops at the time limit", async () => {
    const result = await box.exec("sleep 100", { timeoutMs: 300 });
    assert.deepEqual([result.exitCode, result.stopped], [124, "timeout"]);
    assert.match(result.stderr, /300 ms/);
  });

  it("stops at the output limit and keeps the start", async () => {
    const result = await box.exec("seq 90000; sleep 100");
    assert.deepEqual([result.stdout.length, result.exitCode, result.stopped], [400_000, 137, "output"]);
    assert.ok(result.stdout.startsWith("1\n2\n3\n"));
  });

  it("ends background processes with their call", async () => {
    assert.equal((await box.exec(`${heartbeat("left")} sleep 0.2`)).exitCode, 0);
    await assertStill("left");
  });

  it("lets calls overlap", async () => {
    const meet = (me) => stdout(`touch meet/${me}; until [ $(ls meet | wc -l) = 12 ]; do sleep 0.2; done; echo ${me}`);
    await box.fs.mkdir("meet");
    const ids = Array.from({ length: 12 }, (_, id) => `${id}\n`);
    assert.deepEqual(await Promise.all(ids.map((id) => meet(id.trim()))), ids);
  });

  it("has node:fs/promises' calls", async () => {
    const { fs } = box;
    await fs.mkdir("d/e", { recursive: true });
    await fs.writeFile("d/f", ALL_BYTES, { mode: 0o600 });
    await fs.appendFile("d/f", "!");
    await fs.symlink("f", "d/link");
    assert.deepEqual(await fs.readFile("d/link"), Buffer.concat([ALL_BYTES, Buffer.from("!")]));
    const stats = await fs.stat("d/link");
    assert.deepEqual([stats.size, stats.mode, (await fs.lstat("d/link")).isSymbolicLink()], [257, 0o100600, true]);
    assert.ok(Math.abs(stats.mtimeMs - Date.now()) < 600_000);
    assert.equal(await fs.readlink("d/link"), "f");
    assert.equal(await fs.realpath("d/e/../link"), `${await fs.realpath(".")}/d/f`);
    await fs.link("d/f", "hard");
    await fs.utimes("d/link", 5, new Date(86_400_250));
    assert.equal((await fs.stat("hard")).mtimeMs, 86_400_250);
    await fs.rm("hard");
    for (const call of [() => fs.realpath("none"), () => fs.utimes("none", 1, 1), () => fs.link("none", "hard")]) {
      await assert.rejects(call(), { code: "ENOENT" });
    }
    await assert.rejects(fs.link("d/f", "d/e"), { code: "EEXIST" });
    await fs.chmod("d/f", 0o755);
    await fs.writeFile("d/link", "");
    await fs.rename("d/f", "d/.g");
    assert.equal(await stdout("stat -c '%a %s' d/.g"), "755 0\n");
    const entries = await fs.readdir("d", { withFileTypes: true });
    assert.deepEqual(
      entries.map((entry) => [entry.name, entry.isFile(), entry.isDirectory()]),
      [
        [".g", true, false],
        ["e", false, true],
        ["link", false, false],
      ],
    );
    await fs.rm("d", { recursive: true });
    await fs.rm("d", { force: true });
  });

  it("has node:fs/promises' error codes", async () => {
    const { fs } = box;
    await stdout("mkdir -p x/full x/other; touch x/full/f x/file");
    const cases = {
      ENOENT: [
        () => fs.readFile("x/no"),
        () => fs.stat("x/no"),
        () => fs.writeFile("x/no/f", ""),
        () => fs.rm("x/no"),
        () => fs.rename("x/no", "x/y"),
        () => fs.readdir("x/no"),
      ],
      EISDIR: [() => fs.readFile("x"), () => fs.writeFile("x", ""), () => fs.rename("x/file", "x/full")],
      ENOTDIR: [() => fs.readdir("x/file"), () => fs.mkdir("x/file/d"), () => fs.rename("x/full", "x/file")],
      EEXIST: [() => fs.mkdir("x"), () => fs.writeFile("x/file", "", { flag: "wx" }), () => fs.symlink("a", "x/full")],
      ENOTEMPTY: [() => fs.rename("x/other", "x/full")],
      EINVAL: [() => fs.readlink("x/file")],
      ERR_FS_EISDIR: [() => fs.rm("x/other")],
    };
    for (const [code, calls] of Object.entries(cases)) {
      for (const call of calls) await assert.rejects(call(), { code }, String(call));
    }
  });

  it("pushes and pulls a tree with awkward names, modes and links", async () => {
    const [source, target] = [scratch(), scratch()];
    const big = randomBytes(1_500_000);
    host.mkdirSync(join(source, "deep/empty"), { recursive: true });
    for (const name of AWKWARD) host.writeFileSync(join(source, name), name);
    host.writeFileSync(join(source, "deep/big"), big, { mode: 0o755 });
    host.symlinkSync("deep/big", join(source, "link"));
    host.symlinkSync("/", join(source, "escape"));
    const progress = [];
    const pushed = await box.push(source, "in/tree", { onProgress: (event) => progress.push(event) });
    assert.equal(pushed.files, AWKWARD.length + 1);
    assert.deepEqual([progress.at(-1).bytes, progress.at(-1).totalBytes], [pushed.bytes, pushed.bytes]);
    assert.equal(
      await stdout("readlink in/tree/link; stat -c %a in/tree/deep/big; find . -name pwned"),
      "deep/big\n755\n",
    );

    const pulled = await box.pull("in/tree", target);
    assert.deepEqual(pulled.skipped, ["in/tree/escape"]);
    assert.deepEqual(host.readdirSync(target).sort(), [...AWKWARD, "deep", "link"].sort());
    for (const name of AWKWARD) assert.equal(host.readFileSync(join(target, name), "utf8"), name);
    assert.ok(host.readFileSync(join(target, "link")).equals(big));
    assert.ok(host.statSync(join(target, "deep/big")).mode & 0o100);
    assert.ok(host.statSync(join(target, "deep/empty")).isDirectory());
  });

  it("moves a tree of small files, with links and modes, over what is there", async () => {
    const [source, target] = [scratch(), scratch()];
    const long = "n".repeat(200);
    const paths = Array.from({ length: 60 }, (_, index) => `d${index % 4}/${index % 2 ? long : ".e"}/${long}${index}`);
    for (const path of paths) {
      host.mkdirSync(join(source, path, ".."), { recursive: true });
      host.writeFileSync(join(source, path), path);
    }
    host.writeFileSync(join(source, ".empty"), "");
    host.writeFileSync(join(source, "run"), "new", { mode: 0o700 });
    host.symlinkSync("run", join(source, "alias"));
    await stdout("mkdir -p many/other; echo old >many/run; ln -s other many/.empty");
    assert.equal((await box.push(source, "many")).files, 62);
    assert.equal(
      await stdout("cd many; ls -A | LC_ALL=C sort | xargs; ls -A other; stat -c %a run"),
      ".empty alias d0 d1 d2 d3 other run\n700\n",
    );
    assert.equal((await box.pull("many/", target)).files, 63);
    for (const path of paths) assert.equal(host.readFileSync(join(target, path), "utf8"), path);
    assert.deepEqual(
      [".empty", "alias", "run"].map((name) => host.readFileSync(join(target, name), "utf8")),
      ["", "new", "new"],
    );

    const blocked = scratch();
    for (const name of ["a", "other"]) host.writeFileSync(join(blocked, name), "");
    await assert.rejects(box.push(blocked, "many"), { code: "EISDIR" });
    assert.equal(await stdout("find many -name '*.part'"), "");
  });

  it("leaves the old file when a transfer is aborted", async () => {
    const directory = scratch();
    host.writeFileSync(join(directory, "f"), "host");
    await stdout("mkdir half; echo box >half/f");
    const signal = AbortSignal.abort();
    await assert.rejects(box.push(join(directory, "f"), "half/f", { signal }), { code: "ABORT_ERR" });
    await assert.rejects(box.pull("half/f", join(directory, "f"), { signal }), { code: "ABORT_ERR" });
    assert.equal(await stdout("ls -A half; cat half/f"), "f\nbox\n");
    assert.deepEqual([host.readdirSync(directory), host.readFileSync(join(directory, "f"), "utf8")], [["f"], "host"]);
  });

  it("runs a job beyond its call, with logs and a receipt", async () => {
    const script = `echo "one $1 $V $(cat)"; echo warn >&2; until [ -e go ]; do sleep 0.05; done; echo '{"loss": 0.5}'; echo end; exit 4`;
    const job = await box.jobs.start(script, { label: "fit-1", args: ["a b"], env: { V: "v" }, stdin: "in" });
    const first = await until(() => job.logs().then((logs) => logs.stdout && logs.stderr && logs));
    assert.deepEqual([first.stdout, first.stderr], ["one a b v in\n", "warn\n"]);
    assert.equal((await job.wait({ timeoutMs: 1 })).state, "running");
    await assert.rejects(box.jobs.start("true", { label: "fit-1" }), { type: "validation", message: /already used/ });
    await box.fs.writeFile("go", "");

    const { startedAt, finishedAt, ...receipt } = await (await box.jobs.get("fit-1")).wait();
    assert.deepEqual(receipt, { label: "fit-1", state: "finished", exitCode: 4, summary: { loss: 0.5 } });
    assert.ok(startedAt <= finishedAt);
    assert.equal((await job.logs({ since: first.cursor })).stdout, '{"loss": 0.5}\nend\n');
    assert.equal((await job.logs({ tail: 1 })).stdout, "end\n");
    assert.equal((await job.cancel()).state, "finished");
    await assert.rejects(box.jobs.get("never"), { type: "not_found" });
  });

  it("cancels a job with all its processes, and ends one at its time limit", async () => {
    const job = await box.jobs.start(`${heartbeat("job")} sleep 0.2; echo up; wait`, { label: "beat" });
    const slow = await box.jobs.start("sleep 100", { label: "slow", timeoutMs: 100 });
    await until(async () => (await job.logs()).stdout);
    const receipt = await job.cancel();
    assert.deepEqual([receipt.state, receipt.exitCode], ["cancelled", undefined]);
    await assertStill("job");
    assert.equal((await slow.wait()).exitCode, 124);
    const listed = (await box.jobs.list()).slice(-2).map(({ label, state }) => `${label} ${state}`);
    assert.deepEqual(listed, ["beat cancelled", "slow finished"]);
  });

  it("stops a call in flight when it closes, and then refuses calls", async () => {
    let closing;
    const result = await box.exec("echo up; sleep 100", { onOutput: () => (closing ??= box.close()) });
    assert.equal(result.stopped, "aborted");
    await closing;
    await box.close();
    await assert.rejects(box.exec("true"), { type: "validation", message: /closed/ });
  });
}
