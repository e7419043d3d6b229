/** Checks the options of a call. TypeScript would catch these mistakes, but plain JavaScript does not. */

import type { Scope } from "./types.js";

/** Warns of each key in `unknown`: the options that are left once `method` has taken those that it knows. */
export function warnOfUnknown(method: string, unknown: Record<string, never>): void {
  for (const name of Object.keys(unknown)) {
    const message = `takeback: ${method} has no option ${JSON.stringify(name)}, and ignores it`;
    process.emitWarning(message, { code: "TAKEBACK_UNKNOWN_OPTION" });
  }
}

/** `value` as a list. A string is refused, because the bindings would take it for a list of its characters. */
export function list(name: string, value: string[] | undefined): string[] {
  if (!Array.isArray(value ?? [])) throw new TypeError(`${name} must be an array of strings`);
  return value ?? [];
}

/** The scope of a withdrawal. With `local`, the row reaches the same sessions here, but stays on this machine. */
export function scopeOf(scope: Scope, local: boolean): Scope {
  if (typeof local !== "boolean") throw new TypeError("local must be true or false");
  if (local && scope === "project") return "local";
  if (local && scope === "everywhere") return "local-everywhere";
  return scope;
}
