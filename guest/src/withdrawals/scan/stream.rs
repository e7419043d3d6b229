//! Searches a text that arrives in pieces, in bounded memory, and gives each copy its line and column.

use super::claims::{Claim, Claims, Match, MatchKind};
use super::{passage, spacing};
use crate::base::text::without_byte_order_mark;
use crate::base::wit::scan::{Matches, Occurrence, Position};

/// How many bytes are kept on each side of the part being searched. A copy may run past the end of that part, and
/// judging it takes the text around it.
const MARGIN: usize = 8 * passage::REACH;

/// The state of a search through one text.
#[derive(Default)]
pub struct Stream {
    /// The most recent text. Earlier text has been searched and dropped.
    tail: String,
    /// How far `tail` has been searched. Every copy that starts before this place is in `copies`.
    searched: Cursor,
    copies: Vec<Occurrence>,
    /// `None` unless near copies are wanted.
    near: Option<Vec<Occurrence>>,
}

/// A place in the text. `offset` is in bytes from the start of [`Stream::tail`].
#[derive(Clone, Copy, Default)]
struct Cursor {
    offset: usize,
    /// The line in the whole text, counted from 0.
    line: usize,
    /// The column in UTF-16 code units, counted from 0.
    column: usize,
}

impl Claims {
    /// Finds the copies in a text that is passed whole.
    pub fn find(&self, text: &str) -> Vec<Occurrence> {
        Stream::default().finish(self, text).copies
    }
}

impl Stream {
    pub fn with_near_copies() -> Self {
        Self { near: Some(Vec::new()), ..Self::default() }
    }

    pub fn feed(&mut self, claims: &Claims, piece: &str) {
        let mut text = self.take_tail_with(piece);
        if text.len() > self.searched.offset + 4 * MARGIN {
            self.search(claims, &text, text.floor_char_boundary(text.len() - MARGIN));
            let spent = text.floor_char_boundary(self.searched.offset - MARGIN);
            text.drain(..spent);
            self.searched.offset -= spent;
        }
        self.tail = text;
    }

    pub fn finish(mut self, claims: &Claims, piece: &str) -> Matches {
        let text = self.take_tail_with(piece);
        self.search(claims, &text, text.len());
        Matches { copies: self.copies, near: self.near.unwrap_or_default() }
    }

    /// Joins the tail and the next piece. A byte-order mark at the very start is dropped, as editors give it no column.
    fn take_tail_with(&mut self, piece: &str) -> String {
        let piece = if self.tail.is_empty() { without_byte_order_mark(piece) } else { piece };
        spacing::append(&mut self.tail, piece);
        std::mem::take(&mut self.tail)
    }

    fn search(&mut self, claims: &Claims, text: &str, until: usize) {
        let unsearched = self.searched.offset..until;
        let matches = if self.near.is_some() { claims.search_with_near_copies(text) } else { claims.search(text) };
        for Match { span, claim: Claim { id, claim, because, instead }, kind } in matches {
            let list = match (kind, &mut self.near) {
                (MatchKind::Copy, _) => &mut self.copies,
                (MatchKind::NearCopy, Some(near)) => near,
                _ => continue,
            };
            if unsearched.contains(&span.start) {
                self.searched = self.searched.moved(text, span.start);
                let (start, end) = (self.searched.position(), self.searched.moved(text, span.end).position());
                let (id, claim, because, instead) = (id.clone(), claim.clone(), because.clone(), instead.clone());
                list.push(Occurrence { id, claim, because, instead, start, end });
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
        Self { offset, line: self.line + lines, column: column.saturating_add(rest.encode_utf16().count()) }
    }

    fn position(self) -> Position {
        let from_one = |count: usize| u32::try_from(count).unwrap_or(u32::MAX).saturating_add(1);
        Position { line: from_one(self.line), column: from_one(self.column) }
    }
}
