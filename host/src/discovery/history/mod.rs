//! The past of the project's instruction files and task files, read from git.
//!
//! - A [`FileLog`] lists the versions of those files. It costs one `git log`, whose output is kept until HEAD moves.
//! - [`Texts`] reads the versions that are needed, all through one `git cat-file`.
//! - A [`Snapshot`](snapshot::Snapshot) shows the files as they were at one time, so that a client's table of what it
//!   loads can be applied to the past. [`loads`] does that for every client.
//! - [`instruction_versions`] and [`task_versions`] give whole texts with their times.
//! - [`for_each_revision`] gives the texts before and after each commit.

mod loads;
mod log;
mod revisions;
mod snapshot;
mod texts;
mod versions;

pub use loads::loads;
pub use log::FileLog;
pub use revisions::for_each_revision;
pub use texts::Texts;
pub use versions::{instruction_versions, task_versions};

use crate::failure::{Failure, Problem};

/// The code of the problem that git could not give the history.
pub const UNREAD: &str = "history-unread";

/// The failure for a git command that did not give the history.
fn unread(cause: impl std::fmt::Display) -> Failure {
    let problem = Problem::new(UNREAD, format!("git cannot give the project's history: {cause}"));
    Failure::failed(problem.help("check that `git log -p` works here"))
}
