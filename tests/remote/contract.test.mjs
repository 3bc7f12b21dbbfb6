import { after, describe } from "node:test";
import { createSandbox } from "../../dist/index.js";
import { contract } from "./support/contract.mjs";
import { scratch, unavailable } from "./support/machine.mjs";
import { REMOTE } from "./support/services.mjs";

describe("the contract", { concurrency: true }, () => {
  describe("local", { concurrency: false }, () => contract((options) => createSandbox(options)));

  describe("native", { concurrency: false, skip: unavailable }, () => {
    contract((options) => createSandbox({ backend: "native", cwd: scratch(), ...options }));
  });

  for (const { name, Service, skip } of REMOTE) {
    describe(name, { concurrency: false, skip }, () => {
      const service = new Service();
      contract(async (options) => createSandbox({ ...(await service.start()).options, ...options }));
      after(() => service.stop());
    });
  }
});
