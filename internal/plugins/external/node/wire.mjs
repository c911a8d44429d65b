// JSON-RPC with tapgate, over standard input and output.
import { AsyncLocalStorage } from "node:async_hooks";
import { createInterface } from "node:readline";
import { inspect } from "node:util";

const maxMessage = 15 << 20;

/** @typedef {{call?: string, serial?: string}} Origin */

/**
 * The call that the running code stems from. It follows every await and timer,
 * so one request's code never borrows another's approval.
 * @type {AsyncLocalStorage<Origin>}
 */
export const origin = new AsyncLocalStorage();

/** @type {Map<number, {resolve(result: any): void, reject(error: Error): void}>} */
const waiting = new Map();
let lastID = 0;

const write = process.stdout.write.bind(process.stdout);
process.stdout.write = process.stderr.write.bind(process.stderr);
// Node queues what a full pipe refuses, and drops that queue on exit, with the cause of a crash at its end.
/** @type {any} */ (process.stderr)._handle?.setBlocking(true);

/** @param {object} message */
function send(message) {
  const line = JSON.stringify({ jsonrpc: "2.0", ...message });
  if (Buffer.byteLength(line) > maxMessage) throw new Error(`a message to tapgate takes up to ${maxMessage >> 20} MiB`);
  write(`\n${line}\n`); // the first newline ends whatever else was left on the line
}

/**
 * Asks tapgate for something, as a part of the current call.
 * @param {string} method
 * @param {object} [params]
 * @returns {Promise<any>}
 */
export function request(method, params) {
  return new Promise((resolve, reject) => {
    send({ id: ++lastID, method, params: { ...params, call: origin.getStore()?.call } });
    waiting.set(lastID, { resolve, reject });
  });
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : typeof error === "string" ? error : inspect(error));

/**
 * Answers tapgate's requests, and ends the process when tapgate has gone.
 * @param {Record<string, (params: any) => Promise<unknown>>} methods
 */
export function serve(methods) {
  const lines = createInterface({ input: process.stdin });
  lines.on("close", () => process.exit());
  lines.on("line", async (line) => {
    const { id, method, params, result, error } = JSON.parse(line);
    if (!method) {
      const caller = waiting.get(id);
      waiting.delete(id);
      return error ? caller?.reject(new Error(error.message)) : caller?.resolve(result);
    }
    try {
      const { call, serial } = params;
      send({ id, result: (await origin.run({ call, serial }, methods[method], params)) ?? null });
    } catch (thrown) {
      send({ id, error: { code: -32000, message: messageOf(thrown).slice(0, 4000) } });
    }
  });
}
