//! Builds a digest from the text of a transcript, which arrives in chunks.

use super::event_collector::EventCollector;
use super::request::{EncodedDigest, JudgeRequest, TranscriptInfo};
use crate::activity::event::Event;
use crate::activity::transcript::{Options, Reader};
use crate::base::problem::Result;

/// Events are matched only after this many bytes have been read. Switching between reading and matching more often is
/// slower, because each pushes the other's code out of the processor's caches.
const BATCH_BYTES: usize = 2 << 20;

/// Reads one transcript of any known format, and makes its digest.
pub struct DigestBuilder {
    reader: Reader,
    collector: EventCollector,
    /// The events that have been read and not yet matched.
    batch: Vec<Event>,
    batch_bytes: usize,
    /// Whether to count lines, which is needed only to check the lines that a given verdict cites.
    counts_lines: bool,
    line_breaks: u32,
    ends_in_line_break: bool,
}

impl DigestBuilder {
    /// `cited_lines` are the lines that a given verdict will cite. For ordinary judging there are none.
    pub fn new(request: &JudgeRequest, transcript: TranscriptInfo, cited_lines: Vec<u32>) -> Self {
        let counts_lines = !cited_lines.is_empty();
        let collector = EventCollector::new(request, transcript, cited_lines);
        let reader = Reader::new(Options { outputs: collector.needs_outputs() });
        Self {
            reader,
            collector,
            batch: Vec::new(),
            batch_bytes: 0,
            counts_lines,
            line_breaks: 0,
            ends_in_line_break: true,
        }
    }

    /// Takes the next piece of the transcript, which may be cut anywhere.
    pub fn push(&mut self, chunk: &str) {
        if self.counts_lines && !chunk.is_empty() {
            self.line_breaks += memchr::memchr_iter(b'\n', chunk.as_bytes()).count() as u32;
            self.ends_in_line_break = chunk.ends_with('\n');
        }
        self.reader.push(chunk, &mut |event| self.batch.push(event));
        self.batch_bytes += chunk.len();
        if self.batch_bytes >= BATCH_BYTES {
            self.batch_bytes = 0;
            self.collector.add_events(self.reader.header(), self.batch.drain(..));
        }
    }

    /// Fails when the text is in no known transcript format.
    pub fn finish(mut self) -> Result<EncodedDigest> {
        let header = self.reader.finish(&mut |event| self.batch.push(event));
        let header = header.map_err(|problem| problem.in_file(self.collector.transcript_name()).invalid())?;
        self.collector.add_events(&header, self.batch.drain(..));
        self.collector.set_line_count(self.line_breaks + u32::from(!self.ends_in_line_break));
        Ok(self.collector.finish_transcript(header))
    }
}
