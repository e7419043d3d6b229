/** The component's records as this package gives them, and its methods' options. `wit/` documents each field. */

import type * as findings from "../bindings/interfaces/exports/takeback-core-findings.js";
import type * as judging from "../bindings/interfaces/exports/takeback-core-judging.js";
import type * as ledger from "../bindings/interfaces/exports/takeback-core-ledger.js";
import type * as reporting from "../bindings/interfaces/exports/takeback-core-reporting.js";
import type { Dated } from "./dates.js";

export type { Noted } from "../bindings/interfaces/exports/takeback-core-findings.js";
export type { Evidence, Verdict } from "../bindings/interfaces/exports/takeback-core-judging.js";
export type { Receipt, Scope } from "../bindings/interfaces/exports/takeback-core-ledger.js";
export type { Occurrence, Position } from "../bindings/interfaces/exports/takeback-core-scan.js";
export type { Problem, Project } from "../bindings/interfaces/takeback-core-types.js";
export type { Log, LogEntry } from "./judge.js";
export type { Deliver, Session } from "./session.js";

export type Withdrawal = Dated<ledger.Withdrawal>;
export type Listing = Dated<ledger.Listing>;
export type Change = Dated<findings.Change>;
export type ChangeList = Dated<findings.ChangeList>;
export type Judgment = Dated<judging.Judgment>;
export type Hearing = Dated<judging.Hearing>;
export type Overview = Dated<reporting.Overview>;

/** How a change's situation and action are recognised, such as `{ prevent: ["run:pytest"] }`. */
export type Patterns = Partial<findings.Patterns>;

export interface OpenOptions {
  /** The machine tier's folder. The default is `$LISA_STATE_HOME`, or else `~/.lisa`. */
  stateHome?: string;
  /** For each call into the component, in milliseconds. The default is two minutes. */
  timeLimit?: number;
}

export interface WithdrawOptions extends Partial<Omit<ledger.Draft, "claim" | "commit">> {
  /** What disproved the claim. */
  because: string;
}

export interface ReinstateOptions {
  /** Why the withdrawal was wrong. */
  because: string;
  /** Which claim is meant, when two share the id. */
  claim?: string;
}

export interface SessionOptions {
  /** Your harness's name, as `takeback status` shows it. */
  surface?: string;
  /** Set for a subagent that shares its parent's session id. */
  subagent?: string;
  /** The session that spawned this one, for a subagent with an id of its own. */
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
  /** A list with items replaces the change's, and `["none"]` empties it. */
  patterns?: Patterns;
  text?: string;
  location?: string;
  /** When it was applied. */
  at?: Date;
  /** The change is gone, and is judged no more. */
  ended?: boolean;
}
