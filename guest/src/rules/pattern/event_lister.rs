//! Lists the events of a transcript in the form of `wit/transcripts.wit`, for `takeback events` and for embedders.

use super::filter::EventFilter;
use crate::activity::event::{Action, Event, Outcome};
use crate::activity::transcript::{Options, Reader};
use crate::base::problem::{Problem, Result};
use crate::base::wit::transcripts;
use crate::base::wit::transcripts::{Batch, CallOutcome, EventKind};

/// Reads a transcript in chunks, and returns the events that pass a filter.
pub struct EventLister {
    reader: Reader,
    filter: EventFilter,
}

impl EventLister {
    pub fn new(patterns: &[String]) -> Result<Self> {
        let filter = EventFilter::new(patterns)?;
        Ok(Self { reader: Reader::new(Options { outputs: filter.needs_outputs() }), filter })
    }

    pub fn push(&mut self, chunk: &str) -> Batch {
        let mut events = Vec::new();
        self.reader.push(chunk, &mut |event| events.push(event));
        batch(events, &mut self.filter, self.reader.header().cwd.as_deref())
    }

    pub fn finish(mut self) -> Result<Batch> {
        let mut events = Vec::new();
        let header = self.reader.finish(&mut |event| events.push(event)).map_err(Problem::invalid)?;
        Ok(batch(events, &mut self.filter, header.cwd.as_deref()))
    }
}

fn batch(events: Vec<Event>, filter: &mut EventFilter, start: Option<&str>) -> Batch {
    let mut batch = Batch { events: Vec::new(), problems: Vec::new() };
    for event in events {
        if let Action::Gap(what) = &event.action {
            batch.problems.push(Problem::new("damaged-line", what).at_line(event.line));
        } else if filter.keeps(&event, start) {
            batch.events.extend(to_record(event));
        }
    }
    batch
}

/// Converts an event to its WIT record. Instructions and gaps are not listed.
fn to_record(Event { line, time, agent, cwd, action, .. }: Event) -> Option<transcripts::Event> {
    let (kind, text, result) = match action {
        Action::Run { command, result, .. } => (EventKind::Run, command, Some(result)),
        Action::Read { path, result } => (EventKind::Read, path, Some(result)),
        Action::Edit { path, result, .. } => (EventKind::Edit, path, Some(result)),
        Action::Tool { name, result } => (EventKind::Tool, name, Some(result)),
        Action::Say(text) => (EventKind::Say, text, None),
        Action::User(text) => (EventKind::User, text, None),
        Action::Instructions(_) | Action::Gap(_) => return None,
    };
    let outcome = result.as_ref().map(|result| match result.outcome {
        Outcome::Ok => CallOutcome::Ok,
        Outcome::Failed => CallOutcome::Failed,
        Outcome::NotRun => CallOutcome::NotRun,
        Outcome::Unknown => CallOutcome::Unknown,
    });
    let exit_code = if kind == EventKind::Run { result.and_then(|result| result.exit_code) } else { None };
    let (agent, folder) = (agent.as_deref().map(Into::into), cwd.as_deref().map(Into::into));
    Some(transcripts::Event { kind, text, line, time, agent, folder, outcome, exit_code })
}
