//! Joins calls to their results, and gives events out in the order of their calls.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::json::Json;
use super::status::Status;
use super::tools::Call;
use super::{Options, Sink, injected};
use crate::activity::event::{
    Action, CallResult, CommandEnd, Event, Header, InstructionFile, Instructions, Outcome, Progress,
};
use crate::base::text;
use crate::base::time::Timestamp;

/// A call stops waiting for its result, and stays unknown, once this many events or bytes are queued.
const MOST_EVENTS: usize = 8192;
const MOST_BYTES: usize = 12 << 20;

/// What a tool returned. It is only decoded when outputs are kept.
pub trait Output {
    fn text(&self) -> Cow<'_, str>;
}

impl Output for Json<'_> {
    fn text(&self) -> Cow<'_, str> {
        Json::text(*self)
    }
}

impl Output for &str {
    fn text(&self) -> Cow<'_, str> {
        Cow::Borrowed(self)
    }
}

struct Slot {
    event: Event,
    waiting: bool,
    /// The key of the running command that this call asks after.
    polls: Option<String>,
    bytes: usize,
}

/// What a format writes to. Its public fields describe the record being read, and go into each event.
#[derive(Default)]
pub struct Timeline {
    pub header: Header,
    pub line: u32,
    pub agent: Option<Rc<str>>,
    pub cwd: Option<Rc<str>>,
    time: Option<Timestamp>,
    /// Whether any event but instructions has been added.
    has_begun: bool,
    options: Options,
    queue: VecDeque<Slot>,
    /// How many events have left the queue: the number of its first.
    released: usize,
    bytes: usize,
    /// The numbers of each call's events.
    calls: FxHashMap<String, Range<usize>>,
    seen: FxHashSet<u64>,
}

impl Timeline {
    pub fn new(options: Options) -> Self {
        Self { options, ..Self::default() }
    }

    /// A record without a time keeps that of the one before.
    pub fn set_time(&mut self, time: Option<Timestamp>) {
        let Some(time) = time else { return };
        self.time = Some(time);
        self.header.began = Some(self.header.began.map_or(time, |began| began.min(time)));
        self.header.last_active = self.header.last_active.max(Some(time));
    }

    /// The first folder is the session's.
    pub fn set_cwd(&mut self, cwd: Option<&str>) {
        let Some(cwd) = cwd.filter(|&cwd| !cwd.is_empty() && Some(cwd) != self.cwd.as_deref()) else { return };
        self.cwd = Some(cwd.into());
        self.header.cwd = self.header.cwd.take().or_else(|| self.cwd.clone());
    }

    /// An empty name is the main agent's.
    pub fn set_agent(&mut self, agent: &str) {
        if agent != self.agent.as_deref().unwrap_or_default() {
            self.agent = (!agent.is_empty()).then(|| agent.into());
        }
    }

    pub fn set_session(&mut self, session: &str) {
        if !session.is_empty() && Some(session) != self.header.session.as_deref() {
            self.header.session = Some(session.to_owned());
        }
    }

    /// Whether this is the first time that `what` is asked about, for clients that write a record twice.
    pub fn is_new(&mut self, what: &[Json]) -> bool {
        self.seen.insert(text::hash(what.iter().map(|part| part.0)))
    }

    /// The record looks back on earlier events. When the file has had none, they are elsewhere.
    pub fn look_back(&mut self) {
        self.header.continues |= !self.has_begun;
    }

    pub fn say(&mut self, id: &str, text: &str) {
        if !text.trim().is_empty() {
            self.add(id, Action::Say(text.to_owned()), false);
        }
    }

    /// Adds what is left of `text` without the client's and the hooks' additions.
    pub fn prompt(&mut self, id: &str, text: &str) {
        if let Some(prompt) = injected::prompt(text) {
            self.header.ended = false;
            self.add(id, Action::User(prompt), false);
        }
    }

    /// These are all the instructions that the agent has from now on.
    pub fn instruct(&mut self, files: Vec<InstructionFile>) {
        self.add("", Action::Instructions(Instructions { files, complete: true }), false);
    }

    /// The agent has these beside what it had.
    pub fn instruct_further(&mut self, files: Vec<InstructionFile>) {
        if !files.is_empty() {
            self.add("", Action::Instructions(Instructions { files, complete: false }), false);
        }
    }

    pub fn gap(&mut self, what: &str) {
        self.add("", Action::Gap(what.to_owned()), false);
    }

    /// Adds a call that waits for its result under the client's own `id`.
    pub fn call(&mut self, id: &str, call: Call) {
        self.call_under(id, id, call);
    }

    /// Adds a call that has no id, and returns the key that it waits under.
    pub fn unnamed_call(&mut self, call: Call) -> String {
        let key = format!("#{}", self.released + self.queue.len());
        self.call_under(&key, "", call);
        key
    }

    /// Adds a call that waits under `key`, and is known to other transcripts as `id`.
    pub fn call_under(&mut self, key: &str, id: &str, call: Call) {
        self.header.ended = false;
        let cwd = call.folder.map(|folder| within(self.cwd.as_deref(), &folder)).or_else(|| self.cwd.clone());
        let first = self.released + self.queue.len();
        for (index, action) in call.actions.into_iter().enumerate() {
            let id = if index == 0 || id.is_empty() { id.into() } else { Cow::from(format!("{id}#{index}")) };
            let slot = self.add(&id, action, true);
            slot.event.cwd.clone_from(&cwd);
            slot.polls.clone_from(&call.polls);
            result_of(&mut slot.event.action).into_iter().for_each(|result| result.progress = Progress::Requested);
        }
        self.calls.insert(key.to_owned(), first..self.released + self.queue.len());
    }

    /// Lets the call under `key` be found by `handle` too: the name that its client gave a command that is still running.
    pub fn alias(&mut self, key: &str, handle: &str) {
        if let Some(numbers) = self.calls.get(key).cloned() {
            self.calls.insert(handle.to_owned(), numbers);
        }
        if let Some(result) = self.action_mut(key).and_then(result_of).filter(|it| it.outcome == Outcome::Unknown) {
            result.progress = Progress::Started;
        }
    }

    /// Replaces what the edit under `key` seemed to add, once its result has shown what the file held.
    pub fn correct_edit(&mut self, key: &str, text: String) {
        if let Some(Action::Edit { added, .. }) = self.action_mut(key) {
            *added = text;
        }
    }

    /// An empty name is no agent's.
    pub fn spawn(&mut self, agent: &str) {
        self.header.spawned.extend((!agent.is_empty()).then(|| agent.to_owned()));
    }

    /// What the call under `key` does, while it waits.
    pub fn waiting(&self, key: &str) -> Option<&Action> {
        self.slot(key).map(|slot| &slot.event.action)
    }

    pub fn awaits_command(&self, key: &str) -> bool {
        matches!(self.waiting(key), Some(Action::Run { .. }))
    }

    /// The handle of the command that the call under `key` asks after.
    pub fn polled(&self, key: &str) -> Option<String> {
        self.slot(key)?.polls.clone()
    }

    /// Records a result, and goes on waiting for more of it.
    pub fn update(&mut self, key: &str, status: Status, output: impl Output) {
        self.record(key, status, &output, true);
    }

    /// Records the last of a result. An unknown status leaves an earlier one in place.
    pub fn settle(&mut self, key: &str, status: Status, output: impl Output) {
        self.record(key, status, &output, false);
    }

    fn record(&mut self, key: &str, status: Status, output: &dyn Output, waiting: bool) {
        let Some(places) = self.places(key) else { return };
        let has_failed = status == Status::FAILED || matches!(status, Status::Exit(code) if code != 0);
        let action = &self.queue[places.start].event.action;
        let is_kept =
            self.options.outputs || has_failed && matches!(action, Action::Run { .. }) || action.is_question();
        let output = is_kept.then(|| output.text());
        let mut output = output.as_deref().map(injected::output).filter(|output| !output.is_empty());
        for slot in self.queue.range_mut(places) {
            slot.waiting = waiting;
            let Some(result) = result_of(&mut slot.event.action) else { continue };
            status.apply(result, CommandEnd { line: self.line, time: self.time });
            if status != Status::UNKNOWN || output.is_some() {
                result.line = Some(self.line);
            }
            if is_kept && result.line.is_some() {
                let output = output.take().unwrap_or_default();
                result.output.get_or_insert_default().push_str(&output);
                slot.bytes += output.len();
                self.bytes += output.len();
            }
        }
    }

    pub fn release(&mut self, sink: Sink) {
        loop {
            let is_full = self.queue.len() > MOST_EVENTS || self.bytes > MOST_BYTES;
            let Some(slot) = self.queue.pop_front_if(|slot| !slot.waiting || is_full) else { break };
            self.released += 1;
            self.bytes -= slot.bytes;
            sink(slot.event);
        }
        if self.calls.len() > 2 * self.queue.len() + 64 {
            self.calls.retain(|_, numbers| numbers.end > self.released);
        }
    }

    pub fn finish(self, sink: Sink) -> Header {
        self.queue.into_iter().for_each(|slot| sink(slot.event));
        self.header
    }

    /// Where in the queue the events of a call are, while it waits.
    fn places(&self, key: &str) -> Option<Range<usize>> {
        let numbers = self.calls.get(key)?;
        let places = numbers.start.saturating_sub(self.released)..numbers.end.checked_sub(self.released)?;
        (!places.is_empty() && self.queue[places.start].waiting).then_some(places)
    }

    fn slot(&self, key: &str) -> Option<&Slot> {
        self.places(key).map(|places| &self.queue[places.start])
    }

    fn action_mut(&mut self, key: &str) -> Option<&mut Action> {
        self.places(key).map(|places| &mut self.queue[places.start].event.action)
    }

    fn add(&mut self, id: &str, action: Action, waiting: bool) -> &mut Slot {
        self.has_begun |= !matches!(action, Action::Instructions(_));
        let bytes = size(&action);
        self.bytes += bytes;
        let id = (!id.is_empty()).then(|| id.to_owned());
        let event =
            Event { line: self.line, time: self.time, agent: self.agent.clone(), cwd: self.cwd.clone(), id, action };
        self.queue.push_back_mut(Slot { event, waiting, polls: None, bytes })
    }
}

/// `folder` as seen from `cwd`.
fn within(cwd: Option<&str>, folder: &str) -> Rc<str> {
    let is_absolute = folder.starts_with(['/', '\\', '~']) || folder.get(1..2) == Some(":");
    match cwd {
        Some(cwd) if !is_absolute => format!("{cwd}/{folder}").into(),
        _ => folder.into(),
    }
}

fn result_of(action: &mut Action) -> Option<&mut CallResult> {
    match action {
        Action::Run { result, .. }
        | Action::Read { result, .. }
        | Action::Edit { result, .. }
        | Action::Tool { result, .. } => Some(result),
        _ => None,
    }
}

fn size(action: &Action) -> usize {
    match action {
        Action::Run { command: text, .. }
        | Action::Read { path: text, .. }
        | Action::Edit { added: text, .. }
        | Action::Tool { name: text, .. }
        | Action::Say(text)
        | Action::User(text)
        | Action::Gap(text) => text.len(),
        Action::Instructions(given) => given.files.iter().flat_map(|file| &file.text).map(String::len).sum(),
    }
}
