// pi-droid's base class for a plugin around a program. tapgate runs the program.
import { AsyncLocalStorage } from "node:async_hooks";
import { createTaskBudget } from "./automation.mjs";
import { messageOf, request } from "./wire.mjs";

/**
 * @typedef {import("pi-droid").Values} Values
 * @typedef {import("pi-droid").CommandMapping} Mapping
 * @typedef {import("pi-droid").Capability} Capability
 * @typedef {import("pi-droid").Result} Result
 * @typedef {import("pi-droid").CliConfig} Config
 */

/** @type {WeakMap<object, Map<string, Mapping>>} */
const mappings = new WeakMap();

/** @type {AsyncLocalStorage<import("./automation.mjs").Budget | undefined>} */
const sharedBudget = new AsyncLocalStorage();

/** What a plugin's command map says of an action, if it has one. @param {object} plugin @param {string} action */
export const needsDevice = (plugin, action) => mappings.get(plugin)?.get(action)?.requiresDevice;

export class CliPlugin {
  #capabilities;

  /** @param {Config} defaults @param {Capability[]} capabilities @param {Record<string, Mapping>} commands */
  constructor(defaults, capabilities, commands) {
    this.config = defaults;
    this.#capabilities = capabilities;
    mappings.set(this, new Map(Object.entries(commands ?? {})));
  }

  /** @param {Values} settings */
  async initialize(settings) {
    this.config = { ...this.config, ...settings };
  }

  getCapabilities() {
    return this.#capabilities;
  }

  #budget() {
    return sharedBudget.getStore() ?? (this.config.task_budget && createTaskBudget(this.config.task_budget));
  }

  /** Makes every action inside work draw on one budget. @template T @param {() => Promise<T>} work */
  async runWithBudget(work) {
    return sharedBudget.run(this.#budget(), work);
  }

  /** A nonzero exit throws, whatever was printed. @param {string} command @param {string[]} [args] @returns {Promise<Values>} */
  async runCli(command, args = []) {
    const argv = [this.config.cli_command, ...command.split(" ").filter(Boolean), ...args.map(String)];
    const env = Object.entries(process.env).map((pair) => pair.join("="));
    try {
      return JSON.parse((await request("program", { argv, env, dir: process.cwd() })).trim());
    } catch (error) {
      throw new Error(`CLI failed: ${messageOf(error)}`);
    }
  }

  /** @param {string} action @param {Values} params @returns {Promise<Result>} */
  async execute(action, params) {
    const mapping = mappings.get(this)?.get(action);
    if (!mapping) return { success: false, error: `Unknown action: ${action}` };
    const budget = this.#budget();
    if (budget?.exceeded()) {
      return { success: false, error: `The task budget is spent, so ${action} did not run`, data: { code: "budget_exceeded", action }, budget: budget.report() };
    }
    budget?.tick();
    try {
      const data = await this.runCli(mapping.command, mapping.args?.(params));
      return { success: true, data, logEntry: mapping.logEntry?.(params, data), budget: budget?.report() };
    } catch (error) {
      return { success: false, error: messageOf(error), budget: budget?.report() };
    }
  }

  async getStatus() {
    return { ready: true, message: `${Reflect.get(this, "displayName")} plugin loaded` };
  }

  /** @returns {Promise<Result | null>} */
  async onHeartbeat() {
    return null;
  }

  async destroy() {}
}
