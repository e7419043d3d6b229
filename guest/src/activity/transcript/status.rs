//! What a client reports of a call, and what that makes known of it.

use crate::activity::event::{CallResult, CommandEnd, Outcome, Progress};

/// How a call went.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Status {
    Exit(i32),
    Is(Outcome),
    /// A command's exit with 1, which its client takes for no failure.
    Tolerated,
    /// It has not come to its end, so its outcome is unknown.
    Stopped(Progress),
}

impl Status {
    pub const OK: Self = Self::Is(Outcome::Ok);
    pub const FAILED: Self = Self::Is(Outcome::Failed);
    pub const NOT_RUN: Self = Self::Is(Outcome::NotRun);
    pub const UNKNOWN: Self = Self::Is(Outcome::Unknown);

    pub fn of(exit_code: Option<i32>) -> Self {
        exit_code.map_or(Self::UNKNOWN, Self::Exit)
    }

    pub fn apply(self, result: &mut CallResult, now: CommandEnd) {
        /// From a time limit, or from the signals that stop a shell.
        const STOPPED: [i32; 6] = [124, 130, 137, 143, 144, -1];
        let was_running = result.progress == Progress::Started;
        result.progress = match self {
            Self::UNKNOWN if was_running => return,
            Self::Stopped(progress) => progress,
            Self::Exit(code) if STOPPED.contains(&code) => Progress::Started,
            _ => Progress::Ended,
        };
        result.ended = result.ended.or(was_running.then_some(now));
        match self {
            Self::Exit(0) => (result.outcome, result.exit_code) = (Outcome::Ok, Some(0)),
            Self::Exit(code) => (result.outcome, result.exit_code) = (Outcome::Failed, Some(code)),
            Self::Tolerated => (result.outcome, result.exit_code) = (Outcome::Ok, Some(1)),
            Self::UNKNOWN | Self::Stopped(_) => {}
            Self::Is(outcome) => result.outcome = outcome,
        }
    }
}
