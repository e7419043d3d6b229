//! Judges any new sessions, then counts all the stored verdicts for each rule.

use super::judge::Digested;
use super::reading::{Progress, TypedPaths};
use crate::discovery::transcripts::Found;
use crate::failure::{Problem, Result};
use crate::runtime::wit::verdicts::RuleReport;
use crate::runtime::workspace::Workspace;

pub struct Report {
    /// The name of the project's root folder.
    pub project: String,
    pub rules: Vec<RuleReport>,
    pub problems: Vec<Problem>,
    /// Whether some new sessions could not be judged.
    pub is_incomplete: bool,
}

pub fn run(workspace: &Workspace, found: &Found, progress: &dyn Progress) -> Result<Report> {
    let mut digested = Digested::of_project(workspace, found, progress)?;
    let report = digested.judge.report()?;
    let (problems, is_incomplete) = digested.all_problems(report.problems, &TypedPaths::of(found));
    let project = workspace.root().file_name().unwrap_or_default().to_string_lossy().into_owned();
    Ok(Report { project, rules: report.rules, problems, is_incomplete })
}
