// The agent tools on a remote sandbox, and those that rent machines from a local one.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { createSandbox, listLeases, reapLeases } from "../../dist/index.js";
import { createCloud, createToolkit } from "../../dist/tools/index.js";
import { E2b } from "./support/e2b.mjs";
import { scratch, unavailable, until } from "./support/machine.mjs";
import { faultAt, RENTED, serve } from "./support/services.mjs";

const ODD = `a 'b' $(c).txt`;

async function start(t, Service = E2b, { caps, limits, ...options } = {}) {
  const service = await serve(t, Service);
  const saveDir = scratch();
  const cloud = createCloud({ provider: { ...service.access, caps }, saveDir, ...options });
  const box = await createSandbox({ files: { [`in/${ODD}`]: "one\n" }, limits });
  t.after(() => box.close());
  const kit = await createToolkit(box, { cloud });
  const use = (name, input, how) => kit.tools[`cloud_${name}`].execute(input, how);
  const left = async () => [
    service.live().length,
    (await listLeases({ stateDir: service.stateDir })).length,
    fs.readdirSync(saveDir).length,
  ];
  return { service, cloud, box, kit, use, left, saveDir, read: (path) => box.fs.readFile(path, "utf8") };
}

const states = ({ outputs }) => outputs.map(({ state }) => state);
const started = (service) => until(() => service.live().some(({ home }) => fs.existsSync(join(home, "out"))));

describe("cloud tools", { skip: unavailable, concurrency: 4 }, () => {
  it("the toolkit rents a lazy sandbox at the first call, and tells what is kept", async (t) => {
    const service = await serve(t, E2b);
    const out = join(scratch(), "out");
    const box = await createSandbox({ ...service.options, lazy: true, keep: { results: out } });
    const kit = await createToolkit(box);
    assert.match(kit.instructions, /## The remote machine.*rented.*by then: results\./s);
    assert.ok(!kit.instructions.includes(out) && !kit.instructions.includes("cloud_"));
    assert.deepEqual(service.steps, []);
    await kit.tools.write_file.execute({ path: `results/${ODD}`, content: "one\n" });
    const [path, from, to] = kit.tools.edit_file.inputSchema.required;
    await kit.tools.edit_file.execute({ [path]: `results/${ODD}`, [from]: "one", [to]: "two" });
    assert.match((await kit.call("read_file", { path: `results/${ODD}` })).text, /two/);
    assert.equal((await kit.tools.bash.execute({ command: "cat results/*" })).stdout, "two\n");
    await kit.call("job", { action: "start", label: "j", command: "echo hi" });
    assert.match((await kit.call("job", { action: "wait", label: "j" })).text, /exit code 0\n\nstdout:\nhi/);
    await box.close();
    assert.deepEqual([fs.readFileSync(join(out, ODD), "utf8"), service.count("create")], ["two\n", 1]);
  });

  for (const { name, Service, skip } of RENTED) {
    it(`cloud_run on ${name} brings back the outputs of a failed script, and releases`, { skip }, async (t) => {
      const { kit, use, left, read, service } = await start(t, Service);
      const offered = JSON.stringify(await use("options"));
      const choice = { bailian: { template: "base" }, merv: { instanceType: "cpu_4x" } }[name];
      assert.ok(offered.includes(Object.values(choice ?? ["youMayChoose"])[0]) && !offered.includes(service.key));
      const command = `mkdir out; cp in/* out; echo oops >&2; echo '{"n":1}'; exit 3`;
      const result = await use("run", { command, inputs: ["in"], outputs: ["out", "never"], ...choice });
      assert.deepEqual([result.exitCode, result.summary, result.released], [3, { n: 1 }, true]);
      assert.deepEqual(states(result), ["pulled", "missing", "pulled"]);
      assert.equal(await read(`out/${ODD}`), "one\n");
      assert.match(await read(`${result.outputs[2].path}/stderr.txt`), /oops/);
      assert.equal(kit.tools.cloud_run.present(result).isError, true);
      assert.deepEqual(await left(), [0, 0, 0]);
    });
  }

  it("saves a long log whole, and shows its end", async (t) => {
    const { kit, box, read } = await start(t);
    const { text, isError } = await kit.call("cloud_run", { command: "seq 400000" });
    assert.match(text, /^run: finished, exit code 0\n.*released\nOnly the end.*\n400000\n$/s);
    assert.equal(isError, false);
    const log = await read(`cloud-logs/${await box.fs.readdir("cloud-logs")}/stdout.txt`);
    assert.ok(log === Array.from({ length: 400_000 }, (_, index) => `${index + 1}\n`).join(""));
  });

  it("pulls and releases after a timeout, an abort and a close", async (t) => {
    const { use, left, read, service, cloud, box } = await start(t);
    const input = { command: "echo part >out; sleep 100", outputs: ["out"] };
    assert.equal((await use("run", { ...input, timeoutSeconds: 2 })).exitCode, 124);
    const controller = new AbortController();
    for (const [stop, how] of [[() => controller.abort(), { signal: controller.signal }], [() => cloud.close()]]) {
      await box.fs.rm("out");
      const running = use("run", input, how);
      await started(service);
      await stop();
      assert.deepEqual([(await running).state, await read("out")], ["cancelled", "part\n"]);
      assert.deepEqual(await left(), [0, 0, 0]);
    }
    await assert.rejects(use("run", input), /has been closed/);
  });

  it("leaves no machine after an abort while renting, or a failed push", async (t) => {
    const { use, left, service } = await start(t, E2b, { maxTransferBytes: 2 });
    const controller = new AbortController();
    service.fault = (step) => void (step === "create" && controller.abort());
    await assert.rejects(use("run", { command: "true" }, { signal: controller.signal }));
    await assert.rejects(use("run", { command: "true", inputs: ["in"] }), /in is over the limit of 2 bytes/);
    assert.deepEqual([service.count("create"), await left()], [2, [0, 0, 0]]);
  });

  it("reports a machine that ended in mid-run as lost", async (t) => {
    const { use, left, service } = await start(t);
    const running = use("run", { command: "touch out; sleep 100", outputs: ["out"] });
    await started(service);
    await until(async () => (await use("job", { machine: service.live()[0].id, action: "list" })).jobs.length > 0);
    service.live()[0].destroy();
    const result = await running;
    assert.match(result.state, /^(lost|unknown)$/);
    assert.deepEqual([states(result)[0], await left()], ["lost", [0, 0, 0]]);
  });

  it("leaves the outputs of a killed process for the reaper to save", async (t) => {
    const { service, saveDir } = await start(t);
    const script = `
      const { createCloud, createToolkit } = require("./dist/tools");
      require("./dist").createSandbox()
        .then((box) => createToolkit(box, { cloud: createCloud(JSON.parse(process.env.CLOUD)) }))
        .then((kit) => kit.call("cloud_run", { command: "echo part >x; mv x out; sleep 100", outputs: ["out"] }));`;
    const env = { ...process.env, CLOUD: JSON.stringify({ provider: service.access, saveDir }) };
    const owner = spawn(process.execPath, ["-e", script], { env, cwd: new URL("../..", import.meta.url) });
    await started(service);
    owner.kill("SIGKILL");
    await once(owner, "exit");
    const [{ outcome }] = await reapLeases({ stateDir: service.stateDir, providers: [service.access] });
    const saved = fs.readFileSync(join(saveDir, fs.readdirSync(saveDir)[0], "1-out"), "utf8");
    assert.deepEqual([outcome, saved, service.live()], ["released", "part\n", []]);
  });

  it("keeps the machine until an output fits in the workspace", async (t) => {
    const { use, left, box, saveDir } = await start(t, E2b, { limits: { maxFileSystemBytes: 300_000 } });
    await box.fs.writeFile("ballast", Buffer.alloc(200_000, 1));
    const result = await use("run", { command: "yes | head -c 200000 >out", outputs: ["out"] });
    assert.deepEqual([result.released, states(result)], [false, ["failed", "pulled"]]);
    assert.ok(!JSON.stringify(result).includes(saveDir));
    const release = { machine: result.machine, confirm: true };
    assert.equal((await use("release", release)).released, false);
    await box.fs.rm("ballast");
    assert.equal((await use("release", release)).released, true);
    assert.deepEqual([(await box.fs.stat("out")).size, await left()], [200_000, [0, 0, 0]]);
  });

  it("says when the release failed, and can repeat it", async (t) => {
    const { use, left, service } = await start(t);
    service.fault = faultAt("release", { status: 400, body: { message: "not now" } });
    const { released, note, machine } = await use("run", { command: "true" });
    assert.deepEqual([released, service.live().length], [false, 1]);
    assert.match(note, /The release failed/);
    await use("release", { machine, confirm: true });
    assert.deepEqual(await left(), [0, 0, 0]);
  });

  it("serves a machine over several calls, and saves its outputs on the host at close", async (t) => {
    const { use, read, cloud, service } = await start(t, E2b, { caps: { maxLifetimeSeconds: 900, maxMachines: 1 } });
    const { machine, minutesLeft } = await use("create", { minutes: 10, outputs: ["out", "never"] });
    await assert.rejects(use("create", {}), { type: "permission" });
    assert.ok((await use("extend", { machine, minutes: 4 })).minutesLeft >= minutesLeft + 3);
    await assert.rejects(use("extend", { machine, minutes: 4 }), { type: "permission" });
    await use("transfer", { machine, direction: "push", path: `in/${ODD}`, machinePath: "x" });
    await use("job", { machine, action: "start", label: "j", command: "cat x x >out" });
    assert.equal((await use("job", { machine, action: "wait", label: "j" })).exitCode, 0);
    assert.equal((await use("exec", { machine, command: "wc -l <out" })).stdout, "2\n");
    await use("transfer", { machine, direction: "pull", path: "copy", machinePath: "out" });
    assert.equal(await read("copy"), "one\none\n");
    await assert.rejects(use("transfer", { machine, direction: "pull", path: "in", machinePath: "x" }), /is a folder/);
    assert.ok((await use("release", { machine })).files.includes("x"));
    assert.deepEqual((await use("status")).machines[0].state, "running");
    const [{ folder }] = await cloud.close();
    assert.deepEqual([fs.readFileSync(join(folder, "1-out"), "utf8"), service.live()], ["one\none\n", []]);
  });

  it("delivers what was saved from a machine that was released as idle", async (t) => {
    const { use, read, service, left } = await start(t, E2b, { caps: { idleSeconds: 2 } });
    const { machine } = await use("create", { inputs: ["in"], outputs: ["in", "never"] });
    fs.writeFileSync(join(service.live()[0].home, "in/new"), "two");
    await until(() => service.live().length === 0);
    assert.deepEqual(states(await use("release", { machine, confirm: true })), ["salvaged", "lost"]);
    assert.deepEqual([await read("in/new"), await left()], ["two", [0, 0, 0]]);
  });

  it("exposes a port and deletes a template only with consent, and shows no token", async (t) => {
    const asked = [];
    let answer = "yes";
    const consent = (request) => asked.push(request) && answer;
    const { use, service, cloud } = await start(t, E2b, { consent, machine: { publicPorts: false } });
    service.templates.set("old", { templateID: "old", envVars: { TOKEN: "hush" } });
    assert.doesNotMatch(JSON.stringify(await use("options")), /hush/);
    const { machine } = await use("create");
    await assert.rejects(use("expose", { machine, port: 80 }), /did not allow/);
    await assert.rejects(use("delete_template", { template: "old" }), /did not allow/);
    assert.deepEqual(asked, [
      { action: "expose", machine, port: 80 },
      { action: "delete_template", template: "old" },
    ]);
    assert.ok(service.templates.has("old"));
    answer = true;
    const exposed = await use("expose", { machine, port: 80 });
    assert.ok(exposed.needsOperatorsToken && !JSON.stringify(exposed).includes(service.live()[0].trafficToken));
    await use("delete_template", { template: "old" });
    assert.ok(!service.templates.has("old"));
    await cloud.close();
  });

  it("lets the model choose only what is left to it", async (t) => {
    const { use, kit, service, read } = await start(t, E2b, { machine: { template: "base" } });
    assert.ok(!kit.tools.cloud_expose && !kit.tools.cloud_delete_template);
    for (const field of ["template", "apiKey", "apiUrl", "keep"]) {
      await assert.rejects(use("run", { command: "true", [field]: "x" }), /there is no field/);
    }
    for (const path of ["/tmp/x", "../x", "a/../../x", "C:x", "a\\b", ""]) {
      await assert.rejects(use("run", { command: "true", outputs: [path] }), /below the working directory/);
    }
    await assert.rejects(use("run", { command: "true", inputs: ["absent"] }), /not in the workspace/);
    await assert.rejects(use("exec", { machine: "other", command: "true" }), /you have no machine/);
    assert.deepEqual(service.steps, []);
    const skill = await read("/home/skills/cloud-sandbox/SKILL.md");
    assert.ok(skill.includes("cloud_run") && kit.instructions.includes("cloud_run"));
    assert.ok(!(skill + kit.instructions + JSON.stringify(kit.tools)).includes(service.key));
    assert.throws(() => createCloud({ provider: service.access, machine: { keep: {} } }), /cannot set "keep"/);
  });
});
