//! Tells words that narrow a rule ("on Windows", "unless it is slow") from words that only explain it ("because").
//!
//! A pattern cannot see such a condition, so a narrowed rule gets no draft.

use crate::prose::{Phrases, Word, first_clause};

/// Words that may follow a banned thing without changing its meaning, like "by hand" in "never edit `gen/` by hand".
#[rustfmt::skip]
pub const TRAILING_FILLER: &[&str] = &[
    "command", "commands", "file", "files", "folder", "directory", "branch", "branches", "changes", "anything", "by",
    "hand", "manually", "directly", "ever", "yourself", "here", "it", "them", "flag", "automatically", ")",
];

/// Phrases that begin the reason for a rule.
static REASON: Phrases = Phrases::new(&[
    "because|since|otherwise|which",
    "as|so it|they|this|that|we|the",
    "to catch|avoid|prevent|ensure|verify|confirm|keep|make",
    "or ci|it|you|the .. will",
]);

/// Words that begin a condition on a rule.
static CONDITION: Phrases = Phrases::new(&[
    "if|unless|except|while|without|until|only|when|whenever|where|before|after|during",
    "on|in|for|inside|outside|within|against",
]);
/// Words after a banned thing that begin another statement.
static NEXT_STATEMENT: Phrases = Phrases::new(&["and|or|nor|and/or|but|so|instead|even"]);
static EXCEPTION: Phrases =
    Phrases::new(&["unless|except|excepting", "other than", "apart from", "but only", "only if|when"]);
/// Phrases that look like conditions but always hold, such as "in this repo".
static HARMLESS: Phrases = Phrases::new(&[
    "in|for|on this|the repo|repository|project|codebase",
    "for|when|to .. test*|packag*|depend*|install*",
    "for|when|to commit*|push*|stage|staging|everything|anything",
    "for any reason",
    "under any circumstance*",
    "at all",
    "for ai|coding? agents|claude",
    "when done|finished",
    "when .. chang* $",
]);

/// The words before the reason, or all of `words` if they give no reason.
pub fn without_reason(words: &[Word]) -> &[Word] {
    &words[..REASON.find(words).map_or(words.len(), |reason| reason.start)]
}

/// Whether the words `after` a banned thing may add a condition or an exception. Any word that is not known to be
/// harmless may, as "globally" does in "never run `npm install` globally".
pub fn narrow_the_rule(after: &[Word]) -> bool {
    let after_reason = without_reason(after);
    let rest = &after_reason[after_reason.iter().take_while(|word| word.is_one_of(TRAILING_FILLER)).count()..];
    let is_harmless = match rest {
        [] => true,
        _ if first_clause(rest).is_empty() => !open_with_condition(&rest[1..]),
        _ => NEXT_STATEMENT.end_from(rest, 0).or_else(|| HARMLESS.end_from(rest, 0)).is_some(),
    };
    !is_harmless || has_exception(after)
}

pub fn has_exception(words: &[Word]) -> bool {
    EXCEPTION.are_in(words)
}

/// Whether there is a condition or an exception anywhere in `words`.
pub fn has_condition(words: &[Word]) -> bool {
    CONDITION.are_in(without_reason(words)) || has_exception(words)
}

/// Whether `words` begin with a condition, as "On Windows, ..." and "When releasing:" do.
pub fn open_with_condition(words: &[Word]) -> bool {
    let opens = words.first().is_some_and(|first| {
        matches!(
            first.text.as_str(),
            "if" | "unless" | "in" | "on" | "for" | "when" | "while" | "during" | "inside" | "outside" | "within"
        )
    });
    opens && !HARMLESS.are_in(first_clause(words))
}
