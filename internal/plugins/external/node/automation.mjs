// pi-droid's composed steps, and the limits that a plugin sets on its own loops.
import { setTimeout as sleep } from "node:timers/promises";
import { launchApp, phone, state, tap, waitForActivity, wakeScreen } from "./phone.mjs";
import { checkSelector, dumpUiTree, findElement } from "./screen.mjs";

/**
 * @typedef {import("./screen.mjs").Selector} Selector
 * @typedef {import("pi-droid").BudgetConfig} BudgetConfig
 * @typedef {ReturnType<typeof createTaskBudget>} Budget
 * @typedef {import("pi-droid").StepOptions} Options
 * @typedef {import("pi-droid").StuckEvent} StuckEvent
 */

/** @param {BudgetConfig} [config] */
export function createTaskBudget({ stepLimit = 50, timeLimitMs = 300_000 } = {}) {
  const steps = { used: 0, limit: stepLimit };
  const time = { startedAt: Date.now(), limitMs: timeLimitMs };
  return {
    steps,
    time,
    tick: () => void steps.used++,
    exceeded: () => steps.used >= steps.limit || Date.now() >= time.startedAt + time.limitMs,
    report: () => ({ stepsUsed: steps.used, stepLimit: steps.limit, timeElapsed: Date.now() - time.startedAt, timeLimit: time.limitMs }),
  };
}

/** Counts how many times in a row it has seen the same thing. */
function streak() {
  let last = "";
  let length = 0;
  return (/** @type {unknown} */ seen) => {
    const key = JSON.stringify(seen);
    [last, length] = [key, key === last ? length + 1 : 1];
    return length;
  };
}

export class DefaultStuckDetector {
  #options;
  #actions = streak();
  #screens = streak();
  /** @type {StuckEvent | undefined} */
  #stuck;

  /** @param {{screenRepeatThreshold?: number, actionRepeatThreshold?: number, actionWindowSize?: number, onStuck?(event: StuckEvent): void}} [options] */
  constructor(options = {}) {
    this.#options = options;
  }

  /** @param {string} action @param {object} params */
  recordAction(action, params) {
    const count = Math.min(this.#actions([action, params]), this.#options.actionWindowSize ?? 10);
    this.#judge({ reason: "action_loop", count, action: { action, params } }, this.#options.actionRepeatThreshold);
  }

  /** @param {{resourceId: string, text: string}[]} elements */
  recordScreenState(elements) {
    const count = this.#screens(elements.map((e) => [e.resourceId, e.text]));
    this.#judge({ reason: "screen_loop", count }, this.#options.screenRepeatThreshold);
  }

  /** @param {StuckEvent} event */
  #judge(event, threshold = 3) {
    if (event.count < threshold) return;
    this.#stuck = event;
    this.#options.onStuck?.(event);
  }

  isStuck() {
    return this.#stuck ? { stuck: true, reason: this.#stuck.reason, count: this.#stuck.count } : { stuck: false, count: 0 };
  }

  reset() {
    [this.#actions, this.#screens, this.#stuck] = [streak(), streak(), undefined];
  }
}

/** Charges one step to the budget and the detector. @param {Options} o @param {string} action @param {object} params */
function charge({ taskBudget, stuckDetector }, action, params) {
  if (taskBudget?.exceeded()) throw new Error(`budget_exceeded: ${JSON.stringify(taskBudget.report())}`);
  taskBudget?.tick();
  stuckDetector?.recordAction(action, params);
}

/**
 * Looks for an element, calling between after each miss but the last.
 * @param {Selector} selector @param {Options} o @param {number} looks @param {() => Promise<unknown>} between
 */
async function search(selector, o, looks, between) {
  checkSelector(selector);
  for (; ; await between()) {
    const { elements } = await dumpUiTree(o);
    o.stuckDetector?.recordScreenState(elements);
    if (o.stuckDetector?.isStuck().stuck) return null;
    const found = findElement(elements, selector);
    if (found || --looks <= 0) return found;
  }
}

/** @param {Selector} selector @param {Options & {retries?: number, retryDelay?: number}} [o] */
export async function findAndTap(selector, o = {}) {
  const found = await search(selector, o, 1 + (o.retries ?? 3), () => sleep(o.retryDelay ?? 500));
  if (!found) return null;
  charge(o, "tap", found.center);
  await tap(found.center.x, found.center.y, o);
  return found;
}

/** @param {Selector} selector @param {Options & {direction?: "down" | "up", maxScrolls?: number}} [o] */
export async function scrollToFind(selector, o = {}) {
  const scroll = o.direction === "up" ? "up" : "down";
  return search(selector, o, 1 + (o.maxScrolls ?? 10), async () => {
    charge(o, scroll === "up" ? "scrollUp" : "scrollDown", {});
    await phone("input", o, { kind: "swipe", scroll });
  });
}

/** It never tries to unlock: a request waits for the person to do that. @param {Options & {packageName?: string}} [o] */
export async function ensureReady(o = {}) {
  const { awake, app } = await state(o);
  if (!awake) {
    charge(o, "wake", {});
    await wakeScreen(o);
  }
  const wanted = o.packageName ?? app;
  if (wanted !== app) {
    charge(o, "launch", { wanted });
    await launchApp(wanted, o);
    await waitForActivity(wanted, undefined, { serial: o.serial, timeout: 5000, interval: 200 });
  }
  return { wasAsleep: !awake, launched: wanted !== app };
}
