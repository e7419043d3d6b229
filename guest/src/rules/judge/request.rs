//! What callers ask of the judge and get back, with the records of the WIT under the names that this crate uses.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use xxhash_rust::xxh3::Xxh3Default;

use super::presumption::Presumptions;
use crate::activity::tasks::TaskTimeline;
use crate::base::wit::history::{FileVersion, InstructionHistory};
pub use crate::base::wit::judging::{
    Digest as EncodedDigest, Log as HarnessLog, Origin as TranscriptInfo, Ruling as GivenVerdict,
};
pub use crate::base::wit::verdicts::{Backtest, JudgmentList as JudgeResult, Occasions, RuleJudgment as Judgment};
use crate::rules::evaluate::Counts;
use crate::rules::registry::Rule;
use crate::store::project::Project;

impl From<Counts> for Occasions {
    fn from(Counts { met, recurred, .. }: Counts) -> Self {
        Self { met, recurred }
    }
}

/// The rules to judge, and the facts about their project that the caller has supplied.
pub struct JudgeRequest {
    pub project: Project,
    pub rules: Vec<Rule>,
    /// The roots of the project's worktrees.
    pub worktrees: Vec<String>,
    /// Whether digests also keep the hits that each call had before it ran, which a replay of guards needs.
    pub is_for_replay: bool,
    pub(super) tasks: Rc<TaskTimeline>,
    pub(super) presumptions: Rc<Presumptions>,
}

impl JudgeRequest {
    pub fn new(project: Project, rules: Vec<Rule>) -> Self {
        Self {
            project,
            rules,
            worktrees: Vec::new(),
            is_for_replay: false,
            tasks: Rc::default(),
            presumptions: Rc::default(),
        }
    }

    pub fn set_task_files(&mut self, versions: Vec<FileVersion>) {
        self.tasks = Rc::new(TaskTimeline::new(versions));
    }

    pub fn set_instruction_history(&mut self, history: InstructionHistory) {
        self.presumptions = Rc::new(Presumptions::new(history));
    }

    /// The rules that have not ended. Only these are judged.
    pub fn active_rules(&self) -> impl Iterator<Item = &Rule> {
        self.rules.iter().filter(|rule| !rule.ended)
    }

    /// The root folder of each of the project's checkouts.
    pub(super) fn checkout_roots(&self) -> impl Iterator<Item = &String> {
        self.worktrees.iter().chain([&self.project.root])
    }

    /// A hash of all that a digest depends on besides its transcript: the rules, the checkouts and this build.
    pub(super) fn fingerprint(&self) -> u64 {
        let mut roots: Vec<_> = self.checkout_roots().collect();
        roots.sort();
        roots.dedup();
        let mut hasher = Xxh3Default::new();
        for Rule { id, location, text, earlier_texts, at, patterns, .. } in self.active_rules() {
            (id, location, text, earlier_texts, at, patterns).hash(&mut hasher);
        }
        (roots, self.is_for_replay, option_env!("TAKEBACK_SOURCES")).hash(&mut hasher);
        hasher.finish()
    }
}
