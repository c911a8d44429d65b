// What `import … from "pi-droid"` gives a package under tapgate.
export { createTaskBudget, DefaultStuckDetector, ensureReady, findAndTap, scrollToFind } from "./automation.mjs";
export { CliPlugin } from "./cli-plugin.mjs";
export { Device } from "./device.mjs";
export { ApprovalQueue, PluginManager, registerPluginType } from "./keepers.mjs";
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
 * These names exist so that a package that imports them still loads; using one throws.
 * @param {string} name @param {string} instead
 */
const replaced = (name, instead) =>
  function () {
    throw new Error(`${name} is not available under tapgate; ${instead}`);
  };

const useBot = "set requiresApproval, and tapgate's telegrambot plugin carries the question to Telegram";
export const TelegramChannel = replaced("TelegramChannel", useBot);
export const TelegramPlugin = replaced("TelegramPlugin", useBot);
export default replaced("pi-droid's extension function", "an agent gets its tools from `tapgate mcp`");
