import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { connectSandbox, createSandbox, provider } from "../../dist/index.js";
import { Bailian, E2b } from "./support/e2b.mjs";
import { scratch, unavailable } from "./support/machine.mjs";
import { faultAt, serve } from "./support/services.mjs";
import { checkTerminal } from "./support/terminal.mjs";

const fast = { pollMs: 10 };
const counted = { matches: ({ text }) => text.includes("COUNTED") };
const retryNow = { status: 429, headers: { "retry-after": "0" } };

describe("the test server, by the official SDK", { skip: unavailable }, () => {
  const bailian = ({ url, key }) => ({
    apiKey: "e2b_00",
    apiUrl: `${url}/api/v1/agentstudio/sandbox`,
    headers: { Authorization: `Bearer ${key}` },
  });
  for (const [sdk, Service, settings] of [
    ["e2b", E2b],
    ["e2b-2.31", E2b],
    ["e2b-2.31", Bailian, bailian],
  ]) {
    it(`${sdk} on ${Service.name}`, async (t) => {
      const { Sandbox } = await import(sdk);
      const service = await serve(t, Service);
      // With both addresses set, neither plane can reach the real service.
      const access = { apiKey: service.key, apiUrl: service.url, sandboxUrl: service.url, ...settings?.(service) };
      // The variables cover any call that does not pass them on.
      Object.assign(process.env, { E2B_API_URL: access.apiUrl, E2B_SANDBOX_URL: service.url });
      t.after(() => {
        for (const name of ["E2B_API_URL", "E2B_SANDBOX_URL"]) delete process.env[name];
      });
      const box = await Sandbox.create("base", { ...access, envs: { A: "1" }, metadata: { "a b": "c&d" } });
      assert.equal((await box.commands.run("echo $A")).stdout, "1\n");
      await assert.rejects(box.commands.run("echo no >&2; exit 4"), { exitCode: 4, stderr: "no\n" });
      const reader = await box.commands.run("read line; echo got $line", { background: true, stdin: true });
      await box.commands.sendStdin(reader.pid, "it\n");
      assert.equal((await reader.wait()).stdout, "got it\n");
      assert.equal(await (await box.commands.run("sleep 100", { background: true })).kill(), true);
      await box.files.write("d/a b.txt", "text");
      assert.equal(await box.files.read("d/a b.txt"), "text");
      assert.deepEqual(
        (await box.files.list("d")).map((entry) => [entry.name, entry.size]),
        [["a b.txt", 4]],
      );
      if (Service === E2b) await box.setTimeout(900_000);
      await box.pause();
      const again = await Sandbox.connect(box.sandboxId, access);
      assert.equal((await again.commands.run("cat d/*")).stdout, "text");
      const listed = await Sandbox.list({ ...access, query: { metadata: { "a b": "c&d" } } }).nextItems();
      assert.deepEqual(
        listed.map((item) => item.sandboxId),
        [box.sandboxId],
      );
      await again.kill();
      assert.equal(service.live().length, 0);
    });
  }
});

for (const Service of [E2b, Bailian]) {
  describe(`${Service.name} instances`, { skip: unavailable }, () => {
    it("pauses, is not woken by a look, resumes with a new token, and is woken to keep its results", async (t) => {
      const service = await serve(t, Service);
      const out = scratch();
      const box = await createSandbox({ ...service.options, files: { "r/a": "1" }, keep: { r: out } });
      await box.pause();
      await box.pause();
      const other = await connectSandbox({ ...service.access, id: box.id });
      await assert.rejects(other.exec("true"), { type: "validation", message: /paused/ });
      assert.equal((await other.info()).state, "paused");
      assert.equal((await box.resume({ lifetimeSeconds: 400 })).state, "running");
      assert.equal((await other.exec("cat r/a")).stdout, "1");
      await box.pause();
      await box.close();
      assert.deepEqual([fs.readdirSync(out), service.live()], [["a"], []]);
    });

    it("opens a terminal, keeps its key from the data plane, and hides its tokens", async (t) => {
      const service = await serve(t, Service);
      const box = await createSandbox({ ...service.options, env: { WHO: "me" } });
      await checkTerminal(box);
      const [{ token }] = service.live();
      assert.ok(service.dataPlaneHeaders.length > 0 && !JSON.stringify(service.dataPlaneHeaders).includes(service.key));
      assert.ok(!JSON.stringify(await box.info()).includes(token));
      assert.equal((await box.connection()).headers["X-Access-Token"], token);
      await box.close();
    });
  });
}

describe("E2B", { skip: unavailable }, () => {
  it("sends a secured create, and addresses ports by pattern", async (t) => {
    const service = await serve(t, E2b);
    const options = { lifetimeSeconds: 77, internet: false, publicPorts: false, metadata: { a: "b" } };
    const box = await createSandbox({ ...service.options, ...options, sandboxUrl: `${service.url}/envd/{id}` });
    const [{ request, token, trafficToken }] = service.live();
    assert.deepEqual(
      [typeof token, request.timeout, request.allow_internet_access, request.metadata.a],
      ["string", 77, false, "b"],
    );
    const other = await connectSandbox({ ...service.access, id: box.id });
    const headers = { "E2b-Sandbox-Id": box.id, "E2b-Sandbox-Port": "8080", "e2b-traffic-access-token": trafficToken };
    assert.deepEqual(await other.expose(8080), { url: service.url, public: false, headers });
    assert.equal((await box.expose(8080)).url, `${service.url}/envd/${box.id}`);
    await box.close();
  });

  for (const refusesV2 of [
    [404, "not found"],
    [400, "validation error: method not allowed"],
  ]) {
    it(`uses the older routes, secured, on a server that answers /v2 with ${refusesV2[0]}`, async (t) => {
      const service = await serve(t, E2b, { refusesV2 });
      const box = await createSandbox(service.options);
      await box.pause();
      await box.resume();
      assert.deepEqual([service.live().map(({ request }) => request.secure), service.count("v2")], [[true], 1]);
      await box.close();
    });
  }

  it("holds a public template to the caps once its machine shows its size", async (t) => {
    const service = await serve(t, E2b);
    await (await createSandbox({ ...service.options, caps: { maxCpu: 1, maxMemoryMb: 2048 } })).close();
    await assert.rejects(createSandbox({ ...service.options, caps: { maxMemoryMb: 1024 } }), {
      type: "permission",
      message: /needs 2048/,
    });
    assert.deepEqual([service.machines.size, service.live()], [2, []]);
    service.templates.set("large", { templateID: "large", cpuCount: 8, memoryMB: 8192 });
    await assert.rejects(createSandbox({ ...service.options, template: "large", caps: { maxCpu: 4 } }), /needs 8/);
    assert.equal(service.machines.size, 2);
  });

  it("books and reports only what the plan grants of an extension", async (t) => {
    const service = await serve(t, E2b, { planSeconds: 900 });
    const box = await createSandbox({ ...service.options, lifetimeSeconds: 600, caps: { maxLifetimeSeconds: 4200 } });
    const { extendedSeconds, expiresAt } = await box.extend(3000);
    assert.ok(extendedSeconds > 290 && extendedSeconds <= 300);
    assert.deepEqual(expiresAt, service.live()[0].endAt);
    // Had all of the first been booked, the cap would refuse this one.
    assert.equal((await box.extend(3000)).extendedSeconds, 0);
    await box.close();
  });

  it("reads files of /proc, and asks as the account before it downloads", async (t) => {
    const service = await serve(t, E2b);
    const box = await createSandbox({ ...service.options, files: { empty: "" } });
    assert.equal(await box.fs.readFile("/proc/version", "utf8"), fs.readFileSync("/proc/version", "utf8"));
    assert.equal(await box.fs.readFile("empty", "utf8"), "");
    // Not even root may read this one.
    await assert.rejects(box.fs.readFile("/proc/sys/vm/drop_caches"), { code: "EACCES" });
    assert.equal(service.count("download"), 0);
    await box.close();
  });

  it("moves a thousand small files in a few requests, and notices damage to them", async (t) => {
    const service = await serve(t, E2b);
    const box = await createSandbox(service.options);
    const [source, target] = [scratch(), scratch()];
    for (let index = 0; index < 1000; index++) {
      fs.mkdirSync(join(source, `${index % 20}`), { recursive: true });
      fs.writeFileSync(join(source, `${index % 20}/${index}`), `${index}`);
    }
    service.fault = faultAt("upload", "damage");
    await assert.rejects(box.push(source, "tree"), { message: /checksum/ });
    assert.equal((await box.exec("find tree -type f")).stdout, "");
    service.steps.length = 0;
    assert.equal((await box.push(source, "tree")).files, 1000);
    assert.equal((await box.pull("tree", target)).files, 1000);
    assert.ok(service.steps.length <= 12, service.steps.join());
    assert.equal(fs.readFileSync(join(target, "19/999"), "utf8"), "999");
    service.fault = faultAt("download", "damage");
    await assert.rejects(box.pull("tree", scratch()), { message: /checksum/ });
    await box.close();
  });

  it("uses an envd with no control plane", async (t) => {
    const service = await serve(t, E2b);
    const [, { sandboxID, envdAccessToken }] = service.create({ templateID: "base" }, true);
    const options = { backend: "e2b", envdOnly: true, sandboxUrl: `${service.url}/envd/${sandboxID}` };
    await assert.rejects(createSandbox(options), { type: "auth" });
    const box = await createSandbox({ ...options, accessToken: envdAccessToken, files: { a: "1" } });
    assert.equal((await box.exec("cat a")).stdout, "1");
    await assert.rejects(box.release(), { type: "unsupported" });
    await box.close();
    assert.deepEqual([box.capabilities.leased, service.live().length], [false, 1]);
  });

  it("follows paging, and builds and deletes templates", async (t) => {
    const service = await serve(t, E2b, { pageSize: 2 });
    const cloud = provider(service.access);
    for (let count = 0; count < 5; count++) service.create({ templateID: "base" });
    const { items, complete } = await cloud.list();
    assert.deepEqual(
      [new Set(items.map((info) => info.id)).size, complete, items[0].expiresAt instanceof Date],
      [5, true, true],
    );
    const { templateId, status } = await cloud.createTemplate({
      name: "t",
      fromImage: "debian",
      startCommand: "x",
      ...fast,
    });
    assert.deepEqual([status, (await cloud.template(templateId)).startCmd], ["ready", "x"]);
    await assert.rejects(cloud.deleteTemplate(templateId), { type: "requires_confirmation" });
    await cloud.deleteTemplate(templateId, { confirm: true });
    assert.equal((await cloud.templates()).items.length, 0);
    await assert.rejects(cloud.images(), { type: "unsupported" });
  });

  it("refuses wrong options before it sends anything", async (t) => {
    const service = await serve(t, E2b);
    for (const wrong of [
      { templat: "x" },
      { mounts: [] },
      { lifetimeSeconds: "1" },
      { lifetimeSeconds: 0 },
      { apiUrl: "ftp://127.0.0.1" },
      { keep: { a: "" } },
    ]) {
      await assert.rejects(
        createSandbox({ ...service.options, ...wrong }),
        { type: "validation" },
        JSON.stringify(wrong),
      );
    }
    assert.throws(() => provider({ ...service.access, apiKey: " " }), { type: "auth", hint: /E2B_API_KEY/ });
    await assert.rejects(connectSandbox({ ...service.access, id: ".." }), { type: "validation" });
    assert.deepEqual(service.steps, []);
  });

  it("repeats only what is safe after 429 and 5xx", async (t) => {
    const service = await serve(t, E2b);
    service.fault = faultAt("create", { status: 429, body: { message: "too many sandboxes" } });
    await assert.rejects(createSandbox(service.options), { type: "api", message: /too many/ });
    service.fault = faultAt("create", { status: 503 });
    await assert.rejects(createSandbox(service.options), { message: /not known whether/ });
    assert.equal(service.count("create"), 2);

    service.fault = faultAt("create", { status: 429, headers: { "retry-after": "1" } });
    const asked = Date.now();
    const box = await createSandbox(service.options);
    assert.ok(service.live()[0].startedAt - asked >= 1000);
    service.fault = faultAt("get", { status: 502 }, { times: 2 });
    assert.equal((await box.info()).state, "running");
    service.fault = faultAt("upload", { status: 503 });
    await box.fs.writeFile("count", "");
    service.fault = faultAt("start", retryNow, counted);
    await box.exec("echo COUNTED >>count");
    service.fault = faultAt("start", { status: 503 }, counted);
    await assert.rejects(box.exec("echo COUNTED >>count"), {
      type: "api",
      message: /outcome of the command is unknown/,
    });
    assert.equal(await box.fs.readFile("count", "utf8"), "COUNTED\n");
    service.fault = faultAt("release", "drop");
    await box.close();
    assert.equal(service.live().length, 0);
  });

  it("reads a stream that is split at every byte, and never takes a cut one for a result", async (t) => {
    const service = await serve(t, E2b);
    const box = await createSandbox(service.options);
    service.fault = faultAt("start", "split", counted);
    assert.deepEqual(await box.exec("echo 砂 COUNTED; exit 2"), { stdout: "砂 COUNTED\n", stderr: "", exitCode: 2 });
    const cuts = [0, 3, 20, 45, 70, 100, 130];
    for (const cutAt of cuts) {
      service.fault = faultAt("start", { cutAt }, counted);
      await assert.rejects(box.exec("echo COUNTED $1 | tee -a count", { args: [`${cutAt}`] }), {
        type: "network",
        hint: /not running now/,
      });
    }
    const runs = (await box.fs.readFile("count", "utf8")).trim().split("\n");
    assert.equal(new Set(runs).size, runs.length);
    await box.close();
  });

  it("leaves no half file when a transfer is cut or damaged", async (t) => {
    const service = await serve(t, E2b);
    const box = await createSandbox({ ...service.options, files: { "d/f": "remote" } });
    const directory = scratch();
    const file = join(directory, "f");
    fs.writeFileSync(file, "local");
    for (const [action, message] of [
      ["cut", /lost the connection/],
      ["damage", /checksum/],
    ]) {
      service.fault = faultAt("download", action);
      await assert.rejects(box.pull("d/f", file), { message });
    }
    service.fault = faultAt("upload", "damage");
    await assert.rejects(box.push(file, "d/f"), { message: /checksum/ });
    service.fault = faultAt("upload", { status: 507 });
    await assert.rejects(box.fs.writeFile("d/f", "x"), { code: "ENOSPC" });
    assert.deepEqual([fs.readdirSync(directory), fs.readFileSync(file, "utf8")], [["f"], "local"]);
    assert.equal((await box.exec("ls -A d; cat d/f")).stdout, "f\nremote");
    await box.close();
  });
});

describe("Bailian", { skip: unavailable }, () => {
  const spec = { name: "t", cpu: 1, memoryMb: 2048, ...fast };

  it("builds templates from presets, with and without waiting", async (t) => {
    const service = await serve(t, Bailian);
    const cloud = provider(service.access);
    const built = await cloud.createTemplate({ ...spec, image: "浏览器", env: { KEY: "private" } });
    const template = await cloud.template(built.templateId);
    assert.deepEqual(
      [built.status, template.fromImage, template.envConfig],
      ["ready", (await cloud.images()).items[1].image, { KEY: "[redacted]" }],
    );

    const update = await cloud.updateTemplate(built.templateId, { description: "new", wait: false });
    assert.equal((await cloud.buildStatus(update.templateId, update.buildId)).status, "building");
    assert.equal((await cloud.buildStatus(update.templateId, update.buildId, { wait: true, ...fast })).status, "ready");
    assert.equal((await cloud.template(built.templateId)).fromImage, template.fromImage);
    await assert.rejects(cloud.createTemplate({ ...spec, fromImage: "missing" }), {
      type: "api",
      message: /image not found/,
    });
    await assert.rejects(cloud.createTemplate({ ...spec, timeoutMs: 0 }), {
      type: "timeout",
      message: /build b\w+ of template tpl-/,
    });
    assert.equal(service.count("build"), 4);
  });

  it("refuses what the service would accept and ignore", async (t) => {
    const service = await serve(t, Bailian);
    const cloud = provider(service.access);
    const wrongs = [
      { cpu: 2 },
      { image: "x" },
      { denyOut: ["a.test"] },
      { autoPauseSeconds: 299 },
      { mounts: [{ fileId: "f", path: "/data/a" }] },
    ];
    for (const wrong of wrongs)
      await assert.rejects(cloud.createTemplate({ ...spec, ...wrong }), { type: "validation" }, JSON.stringify(wrong));
    await assert.rejects(createSandbox({ ...service.options, lifetimeSeconds: 299 }), {
      type: "validation",
      message: /300 to 604800/,
    });
    await assert.rejects(createSandbox(service.access), { type: "validation", message: /template/ });
    assert.deepEqual(service.steps, []);
  });

  it("mounts a file only once it has passed its review", async (t) => {
    const service = await serve(t, Bailian);
    const cloud = provider(service.access);
    const path = join(scratch(), "配置 1.json");
    fs.writeFileSync(path, "{}");
    const mount = ({ id }) =>
      cloud.createTemplate({ ...spec, mounts: [{ fileId: id, path: "/home/user/workspace/uploads/a.json" }] });
    await assert.rejects(mount(await cloud.uploadFile(path, { wait: false })), { message: /"checking"/ });
    const stored = await cloud.uploadFile(path, fast);
    const { file } = service.files.get(stored.id);
    assert.deepEqual([file.name, await file.text(), (await mount(stored)).status], ["配置 1.json", "{}", "ready"]);
  });

  it("gives browser addresses, and says when a list may be cut short", async (t) => {
    const service = await serve(t, Bailian);
    const box = await createSandbox(service.options);
    assert.equal((await box.connection()).browser.cdpUrl, `wss://3000-${box.id}.${service.domain}/ws/automation`);
    assert.equal((await box.expose(80)).url, `https://80-${box.id}.${service.domain}`);
    assert.equal((await provider(service.access).list()).complete, true);
    for (let count = 0; count < 49; count++) service.create({ templateID: "base" });
    assert.equal((await provider(service.access).list()).complete, false);
    await box.close();
    for (let count = 0; count < 100; count++) service.templates.set(`t${count}`, { templateID: `t${count}` });
    assert.equal((await provider(service.access).templates()).complete, false);
    assert.deepEqual(await provider(service.access).templates({ cursor: "100" }), {
      items: [{ templateID: "t99" }],
      complete: true,
    });
    // They have no processes to look for.
    service.machines.clear();
  });
});
