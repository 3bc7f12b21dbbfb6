// node examples/mcp.mjs: starts `sunaba mcp` and calls it as an MCP client would. It needs no model.
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const sunaba = fileURLToPath(new URL("../bin/sunaba.js", import.meta.url));
const client = new Client({ name: "example", version: "1" });
await client.connect(new StdioClientTransport({ command: process.execPath, args: [sunaba, "mcp"] }));

await client.callTool({ name: "write_file", arguments: { path: "orders.csv", content: "tea,3\ncake,5\ntea,4\n" } });
const { content } = await client.callTool({ name: "bash", arguments: { command: "grep -c tea orders.csv" } });
console.log(content[0].text);
await client.close();
