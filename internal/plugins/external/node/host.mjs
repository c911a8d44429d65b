// Runs the pi-droid package in the working folder for tapgate.
import { readFile } from "node:fs/promises";
import modules from "node:module";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { AdbError } from "./phone.mjs";
import { needsDevice } from "./cli-plugin.mjs";
import { messageOf, serve } from "./wire.mjs";

/** @typedef {import("pi-droid").Plugin} Plugin */

/** @returns {Promise<{plugin: Plugin, manifest: unknown}>} */
async function load() {
  if (!modules.register) throw new Error(`Node plugins need Node 20.6 or later, and this is ${process.version}`);
  modules.register("./resolve.mjs", import.meta.url);
  const parentURL = pathToFileURL(resolve("package.json"));
  const { name, exports } = JSON.parse(new TextDecoder().decode(await readFile(parentURL)));
  let entry;
  try {
    // A package can import itself by name only if it has "exports".
    entry = await import(
      exports
        ? `tapgate-package:${JSON.stringify({ name, parentURL })}`
        : pathToFileURL(modules.createRequire(parentURL).resolve("./")).href
    );
  } catch (error) {
    const remedy = error instanceof SyntaxError ? "`node --check FILE` finds a faulty line" : "check that it is built, and that its dependencies are installed";
    throw new Error(`cannot import it: ${messageOf(error).split("\n")[0]}; ${remedy}`);
  }
  const create = entry.createPlugin ?? entry.default;
  if (typeof create !== "function") throw new Error("it must export the function createPlugin");
  const plugin = await create();
  if (typeof plugin?.getCapabilities !== "function" || typeof plugin.execute !== "function") {
    throw new Error("createPlugin must return a plugin with getCapabilities and execute");
  }
  return { plugin, manifest: entry.piDroidManifest ?? entry.pluginManifest };
}

/** @type {Awaited<ReturnType<typeof load>>} */
let loaded;

process.on("uncaughtException", (error) => {
  // A step that nobody awaited is no reason to cut off other requests.
  if (error instanceof AdbError) return console.error(`a step that nothing awaited failed: ${error.message}`);
  console.error(error?.stack?.split("\n").slice(0, 2).join("\n") ?? messageOf(error));
  process.exit(1);
});

serve({
  async describe() {
    const { plugin, manifest } = (loaded ??= await load());
    const capabilities = plugin.getCapabilities().map((c) => ({ requiresDevice: needsDevice(plugin, c.name), ...c }));
    return { name: plugin.name, manifest, capabilities, heartbeat: Boolean(plugin.onHeartbeat) };
  },
  initialize: async ({ settings }) => void (await loaded.plugin.initialize?.(settings)),
  execute: async ({ action, params }) => loaded.plugin.execute(action, params),
  status: async () => loaded.plugin.getStatus?.(),
  heartbeat: async () => loaded.plugin.onHeartbeat?.(),
  destroy: async () => void (await loaded.plugin.destroy?.()),
});
