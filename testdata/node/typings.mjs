// Never run. tsc holds the host's module to the typings that `tapgate plugin new` writes.
import * as host from "../../internal/plugins/external/node/pi-droid.mjs";

/**
 * @typedef {typeof import("pi-droid")} Declared
 * @typedef {typeof host} Host
 */

/** Each declared name exists, takes what it is said to take, and gives what it is said to give. @type {Declared} */
export const kept = host;

/**
 * The names of one side that the other lacks.
 * @template A, B
 * @typedef {Exclude<keyof A, keyof B>} Lacking
 */

/**
 * @typedef {"Device" | "CliPlugin" | "PluginManager" | "ApprovalQueue" | "DefaultStuckDetector" | "AdbError"} Classes
 * @typedef {Lacking<Host, Declared> | {[C in Classes]: Lacking<InstanceType<Host[C]>, InstanceType<Declared[C]>>}[Classes]} Undeclared
 */

/** A name that is not declared shows here as a missing property. @type {Record<Undeclared, true>} */
export const complete = {};
