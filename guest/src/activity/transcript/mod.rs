//! Turns any client's transcript into the same [`Event`]s.
//!
//! Text is cut into records (`lines`, `document`), a format recognised from their content says what each means
//! (`formats`), and `timeline` joins calls to their results. Nothing holds more than one record and a bounded queue.

mod document;
mod formats;
mod injected;
mod json;
mod lines;
mod status;
#[cfg(test)]
mod tests;
mod timeline;
mod tools;

use document::Document;
use formats::{Format, Record};
use json::Damage;
use lines::Lines;
use timeline::Timeline;

use crate::activity::event::{Action, Event, Header};
use crate::base::problem::Problem;

/// The most bytes of one record. A longer one becomes a [`Action::Gap`].
const RECORD_LIMIT: usize = 64 << 20;

type Sink<'s> = &'s mut dyn FnMut(Event);

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Whether to keep the text that tools returned, which is most of a transcript.
    pub outputs: bool,
}

/// Reads one transcript, piece by piece. Where the pieces are cut makes no difference to the events.
pub struct Reader {
    lines: Lines,
    /// Set when the transcript is one JSON document, and not a record to a line.
    document: Option<Document>,
    records: Records,
}

impl Reader {
    pub fn new(options: Options) -> Self {
        let records = Records { format: None, held: Vec::new(), held_bytes: 0, timeline: Timeline::new(options) };
        Self { lines: Lines::default(), document: None, records }
    }

    /// Gives `sink` the events that are complete. A call waits for its result, and later events wait behind it.
    pub fn push(&mut self, chunk: &str, sink: &mut dyn FnMut(Event)) {
        self.lines.push(chunk, |number, line| self.records.line(&mut self.document, number, line, sink));
    }

    /// What is known so far. It covers every event that has been given out.
    pub fn header(&self) -> &Header {
        &self.records.timeline.header
    }

    pub fn finish(self, sink: &mut dyn FnMut(Event)) -> Result<Header, Problem> {
        let Self { lines, mut document, mut records } = self;
        lines.finish(|number, line| records.line(&mut document, number, line, sink));
        if let Some(line) = document.and_then(Document::unfinished) {
            records.take(Record { key: "", line, json: "" }, sink);
        }
        if records.format.is_none() {
            let cause =
                if records.held_bytes == 0 { "it is empty" } else { "its format is not one that takeback reads" };
            return Err(Problem::new("unknown-format", format!("this is not a transcript: {cause}"))
                .help(format!("give a transcript in one of these formats: {}", formats::names())));
        }
        Ok(records.timeline.finish(sink))
    }
}

/// Hands records to their format, once one of them has shown which that is.
struct Records {
    format: Option<Box<dyn Format>>,
    /// The key, line and text of the records that came before that.
    held: Vec<(String, u32, String)>,
    held_bytes: usize,
    timeline: Timeline,
}

impl Records {
    /// A file that shows no format within this many records, or [`RECORD_LIMIT`] bytes, has none.
    const PATIENCE: usize = 2000;

    /// `text` is none for a line that was too long to keep.
    fn line(&mut self, document: &mut Option<Document>, line: u32, text: Option<&str>, sink: Sink) {
        if self.format.is_none() && document.is_none() && text.is_some_and(Document::starts_with) {
            // What a command printed before the document is no part of it.
            self.held.retain(|(_, _, json)| json.starts_with('{'));
            *document = Some(Document::default());
        }
        match (document, text) {
            (Some(document), Some(text)) => document.push(line, text, |record| self.take(record, sink)),
            (None, Some("")) => {}
            _ => self.take(Record { key: "", line, json: text.unwrap_or_default() }, sink),
        }
    }

    fn take(&mut self, record: Record, sink: Sink) {
        if self.format.is_none() {
            if self.held.len() == Self::PATIENCE || self.held_bytes > RECORD_LIMIT {
                return;
            }
            let Some((name, format)) = formats::recognise(record) else {
                self.held_bytes += record.json.len() + 1;
                return self.held.push((record.key.to_owned(), record.line, record.json.to_owned()));
            };
            (self.timeline.header.format, self.format) = (name, Some(format));
            for (key, line, json) in std::mem::take(&mut self.held) {
                self.read(Record { key: &key, line, json: &json });
            }
        }
        self.read(record);
        self.timeline.release(sink);
    }

    fn read(&mut self, record: Record) {
        let Some(format) = &mut self.format else { return };
        self.timeline.line = record.line;
        match format.read(record, &mut self.timeline) {
            Ok(()) if !record.json.is_empty() => {}
            Err(Damage::Malformed) => match json::joined_rows(record.json) {
                Some(rows) => rows.into_iter().for_each(|json| self.read(Record { json, ..record })),
                None => self.timeline.gap("this record is damaged"),
            },
            _ => self.timeline.gap("this record is cut short, or too long to read"),
        }
    }
}
