//! Checks that a match of a phrase's letters also has its spaces and symbols. `1.5` is not `15`, and `x < 3` is not `x
//! > 3`.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

use super::fold;

/// The characters of emphasis, code spans and quotes. They do not change what a phrase means.
pub const DECORATION: [char; 6] = ['*', '_', '`', '~', '"', '\''];

/// Whether `span` of `text` says the same as `phrase`. The two are already known to have the same letters.
pub fn agrees(phrase: &str, text: &str, span: &Range<usize>) -> bool {
    let (ours, theirs) = (spell(phrase, 0), spell(&text[..span.end], span.start));
    let (Some((first, _)), Some((last, ending))) = (ours.first(), ours.last()) else { return false };
    let has_spaces = |letters: &[(char, String)]| {
        letters.windows(2).any(|pair| has_space(&pair[0].1) && !is_unspaced(pair[0].0) && !is_unspaced(pair[1].0))
    };
    begins_word(&text[..span.start], *first)
        && ends_word(text, span.end, *last, ending)
        // If the phrase has spaces, so must the match: `cache_is_stale` is an identifier, and not a statement.
        && (has_spaces(&theirs) || !has_spaces(&ours))
        && ours.windows(2).zip(&theirs).all(|(ours, (_, gap))| gaps_agree((ours[0].0, ours[1].0), &ours[0].1, gap))
}

/// Each letter of `text` from the offset `at` on, with the spaces and symbols that follow it.
fn spell(text: &str, at: usize) -> Vec<(char, String)> {
    let mut letters = Vec::new();
    for (_, character) in fold::characters(text, at) {
        if character.is_alphanumeric() {
            letters.push((character, String::new()));
        } else if let Some((_, gap)) = letters.last_mut() {
            gap.push(character);
        }
    }
    letters
}

fn gaps_agree((left, right): (char, char), ours: &str, theirs: &str) -> bool {
    if ours == theirs {
        return true;
    }
    if is_break(theirs) && !is_break(ours) && !ours.contains(['\n', ':', ';']) {
        return false;
    }
    // Accept any gap with a line break: wrapping may split a word, and the next line may start with any marker.
    if ours.contains('\n') || theirs.contains('\n') {
        return true;
    }
    let splits = |one: &str, other: &str| has_space(one) && other.trim_matches(DECORATION).is_empty() && other != "_";
    let is_other_word = !is_unspaced(left) && !is_unspaced(right) && (splits(ours, theirs) || splits(theirs, ours));
    let is_other_number = right.is_ascii_digit()
        && (ours.ends_with(" -") != theirs.ends_with(" -")
            || left.is_ascii_digit() && (ours == ".") != (theirs == "."));
    let (our_signs, their_signs) = (signs(ours), signs(theirs));
    // Ignore an angle bracket that the text has and the phrase lacks. It belongs to an autolink or a tag.
    let is_other_sign = our_signs != their_signs && !(our_signs.is_empty() && matches!(&*their_signs, "<" | ">"));
    !(is_other_word || is_other_number || is_other_sign)
}

/// Whether a sentence or a paragraph ends in `gap`.
fn is_break(gap: &str) -> bool {
    let on_this_line = gap.split_once(char::is_whitespace).map_or("", |(attached, _)| attached);
    on_this_line.trim_end_matches(DECORATION).ends_with(['.', '!', '?']) || gap.matches('\n').count() > 1
}

/// The mathematical signs in `gap`, in ASCII.
fn signs(gap: &str) -> String {
    let spellings = [("≤", "<="), ("≥", ">="), ("≠", "!="), ("→", "->"), ("⇒", "=>")];
    let gap = spellings.iter().fold(gap.to_owned(), |gap, (sign, ascii)| gap.replace(sign, ascii));
    gap.chars().filter(|&sign| "<>=+%".contains(sign) || sign == '!' && gap.contains("!=")).collect()
}

fn begins_word(before: &str, first: char) -> bool {
    let mut before = before.chars().rev().filter(|&character| !is_combining_mark(character));
    match (before.next(), before.next()) {
        (Some('n' | 't'), Some('\\')) => true,
        (Some(next), _) if next.is_alphanumeric() => is_unspaced(next) || is_unspaced(first),
        (Some('-' | '_'), Some(beyond)) => !beyond.is_alphanumeric(),
        (Some('.' | ','), Some(beyond)) => !(beyond.is_ascii_digit() && first.is_ascii_digit()),
        _ => true,
    }
}

/// Whether the match that stops at `end` also ends a word. `last` is the phrase's last letter, and `ending` is what
/// follows that letter in the phrase, such as the `++` of `C++`.
fn ends_word(text: &str, end: usize, last: char, ending: &str) -> bool {
    let after: Vec<_> = fold::characters(text, end).map(|(_, character)| character).take(2).collect();
    let suffix = |next: Option<char>| next.filter(|next| "+#%".contains(*next));
    match after[..] {
        _ if suffix(after.first().copied()) != suffix(ending.chars().next()) => false,
        [next, ..] if next.is_alphanumeric() => is_unspaced(next) || is_unspaced(last),
        ['-' | '_' | '.' | '/', beyond] => !beyond.is_alphanumeric(),
        ['\'', beyond] => beyond != 't',
        [',' | ':', beyond] => !(beyond.is_ascii_digit() && last.is_ascii_digit()),
        _ => true,
    }
}

fn has_space(gap: &str) -> bool {
    gap.contains(char::is_whitespace)
}

/// Whether the letter is from a script in which spaces do not reliably separate words, such as Thai, Khmer, Chinese,
/// Japanese or Korean.
fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{0E00}'..='\u{109F}' | '\u{1780}'..='\u{17FF}' | '\u{2E80}'..='\u{D7FF}' | '\u{20000}'..)
}
