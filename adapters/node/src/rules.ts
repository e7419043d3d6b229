/** Converts rules, judgments and reports between the component's records and this package's, which say "change". */

import type { Patterns as ReleasedPatterns } from "../bindings/interfaces/exports/takeback-core-findings.js";
import type { FlaggedPattern, Rule } from "../bindings/interfaces/exports/takeback-core-registry.js";
import type * as verdicts from "../bindings/interfaces/exports/takeback-core-verdicts.js";
import { list } from "./options.js";

/** A rule's patterns, with a list under every flag. */
export interface FullPatterns extends ReleasedPatterns {
  /** The rule is not broken in a session where this matches anywhere. */
  unless: string[];
  /** The situation arises only once this has matched. */
  if: string[];
}

export interface Change extends Omit<Rule, "patterns"> {
  patterns: FullPatterns;
}

export interface Judgment extends Omit<verdicts.RuleJudgment, "rule"> {
  /** The rule's id. */
  change: string;
}

export interface ChangeReport extends Omit<
  verdicts.RuleReport,
  "rule" | "occasionsBefore" | "occasionsAfter" | "unknown"
> {
  change: Change;
  occasions: { before: verdicts.Occasions; after: verdicts.Occasions };
  /** How many sessions are in no tally because they are `unknown`. */
  unknown: number;
  /** Why they are, the most common reason first. */
  unknownReasons: verdicts.UnknownSessions[];
}

const FLAGS = ["when", "prevent", "allow", "require", "since", "then", "waste", "consult", "unless", "if"] as const;

/** `patterns` as the component takes them. An unknown key is an error, since ignoring it would change verdicts. */
export function flagged(patterns: Partial<FullPatterns> = {}): FlaggedPattern[] {
  const unknown = Object.keys(patterns).find((key) => !FLAGS.some((flag) => flag === key));
  if (unknown !== undefined) throw new TypeError(`${unknown} is not one of ${FLAGS.join(", ")}`);
  return FLAGS.flatMap((flag) => list(flag, patterns[flag]).map((pattern) => ({ flag, pattern })));
}

export function toChange(rule: Rule): Change {
  const patterns = {} as FullPatterns;
  for (const flag of FLAGS) {
    patterns[flag] = rule.patterns.filter((each) => each.flag === flag).map((each) => each.pattern);
  }
  return { ...rule, patterns };
}

export function toJudgment({ rule, ...rest }: verdicts.RuleJudgment): Judgment {
  return { change: rule, ...rest };
}

export function toChangeReport(report: verdicts.RuleReport): ChangeReport {
  const { rule, occasionsBefore, occasionsAfter, unknown, ...rest } = report;
  return {
    change: toChange(rule),
    ...rest,
    occasions: { before: occasionsBefore, after: occasionsAfter },
    unknown: unknown.reduce((sum, group) => sum + group.sessions, 0),
    unknownReasons: unknown,
  };
}
