//! Tracks which rules each agent has among its instructions, as a transcript goes on.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::activity::event::Instructions;
use crate::base::paths;
use crate::prose;
use crate::rules::registry::Rule;

const YES: char = 'y';
const NO: char = 'n';
const UNKNOWN: char = '?';

/// The index of the state in which every agent starts, where the answer is `?` for every rule.
pub const NOTHING_KNOWN: u32 = 0;

/// The texts by which a rule is recognised in an agent's instructions.
struct Wording {
    /// The rule's present wording and its earlier ones. Finding any of them shows that the rule was loaded.
    texts: Vec<String>,
    /// False for a rule that lives in a script or a configuration file. Such a rule is in effect without being among the
    /// instructions, so its absence from them proves nothing.
    is_prose: bool,
}

impl Wording {
    fn of(rule: &Rule) -> Self {
        let texts = rule.text.iter().chain(&rule.earlier_texts).map(|text| without_marker(&flatten(text)).to_owned());
        Self {
            texts: texts.filter(|text| !text.is_empty()).collect(),
            is_prose: rule.file().map_or(rule.text.is_some(), is_prose),
        }
    }

    /// Whether the rule is loaded once the agent has been given `instructions`. `file_texts` are the flattened texts of
    /// those files whose content the transcript records, and `previous` is the answer until now.
    fn answer_after(&self, instructions: &Instructions, file_texts: &[String], previous: char) -> char {
        let is_found = self.texts.iter().any(|wording| file_texts.iter().any(|text| text.contains(wording)));
        if is_found || !instructions.complete && previous == YES {
            return YES;
        }
        let some_text_is_unrecorded = file_texts.len() < instructions.files.len();
        let has_no_wording_to_find = self.texts.is_empty() && !file_texts.is_empty();
        if !self.is_prose || some_text_is_unrecorded || has_no_wording_to_find {
            return UNKNOWN;
        }
        if instructions.complete { NO } else { previous }
    }
}

/// Which rules each agent of a transcript has loaded.
///
/// A state is a string with one character for each rule: `y` for loaded, `n` for not loaded and `?` for unknown. Few
/// different states occur, so each is stored once and events refer to it by its index.
pub struct LoadedRules {
    wordings: Vec<Wording>,
    /// Every state that has occurred so far.
    pub states: Vec<String>,
    /// The index of each agent's present state. The key `None` is the main agent.
    state_by_agent: BTreeMap<Option<Rc<str>>, u32>,
}

impl LoadedRules {
    pub fn new<'r>(rules: impl Iterator<Item = &'r Rule>) -> Self {
        let wordings: Vec<_> = rules.map(Wording::of).collect();
        Self { states: vec![wordings.iter().map(|_| UNKNOWN).collect()], wordings, state_by_agent: BTreeMap::new() }
    }

    pub fn state_of(&self, agent: &Option<Rc<str>>) -> u32 {
        self.state_by_agent.get(agent).copied().unwrap_or(NOTHING_KNOWN)
    }

    /// Updates the agent's state after the client has given it `instructions`.
    pub fn record(&mut self, agent: &Option<Rc<str>>, instructions: &Instructions) {
        let texts: Vec<_> = instructions.files.iter().filter_map(|file| file.text.as_deref().map(flatten)).collect();
        let mut state = String::new();
        for (wording, previous) in self.wordings.iter().zip(self.states[self.state_of(agent) as usize].chars()) {
            state.push(wording.answer_after(instructions, &texts, previous));
        }
        let index = self.states.iter().position(|known| *known == state).unwrap_or(self.states.len());
        if index == self.states.len() {
            self.states.push(state);
        }
        self.state_by_agent.insert(agent.clone(), index as u32);
    }
}

fn is_prose(file: &str) -> bool {
    let name = paths::file_name(file).to_lowercase();
    [".md", ".mdc", ".mdx", ".markdown", ".txt", "rules"].iter().any(|ending| name.ends_with(ending))
}

/// Removes HTML comments, which a client may strip, and collapses whitespace, so that rewrapped text still compares equal.
fn flatten(text: &str) -> String {
    let mut pieces = text.split("<!--");
    let first = pieces.next();
    let visible =
        first.into_iter().chain(pieces.map(|piece| piece.split_once("-->").map_or(piece, |(_, after)| after)));
    visible.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

/// Removes a leading bullet or number, so that a rule is still found after its list is renumbered or restyled.
fn without_marker(text: &str) -> &str {
    prose::list_item(text).map_or(text, |(_, item)| item)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::activity::event::InstructionFile;
    use crate::rules::registry;
    use crate::rules::registry::tests::application;
    use crate::store::platform::Memory;

    #[test]
    fn any_wording_counts_as_loaded_under_any_list_marker() {
        let rule = registry::preview_application(&Memory::default(), &application(json!({}))).unwrap().rule;
        let rule = Rule { text: Some("2. Use bin/test.".into()), earlier_texts: vec!["* No pytest.".into()], ..rule };
        for (text, expected) in [("Use bin/test.", "y"), ("- No\n  pytest.", "y"), ("Be brief.", "n")] {
            let mut loaded = LoadedRules::new([&rule].into_iter());
            let files = vec![InstructionFile { path: None, text: Some(text.into()) }];
            loaded.record(&None, &Instructions { files, complete: true });
            assert_eq!(loaded.states[loaded.state_of(&None) as usize], expected, "{text}");
        }
    }
}
