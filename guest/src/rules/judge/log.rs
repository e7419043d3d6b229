//! Sessions that a harness hands over as events, with no transcript to read.

use std::rc::Rc;

use super::digest::Ending;
use super::scan::Reducer;
use crate::activity::event::{Action, CallResult, Dialect, Event, Header, InstructionFile, Instructions, Outcome};
use crate::base::input;
use crate::base::problem::Result;
use crate::base::wit::judging::{CallOutcome, Digest, Docket, EntryKind, Log, LogEntry, Origin};
use crate::store::platform::Platform;

pub fn digest_log(platform: &dyn Platform, docket: &Docket, name: String, log: Log) -> Result<Digest> {
    let times = log.entries.iter().filter_map(|entry| entry.time);
    let header = Header {
        session: Some(input::text("the session's id", &log.session)?.to_owned()),
        cwd: Some(log.folder.as_deref().unwrap_or(&docket.project.root).into()),
        began: times.clone().min(),
        last_active: times.max(),
        ..Header::default()
    };
    let origin = Origin { name, session: None, version: String::new(), created: None, modified: platform.now() };
    let mut reducer = Reducer::new(docket, origin, Vec::new());
    reducer.take(&header, (1..).zip(log.entries).map(|(place, entry)| event(place, entry)));
    Ok(reducer.finish(header, if log.ended { Ending::Final } else { Ending::Open }))
}

fn event(place: u32, entry: LogEntry) -> Event {
    let LogEntry { kind, text, line, time, agent, folder, outcome, output, added } = entry;
    let outcome = match outcome {
        Some(CallOutcome::Ok) => Outcome::Ok,
        Some(CallOutcome::Failed) => Outcome::Failed,
        Some(CallOutcome::NotRun) => Outcome::NotRun,
        Some(CallOutcome::Unknown) | None => Outcome::Unknown,
    };
    let result = CallResult { outcome, output, ..CallResult::default() };
    let action = match kind {
        EntryKind::Run => Action::Run { command: text, dialect: Dialect::Posix, result },
        EntryKind::RunPowershell => Action::Run { command: text, dialect: Dialect::PowerShell, result },
        EntryKind::Read => Action::Read { path: text, result },
        EntryKind::Edit => Action::Edit { path: text, added: added.unwrap_or_default(), result },
        EntryKind::Tool => Action::Tool { name: text, result },
        EntryKind::Say => Action::Say(text),
        EntryKind::User => Action::User(text),
        EntryKind::Gap => Action::Gap(text),
        EntryKind::Instructions => {
            let files = (!text.is_empty()).then_some(InstructionFile { path: None, text: Some(text) });
            Action::Instructions(Instructions { files: files.into_iter().collect(), complete: true })
        }
    };
    Event { line: line.unwrap_or(place), time, agent: agent.map(Rc::from), cwd: folder.map(Rc::from), id: None, action }
}
