//! Scans a text of any length in bounded memory, and turns offsets into lines and columns.

use super::{Claim, Claims, passage};
use crate::base::wit::scan::{Occurrence, Position};

/// Text on each side of the part that is searched: room for a copy that begins in that part, and for its passage.
const MARGIN: usize = 8 * passage::REACH;

/// One text, so far.
#[derive(Default)]
pub struct Stream {
    /// The end of what was fed.
    tail: String,
    /// Copies that begin before this place in `tail` have been found.
    searched: Cursor,
    copies: Vec<Occurrence>,
}

#[derive(Clone, Copy, Default)]
struct Cursor {
    offset: usize,
    /// Both from 0.
    line: usize,
    column: usize,
}

impl Stream {
    pub fn feed(&mut self, claims: &Claims, piece: &str) {
        let mut text = std::mem::take(&mut self.tail) + piece;
        if text.len() > self.searched.offset + 4 * MARGIN {
            self.search(claims, &text, text.floor_char_boundary(text.len() - MARGIN));
            let spent = text.floor_char_boundary(self.searched.offset - MARGIN);
            text.drain(..spent);
            self.searched.offset -= spent;
        }
        self.tail = text;
    }

    pub fn finish(mut self, claims: &Claims, piece: &str) -> Vec<Occurrence> {
        let text = std::mem::take(&mut self.tail) + piece;
        self.search(claims, &text, text.len());
        self.copies
    }

    fn search(&mut self, claims: &Claims, text: &str, until: usize) {
        let unsearched = self.searched.offset..until;
        for (span, Claim { id, claim, because, instead }) in claims.search(text) {
            if unsearched.contains(&span.start) {
                self.searched = self.searched.moved(text, span.start);
                let (start, end) = (self.searched.position(), self.searched.moved(text, span.end).position());
                let (id, claim, because, instead) = (id.clone(), claim.clone(), because.clone(), instead.clone());
                self.copies.push(Occurrence { id, claim, because, instead, start, end });
            }
        }
        if until < text.len() {
            self.searched = self.searched.moved(text, until);
        }
    }
}

impl Cursor {
    fn moved(self, text: &str, offset: usize) -> Self {
        let passed = &text[self.offset..offset];
        let lines = memchr::memchr_iter(b'\n', passed.as_bytes()).count();
        let (column, rest) = passed.rsplit_once('\n').map_or((self.column, passed), |(_, rest)| (0, rest));
        // An editor does not count a byte-order mark.
        let rest = rest.trim_start_matches('\u{FEFF}');
        Self { offset, line: self.line + lines, column: column.saturating_add(rest.encode_utf16().count()) }
    }

    fn position(self) -> Position {
        let from_one = |count: usize| u32::try_from(count).unwrap_or(u32::MAX).saturating_add(1);
        Position { line: from_one(self.line), column: from_one(self.column) }
    }
}
