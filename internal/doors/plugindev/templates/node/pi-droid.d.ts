// The module "pi-droid", as tapgate supplies it. docs/node-api.md in tapgate's manual explains each part.

// What a package exports

/** A package exports `createPlugin`, which returns this. */
export interface Plugin {
  name: string;
  displayName?: string;
  targetApps?: string[];
  getCapabilities(): Capability[];
  /** The parameters have been checked, and approved if the action requires it. */
  execute(action: string, params: Values): Promise<Result>;
  /** It has no phone. */
  initialize?(settings: Values): Promise<void>;
  /** Its phone is read-only. */
  getStatus?(): Promise<Status>;
  onHeartbeat?(): Promise<Result | null>;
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

/** Every key that is given must hold. */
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

export function dumpUiTree(o?: Options): Promise<Tree>;
export function findElement(elements: Element[], selector: Selector): Element | null;
export function findElements(elements: Element[], selector: Selector): Element[];
export function waitForElement(selector: Selector, o?: WaitOptions): Promise<Element | null>;
export function takeScreenshot(o?: ShotOptions): Promise<Screenshot>;
export function screenshotBase64(o?: Options): Promise<string>;
export function annotatedScreenshot(o?: ShotOptions & { allElements?: boolean }): Promise<AnnotatedScreenshot>;
export function runOcrOnCurrentScreen(o?: Options & { confidenceThreshold?: number }): Promise<OcrResult>;
export function runOcrOnImage(path: string, o?: { confidenceThreshold?: number; timeout?: number }): Promise<OcrResult>;

// Input. Each is judged, and waits for a person if the action's approval does not cover it.

export function tap(x: number, y: number, o?: TouchOptions): Promise<void>;
export function swipe(x1: number, y1: number, x2: number, y2: number, o?: TouchOptions): Promise<void>;
export function scrollDown(width: number, height: number, o?: TouchOptions): Promise<void>;
export function scrollUp(width: number, height: number, o?: TouchOptions): Promise<void>;
export function typeText(text: string, o?: TypeOptions): Promise<void>;
export function keyEvent(code: string | number, o?: Options): Promise<void>;
export function pressBack(o?: Options): Promise<void>;
export function pressHome(o?: Options): Promise<void>;
export function pressEnter(o?: Options): Promise<void>;
export function findAndTap(selector: Selector, o?: StepOptions & { retries?: number; retryDelay?: number }): Promise<Element | null>;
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

export function launchApp(app: string, o?: Options & { activity?: string }): Promise<void>;
export function stopApp(app: string, o?: Options): Promise<void>;
export function ensureReady(o?: StepOptions & { packageName?: string }): Promise<{ wasAsleep: boolean; launched: boolean }>;
export function wakeScreen(o?: Options): Promise<void>;
export function waitForActivity(app: string, activity?: string, o?: WaitOptions): Promise<boolean>;
export function getAppInfo(app: string, o?: Options): Promise<AppInfo>;
export function listPackages(contains?: string, o?: Options): Promise<string[]>;
export function getRunningApps(o?: Options): Promise<string[]>;
export function getActivityStack(o?: Options): Promise<{ packageName: string; activityName: string; taskId: number }[]>;
export function getScreenState(o?: Options): Promise<ScreenState>;
export function getOrientation(o?: Options): Promise<string>;
export function isScreenOn(o?: Options): Promise<boolean>;
export function isScreenLocked(o?: Options): Promise<boolean>;
export function isKeyboardVisible(o?: Options): Promise<boolean>;
export function getBatteryInfo(o?: Options): Promise<{ level: number; status: string; charging: boolean; temperature: number }>;
export function getNetworkInfo(o?: Options): Promise<{ wifi: boolean; wifiSsid: string | undefined; cellular: boolean; airplaneMode: boolean }>;
export function getDeviceInfo(o?: Options): Promise<{ model: string; manufacturer: string; androidVersion: string; sdkVersion: number; serial: string }>;
export function listDevices(): Promise<ListedDevice[]>;
export function isDeviceReady(serial?: string): Promise<boolean>;
/** The phone's shell reads the line, so quote any text in it. */
export function adbShell(command: string, o?: Options): Promise<string>;
export function adb(args: string[], o?: Options): Promise<string>;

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

export function createTaskBudget(config?: BudgetConfig): TaskBudget;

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

// pi-droid's bookkeeping, for a package's own use. It approves nothing in tapgate, and offers agents nothing.

export interface Resolution { id: string; decision: string; source: string; metadata: object | undefined }

export class ApprovalQueue {
  enqueue(request: { id?: string; timeoutMinutes?: number; metadata?: object }, usualMinutes: number): string;
  resolve(id: string, decision: "approve" | "deny"): Resolution | null;
  expire(now?: number): (Resolution | null)[];
  getPendingCount(): number;
}

export function registerPluginType(name: string, create: () => Plugin): void;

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
