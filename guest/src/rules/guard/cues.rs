//! Lists the cues of the calls that can matter to a session's guards, so that a host can skip all other calls.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::state::GuardState;
use crate::activity::tasks::TaskTimeline;
use crate::base::wit::guards::CallCues;
use crate::rules::evaluate::{CompiledRule, RuleSet, TaskDuties};
use crate::rules::pattern::{Cue, cue_of};

/// `folder` is the one in which the session began.
pub fn of_guards(rules: &RuleSet, states: &[GuardState], tasks: Rc<TaskTimeline>, folder: &str) -> CallCues {
    if rules.rules.is_empty() {
        return CallCues { requests: Vec::new(), results: Vec::new() };
    }
    // PowerShell has aliases, so on Windows a line need not spell what it runs.
    if !folder.starts_with('/') {
        return CallCues { requests: vec![Cue::new()], results: vec![Cue::new()] };
    }
    let mut requests = BTreeSet::new();
    for texts in TaskDuties::new(rules, tasks).latest_cues() {
        requests.insert(cue_of(&texts));
    }
    let mut results = requests.clone();
    // A new worktree widens the project.
    results.insert(cue_of(["worktree add"]));
    for (rule, state) in rules.rules.iter().zip(states) {
        let cues_of = |pattern: u32| rules.patterns[pattern as usize].cues();
        requests.extend(deciding_patterns(rule).into_iter().flat_map(cues_of));
        results.extend(remembered_patterns(rule, state).into_iter().flat_map(cues_of));
    }
    CallCues { requests: requests.into_iter().collect(), results: results.into_iter().collect() }
}

/// The patterns by which a call can be denied, or can put a duty in doubt while it runs.
fn deciding_patterns(rule: &CompiledRule) -> Vec<u32> {
    let mut patterns = rule.prevent.clone();
    patterns.extend(rule.excusing());
    if !rule.require.is_empty() {
        patterns.extend(&rule.when);
    }
    patterns
}

/// The patterns by which a finished call changes the guard's state.
fn remembered_patterns(rule: &CompiledRule, state: &GuardState) -> Vec<u32> {
    let mut patterns: Vec<_> = rule.excusing().collect();
    patterns.extend(rule.since.iter().chain(&rule.only_if));
    // The person can allow an action by answering a question.
    patterns.extend(rule.allow.iter().filter(|pattern| rule.matching_prompts.contains(pattern)));
    if !rule.then.is_empty() || state.refusals > 0 {
        patterns.extend(rule.when.iter().chain(&rule.prevent));
    }
    patterns
}
