//! Whether the guard is on. Each switch is a row in both tiers, so that it reaches other worktrees at once and the team
//! with a commit. The newest row holds.

use serde::{Deserialize, Serialize};

use crate::base::problem::{Error, Problem, Result};
use crate::base::time::{self, Timestamp};
use crate::base::wit::claim_guard::SwitchReceipt;
use crate::base::wit::registry::GuardMode;
use crate::store::jsonl;
use crate::store::platform::{Durability, File, Platform, Tier};
use crate::store::project::{Project, ProjectIdentity};
use crate::store::tiers::declare_union_merge_of;

const FILES: [(Tier, &str); 2] =
    [(Tier::Repository, "CLAIM-GUARD.jsonl"), (Tier::Machine, "takeback/claim-guard.jsonl")];

#[derive(Serialize, Deserialize)]
struct SwitchRow {
    guard: GuardMode,
    at: String,
    /// Set in the machine tier only.
    #[serde(skip_serializing_if = "Option::is_none")]
    project: Option<ProjectIdentity>,
}

/// The guard's mode, and when it was set. It is off if a file cannot be read, since that may hold the row that says so.
pub fn setting(
    platform: &dyn Platform,
    project: &Project,
    problems: &mut Vec<Problem>,
) -> (GuardMode, Option<Timestamp>) {
    let identity = ProjectIdentity::of(project);
    let mut newest = (GuardMode::Off, None);
    for (tier, name) in FILES {
        let file = File::new(platform, tier, name);
        let Ok(text) = file.read_rows().map_err(|error| problems.push(error.into_problem())) else {
            return (GuardMode::Off, None);
        };
        let (lines, damage) = jsonl::parse::<SwitchRow>(&text, &file.label());
        problems.extend(damage);
        for SwitchRow { guard, at, project } in lines.into_iter().map(|line| line.value) {
            let at = time::parse(&at);
            if at >= newest.1 && (tier == Tier::Repository || project.is_some_and(|own| own.is_same(&identity))) {
                newest = (guard, at);
            }
        }
    }
    newest
}

pub fn switch(platform: &dyn Platform, project: &Project, mode: GuardMode) -> Result<SwitchReceipt> {
    let mut problems = Vec::new();
    let (old_mode, since) = setting(platform, project, &mut problems);
    if let Some(unreadable) = problems.into_iter().find(|problem| problem.line.is_none()) {
        return Err(Error::StoreFailed(unreadable.help("the guard is off until the file can be read")));
    }
    let mut receipt = SwitchReceipt { tiers: Vec::new(), warnings: Vec::new() };
    if old_mode == mode {
        return Ok(receipt);
    }
    // The new row has to be the newest, even if the last one came from a clock that is ahead.
    let at = time::format(platform.now().max(since.map_or(0, |since| since + 1)));
    for (tier, name) in FILES {
        let project = (tier == Tier::Machine).then(|| ProjectIdentity::of(project));
        let row = jsonl::line(&SwitchRow { guard: mode, at: at.clone(), project });
        let declared = if tier == Tier::Repository { declare_union_merge_of(platform, &[name]) } else { Ok(()) };
        match declared.and_then(|()| File::new(platform, tier, name).append_lines(&row, Durability::Power)) {
            Ok(()) => receipt.tiers.push(tier),
            Err(error) => receipt.warnings.push(error.into_problem()),
        }
    }
    if receipt.tiers.is_empty() { Err(Error::StoreFailed(receipt.warnings.remove(0))) } else { Ok(receipt) }
}
