/**
 * takeback's ledger and judge, in this process. Every decision is made by the same component as in the command line.
 *
 * ```js
 * const t = await open(".");
 * t.withdraw("The cache is safe to delete", { because: "deleting it lost the index" });
 * ```
 */

import { statSync } from "node:fs";
import { resolve } from "node:path";

import type { Patterns as FullPatterns } from "../bindings/interfaces/exports/takeback-core-findings.js";
import type { Root } from "../bindings/takeback.js";
import { Runtime } from "./component.js";
import { dated } from "./dates.js";
import { InvalidInputError } from "./errors.js";
import { findProject, headCommit } from "./git.js";
import { judge } from "./judge.js";
import { Session } from "./session.js";
import { defaultStateHome, ifExists, resolved } from "./store.js";
import type * as types from "./types.js";
import { watch } from "./watch.js";

export { InvalidInputError, StoreError, TakebackError, TrapError } from "./errors.js";
export type * from "./types.js";
export type { Takeback };

/** Opens the project that `folder` is in. Outside git, the folder is the project. */
export async function open(folder = ".", options: types.OpenOptions = {}): Promise<Takeback> {
  if (!ifExists(() => statSync(folder).isDirectory())) {
    throw new InvalidInputError({ code: "no-folder", message: `there is no folder ${folder}`, file: folder });
  }
  const runtime = await Runtime.load(resolve(options.stateHome ?? defaultStateHome()), options.timeLimit ?? 120_000);
  return new Takeback(runtime, findProject(resolved(resolve(folder))));
}

/** One project. It holds nothing open, and each call reads the files afresh. */
class Takeback {
  /** @internal */
  constructor(
    private readonly runtime: Runtime,
    readonly project: types.Project,
  ) {}

  /** Takes back a claim of your own. When only one tier could be written, the receipt's `warnings` say so. */
  withdraw(claim: string, options: types.WithdrawOptions): types.Receipt {
    const fields = withLists(options, { derived: [], reached: [], phrasings: [] });
    const draft = { ...fields, claim, scope: options.scope ?? "project", commit: headCommit(this.project) };
    return this.call(({ ledger }) => ledger.withdraw(this.project, draft));
  }

  /** Takes back every withdrawal of the claim that `id`, or a unique prefix of it, names. */
  reinstate(id: string, { because, claim }: types.ReinstateOptions): types.Receipt[] {
    return this.call(({ ledger }) => ledger.reinstate(this.project, id, claim, because));
  }

  /** The withdrawals in force, newest first; with `all`, every row. */
  list({ all = false } = {}): types.Listing {
    return dated(this.call(({ ledger }) => ledger.list(this.project, all)));
  }

  /** The agent whose session has this `id`. Nothing is written until one of its methods is called. */
  session(id: string, { surface = "node", subagent, parent }: types.SessionOptions = {}): Session {
    return new Session(this.runtime, { agent: { session: id, subagent }, surface, parent, project: this.project });
  }

  /** Where `text` repeats a withdrawn claim, and what could not be read of the ledger. */
  scan(text: string): { copies: types.Occurrence[]; problems: types.Problem[] } {
    return this.call(({ scan }) => {
      const scanner = new scan.Scanner(this.project, []);
      const found = { copies: scanner.find(text), problems: scanner.problems() };
      scanner[Symbol.dispose]();
      return found;
    });
  }

  /** Notes something that a retro found, on this machine only. */
  note(signal: string, options: types.NoteOptions = {}): types.Noted {
    return this.call(({ findings }) => findings.note(this.project, { ...options, signal }));
  }

  /** Records an applied change. `signal` names the situation that it targets and the action it should prevent. */
  apply(signal: string, { text, at, patterns, ...options }: types.ApplyOptions = {}): types.Noted {
    const application = { observation: { ...options, signal }, text, at: at?.toISOString(), patterns: full(patterns) };
    return this.call(({ findings }) => findings.apply(this.project, application));
  }

  /** Alters the applied change that `id`, or a unique prefix of it, names. */
  amend(id: string, { patterns, text, location, at, ended = false }: types.AmendOptions): types.Noted {
    const amendment = { patterns: full(patterns), text, location, at: at?.toISOString(), ended };
    return this.call(({ findings }) => findings.amend(this.project, id, amendment));
  }

  /** The applied changes, oldest first, ended ones included. */
  changes(): types.ChangeList {
    return dated(this.call(({ findings }) => findings.changes(this.project)));
  }

  /**
   * Judges every applied change in every session, and keeps the verdicts. A source is the path of a client's
   * transcript, or a harness's own log. Give all the files of a session, its subagents' too, in one call.
   */
  async judge(...sources: (string | types.Log)[]): Promise<types.Hearing> {
    return dated(await judge(this.runtime, this.project, sources));
  }

  /** What the verdicts that are kept on this machine add up to. */
  report(): types.Overview {
    return dated(this.call(({ reporting }) => reporting.report(this.project)));
  }

  /** The faults in the wording of one proposed instruction, or of a whole instruction file. */
  vet(text: string, { scope = "proposal" }: { scope?: "proposal" | "file" } = {}): types.Problem[] {
    return this.call(({ vet }) => vet.vet(text, scope));
  }

  /** Calls `listener` whenever the withdrawals or the changes may differ, until the returned function is called. */
  watch(listener: () => void): () => void {
    return watch(this.runtime.store(this.project), listener);
  }

  private call<T>(use: (guest: Root) => T): T {
    return this.runtime.calls(this.project)(use);
  }
}

/** A misspelt key would silently change verdicts. */
function full(patterns: types.Patterns = {}): FullPatterns {
  const none = { when: [], prevent: [], allow: [], require: [], since: [], then: [], waste: [], consult: [] };
  const unknown = Object.keys(patterns).find((key) => !(key in none));
  if (unknown) throw new TypeError(`${unknown} is not one of ${Object.keys(none).join(", ")}`);
  return withLists(patterns, none);
}

/** `given`, with a list under each key of `empty`. jco would take a string for a list of its characters. */
function withLists<T extends Partial<Record<K, string[]>>, K extends string>(given: T, empty: Record<K, string[]>) {
  const lists = { ...empty };
  for (const key in empty) {
    lists[key] = given[key] ?? [];
    if (!Array.isArray(lists[key])) throw new TypeError(`${key} must be an array of strings`);
  }
  return { ...given, ...lists };
}
