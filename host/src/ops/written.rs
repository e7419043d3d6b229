//! Where a new row was stored, and what it means when a tier could not take it.

use crate::failure::Problem;
use crate::runtime::wit::findings::Noted;
use crate::runtime::wit::ledger::Receipt;
use crate::runtime::wit::store::Tier;

/// The part that a ledger's [`Receipt`] and the registry's [`Noted`] have in common.
pub struct Written<'a> {
    tiers: &'a [Tier],
    /// Whether the row waits in the outbox for a hook to carry it to the machine tier.
    queued: bool,
    warnings: &'a [Problem],
}

impl Receipt {
    pub fn written(&self) -> Written<'_> {
        Written { tiers: &self.tiers, queued: self.queued, warnings: &self.warnings }
    }
}

impl Noted {
    pub fn written(&self) -> Written<'_> {
        Written { tiers: &self.tiers, queued: self.queued, warnings: &self.warnings }
    }
}

impl Written<'_> {
    pub fn tier_names(&self) -> Vec<&'static str> {
        self.tiers.iter().map(|tier| tier.name()).collect()
    }

    /// The component's warnings. One about a tier that could not be written gains a hint that says where the row is.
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

    /// Whether a tier could not be written, and the outbox will not make up for it.
    pub fn is_incomplete(&self) -> bool {
        !self.queued && self.warnings.iter().any(Problem::is_store_failure)
    }
}
