//! Finds the *passage* around a match: its own lines, and the neighbouring lines that continue its sentence.
//!
//! Notes often have one statement on each line and no full stops. So a neighbouring line is included only if its
//! wording or punctuation shows that the sentence runs on.

use std::ops::Range;

use super::fold;
use super::spelling::DECORATION;
use super::vocabulary::Sense;

/// The most bytes to look at on each side of a match.
pub const REACH: usize = 4096;
/// On a line that is longer than [`REACH`], how many bytes on each side of a match are split into clauses. Such a line
/// may hold thousands of matches.
const SHORT_REACH: usize = 256;
/// The most lines to add on each side of a match.
const WRAPS: usize = 3;
/// Characters that can start every line of a block quote or a code comment.
const MARGIN: [char; 6] = [' ', '\t', '>', '/', '!', ';'];

pub struct Passage<'t> {
    /// The lines above the passage, in which a heading may be found.
    pub above: &'t str,
    /// The part of the passage before the match.
    pub before: &'t str,
    /// The part of the passage after the match.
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
            if first.start > 0 {
                let previous = line_at(first.start - 1);
                if runs_on(&text[previous.clone()], &text[first.clone()]) {
                    first = previous;
                }
            }
            if last.end < text.len() {
                let next = line_at(last.end + 1);
                if runs_on(&text[last.clone()], &text[next.clone()]) || refers_back(&text[next.clone()]) {
                    last = next;
                }
            }
        }
        let (before, after) = (&text[first.start..span.start], &text[span.end..last.end]);
        Self { above: &text[..first.start], before, after, line: &text[first] }
    }

    /// The words before and after the match that may speak of it.
    pub fn surrounding_words(&self) -> (&'t str, &'t str) {
        let Self { before, after, .. } = *self;
        if before.len() + after.len() < REACH {
            return (before, after);
        }
        let start = before.ceil_char_boundary(before.len().saturating_sub(SHORT_REACH));
        (&before[start..], &after[..after.floor_char_boundary(SHORT_REACH)])
    }

    /// Whether the passage cites the withdrawal `id`. A generated id may be shortened, down to six digits. An id that
    /// is an ordinary word or number counts only inside brackets or backticks.
    pub fn names(&self, id: &str) -> bool {
        const PREFIX: usize = "w-3f9a1c".len();
        if id.chars().all(char::is_alphabetic) || id.chars().all(|digit| digit.is_numeric() || digit == '.') {
            let marked = [format!("({id})"), format!("[{id}]"), format!("`{id}`")];
            return marked.iter().any(|marked| self.before.contains(marked) || self.after.contains(marked));
        }
        let is_generated = id.strip_prefix("w-").is_some_and(|hex| hex.bytes().all(|digit| digit.is_ascii_hexdigit()));
        let needle = if is_generated { id.get(..PREFIX).unwrap_or(id) } else { id };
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

/// Whether `line` begins an item of a list or a row of a table. Only its start is read.
pub fn is_item(line: &str) -> bool {
    let line = line.trim_start_matches(MARGIN);
    ["- ", "* ", "+ ", "• ", "|"].iter().any(|marker| line.starts_with(marker))
        || fold::without_number(line).len() < line.len()
}

pub fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches(MARGIN).len()
}

/// Whether the sentence at the end of `line` goes on in `next`.
fn runs_on(line: &str, next: &str) -> bool {
    // When both lines start with ` * ` or `# `, take that for a code comment's margin, and not for a list or a heading.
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

/// Whether `line` comments on the line before it, as "That was wrong." does.
fn refers_back(line: &str) -> bool {
    let mut words = line.trim_start_matches(MARGIN).split(' ');
    matches!(words.next(), Some("This" | "That"))
        && matches!(words.next(), Some("is" | "was" | "has" | "turned" | "claim"))
        && !line.contains([':', '"', '“'])
}
