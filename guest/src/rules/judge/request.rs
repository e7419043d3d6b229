//! What callers ask of the judge and get back: the records of `wit/judging.wit`, under the names that this crate uses.

use std::hash::{Hash, Hasher};

use xxhash_rust::xxh3::Xxh3Default;

pub use crate::base::wit::judging::{
    Digest as EncodedDigest, Docket as JudgeRequest, Hearing as JudgeResult, Log as HarnessLog,
    Origin as TranscriptInfo, Ruling as GivenVerdict, Trial as Backtest,
};
use crate::rules::registry::Rule;

impl JudgeRequest {
    /// The rules that have not ended. Only these are judged.
    pub(super) fn active_rules(&self) -> impl Iterator<Item = &Rule> {
        self.changes.iter().filter(|rule| !rule.ended)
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
        (self.active_rules().collect::<Vec<_>>(), roots, option_env!("TAKEBACK_SOURCES")).hash(&mut hasher);
        hasher.finish()
    }
}
