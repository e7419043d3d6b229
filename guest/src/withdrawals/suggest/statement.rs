//! Splits an instruction file into statements: the sentences of its paragraphs, list items and table rows.

use super::terms::Terms;
use crate::base::{secrets, text};
use crate::prose::{self, Sentence};

/// A shorter statement would be found in unrelated text.
const FEWEST_WORDS: usize = 3;
/// A longer statement, in bytes, does not fit into a notice together with its command.
const LONGEST: usize = 600;

#[derive(Clone)]
pub struct Statement {
    /// As it is written, on one line.
    pub text: String,
    pub words: Words,
    pub terms: Terms,
    /// Whether it is a heading, or ends in a colon. Such a statement is not whole without what follows it.
    introduces: bool,
}

impl Statement {
    pub fn all_in(markdown: &str) -> Vec<Self> {
        let mut statements = Vec::new();
        for block in prose::blocks(markdown) {
            for (index, sentence) in block.sentences.iter().enumerate() {
                let is_last = index + 1 == block.sentences.len();
                statements.push(Self::new(sentence, block.is_heading() || is_last && block.introduces()));
            }
        }
        statements
    }

    fn new(sentence: &Sentence, introduces: bool) -> Self {
        let text = text::unwrapped(&sentence.text).into_owned();
        Self { words: Words::of(&text), terms: Terms::of(&sentence.words), text, introduces }
    }

    /// Whether the statement makes a claim by itself.
    pub fn could_be_withdrawn(&self) -> bool {
        !self.introduces && self.text.split(' ').count() >= FEWEST_WORDS && self.terms.len() > 1 && self.is_showable()
    }

    /// Whether the statement can stand unchanged in a command, and in a ledger that the team shares.
    pub fn is_showable(&self) -> bool {
        self.text.len() <= LONGEST
            && !self.text.contains(|character: char| character.is_control() || text::is_invisible(character))
            && secrets::find(&self.text).next().is_none()
    }
}

/// A text without its layout, markup and case: its words, with one space before and after each.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Words(String);

impl Words {
    pub fn of(text: &str) -> Self {
        let mut words = String::from(' ');
        for word in text.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty()) {
            words.extend([word, " "]);
        }
        Self(words.to_lowercase())
    }

    pub fn contains(&self, part: &Self) -> bool {
        self.0.contains(&part.0)
    }
}
