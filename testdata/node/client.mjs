// An agent built on the npm MCP client, driven by a test one JSON line at a time.
// Usage: node client.mjs COMMAND [ARG...]
// In:  {"id":1,"tool":"android_tap","args":{}}  or  {"cancel":1}
// Out: {"id":1,"isError":false,"text":"…","images":0}
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";

/** @typedef {{id: number, tool: string, args: Record<string, unknown>, cancel?: number}} Order */

const [command, ...args] = process.argv.slice(2);
const client = new Client({ name: "npm-client", version: "1.0.0" });
const env = /** @type {Record<string, string>} */ (process.env);
await client.connect(new StdioClientTransport({ command, args, env }));
await client.listTools(); // the client refuses a list that breaks the protocol's schema

/** @type {Map<number, AbortController>} */
const calls = new Map();

/** @param {Order} order */
async function call({ id, tool, args }) {
  const abort = new AbortController();
  calls.set(id, abort);
  try {
    const reply = await client.callTool({ name: tool, arguments: args }, undefined, { signal: abort.signal });
    const { content, isError = false } = CallToolResultSchema.parse(reply);
    const text = content.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
    console.log(JSON.stringify({ id, isError, text, images: content.filter((part) => part.type === "image").length }));
  } catch (error) {
    console.log(JSON.stringify({ id, isError: true, text: String(error), images: 0 }));
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const order = /** @type {Order} */ (JSON.parse(line));
  if (order.cancel) calls.get(order.cancel)?.abort("cancelled by the test");
  else void call(order);
}
await client.close();
