//! The `*` wildcard in a command's words and in tool names. Unlike the `*` of a glob, it also matches `/`.

use crate::activity::shell::UNKNOWN_TEXT;

/// Whether `text` matches `pattern`, in which `*` stands for any text and nothing else is special.
pub fn word_matches(pattern: &str, text: &str) -> bool {
    let Some(first_star) = pattern.bytes().position(|byte| byte == b'*') else { return pattern == text };
    let (start, rest) = (&pattern[..first_star], &pattern[first_star + 1..]);
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let Some(mut unmatched) = text.strip_prefix(start).and_then(|text| text.strip_suffix(end)) else { return false };
    for piece in middle.split('*') {
        let Some((_, after)) = unmatched.split_once(piece) else { return false };
        unmatched = after;
    }
    true
}

/// Whether `word` has unknown parts, such as a variable, whose values could make it equal to `wanted`.
pub fn could_be(word: &str, wanted: &str) -> bool {
    word.contains(UNKNOWN_TEXT) && word_matches(&word.replace(UNKNOWN_TEXT, "*"), wanted)
}
