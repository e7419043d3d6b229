/** Asking the user's own git what the command line asks it. */

import { spawnSync } from "node:child_process";
import { existsSync, lstatSync, readdirSync, readFileSync, statSync } from "node:fs";
import * as path from "node:path";

import type { Project } from "../bindings/interfaces/takeback-core-types.js";
import { ifExists, REPOSITORY_FOLDER, resolved } from "./store.js";

/** A git hook sets these for its own repository, and they would override the folder that we name. */
const NO_LOCATION = {
  GIT_DIR: undefined,
  GIT_WORK_TREE: undefined,
  GIT_COMMON_DIR: undefined,
  GIT_INDEX_FILE: undefined,
};

/** The lines that the command printed, and whether it succeeded. */
function attempt(folder: string, ...args: string[]): { lines: string[]; ok: boolean } {
  const env = { ...process.env, ...NO_LOCATION, GIT_OPTIONAL_LOCKS: "0" };
  const ran = spawnSync("git", ["-C", folder, ...args], { env, encoding: "utf8", windowsHide: true });
  return { lines: ran.error ? [] : ran.stdout.split(/\r?\n|\0/).filter(Boolean), ok: ran.status === 0 };
}

/** The lines that the command printed; undefined when it failed or there is no git. */
function git(folder: string, ...args: string[]): string[] | undefined {
  const { lines, ok } = attempt(folder, ...args);
  return ok ? lines : undefined;
}

/** The project that `folder` is in. */
export function findProject(folder: string): Project {
  // Where there is no work tree, as beside a bare repository, git gives the first answer and then fails.
  const [named, top] = attempt(folder, "rev-parse", "--git-common-dir", "--show-toplevel").lines;
  const root = resolved(top ?? rootAbove(folder) ?? folder);
  const gitDir = named === undefined ? commonDir(root) : path.resolve(folder, named);
  if (gitDir === undefined) return { root, remotes: [] };
  const remotes = (git(folder, "remote", "--verbose") ?? []).flatMap(
    (line) => /\t(.*) \(fetch\)/.exec(line)?.[1] ?? [],
  );
  return { root, gitDir: resolved(gitDir), remotes };
}

/** Git may be missing, or refuse a repository that another user owns. The ledger is still at the root. */
function rootAbove(folder: string): string | undefined {
  const marker = path.join(folder, ".git");
  if (existsSync(path.join(marker, "HEAD")) || (existsSync(marker) && statSync(marker).isFile())) return folder;
  return path.dirname(folder) === folder ? undefined : rootAbove(path.dirname(folder));
}

/** The git directory that all worktrees share, by the files that git itself follows. */
function commonDir(root: string): string | undefined {
  const follow = (folder: string, file: string, prefix: string) => {
    try {
      const text = readFileSync(path.join(folder, file), "utf8");
      return text.startsWith(prefix) ? path.resolve(folder, text.slice(prefix.length).trim()) : undefined;
    } catch {
      return undefined;
    }
  };
  const own = follow(root, ".git", "gitdir:") ?? path.join(root, ".git");
  const common = follow(own, "commondir", "") ?? own;
  return existsSync(path.join(common, "HEAD")) ? common : undefined;
}

export function headCommit({ root }: Project): string | undefined {
  return git(root, "rev-parse", "--verify", "--quiet", "HEAD^{commit}")?.[0];
}

/** The roots of the project's worktrees, this one first. */
export function worktrees({ root }: Project): string[] {
  const listed = git(root, "worktree", "list", "--porcelain") ?? [];
  return [...new Set([root, ...listed.flatMap((line) => /^worktree (.*)/.exec(line)?.[1] ?? [])])];
}

/** Whether a sandboxed writer left rows in the outbox. One that git tracks came from somebody else. */
export function hasOwnOutbox({ root }: Project): boolean {
  const outbox = `${REPOSITORY_FOLDER}/outbox`;
  const isPlainFolder = (name: string) => ifExists(() => lstatSync(path.join(root, name)).isDirectory());
  if (!isPlainFolder(REPOSITORY_FOLDER) || !isPlainFolder(outbox)) return false;
  if (readdirSync(path.join(root, outbox)).every((name) => name === ".gitignore")) return false;
  const tracked = git(root, "ls-files", "-z", "--", `:(icase)${REPOSITORY_FOLDER}`)?.map((name) => name.toLowerCase());
  if (tracked === undefined) return !existsSync(path.join(root, ".git"));
  return !tracked.some((name) => name === REPOSITORY_FOLDER || name.startsWith(outbox));
}
