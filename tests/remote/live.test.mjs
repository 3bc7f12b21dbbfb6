// The contract on real services. It rents machines and costs money, so it runs only when asked:
//
//   SUNABA_LIVE='[{"backend":"e2b"}]' node --test tests/remote/live.test.mjs
//
// Each entry is the options of one createSandbox() call. Keys may come from the services' usual variables.
import { describe, it } from "node:test";
import { createSandbox } from "../../dist/index.js";
import { contract } from "./support/contract.mjs";

const targets = JSON.parse(process.env.SUNABA_LIVE ?? "[]");

if (targets.length === 0) it("live services", { skip: "SUNABA_LIVE is not set" });

for (const target of targets) {
  describe(`live ${target.backend}`, () => {
    contract((options) => createSandbox({ cwd: `sunaba-contract-${Date.now()}`, ...target, ...options }));
  });
}
