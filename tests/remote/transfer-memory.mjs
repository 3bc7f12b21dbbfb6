// Measures how much memory a large push and pull add: node tests/remote/transfer-memory.mjs BACKEND [MEGABYTES]
// The stand-in service runs in this process, and the client that is measured in a child.
import { fork } from "node:child_process";
import { once } from "node:events";
import { truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createSandbox } from "../../dist/index.js";
import { scratch } from "./support/machine.mjs";
import { REMOTE } from "./support/services.mjs";

const [backend, megabytes = 1024] = process.argv.slice(2);

if (process.send) {
  const [options] = await once(process, "message");
  const file = join(scratch(), "file");
  writeFileSync(file, "");
  truncateSync(file, megabytes * 2 ** 20);
  const box = await createSandbox(options);
  const before = process.memoryUsage.rss();
  await box.push(file, "file");
  const { bytes } = await box.pull("file", file);
  const added = process.resourceUsage().maxRSS * 1024 - before;
  console.log(`${backend}: ${bytes / 2 ** 20} MB each way added ${Math.ceil(added / 2 ** 20)} MB`);
  await box.close();
  process.disconnect();
} else {
  const service = await new (REMOTE.find(({ name }) => name === backend).Service)().start();
  const client = fork(new URL(import.meta.url), process.argv.slice(2));
  client.send(service.options);
  [process.exitCode] = await once(client, "exit");
  await service.stop();
}
