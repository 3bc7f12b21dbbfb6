// Replays the recorded cases. CASES=AREA[/TOPIC],… picks some.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, it } from "node:test";
import { createSandbox } from "sunaba";
import { CWD, ENV, findTopics, observe } from "./support/cases.mjs";
import { withoutPythonPackages } from "./support/fixtures.mjs";

for (const topic of findTopics(process.env.CASES?.split(",") ?? [])) {
  const bundled = topic.name.startsWith("python-packages/");
  describe(topic.name, { skip: bundled && withoutPythonPackages() }, () => {
    const recorded = JSON.parse(readFileSync(topic.recording, "utf8"));
    for (const each of topic.cases) {
      it(each.name, async () => {
        assert.ok(recorded[each.name], `not recorded: run "npm run record -- ${topic.name}"`);
        const javascript = /\b(node|np[mx]|js-exec)\b/.test(each.script);
        const python = /\b(python|pip)3?\b/.test(each.script) && { bundled };
        const box = await createSandbox({ cwd: CWD, env: ENV, javascript, python });
        const { stdout, stderr, exitCode } = await box.exec(each.script, { encoding: "buffer" });
        await box.close();
        try {
          assert.deepEqual(observe(each, stdout, stderr, exitCode), recorded[each.name]);
        } catch (error) {
          error.message += `\nstderr: ${stderr.subarray(0, 1000)}`;
          throw error;
        }
      });
    }
  });
}
