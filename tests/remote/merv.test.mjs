import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { connectSandbox, createSandbox, listLeases, provider } from "../../dist/index.js";
import { Merv } from "./support/merv.mjs";
import { faultAt, serve } from "./support/services.mjs";
import { makeKey, unavailable } from "./support/sshd.mjs";

describe("Merv", { skip: unavailable }, () => {
  it("has a test server that the official MCP client accepts", async (t) => {
    const service = await serve(t, Merv);
    const client = new Client({ name: "test", version: "0" });
    const requestInit = { headers: { authorization: `Bearer ${service.key}` } };
    await client.connect(new StreamableHTTPClientTransport(new URL(`${service.url}/mcp`), { requestInit }));
    const call = async (name, args) => (await client.callTool({ name, arguments: args })).structuredContent;
    assert.ok((await client.listTools()).tools.some((tool) => tool.name === "sandbox.request"));
    const ids = { agent_id: (await call("agent.hello", {})).agent_id, project_id: "proj_1" };
    assert.equal(
      (await call("sandbox.request", { ...ids, public_key: makeKey().publicKey.trim() })).status,
      "needs_selection",
    );
    await assert.rejects(call("sandbox.get", { ...ids, sandbox_uid: "none" }), {
      code: -32000,
      data: { error_code: "not_found" },
    });
    await client.close();
  });

  it("guesses no project and no hardware, and rents nothing from a newer server", async (t) => {
    const service = await serve(t, Merv);
    const create = (options) => createSandbox({ ...service.options, ...options });
    await assert.rejects(create({ keep: undefined }), { type: "validation", message: /'keep' is required/ });
    await assert.rejects(create({ projectId: undefined }), { type: "validation", hint: /proj_1/ });
    await assert.rejects(create({ projectId: "other" }), { type: "permission" });
    await assert.rejects(create({ instanceType: undefined }), { type: "validation", message: /cpu_4x, gpu_1x_a10/ });
    await assert.rejects(create({ instanceType: "gpu_1x_a10", caps: { maxPricePerHour: 0.5 } }), {
      type: "permission",
      message: /0.75/,
    });
    const [offer] = (await provider(service.access).hardware({ gpu: "A10" })).items;
    assert.deepEqual([offer.instanceType, offer.gpus, offer.pricePerHour], ["gpu_1x_a10", 1, 0.75]);
    service.newerGeneration = true;
    await assert.rejects(create(), { type: "unsupported", message: /newer generation/ });
    service.isRewrite = true;
    for (const call of [create, provider(service.access).list]) {
      await assert.rejects(call(), { type: "unsupported", message: /the rewrite/ });
    }
    assert.throws(() => provider({ ...service.access, baseUrl: undefined }), {
      type: "validation",
      hint: /no default/,
    });
    assert.deepEqual([service.machines.size, await listLeases({ stateDir: service.stateDir })], [0, []]);
  });

  it("never takes or releases someone else's machine that is still starting", async (t) => {
    const service = await serve(t, Merv);
    const rentTheirs = async (experiment_id) =>
      Object.assign(await service.rent({ experiment_id, public_key: makeKey().publicKey }), { polls: 1 });
    const theirs = [await rentTheirs("e1")];
    await assert.rejects(createSandbox({ ...service.options, experimentId: "e1" }), { message: /already has/ });
    // This one appears between our look at the list and our request.
    service.fault = async (step) => void (step === "create" && theirs.push(await rentTheirs("e2")));
    await (await createSandbox({ ...service.options, experimentId: "e2" })).close();
    assert.deepEqual(service.live(), theirs);
  });

  it("keeps trying a running machine until it has its key", async (t) => {
    const service = await serve(t, Merv, { loginsWithoutKey: 2 });
    const box = await createSandbox(service.options);
    assert.equal(service.live()[0].sshd.connections, 3);
    await box.close();
  });

  it("does not take an unknown project for an ended machine, and warns of the idle hour", async (t) => {
    const service = await serve(t, Merv);
    const box = await createSandbox(service.options);
    assert.match((await box.detach()).warning, /idle for an hour/);
    const lost = await connectSandbox({ ...service.access, projectId: "typo", id: box.id, lazy: true });
    await assert.rejects(lost.info(), { type: "permission", message: /no project typo/ });
    await assert.rejects(lost.release({ confirm: true }), { type: "permission" });
    await assert.rejects(connectSandbox({ ...service.access, id: "none" }), { type: "not_found" });
  });

  it("rents on Modal, which has no options, no SFTP subsystem and no extension", async (t) => {
    const service = await serve(t, Merv, { isModal: true });
    const { items } = await provider(service.access).hardware({ gpu: "T4" });
    assert.deepEqual(
      items.map(({ gpu, cloud }) => [gpu, cloud]),
      [["T4", "modal"]],
    );
    const box = await createSandbox({ ...service.options, instanceType: undefined, gpu: "T4", files: { a: "1" } });
    assert.equal((await box.exec("cat a -", { stdin: "2" })).stdout, "12");
    assert.equal(box.capabilities.extend, false);
    await assert.rejects(box.extend(60), { type: "unsupported" });
    await box.close();
  });

  it("requests once with the caller's public key, polls, and keeps secrets out of the transcript", async (t) => {
    const service = await serve(t, Merv, { provisioningPolls: 3 });
    const { privateKey, publicKey } = makeKey();
    const box = await createSandbox({
      ...service.options,
      privateKey,
      experimentId: "e1",
      env: { SECRET: "hush-4711" },
    });
    const [machine] = service.live();
    assert.deepEqual(
      [service.count("create"), service.count("hello"), machine.request.public_key],
      [1, 1, publicKey.trim()],
    );
    assert.equal((await box.exec("echo ${#SECRET} $MERV_EXPERIMENT_DIR")).stdout, `9 ${box.cwd}\n`);
    assert.ok(!readFileSync(join(machine.home, "transcript"), "utf8").includes("hush-4711"));
    assert.match((await box.transcript({ tail: 10 })).transcript, /\$ /);
    await assert.rejects(createSandbox({ ...service.options, experimentId: "e1" }), {
      message: /already has the machine/,
    });

    service.agents.clear();
    assert.deepEqual((await box.attach("e2")).active_experiment_ids, ["e2"]);
    service.fault = faultAt("extend:done", "drop");
    await assert.rejects(box.extend(60), { type: "network", hint: /may have been added/ });
    assert.equal(service.count("extend"), 1);

    const elsewhere = { ...service.access, stateDir: join(service.stateDir, "other"), id: box.id };
    await assert.rejects((await connectSandbox(elsewhere)).exec("true"), { type: "auth", hint: /privateKey/ });
    assert.equal((await (await connectSandbox({ ...elsewhere, privateKey })).exec("true")).exitCode, 0);

    // The first host key is remembered for other processes too.
    machine.sshd.hostKeys = [makeKey()];
    await assert.rejects((await connectSandbox({ ...service.access, privateKey, id: box.id })).exec("true"), {
      message: /not the expected/,
    });
    await box.close();
  });

  it("runs jobs through merv_run, and waits on their address without the key", async (t) => {
    const service = await serve(t, Merv);
    const box = await createSandbox(service.options);
    const job = await box.jobs.start("echo out; until [ -e go ]; do sleep 0.1; done; exit 3", { label: "fit" });
    let headers;
    service.fault = async (step, details) => {
      if (step !== "wait") return;
      headers = details.headers;
      await box.fs.writeFile("go", "");
    };
    assert.equal((await job.wait()).exitCode, 3);
    assert.equal(headers.authorization, undefined);
    assert.equal(await box.fs.readFile(".runs/fit/log.txt", "utf8"), "out\n");
    assert.equal((await box.runs())[0].exit_code, 3);

    await box.fs.mkdir(".runs/taken");
    await assert.rejects(box.jobs.start("true", { label: "taken" }), { type: "validation", message: /label is used/ });
    const unseen = await box.jobs.start("sleep 100");
    service.readsReceipts = false;
    service.live()[0].destroy();
    assert.deepEqual([(await unseen.status()).state, (await job.status()).exitCode], ["unknown", 3]);
    await box.close();
  });

  it("releases in two steps, and reports cleanup_pending as unfinished", async (t) => {
    const service = await serve(t, Merv, { pendingReleases: 6 });
    const box = await createSandbox(service.options);
    await assert.rejects(box.terminal(), { type: "unsupported" });
    await assert.rejects(box.close(), { type: "api", message: /cleanup_pending/ });
    assert.ok(service.steps.indexOf("preview") < service.steps.indexOf("release"));
    assert.deepEqual(await box.release({ confirm: true }), { released: false, state: "cleanup_pending" });
    assert.equal((await listLeases({ stateDir: service.stateDir }))[0].state, "releasing");
    await box.close();
    assert.deepEqual([service.live(), await listLeases({ stateDir: service.stateDir })], [[], []]);
  });
});
