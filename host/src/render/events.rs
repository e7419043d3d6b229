//! The output of `events`.

use std::fmt::{self, Write};

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::output::Output;
use super::text::one_line;
use super::time::timestamp;
use crate::failure::Result;
use crate::ops::events::{Listed, TranscriptEvents};
use crate::runtime::wit::transcripts::{CallOutcome, Event, EventKind};

/// As text, a message is cut after this many characters. Commands and paths are never cut.
const MESSAGE_WIDTH: usize = 120;

#[derive(serde::Serialize)]
struct Body<'a> {
    events: Vec<EventInFile<'a>>,
}

struct EventInFile<'a> {
    file: &'a str,
    event: &'a Event,
}

pub fn print(output: Output, listed: &Listed) -> Result<()> {
    let mut body = Body { events: Vec::new() };
    for TranscriptEvents { file, events } in &listed.transcripts {
        body.events.extend(events.iter().map(|event| EventInFile { file, event }));
    }
    output.report(&body, &listed.problems, |text| {
        for TranscriptEvents { file, events } in &listed.transcripts {
            if !events.is_empty() {
                write_file(text, file, events)?;
            }
        }
        Ok(())
    })
}

fn write_file(text: &mut String, file: &str, events: &[Event]) -> fmt::Result {
    writeln!(text, "{}{}", if text.is_empty() { "" } else { "\n" }, one_line(file))?;
    for event in events {
        let status = match (event.outcome, event.exit_code) {
            (Some(CallOutcome::Failed), Some(code)) => format!("exit {code}"),
            (outcome, _) => outcome.map(outcome_name).unwrap_or_default().to_owned(),
        };
        let is_message = event.outcome.is_none();
        let (shown, more) = match event.text.char_indices().nth(MESSAGE_WIDTH) {
            Some((end, _)) if is_message => (&event.text[..end], "…"),
            _ => (event.text.as_str(), ""),
        };
        writeln!(text, "{:>6}  {:<4}  {status:<8}  {}{more}", event.line, names(event.kind).0, one_line(shown))?;
    }
    Ok(())
}

/// Returns the name of this kind of event, and the JSON key that holds such an event's text.
fn names(kind: EventKind) -> (&'static str, &'static str) {
    match kind {
        EventKind::Run => ("run", "command"),
        EventKind::Read => ("read", "path"),
        EventKind::Edit => ("edit", "path"),
        EventKind::Tool => ("tool", "name"),
        EventKind::Say => ("say", "text"),
        EventKind::User => ("user", "text"),
    }
}

fn outcome_name(outcome: CallOutcome) -> &'static str {
    match outcome {
        CallOutcome::Ok => "ok",
        CallOutcome::Failed => "failed",
        CallOutcome::NotRun => "not-run",
        CallOutcome::Unknown => "unknown",
    }
}

/// Serializes as `{kind, file, line, command | path | name | text, outcome?, exit_code?, time?, agent?, folder?}`.
impl Serialize for EventInFile<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (event, (kind, key)) = (self.event, names(self.event.kind));
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("kind", kind)?;
        map.serialize_entry("file", self.file)?;
        map.serialize_entry("line", &event.line)?;
        map.serialize_entry(key, &event.text)?;
        if let Some(outcome) = event.outcome {
            map.serialize_entry("outcome", outcome_name(outcome))?;
        }
        if let Some(code) = &event.exit_code {
            map.serialize_entry("exit_code", code)?;
        }
        if let Some(time) = event.time {
            map.serialize_entry("time", &timestamp(time))?;
        }
        if let Some(agent) = &event.agent {
            map.serialize_entry("agent", agent)?;
        }
        if let Some(folder) = &event.folder {
            map.serialize_entry("folder", folder)?;
        }
        map.end()
    }
}
