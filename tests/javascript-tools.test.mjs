// Real tools, unmodified and from their usual command. They are installed on the host, and mounted.
import assert from "node:assert/strict";
import { join } from "node:path";
import { before, describe, it } from "node:test";
import { createSandbox } from "sunaba";
import { install, ROOT } from "../scripts/shared.mjs";

// Not under tests/, where the packages' own test files would be taken for ours.
const TOOLS = join(ROOT, "crates/js/test-tools");
const CART = { "cart.js": "exports.total = (items) => items.reduce((sum, item) => sum + item.price * item.count, 0);" };

async function run(script, files) {
  const box = await createSandbox({
    javascript: true,
    mounts: [{ source: join(TOOLS, "node_modules"), target: "/home/node_modules", mode: "overlay" }],
    files: { "package.json": '{"name":"shop","version":"1.0.0"}', ...files },
    limits: { timeoutMs: 600_000 },
  });
  try {
    const { stdout, stderr, exitCode } = await box.exec(script);
    return { printed: stdout + stderr, exitCode };
  } finally {
    await box.close();
  }
}

describe("tools", () => {
  before(() => install(TOOLS));

  it("jest, with a mock and a snapshot", async () => {
    const test = `jest.mock("./tax", () => 2, { virtual: true });
      it("adds", () => expect(require("./cart").total([{ price: require("./tax"), count: 3 }])).toBe(6));
      it("keeps", () => expect({ a: [1] }).toMatchSnapshot());
      it("fails", async () => expect({ a: 1 }).toEqual({ a: 2 }));`;
    const { printed } = await run("npm pkg set scripts.test=jest; npm test; echo status $?; cat __snapshots__/*", {
      ...CART,
      "cart.test.js": test,
    });
    assert.match(printed, /status 1.*exports\[`keeps 1`\].*- +"a": 2.*Tests: +1 failed, 2 passed, 3 total/s);
  });

  it("mocha", async () => {
    const test = `const assert = require("assert");
      it("adds", () => assert.equal(require("../cart").total([{ price: 2, count: 3 }]), 6));
      it("fails", (done) => setTimeout(done, 1, new Error("late")));`;
    const { printed, exitCode } = await run("npx mocha --timeout 0", { ...CART, "test/cart.js": test });
    assert.match(printed, /1 passing.*1 failing.*Error: late/s);
    assert.equal(exitCode, 1);
  });

  it("prettier", async () => {
    const { printed } = await run("npx prettier --log-level warn --write a.js && cat a.js", {
      "a.js": "let a={b:'c'}",
    });
    assert.equal(printed, 'let a = { b: "c" };\n');
  });

  it("eslint", async () => {
    const config = 'export default [{ rules: { "no-undef": "error", "prefer-const": "error" } }];';
    const { printed } = await run("npx eslint --fix a.js; cat a.js", {
      "eslint.config.mjs": config,
      "a.js": "let a = b;\n",
    });
    assert.match(printed, /^\n.*a\.js\n +1:11 +error +'b' is not defined +no-undef\n.*const a = b;\n$/s);
  });

  it("tsc", async () => {
    const tsconfig = JSON.stringify({ compilerOptions: { lib: ["es5"], types: [], skipLibCheck: true } });
    const { printed } = await run("npx tsc; cat a.js", { "tsconfig.json": tsconfig, "a.ts": 'const n: number = "x";' });
    assert.equal(printed, `a.ts(1,7): error TS2322: Type 'string' is not assignable to type 'number'.\nvar n = "x";\n`);
  });

  it("cheerio", async () => {
    const script = `import { load } from "cheerio"; const $ = load("<ul><li class=a>x<li>茶</ul>");
      console.log($("li").last().text(), $("li.a").addClass("b").parent().html());`;
    assert.equal((await run("node a.mjs", { "a.mjs": script })).printed, '茶 <li class="a b">x</li><li>茶</li>\n');
  });

  it("jimp", async () => {
    const script = `import { Jimp } from "jimp";
      await new Jimp({ width: 96, height: 96, color: 0xff8000ff }).write("a.png");
      const image = (await Jimp.read("a.png")).resize({ w: 8 }).invert();
      console.log(image.width, image.getPixelColor(7, 7).toString(16), (await Jimp.read(await image.getBuffer("image/jpeg"))).height);`;
    assert.equal((await run("node a.mjs", { "a.mjs": script })).printed, "8 7fffff 8\n");
  });

  it("express, called with fetch", async () => {
    const script = `const express = require("express");
      const app = express().use(express.json()).post("/echo/:id", (req, res) => res.status(201).json({ ...req.params, ...req.body }));
      const server = app.listen(0, async () => {
        const request = { method: "POST", headers: { "content-type": "application/json" }, body: '{"tea":"茶"}' };
        const response = await fetch("http://localhost:" + server.address().port + "/echo/7", request);
        console.log(response.status, await response.json());
        server.close();
      });`;
    assert.equal((await run("node a.js", { "a.js": script })).printed, "201 { id: '7', tea: '茶' }\n");
  });
});
