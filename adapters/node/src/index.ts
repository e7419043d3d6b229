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

import type { Root } from "../bindings/takeback.js";
import { DEFAULT_TIME_LIMIT_MS, Runtime } from "./component.js";
import { dated } from "./dates.js";
import { InvalidInputError } from "./errors.js";
import { headCommit, userName } from "./git.js";
import { Guard } from "./guard.js";
import { judge, report } from "./judge.js";
import { list, scopeOf, warnOfUnknown } from "./options.js";
import { flagged, toChange, toChangeReport, toJudgment } from "./rules.js";
import { Session } from "./session.js";
import { defaultStateHome, ifExists } from "./store.js";
import type * as types from "./types.js";
import { watch } from "./watch.js";

export { InvalidInputError, StoreError, TakebackError, TrapError } from "./errors.js";
export type * from "./types.js";
export type { Takeback };

/** Opens the project that `folder` is in. Outside git, the folder is the project. */
export async function open(folder = ".", options: types.OpenOptions = {}): Promise<Takeback> {
  const { stateHome, timeLimit, ...unknown } = options;
  warnOfUnknown("open", unknown);
  if (!ifExists(() => statSync(folder).isDirectory())) {
    throw new InvalidInputError({ code: "no-folder", message: `there is no folder ${folder}`, file: folder });
  }
  const runtime = await Runtime.load(resolve(stateHome ?? defaultStateHome()), timeLimit ?? DEFAULT_TIME_LIMIT_MS);
  return new Takeback(runtime, runtime.findProject(resolve(folder)));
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
    const { because, instead, id, supersededBy, derived, reached, phrasings, match, scope, local, ...unknown } =
      options;
    warnOfUnknown("withdraw", unknown);
    const draft = {
      claim,
      because,
      instead,
      id,
      supersededBy,
      derived: list("derived", derived),
      reached: list("reached", reached),
      phrasings: [...list("phrasings", phrasings), ...list("match", typeof match === "string" ? [match] : match)],
      scope: scopeOf(scope ?? "project", local ?? false),
      commit: headCommit(this.project),
    };
    const author = userName(this.project);
    return this.call(({ ledger }) => ledger.withdrawAs(this.project, author, draft));
  }

  /** Takes back every withdrawal of the claim that `id`, or a unique prefix of it, names. */
  reinstate(id: string, { because, claim, ...unknown }: types.ReinstateOptions): types.Receipt[] {
    warnOfUnknown("reinstate", unknown);
    const author = userName(this.project);
    return this.call(({ ledger }) => ledger.reinstateAs(this.project, author, id, claim, because));
  }

  /** The withdrawals in force, newest first; with `all`, every row. */
  list({ all = false, ...unknown }: { all?: boolean } = {}): types.Listing {
    warnOfUnknown("list", unknown);
    return dated(this.call(({ ledger }) => ledger.list(this.project, all)));
  }

  /** The agent whose session has this `id`. Nothing is written until one of its methods is called. */
  session(id: string, { surface = "node", subagent, parent, ...unknown }: types.SessionOptions = {}): Session {
    warnOfUnknown("session", unknown);
    return new Session(this.runtime, { agent: { session: id, subagent }, surface, parent, project: this.project });
  }

  /** The guards of the session with this `id`. Keep the result while the session lasts. Set `resumed` if it has a past. */
  guard(id: string, { resumed = false, ...unknown }: { resumed?: boolean } = {}): Guard {
    warnOfUnknown("guard", unknown);
    return new Guard(this.runtime, this.project, id, !resumed);
  }

  /** The places where `text` repeats a withdrawn claim, and any problems in reading the ledger. */
  scan(text: string): { copies: types.Occurrence[]; problems: types.Problem[] } {
    return this.call(({ scan }) => {
      const scanner = new scan.Scanner(this.project, []);
      const found = { copies: scanner.find(text), problems: scanner.problems() };
      scanner[Symbol.dispose]();
      return found;
    });
  }

  /** Records a note about something that went wrong in a session. The note stays on this machine. */
  note(signal: string, options: types.NoteOptions = {}): types.Noted {
    const { sourceId, location, producer, ...unknown } = options ?? {};
    warnOfUnknown("note", unknown);
    return this.call(({ findings }) => findings.note(this.project, { signal, sourceId, location, producer }));
  }

  /** Records a rule. `signal` names the situation that the rule is for, and the action that it should prevent. */
  apply(signal: string, options: types.ApplyOptions = {}): types.Noted {
    const { text, at, patterns, sourceId, location, producer, ...unknown } = options;
    warnOfUnknown("apply", unknown);
    const observation = { signal, sourceId, location, producer };
    const rule = { observation, text, at: at?.toISOString(), patterns: flagged(patterns) };
    return this.call(({ registry }) => registry.recordRule(this.project, rule));
  }

  /** Alters the rule that `id`, or a unique prefix of it, names. */
  amend(id: string, options: types.AmendOptions): types.Noted {
    const { patterns, text, location, at, guard, ended = false, ...unknown } = options;
    warnOfUnknown("amend", unknown);
    const amendment = { patterns: flagged(patterns), text, location, at: at?.toISOString(), guard, ended };
    return this.call(({ registry }) => registry.amendRule(this.project, id, amendment));
  }

  /** The rules, oldest first, including those that have ended. */
  changes(): types.ChangeList {
    const { rules, problems } = this.call(({ registry }) => registry.listRules(this.project));
    return dated({ changes: rules.map(toChange), problems });
  }

  /**
   * Judges every rule in every session, and keeps the verdicts. A source is the path of a client's
   * transcript, or a harness's own log. Give all the files of a session, its subagents' too, in one call.
   */
  async judge(...sources: (string | types.Log)[]): Promise<types.Hearing> {
    const { judgments, problems } = await judge(this.runtime, this.project, sources);
    return dated({ judgments: judgments.map(toJudgment), problems });
  }

  /** Sums up, for each rule, the verdicts that are kept on this machine. `rank` orders the rules. */
  report(): types.Overview {
    const { rules, problems } = this.call((guest) => report(guest, this.project));
    return dated({ changes: rules.map(toChangeReport), problems });
  }

  /** The faults in the wording of one proposed instruction, or of a whole instruction file. */
  vet(text: string, { scope = "proposal", ...unknown }: { scope?: "proposal" | "file" } = {}): types.Problem[] {
    warnOfUnknown("vet", unknown);
    const call = this.runtime.callsWith(this.runtime.store(this.project));
    return call(({ vet }) => vet.vet(text, scope));
  }

  /** Calls `listener` whenever the withdrawals or the rules may have changed, until the returned function is called. */
  watch(listener: () => void): () => void {
    return watch(this.runtime.store(this.project), listener);
  }

  private call<T>(use: (guest: Root) => T): T {
    return this.runtime.calls(this.project)(use);
  }
}
