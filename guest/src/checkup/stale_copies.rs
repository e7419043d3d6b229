//! Findings of the kind `stale-copy`: a claim that is known to be wrong, and still stands somewhere.

use super::instructions::excerpt;
use super::trace::{self, Trace};
use crate::base::text;
use crate::base::time::{self, Timestamp};
use crate::base::wit::checkup::{Finding, InstructionFile, StaleCopy};
use crate::base::wit::judging::Evidence;
use crate::base::wit::suggestions::Suggestion;
use crate::withdrawals::ledger::Ledger;

/// A claim with its copies. Each source of wrong claims makes these, and [`StaleClaim::finding`] does the rest.
struct StaleClaim {
    summary: String,
    /// Since when the claim is known to be wrong.
    since: Option<Timestamp>,
    copies: Vec<Evidence>,
    next: String,
}

pub fn findings(
    files: &[InstructionFile],
    ledger: &Ledger,
    copies: &[StaleCopy],
    suggestions: &[Suggestion],
    traces: &[Trace],
) -> Vec<Finding> {
    let firm = suggestions.iter().filter(|suggestion| suggestion.is_firm);
    let claims = withdrawn(files, ledger, copies).into_iter().chain(firm.map(|it| corrected(files, it)));
    claims.map(|claim| claim.finding(files, traces)).collect()
}

/// A statement that a commit corrected in one file only.
fn corrected(files: &[InstructionFile], suggestion: &Suggestion) -> StaleClaim {
    let Suggestion { claim, instead, file, commit, time, copies, .. } = suggestion;
    StaleClaim {
        summary: format!(
            "Commit {commit:.8} corrected a statement in {file} on {}, and the old one still stands in {}",
            time::format_day(*time),
            text::count(copies.len(), "place")
        ),
        since: Some(*time),
        copies: copies.iter().map(|copy| cite(files, &copy.file, copy.line, claim)).collect(),
        next: format!(
            "{}. To tell running agents too, first run `takeback suggest` and accept it there.",
            correction(instead.as_deref())
        ),
    }
}

/// The withdrawn claims that have copies, newest first.
fn withdrawn(files: &[InstructionFile], ledger: &Ledger, copies: &[StaleCopy]) -> Vec<StaleClaim> {
    let mut claims = Vec::new();
    let mut copies: Vec<_> = copies.iter().collect();
    for row in ledger.in_force().rev().map(|entry| &entry.row) {
        let own: Vec<_> = copies.extract_if(.., |copy| copy.occurrence.id == row.id).collect();
        if own.is_empty() {
            continue;
        }
        let correction = correction(row.instead.as_deref());
        let cite_copy = |copy: &StaleCopy| cite(files, &copy.file, copy.occurrence.start.line, &copy.occurrence.claim);
        claims.push(StaleClaim {
            summary: format!(
                "A withdrawn claim still stands in {}. It is wrong because {}",
                text::count(own.len(), "place"),
                text::quote(&excerpt(&row.because))
            ),
            since: row.withdrawn_at,
            copies: own.into_iter().map(cite_copy).collect(),
            next: format!("{correction} or, to keep it as history, name {} on its line.", row.id),
        });
    }
    claims
}

fn correction(instead: Option<&str>) -> String {
    match instead {
        Some(instead) => format!("Write {} in its place", text::quote(&excerpt(instead))),
        None => "Correct the text".to_owned(),
    }
}

fn cite(files: &[InstructionFile], file: &str, line: u32, claim: &str) -> Evidence {
    match files.iter().find(|known| known.path == file) {
        Some(known) => known.cite(line),
        None => Evidence { file: file.to_owned(), line, text: excerpt(claim) },
    }
}

impl StaleClaim {
    /// The affected sessions are those that began later, in a client that loads a file with a copy.
    fn finding(self, files: &[InstructionFile], traces: &[Trace]) -> Finding {
        let holders: Vec<_> =
            files.iter().filter(|file| self.copies.iter().any(|copy| copy.file == file.path)).collect();
        let affected = traces.iter().filter(|trace| {
            self.since.is_some_and(|since| trace.began >= since)
                && holders.iter().any(|file| file.is_loaded_by(&trace.client))
        });
        Finding {
            kind: "stale-copy".to_owned(),
            summary: self.summary,
            sessions: trace::count_sessions(affected),
            lines: self.copies,
            evidence: Vec::new(),
            next: self.next,
        }
    }
}
