//! The status that a client reports for a call, and how it updates the call's [`CallResult`].

use crate::activity::event::{CallResult, CommandEnd, Outcome, Progress};

/// One report about a call. A background command can get several.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Status {
    /// A command exited with this code.
    Exit(i32),
    /// The client gave an outcome, and no exit code.
    Outcome(Outcome),
    /// A command exited with 1, and the client does not count that as a failure, as when `grep` finds nothing.
    Tolerated,
    /// The call got only this far, so its outcome is unknown.
    Unfinished(Progress),
}

impl Status {
    pub const OK: Self = Self::Outcome(Outcome::Ok);
    pub const FAILED: Self = Self::Outcome(Outcome::Failed);
    pub const NOT_RUN: Self = Self::Outcome(Outcome::NotRun);
    pub const UNKNOWN: Self = Self::Outcome(Outcome::Unknown);

    pub fn from_exit_code(exit_code: Option<i32>) -> Self {
        exit_code.map_or(Self::UNKNOWN, Self::Exit)
    }

    /// Updates `result` with this report. `now` is the place in the transcript where the report stands.
    pub fn apply(self, result: &mut CallResult, now: CommandEnd) {
        /// The exit codes of a command that was cut off by a time limit or a signal.
        const INTERRUPTED_CODES: [i32; 6] = [124, 130, 137, 143, 144, -1];
        let was_running = result.progress == Progress::Started;
        result.progress = match self {
            Self::UNKNOWN if was_running => return,
            Self::Unfinished(progress) => progress,
            Self::Exit(code) if INTERRUPTED_CODES.contains(&code) => Progress::Started,
            _ => Progress::Ended,
        };
        if was_running && result.ended.is_none() {
            result.ended = Some(now);
        }
        match self {
            Self::Exit(0) => (result.outcome, result.exit_code) = (Outcome::Ok, Some(0)),
            Self::Exit(code) => (result.outcome, result.exit_code) = (Outcome::Failed, Some(code)),
            Self::Tolerated => (result.outcome, result.exit_code) = (Outcome::Ok, Some(1)),
            Self::UNKNOWN | Self::Unfinished(_) => {}
            Self::Outcome(outcome) => result.outcome = outcome,
        }
    }
}
