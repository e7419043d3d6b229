//! The status that a client reports for a call, and how it updates the call's [`CallResult`].

use crate::activity::event::{CallResult, CommandEnd, Outcome, Progress, Stop};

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
    /// The call was stopped before it began.
    NotRun(Stop),
    /// The person interrupted the call, which is known to have got this far.
    Interrupted(Progress),
}

impl Status {
    pub const OK: Self = Self::Outcome(Outcome::Ok);
    pub const FAILED: Self = Self::Outcome(Outcome::Failed);
    pub const BLOCKED: Self = Self::NotRun(Stop::Blocked);
    pub const REJECTED: Self = Self::NotRun(Stop::Rejected);
    pub const CANCELLED: Self = Self::NotRun(Stop::Cancelled);
    pub const UNKNOWN: Self = Self::Outcome(Outcome::Unknown);

    pub fn from_exit_code(exit_code: Option<i32>) -> Self {
        exit_code.map_or(Self::UNKNOWN, Self::Exit)
    }

    /// What this report says of a command whose tool succeeds whatever the command's exit code is. An error of such a
    /// tool does not show whether the command began.
    pub fn without_exit_code(self) -> Self {
        match self {
            Self::Exit(0) | Self::OK => Self::Unfinished(Progress::Ended),
            Self::FAILED => Self::Unfinished(Progress::Requested),
            other => other,
        }
    }

    /// Updates `result` with this report. `now` is the place in the transcript where the report stands.
    pub fn apply(self, result: &mut CallResult, now: CommandEnd) {
        /// The exit codes of a command that was cut off by a time limit or a signal.
        const INTERRUPTED_CODES: [i32; 6] = [124, 130, 137, 143, 144, -1];
        let was_running = result.progress == Progress::Started;
        result.progress = match self {
            Self::UNKNOWN if was_running => return,
            Self::Unfinished(progress) | Self::Interrupted(progress) => progress,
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
            Self::NotRun(stop) => (result.outcome, result.stop) = (Outcome::NotRun, Some(stop)),
            Self::Interrupted(_) => result.stop = Some(Stop::Interrupted),
            Self::Outcome(outcome) => result.outcome = outcome,
        }
    }
}

/// The status for the first of `refusals` whose text `error` starts with.
pub fn refusal(error: &str, refusals: &[(Status, &[&str])]) -> Option<Status> {
    let (status, _) = refusals.iter().find(|(_, starts)| starts.iter().any(|start| error.starts_with(start)))?;
    Some(*status)
}
