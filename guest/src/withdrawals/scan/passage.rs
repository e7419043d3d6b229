//! The text around a copy: its own lines, and those that the same sentence was wrapped onto.
//!
//! Notes often have one statement to a line and no full stops, so a neighbouring line belongs only when it shows that.

use std::ops::Range;

use super::fold;
use super::spelling::DECORATION;
use super::vocabulary::Sense;

/// How many bytes on each side are looked at.
pub const REACH: usize = 4096;
/// And how many lines.
const WRAPS: usize = 3;
/// What may begin each line of a quotation or a comment.
const MARGIN: [char; 6] = [' ', '\t', '>', '/', '!', ';'];

pub struct Passage<'t> {
    /// The lines before the passage.
    pub above: &'t str,
    pub before: &'t str,
    pub after: &'t str,
    /// The passage's first line.
    pub line: &'t str,
}

impl<'t> Passage<'t> {
    pub fn around(text: &'t str, span: &Range<usize>) -> Self {
        let from = text.ceil_char_boundary(span.start.saturating_sub(REACH));
        let (text, span) =
            (&text[from..text.floor_char_boundary(span.end + REACH)], span.start - from..span.end - from);
        let line_at = |at: usize| {
            text[..at].rfind('\n').map_or(0, |end| end + 1)..text[at..].find('\n').map_or(text.len(), |end| at + end)
        };
        let (mut first, mut last) = (line_at(span.start), line_at(span.end));
        for _ in 0..WRAPS {
            let previous = first.start.checked_sub(1).map(line_at);
            first = previous.filter(|previous| runs_on(&text[previous.clone()], &text[first.clone()])).unwrap_or(first);
            let belongs = |next: &str| runs_on(&text[last.clone()], next) || refers_back(next);
            let next = (last.end < text.len()).then(|| line_at(last.end + 1));
            last = next.filter(|next| belongs(&text[next.clone()])).unwrap_or(last);
        }
        let (before, after) = (&text[first.start..span.start], &text[span.end..last.end]);
        Self { above: &text[..first.start], before, after, line: &text[first] }
    }

    /// Whether `id` is here, whole or, if it was generated, by a prefix that is long enough to mean it. An
    /// ordinary word or number is an id only in brackets or backticks.
    pub fn names(&self, id: &str) -> bool {
        const PREFIX: usize = "w-3f9a1c".len();
        if id.chars().all(char::is_alphabetic) || id.chars().all(|digit| digit.is_numeric() || digit == '.') {
            let marked = [format!("({id})"), format!("[{id}]"), format!("`{id}`")];
            return marked.iter().any(|marked| self.before.contains(marked) || self.after.contains(marked));
        }
        let is_generated = id.strip_prefix("w-").is_some_and(|hex| hex.bytes().all(|digit| digit.is_ascii_hexdigit()));
        let needle = id.get(..PREFIX).filter(|_| is_generated).unwrap_or(id);
        let is_in_word = |character: char| character.is_alphanumeric() || character == '-';
        [self.before, self.after].into_iter().any(|side| {
            side.match_indices(needle).any(|(at, _)| {
                let rest = side[at + needle.len()..].split(|character| !is_in_word(character)).next();
                let rest = rest.unwrap_or_default().trim_end_matches('-');
                !side[..at].trim_end_matches('-').ends_with(char::is_alphanumeric)
                    && id[needle.len()..].starts_with(rest)
            })
        })
    }
}

/// Whether `line` begins an item of a list or a row of a table.
pub fn is_item(line: &str) -> bool {
    let line = line.trim_start_matches(MARGIN);
    ["- ", "* ", "+ ", "• ", "|"].iter().any(|marker| line.starts_with(marker)) || fold::without_number(line) != line
}

pub fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches(MARGIN).len()
}

/// Whether the sentence at the end of `line` goes on in `next`.
fn runs_on(line: &str, next: &str) -> bool {
    // Comments begin each line as a list or a heading would.
    let margin = [" * ", "# "].into_iter().find(|margin| line.starts_with(margin) && next.starts_with(margin));
    let [line, next] = [line, next].map(|line| line[margin.map_or(0, str::len)..].trim_end());
    let (ending, opening) = (line.trim_end_matches(DECORATION), next.trim_start_matches(MARGIN));
    if opening.is_empty() || is_item(next) || opening.starts_with('#') || ending.ends_with(['.', '!', '?']) {
        return false;
    }
    let last_word = fold::plain(ending.rsplit(' ').next().unwrap_or_default()).replace('\'', "");
    let needs_more = matches!(Sense::of(&last_word), Sense::Negation | Sense::Report | Sense::Past | Sense::Filler);
    let first_word = opening.split(' ').next().unwrap_or_default();
    ending.ends_with([':', '(', '—'])
        || ending.strip_suffix(',').is_some_and(|rest| rest.ends_with(char::is_alphanumeric))
        || needs_more && last_word.chars().all(char::is_alphabetic)
        || is_item(line) && indentation(next) > indentation(line)
        || ["that", "is", "was", "has", "which", "but", "turned", "—"].contains(&first_word)
        || opening.starts_with('(') && opening.trim_end_matches('.').ends_with(')')
}

/// Whether `line` is a remark on the line before it, such as "That was wrong."
fn refers_back(line: &str) -> bool {
    let mut words = line.trim_start_matches(MARGIN).split(' ');
    matches!(words.next(), Some("This" | "That"))
        && matches!(words.next(), Some("is" | "was" | "has" | "turned" | "claim"))
        && !line.contains([':', '"', '“'])
}
