//! Answers two questions about a check, which is a command line such as `ruff check .` that should reject bad code.
//!
//! **Can it fail?** The embedder runs it on clean code, on a known violation and on clean code again. [`assess`] reads
//! the three results.
//!
//! **Does anything run it?** [`wiring()`] searches a [`Repository`], which is a list of paths plus the text of the
//! files that [`wanted`] asked for. `systems` knows the files that configure CI, pre-commit tools and agent hooks.
//! `command_lines` and `yaml` extract each [`CommandLine`] from such a file. The search follows those lines through
//! scripts and task files until it meets the check.

mod command_lines;
mod proof;
mod script;
mod systems;
#[cfg(test)]
mod tests;
mod wiring;
mod yaml;

pub use proof::assess;
pub use systems::has_ci_or_pre_commit;
pub use wiring::{wanted, wiring};

use crate::activity::event::{CallResult, Dialect, Outcome};
use crate::activity::shell;
use crate::activity::shell::SimpleCommand;
pub use crate::base::wit::checks::{File, Repository};

/// A line of shell that a settings file, task file or script runs.
struct CommandLine {
    /// Where it is in its file, counted from 1.
    line: u32,
    command: String,
    /// Whether the file says to carry on when the command fails, as `continue-on-error: true` does.
    may_fail: bool,
}

impl Repository {
    fn file(&self, path: &str) -> Option<&File> {
        self.files.iter().find(|file| file.path == path)
    }
}

/// Splits a line of shell into its simple commands, supposing that the line as a whole succeeded.
///
/// A command's outcome is then `Ok` only if its failure would have failed the line. In `a || true`, that of `a` is not.
fn commands(line: &str) -> Vec<SimpleCommand> {
    shell::parse(line, Dialect::Posix, &CallResult { outcome: Outcome::Ok, ..CallResult::default() }).commands
}

/// The commands of `check` that do the checking, leaving out helpers such as `cd` and `echo`.
fn checking_commands(check: &str) -> Vec<SimpleCommand> {
    let mut commands = commands(check);
    commands.retain(|simple| simple.calls.last().is_some_and(|call| !shell::is_plumbing(call.name())));
    commands
}
