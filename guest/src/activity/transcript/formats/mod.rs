//! One reader for each client's transcripts, and how to tell them apart.

mod antigravity;
mod atif;
mod claude_code;
mod codex;
mod copilot;
mod cursor;
mod mini_swe_agent;
mod opencode;

use std::borrow::Cow;

use super::json::{self, Damage, Json, fields};
use super::timeline::Timeline;
use crate::activity::event::InstructionFile;

/// A line of a transcript, or a part of one that is a single document.
#[derive(Clone, Copy)]
pub struct Record<'r> {
    /// The member of the document that this is, or is an item of. Empty for a line.
    pub key: &'r str,
    pub line: u32,
    /// Empty for a record that was lost.
    pub json: &'r str,
}

impl Record<'_> {
    /// A record that is not wanted has to be sound all the same: a stray bracket in it may have swallowed others.
    fn pass_over(&self) -> Result<(), Damage> {
        json::whole::<Json>(self.json).map(drop)
    }

    /// The line that `value`, which is a part of this record, begins on.
    fn line_of(&self, value: Json) -> u32 {
        let offset = value.0.as_ptr().addr().wrapping_sub(self.json.as_ptr().addr());
        let before = self.json.as_bytes().get(..offset).unwrap_or_default();
        self.line + memchr::memchr_iter(b'\n', before).count() as u32
    }
}

pub trait Format {
    /// Fails, before it has written anything, when the record is not a JSON object.
    fn read(&mut self, record: Record, timeline: &mut Timeline) -> Result<(), Damage>;
}

/// A format's name, whether a record can only be of that format, and its reader.
type Known = (&'static str, fn(&Marks, Record) -> bool, fn() -> Box<dyn Format>);

const KNOWN: [Known; 8] = [
    ("claude-code", claude_code::recognises, reader::<claude_code::ClaudeCode>),
    ("codex", codex::recognises, reader::<codex::Codex>),
    ("copilot", copilot::recognises, reader::<copilot::Copilot>),
    ("opencode", opencode::recognises, reader::<opencode::OpenCode>),
    ("cursor", cursor::recognises, reader::<cursor::Cursor>),
    ("antigravity", antigravity::recognises, reader::<antigravity::Antigravity>),
    ("mini-swe-agent", mini_swe_agent::recognises, reader::<mini_swe_agent::MiniSweAgent>),
    ("atif", atif::recognises, reader::<atif::Atif>),
];

fn reader<F: Format + Default + 'static>() -> Box<dyn Format> {
    Box::<F>::default()
}

fields! {
    /// The fields that give a format away.
    struct Marks<'a> {
        r#type: Json<'a>,
        message: Json<'a>,
        session_id: Json<'a> = "sessionId",
        leaf_uuid: Json<'a> = "leafUuid",
        id: Json<'a>,
        info: Json<'a>,
        payload: Json<'a>,
        record_type: Json<'a>,
        call_id: Json<'a>,
        role: Json<'a>,
        content: Json<'a>,
        data: Json<'a>,
        parts: Json<'a>,
        time: Json<'a>,
        step_index: Json<'a>,
        step_id: Json<'a>,
        source: Json<'a>,
        mini_version: Json<'a>,
    }
}

pub fn recognise(record: Record) -> Option<(&'static str, Box<dyn Format>)> {
    let marks = json::row(record.json).unwrap_or_default();
    KNOWN.iter().find(|(_, recognises, _)| recognises(&marks, record)).map(|(name, _, reader)| (*name, reader()))
}

pub fn names() -> String {
    KNOWN.map(|(name, ..)| name).join(", ")
}

fields! {
    /// An instruction file as Claude Code and OpenCode record it.
    struct LoadedFile<'a> {
        path: Json<'a>,
        content: Json<'a>,
    }
}

impl LoadedFile<'_> {
    fn file(&self) -> InstructionFile {
        InstructionFile::new(self.path, self.content)
    }
}

impl InstructionFile {
    fn new(path: Json, text: Json) -> Self {
        Self { path: path.string().map(Cow::into_owned), text: text.string().map(Cow::into_owned) }
    }
}

fn after<'t>(text: &'t str, label: &str) -> Option<&'t str> {
    Some(&text[crate::base::text::find(text, label)? + label.len()..])
}

/// The whole number that follows the first `label` in `text`.
fn number_after(text: &str, label: &str) -> Option<i32> {
    let rest = after(text, label)?;
    let digits = rest.trim_start().split(|c: char| c != '-' && !c.is_ascii_digit()).next()?;
    Json(digits).number()
}

/// The name that follows the first `label` in `text`.
fn name_after<'t>(text: &'t str, label: &str) -> Option<&'t str> {
    let rest = after(text, label)?;
    rest.split(|c: char| !c.is_alphanumeric() && !"-_/".contains(c)).next().filter(|name| !name.is_empty())
}
