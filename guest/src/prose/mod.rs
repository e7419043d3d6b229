//! Splits English in Markdown into blocks, sentences and words, so that other modules can look for phrases in it.
//!
//! - [`blocks`] turns a text into [`Block`]s: headings, paragraphs, list items and so on, each with its line number.
//! - A block holds [`Sentence`]s, and a sentence holds [`Word`]s. A code span or a quotation counts as one word.
//! - [`Phrases`] is a set of word patterns. `Phrases::new(&["never|not .. push*"])` finds "never force push".
//!
//! There is no grammar here. Callers decide what a sentence means from the phrases that it contains.

mod markdown;
mod phrases;
mod sentence;

pub use markdown::{Block, BlockKind, blocks, list_item};
pub use phrases::Phrases;
pub use sentence::{Sentence, Word, WordKind};

/// The words that begin an order: an imperative verb at the start of a clause, or a word such as "must".
static ORDER: Phrases = Phrases::new(&[
    "^ and|but|so? please|then|also|just|first|only|simply? always|never|VERB",
    "^ and|but|so? please|also? do not",
    "^ and|but|so? please|also? make|be sure",
    "^ no .. allowed|permitted",
    "must|should|shall",
    "you need|have to",
]);

/// The sentences of a plain text, such as a comment in code.
pub fn sentences(text: &str) -> Vec<Sentence> {
    Sentence::all(text, 1)
}

/// Whether `words` tell the reader to do something, or not to.
pub fn is_order(words: &[Word]) -> bool {
    ORDER.are_in(words)
}

/// The words before the first comma, colon or other punctuation that divides clauses.
pub fn first_clause(words: &[Word]) -> &[Word] {
    words.split(|word| word.kind == WordKind::Punctuation).next().unwrap_or_default()
}

/// The words before the first semicolon or dash. Unlike a clause, they may hold a series with commas.
pub fn first_statement(words: &[Word]) -> &[Word] {
    let ends_statement = |word: &Word| word.kind == WordKind::Punctuation && word.is_one_of(&[";", "—", "–", "-"]);
    words.split(ends_statement).next().unwrap_or_default()
}
