/** The `store` import, over the same two folders as the command line's. */

import { isUtf8 } from "node:buffer";
import * as fs from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";

import type { Refusal } from "../bindings/interfaces/exports/takeback-core-checkouts.js";
import type * as wit from "../bindings/interfaces/takeback-core-store.js";
import { hasCode } from "./errors.js";

/** The repository tier's folder in a project. */
const REPOSITORY_FOLDER = ".lisa";

const FILE_LIMIT_MIB = 256;
const LINK_LIMIT = 40;
const LINK_LEADS_OUT = "a symbolic link leads out of takeback's folder";
const { O_APPEND, O_CREAT, O_EXCL, O_NOFOLLOW, O_NONBLOCK, O_RDONLY, O_WRONLY } = fs.constants;

/** The machine tier's folder, according to the environment. */
export function defaultStateHome(): string {
  return process.env.LISA_STATE_HOME || path.join(homedir(), ".lisa");
}

/** `wit/store.wit` says what each method guarantees. Without a `projectRoot` there is only the machine tier. */
export class Store {
  constructor(
    private readonly stateHome: string,
    private readonly projectRoot?: string,
    private readonly refusals: Refusal[] = [],
  ) {}

  label(tier: wit.Tier, name: string): string {
    return path.join(tier === "machine" ? this.stateHome : path.join(this.root(), REPOSITORY_FOLDER), name);
  }

  read(tier: wit.Tier, name: string): wit.Contents | undefined {
    this.checkRefusals(tier, name);
    const read = (file: number, { size }: fs.Stats) => {
      if (size > FILE_LIMIT_MIB * 2 ** 20) throw new Error(`it is larger than the limit of ${FILE_LIMIT_MIB} MiB`);
      return contents(fs.readFileSync(file));
    };
    return ifExists(() => withPlainFile(this.target(tier, name), O_RDONLY, read));
  }

  append(tier: wit.Tier, name: string, text: string, durability: wit.Durability): void {
    this.prepare(tier, name);
    withPlainFile(this.target(tier, name), O_WRONLY | O_APPEND | O_CREAT, (file) => {
      writeOnce(file, text);
      if (durability === "power") fs.fdatasyncSync(file);
    });
  }

  create(tier: wit.Tier, name: string, text: string): boolean {
    const place = this.prepare(tier, name);
    try {
      withPlainFile(place, O_WRONLY | O_APPEND | O_CREAT | O_EXCL, (file) => writeOnce(file, text));
      return true;
    } catch (error) {
      if (hasCode(error, "EEXIST")) return false;
      throw error;
    }
  }

  rename(tier: wit.Tier, source: string, target: string): boolean {
    const moved = ifExists(() => {
      fs.renameSync(this.place(tier, source), this.prepare(tier, target));
      return true;
    });
    return moved ?? false;
  }

  remove(tier: wit.Tier, name: string): void {
    ifExists(() => fs.unlinkSync(this.place(tier, name)));
  }

  entries(tier: wit.Tier, name: string): wit.Entry[] {
    this.checkRefusals(tier, name);
    const folder = this.target(tier, name);
    return (ifExists(() => fs.readdirSync(folder)) ?? []).flatMap((name) => {
      const stats = ifExists(() => fs.lstatSync(path.join(folder, name), { bigint: true }));
      return stats?.isFile() ? [{ name, size: stats.size, modified: stats.mtimeMs }] : [];
    });
  }

  /** Makes a file's modification time the present, if it exists. */
  touch(tier: wit.Tier, name: string): void {
    const now = new Date();
    ifExists(() => fs.utimesSync(this.target(tier, name), now, now));
  }

  private root(): string {
    if (this.projectRoot === undefined) throw new Error("no project is open");
    return this.projectRoot;
  }

  private checkRefusals(tier: wit.Tier, name: string): void {
    const refusal = this.refusals.find((refusal) => refusal.name === name);
    if (refusal && tier === "repository") throw new Error(refusal.reason);
  }

  /** The path that `name` leads to, after any links. `.lisa` may be a link, but only within the project. */
  private target(tier: wit.Tier, name: string): string {
    const folder = tier === "machine" ? this.stateHome : followInside(this.root(), REPOSITORY_FOLDER);
    return followInside(folder, checked(name));
  }

  /** The path of `name` itself. If its last part is a link, that link is not followed. */
  private place(tier: wit.Tier, name: string): string {
    return path.join(this.target(tier, path.dirname(checked(name))), path.basename(name));
  }

  /** Creates the folders that `name` is in, and returns its place. */
  private prepare(tier: wit.Tier, name: string): string {
    this.checkRefusals(tier, name);
    const place = this.place(tier, name);
    if (tier === "machine") {
      // Only its owner may read the machine tier, since it holds excerpts of transcripts.
      fs.mkdirSync(this.stateHome, { recursive: true, mode: 0o700 });
    } else {
      // Fail if the project was deleted, rather than create its folder again.
      fs.accessSync(this.root());
    }
    // This path still has its links, so a link to a missing folder fails here, as it does on the command line.
    fs.mkdirSync(path.dirname(this.label(tier, name)), { recursive: true });
    return place;
  }
}

/** The result of `action`, or undefined if it failed because a file or a folder does not exist. */
export function ifExists<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if (hasCode(error, "ENOENT", "ENOTDIR")) return undefined;
    throw error;
  }
}

function checked(name: string): string {
  const leadsOut = path.isAbsolute(name) || name.split(/[\\/]/).includes("..");
  if (leadsOut) throw new Error("the name leads out of takeback's folder");
  return name;
}

/**
 * Follows `name` from `folder` one part at a time, and returns a path with no link below `folder`. Like the command
 * line, it refuses a link that is absolute or that leaves `folder`, even one that would come back in.
 */
function followInside(folder: string, name: string): string {
  const split = (relative: string) => (path.sep === "/" ? relative.split("/") : relative.split(/[\\/]/));
  const [followed, pending] = [[] as string[], split(name)];
  let links = 0;
  for (let part = pending.shift(); part !== undefined; part = pending.shift()) {
    if (part === "" || part === ".") continue;
    if (part === "..") {
      if (followed.pop() === undefined) throw new Error(LINK_LEADS_OUT);
      continue;
    }
    const next = path.join(folder, ...followed, part);
    if (!ifExists(() => fs.lstatSync(next).isSymbolicLink())) {
      followed.push(part);
      continue;
    }
    const target = fs.readlinkSync(next);
    if (path.parse(target).root !== "") throw new Error(LINK_LEADS_OUT);
    if (++links > LINK_LIMIT) throw new Error("there are too many levels of symbolic links");
    pending.unshift(...split(target));
  }
  return path.join(folder, ...followed);
}

/** Opens `place` for `use`. It refuses a link that has only just appeared, and a named pipe, which would block. */
function withPlainFile<T>(place: string, flags: number, use: (file: number, stats: fs.Stats) => T): T {
  let file: number | undefined;
  try {
    file = fs.openSync(place, flags | O_NOFOLLOW | O_NONBLOCK);
    const stats = fs.fstatSync(file);
    if (!stats.isFile()) throw new Error("it is not a plain file");
    return use(file, stats);
  } catch (error) {
    throw hasCode(error, "ELOOP") ? new Error(LINK_LEADS_OUT) : error;
  } finally {
    if (file !== undefined) fs.closeSync(file);
  }
}

/** Writes `text` in one system call. Retrying a short write could split a row around another process's row. */
function writeOnce(file: number, text: string): void {
  const bytes = Buffer.from(text);
  if (fs.writeSync(file, bytes) < bytes.length) throw new Error("only a part was written; the disk may be full");
}

/** Any file that is not valid UTF-8 crosses as bytes, since the component can read a ledger that mixes encodings. */
function contents(bytes: Buffer): wit.Contents {
  return isUtf8(bytes) ? { tag: "text", val: bytes.toString() } : { tag: "bytes", val: bytes };
}
