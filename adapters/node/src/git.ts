/** Runs the user's own git. */

import { spawnSync } from "node:child_process";

import type { Project } from "../bindings/interfaces/takeback-core-types.js";

/** Git sets these while it runs one of its hooks. They would point our commands at that hook's repository. */
const UNSET_LOCATION = {
  GIT_DIR: undefined,
  GIT_WORK_TREE: undefined,
  GIT_COMMON_DIR: undefined,
  GIT_INDEX_FILE: undefined,
};

/** Whether the command succeeded, and what it printed. A missing git is a failure that printed nothing. */
export function git(folder: string, args: string[]): { succeeded: boolean; text: string } {
  const env = { ...process.env, ...UNSET_LOCATION, GIT_OPTIONAL_LOCKS: "0" };
  const options = { env, encoding: "utf8", maxBuffer: Infinity, windowsHide: true } as const;
  const ran = spawnSync("git", ["-C", folder, ...args], options);
  return { succeeded: ran.status === 0, text: ran.error ? "" : ran.stdout };
}

/** The commit that is checked out, if there is one. */
export function headCommit({ root }: Project): string | undefined {
  const { succeeded, text } = git(root, ["rev-parse", "--verify", "--quiet", "HEAD^{commit}"]);
  return succeeded ? text.trim() : undefined;
}

/** Git's `user.name`, if it is set. */
export function userName({ root }: Project): string | undefined {
  const { succeeded, text } = git(root, ["config", "user.name"]);
  return succeeded ? text.trim() : undefined;
}
