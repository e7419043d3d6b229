// Drives `takeback mcp` with the official SDK. Each line of standard input is a call; its result is a line of output.
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const client = new Client({ name: "takeback-tests", version: "0" });
await client.connect(new StdioClientTransport({ command: "takeback", args: ["mcp", ...process.argv.slice(2)] }));
console.log(JSON.stringify(await client.listTools()));
for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(await client.callTool(JSON.parse(line))));
}
await client.close();
