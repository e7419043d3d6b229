//! The component's `judge` resource, as a Rust value. Its contract is in `wit/verdicts.wit`.

use wasmtime::component::ResourceAny;

use super::instance::Instance;
use super::wit::GivenVerdict;
use super::wit::guards::GuardReplay;
use super::wit::history::{FileVersion, InstructionHistory};
use super::wit::judging::{Digest, Origin};
use super::wit::registry::Rule;
use super::wit::types::Project;
use super::wit::verdicts::{Backtest, JudgmentList, Report, RuleJudgment};
use crate::failure::Result;

/// The rules to judge, and the facts about their project. Every judge of one run is told the same.
pub struct JudgeRequest {
    pub project: Project,
    pub rules: Vec<Rule>,
    pub worktrees: Vec<String>,
    pub history: HistoryFacts,
    pub is_for_replay: bool,
}

/// The past of the project's files. Only a judge that reads transcripts needs it.
#[derive(Default)]
pub struct HistoryFacts {
    pub task_files: Vec<FileVersion>,
    pub instructions: Option<InstructionHistory>,
}

/// A judge, with the instance that it lives in.
pub struct Judge {
    pub(super) instance: Instance,
    pub(super) handle: ResourceAny,
}

impl Judge {
    pub fn open(mut instance: Instance, request: &JudgeRequest) -> Result<Self> {
        let handle = instance.call(|guest, store| {
            let judge = guest.takeback_core_verdicts().judge();
            let handle = judge.call_constructor(&mut *store, &request.project, &request.rules)?;
            judge.call_add_worktrees(&mut *store, handle, &request.worktrees)?;
            judge.call_set_task_files(&mut *store, handle, &request.history.task_files)?;
            if let Some(instructions) = &request.history.instructions {
                judge.call_set_instruction_history(&mut *store, handle, instructions)?;
            }
            if request.is_for_replay {
                judge.call_prepare_replay(&mut *store, handle)?;
            }
            Ok(handle)
        })?;
        Ok(Self { instance, handle })
    }

    /// Loads the stored digests, and says for each transcript whether it has one.
    pub fn recall(&mut self, origins: &[Origin]) -> Result<Vec<bool>> {
        self.instance
            .call(|guest, store| guest.takeback_core_verdicts().judge().call_recall(store, self.handle, origins))
    }

    /// The digest also keeps the text of the lines `cited`, as evidence for a verdict that the user gives.
    pub fn begin_digest(&mut self, origin: &Origin, cited: &[u32]) -> Result<DigestBuilder<'_>> {
        let handle = self.instance.call(|guest, store| {
            guest.takeback_core_verdicts().judge().call_open_scan(store, self.handle, origin, cited)
        })?;
        Ok(DigestBuilder { instance: &mut self.instance, handle })
    }

    pub fn add_digest(&mut self, digest: &Digest) -> Result<()> {
        self.instance
            .call(|guest, store| guest.takeback_core_verdicts().judge().call_add_digest(store, self.handle, digest))
    }

    /// Judges the rules, and stores the verdicts.
    pub fn judge_sessions(&mut self) -> Result<JudgmentList> {
        self.instance
            .try_call(|guest, store| guest.takeback_core_verdicts().judge().call_judge_sessions(store, self.handle))
    }

    /// Tries each rule on the transcripts, and stores nothing. The results are in the order of the rules.
    pub fn backtest(&mut self) -> Result<Vec<Backtest>> {
        self.instance
            .try_call(|guest, store| guest.takeback_core_verdicts().judge().call_backtest_rules(store, self.handle))
    }

    /// Says what each rule's guard would have done, and stores nothing.
    pub fn replay_guards(&mut self) -> Result<Vec<GuardReplay>> {
        self.instance
            .try_call(|guest, store| guest.takeback_core_verdicts().judge().call_replay_guards(store, self.handle))
    }

    /// Judges the rules, stores the verdicts, and adds them up with those stored earlier.
    pub fn report(&mut self) -> Result<Report> {
        self.instance
            .try_call(|guest, store| guest.takeback_core_verdicts().judge().call_report_rules(store, self.handle))
    }

    pub fn give_verdict(&mut self, digest: &Digest, verdict: &GivenVerdict) -> Result<RuleJudgment> {
        self.instance.try_call(|guest, store| {
            guest.takeback_core_verdicts().judge().call_give(store, self.handle, digest, verdict)
        })
    }
}

/// Reduces one transcript to the digest that the judge works on.
pub struct DigestBuilder<'a> {
    instance: &'a mut Instance,
    handle: ResourceAny,
}

impl DigestBuilder<'_> {
    pub fn push(&mut self, piece: &str) -> Result<()> {
        self.instance.call(|guest, store| guest.takeback_core_judging().scan().call_push(store, self.handle, piece))
    }

    pub fn finish(self) -> Result<Digest> {
        self.instance.try_call(|guest, store| guest.takeback_core_judging().scan().call_finish(store, self.handle))
    }
}
