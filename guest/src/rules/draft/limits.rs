//! Tells words that narrow_the_rule a rule ("on Windows", "unless it is slow") from words that only explain it ("because ...").
//!
//! A pattern cannot see such a condition, so a narrowed rule gets no draft.

use crate::prose::{Block, Phrases, Word, first_clause};

/// Phrases that begin the reason for a rule.
static REASON: Phrases = Phrases::new(&[
    "because|since|otherwise|which",
    "as|so it|they|this|that|we|the",
    "to catch|avoid|prevent|ensure|verify|confirm|keep|make",
    "or ci|it|you|the .. will",
]);

/// Words that begin a condition on a rule.
static CONDITION: Phrases = Phrases::new(&[
    "if|unless|except|while|without|until|only|when|before|after|during|on|in|to|for|inside|outside|within|against",
]);
static EXCEPTION: Phrases = Phrases::new(&["unless|except|excepting", "other than", "apart from", "but only"]);
/// Phrases that look like conditions but always hold, such as "in this repo".
static HARMLESS: Phrases = Phrases::new(&[
    "in|for|on this|the repo|repository|project|codebase",
    "for|when|to .. test*|packag*|depend*|install*",
    "for|when|to commit*|push*|stage|staging|everything|anything",
    "for any reason",
    "for ai|coding? agents|claude",
    "when done|finished",
    "when .. chang* $",
]);
/// Topics of a heading whose rules apply only to some tasks or some systems.
static SPECIAL_TOPIC: Phrases = Phrases::new(&["releas*|windows|macos|troubleshooting"]);

/// The words before the reason, or all of `words` if they give no reason.
pub fn without_reason(words: &[Word]) -> &[Word] {
    &words[..REASON.find(words).map_or(words.len(), |reason| reason.start)]
}

/// Whether the words `after` a banned thing add a condition or an exception.
pub fn narrow_the_rule(after: &[Word]) -> bool {
    let clause = first_clause(without_reason(after));
    EXCEPTION.are_in(after) || CONDITION.are_in(clause) && !HARMLESS.are_in(clause)
}

/// Whether `words` begin with a condition, as "On Windows, ..." and "When releasing:" do.
pub fn open_with_condition(words: &[Word]) -> bool {
    let opens = words.first().is_some_and(|first| {
        matches!(first.text.as_str(), "if" | "unless" | "in" | "on" | "for" | "when" | "while" | "during")
    });
    opens && !HARMLESS.are_in(first_clause(words))
}

/// Whether the last of `blocks` is under a condition, given by its heading or by the line that introduces its list.
pub fn is_under_condition(blocks: &[Block]) -> bool {
    let Some((block, before)) = blocks.split_last() else { return false };
    let gives_condition = |title: &Block| {
        title.sentences.last().is_some_and(|last| open_with_condition(&last.words) || SPECIAL_TOPIC.are_in(&last.words))
    };
    let heading = before.iter().rfind(|earlier| earlier.is_heading());
    let lead = before.iter().rfind(|earlier| earlier.kind != block.kind);
    !block.is_heading() && heading.is_some_and(gives_condition)
        || lead.is_some_and(|lead| lead.introduces() && gives_condition(lead))
}
