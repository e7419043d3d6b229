//! The words around a rule that narrow it, and those that only explain it.

use crate::prose::{Block, Phrases, Word, first_clause};

static REASON: Phrases = Phrases::new(&[
    "because|since|otherwise|which",
    "as|so it|they|this|that|we|the",
    "to catch|avoid|prevent|ensure|verify|confirm|keep|make",
    "or ci|it|you|the .. will",
]);

/// Makes a rule depend on something that no pattern can see.
static CONDITION: Phrases = Phrases::new(&[
    "if|unless|except|while|without|until|only|when|before|after|during|on|in|to|for|inside|outside|within|against",
]);
static EXCEPTION: Phrases = Phrases::new(&["unless|except|excepting", "other than", "apart from", "but only"]);
static HARMLESS: Phrases = Phrases::new(&[
    "in|for|on this|the repo|repository|project|codebase",
    "for|when|to .. test*|packag*|depend*|install*",
    "for|when|to commit*|push*|stage|staging|everything|anything",
    "for any reason",
    "for ai|coding? agents|claude",
    "when done|finished",
    "when .. chang* $",
]);
/// A heading under which rules hold only now and then.
static SPECIAL: Phrases = Phrases::new(&["releas*|windows|macos|troubleshooting"]);

/// `words` up to the reason that they give.
pub fn without_reason(words: &[Word]) -> &[Word] {
    &words[..REASON.find(words).map_or(words.len(), |reason| reason.start)]
}

/// Whether the words after a rule's object narrow it.
pub fn narrow(after: &[Word]) -> bool {
    let clause = first_clause(without_reason(after));
    EXCEPTION.are_in(after) || CONDITION.are_in(clause) && !HARMLESS.are_in(clause)
}

/// "On Windows, ..." and "When releasing:" do.
pub fn open_with_condition(words: &[Word]) -> bool {
    let opens = words.first().is_some_and(|first| {
        matches!(first.text.as_str(), "if" | "unless" | "in" | "on" | "for" | "when" | "while" | "during")
    });
    opens && !HARMLESS.are_in(first_clause(words))
}

/// Whether the heading of the last of `blocks`, or the line that introduces its list, gives a condition.
pub fn is_under_condition(blocks: &[Block]) -> bool {
    let Some((block, before)) = blocks.split_last() else { return false };
    let heading = before.iter().rfind(|earlier| earlier.is_heading()).filter(|_| !block.is_heading());
    let lead = before.iter().rfind(|earlier| earlier.kind != block.kind).filter(|lead| lead.introduces());
    let mut titles = heading.into_iter().chain(lead).filter_map(|title| title.sentences.last());
    titles.any(|title| open_with_condition(&title.words) || SPECIAL.are_in(&title.words))
}
