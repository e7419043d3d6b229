//! Makes text from ledgers and transcripts safe to show.

use std::borrow::Cow;

/// Escapes line breaks and other control characters, so that a value cannot pose as a line that takeback wrote.
pub fn one_line(text: &str) -> Cow<'_, str> {
    escape(text, is_unsafe)
}

/// Like [`one_line`], but keeps line breaks and tabs.
pub fn many_lines(text: &str) -> Cow<'_, str> {
    escape(text, |character| is_unsafe(character) && !matches!(character, '\n' | '\t'))
}

/// Whether the character can control a terminal, break or reorder a line, or hide text (as Unicode's tags do).
fn is_unsafe(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{E0000}'..='\u{E007F}')
}

fn escape(text: &str, needs_escape: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(&needs_escape) {
        return text.into();
    }
    let mut escaped = String::new();
    for character in text.chars() {
        if needs_escape(character) {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    escaped.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn invisible_characters_are_spelled_out() {
        assert_eq!(one_line("é\u{1B}\u{202E}\u{E0041}"), r"é\u{1b}\u{202e}\u{e0041}");
    }
}
