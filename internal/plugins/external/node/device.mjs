// pi-droid's Device: the same calls, bound to a phone, and tapgate's locators.
import * as phone from "./phone.mjs";
import * as screen from "./screen.mjs";
import { origin } from "./wire.mjs";

/**
 * @typedef {import("./screen.mjs").Selector} Selector
 * @typedef {import("./phone.mjs").TouchOptions} TouchOptions
 * @typedef {import("./phone.mjs").TypeOptions} TypeOptions
 * @typedef {import("./phone.mjs").WaitOptions} WaitOptions
 */

export class Device {
  #o;

  /** Without a serial, it is the phone of whichever request is running. @param {string} [serial] */
  constructor(serial) {
    this.#o = { serial };
  }

  /** @param {string} [serial] */
  static async connect(serial) {
    if (serial && !(await phone.isDeviceReady(serial))) throw new Error(`Device ${serial} not ready`);
    return new Device(serial);
  }

  static listAll = phone.listDevices;

  get serial() { return this.#o.serial ?? origin.getStore()?.serial; }

  isReady() { return phone.isDeviceReady(this.serial); }
  isScreenOn() { return phone.isScreenOn(this.#o); }
  async getScreenSize() { return (await phone.state(this.#o)).size; }
  wake() { return phone.wakeScreen(this.#o); }
  async ensureAwake() { if (!(await this.isScreenOn())) await this.wake(); }
  async keepScreenOn() { await phone.adbShell("svc power stayon true", this.#o); }

  /** @param {number} x @param {number} y @param {TouchOptions} [o] */
  tap(x, y, o) { return phone.tap(x, y, { ...this.#o, ...o }); }
  /** @param {number} x1 @param {number} y1 @param {number} x2 @param {number} y2 @param {TouchOptions} [o] */
  swipe(x1, y1, x2, y2, o) { return phone.swipe(x1, y1, x2, y2, { ...this.#o, ...o }); }
  /** @param {string} text @param {TypeOptions} [o] */
  typeText(text, o) { return phone.typeText(text, { ...this.#o, ...o }); }
  /** @param {string | number} code */
  keyEvent(code) { return phone.keyEvent(code, this.#o); }
  back() { return phone.pressBack(this.#o); }
  home() { return phone.pressHome(this.#o); }
  enter() { return phone.pressEnter(this.#o); }
  scrollDown() { return this.getScreenSize().then((s) => phone.scrollDown(s.width, s.height, this.#o)); }
  scrollUp() { return this.getScreenSize().then((s) => phone.scrollUp(s.width, s.height, this.#o)); }

  /** @param {import("./screen.mjs").ShotOptions} [o] */
  screenshot(o) { return screen.takeScreenshot({ ...this.#o, ...o }); }
  screenshotBase64() { return screen.screenshotBase64(this.#o); }
  uiDump() { return screen.dumpUiTree(this.#o); }
  describeScreen() { return this.uiDump().then((tree) => screen.annotate(tree.interactive, tree.foregroundPackage).textIndex); }

  /** @param {Selector} selector */
  async findElement(selector) { return screen.findElement((await this.uiDump()).elements, selector); }
  /** @param {Selector} selector */
  async findElements(selector) { return screen.findElements((await this.uiDump()).elements, selector); }
  /** @param {Selector} selector @param {WaitOptions} [o] */
  waitForElement(selector, o) { return screen.waitForElement(selector, { ...this.#o, ...o }); }
  /** @param {Selector} selector @param {TouchOptions} [o] */
  tapElement(selector, o) { return this.waitAndTap(selector, { ...o, timeout: 0 }); }

  /** @param {Selector} selector @param {WaitOptions & TouchOptions} [o] */
  async waitAndTap(selector, o) {
    const found = await this.waitForElement(selector, o);
    if (!found) throw new Error(`Element not found: ${JSON.stringify(selector)}`);
    await this.tap(found.center.x, found.center.y, o);
    return found;
  }

  /** @param {Selector} selector @param {string} text @param {TypeOptions} [o] */
  async typeInto(selector, text, o) {
    await this.tapElement(selector);
    await this.typeText(text, o);
  }

  /** @param {string} locator @param {WaitOptions} [o] */
  async locate(locator, o) { return (await screen.locate(locator, { ...this.#o, ...o })).element; }

  /** @param {string} locator @param {WaitOptions & TouchOptions} [o] */
  async tapLocator(locator, o) {
    const { element, missing } = await screen.locate(locator, { ...this.#o, ...o });
    if (!element) throw new Error(missing);
    await phone.tapLocator(locator, { ...this.#o, ...o });
    return element;
  }

  /** @param {string} app @param {string} [activity] */
  launchApp(app, activity) { return phone.launchApp(app, { ...this.#o, activity }); }
  /** @param {string} app */
  stopApp(app) { return phone.stopApp(app, this.#o); }
  /** @param {string} app */
  getAppInfo(app) { return phone.getAppInfo(app, this.#o); }
}
