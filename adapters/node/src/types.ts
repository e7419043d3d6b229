/** The types of this package's results and options. `wit/` documents each field of a result. */

import type * as findings from "../bindings/interfaces/exports/takeback-core-findings.js";
import type * as ledger from "../bindings/interfaces/exports/takeback-core-ledger.js";
import type { GuardMode } from "../bindings/interfaces/exports/takeback-core-registry.js";
import type { Problem } from "../bindings/interfaces/takeback-core-types.js";
import type { Dated } from "./dates.js";
import type * as rules from "./rules.js";

export type { Noted } from "../bindings/interfaces/exports/takeback-core-findings.js";
export type { Evidence, Verdict } from "../bindings/interfaces/exports/takeback-core-judging.js";
export type { Receipt, Scope } from "../bindings/interfaces/exports/takeback-core-ledger.js";
export type { GuardMode } from "../bindings/interfaces/exports/takeback-core-registry.js";
export type { Occurrence, Position } from "../bindings/interfaces/exports/takeback-core-scan.js";
export type { Occasions, Standing } from "../bindings/interfaces/exports/takeback-core-verdicts.js";
export type { Problem, Project } from "../bindings/interfaces/takeback-core-types.js";
export type { Decision, Guard, ToolCall } from "./guard.js";
export type { Log, LogEntry } from "./judge.js";
export type { Deliver, Session } from "./session.js";

export type Withdrawal = Dated<ledger.Withdrawal>;
export type Listing = Dated<ledger.Listing>;
export type Change = Dated<rules.Change>;
export type ChangeList = { changes: Change[]; problems: Problem[] };
export type Judgment = Dated<rules.Judgment>;
export type Hearing = { judgments: Judgment[]; problems: Problem[] };
export type ChangeReport = Dated<rules.ChangeReport>;
export type Overview = { changes: ChangeReport[]; problems: Problem[] };

/** How a rule's situation and action are recognised, such as `{ prevent: ["run:pytest"] }`. */
export type Patterns = Partial<rules.FullPatterns>;

export interface OpenOptions {
  /** The machine tier's folder. The default is `$LISA_STATE_HOME`, or else `~/.lisa`. */
  stateHome?: string;
  /** The time limit for each call into the component, in milliseconds. The default is two minutes. */
  timeLimit?: number;
}

export interface WithdrawOptions extends Partial<Omit<ledger.Draft, "claim" | "commit">> {
  /** What disproved the claim. */
  because: string;
  /** Keeps the row on this machine, out of the work tree and of any remote, as `takeback withdraw --local` does. */
  local?: boolean;
  /** Other phrasings of the claim, as for `takeback withdraw --match`. They are added to `phrasings`. */
  match?: string | string[];
}

export interface ReinstateOptions {
  /** Why the withdrawal was wrong. */
  because: string;
  /** The text of the claim that is meant, when two claims share the id. */
  claim?: string;
}

export interface SessionOptions {
  /** Your harness's name, as `takeback status` shows it. */
  surface?: string;
  /** The subagent's id, for a subagent that shares its parent's session id. */
  subagent?: string;
  /** The session that spawned this one, for a subagent with a session id of its own. */
  parent?: string;
}

export type NoteOptions = Omit<findings.Observation, "signal">;

export interface ApplyOptions extends NoteOptions {
  /** The wording that was added. */
  text?: string;
  /** When it was applied. The default is now. */
  at?: Date;
  patterns?: Patterns;
}

export interface AmendOptions {
  /** Each list that has items replaces the rule's list of that name. `["none"]` empties the rule's list. */
  patterns?: Patterns;
  text?: string;
  location?: string;
  /** When it was applied. */
  at?: Date;
  /** What the rule's guard does with a call that breaks it. */
  guard?: GuardMode;
  /** Set this when the rule was removed, so that it is no longer judged. */
  ended?: boolean;
}
