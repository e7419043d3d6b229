//! Judges any new sessions, then counts all the stored verdicts for each rule.

use super::judge::{self, Judged};
use super::reading::Progress;
use crate::discovery::transcripts::Found;
use crate::failure::{Problem, Result};
use crate::runtime::wit::reporting::ChangeReport;
use crate::runtime::workspace::Workspace;

pub struct Report {
    /// The name of the project's root folder.
    pub project: String,
    pub rules: Vec<ChangeReport>,
    pub problems: Vec<Problem>,
    /// Whether some new sessions could not be judged.
    pub is_incomplete: bool,
}

pub fn run(workspace: &Workspace, found: &Found, progress: &dyn Progress) -> Result<Report> {
    let Judged { mut problems, is_incomplete, .. } = judge::run(workspace, found, progress)?;
    let mut overview = workspace.instance()?.report(&workspace.project)?;
    overview.problems.retain(|problem| !problems.contains(problem));
    problems.extend(overview.problems);
    let project = workspace.root().file_name().unwrap_or_default().to_string_lossy().into_owned();
    Ok(Report { project, rules: overview.changes, problems, is_incomplete })
}
