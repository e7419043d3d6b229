//! Whether a check can fail (`proof`), and whether anything runs it (`wiring`, over `systems` and `steps`).

mod proof;
mod steps;
mod systems;
#[cfg(test)]
mod tests;
mod wiring;

pub use proof::assess;
pub use systems::has_ci_or_pre_commit;
pub use wiring::{wanted, wiring};

use crate::activity::event::{CallResult, Dialect, Outcome};
use crate::activity::shell;
use crate::activity::shell::SimpleCommand;
pub use crate::base::wit::checks::{File, Repository};

impl Repository {
    fn file(&self, path: &str) -> Option<&File> {
        self.files.iter().find(|file| file.path == path)
    }
}

/// The simple commands of a line that succeeded. Those whose failure it would not have shown are not `Ok`.
fn commands(line: &str) -> Vec<SimpleCommand> {
    shell::parse(line, Dialect::Posix, &CallResult { outcome: Outcome::Ok, ..CallResult::default() }).commands
}

/// Those of them that do the checking.
fn checking_commands(check: &str) -> Vec<SimpleCommand> {
    let mut commands = commands(check);
    commands.retain(|simple| simple.calls.last().is_some_and(|call| !shell::is_plumbing(call.name())));
    commands
}
