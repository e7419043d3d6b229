//! Finds the paths and the commands that an instruction file speaks of as things that exist.

use crate::base::paths;
use crate::prose::{self, Block, BlockKind, Phrases, Sentence, Word, WordKind};

/// Words after which a name is an example, something to avoid, or something that has yet to be made.
static BEFORE_A_MERE_NAME: Phrases = Phrases::new(&[
    "e.g|eg|example|examples|like|say|imagine|suppose",
    "such as",
    "for instance",
    "not|never|no|avoid|without|instead|rather",
    "create|creates|creating|generate|generates|generating|writes|outputs|produces|emits|named|called",
    "write|save|saves|saved|written|output ... to|in|into|as|under",
]);
/// Words which show that a sentence is about the past, or about something that may be absent.
static MAY_BE_ABSENT: Phrases = Phrases::new(&[
    "removed|deleted|renamed|replaced|moved|migrated|formerly|previously|legacy|deprecated|obsolete|gone|old",
    "no longer",
    "used to",
    "generated|gitignored|ignored|untracked|optional|optionally|planned|todo",
    "if|when|unless .. exists|exist|present|missing|absent|available",
    "not .. exist",
]);
/// Words which show that a heading or a lead-in introduces examples, or things to avoid.
static INTRODUCES_MERE_NAMES: Phrases =
    Phrases::new(&["example|examples|e.g|bad|wrong|not|never|avoid|removed|deprecated|legacy|planned"]);

/// Parts of a path that stand for any name.
const PLACEHOLDERS: [&str; 9] = ["foo", "bar", "baz", "xxx", "yyy", "yyyy", "your", "my", "name"];

/// A piece of an instruction file that may name something of the project's.
#[derive(Debug, PartialEq)]
pub struct Mention {
    pub line: u32,
    pub text: String,
    pub form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Path,
    /// A code span of several words, or a line of a code block.
    Command,
}

/// The mentions in the Markdown `source`, in order.
pub fn find(source: &str) -> Vec<Mention> {
    let lines: Vec<_> = source.lines().collect();
    let mut mentions = Vec::new();
    let mut is_introduced_as_mere = false;
    for block in prose::blocks(source) {
        if block.kind == BlockKind::Paragraph || block.is_heading() {
            is_introduced_as_mere = false;
        }
        if !is_introduced_as_mere {
            for (text, form) in in_block(&block) {
                let holds_it = |&line: &u32| lines.get(line as usize - 1).is_some_and(|line| line.contains(&text));
                let line = (block.line..=block.last_line).find(holds_it).unwrap_or(block.line);
                mentions.push(Mention { line, text, form });
            }
        }
        if block.introduces() {
            is_introduced_as_mere =
                block.sentences.last().is_some_and(|lead| INTRODUCES_MERE_NAMES.are_in(&lead.words));
        }
    }
    mentions
}

fn in_block(block: &Block) -> Vec<(String, Form)> {
    if block.kind == BlockKind::Code {
        return block.text.lines().map(|line| (line.trim_start_matches("$ ").to_owned(), Form::Command)).collect();
    }
    let mut found = Vec::new();
    for sentence in &block.sentences {
        // A link is meant to be followed, whatever the sentence says.
        found.extend(link_targets(sentence).map(|target| (target.to_owned(), Form::Path)));
        if MAY_BE_ABSENT.are_in(&sentence.words) {
            continue;
        }
        let end = BEFORE_A_MERE_NAME.find(&sentence.words).map_or(sentence.words.len(), |words| words.end);
        for word in &sentence.words[..end] {
            if let Some(form) = form_of(word).filter(|_| !is_link_text(sentence, word)) {
                found.push((word.text.clone(), form));
            }
        }
    }
    found
}

fn form_of(word: &Word) -> Option<Form> {
    match word.kind {
        WordKind::Code if word.text.contains(' ') => Some(Form::Command),
        WordKind::Code => Some(Form::Path),
        // Without backticks, `and/or` and `Node.js` are words. A path needs both a folder and an extension.
        WordKind::Name if word.text.contains('/') && paths::file_name(&word.text).contains('.') => Some(Form::Path),
        _ => None,
    }
}

fn is_link_text(sentence: &Sentence, word: &Word) -> bool {
    sentence.text.contains(&format!("{}](", word.text)) || sentence.text.contains(&format!("{}`](", word.text))
}

/// The addresses of the sentence's links, without their fragments. Links inside a code span are left out.
fn link_targets(sentence: &Sentence) -> impl Iterator<Item = &str> {
    let outside_code = sentence.text.split('`').step_by(2);
    outside_code.flat_map(|text| text.split("](").skip(1)).filter_map(|rest| rest.split([')', '#', ' ']).next())
}

/// `text` without a line number or a closing `/`, if it has the shape of a path inside a project.
pub fn as_path(text: &str) -> Option<&str> {
    let path = match text.split_once(':') {
        Some((path, line)) if line.starts_with(|c: char| c.is_ascii_digit()) => path,
        _ => text,
    };
    let is_plain = path.chars().all(|c| c.is_alphanumeric() || "._-/".contains(c));
    let has_shape = path.contains(['/', '.']) && path.contains(char::is_alphabetic) && !path.starts_with(['/', '-']);
    let is_placeholder = path.contains("...")
        || path.contains("path/to")
        || path.split(['/', '.', '-', '_']).any(|part| PLACEHOLDERS.iter().any(|word| word.eq_ignore_ascii_case(part)));
    (is_plain && has_shape && !is_placeholder).then(|| path.trim_end_matches('/'))
}
