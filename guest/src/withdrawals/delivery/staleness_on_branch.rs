//! Queues a notice when an instruction file has changed on the default branch, and a session's checkout lacks the change.

use std::collections::HashSet;

use super::launch_snapshot::nonblank_lines;
use super::mark::Mark;
use super::mark_record::{ContextAge, MarkRecord};
use super::open_mark::OpenMark;
use super::staleness_notice::{self, ChangedLines};
use crate::base::problem::Result;
use crate::base::wit::sessions::{BranchChange, Caller};
use crate::store::platform::Platform;

pub fn report_branch_changes(
    platform: &dyn Platform,
    caller: &Caller,
    branch: &str,
    changes: &[BranchChange],
) -> Result<()> {
    let mut open = OpenMark::open_or_create(platform, caller, ContextAge::Assumed)?;
    for change in changes {
        if let Some(text) = news(&open.mark, branch, change) {
            open.append(&MarkRecord::StalenessNoticeQueued { text })?;
        }
    }
    Ok(())
}

/// Words the part of `change` that the checkout lacks and that no earlier notice has shown, if there is any.
fn news(mark: &Mark, branch: &str, change: &BranchChange) -> Option<String> {
    let opening = staleness_notice::branch_opening(&change.name);
    let version = staleness_notice::branch_version(change.blob.as_deref());
    let earlier: Vec<_> = mark.staleness_texts().filter(|text| text.starts_with(&opening)).collect();
    let was_told = |part: &str| earlier.iter().any(|text| text.contains(part));
    // One notice serves for one version of the file, even if it had no room for every line.
    if was_told(&version) {
        return None;
    }
    let (removed, added) = lacking_lines(change);
    let mut lines = ChangedLines::new(&removed, &added);
    lines.retain(|entry| !was_told(entry));
    if lines.is_empty() { None } else { Some(staleness_notice::branch_change(&opening, branch, &version, &lines)) }
}

/// The lines that the branch removed and the checkout still has, and those that it added and the checkout does not have.
/// Lines are compared, and not commits, because a squash or a cherry-pick brings a change without its commit.
fn lacking_lines(change: &BranchChange) -> (Vec<&str>, Vec<&str>) {
    let [before, after, own] =
        [&change.before, &change.after, &change.in_checkout].map(|text| nonblank_lines(text).collect::<HashSet<_>>());
    let removed = nonblank_lines(&change.before).filter(|line| !after.contains(line) && own.contains(line));
    let added = nonblank_lines(&change.after).filter(|line| !before.contains(line) && !own.contains(line));
    (removed.collect(), added.collect())
}
