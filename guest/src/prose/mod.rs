//! English in Markdown, taken apart just far enough to look for phrases in it.

mod cues;
mod markdown;
mod sentence;

pub use cues::Cues;
pub use markdown::{Block, Shape, blocks, list_item};
pub use sentence::{Kind, Sentence, Word};

/// Where an order begins: at a verb that gives one, or at words that impose a duty.
static ORDER: Cues = Cues::new(&[
    "^ and|but|so? please|then|also|just|first|only|simply? always|never|VERB",
    "^ and|but|so? please|also? do not",
    "^ and|but|so? please|also? make|be sure",
    "^ no .. allowed|permitted",
    "must|should|shall",
    "you need|have to",
]);

/// Whether `words` tell the reader to do something, or not to.
pub fn is_order(words: &[Word]) -> bool {
    ORDER.are_in(words)
}

/// The words before the first mark.
pub fn first_clause(words: &[Word]) -> &[Word] {
    words.split(|word| word.kind == Kind::Mark).next().unwrap_or_default()
}
