//! Telling the author of a row whom it reaches.

use std::fmt::{self, Write};

use crate::failure::Problem;
use crate::runtime::wit::findings::Noted;
use crate::runtime::wit::ledger::{Receipt, Scope};
use crate::runtime::wit::store::Tier;

/// What became of a row of either kind.
pub struct Kept<'a> {
    tiers: &'a [Tier],
    queued: bool,
    warnings: &'a [Problem],
}

impl Receipt {
    pub fn kept(&self) -> Kept<'_> {
        Kept { tiers: &self.tiers, queued: self.queued, warnings: &self.warnings }
    }
}

impl Noted {
    pub fn kept(&self) -> Kept<'_> {
        Kept { tiers: &self.tiers, queued: self.queued, warnings: &self.warnings }
    }
}

impl Kept<'_> {
    pub fn tiers(&self) -> Vec<&'static str> {
        self.tiers.iter().map(|tier| tier.name()).collect()
    }

    /// Those about a tier that could not be written say what was kept.
    pub fn warnings(&self) -> Vec<Problem> {
        let kept = match (self.tiers, self.queued) {
            ([Tier::Repository], true) => {
                "the row was kept in the repository tier and the outbox, and reaches only this worktree until the next \
                 hook here carries it to the machine tier"
            }
            ([Tier::Repository], false) => {
                "the row was kept in the repository tier only, so other worktrees will not hear it"
            }
            _ => "the row was kept in the machine tier only; once the file is writable, run `takeback check --restore`",
        };
        let explain = |warning: Problem| if warning.is_store_failure() { warning.help(kept) } else { warning };
        self.warnings.iter().cloned().map(explain).collect()
    }

    /// Whether a tier lacks the row, and will go on lacking it.
    pub fn falls_short(&self) -> bool {
        !self.queued && self.warnings.iter().any(Problem::is_store_failure)
    }
}

pub fn write_reach(text: &mut String, receipt: &Receipt) -> fmt::Result {
    if receipt.tiers.contains(&Tier::Machine) {
        let everywhere = matches!(receipt.scope, Scope::Everywhere | Scope::LocalEverywhere);
        let projects = if everywhere { "every project" } else { "this project" };
        writeln!(text, "  reaches running sessions of {projects} on this machine, at their next tool result")?;
    } else {
        writeln!(text, "  reaches running sessions in this worktree only, so far")?;
    }
    if receipt.tiers.contains(&Tier::Repository) {
        writeln!(text, "  reaches every future reader, once .lisa/ is committed")?;
    }
    Ok(())
}
