//! Findings of the kind `stale-copy`: a claim that is known to be wrong, and still stands somewhere.

use super::instructions::excerpt;
use super::trace::{self, Trace};
use crate::base::text;
use crate::base::time::Timestamp;
use crate::base::wit::checkup::{Finding, InstructionFile, StaleCopy};
use crate::base::wit::judging::Evidence;
use crate::withdrawals::ledger::Ledger;

/// A claim with its copies. Each source of wrong claims makes these, and [`StaleClaim::finding`] does the rest.
struct StaleClaim {
    summary: String,
    /// Since when the claim is known to be wrong.
    since: Option<Timestamp>,
    copies: Vec<Evidence>,
    next: String,
}

pub fn findings(files: &[InstructionFile], ledger: &Ledger, copies: &[StaleCopy], traces: &[Trace]) -> Vec<Finding> {
    withdrawn(files, ledger, copies).into_iter().map(|claim| claim.finding(files, traces)).collect()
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
        let correction = match &row.instead {
            Some(instead) => format!("Write {} in its place", text::quote(&excerpt(instead))),
            None => "Correct the text".to_owned(),
        };
        claims.push(StaleClaim {
            summary: format!(
                "A withdrawn claim still stands in {}. It is wrong because {}",
                text::count(own.len(), "place"),
                text::quote(&excerpt(&row.because))
            ),
            since: row.withdrawn_at,
            copies: own.into_iter().map(|copy| cite(files, copy)).collect(),
            next: format!("{correction} or, to keep it as history, name {} on its line.", row.id),
        });
    }
    claims
}

fn cite(files: &[InstructionFile], StaleCopy { file, occurrence }: &StaleCopy) -> Evidence {
    match files.iter().find(|known| known.path == *file) {
        Some(known) => known.cite(occurrence.start.line),
        None => Evidence { file: file.clone(), line: occurrence.start.line, text: excerpt(&occurrence.claim) },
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
