// `sunaba cloud`, run as a user runs it.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { fileURLToPath } from "node:url";
import { progressLine, table } from "../../dist/cli/cloud/display.js";
import { Bailian, E2b } from "./support/e2b.mjs";
import { scratch, unavailable } from "./support/machine.mjs";
import { Merv } from "./support/merv.mjs";
import { serve } from "./support/services.mjs";
import { makeKey, unavailable as noSshd, Sshd } from "./support/sshd.mjs";

const BIN = fileURLToPath(new URL("../../bin/sunaba.js", import.meta.url));
const ODD = `a 'b' $(c)`;

/** Every service's address is the stand-in's, so that no mistake can reach a real one. */
async function start(t, Service = E2b) {
  const service = await serve(t, Service);
  const cwd = scratch();
  const env = { ...process.env, SUNABA_STATE_DIR: service.stateDir, SUNABA_BACKEND: "", E2B_DOMAIN: "example.test" };
  for (const name of ["E2B_API_KEY", "DASHSCOPE_API_KEY", "MERV_MCP_KEY"]) env[name] = service.key;
  for (const name of ["E2B_API_URL", "E2B_SANDBOX_URL", "DASHSCOPE_BASE_URL", "MERV_CONTROL_URL"])
    env[name] = service.url;
  const spawn = (args, input = "") => {
    let child;
    const done = new Promise((resolve) => {
      child = execFile(process.execPath, [BIN, "cloud", ...args], { env, cwd }, (_, stdout, stderr) =>
        resolve({ code: child.exitCode, stdout, stderr }),
      );
    });
    child.stdin.end(input);
    return Object.assign(done, { child });
  };
  const run = (...args) => spawn(args);
  const json = async (...args) => JSON.parse((await run("--json", ...args)).stdout);
  return { service, cwd, env, spawn, run, json };
}

describe("sunaba cloud", { skip: unavailable, concurrency: 4 }, () => {
  it("rents a machine that lasts from command to command", async (t) => {
    const { service, cwd, run, json, spawn } = await start(t);
    const id = (await run("create", "-b", "e2b", "--lifetime", "10m")).stdout.trim();
    assert.deepEqual([service.live()[0].id, service.live()[0].request.timeout], [id, 600]);
    assert.deepEqual(await json("reap"), []);
    assert.match((await run("list")).stdout, new RegExp(`^ID +BACKEND.*\n${id} +e2b +detached`));
    assert.ok(new Date((await json("extend", id, "1h")).expiresAt) > Date.now() + 3600e3);

    fs.writeFileSync(join(cwd, ODD), "one\n");
    assert.match((await run("push", id, ODD, "in/")).stdout, /verified 1 file, 4 bytes/);
    assert.equal((await run("exec", id, "--", "cat", `in/${ODD}`)).stdout, "one\n");
    const piped = await spawn(["exec", id, "--stdin", "--env", "A=b", "-c", "tee out; echo $A >&2; exit 3"], "two");
    assert.deepEqual(piped, { code: 3, stdout: "two", stderr: "b\n" });
    assert.equal((await json("pull", id, "out", "back")).bytes, 3);
    assert.equal(fs.readFileSync(join(cwd, "back"), "utf8"), "two");

    const preview = await run("release", id);
    assert.match(preview.stdout, /Files: .*in, out/);
    assert.deepEqual([preview.code, service.live().length], [1, 1]);
    assert.equal((await run("release", id, "--yes")).code, 0);
    assert.deepEqual([service.live(), (await json("list")).items], [[], []]);
  });

  it("follows a job to its exit code, and opens a terminal", async (t) => {
    const { run, json, spawn } = await start(t);
    const { id } = await json("create", "-b", "e2b");
    await run("exec", id, "--job", "j", "-c", "echo a; sleep 2; echo b; exit 4");
    assert.deepEqual(await run("logs", id, "j", "--follow"), { code: 4, stdout: "a\nb\n", stderr: "" });
    assert.equal((await run("logs", id, "j", "--tail", "1")).stdout, "b\n");
    assert.match((await run("logs", id)).stdout, /\nj +finished +4 /);
    const { code, stdout } = await spawn(["terminal", id], "echo $((6 * 7))x; exit 5\n");
    assert.deepEqual([code, stdout.includes("42x")], [5, true]);
  });

  it("leaves no machine when create is interrupted or killed", async (t) => {
    const { service, spawn, json } = await start(t);
    for (const signal of ["SIGINT", "SIGKILL"]) {
      const creating = spawn(["create", "-b", "e2b"]);
      service.fault = (step) => void (step === "create" && creating.child.kill(signal));
      await creating;
      assert.equal(service.live().length, signal === "SIGINT" ? 0 : 1);
    }
    assert.equal((await json("reap"))[0].outcome, "released");
    assert.deepEqual(service.live(), []);
  });

  it("manages templates, and deletes one only with --yes", async (t) => {
    const { service, cwd, env, run, json } = await start(t, Bailian);
    env.SUNABA_BACKEND = "bailian";
    const spec = { name: "模板", cpu: 1, memoryMb: 2048, image: "browser", pollMs: 10 };
    fs.writeFileSync(join(cwd, "t.json"), `\ufeff${JSON.stringify(spec)}`);
    const { templateId, status } = await json("templates", "create", "t.json");
    assert.equal(status, "ready");
    assert.match((await run("templates")).stdout, new RegExp(`${templateId} +模板`));
    assert.equal((await json("templates", "delete", templateId)).error.type, "requires_confirmation");
    assert.ok(service.templates.has(templateId));
    await run("templates", "delete", templateId, "-y");
    assert.ok(!service.templates.has(templateId));
  });

  it("finds a Merv machine's key again", { skip: noSshd }, async (t) => {
    const { service, run, json } = await start(t, Merv);
    const project = ["--project", "proj_1"];
    assert.match((await run("hardware", "-b", "merv", ...project)).stdout, /cpu_4x/);
    const { id } = await json("create", "-b", "merv", ...project, "--instance-type", "cpu_4x");
    assert.equal((await json("exec", id, ...project, "--", "echo", ODD)).stdout, `${ODD}\n`);
    await run("release", id, ...project, "--yes");
    assert.deepEqual(service.live(), []);
  });

  it("refuses wrong calls by name, and prints no key", async (t) => {
    const { service, env, run } = await start(t);
    env.E2B_API_KEY = "e2b_wrong_key";
    for (const [args, message] of [
      [["create", "--api-key=e2b_wrong_key"], /Unknown option '--api-key'/],
      [["create"], /name the service/],
      [["list", "--follow"], /does not take --follow/],
      [["push", "x"], /usage: sunaba cloud push ID LOCAL REMOTE/],
      [["list", "--all", "-b", "e2b"], /redacted/],
    ]) {
      const { code, stderr } = await run(...args);
      assert.match(stderr, message);
      assert.deepEqual([code, stderr.includes("wrong_key")], [125, false]);
    }
    assert.deepEqual(service.steps, []);
  });

  it("works on an SSH host", { skip: noSshd }, async (t) => {
    const { service, cwd, run } = await start(t, Sshd);
    const host = [
      `${service.user}@127.0.0.1:${service.port}`,
      "--cwd",
      service.options.cwd,
      "-i",
      service.userKey.path,
    ];
    const pinned = [...host, "--host-key", service.hostKeys[0].publicKey];
    fs.writeFileSync(join(cwd, "f"), "one\n");
    assert.match((await run("push", ...pinned, "f", "f")).stdout, /verified 1 file/);
    await run("exec", ...pinned, "--job", "show", "--", "cat", "f");
    assert.deepEqual(await run("logs", ...pinned, "show", "-f"), { code: 0, stdout: "one\n", stderr: "" });
    assert.match((await run("exec", ...host, "--", "true")).stderr, /is not known/);
    assert.match((await run("create", "-b", "ssh")).stderr, /not rented/);
  });

  it("advises flags and variables, not the library's options", { skip: noSshd }, async (t) => {
    const [merv, bailian, ssh] = [await start(t, Merv), await start(t, Bailian), await start(t, Sshd)];
    const host = `${ssh.service.user}@127.0.0.1:${ssh.service.port}`;
    Object.assign(ssh.env, { E2B_API_KEY: "", MERV_CONTROL_URL: "" });
    for (const [{ json }, args, advice] of [
      [merv, ["hardware", "-b", "merv"], /needs --project/],
      [merv, ["create", "-b", "merv", "--project", "proj_1"], /needs --instance-type/],
      [bailian, ["create", "-b", "bailian"], /needs --template.*cloud templates create/],
      [ssh, ["status", host, "-i", ssh.service.userKey.path], /pass it as --host-key/],
      [ssh, ["status", host, "-i", makeKey("ed25519", "secret").path], /set SUNABA_SSH_PASSPHRASE/],
      [ssh, ["create", "-b", "e2b"], /Set E2B_API_KEY/],
      [ssh, ["hardware", "-b", "merv"], /Set MERV_CONTROL_URL/],
    ]) {
      const { message, hint } = (await json(...args)).error;
      assert.match(`${message} ${hint}`, advice);
    }
  });

  it("aligns wide names, hides control characters and draws a bar", () => {
    const rows = [["模板", 1], ["a\x1b"]];
    assert.equal(table(rows, { N: (row) => row[0], V: (row) => row[1] }), "N     V\n模板  1\na?    -");
    assert.equal(progressLine(512, 2048), "[######------------------] 25% 512 bytes of 2 KiB");
  });
});
