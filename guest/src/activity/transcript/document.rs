//! Cuts one large JSON document into records: each member of its top object, and each item of a member that is a list.
//!
//! It follows only brackets and quotes. Whether a record is JSON is for its format to find out.

use super::RECORD_LIMIT;
use super::formats::Record;
use super::json::end_of_string;

/// The key that the items of a document that is itself a list are given.
const BARE_LIST: &str = "messages";

#[derive(Default)]
pub struct Document {
    /// How many brackets are open, the record's own included.
    depth: usize,
    /// The depth that records lie at.
    floor: usize,
    /// The member being read; none while its key is still to come.
    key: Option<String>,
    /// The record's text on earlier lines.
    text: String,
    /// The line that the record began on, while one is open.
    began: Option<u32>,
    last_line: u32,
}

impl Document {
    /// Whether a transcript that begins with this line is one document.
    pub fn starts_with(line: &str) -> bool {
        const FIRST_KEYS: [&str; 6] =
            ["info", "messages", "schema_version", "steps", "trajectory_format", "instance_id"];
        match line.split_at_checked(1).map(|(bracket, rest)| (bracket, rest.trim_start())) {
            Some(("{" | "[", "")) => true,
            Some(("[", rest)) => rest.starts_with('{'),
            Some(("{", rest)) => {
                rest.split('"').nth(1).is_some_and(|key| FIRST_KEYS.contains(&key))
                    || rest.starts_with("\"agent\"") && rest.contains("\"schema_version\"")
            }
            _ => false,
        }
    }

    pub fn push(&mut self, number: u32, line: &str, mut record: impl FnMut(Record)) {
        self.last_line = number;
        let (mut start, mut at) = (0, 0);
        while let Some(&byte) = line.as_bytes().get(at) {
            // No string goes on past its line.
            let next = if byte == b'"' { end_of_string(line.as_bytes(), at + 1).unwrap_or(line.len()) } else { at + 1 };
            if self.began.is_some() && self.depth == self.floor && matches!(byte, b',' | b']' | b'}') {
                self.end_record(&line[start..at], &mut record);
            }
            if self.began.is_none() && self.begins_record(byte, line.get(at..next).unwrap_or_default()) {
                (self.began, start) = (Some(number), at);
            }
            match byte {
                b'{' | b'[' => self.depth += 1,
                b'}' | b']' => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
            at = next;
        }
        if self.began.is_some() && self.text.len() <= RECORD_LIMIT {
            self.text.extend([&line[start..], "\n"]);
        }
    }

    /// The line from which on nothing could be read, when the document has no end.
    pub fn unfinished(self) -> Option<u32> {
        self.began.or((self.depth > 0).then_some(self.last_line))
    }

    /// Follows the punctuation and the keys between records.
    fn begins_record(&mut self, byte: u8, token: &str) -> bool {
        let in_top_object = self.depth == 1 && self.floor == 1 && self.key.as_deref() != Some(BARE_LIST);
        match byte {
            b' ' | b'\t' | b'\r' | b':' | b'}' => {}
            b'{' if self.depth == 0 => (self.floor, self.key) = (1, None),
            b'[' if self.depth == 0 => (self.floor, self.key) = (1, Some(BARE_LIST.to_owned())),
            b'[' if self.depth == 1 => self.floor = 2,
            b']' => (self.floor, self.key) = (1, None),
            b',' if in_top_object => self.key = None,
            b',' => {}
            b'"' if self.key.is_none() => self.key = Some(token.trim_matches('"').to_owned()),
            _ => return true,
        }
        false
    }

    fn end_record(&mut self, rest: &str, record: &mut impl FnMut(Record)) {
        self.text.push_str(rest);
        let json = if self.text.len() <= RECORD_LIMIT { self.text.trim_end() } else { "" };
        let line = self.began.take().unwrap_or_default();
        record(Record { key: self.key.as_deref().unwrap_or_default(), line, json });
        self.text.clear();
    }
}
