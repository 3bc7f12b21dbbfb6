// Whatever a script asks for, the call ends and the host lives. A seeded sample runs; BOUNDS=all runs every script.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { createSandbox } from "sunaba";
import { excessiveScripts, SETUP } from "./support/excess.mjs";

const LIMITS = { maxMemoryBytes: 16 << 20, maxFileSystemBytes: 8 << 20, maxOutputBytes: 1 << 20 };
const KINDS = {
  endless: { count: 120, timeoutMs: 30 },
  options: { count: 600, timeoutMs: 30 },
  sizes: { count: 150, timeoutMs: 30 },
  products: { count: 24, timeoutMs: 250 },
  nesting: { count: 24, timeoutMs: 250 },
};

/** The same `count` of `items` on every run. */
function sample(items, count) {
  if (process.env.BOUNDS === "all") return items;
  const left = [...items];
  let state = 1;
  return Array.from({ length: count }, () => {
    state = (state * 48271) % 2147483647;
    return left.splice(state % left.length, 1)[0];
  });
}

async function survive(script, timeoutMs) {
  const box = await createSandbox({ limits: LIMITS });
  try {
    assert.equal((await box.exec(SETUP)).exitCode, 0);
    const { stderr } = await box.exec(script, { cwd: "/tmp/w", timeoutMs });
    assert.doesNotMatch(stderr, /internal error/, script);
    assert.equal((await box.exec("echo ok | cat")).stdout, "ok\n", script);
  } finally {
    await box.close();
  }
}

const catalog = await createSandbox();
const scripts = await excessiveScripts(catalog);
await catalog.close();

describe("every call ends", () => {
  for (const [kind, { count, timeoutMs }] of Object.entries(KINDS)) {
    it(kind, async () => {
      assert.ok(scripts[kind].length >= count);
      for (const script of sample(scripts[kind], count)) await survive(script, timeoutMs);
    });
  }
});

it("no mix of options and odd values makes a command panic", async () => {
  const VALUES = String.raw`0 1 -1 +1 1,2 2- 1.2 a 中 % %5.2d \ , f g d - . / 1k a=b [ * (a) {} s/a/b/ $ @1 :`.split(
    " ",
  );
  const box = await createSandbox({ limits: LIMITS });
  await box.exec(SETUP);
  let state = 7;
  const pick = (items) => {
    state = (state * 48271) % 2147483647;
    return items[state % items.length];
  };
  for (const name of (await box.exec("ls /usr/bin")).stdout.trim().split("\n")) {
    const { stdout: help } = await box.exec('"/usr/bin/$1" --help', { args: [name] });
    const options = help.match(/(?<![\w-])--?\w[\w-]*=?/g) ?? [];
    for (let count = 0; count < options.length * 2; count++) {
      const option = () => pick(options).replace(/=$/, () => `=${pick(VALUES)}`);
      const args = [`/usr/bin/${name}`, option(), pick([option(), pick(VALUES)]), option(), pick(VALUES), "f"];
      const fork = await box.fork();
      const { stderr } = await fork.exec('"$@" < g', { args, cwd: "/tmp/w", timeoutMs: 30 });
      assert.doesNotMatch(stderr, /internal error/, args.join(" "));
      await fork.close();
    }
  }
  await box.close();
});
