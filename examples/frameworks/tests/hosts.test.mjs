// The package under each JavaScript runtime, and its server under the current MCP client.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { it } from "node:test";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

// Their packages' install scripts would only copy these.
const BUN = "node_modules/@oven/bun-linux-x64/bin/bun";
const DENO = "node_modules/@deno/linux-x64-glibc/deno";

for (const [name, program, ...args] of [
  ["Node", process.execPath],
  ["Bun", BUN],
  ["Deno", DENO, "run", "--allow-all", "--no-lock", "--cached-only"],
]) {
  const skip = !process.env.CI && !existsSync(program) && `${program} is absent`;
  it(`${name} waits for a call, runs the guests, and ends with the script`, { skip }, () => {
    const env = { ...process.env, DENO_NO_UPDATE_CHECK: "1", DO_NOT_TRACK: "1" };
    const output = execFileSync(program, [...args, "tests/host-script.mjs"], {
      encoding: "utf8",
      env,
      timeout: 120_000,
    });
    assert.equal(output, "host 1\n2\n3\n4\ntimeout\n");
  });
}

for (const mode of [{ pin: "2026-07-28" }, "legacy"]) {
  it(`an MCP client with negotiation ${JSON.stringify(mode)} lists and calls the tools`, async (t) => {
    const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
    // No tool that rents is called, and the address is one where nothing listens.
    const env = { E2B_API_KEY: "e2b_unused", E2B_API_URL: "http://127.0.0.1:9" };
    const args = ["node_modules/sunaba/bin/sunaba.js", "mcp", "--cloud", "e2b"];
    await client.connect(new StdioClientTransport({ command: process.execPath, args, env }));
    t.after(() => client.close());
    assert.match(client.getInstructions(), /bash/);
    const names = (await client.listTools()).tools.map(({ name }) => name);
    assert.ok(names.includes("bash") && names.includes("cloud_run"), String(names));
    const { content } = await client.callTool({ name: "bash", arguments: { command: "echo $((6 * 7))" } });
    assert.match(content[0].text, /42/);
  });
}
