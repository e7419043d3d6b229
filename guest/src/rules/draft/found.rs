//! Builds the records in which a rule and its draft are handed to the caller.

use super::FoundRule;
use crate::base::problem::{Problem, Result};
use crate::base::wit::{findings, retro};
use crate::base::{input, secrets, text};
use crate::rules::registry::{self, FlaggedPattern, NewRule, Observation};

/// The most bytes of a rule's title, which becomes its signal in the registry.
const TITLE_LIMIT: usize = 200;

/// The rule that is worded as `wording` from `line` on, as yet without a draft.
pub fn rule(file: &str, line: u32, wording: &str) -> FoundRule {
    let text = secrets::mask(wording).into_owned();
    FoundRule { file: file.to_owned(), line, end_line: end_line(line, wording), text, draft: None, recorded: None }
}

/// The draft of such a rule. Fails if the registry would not accept it.
pub fn new_rule(
    file: &str,
    line: u32,
    wording: &str,
    title: &str,
    mut patterns: Vec<FlaggedPattern>,
) -> Result<NewRule> {
    registry::check_patterns(&patterns)?;
    // This is the order in which the registry gives a rule's patterns back.
    patterns.sort_by_key(|flagged| registry::Flag::parse(&flagged.flag).ok());
    let title = input::text("its title", title)?.split_whitespace().collect::<Vec<_>>().join(" ");
    if title.contains(|character: char| character.is_control() || text::is_invisible(character)) {
        return Err(Problem::new("bad-draft", "its title has a character that cannot be seen").invalid());
    }
    let location = match end_line(line, wording) {
        last if last == line => format!("{file}:{line}"),
        last => format!("{file}:{line}-{last}"),
    };
    let signal = text::shorten(&title, TITLE_LIMIT).into_owned();
    let observation = Observation { signal, source_id: None, location: Some(location), producer: None };
    let text = Some(input::text("the rule's wording", wording)?.to_owned());
    Ok(NewRule { observation, text, at: None, patterns, examples: None })
}

fn end_line(line: u32, wording: &str) -> u32 {
    line + wording.matches('\n').count() as u32
}

impl From<FoundRule> for retro::Rule {
    fn from(FoundRule { line, end_line, text, draft, recorded, .. }: FoundRule) -> Self {
        let draft = draft.map(|NewRule { observation, text, at, patterns, .. }| findings::Application {
            observation,
            text,
            at,
            patterns: findings::Patterns::from_flagged(&patterns),
        });
        Self { line, last_line: end_line, text, draft, change: recorded }
    }
}
