//! Reads text as a person would see it rendered. Tags, link targets and list numbers are skipped, letters become lower
//! case, an accent joins its letter, and typographic punctuation becomes ASCII.

use std::ops::Range;

use unicode_normalization::char::compose;

/// The ASCII characters that can start markup, an escape or a numbered line.
pub const MARKUP: &[u8] = b"\n[]<&\\";

/// The longest tag or link target, in bytes.
const REACH: usize = 1024;

const TAGS: [&str; 17] =
    ["a", "b", "br", "code", "del", "em", "i", "ins", "kbd", "mark", "s", "span", "strong", "sub", "sup", "tt", "u"];

const ENTITIES: [(&str, char); 13] = [
    ("amp", '&'),
    ("apos", '\''),
    ("gt", '>'),
    ("hellip", '…'),
    ("ldquo", '"'),
    ("lsquo", '\''),
    ("lt", '<'),
    ("mdash", '—'),
    ("nbsp", ' '),
    ("ndash", '-'),
    ("quot", '"'),
    ("rdquo", '"'),
    ("rsquo", '\''),
];

/// The rendered characters of `text` from the offset `at` on, each with the range of bytes that it came from.
pub fn characters(text: &str, mut at: usize) -> impl Iterator<Item = (Range<usize>, char)> {
    let steps = std::iter::from_fn(move || {
        let start = at;
        let (character, length) = (start < text.len()).then(|| step(text, start))?;
        at += length;
        Some(character.map(|character| (start..at, character)))
    });
    steps.flatten()
}

pub fn plain(text: &str) -> String {
    characters(text, 0).map(|(_, character)| character).collect()
}

/// Reads one character or one piece of markup at the offset `at`. Returns the character that it renders as, if any, and
/// its length in bytes.
pub fn step(text: &str, at: usize) -> (Option<char>, usize) {
    let mut characters = text[at..].chars();
    let first = characters.next().unwrap_or_default();
    let rest = characters.as_str();
    let markup = match first {
        '\n' => list_number(&text[..at], rest).map(|length| (Some('\n'), length)),
        '[' => rest.strip_prefix('^').and_then(|note| until(note, b']')).map(|note| (None, note.len() + 2)),
        ']' => link_target(rest).map(|length| (None, length)),
        '<' => tag(rest),
        '&' => entity(rest),
        '\\' => escape(rest),
        _ => None,
    };
    let (character, length) = markup.unwrap_or_else(|| with_accents(first, rest));
    (character.and_then(usual_form), first.len_utf8() + length)
}

/// Whether `bytes` may start with a combining accent that belongs to an ASCII letter before it.
pub fn starts_with_accent(bytes: &[u8]) -> bool {
    matches!(bytes.first(), Some(0xCC | 0xCD))
}

/// Joins `letter` with the combining characters that start `rest`. Also returns their length.
fn with_accents(mut letter: char, rest: &str) -> (Option<char>, usize) {
    let mut length = 0;
    for accent in rest.chars().take_while(|next| !next.is_ascii()) {
        let Some(composed) = compose(letter, accent) else { break };
        (letter, length) = (composed, length + accent.len_utf8());
    }
    (Some(letter), length)
}

/// Removes a list item's number from the start of `text`.
pub fn without_number(text: &str) -> &str {
    let item = text.trim_start_matches([' ', '\t', '>']);
    let digits = item.bytes().take(4).take_while(u8::is_ascii_digit).count();
    let rest = item[digits..].strip_prefix(['.', ')']).filter(|rest| digits > 0 && rest.starts_with([' ', '\t']));
    rest.unwrap_or(text)
}

fn usual_form(character: char) -> Option<char> {
    Some(match character {
        '\r' | '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{2060}' | '\u{FEFF}' => return None,
        '\0'..='\x7F' => character.to_ascii_lowercase(),
        '‘' | '’' | '‚' | 'ʼ' | '′' => '\'',
        '“' | '”' | '„' | '«' | '»' | '″' => '"',
        '‐' | '‑' | '‒' | '–' | '−' => '-',
        'ς' => 'σ',
        _ => character.to_lowercase().next()?,
    })
}

/// The length of the list number that starts `line`, if it has one. Wrapping can also move a sentence's last number to
/// the start of a line. So a number counts only if the text `before` it ends in a numbered item, a full stop or a
/// colon.
fn list_number(before: &str, line: &str) -> Option<usize> {
    let number_length = |line: &str| line.len() - without_number(line).len();
    let length = number_length(line);
    if length == 0 {
        return None;
    }
    let follows_item = || before.rsplit('\n').next().is_some_and(|previous| number_length(previous) > 0);
    if before.trim_end().ends_with(['.', ':']) || follows_item() { Some(length) } else { None }
}

/// The length of the Markdown link target that starts `text`: `(address "title")` or `[reference]`.
fn link_target(text: &str) -> Option<usize> {
    let target = match text.as_bytes().first()? {
        b'(' => until(&text[1..], b')')?,
        b'[' => until(&text[1..], b']')?,
        _ => return None,
    };
    target.split_once(' ').is_none_or(|(_, title)| title.starts_with(['"', '\''])).then_some(target.len() + 2)
}

fn tag(text: &str) -> Option<(Option<char>, usize)> {
    let inside = until(text, b'>')?;
    let name = inside.trim_start_matches('/').split([' ', '/']).next()?;
    let name = TAGS.into_iter().find(|tag| tag.eq_ignore_ascii_case(name))?;
    Some(((name == "br").then_some('\n'), inside.len() + 1))
}

fn entity(text: &str) -> Option<(Option<char>, usize)> {
    let name = until(text, b';')?;
    let character = match (name.strip_prefix("#x"), name.strip_prefix('#')) {
        (Some(digits), _) => from_digits(digits, 16)?,
        (None, Some(digits)) => from_digits(digits, 10)?,
        (None, None) => ENTITIES.into_iter().find(|(known, _)| *known == name)?.1,
    };
    Some((Some(character), name.len() + 1))
}

/// Reads a backslash escape of the kind found in JSON and source code. Markdown's escapes need no handling, since
/// matching ignores the backslash anyway.
fn escape(text: &str) -> Option<(Option<char>, usize)> {
    match text.as_bytes().first()?.to_ascii_lowercase() {
        b'n' => Some((Some('\n'), 1)),
        b'r' => Some((None, 1)),
        b't' => Some((Some(' '), 1)),
        b'u' => Some((Some(from_digits(text.get(1..5)?, 16)?), 5)),
        _ => None,
    }
}

fn from_digits(digits: &str, radix: u32) -> Option<char> {
    char::from_u32(u32::from_str_radix(digits, radix).ok()?)
}

/// The text before the first `end` byte, if that byte is on this line and within [`REACH`].
fn until(text: &str, end: u8) -> Option<&str> {
    let near = &text.as_bytes()[..text.len().min(REACH)];
    memchr::memchr2(end, b'\n', near).filter(|&at| near[at] == end).map(|at| &text[..at])
}
