// pi-droid's device calls. Each is a request to tapgate, which judges it.
import { writeFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, origin, request } from "./wire.mjs";

/**
 * @typedef {import("pi-droid").Options} Options
 * @typedef {import("pi-droid").WaitOptions} WaitOptions
 * @typedef {import("pi-droid").TouchOptions} TouchOptions
 * @typedef {import("pi-droid").TypeOptions} TypeOptions
 * @typedef {{app: string, activity: string, awake: boolean, locked: boolean, keyboard: boolean,
 *   covers?: {keyboard?: boolean}[], size: {width: number, height: number}, density: number}} State
 */

export class AdbError extends Error {
  name = "AdbError";

  /** @param {string} message @param {string} command @param {string} [stderr] @param {number | null} [exitCode] */
  constructor(message, command, stderr = "", exitCode = null) {
    super(message);
    this.command = command;
    this.stderr = stderr;
    this.exitCode = exitCode;
  }
}

/** @param {string} method @param {Options} [o] @param {object} [params] */
export async function phone(method, o, params) {
  try {
    return await request(`phone.${method}`, { ...params, serial: o?.serial });
  } catch (error) {
    throw new AdbError(messageOf(error), method);
  }
}

/**
 * Tries until there is a result, or null once the time is up.
 * @template T @param {WaitOptions} o @param {() => Promise<T | null>} attempt
 */
export async function poll({ timeout = 10_000, interval = 500 }, attempt) {
  for (const deadline = Date.now() + timeout; ; await sleep(interval)) {
    const found = await attempt();
    if (found || Date.now() >= deadline) return found;
  }
}

/** @param {string} command @param {Options} [o] @returns {Promise<string>} */
export async function adbShell(command, o) {
  const out = await phone("shell", o, { command, timeout_ms: Math.round(o?.timeout ?? 0) });
  if (out.truncated) throw new AdbError("the command printed more than 1 MiB", command);
  if (out.exit_code) throw new AdbError(`the command ended with exit code ${out.exit_code}: ${out.stderr.trim()}`, command, out.stderr, out.exit_code);
  return out.stdout.trim();
}

/** @param {string[]} args @param {Options} [o] @returns {Promise<string>} */
export async function adb([verb, ...rest], o) {
  if (verb === "-s") return adb(rest.slice(1), { ...o, serial: rest[0] });
  if (verb === "shell" || verb === "exec-out") return adbShell(rest.join(" "), o);
  if (verb === "devices") return ["List of devices attached", ...(await listDevices()).map((d) => `${d.serial}\t${d.state}`)].join("\n");
  if (verb === "pull" && rest.length === 2) {
    await writeFile(rest[1], await phone("pull", o, { path: rest[0] }), "base64");
    return `${rest[0]}: 1 file pulled`;
  }
  throw new AdbError(`tapgate gives plugins adb's shell, exec-out, devices and "pull REMOTE LOCAL", and not this ${verb}`, verb);
}

/** Lists the request's own phone first. */
export async function listDevices() {
  /** @type {{serial: string, state: string, model: string}[]} */
  const devices = await request("devices");
  const own = origin.getStore()?.serial;
  return devices
    .map(({ serial, state, model }) => ({ serial, state, model, transport: /:\d+$|\._tcp/.test(serial) ? "wifi" : "usb" }))
    .sort((a, b) => Number(b.serial === own) - Number(a.serial === own));
}

/** @param {string} [serial] */
export const isDeviceReady = async (serial) => (await listDevices()).some((d) => d.state === "device" && (!serial || d.serial === serial));

/** @param {number} x @param {number} y */
function point(x, y) {
  if (![x, y].every((n) => Number.isFinite(n) && n >= 0)) throw new Error(`Invalid coordinate: ${x},${y} is not on a screen`);
  return { x: Math.round(x), y: Math.round(y) };
}

/** @param {object} params @param {TouchOptions} [o] @returns {Promise<void>} */
const input = async (params, o) => void (await phone("input", o, { ...params, duration_ms: Math.round(o?.duration ?? 0) }));

/** @param {number} x @param {number} y @param {TouchOptions} [o] */
export const tap = async (x, y, o) => input({ kind: o?.duration ? "long_press" : "tap", at: point(x, y) }, o);
/** @param {string} locator @param {TouchOptions} [o] */
export const tapLocator = (locator, o) => input({ kind: o?.duration ? "long_press" : "tap", locator }, o);
/** @param {number} x1 @param {number} y1 @param {number} x2 @param {number} y2 @param {TouchOptions} [o] */
export const swipe = async (x1, y1, x2, y2, o) => input({ kind: "swipe", at: point(x1, y1), to: point(x2, y2) }, o);
/** @param {string} text @param {TypeOptions} [o] */
export const typeText = (text, o) => input({ kind: "type", text, clear: o?.clear }, o);
/** @param {string | number} code @param {Options} [o] */
export const keyEvent = (code, o) => input({ kind: "key", key: String(code) }, o);
/** @param {Options} [o] */
export const pressBack = (o) => keyEvent("BACK", o);
/** @param {Options} [o] */
export const pressHome = (o) => keyEvent("HOME", o);
/** @param {Options} [o] */
export const pressEnter = (o) => keyEvent("ENTER", o);
/** @param {number} width @param {number} height @param {TouchOptions} [o] */
export const scrollDown = (width, height, o) => swipe(width / 2, height * 0.7, width / 2, height * 0.3, { duration: 400, ...o });
/** @param {number} width @param {number} height @param {TouchOptions} [o] */
export const scrollUp = (width, height, o) => swipe(width / 2, height * 0.3, width / 2, height * 0.7, { duration: 400, ...o });

/** @param {string} app @param {Options & {activity?: string}} [o] */
export const launchApp = (app, o) => input(o?.activity ? { kind: "start", intent: { component: `${app}/${o.activity}` } } : { kind: "launch", app }, o);
/** @param {string} app @param {Options} [o] */
export const stopApp = async (app, o) => void (await phone("stop", o, { app }));
/** @param {Options} [o] */
export const wakeScreen = async (o) => void (await phone("wake", o));

/** @param {Options} [o] @returns {Promise<State>} */
export const state = (o) => phone("state", o);

/** @param {Options} [o] */
export async function getScreenState(o) {
  const s = await state(o);
  return {
    screenOn: s.awake,
    locked: s.locked,
    foregroundPackage: s.app,
    foregroundActivity: s.activity,
    hasOverlay: s.covers?.some((cover) => !cover.keyboard) ?? false,
    keyboardVisible: s.keyboard,
    orientation: s.size.width > s.size.height ? "landscape" : "portrait",
    density: s.density,
  };
}

/** @param {Options} [o] */
export const getOrientation = async (o) => (await getScreenState(o)).orientation;
/** @param {Options} [o] */
export const isKeyboardVisible = async (o) => (await state(o)).keyboard;
/** @param {Options} [o] */
export const isScreenOn = async (o) => (await state(o)).awake;
/** @param {Options} [o] */
export const isScreenLocked = async (o) => (await state(o)).locked;

/** @param {string} app @param {string} [activity] @param {WaitOptions} [o] */
export async function waitForActivity(app, activity, o = {}) {
  return Boolean(await poll(o, () => state(o).then((s) => s.app === app && s.activity.includes(activity ?? ""))));
}

/** @param {Options} [o] */
export async function getActivityStack(o) {
  /** @type {{app: string, name: string, task: number}[]} */
  const stack = (await phone("activities", o)) ?? [];
  return stack.map(({ app, name, task }) => ({ packageName: app, activityName: name, taskId: task }));
}

/** @param {string} app @param {Options} [o] */
export async function getAppInfo(app, o) {
  const [{ running }, front] = await Promise.all([phone("app", o, { app }), state(o)]);
  return { packageName: app, running: Boolean(running), foreground: front.app === app };
}

/** @param {string} [contains] @param {Options} [o] @returns {Promise<string[]>} */
export const listPackages = (contains, o) => phone("packages", o, { contains });

/** @param {Options} [o] */
export async function getRunningApps(o) {
  /** @type {[{name: string}[], string[]]} */
  const [processes, installed] = await Promise.all([phone("processes", o), listPackages("", o)]);
  const running = new Set(processes.map(({ name }) => name.split(":")[0]));
  return installed.filter((app) => running.has(app));
}

/** @param {Options} [o] */
export async function getBatteryInfo(o) {
  const { percent, status, celsius } = await phone("battery", o);
  return { level: percent, status, charging: status === "charging" || status === "full", temperature: celsius };
}

/** @param {Options} [o] */
export async function getNetworkInfo(o) {
  const { wifi, ssid, mobile_data, airplane } = await phone("network", o);
  return { wifi, wifiSsid: ssid, cellular: mobile_data, airplaneMode: airplane };
}

/** @param {Options} [o] */
export async function getDeviceInfo(o) {
  const { model, manufacturer, android, sdk, serial } = await phone("info", o);
  return { model, manufacturer, androidVersion: android, sdkVersion: sdk, serial };
}
