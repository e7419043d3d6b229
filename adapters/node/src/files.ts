/** Reads the project's files that the component asks for. */

import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";

import type { FileVersion } from "../bindings/interfaces/exports/takeback-core-history.js";
import type { Project } from "../bindings/interfaces/takeback-core-types.js";
import type { Call } from "./component.js";
import { hasCode } from "./errors.js";
import { git } from "./git.js";

const SIZE_LIMIT = 4 * 2 ** 20;

/** The files that define the project's tasks, as they are now. Outside git, only those in the root are found. */
export function taskFiles(call: Call, { root }: Project): FileVersion[] {
  const globs = call(({ history }) => history.taskFileGlobs());
  const pathspecs = globs.map((glob) => `:(glob)${glob}`);
  const listed = git(root, ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", ...pathspecs]);
  const paths = listed.succeeded ? listed.text.split("\0") : globs.map((glob) => glob.replace("**/", ""));
  return paths.flatMap((path) => {
    const text = lookAt(join(root, path))?.text;
    return text === undefined ? [] : { path, time: 0n, text };
  });
}

/** A file as it is now, without a text if it does not exist. Undefined if it is not a plain file of a usual size. */
export function lookAt(path: string): FileVersion | undefined {
  try {
    const stats = statSync(path);
    return stats.isFile() && stats.size <= SIZE_LIMIT
      ? { path, time: 0n, text: readFileSync(path, "utf8") }
      : undefined;
  } catch (error) {
    return hasCode(error, "ENOENT") ? { path, time: 0n } : undefined;
  }
}
