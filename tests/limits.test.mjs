// Runaway scripts end with a clear error, and the sandbox works afterwards.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { createSandbox } from "sunaba";

const MEGABYTE = 1 << 20;
const LIMITS = { maxMemoryBytes: 64 * MEGABYTE, maxFileSystemBytes: 8 * MEGABYTE, maxProcesses: 16, timeoutMs: 60_000 };

/** Runs `script`, then checks that the same sandbox still runs pipelines and jobs. */
async function run(script, options, limits) {
  const box = await createSandbox({ limits: { ...LIMITS, ...limits } });
  try {
    const result = await box.exec(script, options);
    assert.equal((await box.exec("rm -f file; echo ok > file & wait; cat file | cat")).stdout, "ok\n");
    return result;
  } finally {
    await box.close();
  }
}

const nest = (open, middle, close, depth = 50_000) => open.repeat(depth) + middle + close.repeat(depth);

describe("the deadline", { concurrency: true }, () => {
  for (const script of [
    "while :; do :; done",
    "for ((;;)); do ((i++)); done",
    "trap '' TERM INT; trap 'while :; do :; done' EXIT; until false; do x=$(:); done",
    "mkfifo pipe; read line < pipe",
    "sleep 100 & wait",
    "f() { if (($1)); then f $(($1 - 1)); f $(($1 - 1)); fi; }; f 100",
    "v0=1; for i in {1..100}; do declare v$i=v$((i - 1))+v$((i - 1)); done; echo $((v100))",
    "read line < /dev/zero",
    "s='[ '; for i in {1..17}; do s+=$s; done; eval \"a=($s)\"",
  ]) {
    it(`stops ${script}`, async () => {
      const { stdout, exitCode, stopped } = await run(`echo before; ${script}`, { timeoutMs: 1000 });
      assert.deepEqual({ stdout, exitCode, stopped }, { stdout: "before\n", exitCode: 124, stopped: "timeout" });
    });
  }
});

describe("recursion", () => {
  it("works 1,000 deep", async () => {
    const direct = "f() { local n=$1; if ((n)); then f $((n - 1)); else echo bottom; fi; }; f 1000";
    const substituted = "g() { if (($1)); then echo $(($(g $(($1 - 1))) + 1)); else echo 0; fi; }; g 1000";
    const { stdout, stderr } = await run(`${direct}; ${substituted}`);
    assert.deepEqual({ stdout, stderr }, { stdout: "bottom\n1000\n", stderr: "" });
  });

  for (const script of [
    "f() { f; }; f",
    "f() { x=$(f); }; f",
    "f() { (f); }; f",
    'x=\'eval "$x"\'; eval "$x"',
    "echo '. ./self' > self; . ./self",
    "echo 'bash self' > self; bash self",
    "trap 'kill -USR1 $$' USR1; kill -USR1 $$",
    "a=a; echo $((a))",
    "x='${x@P}'; echo ${x@P}",
    "declare -n r='a[$r]'; echo $r",
  ]) {
    it(`ends ${script}`, async () => {
      const { stderr, exitCode } = await run(script, {}, { maxMemoryBytes: 512 * MEGABYTE });
      assert.match(stderr, /(nesting|recursion) (level|depth) exceeded/);
      assert.notEqual(exitCode, 0);
    });
  }
});

describe("deep nesting is refused", () => {
  for (const [name, script] of Object.entries({
    subshells: nest("( ", ":", " )"),
    parentheses: nest("(", "1", ")"),
    arithmetic: `echo $((${nest("(", "1", ")")}))`,
    groups: nest("{ ", ":", "; }"),
    substitutions: `echo ${nest("$(echo ", "a", ")")}`,
    parameters: `echo ${nest('"${a:-', "a", '}"')}`,
    subscripts: `echo ${nest("${a[", "0", "]}", 5000)}`,
    conditions: `[[ ${nest("( ", "a", " )")} ]]`,
  })) {
    it(name, async () => {
      const { stderr, exitCode } = await run(script);
      assert.match(stderr, /nested too deeply|recursion level exceeded/);
      assert.notEqual(exitCode, 0);
    });
  }

  it("but long flat scripts run", async () => {
    const script = `echo $((0${"+1".repeat(50_000)})); ${"true && ".repeat(20_000)}echo end`;
    assert.equal((await run(script)).stdout, "50000\nend\n");
  });
});

describe("the memory limit", () => {
  for (const script of [
    "s=x; while :; do s=$s$s; done",
    "s=x; while :; do s+=$s; done",
    'a=(x); while :; do a+=("${a[@]}"); done',
    "echo {1..2000000000}",
    `echo ${"{a,b}".repeat(80)}`,
    "x=$(yes)",
    ...['x="${a[*]}"', 'eval "${a[@]}"', 'env "${a[@]}"', "declare -p a"].map(
      (use) => `printf -v s %4000s; a=("$s"); for i in {1..17}; do a+=("\${a[@]}"); done; ${use}`,
    ),
    "printf -v s %100000s; echo ${s// /$s}",
    'mapfile < <(yes "$(printf %1000s)")',
  ]) {
    it(`stops ${script.slice(-60)}`, async () => {
      const { stderr, exitCode, stopped } = await run(script);
      assert.deepEqual({ exitCode, stopped }, { exitCode: 137, stopped: "memory" });
      assert.match(stderr, /memory/);
    });
  }

  it("leaves nothing on a thread that drops a deep value at the limit", async () => {
    const deep = "jq -n '[[1]] as $e | reduce range(32) as $_ ([range(2000000) | $e]; [.]) | length'";
    const many = "jq -n 'reduce range(1000000) as $_ (0; [[[.]]] | length)'";
    assert.equal((await run(`${deep}; ${many}`, {}, { maxMemoryBytes: 52 * MEGABYTE })).stdout, "1\n1\n");
  });

  it("stops a library that asks for terabytes in one block", async () => {
    // A sparse file, whose zip64 trailer claims 10¹² entries.
    const [size, entries] = [48n * 10n ** 12n, 10n ** 12n];
    const trailer = Buffer.alloc(98);
    trailer.write("PK\x06\x06\x2c", 0);
    trailer.write("-\0-", 12);
    for (const at of [24, 32, 48]) trailer.writeBigUInt64LE(entries, at);
    trailer.writeBigUInt64LE(size - entries, 40);
    trailer.write("PK\x06\x07", 56);
    trailer.writeBigUInt64LE(size, 64);
    trailer.write("\x01\0\0\0PK\x05\x06", 72);
    trailer.fill(0xff, 84, 96);
    const result = await run(`truncate -s ${size} a.zip; cat >> a.zip; unzip -l a.zip`, { stdin: trailer });
    assert.deepEqual([result.exitCode, result.stopped], [137, "memory"]);
    assert.doesNotMatch(result.stderr, /internal error/);
  });
});

it("a full filesystem is an error of the writer", async () => {
  const { stdout, stderr } = await run("yes > file; echo $?; printf %99999s >> file; echo $?");
  assert.equal(stdout, "1\n1\n");
  assert.match(stderr, /yes: .*No space left on device\n.*printf: write error: No space left on device/);
});

describe("a process storm", { concurrency: true }, () => {
  it("of sleepers names the limit", async () => {
    const { stderr, exitCode } = await run("while :; do sleep 100 & done");
    assert.match(stderr, /fork: Resource temporarily unavailable \(the limit is 16 processes/);
    assert.equal(exitCode, 254);
  });

  it("of a fork bomb ends with the call", async () => {
    assert.equal((await run("f() { f | f & }; f; sleep 0.2; echo alive")).stdout, "alive\n");
  });

  it("of short jobs just waits its turn", async () => {
    const { stdout, stderr } = await run("for i in {1..200}; do echo $i >> file & done; wait; wc -l < file");
    assert.deepEqual({ stdout, stderr }, { stdout: "200\n", stderr: "" });
  });
});
