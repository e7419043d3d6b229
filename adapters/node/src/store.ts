/** The `store` import, over the same two folders as the command line's. */

import { isUtf8 } from "node:buffer";
import * as fs from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";

import type * as wit from "../bindings/interfaces/takeback-core-store.js";
import { hasCode } from "./errors.js";

/** The repository tier's folder in a project. */
export const REPOSITORY_FOLDER = ".lisa";

const FILE_LIMIT_MIB = 256;
const LINK_LEADS_OUT = "a symbolic link leads out of takeback's folder";
const { O_APPEND, O_CREAT, O_EXCL, O_NOFOLLOW, O_NONBLOCK, O_RDONLY, O_WRONLY } = fs.constants;

/** The machine tier's folder, according to the environment. */
export function defaultStateHome(): string {
  return process.env.LISA_STATE_HOME || path.join(homedir(), ".lisa");
}

export class Store {
  constructor(
    private readonly stateHome: string,
    private readonly projectRoot: string,
  ) {}

  label(tier: wit.Tier, name: string): string {
    return path.join(tier === "machine" ? this.stateHome : path.join(this.projectRoot, REPOSITORY_FOLDER), name);
  }

  read(tier: wit.Tier, name: string): wit.Contents | undefined {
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

  /** What `name` leads to. `.lisa` may itself be a link, but only to a folder of the project. */
  private target(tier: wit.Tier, name: string): string {
    const folder =
      tier === "machine" ? resolved(this.stateHome) : inside(resolved(this.projectRoot), REPOSITORY_FOLDER);
    return inside(folder, checked(name));
  }

  /** Where `name` itself is, even if it is a link. */
  private place(tier: wit.Tier, name: string): string {
    return path.join(this.target(tier, path.dirname(checked(name))), path.basename(name));
  }

  /** The place of `name`, with every folder on the way to it. */
  private prepare(tier: wit.Tier, name: string): string {
    const place = this.place(tier, name);
    // The machine tier holds excerpts of transcripts. A project that is gone is not brought back.
    if (tier === "machine") fs.mkdirSync(this.stateHome, { recursive: true, mode: 0o700 });
    else fs.accessSync(this.projectRoot);
    fs.mkdirSync(path.dirname(place), { recursive: true });
    return place;
  }
}

/** `file` with the links resolved in as much of it as exists. */
export function resolved(file: string): string {
  const parent = path.dirname(file);
  if (parent === file) return file;
  return ifExists(() => fs.realpathSync.native(file)) ?? path.join(resolved(parent), path.basename(file));
}

/** Runs `action` on something that may not exist. */
export function ifExists<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if (hasCode(error, "ENOENT", "ENOTDIR")) return undefined;
    throw error;
  }
}

function leadsOut(relative: string): boolean {
  return path.isAbsolute(relative) || relative.split(/[\\/]/).includes("..");
}

function checked(name: string): string {
  if (leadsOut(name)) throw new Error("the name leads out of takeback's folder");
  return name;
}

function inside(folder: string, name: string): string {
  const target = resolved(path.join(folder, name));
  if (leadsOut(path.relative(folder, target))) throw new Error(LINK_LEADS_OUT);
  return target;
}

/** A link that is left in a resolved path leads nowhere yet, and a named pipe would block for good. */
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

/** `appendFileSync` would send the rest of a short write later, after another process's row. */
function writeOnce(file: number, text: string): void {
  const bytes = Buffer.from(text);
  if (fs.writeSync(file, bytes) < bytes.length) throw new Error("only a part was written; the disk may be full");
}

function contents(bytes: Buffer): wit.Contents {
  return isUtf8(bytes) ? { tag: "text", val: bytes.toString() } : { tag: "bytes", val: bytes };
}
