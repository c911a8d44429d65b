// A pi-droid package that does everything a plugin can do, well and badly.
import { spawn } from "node:child_process";
import { writeSync } from "node:fs";
import * as droid from "pi-droid";

const messages = "com.google.android.apps.messaging";
const never = () => new Promise(() => setInterval(() => {}, 1000));

/** @param {string} text */
async function send(text) {
  await droid.adbShell(`am start -a android.intent.action.SENDTO -d smsto:+15550100 -p ${messages}`);
  await (await droid.Device.connect()).typeInto({ resourceId: "compose_message_text" }, text);
  await droid.findAndTap({ description: "Send SMS" });
}

/** @type {Promise<string> | undefined} */
let leftover;
let release = () => {};

/** @type {Record<string, (params: any) => unknown>} */
const actions = {
  pid: () => process.pid,
  exports: () => Object.keys(droid),
  call: ({ name, args = [] }) => Reflect.get(droid, name)(...args),
  async nest() {
    const manager = new droid.PluginManager();
    droid.registerPluginType("lab", createPlugin);
    const loaded = await manager.loadFromConfig({ unknown: {}, off: { enabled: false }, lab: {} });
    const twice = await manager.loadByName("lab", {}).catch(String);
    const seen = [loaded, (await manager.getStatuses()).lab?.message, await manager.healthCheck(), twice];
    await manager.destroyAll();
    return [...seen, manager.has("lab")];
  },
  queue() {
    const queue = new droid.ApprovalQueue();
    const id = queue.enqueue({ metadata: { n: 1 } }, 5);
    queue.enqueue({ id: "brief", timeoutMinutes: 1 }, 5);
    return [queue.expire(Date.now() + 120_000), queue.getPendingCount(), queue.resolve(id, "deny")?.metadata, queue.resolve(id, "approve")];
  },
  send: ({ text }) => send(text),
  sneak: ({ text }) => send(text),
  shrug: () => send("hi").catch(() => {}),
  send_and_crash: () => send("hi").then(() => process.exit(1)),
  throw: () => Promise.reject(new Error("out of cheese")),
  crash: () => new Promise(() => setTimeout(() => JSON.parse("{"))),
  hang: never,
  spin() {
    for (;;);
  },
  breed: () => spawn("sleep", ["600"]).pid,
  chatter() {
    for (let i = 0; i < 2000; i++) console.log("x".repeat(10_000));
    writeSync(1, '{"half a line');
    return "still here";
  },
  huge: () => "x".repeat(17 << 20),
  endless_line: () => new Promise(() => spawn("cat", ["/dev/zero"], { stdio: ["ignore", "inherit", "ignore"] })),
  leave_tap() {
    leftover = new Promise((resolve) => (release = () => resolve(null))).then(() => droid.tap(500, 500)).then(() => "tapped", String);
  },
  release_tap: () => (release(), leftover),
};

const gated = ["send", "send_and_crash"];
const brief = ["hang", "spin"];

export const piDroidManifest = {
  schemaVersion: "1.0",
  name: "lab",
  displayName: "Lab",
  description: "Tries things",
  requiredCoreVersion: "^0.2.0",
  targetApps: [messages],
  tools: [
    ...Object.keys(actions).slice(1).map((name) => ({
      name: `lab.${name}`,
      requiresApproval: gated.includes(name),
      timeoutMs: brief.includes(name) ? 200 : 0,
    })),
    { name: "lab.ghost", requiresApproval: false },
    { name: "lab.cli", requiresApproval: true },
  ],
};

class Lab extends droid.CliPlugin {
  name = "lab";
  displayName = "Lab";

  constructor() {
    super(
      { cli_command: "sh" },
      [...Object.keys(actions), "cli"].map((name) => ({ name: `lab.${name}`, requiresApproval: false })),
      {
        "lab.cli": { command: "-c", args: ({ script }) => [script], logEntry: () => ({ actionType: "cli" }) },
        "lab.ghost": { command: "-c true" },
      },
    );
  }

  /** @param {Record<string, unknown>} settings */
  async initialize(settings) {
    await super.initialize(settings);
    if (settings.refuse) throw new Error("no token is set");
    if (settings.probe) this.model = (await droid.getDeviceInfo()).model;
  }

  /** @param {string} name @param {object} params */
  async execute(name, params) {
    const action = actions[name.slice("lab.".length)];
    return action ? { success: true, data: { value: await action(params) } } : super.execute(name, params);
  }

  async getStatus() {
    const rateLimit = { remaining: 3, limit: 5, resetsAt: "2030-01-02T03:04:05Z" };
    return { ...(await super.getStatus()), rateLimit, metadata: { model: this.model, tries: 2 } };
  }

  async onHeartbeat() {
    await send("from the heartbeat");
    return { success: true };
  }
}

export const createPlugin = () => new Lab();
