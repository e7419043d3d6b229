//! Cuts text that arrives in pieces into numbered lines.

use super::RECORD_LIMIT;

#[derive(Default)]
pub struct Lines {
    lines_ended: u32,
    /// The start of the current line, whose line break has not arrived yet.
    partial_line: String,
    /// Whether the current line has passed [`RECORD_LIMIT`], so that its text is dropped.
    too_long: bool,
}

impl Lines {
    /// Calls `line` with the number and the trimmed text of each line that `chunk` completes. The text is `None` for a
    /// line longer than [`RECORD_LIMIT`].
    pub fn push(&mut self, chunk: &str, mut line: impl FnMut(u32, Option<&str>)) {
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', chunk.as_bytes()) {
            self.end_line(&chunk[start..end], &mut line);
            start = end + 1;
        }
        self.keep(&chunk[start..]);
    }

    pub fn finish(mut self, mut line: impl FnMut(u32, Option<&str>)) {
        if self.too_long || !self.partial_line.is_empty() {
            self.end_line("", &mut line);
        }
    }

    fn end_line(&mut self, rest: &str, line: &mut impl FnMut(u32, Option<&str>)) {
        self.lines_ended = self.lines_ended.saturating_add(1);
        let text = if self.partial_line.is_empty() && rest.len() <= RECORD_LIMIT {
            rest
        } else {
            self.keep(rest);
            &self.partial_line
        };
        // An embedder may pass text that still has its byte-order mark. No later stage looks for one.
        let text = crate::base::text::trim_line(text);
        line(self.lines_ended, if self.too_long { None } else { Some(text) });
        self.partial_line.clear();
        self.too_long = false;
    }

    fn keep(&mut self, text: &str) {
        self.too_long |= self.partial_line.len() + text.len() > RECORD_LIMIT;
        if !self.too_long {
            self.partial_line.push_str(text);
        }
    }
}
