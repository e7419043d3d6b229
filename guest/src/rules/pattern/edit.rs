//! Decides whether a change to a file is the one that an `edit:`, `add:` or `new:` term asks for.

use super::phrase::Phrase;
use super::regex::Regex;
use super::truth::{Doubt, Truth};
use crate::activity::event::{FileChange, Replacement};
use crate::activity::shell::{AddedText, FileWrite, UNKNOWN_TEXT, WriteMode};

const UNRECORDED: Truth = Truth::Perhaps(Doubt::Unrecorded);

/// What an edit must do to its file.
#[derive(Debug)]
pub enum EditPattern {
    /// `edit:`. The edit adds a line with the phrase, if there is one.
    Changes(Option<Phrase>),
    /// `add:`. The file has more matches afterwards.
    AddsMatch(Box<Regex>),
    /// `new:`. The edit creates the file, with the phrase in it if there is one.
    Creates(Option<Phrase>),
}

impl EditPattern {
    /// Matches a tool's edit. `added` holds the lines that the file did not have before.
    pub fn matches_edit(&self, added: &str, change: &FileChange) -> Truth {
        let adds = |phrase: &Option<Phrase>| Truth::from(phrase.as_ref().is_none_or(|phrase| phrase.is_in(added)));
        match self {
            Self::Changes(phrase) => adds(phrase),
            Self::Creates(phrase) => creates(change).min(adds(phrase)),
            Self::AddsMatch(regex) => adds_match(regex, &change.replacements).unwrap_or(UNRECORDED),
        }
    }

    /// The first line of `added` that has the phrase or matches the regex.
    pub fn matching_line<'t>(&self, added: &'t str) -> Option<&'t str> {
        match self {
            Self::Changes(None) | Self::Creates(None) => None,
            Self::Changes(Some(phrase)) | Self::Creates(Some(phrase)) => added.lines().find(|line| phrase.is_in(line)),
            Self::AddsMatch(regex) => added.lines().find(|line| regex.is_match(line)),
        }
    }

    /// Matches a write by a shell command. A command line does not show whether the file existed, or what it held.
    pub fn matches_write(&self, write: &FileWrite) -> Truth {
        match (self, &write.mode, &write.added) {
            (_, WriteMode::Patch(change), AddedText::Text(added)) => self.matches_edit(added, change),
            (Self::Changes(phrase), _, added) => writes_phrase(phrase.as_ref(), added),
            (Self::Creates(_), WriteMode::Alter, _) => Truth::No,
            (Self::Creates(phrase), _, added) => writes_phrase(phrase.as_ref(), added).min(UNRECORDED),
            (Self::AddsMatch(_), _, AddedText::Text(text)) if text.is_empty() => Truth::No,
            (Self::AddsMatch(regex), mode, AddedText::Text(text)) if regex.is_match(text) => {
                Truth::sure_if(*mode == WriteMode::Append, Doubt::Unrecorded)
            }
            (Self::AddsMatch(_), _, AddedText::Text(text)) => may_hide_more(text),
            (Self::AddsMatch(_), ..) => UNRECORDED,
        }
    }
}

fn creates(change: &FileChange) -> Truth {
    change.created.map_or(UNRECORDED, Truth::from)
}

/// Whether the new texts hold more matches than the old ones. `None` when there are too many matches to count.
fn adds_match(regex: &Regex, replacements: &[Replacement]) -> Option<Truth> {
    // An empty text is no part of the file, although a regex such as `^$` matches it.
    let count = |text: &str, enough| if text.is_empty() { Some(0) } else { regex.count(text, enough) };
    let mut old_matches = 0;
    for before in replacements.iter().filter_map(|part| part.before.as_deref()) {
        old_matches += count(before, usize::MAX)?;
    }
    let mut new_matches = 0;
    for part in replacements {
        new_matches += count(&part.after, old_matches + 1)?;
    }
    if new_matches <= old_matches {
        return Some(Truth::No);
    }
    Some(Truth::sure_if(replacements.iter().all(|part| part.before.is_some()), Doubt::Unrecorded))
}

/// Whether a command puts `phrase` in its file. Without a phrase, any write matches.
fn writes_phrase(phrase: Option<&Phrase>, added: &AddedText) -> Truth {
    let Some(phrase) = phrase else { return Truth::Yes };
    match added {
        AddedText::Text(text) if phrase.is_in(text) => Truth::Yes,
        AddedText::Text(text) => may_hide_more(text),
        AddedText::PartOf(text) => Truth::possible_if(phrase.is_in(&text.replace('\\', "")), Doubt::Unrecorded),
        AddedText::Unknown => UNRECORDED,
    }
}

/// Whether a variable or a substitution in `text` may have written what the text does not show.
fn may_hide_more(text: &str) -> Truth {
    Truth::possible_if(text.contains(UNKNOWN_TEXT), Doubt::Unrecorded)
}
