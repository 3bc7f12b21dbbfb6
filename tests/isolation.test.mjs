// Sandboxes share the host's engines and lock tables, and must not meet in them.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { folder, output, sandbox } from "./support/fixtures.mjs";

const RUNTIMES = { javascript: true, python: true, limits: { maxMemoryBytes: 64 << 20 } };

const ENGINES = {
  "node -e": {
    probe: `console.log(Object.getOwnPropertyNames(globalThis).sort(), [].secret, process.env.SECRET, process.argv,
      process.exitCode, [2, 1].sort(), require("path").secret, Symbol.keyFor(Symbol("a")), new Date(0).getHours(),
      require("crypto").createHash("md5").update("a").digest("hex"), JSON.stringify({ a: 1 }))`,
    spoil: `globalThis.secret = Array.prototype.secret = require("path").secret = process.env.SECRET;
      globalThis.held = [require("crypto").createHash("md5"), require("zlib").createGzip(), new Date().getHours()];
      delete JSON.stringify; process.exitCode = 3; console.log("spoiled");`,
    endings: {
      returns: "console.log = null",
      exits: "Promise.resolve().then(() => console.log('late')); setTimeout(console.log, 0, 'late'); process.exit()",
      throws: "Promise.reject(1); throw 2",
      "is killed": "process.kill(process.pid, 'SIGKILL'); for (;;);",
      "overflows its stack": "(function f() { f() })()",
      "fills the memory": "for (;;) held.push(new Array(1e5).fill(0))",
    },
    draw: "console.log(Math.random())",
  },
  "python3 -c": {
    probe: `import atexit, builtins, gc, json, logging, os, signal, sys, time
print(sorted(os.environ), sys.argv, sys.path, len(sys.modules), hasattr(builtins, "secret"), json.dumps([1]), time.tzname)
print(sys.getrecursionlimit(), gc.isenabled(), logging.root.handlers, signal.getsignal(2), repr(sys.stdin.read()))
print(id(object()), id(bytearray(1 << 20)))`,
    spoil: `import atexit, builtins, gc, json, logging, os, signal, sys, threading, time, wave
builtins.secret = json.dumps = os.environ["SECRET"] * 100000
sys.path.append("/secret"); sys.setrecursionlimit(99); gc.disable(); logging.basicConfig(); sys.stdin.read(1)
signal.signal(2, signal.SIG_IGN); atexit.register(print, "late"); print("spoiled", flush=True)
`,
    endings: {
      returns: "sys.stdout.close()",
      exits: "print('unflushed'); os._exit(0)",
      throws: "1 / 0",
      "is killed": "os.kill(os.getpid(), 9)",
      "leaves a thread": "threading.Thread(target=lambda: [time.sleep(0) for _ in iter(int, 1)], daemon=True).start()",
      "fills the memory": "held = [bytes(1 << 20) for _ in iter(int, 1)]",
    },
    draw: "import random; print(random.random(), random.getrandbits(624 * 32) >> 623 * 32)",
  },
};

for (const [command, { probe, spoil, endings, draw }] of Object.entries(ENGINES)) {
  const run = async (t, code, options) =>
    (await sandbox(t, RUNTIMES)).exec(`${command} "$1"`, { args: [code], ...options });

  describe(`${command} starts afresh`, () => {
    let first;
    for (const [name, ending] of Object.entries(endings)) {
      it(`after a program that ${name}`, async (t) => {
        first ??= await run(t, probe);
        assert.deepEqual([first.stderr, first.exitCode], ["", 0]);
        const spoiled = await run(t, spoil + ending, { env: { SECRET: "s", TZ: "Asia/Shanghai" }, stdin: "secret" });
        assert.match(spoiled.stdout, /^spoiled\n/);
        assert.deepEqual(await run(t, probe), first);
      });
    }

    it("with new random numbers", async (t) => {
      const draws = [];
      while (draws.length < 4) draws.push((await run(t, draw)).stdout.trim().split(" "));
      assert.match(draws[0][0], /^\d\.\d+/);
      assert.equal(new Set(draws.flat()).size, draws.flat().length);
    });
  });
}

describe("a lock", () => {
  const TAKERS = {
    flock: (file, then) => `exec 9< ${file}; flock -n 9 && ${then}`,
    fcntl: (file, then) =>
      `python3 -c 'import fcntl, os; f = open("${file}"); fcntl.flock(f, fcntl.LOCK_EX | fcntl.LOCK_NB); os.system("${then}")' 2>&-`,
  };
  for (const [name, take] of Object.entries(TAKERS)) {
    it(`by ${name} reaches another sandbox only through a host folder`, async (t) => {
      const mounts = [{ source: folder(t, { f: "" }), target: "/host" }];
      for (const [file, isShared] of [
        ["/dev/null", false],
        ["/host/f", true],
      ]) {
        const other = await sandbox(t, { ...RUNTIMES, mounts });
        const tryIn = (box) => output(box, take(file, "echo free"));
        const commands = { contend: async () => ({ stdout: `own:${await tryIn(own)} other:${await tryIn(other)}` }) };
        const own = await sandbox(t, { ...RUNTIMES, mounts, commands });
        assert.equal(await output(own, take(file, "contend")), `own: other:${isShared ? "" : "free\n"}`, file);
      }
    });
  }
});
