// The packed plugin without its addon, and the end of its process.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT } from "../../tests/support/fixtures.mjs";
import { project } from "./support/koishi.mjs";

const SHORT_LIFE = `const { Context } = require("koishi");
  const plugin = require("koishi-plugin-sunaba");
  const app = new Context({ i18n: { locales: ["en-US"] } });
  app.plugin(plugin, plugin.Config({}));
  app.start().then(async () => {
    const channel = { platform: "test", channelId: "1" };
    await app.sunaba.use(channel, ({ box }) => box.jobs.start("sleep 600")).then(() => console.log("started"), () => {});
    await app.stop();
  });`;

/** Fails unless Node exits by itself. */
function liveBriefly(root) {
  const { status, stdout, stderr } = spawnSync(process.execPath, ["-e", SHORT_LIFE], { cwd: root, timeout: 60_000 });
  assert.equal(status, 0, String(stderr));
  return String(stdout);
}

test("without the addon the plugin loads and says what to install; with it, a stopped app lets Node exit", (t) => {
  const root = project(t, {}, { without: "sunaba" });
  const copy = join(root, "node_modules/sunaba");
  for (const name of ["package.json", "dist", "skills"])
    cpSync(join(ROOT, name), join(copy, name), { recursive: true });
  symlinkSync(join(ROOT, "node_modules"), join(copy, "node_modules"), "junction");
  assert.match(liveBriefly(root), /No sandbox can start.*native addon.*Install the package sunaba-/s);

  renameSync(copy, join(root, "unused"));
  symlinkSync(ROOT, copy, "junction");
  assert.match(liveBriefly(root), /^started$/m);
});
