//! Queues a notice when an instruction file has changed on the default branch, and a session's checkout lacks the change.
//! Another takes it back if the branch undoes the change.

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
        for word in [reversal, news] {
            if let Some(text) = word(&Told::of(&open.mark, &change.name), branch, change) {
                open.append(&MarkRecord::StalenessNoticeQueued { text })?;
            }
        }
    }
    Ok(())
}

/// What a session has been told of one file on the branch.
struct Told<'m> {
    opening: String,
    /// The notices since the last reversal.
    recent: Vec<&'m str>,
    standing: Vec<&'m str>,
    /// A mark queues no text twice, so the notices that follow a reversal are numbered.
    ordinal: String,
}

impl<'m> Told<'m> {
    fn of(mark: &'m Mark, file: &str) -> Self {
        let opening = staleness_notice::branch_opening(file);
        let all: Vec<_> = mark.staleness_texts().filter(|text| text.starts_with(&opening)).collect();
        let recent = all.rsplit(|text| text.contains(staleness_notice::REVERSAL)).next().unwrap_or_default().to_vec();
        let ordinal = if recent.len() < all.len() {
            format!(" This is notice {} about it.", all.len() + 1)
        } else {
            String::new()
        };
        Self { opening, recent, standing: staleness_notice::standing_entries(&all), ordinal }
    }
}

/// Words the changes that the session was told of and that the branch has undone, if there are any.
fn reversal(told: &Told<'_>, branch: &str, change: &BranchChange) -> Option<String> {
    if told.standing.is_empty() {
        return None;
    }
    let lines = ChangedLines::undone(&told.standing, &change.after, &change.in_checkout);
    (!lines.is_empty()).then(|| staleness_notice::branch_reversal(&told.opening, branch, &told.ordinal, &lines))
}

/// Words the part of `change` that the checkout lacks and that no earlier notice has shown, if there is any.
fn news(told: &Told<'_>, branch: &str, change: &BranchChange) -> Option<String> {
    let version = staleness_notice::branch_version(change.blob.as_deref());
    // One notice serves for one version of the file, even if it had no room for every line.
    if change.before == change.after || told.recent.iter().any(|text| text.contains(&version)) {
        return None;
    }
    let (removed, added) = lacking_lines(change);
    let mut lines = ChangedLines::new(&removed, &added);
    lines.retain(|entry| !told.standing.contains(&entry.trim_start()));
    let version = version + &told.ordinal;
    (!lines.is_empty()).then(|| staleness_notice::branch_change(&told.opening, branch, &version, &lines))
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
