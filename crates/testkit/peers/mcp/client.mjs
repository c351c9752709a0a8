// Calls `signalbox mcp` with the protocol's own TypeScript client, and prints what came back.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [command, folder] = process.argv.slice(2);
const client = new Client({ name: "peer", version: "1" });
await client.connect(new StdioClientTransport({ command, args: ["-C", folder, "mcp"] }));
const { tools } = await client.listTools();
const got = await client.callTool({ name: "spec_get", arguments: { id: "pay" } });
console.log(JSON.stringify({ tools: tools.map((tool) => tool.name), got }));
await client.close();
