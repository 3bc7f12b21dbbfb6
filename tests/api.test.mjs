import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { describe, it } from "node:test";
import { Worker } from "node:worker_threads";
import { createSandbox, SunabaError } from "sunaba";
import { output, ROOT, sandbox } from "./support/fixtures.mjs";

const node = (code, ...flags) =>
  execFileSync(process.execPath, [...flags, "-e", code], { cwd: ROOT, encoding: "utf8", timeout: 60_000 });

describe("createSandbox", () => {
  it("is the same through require and import", () => {
    assert.equal(createRequire(import.meta.url)("sunaba").SunabaError, SunabaError);
  });

  it("starts with its files and variables, and none of the host's", async (t) => {
    process.env.HOST_SECRET = "x";
    const box = await sandbox(t, {
      cwd: "/srv/app",
      env: { A: "1" },
      files: { "d/a.txt": "文", "/b": Uint8Array.of(66) },
    });
    assert.equal(await output(box, "pwd; echo $A ${HOST_SECRET-unset}; cat d/a.txt /b"), "/srv/app\n1 unset\n文B");
  });

  it("names a wrong option", async () => {
    const wrong = [
      [{ netwrok: true }, /no option "netwrok"/],
      [{ limits: { timeout: 1 } }, /options\.limits has no option "timeout"/],
      [{ limits: { timeoutMs: -1 } }, /timeoutMs must be a number above 0/],
      [{ cwd: "here" }, /absolute/],
      [{ backend: "docker" }, /must be one of "local"/],
      [{ env: { A: 1 } }, /env\.A must be a string/],
      [{ mounts: [{ source: "no-such-folder", target: "/x" }] }, /ENOENT.*no-such-folder/],
      [{ mounts: [{ source: ".", target: "/" }] }, /cannot mount at "\/"/],
      [{ network: { allow: ["ftp://example.test"] } }, /allow\[0\]: only http/],
    ];
    for (const [options, message] of wrong) {
      await assert.rejects(createSandbox(options), { name: "SunabaError", type: "validation", message, hint: /./ });
    }
  });
});

describe("exec", () => {
  it("keeps files between calls, and nothing else", async (t) => {
    const box = await sandbox(t);
    assert.deepEqual(await box.exec("echo a > f; cd /tmp; export X=1; f() { :; }; echo e >&2; exit 3"), {
      stdout: "",
      stderr: "e\n",
      exitCode: 3,
    });
    assert.equal(await output(box, "cat f; echo $X$(type -t f)"), "a\n\n");
  });

  it("takes a directory, variables, arguments and input", async (t) => {
    const box = await sandbox(t, { files: { "sub/x": "" } });
    const options = { cwd: "sub", env: { V: "v" }, args: ["$(id)", "-b"], stdin: "in\ud800" };
    assert.equal(await output(box, 'echo "$PWD $V $# $*"; cat', options), "/home/workspace/sub v 2 $(id) -b\nin\ufffd");
    await assert.rejects(box.exec("true", { cwd: "missing" }), { type: "not_found", code: "ENOENT" });
  });

  it("passes every byte through", async (t) => {
    const bytes = Buffer.from(Array.from({ length: 70_000 }, (_, index) => index));
    const box = await sandbox(t);
    assert.deepEqual((await box.exec("cat | cat", { stdin: bytes, encoding: "buffer" })).stdout, bytes);
  });

  it("streams output in order, in whole characters, before the script ends", async (t) => {
    const box = await sandbox(t);
    const seen = [];
    const onOutput = (chunk, stream) => seen.push([stream, chunk]) === 1 && box.fs.writeFile("go", "");
    await box.exec(String.raw`printf 'a\xe7\xa0'; until [ -e go ]; do sleep .01; done; printf '\x82'; echo e >&2`, {
      onOutput,
    });
    assert.deepEqual(seen, [
      ["stdout", "a"],
      ["stdout", "砂"],
      ["stderr", "e\n"],
    ]);
  });

  it("rejects with what onOutput throws", async (t) => {
    const box = await sandbox(t);
    await assert.rejects(box.exec("echo a; sleep 100", { onOutput: () => assert.fail("mine") }), /mine/);
  });

  it("stops on a signal, keeping the output so far", async (t) => {
    const box = await sandbox(t);
    const controller = new AbortController();
    const result = await box.exec("echo a; sleep 100 | cat", {
      signal: controller.signal,
      onOutput: () => controller.abort(),
    });
    assert.deepEqual([result.stdout, result.exitCode, result.stopped], ["a\n", 130, "aborted"]);
    assert.equal((await box.exec("touch f", { signal: controller.signal })).stopped, "aborted");
    assert.deepEqual(await box.fs.readdir("."), []);
  });

  it("stops at the limits on output and memory", async (t) => {
    const box = await sandbox(t, { limits: { maxOutputBytes: 10, maxMemoryBytes: 8 << 20 } });
    const flood = await box.exec("yes");
    assert.deepEqual([flood.stdout, flood.exitCode, flood.stopped], ["y\n".repeat(5), 137, "output"]);
    assert.equal((await box.exec("text=$(yes)")).stopped, "memory");
    assert.equal((await box.exec("head -c 30000000 /dev/zero > f; echo ok")).stdout, "ok\n");
  });

  it("finds installed programs wherever PATH has /usr/bin, and last", async (t) => {
    const box = await sandbox(t, { env: { PATH: "/usr/bin:/bin" } });
    const { stdout } = await box.exec(`cd /usr/local/bin; echo 'echo mine' | tee tea > cat; chmod +x tea cat; cd
      tea; env tea; command -v tea cat; which -a tea; type -a tea cat; PATH=/tmp tea; echo $?`);
    assert.equal(
      stdout,
      "mine\nmine\n/usr/local/bin/tea\n/usr/bin/cat\n/usr/local/bin/tea\ntea is /usr/local/bin/tea\ncat is /usr/bin/cat\ncat is /bin/cat\ncat is /usr/local/bin/cat\n127\n",
    );
  });

  it("lets calls overlap", async (t) => {
    const box = await sandbox(t);
    await box.exec("mkfifo p");
    const [read] = await Promise.all([box.exec("cat p"), box.exec("echo across > p")]);
    assert.equal(read.stdout, "across\n");
  });

  it("ends background processes with the call", async (t) => {
    const box = await sandbox(t);
    assert.equal(await output(box, "(sleep 100; touch late) & echo started"), "started\n");
    assert.equal(await output(box, "pgrep sleep; ls"), "");
  });

  it("survives the removal of the working directory", async (t) => {
    const box = await sandbox(t);
    await box.exec("cd /; rm -rf /home");
    assert.equal(await output(box, "pwd; touch f"), "/home/workspace\n");
  });
});

describe("fs", () => {
  it("has the shapes and codes of node:fs/promises", async (t) => {
    const { fs } = await sandbox(t);
    await fs.mkdir("a/b", { recursive: true });
    await fs.writeFile("a/f", "6869", "hex");
    await fs.appendFile("a/f", "!");
    await fs.symlink("f", "a/link");
    await fs.chmod("a/f", "600");
    assert.equal(await fs.readFile("a/link", "utf8"), "hi!");
    assert.equal(await fs.readlink("a/link"), "f");
    assert.equal((await fs.stat("a/link")).mode, 0o100600);
    assert.ok((await fs.lstat("a/link")).isSymbolicLink());
    await fs.rename("a/f", "a/b/g");
    assert.deepEqual(await fs.readdir("a", { recursive: true }), ["b", "link", "b/g"]);
    await assert.rejects(fs.readFile("a/f"), { code: "ENOENT", type: "not_found" });
    await assert.rejects(fs.readFile("a"), { code: "EISDIR" });
    await assert.rejects(fs.mkdir("a"), { code: "EEXIST" });
    await assert.rejects(fs.rm("a"), { code: "ERR_FS_EISDIR" });
    await assert.rejects(fs.readFile("/dev/zero"), { code: "EINVAL" });
    await fs.rm("a", { recursive: true });
    await fs.rm("a", { force: true });
    assert.deepEqual(await fs.readdir("."), []);
  });

  it("is full at its limit, and has room again after a removal", async (t) => {
    const box = await sandbox(t, { limits: { maxFileSystemBytes: 10_000 } });
    await box.fs.writeFile("a", Buffer.alloc(9000));
    await assert.rejects(box.fs.writeFile("b", Buffer.alloc(2000)), { code: "ENOSPC" });
    assert.match(await output(box, "touch {1..100}"), /No space left on device/);
    await box.exec("rm *");
    await box.fs.writeFile("b", Buffer.alloc(9000));
  });
});

describe("host commands", () => {
  const commands = {
    shout: ({ args, stdin }) => ({ stdout: `${args}:${stdin.toUpperCase()}`, stderr: "loud\n", exitCode: 4 }),
    hello: async () => ({ stdout: Buffer.from("hi\n") }),
    broken: () => Promise.reject(new Error("no luck")),
  };

  it("work like any program", async (t) => {
    const box = await sandbox(t, { commands });
    assert.equal(
      await output(box, "echo x | shout a b; echo $?; which hello; echo 1 | xargs hello"),
      "a,b:X\nloud\n4\n/usr/bin/hello\nhi\n",
    );
    assert.equal(await output(box, "broken; echo $?"), "broken: no luck\n1\n");
  });

  it("leave input that they do not read", async (t) => {
    const box = await sandbox(t, { commands });
    assert.equal(await output(box, "seq 2 | while read n; do echo $n; hello; done"), "1\nhi\n2\nhi\n");
  });

  it("are told when they are killed", async (t) => {
    let aborted;
    const hang = ({ signal }) => {
      aborted = once(signal, "abort");
      return new Promise(() => {});
    };
    const box = await sandbox(t, { commands: { hang } });
    assert.equal((await box.exec("timeout 0.5 hang")).exitCode, 124);
    await aborted;
  });
});

describe("beforeCommand", () => {
  it("sees final arguments, and may refuse", async (t) => {
    const seen = [];
    const beforeCommand = async ({ args }) => {
      seen.push(args.join(" "));
      return args[0] === "rm" ? "ask first" : true;
    };
    const box = await sandbox(t, { beforeCommand, files: { a: "" } });
    const result = await box.exec("c=r; ${c}m *; echo $?; find a -exec rm {} +");
    assert.deepEqual(seen, ["rm a", "echo 126", "find a -exec rm {} +", "rm a"]);
    assert.match(result.stderr, /^rm: refused: ask first\n/);
    assert.deepEqual(await box.fs.readdir("."), ["a"]);
  });
});

describe("lifetime", () => {
  it("close aborts calls, and can be repeated", async () => {
    const box = await createSandbox();
    const result = await box.exec("echo; sleep 100", { onOutput: () => box.close() });
    assert.equal(result.stopped, "aborted");
    await box[Symbol.asyncDispose]();
    await assert.rejects(box.exec("true"), /closed/);
    await assert.rejects(box.fs.readFile("x"), /closed/);
  });

  it("gives events to the logger", async (t) => {
    const warnings = [];
    const box = await sandbox(t, { logger: { warn: (...entry) => warnings.push(entry) } });
    await box.exec("sleep 100", { timeoutMs: 10 });
    assert.deepEqual(warnings, [["a script was stopped", { cause: "timeout" }]]);
  });

  it("keeps Node alive during a call, and not after it", () => {
    const code = `require("sunaba").createSandbox({ logger: { info() {} }, commands: { x() {} } })
      .then(async (box) => { await box.jobs.start("sleep 1000"); console.log((await box.exec("sleep .1; x; echo ok")).stdout) })`;
    assert.equal(node(code), "ok\n\n");
  });

  it("lets Node exit in mid-call", () => {
    const code = `require("sunaba").createSandbox().then((box) => box.exec("yes | cat & while :; do echo; done",
      { onOutput() { console.log("bye"); process.exit() } }))`;
    assert.equal(node(code), "bye\n");
  });

  it("works in workers, which may be ended in mid-call", async () => {
    const code = `const { parentPort, workerData } = require("worker_threads");
      require(workerData).createSandbox({ commands: { tell: ({ stdin }) => parentPort.postMessage(stdin) } })
        .then((box) => box.exec("echo hi | tell; while :; do echo; tell; done", { onOutput() {} }))`;
    for (let round = 0; round < 3; round++) {
      const worker = new Worker(code, { eval: true, workerData: ROOT });
      assert.deepEqual(await once(worker, "message"), ["hi\n"]);
      await worker.terminate();
    }
  });
});
