// The life of a rented machine, on each service: never leaked, and its results never destroyed.
import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { connectSandbox, createSandbox, listLeases, provider, reapLeases } from "../../dist/index.js";
import { E2b } from "./support/e2b.mjs";
import { scratch, unavailable, until } from "./support/machine.mjs";
import { faultAt, RENTED, serve } from "./support/services.mjs";

const read = (...path) => fs.readFileSync(join(...path), "utf8");
const leases = (service) => listLeases({ stateDir: service.stateDir });
const reap = (service) => reapLeases({ stateDir: service.stateDir, providers: [service.access] });
const outcomes = async (service) => (await reap(service)).map((report) => report.outcome);

async function assertNothingLeft(service) {
  assert.deepEqual([service.live().length, await leases(service)], [0, []]);
}

/** Runs an owner, and kills it at `step`: one of its own, or one of the service's, which then carries on. */
async function killOwnerAt(step, service, options = {}) {
  const [out, counter] = [scratch(), join(scratch(), "counter")];
  fs.writeFileSync(counter, "");
  const env = {
    ...process.env,
    OWNER: JSON.stringify({ options: { ...service.options, keep: { results: out }, ...options }, counter }),
  };
  const owner = fork(new URL("support/owner.mjs", import.meta.url), { env, execArgv: [] });
  const exit = once(owner, "exit");
  owner.on("message", (reached) => (reached === step ? owner.kill("SIGKILL") : owner.send("go on")));
  service.fault = async (name) => void (name === step && owner.kill("SIGKILL") && (await exit));
  assert.deepEqual(await exit, [null, "SIGKILL"]);
  return { out, runs: () => read(counter) };
}

describe("rented machines", { concurrency: true }, () => {
  for (const { name, Service, skip } of RENTED) {
    describe(name, { skip, concurrency: false }, () => {
      it("rents on first use, after writing the intent, and pulls `keep` before the release", async (t) => {
        const service = await serve(t, Service);
        const out = join(scratch(), "out");
        await (await createSandbox({ ...service.options, lazy: true })).close();
        const box = await createSandbox({
          ...service.options,
          lazy: true,
          keep: { results: out },
          files: { "results/a": "1" },
        });
        assert.deepEqual([box.id, await box.jobs.list(), service.steps], ["", [], []]);

        const seen = {};
        service.fault = async (step) => {
          if (step === "create") seen.intent = (await leases(service)).map((lease) => [lease.state, lease.inUse]);
          if (step === "release") seen.kept = fs.readdirSync(out);
        };
        await Promise.all([box.exec("echo 2 >results/b"), box.fs.stat(".")]);
        assert.deepEqual(
          service.live().map((machine) => machine.id),
          [box.id],
        );
        assert.ok(
          (await provider(service.access).list()).items.some((info) => info.id === box.id && info.state === "running"),
        );
        assert.deepEqual(await reap(service), []);
        assert.ok(
          !fs
            .readdirSync(join(service.stateDir, "leases"))
            .some((file) => read(service.stateDir, "leases", file).includes(service.key)),
        );
        await box.close();
        assert.deepEqual(seen, { intent: [["creating", true]], kept: ["a", "b"] });
        assert.equal((await box.info()).state, "ended");
        await assertNothingLeft(service);
      });

      it("keeps the machine while `keep` cannot be pulled", async (t) => {
        const service = await serve(t, Service);
        const out = join(scratch(), "out");
        const box = await createSandbox({ ...service.options, keep: { results: out } });
        await assert.rejects(box.close(), { code: "ENOENT", message: /was not released/ });
        await box.exec("mkdir results; echo 42 >results/answer");
        fs.writeFileSync(out, "in the way");
        await assert.rejects(box.close(), { message: /was not released/ });
        assert.equal(service.count("release"), 0);
        fs.rmSync(out);
        await box.close();
        assert.equal(read(out, "answer"), "42\n");
        await assertNothingLeft(service);
      });

      it("detaches, is picked up with its job, extends, and is released in two steps", async (t) => {
        const service = await serve(t, Service);
        const first = await createSandbox({ ...service.options, cwd: "project", lifetimeSeconds: 600 });
        await first.jobs.start("until [ -e go ]; do sleep 0.1; done; echo done", { label: "long" });
        await first.detach();
        assert.deepEqual([await reap(service), (await leases(service))[0].state], [[], "detached"]);
        await (await connectSandbox({ ...service.access, id: first.id })).close();

        const box = await connectSandbox({ ...service.access, id: first.id });
        const preview = await box.release();
        assert.deepEqual([preview.released, preview.wouldLose.runningJobs], [false, ["long"]]);
        await box.fs.writeFile("go", "");
        assert.equal((await (await box.jobs.get("long")).wait()).exitCode, 0);

        const [machine] = service.live();
        const before = machine.endAt;
        const info = await box.extend(2400);
        assert.ok(
          Math.abs(machine.endAt - before - 2_400_000) < 20_000 && Math.abs(info.expiresAt - machine.endAt) < 20_000,
        );
        assert.deepEqual(await box.release({ confirm: true }), { released: true, state: "ended" });
        await assertNothingLeft(service);
        await assert.rejects(connectSandbox({ ...service.access, id: first.id }), { type: "not_found" });
      });

      it("finds the machine of a create whose answer was lost", async (t) => {
        const service = await serve(t, Service);
        const bystander = await createSandbox(service.options);
        service.fault = faultAt("create:done", "drop");
        const box = await createSandbox(service.options);
        assert.deepEqual(
          service.live().map((machine) => machine.id),
          [bystander.id, box.id],
        );
        await Promise.all([box.close(), bystander.close()]);
        await assertNothingLeft(service);
      });

      it("says that a machine expired, and calls its job lost", async (t) => {
        const service = await serve(t, Service);
        const box = await createSandbox(service.options);
        const job = await box.jobs.start("sleep 100");
        const expire = () => service.live()[0]?.destroy();
        await assert.rejects(box.exec("echo up; sleep 100", { onOutput: expire }), {
          type: "not_found",
          message: /expired/,
        });
        const { state, exitCode } = await job.wait();
        assert.deepEqual([state, exitCode], ["lost", undefined]);
        await box.close();
        assert.equal(service.count("create"), 1);
        await assertNothingLeft(service);
      });

      it("hides a key that the service repeats", async (t) => {
        const service = await serve(t, Service);
        const error = await createSandbox({ ...service.options, apiKey: "wrong-secret-key" }).catch((error) => error);
        assert.equal(error.type, "auth");
        assert.match(error.message, /\[redacted\]/);
        await assertNothingLeft(service);
      });

      // Merv's files go over SSH, where its server sees no step.
      const steps = [
        "create",
        "create:done",
        "rented",
        "computed",
        ...(name === "merv" ? [] : ["download"]),
        "release",
        "release:done",
      ];
      for (const [index, step] of steps.entries()) {
        it(`reaps an owner that was killed at "${step}"`, async (t) => {
          const service = await serve(t, Service);
          const { out, runs } = await killOwnerAt(step, service);
          await until(() => service.machines.size > 0);
          const settled = await until(async () => (await outcomes(service)).find((outcome) => outcome !== "pending"));
          assert.match(settled, /released|gone/);
          await assertNothingLeft(service);
          assert.equal(service.machines.size, 1);
          const computed = index >= steps.indexOf("computed");
          assert.equal(runs(), computed ? "ran\n" : "");
          if (computed) assert.equal(read(out, "answer"), "42\n");
        });
      }
    });
  }

  describe("the ledger", { skip: unavailable, concurrency: false }, () => {
    it("keeps an unanswered request until its machine shows", async (t) => {
      const service = await serve(t, E2b);
      service.fault = (step) => (step === "create:done" ? "drop" : step === "list" && { status: 200, body: [] });
      await assert.rejects(createSandbox(service.options), { type: "network", message: /not known whether/ });
      assert.deepEqual(await outcomes(service), ["pending"]);
      service.fault = () => {};
      assert.deepEqual(await outcomes(service), ["released"]);
      assert.equal(service.count("create"), 1);
      await assertNothingLeft(service);
    });

    it("reaps only with credentials, only what it lists, and not while `keep` fails", async (t) => {
      const service = await serve(t, E2b);
      const { out } = await killOwnerAt("computed", service);
      service.create({ templateID: "base" });
      const { stateDir } = service;
      assert.match((await reapLeases({ stateDir }))[0].reason, /no credentials/);
      // Another account at the same address does not see the machine.
      const { key } = service;
      Object.assign(service, { key: "e2b_second", fault: faultAt("get", { status: 404 }) });
      assert.match((await reap(service))[0].reason, /another key/);
      Object.assign(service, { key, fault: faultAt("download", "damage") });
      assert.match((await reap(service))[0].reason, /checksum/);
      assert.deepEqual([service.live().length, fs.readdirSync(out)], [2, []]);

      fs.writeFileSync(join(stateDir, "leases/future.json"), '{"version":2}');
      const [unreadable, report] = await reap(service);
      assert.match(unreadable.reason, /version is 2/);
      assert.deepEqual([report.outcome, report.kept, service.live().length], ["released", ["results"], 1]);
    });

    it("lets one of several reapers do the work", async (t) => {
      const service = await serve(t, E2b);
      await killOwnerAt("computed", service);
      assert.deepEqual((await Promise.all([1, 2, 3].map(() => outcomes(service)))).flat(), ["released"]);
      assert.equal(service.count("release"), 1);
    });

    it("applies the operator's caps", async (t) => {
      const service = await serve(t, E2b);
      const create = (caps, options) => createSandbox({ ...service.options, caps, ...options });
      await assert.rejects(create({ maxLifetimeSeconds: 100 }, { lifetimeSeconds: 101 }), { type: "permission" });
      await assert.rejects(create({ maxLifetimeSeconds: 100 }, { autoPause: true }), { type: "permission" });
      await assert.rejects(create({ maxMemoryMb: 1024 }), { type: "permission", message: /2048/ });
      await assert.rejects(create({ maxPricePerHour: 1 }), { type: "permission", message: /not known/ });
      await assert.rejects(create({ maxMachine: 1 }), { type: "validation", message: /maxMachine\b/ });

      const results = await Promise.allSettled(
        [1, 2, 3].map(() => create({ maxMachines: 1, maxLifetimeSeconds: 100, maxCpu: 1 })),
      );
      assert.deepEqual(results.map((result) => result.reason?.type).sort(), ["permission", "permission", undefined]);
      const box = results.find((result) => result.value).value;
      assert.equal(service.live()[0].request.timeout, 100);
      await assert.rejects(box.extend(1), { type: "permission" });
      await box.close();
    });

    it("releases an idle machine, but not under a call or a job", async (t) => {
      const service = await serve(t, E2b);
      const out = scratch();
      const box = await createSandbox({
        ...service.options,
        lazy: true,
        caps: { idleSeconds: 0.5 },
        keep: { results: out },
      });
      await Promise.all([box.exec("sleep 0.8"), box.jobs.start("sleep 2; mkdir results; echo late >results/a")]);
      await until(() => service.live().length === 0);
      assert.equal(read(out, "a"), "late\n");
      await assert.rejects(box.exec("true"), { type: "not_found", message: /idleSeconds/ });
      await box.close();
    });

    it("pulls `keep` shortly before the expiry", async (t) => {
      const service = await serve(t, E2b);
      const out = scratch();
      const box = await createSandbox({
        ...service.options,
        lifetimeSeconds: 2,
        keep: { results: out },
        files: { "results/a": "1" },
      });
      await until(() => fs.existsSync(join(out, "a")));
      service.live()[0].destroy();
      await assert.rejects(box.close(), { type: "not_found", message: /ended before/ });
      await assertNothingLeft(service);
    });
  });
});
