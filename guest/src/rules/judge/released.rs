//! Converts between the judge's types and those of `wit/judging.wit`.

use super::request::{Backtest, JudgeRequest, JudgeResult, Judgment};
use crate::base::wit::judging as released;

impl From<released::Docket> for JudgeRequest {
    fn from(released::Docket { project, worktrees, changes }: released::Docket) -> Self {
        let mut request = Self::new(project, changes.into_iter().map(Into::into).collect());
        request.worktrees = worktrees;
        request
    }
}

impl From<Judgment> for released::Judgment {
    fn from(judgment: Judgment) -> Self {
        let Judgment { session, rule, verdict, loaded, consulted, period, time, evidence, next, given, .. } = judgment;
        Self { session, change: rule, verdict, loaded, consulted, period, time, evidence, next, given }
    }
}

impl From<JudgeResult> for released::Hearing {
    fn from(JudgeResult { judgments, problems }: JudgeResult) -> Self {
        Self { judgments: judgments.into_iter().map(Into::into).collect(), problems }
    }
}

impl From<Backtest> for released::Trial {
    fn from(Backtest { rule, sessions, met, recurred, unknown, evidence, warnings, .. }: Backtest) -> Self {
        Self { change: rule, sessions, met, recurred, unknown, evidence, warnings }
    }
}
