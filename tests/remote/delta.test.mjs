import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "node:test";
import { createSandbox, listLeases, provider, reapLeases } from "../../dist/index.js";
import { Delta } from "./support/delta.mjs";
import { scratch, unavailable, until } from "./support/machine.mjs";
import { faultAt, serve } from "./support/services.mjs";

describe("Delta", { skip: unavailable }, () => {
  it("keeps a machine's workspace to itself, and knows every way to have ended", async (t) => {
    const service = await serve(t, Delta);
    const box = await createSandbox(service.options);
    const [machine] = service.live();
    assert.equal(machine.request["shared-workspace"], "false");
    machine.destroy();
    for (machine.endedAs of ["finished", "done", "killed", "error"]) assert.equal((await box.info()).state, "ended");
    await box.close();
  });

  it("checks create's options, passes them on, and keeps secrets out of its arguments", async (t) => {
    const service = await serve(t, Delta);
    const create = (options) => createSandbox({ ...service.options, ...options });
    for (const wrong of [
      { cpu: 513 },
      { gpus: 65 },
      { memoryMb: "4" },
      { sharedMemoryMb: "2Gi" },
      { readyTimeoutSeconds: 9 },
      { lifetimeSeconds: 604801 },
    ]) {
      await assert.rejects(create(wrong), { type: "validation" }, JSON.stringify(wrong));
    }
    await assert.rejects(create({ gpu: "RTX 4090", caps: { maxGpus: 0 } }), { type: "permission" });
    await assert.rejects(create({ cliPath: join(scratch(), "none") }), {
      type: "unsupported",
      message: /not installed/,
    });
    assert.deepEqual([service.calls, await listLeases({ stateDir: service.stateDir })], [[], []]);

    const hardware = {
      cpu: 4,
      memoryMb: "8G",
      gpus: 2,
      gpuMemoryMb: "16Gi",
      gpu: "RTX 4090",
      sharedMemoryMb: 512,
      devices: ["kvm"],
    };
    const box = await create({
      ...hardware,
      image: "PyTorch CUDA13 (GPU)",
      lifetimeSeconds: 61,
      sharedWorkspace: false,
      env: { SECRET: "hush-4711" },
    });
    const { "idempotency-key": _, ...request } = service.live()[0].request;
    assert.deepEqual(request, {
      ...{
        cpu: "4",
        memory: "8Gi",
        gpu: "2",
        "gpu-mem": "16384",
        "gpu-type": "RTX 4090",
        "shm-size": "512Mi",
        devices: "kvm",
      },
      ...{ "image-name": "PyTorch CUDA13 (GPU)", "max-life": "2", "shared-workspace": "false" },
    });
    await box.exec("true", { timeoutMs: 1000 });
    assert.equal(service.calls.at(-1)[1], "run");
    await box.exec("true", { timeoutMs: 61_000 });
    assert.equal(service.calls.at(-1)[1], "run-bg");
    assert.doesNotMatch(service.calls.join(), new RegExp(`hush-4711|${service.key}`));
    await box.finish({ loss: 1 });
    assert.deepEqual([service.machines.get(box.id).results, service.live()], ['{"loss":1}', []]);
  });

  for (const generation of ["1.1.17", "old-server"]) {
    it(`gives exact output from ${generation}`, async (t) => {
      const service = await serve(t, Delta, { generation });
      const box = await createSandbox(service.options);
      const { stdout, stderr, exitCode } = await box.exec("seq 2000; printf 'a\\n\\n砂' >&2; exit 5");
      assert.deepEqual([stdout.split("\n").length, stderr, exitCode], [2001, "a\n\n砂", 5]);
      assert.ok((await box.info()).expiresAt > new Date());
      await box.close();
    });
  }

  it("finishes a cut stream from the log, and never runs the command again", async (t) => {
    const service = await serve(t, Delta);
    const box = await createSandbox(service.options);
    for (const cutAt of [100, 160]) {
      service.fault = faultAt("start", { cutAt });
      assert.equal((await box.exec("echo one; sleep 0.1; echo two | tee -a count")).stdout, "one\ntwo\n");
    }
    service.fault = faultAt("start", { cutAt: 10 });
    await assert.rejects(box.exec("echo two >>count"), { message: /outcome of the command is unknown/ });
    assert.equal(await box.fs.readFile("count", "utf8"), "two\n".repeat(3));
    await box.close();
  });

  it("does not repeat a create that has no idempotency key", async (t) => {
    const service = await serve(t, Delta, { generation: "1.1.17", fault: faultAt("create:done", "drop") });
    await assert.rejects(createSandbox(service.options), { message: /not known whether/ });
    const [report] = await reapLeases({ stateDir: service.stateDir, providers: [service.access] });
    assert.deepEqual([report.outcome, service.count("create")], ["pending", 1]);
    assert.match(report.reason, /sandbox list/);
  });

  it("keeps asking about a lost create after a repeat was refused", async (t) => {
    const service = await serve(t, Delta, { fault: faultAt("create:done", "drop", { times: 4 }) });
    const box = await createSandbox({ ...service.options, lazy: true });
    await assert.rejects(box.start(), { message: /not known whether/ });
    await assert.rejects(box.release({ confirm: true }), { message: /not known whether/ });
    const reap = async (access) => (await reapLeases({ stateDir: service.stateDir, providers: [access] }))[0].outcome;
    assert.equal(await reap({ ...service.access, apiKey: "wrong-key" }), "pending");
    assert.equal(await reap(service.access), "released");
    assert.deepEqual([service.machines.size, service.live()], [1, []]);
  });

  it("has discovery, background commands and tunnels", async (t) => {
    const service = await serve(t, Delta);
    const cloud = provider(service.access);
    assert.equal((await cloud.images()).items[0].id, "PyTorch CUDA13 (GPU)");
    const [offer] = (await cloud.hardware()).items;
    assert.deepEqual([offer.gpu, offer.available, (await cloud.usage()).user_id], ["RTX 4090", true, "u9"]);
    assert.deepEqual((await cloud.recommend({ cpu: 2, memoryMb: 4096 })).asked, { cpu: "2", memory: "4Gi" });

    const box = await createSandbox(service.options);
    const finished = (id) =>
      until(() => box.execution(id, { tail: 5 }).then((snapshot) => snapshot.finished && snapshot));
    const short = await box.runBackground(`echo '{"acc":1}'; echo bye`);
    assert.deepEqual((await finished(short.execution_id)).result_summary, { acc: 1 });
    const long = await box.runBackground("sleep 100", { timeoutSeconds: 200 });
    await box.cancelExecution(long.execution_id);
    assert.equal((await finished(long.execution_id)).exit_code, 137);
    assert.equal((await box.executions()).at(-1).command, "sleep 100");

    assert.deepEqual(await box.expose(8700), { url: "http://tunnel.example.test:20001", public: true, headers: {} });
    await box.unexpose(8700);
    assert.deepEqual(await box.tunnels(), []);
    await assert.rejects(box.pause(), { type: "unsupported" });
    await box.close();
  });
});
