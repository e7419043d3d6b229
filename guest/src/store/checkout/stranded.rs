//! Finds the rows that were meant for the repository, and went with a checkout that was discarded.
//!
//! The machine tier still has such a row, so this machine hears it. But no commit will ever take it to the team.

use std::collections::{BTreeSet, HashSet};

use serde::Deserialize;

use super::guards::TIER_FOLDER;
use super::{Decision, Facts};
use crate::base::problem::Result;
use crate::base::wit::checkouts::{Probe, Question};
use crate::store::jsonl;
use crate::store::platform::Platform;
use crate::store::project::Project;
use crate::store::raw_row::RawRow;
use crate::store::tiers::{LogKind, Route};

/// A row that another checkout of this repository wrote, and that this checkout lacks.
pub struct AbsentRow {
    pub log: LogKind,
    pub id: String,
    pub row: RawRow,
    /// The roots of the checkouts that wrote it.
    pub checkouts: Vec<String>,
}

impl AbsentRow {
    /// Writes the row to this checkout's repository tier, and returns its id.
    pub fn restore(self, platform: &dyn Platform, project: &Project) -> Result<String> {
        self.log.write(platform, project, &self.row, Route::REPOSITORY)?;
        Ok(self.id)
    }
}

/// Keeps those of `rows` that none of their checkouts still holds, and that no branch has committed, either there or
/// in the repository at `root`.
pub fn select(facts: Facts<'_>, root: &str, mut rows: Vec<AbsentRow>) -> Decision<Vec<AbsentRow>> {
    // Look for `.git`, since a build or an editor may keep or recreate the folder of a worktree that was removed.
    let is_there = |checkout: &str| Question::about(Probe::RealPath, &format!("{checkout}/.git"));
    let checkouts: BTreeSet<_> = rows.iter().flat_map(|row| row.checkouts.clone()).collect();
    facts.ask_together(checkouts.iter().map(|checkout| is_there(checkout)))?;
    let mut repositories = vec![root];
    for checkout in &checkouts {
        // The path may have been used again, for a checkout that never had the row.
        if facts.answer(is_there(checkout))?.succeeded {
            let logs = squeezed(logs_of(facts, checkout)?);
            rows.retain(|row| !logs.contains(&squeezed(&format!("id\":{}", serde_json::json!(row.id)))));
            repositories.push(checkout);
        }
    }
    for repository in repositories {
        if rows.iter().any(|row| repository == root || row.checkouts.iter().any(|own| own == repository)) {
            let committed = committed_ids(facts, repository)?;
            rows.retain(|row| !committed.contains(&row.id));
        }
    }
    Ok(rows)
}

/// The text of all logs and row files in the repository tier of `checkout`, whether or not git tracks them.
fn logs_of<'a>(facts: Facts<'a>, checkout: &str) -> Decision<&'a str> {
    let print_all = ["grep", "--no-index", "--text", "--no-color", "-h", "-e", "", "--", "*.jsonl"];
    Ok(&facts.answer(Question::git(&format!("{checkout}/{TIER_FOLDER}"), &print_all))?.text)
}

/// `text` without the white space that a formatter adds, and the zero bytes that UTF-16 adds.
fn squeezed(text: &str) -> String {
    text.replace(|letter: char| letter.is_whitespace() || letter == '\0', "")
}

/// The id of each row that any branch has ever held. A row that a later commit deleted was not lost by accident.
fn committed_ids(facts: Facts<'_>, root: &str) -> Decision<HashSet<String>> {
    #[derive(Deserialize)]
    struct RowId {
        #[serde(alias = "obs_id")]
        id: String,
    }
    let patches = ["log", "-U0", "--format=", "--text", "--no-color", "--no-ext-diff", "--no-textconv"];
    let commits = ["--full-history", "--branches", "--remotes", "--", TIER_FOLDER];
    let printed = &facts.answer(Question::git(root, &[&patches[..], &commits].concat()))?.text;
    let added = printed.lines().filter_map(|line| jsonl::object::<RowId>(line.strip_prefix('+')?).ok());
    Ok(added.map(|(_, row)| row.id).collect())
}
