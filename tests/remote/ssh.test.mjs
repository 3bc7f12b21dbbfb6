import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, it } from "node:test";
import { fileURLToPath } from "node:url";
import { connectSandbox, createSandbox } from "../../dist/index.js";
import { isRunning, kill, scratch, until } from "./support/machine.mjs";
import { serve } from "./support/services.mjs";
import { makeKey, Sshd, unavailable } from "./support/sshd.mjs";
import { checkTerminal } from "./support/terminal.mjs";

const works = async (options) => (await createSandbox(options)).close();

describe("ssh", { skip: unavailable }, () => {
  it("checks the host key", async (t) => {
    const host = await serve(t, Sshd, { hostKeys: [makeKey(), makeKey("ecdsa")] });
    const knownHostsFile = join(scratch(), "known_hosts");
    const unpinned = { ...host.options, hostKey: undefined, knownHostsFile };
    await assert.rejects(works({ ...host.options, hostKey: makeKey().publicKey }), {
      type: "auth",
      message: /not the expected/,
    });
    const unknown = await works(unpinned).catch((error) => error);
    assert.match(unknown.message, /is not known/);
    await works({ ...unpinned, hostKey: unknown.message.match(/SHA256:[\w+/]+/)[0] });

    // Only the key that the client would not prefer is known, and its host name is hashed.
    writeFileSync(knownHostsFile, `[127.0.0.1]:${host.port} ${host.hostKeys[1].publicKey}`);
    execFileSync("ssh-keygen", ["-H", "-f", knownHostsFile], { stdio: "ignore" });
    await works(unpinned);
  });

  it("reads a job that was stored in the first layout", async (t) => {
    const box = await createSandbox((await serve(t, Sshd)).options);
    await (await box.jobs.start("true", { label: "marker" })).wait();
    const jobs = (await box.exec('dirname "$(find ~ -type d -path "*/jobs/marker")"')).stdout.trim();
    await box.push(fileURLToPath(new URL("fixtures/jobs-v1/fit-1", import.meta.url)), `${jobs}/fit-1`);
    const job = await box.jobs.get("fit-1");
    const { state, exitCode, startedAt, finishedAt, summary } = await job.status();
    assert.deepEqual([state, exitCode, finishedAt - startedAt, summary], ["finished", 3, 60_250, { loss: 0.5 }]);
    assert.equal((await job.logs()).stderr, "slow\n");
    await box.close();
  });

  it("logs in with keys as people keep them", async (t) => {
    const host = await serve(t, Sshd);
    const rsa = makeKey("rsa", "open sesame");
    await assert.rejects(works({ ...host.options, privateKey: makeKey().privateKey }), {
      type: "auth",
      message: /refused the login/,
    });
    await assert.rejects(works({ ...host.options, privateKey: rsa.path }), {
      type: "validation",
      hint: /not its path/,
    });
    await assert.rejects(works({ ...host.options, privateKey: undefined, password: "wrong" }), { type: "auth" });
    await works({ ...host.options, privateKey: `\ufeff${host.options.privateKey.replaceAll("\n", "\r\n  ")}` });
    writeFileSync(host.authorizedKeys, rsa.publicKey);
    await works({ ...host.options, privateKey: rsa.privateKey, passphrase: "open sesame" });
  });

  it("reconnects, without running a command twice or losing a job", async (t) => {
    const host = await serve(t, Sshd);
    const box = await createSandbox(host.options);
    await box.jobs.start("until [ -e go ]; do sleep 0.1; done", { label: "steady" });
    const cut = box.exec("echo $$ >>pids; echo up; sleep 100", { onOutput: () => host.breakConnections() });
    await assert.rejects(cut, { type: "network", message: /unknown/, hint: /not running now/ });
    const pids = (await box.fs.readFile("pids", "utf8")).trim().split("\n");
    assert.deepEqual([pids.length, isRunning(pids[0]), host.connections], [1, false, 2]);
    await box.close();

    const later = await connectSandbox(host.options);
    await later.fs.writeFile("go", "");
    assert.equal((await (await later.jobs.get("steady")).wait()).exitCode, 0);
    await later.close();
  });

  it("answers a deadline, an abort and close() on a link that has gone silent", async (t) => {
    const host = await serve(t, Sshd);
    const [box, lazy] = [await createSandbox(host.options), await createSandbox({ ...host.options, lazy: true })];
    const job = await box.jobs.start("sleep 100");
    host.silent = true;
    const signal = AbortSignal.timeout(200);
    const [late, aborted, unreached] = await Promise.all([
      box.exec("true", { timeoutMs: 200 }),
      box.exec("true", { signal }),
      lazy.exec("true", { timeoutMs: 200 }),
      assert.rejects(job.wait({ signal }), { code: "ABORT_ERR" }),
      assert.rejects(box.pull(".", scratch(), { signal }), { code: "ABORT_ERR" }),
    ]);
    assert.deepEqual([late.stopped, aborted.stopped, unreached.stopped], ["timeout", "aborted", "timeout"]);
    assert.match(late.stderr, /has not confirmed the stop/);
    assert.match(unreached.stderr, /never started/);
    const stuck = assert.rejects(box.fs.readFile("f"), { message: /closed/ });
    await Promise.all([box.close(), lazy.close(), stuck]);
  });

  for (const [sessions, maxConnections] of [
    [1, Infinity],
    [2, 1],
    [1, 1],
  ]) {
    it(`finds a channel for every call with MaxSessions ${sessions} and up to ${maxConnections} connections`, async (t) => {
      const host = await serve(t, Sshd, { settings: [`MaxSessions ${sessions}`], maxConnections });
      const box = await createSandbox({ ...host.options, limits: { timeoutMs: 120_000 } });
      const calls = Array.from({ length: 8 }, (_, index) => box.exec("sleep 0.1; cat", { stdin: `${index}` }));
      assert.equal((await Promise.all(calls)).map(({ stdout }) => stdout).join(""), "01234567");
      await box.close();
    });
  }

  it("says that a command was not sent, when it is known", async (t) => {
    const host = await serve(t, Sshd, { maxConnections: 1 });
    const box = await createSandbox(host.options);
    host.breakConnections();
    await assert.rejects(box.exec("true"), { type: "network", message: /was not sent/ });
    await box.close();
  });

  it("moves files on a host without the SFTP subsystem", async (t) => {
    const box = await createSandbox({ ...(await serve(t, Sshd, { hasSftp: false })).options, files: { a: "1" } });
    assert.equal(await box.fs.readFile("a", "utf8"), "1");
    await box.close();
  });

  it("calls a job lost when its processes vanish", async (t) => {
    const host = await serve(t, Sshd);
    const box = await createSandbox(host.options);
    const job = await box.jobs.start("echo $$; sleep 100");
    await until(async () => (await job.logs()).stdout);
    host.machine.stopProcesses();
    assert.equal((await job.wait()).state, "lost");
    await box.close();
  });

  it("leaves a daemon running, and keeps variables out of every command line", async (t) => {
    const host = await serve(t, Sshd);
    const box = await createSandbox({ ...host.options, env: { SECRET: "hush-4711" } });
    const pid = Number((await box.exec("setsid sleep 100 >/dev/null 2>&1 & echo $!; sleep 0.3")).stdout);
    assert.ok(isRunning(pid));
    kill(pid);
    const { stdout } = await box.exec(
      "for ((p = $$; p != $1; p = $(cut -d' ' -f4 /proc/$p/stat))); do cat /proc/$p/cmdline; done",
      { args: [`${process.pid}`] },
    );
    assert.ok(stdout.includes("sshd") && !stdout.includes("hush-4711"));
    await box.close();
  });

  it("opens terminals, forwards a port, and rents nothing", async (t) => {
    const host = await serve(t, Sshd);
    const box = await createSandbox({ ...host.options, env: { WHO: "me" } });
    await checkTerminal(box);
    const site = createServer((_, response) => response.end("hello")).listen(0, "127.0.0.1");
    t.after(() => site.close());
    await once(site, "listening");
    const exposed = await box.expose(site.address().port);
    assert.deepEqual([exposed.public, await (await fetch(exposed.url)).text()], [false, "hello"]);
    for (const call of [() => box.extend(1), () => box.pause(), () => box.release({ confirm: true })])
      await assert.rejects(call(), { type: "unsupported" });
    await box.close();
    await assert.rejects(fetch(exposed.url));
  });
});
