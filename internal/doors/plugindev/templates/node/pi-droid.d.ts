// The module "pi-droid", as tapgate supplies it.
// A call works only on the request's phone, and only while that request runs.

// What a package exports

/** A package exports `createPlugin`, which returns this. */
export interface Plugin {
  name: string;
  displayName?: string;
  targetApps?: string[];
  /** It is called before and after `initialize`. */
  getCapabilities(): Capability[];
  /** The parameters have been checked, and approved if the action requires it. */
  execute(action: string, params: Values): Promise<Result>;
  /** It is called at the start, with no phone. If it asks for one, it is called again in the first request. */
  initialize?(settings: Values): Promise<void>;
  /** Its phone is read-only. */
  getStatus?(): Promise<Status>;
  /** It runs on its schedule, and returns null if there was nothing to do. */
  onHeartbeat?(): Promise<Result | null>;
  /** It is called before the process ends. */
  destroy?(): Promise<void>;
}

export type Values = Record<string, any>;

export interface Capability {
  /** PLUGIN.ACTION */
  name: string;
  description?: string;
  /** What the person approves, with {NAME} for a parameter. The manifest's wins. */
  summary?: string;
  requiresApproval?: boolean;
  requiresDevice?: boolean;
  readOnly?: boolean;
  /** A JSON Schema, or `{ text: "string", count: "integer?" }`. */
  parameters?: object;
  secret?: string[];
  rateLimit?: { limit: number; per: string };
  timeoutMs?: number;
}

export interface Result {
  success: boolean;
  text?: string;
  data?: Values;
  error?: string;
  logEntry?: unknown;
  /** It becomes the key `budget` of the data. Data that cannot take that key moves under `data`. */
  budget?: object;
  /** One of the plugin's own actions that takes this back. It must fail if what it would overwrite has changed. */
  undo?: { action: string; params?: Values };
}

export interface Status {
  ready: boolean;
  message?: string;
  rateLimit?: { remaining: number; limit: number; resetsAt?: string | Date };
  metadata?: Values;
}

// Options. Times are in milliseconds.

export interface Options {
  /** Any but the request's own phone is refused. */
  serial?: string;
  timeout?: number;
}
/** By default it waits for 10 s, and looks every 500 ms. */
export interface WaitOptions extends Options { interval?: number }
/** A tap with a duration is a long press. */
export interface TouchOptions extends Options { duration?: number }
export interface TypeOptions extends Options { clear?: boolean; useAdbKeyboard?: boolean }
export interface ShotOptions extends Options { prefix?: string; includeBase64?: boolean }
export interface StepOptions extends Options { taskBudget?: TaskBudget; stuckDetector?: DefaultStuckDetector }

// The screen

export interface Point { x: number; y: number }
export interface Size { width: number; height: number }
export interface Bounds { left: number; top: number; right: number; bottom: number }

/** Every key that is given must hold. A selector that is empty, or has an unknown key, finds nothing. */
export interface Selector {
  /** A part of the text or the description. */
  text?: string;
  textExact?: string;
  /** Whole, or without `package:id/`. */
  resourceId?: string;
  className?: string;
  /** A part of the description. */
  description?: string;
  clickable?: boolean;
  scrollable?: boolean;
  /** Which of the matches, from 0. */
  index?: number;
}

export interface Element {
  text: string;
  contentDesc: string;
  resourceId: string;
  className: string;
  packageName: string;
  bounds: Bounds;
  center: Point;
  clickable: boolean;
  focusable: boolean;
  scrollable: boolean;
  enabled: boolean;
  selected: boolean;
  checked: boolean;
  /** Its place in the list. The list is flat, so `children` is empty and `depth` is 0. */
  index: number;
  children: never[];
  depth: number;
  /** "uiautomator" or "ocr" */
  source: string;
  confidence: number;
}

export interface Tree {
  elements: Element[];
  interactive: Element[];
  rawXml: string;
  xmlPath: string;
  foregroundPackage: string;
  source: string;
}

export interface Screenshot extends Size { path: string; base64: string | undefined }

export interface AnnotatedScreenshot {
  elements: { label: number; displayText: string; type: string; center: Point; bounds: Bounds; clickable: boolean; scrollable: boolean; resourceId: string }[];
  count: number;
  textIndex: string;
  foregroundPackage: string;
  screenshotPath: string;
  screenshotBase64: string | undefined;
  xmlPath: string;
}

export interface OcrResult { source: string; screenshotPath: string; confidenceThreshold: number; elements: Element[] }

/** Reads the screen afresh, with passwords hidden. It uses OCR only if there is no tree. */
export function dumpUiTree(o?: Options): Promise<Tree>;
/** Returns the first match, or null. */
export function findElement(elements: Element[], selector: Selector): Element | null;
/** Returns every match. */
export function findElements(elements: Element[], selector: Selector): Element[];
/** Returns the element once it shows, or null when the time is up. */
export function waitForElement(selector: Selector, o?: WaitOptions): Promise<Element | null>;
/** Saves a PNG, and returns its path and size. */
export function takeScreenshot(o?: ShotOptions): Promise<Screenshot>;
/** Returns the PNG itself. */
export function screenshotBase64(o?: Options): Promise<string>;
/** Returns the numbered controls, with a picture. */
export function annotatedScreenshot(o?: ShotOptions & { allElements?: boolean }): Promise<AnnotatedScreenshot>;
/** Returns the screen's words as elements. It needs `tesseract`. */
export function runOcrOnCurrentScreen(o?: Options & { confidenceThreshold?: number }): Promise<OcrResult>;
/** Returns a picture's words as elements. It needs `tesseract`. */
export function runOcrOnImage(path: string, o?: { confidenceThreshold?: number; timeout?: number }): Promise<OcrResult>;

// Input. Each is judged, and waits for a person if the action's approval does not cover it.

/** Touches the screen at that pixel. */
export function tap(x: number, y: number, o?: TouchOptions): Promise<void>;
/** Swipes from one pixel to another. */
export function swipe(x1: number, y1: number, x2: number, y2: number, o?: TouchOptions): Promise<void>;
/** Swipes across the middle of a screen of that size, to show what lies below. */
export function scrollDown(width: number, height: number, o?: TouchOptions): Promise<void>;
/** Swipes across the middle of a screen of that size, to show what lies above. */
export function scrollUp(width: number, height: number, o?: TouchOptions): Promise<void>;
/** Types into the field that has the focus. */
export function typeText(text: string, o?: TypeOptions): Promise<void>;
/** Presses a key, by its Android name or code. */
export function keyEvent(code: string | number, o?: Options): Promise<void>;
/** Presses Back. */
export function pressBack(o?: Options): Promise<void>;
/** Presses Home. */
export function pressHome(o?: Options): Promise<void>;
/** Presses Enter, which may send. */
export function pressEnter(o?: Options): Promise<void>;
/** Looks up to four times, and returns what it tapped, or null. */
export function findAndTap(selector: Selector, o?: StepOptions & { retries?: number; retryDelay?: number }): Promise<Element | null>;
/** Scrolls up to ten times, and returns the element, or null. */
export function scrollToFind(selector: Selector, o?: StepOptions & { direction?: "down" | "up"; maxScrolls?: number }): Promise<Element | null>;

// Apps and the phone

export interface AppInfo { packageName: string; running: boolean; foreground: boolean }
export interface ListedDevice { serial: string; state: string; model: string; transport: string }

export interface ScreenState {
  screenOn: boolean;
  locked: boolean;
  foregroundPackage: string;
  foregroundActivity: string;
  hasOverlay: boolean;
  keyboardVisible: boolean;
  /** "portrait" or "landscape" */
  orientation: string;
  density: number;
}

/** Opens an app. */
export function launchApp(app: string, o?: Options & { activity?: string }): Promise<void>;
/** Force-stops an app. */
export function stopApp(app: string, o?: Options): Promise<void>;
/** Wakes the phone, and opens the app if one is named. Unlocking is left to the person. */
export function ensureReady(o?: StepOptions & { packageName?: string }): Promise<{ wasAsleep: boolean; launched: boolean }>;
/** Wakes the phone. Unlocking is left to the person. */
export function wakeScreen(o?: Options): Promise<void>;
/** Says whether that came to the front in time. */
export function waitForActivity(app: string, activity?: string, o?: WaitOptions): Promise<boolean>;
/** Says whether an app is running, and whether it is in front. */
export function getAppInfo(app: string, o?: Options): Promise<AppInfo>;
/** Lists the installed apps. */
export function listPackages(contains?: string, o?: Options): Promise<string[]>;
/** Lists the apps that are running. */
export function getRunningApps(o?: Options): Promise<string[]>;
/** Lists the activities that are open. */
export function getActivityStack(o?: Options): Promise<{ packageName: string; activityName: string; taskId: number }[]>;
/** Gives the whole state of the screen. */
export function getScreenState(o?: Options): Promise<ScreenState>;
/** Gives "portrait" or "landscape". */
export function getOrientation(o?: Options): Promise<string>;
/** Says whether the screen is on. */
export function isScreenOn(o?: Options): Promise<boolean>;
/** Says whether the phone is locked. */
export function isScreenLocked(o?: Options): Promise<boolean>;
/** Says whether the keyboard shows. */
export function isKeyboardVisible(o?: Options): Promise<boolean>;
/** Describes the battery. */
export function getBatteryInfo(o?: Options): Promise<{ level: number; status: string; charging: boolean; temperature: number }>;
/** Describes the radios. */
export function getNetworkInfo(o?: Options): Promise<{ wifi: boolean; wifiSsid: string | undefined; cellular: boolean; airplaneMode: boolean }>;
/** Gives the model and the Android version. */
export function getDeviceInfo(o?: Options): Promise<{ model: string; manufacturer: string; androidVersion: string; sdkVersion: number; serial: string }>;
/** Lists the phones, with the request's own first. */
export function listDevices(): Promise<ListedDevice[]>;
/** Says whether a phone can take commands. */
export function isDeviceReady(serial?: string): Promise<boolean>;
/**
 * The phone's shell reads the line, so quote any text in it. A command that tapgate knows to be read-only
 * is a read, a plain `input` or `am start` is judged by what it would hit, and any other line is a commit.
 */
export function adbShell(command: string, o?: Options): Promise<string>;
/** Offers `shell`, `exec-out`, `devices` and `pull`, and returns text. */
export function adb(args: string[], o?: Options): Promise<string>;

/** Thrown when a step is denied or the phone fails. Let it pass, and the request ends with that cause. */
export class AdbError extends Error {
  constructor(message: string, command: string, stderr?: string, exitCode?: number | null);
  command: string;
  stderr: string;
  exitCode: number | null;
}

/** The same calls, bound to the request's phone. */
export class Device {
  constructor(serial?: string);
  static connect(serial?: string): Promise<Device>;
  static listAll(): Promise<ListedDevice[]>;
  readonly serial: string | undefined;

  /** Waits for one of the manifest's locators. Only tapgate has this. */
  locate(locator: string, o?: WaitOptions): Promise<Element | null>;
  /** Waits for one of the manifest's locators and taps it, or throws. Only tapgate has this. */
  tapLocator(locator: string, o?: WaitOptions & TouchOptions): Promise<Element>;

  findElement(selector: Selector): Promise<Element | null>;
  findElements(selector: Selector): Promise<Element[]>;
  waitForElement(selector: Selector, o?: WaitOptions): Promise<Element | null>;
  /** Throws if the element is not there now. */
  tapElement(selector: Selector, o?: TouchOptions): Promise<Element>;
  /** Throws if the element does not come. */
  waitAndTap(selector: Selector, o?: WaitOptions & TouchOptions): Promise<Element>;
  /** Taps the field first. */
  typeInto(selector: Selector, text: string, o?: TypeOptions): Promise<void>;

  tap(x: number, y: number, o?: TouchOptions): Promise<void>;
  swipe(x1: number, y1: number, x2: number, y2: number, o?: TouchOptions): Promise<void>;
  typeText(text: string, o?: TypeOptions): Promise<void>;
  keyEvent(code: string | number): Promise<void>;
  back(): Promise<void>;
  home(): Promise<void>;
  enter(): Promise<void>;
  scrollDown(): Promise<void>;
  scrollUp(): Promise<void>;

  uiDump(): Promise<Tree>;
  /** Gives the numbered controls as text. */
  describeScreen(): Promise<string>;
  screenshot(o?: ShotOptions): Promise<Screenshot>;
  screenshotBase64(): Promise<string>;
  getScreenSize(): Promise<Size>;

  launchApp(app: string, activity?: string): Promise<void>;
  stopApp(app: string): Promise<void>;
  getAppInfo(app: string): Promise<AppInfo>;
  isReady(): Promise<boolean>;
  isScreenOn(): Promise<boolean>;
  wake(): Promise<void>;
  ensureAwake(): Promise<void>;
  /** Changes a setting, so it is a commit. */
  keepScreenOn(): Promise<void>;
}

// Limits that a plugin sets on its own loops

export interface BudgetConfig { stepLimit?: number; timeLimitMs?: number }

export interface TaskBudget {
  steps: { used: number; limit: number };
  time: { startedAt: number; limitMs: number };
  tick(): undefined;
  exceeded(): boolean;
  report(): { stepsUsed: number; stepLimit: number; timeElapsed: number; timeLimit: number };
}

export interface StuckEvent { reason: "screen_loop" | "action_loop"; count: number; action?: { action: string; params: object } }

/** Bounds a loop by steps and time. Pass it as the option `taskBudget`. */
export function createTaskBudget(config?: BudgetConfig): TaskBudget;

/** Notices a loop that repeats a screen or an action. Pass it as the option `stuckDetector`. */
export class DefaultStuckDetector {
  constructor(options?: { screenRepeatThreshold?: number; actionRepeatThreshold?: number; actionWindowSize?: number; onStuck?(event: StuckEvent): void });
  recordAction(action: string, params: object): void;
  recordScreenState(elements: { resourceId: string; text: string }[]): void;
  isStuck(): { stuck: boolean; count: number; reason?: StuckEvent["reason"] };
  reset(): void;
}

// A plugin around a program

export interface CommandMapping {
  command: string;
  requiresDevice?: boolean;
  args?(params: Values): string[];
  logEntry?(params: Values, data: Values): unknown;
}

export type CliConfig = { cli_command: string; task_budget?: BudgetConfig } & Values;

/**
 * Unlike pi-droid's, it fails on a nonzero exit even with JSON on standard error, honours `requiresDevice`
 * and sets `ANDROID_SERIAL`. Output that is not JSON makes an approved action `unknown`.
 */
export class CliPlugin {
  constructor(defaults: CliConfig, capabilities: Capability[], commands: Record<string, CommandMapping>);
  config: CliConfig;
  initialize(settings: Values): Promise<void>;
  getCapabilities(): Capability[];
  execute(action: string, params: Values): Promise<Result>;
  runCli(command: string, args?: string[]): Promise<Values>;
  runWithBudget<T>(work: () => Promise<T>): Promise<T>;
  getStatus(): Promise<Status>;
  onHeartbeat(): Promise<Result | null>;
  destroy(): Promise<void>;
}

// pi-droid's bookkeeping, for a package's own use

export interface Resolution { id: string; decision: string; source: string; metadata: object | undefined }

/** It is the package's own list. Resolving an entry approves nothing in tapgate. */
export class ApprovalQueue {
  enqueue(request: { id?: string; timeoutMinutes?: number; metadata?: object }, usualMinutes: number): string;
  resolve(id: string, decision: "approve" | "deny"): Resolution | null;
  expire(now?: number): (Resolution | null)[];
  getPendingCount(): number;
}

/** Names a plugin for `PluginManager`. It loads no package. */
export function registerPluginType(name: string, create: () => Plugin): void;

/** Manages plugins inside the package's own process. It loads no package, and offers agents nothing. */
export class PluginManager {
  getAll(): Plugin[];
  get(name: string): Plugin | undefined;
  has(name: string): boolean;
  register(plugin: Plugin, settings: object): Promise<void>;
  loadByName(name: string, settings: object): Promise<Plugin>;
  loadFromConfig(entries: Record<string, { enabled?: boolean }>): Promise<string[]>;
  getStatuses(): Promise<Record<string, Status | undefined>>;
  healthCheck(): Promise<{ name: string; status: Status | undefined }[]>;
  getSkills(): { name: string; displayName: string; description: string; targetApps: string[]; capabilities: Capability[]; examples: unknown[] }[];
  getSkillsMd(): string;
  destroyAll(): Promise<void>;
}

/** @deprecated It throws. Set `requiresApproval`, and tapgate's telegrambot plugin carries the question. */
export function TelegramChannel(): never;
/** @deprecated It throws. Set `requiresApproval`, and tapgate's telegrambot plugin carries the question. */
export function TelegramPlugin(): never;
/** @deprecated It throws. An agent gets its tools from `tapgate mcp`. */
export default function extension(): never;
