//! Tracks which rules each agent has among its instructions, as a transcript goes on.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::presumption::{Presumption, Presumptions};
use super::wording::{Wording, flatten};
use crate::activity::event::Instructions;
use crate::base::paths;
use crate::base::time::Timestamp;
use crate::rules::evaluate::CompiledRule;
use crate::rules::pattern::Hit;

pub const YES: u8 = b'y';
pub const NO: u8 = b'n';
/// The transcript has no record, but the project's history shows the wording in a file that the client loads.
pub const PROBABLY: u8 = b'p';
const UNKNOWN: u8 = b'?';
/// The agent has read the rule's file or was given it, so it may have the rule even if its client never loads that file.
const SEEN: u8 = b's';

/// The index of the state in which every agent starts, where the transcript has said nothing of any rule.
pub const NOTHING_KNOWN: u32 = 0;

/// Which rules each agent of a transcript has loaded.
///
/// A state has one letter for each rule, such as [`YES`]. Few different states occur, so each is stored once and events
/// refer to it by its index.
pub struct LoadedRules {
    wordings: Vec<Wording>,
    /// For each rule, the pattern that matches a read of its file.
    own_files: Vec<Option<u32>>,
    /// Every state that has occurred so far.
    states: Vec<Vec<u8>>,
    /// The index of each agent's present state. The key `None` is the main agent.
    state_by_agent: BTreeMap<Option<Rc<str>>, u32>,
}

impl LoadedRules {
    pub fn new(rules: &[CompiledRule]) -> Self {
        Self {
            wordings: rules.iter().map(|rule| Wording::of(rule.recorded)).collect(),
            own_files: rules.iter().map(CompiledRule::own_file).collect(),
            states: vec![vec![UNKNOWN; rules.len()]],
            state_by_agent: BTreeMap::new(),
        }
    }

    pub fn state_of(&self, agent: &Option<Rc<str>>) -> u32 {
        self.state_by_agent.get(agent).copied().unwrap_or(NOTHING_KNOWN)
    }

    /// Updates the agent's state after the client has given it `instructions`.
    pub fn record(&mut self, agent: &Option<Rc<str>>, instructions: &Instructions) {
        let texts: Vec<_> = instructions.files.iter().filter_map(|file| file.text.as_deref().map(flatten)).collect();
        let answers = self.wordings.iter().zip(&self.states[self.state_of(agent) as usize]);
        let state = answers.map(|(wording, &previous)| answer_after(wording, instructions, &texts, previous)).collect();
        self.enter(agent, state);
    }

    /// Updates the agent's state after an action with these hits, which may have read the files of some rules.
    pub fn record_reads(&mut self, agent: &Option<Rc<str>>, hits: &[Hit]) {
        let is_read = |own_file: &Option<u32>| hits.iter().any(|hit| Some(hit.pattern) == *own_file);
        if !hits.is_empty() && self.own_files.iter().any(is_read) {
            let answers = self.own_files.iter().zip(&self.states[self.state_of(agent) as usize]);
            let state = answers.map(|(file, &answer)| if answer != YES && is_read(file) { SEEN } else { answer });
            self.enter(agent, state.collect());
        }
    }

    /// Returns every state that has occurred. What the transcript left open is filled in from the project's history.
    pub fn finish(mut self, presumptions: &Presumptions, client: &str, began: Timestamp) -> Vec<Vec<u8>> {
        let presumed = presumptions.at(client, began, &self.wordings);
        for (answer, presumption) in self.states.iter_mut().flat_map(|state| state.iter_mut().zip(presumed)) {
            match (*answer, *presumption) {
                (UNKNOWN | SEEN, Presumption::Loaded { since }) if since <= began => *answer = PROBABLY,
                (UNKNOWN, Presumption::OutOfReach) => *answer = NO,
                _ => {}
            }
        }
        self.states
    }

    fn enter(&mut self, agent: &Option<Rc<str>>, state: Vec<u8>) {
        let index = self.states.iter().position(|known| *known == state).unwrap_or(self.states.len());
        if index == self.states.len() {
            self.states.push(state);
        }
        self.state_by_agent.insert(agent.clone(), index as u32);
    }
}

/// Whether a rule is loaded once the agent has been given `instructions`. `file_texts` are the flattened texts of those
/// files whose content the transcript records, and `previous` is the answer until now.
fn answer_after(wording: &Wording, instructions: &Instructions, file_texts: &[String], previous: u8) -> u8 {
    if file_texts.iter().any(|text| wording.is_in(text)) || !instructions.complete && previous == YES {
        return YES;
    }
    let mut unrecorded = instructions.files.iter().filter(|file| file.text.is_none()).peekable();
    let is_open = !wording.is_prose || unrecorded.peek().is_some() || wording.is_missing() && !file_texts.is_empty();
    let is_own_file = |path: &str| wording.file.as_deref().is_some_and(|file| paths::normalize(path).ends_with(file));
    if previous == SEEN || unrecorded.filter_map(|file| file.path.as_deref()).any(is_own_file) {
        SEEN
    } else if is_open {
        UNKNOWN
    } else if instructions.complete {
        NO
    } else {
        previous
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::activity::event::InstructionFile;
    use crate::rules::evaluate::RuleSet;
    use crate::rules::registry::tests::application;
    use crate::rules::registry::{self, Rule};
    use crate::store::platform::Memory;

    #[test]
    fn any_wording_counts_as_loaded_under_any_list_marker() {
        let rule = registry::preview_application(&Memory::default(), &application(json!({}))).unwrap().rule;
        let rule = Rule { text: Some("2. Use bin/test.".into()), earlier_texts: vec!["* No pytest.".into()], ..rule };
        for (text, expected) in [("Use bin/test.", "y"), ("- No\n  pytest.", "y"), ("Be brief.", "n")] {
            let mut loaded = LoadedRules::new(&RuleSet::new([&rule]).rules);
            let files = vec![InstructionFile { path: None, text: Some(text.into()) }];
            loaded.record(&None, &Instructions { files, complete: true });
            assert_eq!(loaded.states[loaded.state_of(&None) as usize], expected.as_bytes(), "{text}");
        }
    }
}
