// pi-droid's bookkeeping, for a package's own use. tapgate sees none of it, so it approves and offers nothing.
import { randomUUID } from "node:crypto";
import { messageOf } from "./wire.mjs";

/** @typedef {import("pi-droid").Plugin} Plugin */

export class ApprovalQueue {
  /** @type {Map<string, {metadata?: object, deadline: number}>} */
  #open = new Map();

  /** @param {{id?: string, timeoutMinutes?: number, metadata?: object}} request @param {number} usualMinutes */
  enqueue({ id = randomUUID(), timeoutMinutes, metadata }, usualMinutes) {
    this.#open.set(id, { metadata, deadline: Date.now() + 60_000 * (timeoutMinutes ?? usualMinutes) });
    return id;
  }

  /** @param {string} id @param {string} decision @param {string} source */
  #close(id, decision, source) {
    const metadata = this.#open.get(id)?.metadata;
    return this.#open.delete(id) ? { id, decision, source, metadata } : null;
  }

  /** @param {string} id @param {"approve" | "deny"} decision */
  resolve(id, decision) { return this.#close(id, decision, "channel_callback"); }
  expire(now = Date.now()) { return [...this.#open].filter(([, { deadline }]) => deadline <= now).map(([id]) => this.#close(id, "timeout", "timeout")); }
  getPendingCount() { return this.#open.size; }
}

/** @type {Map<string, () => Plugin>} */
const types = new Map();

/** @param {string} name @param {() => Plugin} create */
export const registerPluginType = (name, create) => void types.set(name, create);

export class PluginManager {
  /** @type {Plugin[]} */
  #all = [];

  getAll() { return [...this.#all]; }
  /** @param {string} name */
  get(name) { return this.#all.find((plugin) => plugin.name === name); }
  /** @param {string} name */
  has(name) { return Boolean(this.get(name)); }

  /** @param {Plugin} plugin @param {object} settings */
  async register(plugin, settings) {
    const stray = plugin.getCapabilities().find((c) => !c.name.startsWith(`${plugin.name}.`));
    if (stray) throw new Error(`the capability ${stray.name} must be named ${plugin.name}.NAME`);
    if (this.has(plugin.name)) throw new Error(`the plugin ${plugin.name} is already registered`);
    await plugin.initialize?.({ ...settings });
    this.#all.push(plugin);
  }

  /** @param {string} name @param {object} settings */
  async loadByName(name, settings) {
    const plugin = types.get(name)?.();
    if (!plugin) throw new Error(`no plugin type ${name} is registered; a package belongs in tapgate's own config`);
    await this.register(plugin, settings);
    return plugin;
  }

  /** Returns the names that loaded, and logs the others. @param {Record<string, {enabled?: boolean}>} entries */
  async loadFromConfig(entries) {
    const names = [];
    for (const name of Object.keys(entries).filter((key) => entries[key].enabled !== false)) {
      if (await this.loadByName(name, entries[name]).catch((error) => console.error(messageOf(error)))) names.push(name);
    }
    return names;
  }

  /** @returns {Promise<Record<string, any>>} */
  async getStatuses() {
    const ask = async (/** @type {Plugin} */ plugin) => plugin.getStatus?.();
    const unready = (/** @type {unknown} */ error) => ({ ready: false, message: messageOf(error) });
    return Object.fromEntries(await Promise.all(this.#all.map(async (plugin) => [plugin.name, await ask(plugin).catch(unready)])));
  }

  async healthCheck() {
    return Object.entries(await this.getStatuses()).flatMap(([name, status]) => (status?.ready ? [] : [{ name, status }]));
  }

  getSkills() {
    return this.#all.map((plugin) => {
      const { name, displayName = name, targetApps = [] } = plugin;
      return { name, displayName, description: displayName, targetApps, capabilities: plugin.getCapabilities(), examples: [] };
    });
  }

  getSkillsMd() {
    return this.getSkills().flatMap((skill) => [`# ${skill.displayName}`, ...skill.capabilities.map((c) => `- ${c.name}: ${c.description}`)]).join("\n");
  }

  async destroyAll() {
    await Promise.allSettled(this.#all.splice(0).map(async (plugin) => plugin.destroy?.()));
  }
}
