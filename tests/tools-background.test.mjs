// What a `bash` call leaves running becomes a job.
import assert from "node:assert/strict";
import { test } from "node:test";
import { toolkit } from "./support/toolkit.mjs";

const UNTIL_GO = "until [ -e go ]; do sleep 0.01; done";

test("it goes on as a job, which gets its later output and its exit code", async (t) => {
  const { box, kit, say } = await toolkit(t);
  const { job, note, ...result } = await kit.tools.bash.execute({
    command: `{ ${UNTIL_GO}; echo late; exit 7; } & echo now; exit 3`,
  });
  assert.deepEqual(result, { stdout: "now\n", stderr: "", exitCode: 3 });
  assert.equal(note, `what it left running goes on as the job ${job}`);
  assert.equal(await say("job", { action: "list" }), `job ${job}: running`);
  await box.fs.writeFile("go", "");
  assert.equal(
    await say("job", { action: "wait", label: job }),
    `job ${job}: finished, exit code 7\n\nstdout:\nlate\n`,
  );
});

test("the next call reaches a server, and can kill it", async (t) => {
  const { box, kit, say } = await toolkit(t, { python: true, files: { page: "hello" } });
  const { job } = await kit.tools.bash.execute({
    command: "nohup python3 -m http.server 8000 > log 2>&1 & echo $! > pid",
  });
  const fetch = "until curl -s localhost:8000/page; do sleep 0.05; done; kill $(cat pid)";
  assert.equal(await say("bash", { command: fetch }), "exit code: 0\n\nstdout:\nhello");
  assert.equal((await (await box.jobs.get(job)).wait()).exitCode, 143);
});

test("it has the time of a job, and is no longer the call's to abort", async (t) => {
  const { box, kit } = await toolkit(t, {}, { jobs: { timeoutMs: 3000 } });
  const caller = new AbortController();
  const { job } = await kit.tools.bash.execute({ command: "sleep 600 &", timeout: 2 }, { signal: caller.signal });
  caller.abort();
  const found = await box.jobs.get(job);
  const { exitCode, startedAt, finishedAt } = await found.wait();
  assert.deepEqual([exitCode, finishedAt - startedAt > 2900], [124, true]);
  assert.match((await found.logs()).stderr, /time limit of 3000 ms/);
});

test("it counts against the limits, and ends with a cancel or the sandbox", async (t) => {
  const { box, kit, say } = await toolkit(t, {}, { jobs: { maxRunning: 1 } });
  const { job } = await kit.tools.bash.execute({ command: "sleep 600 & sleep 600 &" });
  assert.match(
    await say("bash", { command: "sleep 601 &" }),
    /^exit code: 0 \(what it left running was stopped: no more than 1/,
  );
  assert.equal(
    await say("job", { action: "cancel", label: job }),
    `job ${job}: cancelled\n\nstderr:\nsunaba: aborted: stopped by the caller\n`,
  );
  assert.doesNotMatch((await box.exec("ps -eo args")).stdout, /sleep/);
  assert.match(await say("bash", { command: "sleep 600 &" }), /goes on as the job/);
  await box.close();
});

test("no job comes of work that has ended, of a stopped call, or where jobs are off", async (t) => {
  const { box, say } = await toolkit(t);
  await say("bash", { command: "sleep 0.01 & wait; timeout 600 true; sleep 600 & kill $!" });
  assert.match(await say("bash", { command: "sleep 600 & sleep 600", timeout: 1 }), /^exit code: 124\n/);
  assert.deepEqual(await box.jobs.list(), []);
  assert.match(
    await (await toolkit(t, {}, { jobs: false })).say("bash", { command: "sleep 600 &" }),
    /killed 1 background/,
  );
});

test("a label may be in any script", async (t) => {
  const { say } = await toolkit(t);
  await say("job", { action: "start", label: "月报-1", command: "true" });
  assert.equal(await say("job", { action: "wait", label: "月报-1" }), "job 月报-1: finished, exit code 0");
});
