//! Builds a digest from a list of events, for a harness whose log is in no transcript format that takeback reads.

use std::rc::Rc;

use super::digest::Ending;
use super::event_collector::EventCollector;
use super::request::{EncodedDigest, HarnessLog, JudgeRequest, TranscriptInfo};
use crate::activity::event::{
    Action, CallResult, Dialect, Event, FileChange, Header, InstructionFile, Instructions, Outcome, Replacement,
};
use crate::base::input;
use crate::base::problem::Result;
use crate::base::wit::judging::{CallOutcome, EntryKind, LogEntry};
use crate::store::platform::Platform;

/// `name` is the name by which evidence cites the log.
pub fn digest_log(
    platform: &dyn Platform,
    request: &JudgeRequest,
    name: String,
    log: HarnessLog,
) -> Result<EncodedDigest> {
    let times = log.entries.iter().filter_map(|entry| entry.time);
    let header = Header {
        session: Some(input::text("the session's id", &log.session)?.to_owned()),
        cwd: Some(log.folder.as_deref().unwrap_or(&request.project.root).into()),
        began: times.clone().min(),
        last_active: times.max(),
        ..Header::default()
    };
    let transcript =
        TranscriptInfo { name, session: None, version: String::new(), created: None, modified: platform.now() };
    let mut collector = EventCollector::new(request, transcript, Vec::new());
    collector.add_events(&header, (1..).zip(log.entries).map(|(number, entry)| event(number, entry)));
    Ok(collector.finish(header, if log.ended { Ending::Final } else { Ending::InTurn }))
}

/// `number` is the position of the entry in the log, counted from 1. It is cited if the entry has no line of its own.
fn event(number: u32, entry: LogEntry) -> Event {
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
        EntryKind::Edit => {
            let added = added.unwrap_or_default();
            let insertion = Replacement { before: Some(String::new()), after: added.clone() };
            let change = FileChange { created: None, replacements: vec![insertion] };
            Action::Edit { path: text, added, change, result }
        }
        EntryKind::Tool => Action::Tool { name: text, result },
        EntryKind::Say => Action::Say(text),
        EntryKind::User => Action::User(text),
        EntryKind::Gap => Action::Gap(text),
        EntryKind::Instructions => {
            let files =
                if text.is_empty() { Vec::new() } else { vec![InstructionFile { path: None, text: Some(text) }] };
            Action::Instructions(Instructions { files, complete: true })
        }
    };
    Event { time, agent: agent.map(Rc::from), cwd: folder.map(Rc::from), ..Event::new(line.unwrap_or(number), action) }
}
