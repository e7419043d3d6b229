//! One command line of a transcript, with its commands and its output.

use super::attempt::Attempt;
use super::diagnosis;
use super::mistakes::{FailureEvidence, Quote};
use crate::activity::event::{CallResult, Dialect, Event, Outcome};
use crate::activity::shell::{self, SimpleCommand};
use crate::base::paths;

/// One command line that an agent ran, taken apart.
pub struct CommandLine<'e> {
    pub event: &'e Event,
    pub text: &'e str,
    pub result: &'e CallResult,
    /// The normalised path of the folder in which the line began, as the client recorded it.
    pub cwd: String,
    pub attempts: Vec<Attempt>,
    /// The lines at the start and at the end of the output. Empty when every command is known to have succeeded.
    pub output: Vec<String>,
    pub writes_to_project: bool,
}

impl<'e> CommandLine<'e> {
    pub fn new(event: &'e Event, text: &'e str, dialect: Dialect, result: &'e CallResult) -> Self {
        let commands = shell::parse(text, dialect, result).commands;
        let cwd = paths::normalize(event.cwd.as_deref().unwrap_or_default());
        let attempts: Vec<_> = commands.iter().filter_map(|simple| Attempt::new(simple, &cwd)).collect();
        let has_succeeded = result.outcome == Outcome::Ok && attempts.iter().all(|it| it.outcome == Outcome::Ok);
        let output = if has_succeeded { Vec::new() } else { diagnosis::lines(result) };
        Self { event, text, result, cwd, attempts, output, writes_to_project: commands.iter().any(writes_to_project) }
    }

    pub fn quote(&self) -> Quote {
        Quote::new(self.event.line, self.text)
    }

    /// The evidence that this line failed with `error`, which may be empty.
    pub fn evidence(&self, error: &str) -> FailureEvidence {
        let mut quotes = vec![self.quote()];
        if !error.is_empty() {
            quotes.push(Quote::new(self.result.line.unwrap_or(self.event.line), error));
        }
        FailureEvidence::new(self.event, quotes)
    }
}

fn writes_to_project(simple: &SimpleCommand) -> bool {
    simple.writes.iter().any(|write| !write.path.starts_with("/tmp/") && !write.path.ends_with(".log"))
}
