// pi-droid's ways of reading a screen.
import { execFile } from "node:child_process";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { AdbError, phone, poll } from "./phone.mjs";

/**
 * @typedef {import("./phone.mjs").Options} Options
 * @typedef {import("pi-droid").ShotOptions} ShotOptions
 * @typedef {import("pi-droid").Bounds} Bounds
 * @typedef {{bounds: Bounds, text?: string, description?: string, resource_id?: string, class?: string, package?: string,
 *   clickable?: boolean, focusable?: boolean, scrollable?: boolean, enabled?: boolean, selected?: boolean, checked?: boolean}} Node
 * @typedef {ReturnType<typeof elementOf>} Element
 * @typedef {import("pi-droid").Selector} Selector
 */

const keptFiles = 100;
const folder = fileURLToPath(new URL(`../screens-${process.pid}`, import.meta.url));
/** @type {string[]} */
const saved = [];
let count = 0;

/** Saves a file, and removes the oldest. @param {string} name @param {string | Buffer} data */
async function save(name, data) {
  const path = join(folder, `${++count}-${name.replace(/[^\w.-]/g, "_")}`);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await writeFile(path, data);
  if (saved.push(path) > keptFiles) await rm(String(saved.shift()), { force: true });
  return path;
}

/** @param {Node} node @param {number} index */
function elementOf(node, index, source = "uiautomator", confidence = 100) {
  const { bounds, clickable = false, focusable = false, scrollable = false, enabled = false, selected = false, checked = false } = node;
  return {
    resourceId: node.resource_id ?? "",
    text: node.text ?? "",
    contentDesc: node.description ?? "",
    className: node.class ?? "",
    packageName: node.package ?? "",
    center: { x: Math.round((bounds.left + bounds.right) / 2), y: Math.round((bounds.top + bounds.bottom) / 2) },
    children: [],
    depth: 0,
    ...{ bounds, clickable, focusable, scrollable, enabled, selected, checked, index, source, confidence },
  };
}

/** @param {Options} [o] @returns {Promise<string>} */
export const screenshotBase64 = async (o) => (await phone("look", o, { picture: true })).png;

/** @param {ShotOptions} [o] */
export async function takeScreenshot(o) {
  const base64 = await screenshotBase64(o);
  const png = Buffer.from(base64, "base64");
  const path = await save(`${o?.prefix ?? "screen"}.png`, png);
  return { path, width: png.readUInt32BE(16), height: png.readUInt32BE(20), base64: o?.includeBase64 ? base64 : undefined };
}

/** Falls back on OCR where the phone gives no tree. @param {Options} [o] */
export async function dumpUiTree(o) {
  /** @type {{state: {app: string}, nodes?: Node[], xml?: string, tree_error?: string}} */
  const { state, nodes, xml = "", tree_error = "the screen has no elements" } = await phone("look", o, { tree: true });
  const elements =
    nodes?.map((node, i) => elementOf(node, i)) ??
    (await runOcrOnCurrentScreen(o).catch(() => Promise.reject(new AdbError(tree_error, "look")))).elements;
  return {
    elements,
    interactive: elements.filter((e) => e.enabled && (e.clickable || e.focusable || e.scrollable)),
    rawXml: xml,
    xmlPath: xml && (await save("ui.xml", xml)),
    foregroundPackage: state.app,
    source: nodes ? "uiautomator" : "ocr",
  };
}

/** @type {Record<string, string>} */
const selectorTypes = {
  text: "string", textExact: "string", resourceId: "string", className: "string", description: "string",
  clickable: "boolean", scrollable: "boolean", index: "number",
};

/** Says why a selector can match nothing, if it cannot. @param {unknown} selector */
function flawOf(selector) {
  const terms = Object.entries(typeof selector === "object" ? (selector ?? {}) : {}).filter(([, value]) => value != null);
  for (const [key, value] of terms) {
    if (!Object.hasOwn(selectorTypes, key)) return `has the unknown key "${key}"`;
    if (typeof value !== selectorTypes[key]) return `needs a ${selectorTypes[key]} as its ${key}`;
  }
  return terms.some(([key, value]) => key !== "index" && String(value).trim()) ? "" : "asks for nothing";
}

/** Throws at once, where a search would wait or scroll in vain. @param {Selector} selector */
export function checkSelector(selector) {
  const flaw = flawOf(selector);
  if (flaw) throw new Error(`the selector ${JSON.stringify(selector)} ${flaw}; its keys are ${Object.keys(selectorTypes).join(", ")}`);
}

/** @param {Element[]} elements @param {Selector} s */
export function findElements(elements, s) {
  if (flawOf(s)) return [];
  const found = elements.filter(
    (e) =>
      (!s.text || e.text.includes(s.text) || e.contentDesc.includes(s.text)) &&
      (!s.textExact || e.text === s.textExact) &&
      (!s.resourceId || `/${e.resourceId}`.endsWith(`/${s.resourceId}`)) &&
      (!s.className || e.className === s.className) &&
      e.contentDesc.includes(s.description ?? "") &&
      e.clickable === (s.clickable ?? e.clickable) &&
      e.scrollable === (s.scrollable ?? e.scrollable),
  );
  return s.index === undefined ? found : found.slice(s.index, s.index + 1);
}

/** @param {Element[]} elements @param {Selector} selector @returns {Element | null} */
export const findElement = (elements, selector) => findElements(elements, selector)[0] ?? null;

/** @param {Selector} selector @param {import("./phone.mjs").WaitOptions} [o] */
export async function waitForElement(selector, o = {}) {
  checkSelector(selector);
  return poll(o, async () => findElement((await dumpUiTree(o)).elements, selector));
}

/**
 * Waits for one of the manifest's locators. A calibrated point with no control under it is an element with no size.
 * @param {string} locator @param {import("./phone.mjs").WaitOptions} o
 */
export async function locate(locator, o) {
  let missing = "";
  const element = await poll(o, async () => {
    /** @type {{at?: {x: number, y: number}, node?: Node, missing?: string}} */
    const { at, node, ...rest } = await phone("locate", o, { locator });
    missing = rest.missing ?? "";
    return at ? { ...elementOf(node ?? { bounds: { left: at.x, top: at.y, right: at.x, bottom: at.y } }, 0), center: at } : null;
  });
  return { element, missing };
}

/** Numbers elements from 0. @param {Element[]} listed @param {string} app */
export function annotate(listed, app) {
  const elements = listed.map(({ text, contentDesc, resourceId, className, center, bounds, clickable, scrollable }, label) => {
    const type = className.replace(/.*\./, "");
    const displayText = text || contentDesc || resourceId.replace(/.*\//, "") || type;
    return { label, displayText, type, center, bounds, clickable, scrollable, resourceId };
  });
  const lines = elements.map((e) => `[${e.label}] ${e.type} ${JSON.stringify(e.displayText)} at ${e.center.x},${e.center.y}`);
  return { elements, count: elements.length, foregroundPackage: app, textIndex: [app, ...lines].join("\n") };
}

/** @param {ShotOptions & {allElements?: boolean}} [o] */
export async function annotatedScreenshot(o) {
  const [shot, tree] = await Promise.all([takeScreenshot(o), dumpUiTree(o)]);
  const annotated = annotate(o?.allElements ? tree.elements : tree.interactive, tree.foregroundPackage);
  return { ...annotated, screenshotPath: shot.path, screenshotBase64: shot.base64, xmlPath: tree.xmlPath };
}

/** @param {string} screenshotPath @param {{confidenceThreshold?: number, timeout?: number}} [o] */
export async function runOcrOnImage(screenshotPath, { confidenceThreshold = 50, timeout = 30_000 } = {}) {
  const options = { timeout, maxBuffer: 16 << 20, env: { ...process.env, OMP_THREAD_LIMIT: "1" } };
  const { stdout } = await promisify(execFile)("tesseract", [resolve(screenshotPath), "stdout", "tsv"], options);
  /** @type {Element[]} */
  const elements = [];
  for (const row of stdout.split("\n").slice(1)) {
    const cells = row.split("\t");
    const [left, top, width, height, confidence] = cells.slice(6, 11).map(Number);
    const text = cells[11]?.trim();
    if (!text || confidence < confidenceThreshold) continue;
    const bounds = { left, top, right: left + width, bottom: top + height };
    const word = { text, description: text, bounds, class: "android.view.View", package: "ocr", enabled: true, focusable: true };
    elements.push(elementOf(word, elements.length, "ocr", confidence));
  }
  return { source: "ocr", screenshotPath, confidenceThreshold, elements };
}

/** @param {Options & {confidenceThreshold?: number}} [o] */
export const runOcrOnCurrentScreen = async (o) => runOcrOnImage((await takeScreenshot(o)).path, o);
