//! The commits that changed instruction files, each with the texts before and after it.

use std::path::Path;

use super::log::{Commit, FileChange, FileLog};
use super::texts::Texts;
use super::versions::instruction_paths;
use crate::discovery::instructions::{self, without_own_rule};
use crate::failure::Result;
use crate::runtime::wit::suggestions::{RevisedFile, Revision};
use crate::runtime::workspace::Workspace;

/// How many of the latest such commits are read, so that a very long history takes no longer than this one.
const COMMIT_LIMIT: usize = 1000;

/// Passes each commit that `is_wanted` and that changed the text of an instruction file to `take`, oldest first.
pub fn for_each_revision(
    workspace: &Workspace,
    log: &FileLog,
    texts: &Texts,
    is_wanted: impl Fn(&str) -> bool,
    mut take: impl FnMut(&Revision) -> Result<()>,
) -> Result<()> {
    let paths = instruction_paths(workspace, log, texts)?;
    let holds_instructions =
        |path: &str| paths.contains(path) && is_prose(path) && !instructions::is_own_rule(Path::new(path));
    let is_edit =
        |change: &FileChange| holds_instructions(&change.path) && change.before.is_some() && change.after.is_some();
    let commits: Vec<_> =
        log.commits.iter().filter(|commit| is_wanted(&commit.id) && commit.changes.iter().any(is_edit)).collect();

    for Commit { id, time, changes } in &commits[commits.len().saturating_sub(COMMIT_LIMIT)..] {
        let mut files = Vec::new();
        for FileChange { path, before, after } in changes.iter().filter(|change| is_prose(&change.path)) {
            let read = |blob: &String| texts.read_blob(path, blob).map(|text| without_own_rule(&text));
            files.push(RevisedFile {
                path: path.clone(),
                before: before.as_ref().map(read).transpose()?.unwrap_or_default(),
                after: after.as_ref().map(read).transpose()?,
                holds_instructions: holds_instructions(path),
            });
        }
        take(&Revision { commit: id.clone(), time: *time, files })?;
    }
    Ok(())
}

/// Whether the logged file at `path` is text for people or agents, rather than settings or tasks.
fn is_prose(path: &str) -> bool {
    FileLog::is_for_instructions(path) && !path.ends_with(".json") && !path.ends_with(".toml")
}
