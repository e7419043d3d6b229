//! Which changes each agent has among its instructions, as a transcript goes on.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::activity::event::Instructions;
use crate::base::paths;
use crate::prose;
use crate::rules::registry::Change;

const YES: char = 'y';
const NO: char = 'n';
const UNKNOWN: char = '?';

struct Wording {
    /// Its wording and those that it has had. Any of them shows that it was loaded.
    texts: Vec<String>,
    /// False for a change that lives in a script or a configuration file: no instruction record can show it absent.
    is_prose: bool,
}

pub struct Contexts {
    wordings: Vec<Wording>,
    /// One answer for each change. The first has nothing known.
    pub answers: Vec<String>,
    current: BTreeMap<Option<Rc<str>>, u32>,
}

impl Contexts {
    pub fn new<'c>(changes: impl Iterator<Item = &'c Change>) -> Self {
        let wording = |change: &Change| Wording {
            texts: change
                .text
                .iter()
                .chain(&change.earlier_texts)
                .map(|text| without_marker(&flatten(text)).to_owned())
                .filter(|text| !text.is_empty())
                .collect(),
            is_prose: change.file().map_or(change.text.is_some(), is_prose),
        };
        let wordings: Vec<_> = changes.map(wording).collect();
        Self { answers: vec![wordings.iter().map(|_| UNKNOWN).collect()], wordings, current: BTreeMap::new() }
    }

    pub fn of(&self, agent: &Option<Rc<str>>) -> u32 {
        self.current.get(agent).copied().unwrap_or_default()
    }

    pub fn record(&mut self, agent: &Option<Rc<str>>, instructions: &Instructions) {
        let texts: Vec<_> = instructions.files.iter().filter_map(|file| file.text.as_deref().map(flatten)).collect();
        let all_recorded = texts.len() == instructions.files.len();
        let answer = |(wording, before): (&Wording, char)| match wording.texts.as_slice() {
            wanted if wanted.iter().any(|wanted| texts.iter().any(|text| text.contains(wanted))) => YES,
            _ if !instructions.complete && before == YES => YES,
            _ if !wording.is_prose || !all_recorded => UNKNOWN,
            [] if !texts.is_empty() => UNKNOWN,
            _ if instructions.complete => NO,
            _ => before,
        };
        let answers: String =
            self.wordings.iter().zip(self.answers[self.of(agent) as usize].chars()).map(answer).collect();
        let context = self.answers.iter().position(|known| *known == answers).unwrap_or_else(|| {
            self.answers.push(answers);
            self.answers.len() - 1
        });
        self.current.insert(agent.clone(), context as u32);
    }
}

fn is_prose(file: &str) -> bool {
    let name = paths::file_name(file).to_lowercase();
    [".md", ".mdc", ".mdx", ".markdown", ".txt", "rules"].iter().any(|ending| name.ends_with(ending))
}

/// `text` without the HTML comments that a client may strip, and however its lines were wrapped.
fn flatten(text: &str) -> String {
    let mut pieces = text.split("<!--");
    let first = pieces.next();
    let visible =
        first.into_iter().chain(pieces.map(|piece| piece.split_once("-->").map_or(piece, |(_, after)| after)));
    visible.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

/// A list's item is the same under another bullet or number, or outside the list.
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
        let change = registry::preview_application(&Memory::default(), &application(json!({}))).unwrap().change;
        let change =
            Change { text: Some("2. Use bin/test.".into()), earlier_texts: vec!["* No pytest.".into()], ..change };
        for (text, expected) in [("Use bin/test.", "y"), ("- No\n  pytest.", "y"), ("Be brief.", "n")] {
            let mut contexts = Contexts::new([&change].into_iter());
            let files = vec![InstructionFile { path: None, text: Some(text.into()) }];
            contexts.record(&None, &Instructions { files, complete: true });
            assert_eq!(contexts.answers[contexts.of(&None) as usize], expected, "{text}");
        }
    }
}
