//! Reads Cursor's agent transcripts.
//!
//! They record no ids, tool results, working folder or instructions. Only prompts have a time.

use super::{Format, Record, Signature};
use crate::activity::event::{Action, Dialect};
use crate::activity::transcript::injected::element;
use crate::activity::transcript::json;
use crate::activity::transcript::json::{Json, JsonError, fields};
use crate::activity::transcript::status::Status;
use crate::activity::transcript::timeline::Timeline;
use crate::activity::transcript::tools::{ToolCall, dialect_for_path};
use crate::base::time::Timestamp;

pub fn recognises(signature: &Signature, record: Record) -> bool {
    let has_content = signature.message.parse::<Signature>().content.is_some();
    record.key.is_empty()
        && !signature.r#type.is_some()
        && matches!(signature.role.word(), "user" | "assistant")
        && has_content
}

fields! {
    struct LogLine<'a> {
        r#type: Json<'a>,
        role: Json<'a>,
        message: Message<'a>,
    }

    struct Message<'a> {
        content: Vec<Block<'a>>,
    }

    struct Block<'a> {
        r#type: Json<'a>,
        text: Json<'a>,
        name: Json<'a>,
        input: Json<'a>,
    }
}

#[derive(Default)]
pub struct Cursor {
    /// The last path that a tool was given. Nothing else shows whether the system is Windows, where commands are
    /// PowerShell.
    last_path: Option<String>,
}

impl Format for Cursor {
    fn read(&mut self, record: Record, timeline: &mut Timeline) -> Result<(), JsonError> {
        let line: LogLine = json::object(record.json)?;
        timeline.header.ended = line.r#type.word() == "turn_ended";
        let has_calls = line.message.content.iter().any(|block| block.r#type.word() == "tool_use");
        for block in line.message.content.iter() {
            match (line.role.word(), block.r#type.word()) {
                ("user", "text") => {
                    let text = block.text.text();
                    timeline.set_time(element(&text, "timestamp").and_then(time));
                    timeline.prompt("", element(&text, "user_query").unwrap_or(&text));
                }
                ("assistant", "text") => say(&block.text.text(), has_calls, timeline),
                ("assistant", "tool_use") => self.call(block, timeline),
                _ => {}
            }
        }
        Ok(())
    }
}

impl Cursor {
    fn call(&mut self, block: &Block, timeline: &mut Timeline) {
        let mut call = ToolCall::of(block.name.word(), block.input, Dialect::Posix);
        let usual = dialect_for_path(call.folder.as_deref().or(self.last_path.as_deref()));
        match call.actions.first_mut() {
            Some(Action::Read { path, .. } | Action::Edit { path, .. }) => self.last_path = Some(path.clone()),
            Some(Action::Run { dialect, .. }) => *dialect = usual,
            _ => {}
        }
        let key = timeline.unnamed_call(call);
        timeline.finish_call(&key, Status::UNKNOWN, "");
    }
}

/// Adds a message. Cursor appends the agent's reasoning after a blank line, or `[REDACTED]` if that is hidden. Beside a
/// call, the text may be reasoning alone.
fn say(text: &str, has_calls: bool, timeline: &mut Timeline) {
    match text.trim_end().strip_suffix("[REDACTED]") {
        Some(said) => timeline.say("", said.trim_end()),
        None => {
            timeline.say_or_reason("", text.trim_end(), if has_calls { Some(0) } else { text.trim_end().find("\n\n") })
        }
    }
}

/// Parses a time of the form `Monday, Aug 24, 2026, 3:01 PM (UTC-5)`.
fn time(text: &str) -> Option<Timestamp> {
    let (local, offset) = text.split_once(", ")?.1.strip_suffix(')')?.split_once(" (UTC")?;
    let local = jiff::civil::DateTime::strptime("%b %d, %Y, %I:%M %p", local).ok()?;
    let (hours, minutes) = offset.split_once(':').unwrap_or((offset, "0"));
    let minutes =
        hours.parse::<i16>().map_or(0, |hours| i32::from(hours).abs() * 60) + i32::from(minutes.parse::<u8>().ok()?);
    let offset = jiff::tz::Offset::from_seconds(if offset.starts_with('-') { -60 } else { 60 } * minutes).ok()?;
    Some(offset.to_timestamp(local).ok()?.as_millisecond())
}
