// A process that rents a machine, produces a result and closes. Tests kill it on the way; it names each step that it reaches.
import { once } from "node:events";
import { createSandbox } from "../../../dist/index.js";

const { options, counter } = JSON.parse(process.env.OWNER);

async function reach(step) {
  process.send(step);
  await once(process, "message");
}

const box = await createSandbox(options);
await reach("rented");
await box.exec('echo ran >>"$1"; mkdir results; echo 42 >results/answer', { args: [counter] });
await reach("computed");
await box.close();
process.disconnect();
