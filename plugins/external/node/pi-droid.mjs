// What `import … from "pi-droid"` gives a package under tapgate.
export { createTaskBudget, DefaultStuckDetector, ensureReady, findAndTap, scrollToFind } from "./automation.mjs";
export { CliPlugin } from "./cli-plugin.mjs";
export { Device } from "./device.mjs";
export {
  adb, AdbError, adbShell, getActivityStack, getAppInfo, getBatteryInfo, getDeviceInfo, getNetworkInfo, getOrientation,
  getRunningApps, getScreenState, isDeviceReady, isKeyboardVisible, isScreenLocked, isScreenOn, keyEvent, launchApp,
  listDevices, listPackages, pressBack, pressEnter, pressHome, scrollDown, scrollUp, stopApp, swipe, tap, typeText,
  waitForActivity, wakeScreen,
} from "./phone.mjs";
export {
  annotatedScreenshot, dumpUiTree, findElement, findElements, runOcrOnCurrentScreen, runOcrOnImage, screenshotBase64,
  takeScreenshot, waitForElement,
} from "./screen.mjs";

/**
 * Loading plugins and asking for approval are tapgate's own work. These names
 * exist so that a package that imports them still loads; using one throws.
 * @param {string} name
 */
const replaced = (name) =>
  function () {
    throw new Error(`${name} is not available under tapgate, which loads plugins and asks for approval itself`);
  };

export const ApprovalQueue = replaced("ApprovalQueue");
export const PluginManager = replaced("PluginManager");
export const TelegramChannel = replaced("TelegramChannel");
export const TelegramPlugin = replaced("TelegramPlugin");
export default replaced("pi-droid's extension function");

/** The config decides what is loaded, so there is nothing to register. */
export function registerPluginType() {}
