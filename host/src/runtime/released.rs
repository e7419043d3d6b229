//! Converts to and from the types of version 0.1.0, which the `retro` interface uses.

use super::wit::findings::{Application, Patterns};
use super::wit::judging::Judgment;
use super::wit::registry::{FlaggedPattern, NewRule};
use super::wit::verdicts::RuleJudgment;

impl Patterns {
    /// Pairs each list of patterns with the name of its flag. Empty lists are left out.
    pub fn by_flag(&self) -> impl Iterator<Item = (&'static str, &Vec<String>)> {
        let Self { when, prevent, allow, require, since, then, waste, consult } = self;
        let flags = ["when", "prevent", "allow", "require", "since", "then", "waste", "consult"];
        let lists = flags.into_iter().zip([when, prevent, allow, require, since, then, waste, consult]);
        lists.filter(|(_, list)| !list.is_empty())
    }
}

impl From<Application> for NewRule {
    fn from(Application { observation, text, at, patterns: lists }: Application) -> Self {
        let mut patterns = Vec::new();
        for (flag, list) in lists.by_flag() {
            patterns.extend(list.iter().map(|pattern| FlaggedPattern { flag: flag.into(), pattern: pattern.clone() }));
        }
        Self { observation, text, at, patterns, examples: None }
    }
}

impl From<RuleJudgment> for Judgment {
    fn from(judgment: RuleJudgment) -> Self {
        let RuleJudgment { session, rule, verdict, loaded, consulted, period, time, evidence, next, given, .. } =
            judgment;
        Self { session, change: rule, verdict, loaded, consulted, period, time, evidence, next, given }
    }
}
