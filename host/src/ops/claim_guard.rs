//! Switches the guard against withdrawn claims on or off.

use super::guard_hooks::{self, GuardHooks};
use crate::failure::{Problem, Result};
use crate::runtime::wit::registry::GuardMode;
use crate::runtime::wit::store::Tier;
use crate::runtime::workspace::Workspace;
use crate::sys::environment::Environment;

/// What `guard` takes and shows in place of a rule's id.
pub const NAME: &str = "withdrawals";

pub struct Switched {
    pub mode: GuardMode,
    pub is_dry_run: bool,
    /// The tiers that were written. Empty in a dry run, and when the guard was already as asked.
    pub tiers: Vec<Tier>,
    /// The clients' hooks for guards. `None` in a dry run, and when the guard is switched off.
    pub hooks: Option<GuardHooks>,
    pub warnings: Vec<Problem>,
}

pub fn switch(environment: &Environment, workspace: &Workspace, mode: GuardMode, is_dry_run: bool) -> Result<Switched> {
    let mut switched = Switched { mode, is_dry_run, tiers: Vec::new(), hooks: None, warnings: Vec::new() };
    if !is_dry_run {
        let receipt = workspace.instance()?.switch_claim_guard(&workspace.project, mode)?;
        (switched.tiers, switched.warnings) = (receipt.tiers, receipt.warnings);
        if mode != GuardMode::Off {
            switched.hooks = guard_hooks::add_or_warn(environment, &mut switched.warnings);
        }
    }
    Ok(switched)
}

impl Switched {
    /// Whether one of the two tiers could not be written.
    pub fn is_incomplete(&self) -> bool {
        self.tiers.len() == 1
    }
}
