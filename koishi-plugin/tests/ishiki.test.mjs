// Ishiki cannot be installed from the registry, so a stand-in drives the service as its source does.
import assert from "node:assert/strict";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { logs, require, startApp, until } from "./support/app.mjs";

const SERVICE = "ishiki.ext.workspace";
const PROFILE = "data/ishiki/profiles/main";
const HOME = `${PROFILE}/runtimes/mock_1`;
const ASSET = "0123456789abcdef".repeat(2);
const skill = (description) => `---\ndescription: ${description}\n---\nBody\n`;

/** One asset that has not been downloaded, and one artifact. */
function resourceStore() {
  const files = { [`asset//${ASSET}`]: "picture", "artifact/bash/0123456789abcdef.bin": "archived" };
  const store = {
    reads: 0,
    async readBytes(...key) {
      store.reads++;
      return Buffer.from(files[key.join("/")]);
    },
    getMeta: async (...key) =>
      files[key.join("/")] && { createdAt: 1e12, ...(key[0] === "artifact" && { byteLength: 8 }) },
    names: async (kind) => (kind === "asset" ? [] : ["0123456789abcdef.bin"]),
    namespaces: async () => ["bash"],
  };
  return store;
}

async function startHost(t, files, options) {
  const before = (app) => app.set("ishiki", { dataPath: join(app.baseDir, "data/ishiki") });
  const { app, fork } = await startApp(
    t,
    {},
    { files: { [`${HOME}/events.jsonl`]: "{}\n", ...files }, before, ...options },
  );
  await until(() => app.get(SERVICE));

  function runtime(config, { oldOrder = false } = {}) {
    const schemes = new Map();
    const attach = (handler) => schemes.set(handler.scheme, handler) && (() => schemes.delete(handler.scheme));
    const resources = { store: resourceStore(), attach };
    const host = { home: join(app.baseDir, HOME), root: join(app.baseDir, PROFILE), fiber: app, resources };
    const service = app.get(SERVICE);
    const checked = service.Schema(config ?? {});
    const instance = oldOrder ? service(checked, host) : service(host, checked);
    const bash = async (command) => {
      const { stdout, stderr } = await (await instance.extendTools()).bash.execute({ command }, {});
      return stdout + stderr;
    };
    return { instance, host, schemes, bash, read: (url) => schemes.get(url.split(":")[0]).resolve(url) };
  }
  return { app, fork, runtime };
}

test("the old plugin's keys have its defaults", async (t) => {
  const { app } = await startHost(t);
  assert.deepEqual(app.get(SERVICE).Schema({}), {
    ...{ backend: "sandbox", shell: "", cwd: "/home/workspace", timeoutMs: 30000, maxExecutionOutputBytes: 33554432 },
    ...{ network: false, javascript: false, python: false, skills: [], mounts: [] },
    ...{ inheritEnv: false, jobs: false, templates: {} },
  });
});

for (const oldOrder of [false, true]) {
  test(`an existing workspace works, with the ${oldOrder ? "old" : "new"} argument order`, async (t) => {
    const { runtime } = await startHost(t, { [`${HOME}/workspace/old.txt`]: "old\n" });
    const { instance, host, bash, schemes } = runtime({ timeoutMs: 20_000 }, { oldOrder });
    const tools = await instance.extendTools();
    assert.deepEqual(Object.keys(tools), ["bash", "read_file", "write_file", "edit_file"]);
    assert.match(await instance.extendInstructions(), /^## Workspace.*after 20 s.*workspace:\/\/\/.*\n## Skills/s);

    const edited = await tools.edit_file.execute({ path: "old.txt", old_string: "old", new_string: "$&" }, {});
    assert.deepEqual(edited, { ok: true, replacements: 1 });
    assert.equal(readFileSync(join(host.home, "workspace/old.txt"), "utf8"), "$&\n");
    const output = await tools.bash.execute({ command: "seq 99999; echo t > /tmp/t; false" }, {});
    assert.equal(output.stdout.length, 588888);
    assert.equal(tools.bash.toModelOutput({ output }).type, "error-text");
    assert.equal(await bash("cat /tmp/t; ls -A /home"), "t\n.ishiki\nevents.jsonl\nskills\nworkspace\n");
    assert.match(await bash("echo >> /home/events.jsonl"), /Read-only file system/);

    await instance.stop();
    assert.equal(schemes.size, 0);
    await assert.rejects(tools.bash.execute({ command: "true" }, {}), /closed/);
  });
}

test("assets and artifacts are fetched only when read", async (t) => {
  const { host, bash } = (await startHost(t)).runtime();
  const listing = await bash(`cd /home/.ishiki; find . | sort; stat -c '%a %s %Y' assets/${ASSET}`);
  assert.equal(
    listing,
    ".\n./artifacts\n./artifacts/bash\n./artifacts/bash/0123456789abcdef.bin\n./assets\n444 0 1000000000\n",
  );
  assert.equal(host.resources.store.reads, 0);
  assert.equal(await bash(`cd /home/.ishiki; cat assets/${ASSET} artifacts/bash/*`), "picturearchived");
  assert.match(await bash("cat /home/.ishiki/assets/nope; touch /home/.ishiki/x"), /No such file.*\n.*Read-only/);
});

test("workspace:// and skill:// show what the shell sees", async (t) => {
  const files = {
    "data/ishiki/skills/tea/SKILL.md": skill("global"),
    [`${PROFILE}/own/tea/SKILL.md`]: skill("own"),
    [`${PROFILE}/profile.yml`]: "",
  };
  const { host, bash, read } = (await startHost(t, files)).runtime({ skills: ["own"] });
  await bash("seq 5 > '/tmp/a b'; printf '\\0' > p.png");
  assert.equal((await read("workspace:///tmp/a%20b:2+2")).text, "2\n3\n");
  assert.equal((await read("workspace:///home/workspace")).text, "p.png");
  const { type, mediaType, bytes } = await read("workspace:///home/workspace/p.png");
  assert.deepEqual([type, mediaType, [...bytes]], ["file", "image/png", [0]]);
  assert.equal((await read("skill://tea")).text, skill("own"));
  assert.match((await read("skill://sandbox-environment/references/shell.md")).text, /^# Shell/);

  symlinkSync(join(host.root, "own"), join(host.root, "own/tea/up"), "junction");
  for (const [url, code] of [
    ["workspace://tmp/x", "invalid_resource_uri"],
    ["workspace:///", "invalid_resource_uri"],
    ["workspace:///nope", "ENOENT"],
    ["workspace:///dev/zero", "resource_read_failed"],
    ["skill://tea/%2e%2e/x", "invalid_resource_uri"],
    ["skill://tea/up", "invalid_resource_uri"],
    ["skill://cake", "resource_not_found"],
  ]) {
    await assert.rejects(read(url), { code }, url);
  }
});

test("mounts work as people write them, or the cause is named", async (t) => {
  const { runtime } = await startHost(t, { [`${PROFILE}/我的 资料/a`]: "A", [`${PROFILE}/file`]: "" });
  for (const mount of ["我的 资料:/d:ro", " 我的 资料 : //d/ : ro \r", '\ufeff"./我的 资料":/d:ro']) {
    assert.match(await runtime({ mounts: [mount] }).bash("cat /d/a; rm /d/a"), /^A.*Read-only/);
  }
  const { host, bash } = runtime({ mounts: ["new/out:/out", "new/out:/out2:rw"] });
  await bash("echo x > /out/x; echo y >> /out2/x");
  assert.equal(readFileSync(join(host.root, "new/out/x"), "utf8"), "x\ny\n");

  for (const [mounts, cause] of [
    [["data"], /source:target/],
    [[":/d"], /source:target/],
    [["a:d"], /starts with \//],
    [["a：/d"], /full-width/],
    [["a:/d：ro"], /full-width/],
    [["a:/"], /may not be \//],
    [["a:/d/../e"], /may not be/],
    [["a:/home/x"], /reserved/],
    [["a:/d", "b:/d/e"], /overlaps \/d/],
    [["gone:/d:ro"], /gone does not exist/],
    [["file:/d"], /not a folder/],
    [["Q:\\no\\such:/d:ro"], /Q:\\no\\such (is a Windows path|does not exist)/],
  ]) {
    assert.throws(() => runtime({ mounts }), cause);
  }
});

test("the native backend works in the same folder, and stops with the plugin", {
  skip: process.platform === "win32",
}, async (t) => {
  const { fork, runtime } = await startHost(t, { "data/ishiki/skills/tea/SKILL.md": skill("Tea") });
  const { instance, host, bash, read } = runtime({ backend: "native", mounts: ["not parsed"], jobs: true });
  assert.match(await instance.extendInstructions(), /NOT isolated.*data\/ishiki\/skills\/tea\/SKILL.md/s);
  assert.equal(await bash("echo hi > a; pwd"), `${host.home}/workspace\n`);
  assert.equal((await read(`workspace://${host.home}/workspace/a`)).text, "hi\n");

  await (await instance.extendTools()).job.execute({ action: "start", command: "echo $$ > pid; exec sleep 600" }, {});
  const pid = Number(await bash("until [ -s pid ]; do sleep 0.01; done; cat pid"));
  const isAlive = () => {
    try {
      return process.kill(pid, 0);
    } catch {
      return false;
    }
  };
  assert.ok(isAlive());
  fork.dispose();
  await until(() => !isAlive());
});

test("Ishiki's own classes are used when it is installed", async (t) => {
  const source = `const { Service } = require(${JSON.stringify(require.resolve("koishi"))});
    exports.Extension = class extends Service { constructor(ctx, name) { super(ctx, "ishiki.ext." + name); } listed = true; };
    exports.ResourceError = class extends Error { own = true; };
    exports.FileScheme = class { resolve(href) { return this.open({ href, authority: "x", segments: [] }); } };`;
  const { app, runtime } = await startHost(t, { "node_modules/koishi-plugin-ishiki/index.js": source });
  assert.equal(app.get(SERVICE).listed, true);
  const { read, bash } = runtime();
  await assert.rejects(read("workspace://x"), { own: true });
  assert.equal(await bash("echo hi"), "hi\n");
});

test("beside the old plugin it says what to turn off", async (t) => {
  const before = (app) => {
    app.set("ishiki", {});
    app.set(SERVICE, { old: true });
  };
  const { app } = await startHost(t, {}, { before });
  assert.equal(app.get(SERVICE).old, true);
  assert.match(logs.join("\n"), /Turn off ishiki-workspace/);
});
