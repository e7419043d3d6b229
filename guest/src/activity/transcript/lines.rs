//! Cuts text that arrives in pieces into numbered lines.

use super::RECORD_LIMIT;

#[derive(Default)]
pub struct Lines {
    ended: u32,
    /// The start of a line whose end has not come.
    open: String,
    too_long: bool,
}

impl Lines {
    /// Calls `line` with each whole line, trimmed, or with none for a line longer than [`RECORD_LIMIT`].
    pub fn push(&mut self, chunk: &str, mut line: impl FnMut(u32, Option<&str>)) {
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', chunk.as_bytes()) {
            self.end_line(&chunk[start..end], &mut line);
            start = end + 1;
        }
        self.keep(&chunk[start..]);
    }

    pub fn finish(mut self, mut line: impl FnMut(u32, Option<&str>)) {
        if self.too_long || !self.open.is_empty() {
            self.end_line("", &mut line);
        }
    }

    fn end_line(&mut self, rest: &str, line: &mut impl FnMut(u32, Option<&str>)) {
        self.ended = self.ended.saturating_add(1);
        let text = if self.open.is_empty() && rest.len() <= RECORD_LIMIT {
            rest
        } else {
            self.keep(rest);
            &self.open
        };
        let text = text.trim_matches(|c: char| c.is_ascii_whitespace() || c == '\u{FEFF}');
        line(self.ended, (!self.too_long).then_some(text));
        self.open.clear();
        self.too_long = false;
    }

    fn keep(&mut self, text: &str) {
        self.too_long |= self.open.len() + text.len() > RECORD_LIMIT;
        if !self.too_long {
            self.open.push_str(text);
        }
    }
}
