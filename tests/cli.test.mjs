import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { describe, it } from "node:test";
import { filesIn, folder, ROOT } from "./support/fixtures.mjs";

const CLI = join(ROOT, "bin/sunaba.js");

function sunaba(args, input = "") {
  const { stdout, stderr, status } = spawnSync(process.execPath, [CLI, ...args], {
    input,
    encoding: "utf8",
    timeout: 60_000,
  });
  return { stdout, stderr, status };
}

describe("the command line", () => {
  it("runs a script from -c, a file or stdin, and exits with its code", (t) => {
    const script = 'echo "$@"; echo e >&2; exit 3';
    const expected = { stdout: "a --json\n", stderr: "e\n", status: 3 };
    assert.deepEqual(sunaba(["-c", script, "a", "--json"]), expected);
    assert.deepEqual(sunaba([join(folder(t, { "s.sh": script }), "s.sh"), "a", "--json"]), expected);
    assert.deepEqual(sunaba([], script), { ...expected, stdout: "\n" });
  });

  it("streams its input to the script, and does not wait for input that is not read", async () => {
    const child = spawn(process.execPath, [CLI, "-c", "read line; echo got $line"]);
    child.stdin.write("one\n");
    assert.equal(String((await once(child.stdout, "data"))[0]), "got one\n");
    assert.deepEqual(await once(child, "exit"), [0, null]);
    assert.equal(sunaba(["-c", "wc -c"], "x".repeat(300_000)).stdout, "300000\n");
  });

  it("mounts folders", (t) => {
    const [input, result] = [folder(t, { a: "A" }), folder(t)];
    const { stderr } = sunaba([
      "--mount",
      `${input}:/in:ro`,
      "--mount",
      ` ${result}:/out `,
      "-c",
      "cp /in/a /out; rm /in/a",
    ]);
    assert.match(stderr, /Read-only file system/);
    assert.deepEqual(filesIn(result), { a: "A" });
  });

  it("prints JSON, and stops at --timeout", () => {
    const { stdout, status } = sunaba(["--json", "--timeout", "500ms", "-c", "echo a; sleep 100"]);
    const { stderr, ...result } = JSON.parse(stdout);
    assert.deepEqual([result, status], [{ stdout: "a\n", exitCode: 124, stopped: "timeout" }, 124]);
    assert.match(stderr, /500 ms/);
  });

  it("ends when its reader does", async () => {
    const child = spawn(process.execPath, [CLI, "-c", "yes"]);
    await once(child.stdout, "data");
    child.stdout.destroy();
    assert.deepEqual(await once(child, "exit"), [141, null]);
  });

  it("explains a wrong call", () => {
    for (const [args, message] of [
      [["--nope"], /--nope/],
      [["--mount", "x"], /SOURCE:TARGET/],
      [["no.sh"], /cannot read the script/],
    ]) {
      const { stderr, status } = sunaba(args);
      assert.match(stderr, message);
      assert.equal(status, 125);
    }
    assert.match(sunaba(["--help"]).stdout, /^Usage: sunaba/);
  });
});
