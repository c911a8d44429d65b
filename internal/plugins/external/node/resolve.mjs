// A module hook: whatever a package has installed, its pi-droid is tapgate's.
const names = ["pi-droid", "@artemisai/pi-droid"];
const ownPackage = "tapgate-package:";

/** @type {import("node:module").ResolveHook} */
export function resolve(specifier, context, next) {
  if (names.includes(specifier)) return next(new URL("pi-droid.mjs", import.meta.url).href, context);
  if (!specifier.startsWith(ownPackage)) return next(specifier, context);
  const { name, parentURL } = JSON.parse(specifier.slice(ownPackage.length));
  return next(name, { ...context, parentURL });
}
