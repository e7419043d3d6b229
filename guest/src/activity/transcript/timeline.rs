//! Joins calls to their results, and gives events out in the order of their calls.
//!
//! A format adds each call under a key, which is usually the client's id for the call. The call waits in a queue until
//! the format reports a result under the same key. Events leave the queue only from its front, so a waiting call holds
//! back everything after it.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::json::Json;
use super::status::Status;
use super::tools::ToolCall;
use super::{Options, Sink, injected};
use crate::activity::event::{
    Action, CallResult, CommandEnd, Event, FileChange, Header, InstructionFile, Instructions, Outcome, Progress,
};
use crate::base::text;
use crate::base::time::Timestamp;

/// When the queue holds more events than this, its first call stops waiting and is given out as it is.
const MAX_QUEUED_EVENTS: usize = 8192;
/// When the queue holds more text than this, its first call stops waiting and is given out as it is.
const MAX_QUEUED_BYTES: usize = 12 << 20;

/// What a tool returned. Decoding is costly, so [`Self::text`] is called only for an output that will be kept.
pub trait ToolOutput {
    fn text(&self) -> Cow<'_, str>;
}

impl ToolOutput for Json<'_> {
    fn text(&self) -> Cow<'_, str> {
        Json::text(*self)
    }
}

impl ToolOutput for &str {
    fn text(&self) -> Cow<'_, str> {
        Cow::Borrowed(self)
    }
}

struct QueuedEvent {
    event: Event,
    /// Whether this is a call whose final result has not arrived.
    waiting: bool,
    /// When this call checks on a background command, that command's key.
    polls: Option<String>,
    /// The size of the event's text.
    bytes: usize,
}

/// Collects the events that a format finds. `line`, `agent` and `cwd` describe the record that is being read, and are
/// copied into each new event.
#[derive(Default)]
pub struct Timeline {
    pub header: Header,
    pub line: u32,
    pub agent: Option<Rc<str>>,
    pub cwd: Option<Rc<str>>,
    time: Option<Timestamp>,
    /// Whether any event other than instructions has been added.
    has_begun: bool,
    /// The skill that a tool call asked for last.
    last_skill: Option<String>,
    options: Options,
    queue: VecDeque<QueuedEvent>,
    /// How many events have left the queue. Events are numbered from 0, so this is also the number of the queue's
    /// first.
    released: usize,
    /// The total size of the text in the queue.
    bytes: usize,
    /// For each call's key, the numbers of its events.
    calls: FxHashMap<String, Range<usize>>,
    /// Hashes of the values that were given to [`Self::first_sighting`].
    seen: FxHashSet<u64>,
}

impl Timeline {
    pub fn new(options: Options) -> Self {
        Self { options, ..Self::default() }
    }

    /// Sets the time of the following events. `None` keeps the previous time.
    pub fn set_time(&mut self, time: Option<Timestamp>) {
        let Some(time) = time else { return };
        self.time = Some(time);
        self.header.began = Some(self.header.began.map_or(time, |began| began.min(time)));
        self.header.last_active = self.header.last_active.max(Some(time));
    }

    /// Sets the working folder of the following events. The first folder that is set also goes into the header.
    pub fn set_cwd(&mut self, cwd: Option<&str>) {
        let Some(cwd) = cwd.filter(|&cwd| !cwd.is_empty() && Some(cwd) != self.cwd.as_deref()) else { return };
        self.cwd = Some(cwd.into());
        if self.header.cwd.is_none() {
            self.header.cwd = self.cwd.clone();
        }
    }

    /// Sets the agent of the following events. An empty name means the main agent.
    pub fn set_agent(&mut self, agent: &str) {
        if agent != self.agent.as_deref().unwrap_or_default() {
            self.agent = if agent.is_empty() { None } else { Some(agent.into()) };
        }
    }

    pub fn set_session(&mut self, session: &str) {
        if !session.is_empty() && Some(session) != self.header.session.as_deref() {
            self.header.session = Some(session.to_owned());
        }
    }

    /// Remembers `what`, and returns whether it is new. Formats use this to skip a record that a client wrote twice.
    pub fn first_sighting(&mut self, what: &[Json]) -> bool {
        self.seen.insert(text::hash(what.iter().map(|part| part.0)))
    }

    /// Notes that the current record refers to earlier events, as a tool's result or a summary does. If this transcript
    /// has had no event yet, it must continue another one.
    pub fn note_earlier_history(&mut self) {
        self.header.continues |= !self.has_begun;
    }

    pub fn say(&mut self, id: &str, text: &str) {
        if !text.trim().is_empty() {
            self.add(id, Action::Say(text.to_owned()), false);
        }
    }

    /// Adds the person's prompt, without the text that the client and hooks added. Adds nothing if no text is left.
    pub fn prompt(&mut self, id: &str, text: &str) {
        if let Some(prompt) = injected::prompt(text) {
            self.header.ended = false;
            let skill = injected::slash_command(&prompt).map(str::to_owned);
            self.add(id, Action::User(prompt), false).event.skill = skill;
        }
    }

    /// Records that `files` are all of the agent's instructions from now on.
    pub fn set_instructions(&mut self, files: Vec<InstructionFile>) {
        self.add("", Action::Instructions(Instructions { files, complete: true }), false);
    }

    /// Records that the agent was given `files` in addition to its earlier instructions.
    pub fn add_instructions(&mut self, files: Vec<InstructionFile>) {
        if !files.is_empty() {
            self.add("", Action::Instructions(Instructions { files, complete: false }), false);
        }
    }

    pub fn gap(&mut self, what: &str) {
        self.add("", Action::Gap(what.to_owned()), false);
    }

    /// Adds a call. The client's `id` for it is also the key under which it waits for its result.
    pub fn call(&mut self, id: &str, call: ToolCall) {
        self.call_with_key(id, id, call);
    }

    /// Adds a call that has no id, and returns the key that it waits under.
    pub fn unnamed_call(&mut self, call: ToolCall) -> String {
        let key = format!("#{}", self.released + self.queue.len());
        self.call_with_key(&key, "", call);
        key
    }

    /// Adds a call that waits under `key`. Its events get `id`, which identifies them across transcripts.
    pub fn call_with_key(&mut self, key: &str, id: &str, call: ToolCall) {
        self.header.ended = false;
        let cwd = call.folder.map(|folder| resolve_folder(self.cwd.as_deref(), &folder)).or_else(|| self.cwd.clone());
        if call.skill.is_some() {
            self.last_skill.clone_from(&call.skill);
        }
        let first = self.released + self.queue.len();
        for (index, action) in call.actions.into_iter().enumerate() {
            let id = if index == 0 || id.is_empty() { id.into() } else { Cow::from(format!("{id}#{index}")) };
            let queued = self.add(&id, action, true);
            queued.event.cwd.clone_from(&cwd);
            queued.event.skill.clone_from(&call.skill);
            queued.polls.clone_from(&call.polls);
            if let Some(result) = result_of(&mut queued.event.action) {
                result.progress = Progress::Requested;
            }
        }
        self.calls.insert(key.to_owned(), first..self.released + self.queue.len());
    }

    /// Records that the command under `key` keeps running in the background. Later reports can also find it under
    /// `handle`.
    pub fn move_to_background(&mut self, key: &str, handle: &str) {
        if let Some(numbers) = self.calls.get(key).cloned() {
            self.calls.insert(handle.to_owned(), numbers);
        }
        if let Some(result) = self.action_mut(key).and_then(result_of)
            && result.outcome == Outcome::Unknown
        {
            result.progress = Progress::Started;
        }
    }

    /// Replaces what is known of the edit under `key`. A call that overwrites a file seems to add all of it, until its
    /// result shows which lines are new.
    pub fn correct_edit(&mut self, key: &str, new_lines: String, diff: FileChange) {
        if let Some(Action::Edit { added, change, .. }) = self.action_mut(key) {
            (*added, *change) = (new_lines, diff);
        }
    }

    /// Records whether the edit under `key` created its file, when the call alone did not show it.
    pub fn set_created(&mut self, key: &str, is_created: bool) {
        if let Some(Action::Edit { change: change @ FileChange { created: None, .. }, .. }) = self.action_mut(key) {
            change.created = Some(is_created);
            if is_created && let Some(first) = change.replacements.first_mut() {
                first.before = Some(String::new());
            }
        }
    }

    /// Records that the client gave the agent a skill, unless the agent has just called a tool for it.
    pub fn skill(&mut self, id: &str, name: &str) {
        if name.is_empty() || self.last_skill.take().is_some_and(|requested| requested == name) {
            return;
        }
        let action = Action::Tool {
            name: "skill".to_owned(),
            result: CallResult { outcome: Outcome::Ok, ..CallResult::default() },
        };
        self.add(id, action, false).event.skill = Some(name.to_owned());
    }

    /// Records that a subagent was started. An empty name is ignored.
    pub fn spawn(&mut self, agent: &str) {
        if !agent.is_empty() {
            self.header.spawned.push(agent.to_owned());
        }
    }

    /// The action of the call under `key`. `None` when no such call is waiting for its result.
    pub fn waiting_action(&self, key: &str) -> Option<&Action> {
        self.queued(key).map(|queued| &queued.event.action)
    }

    /// Whether the call under `key` is a shell command that is waiting for its result.
    pub fn awaits_command(&self, key: &str) -> bool {
        matches!(self.waiting_action(key), Some(Action::Run { .. }))
    }

    /// When the call under `key` checks on a background command, that command's key.
    pub fn polled_command(&self, key: &str) -> Option<String> {
        self.queued(key)?.polls.clone()
    }

    /// Records a partial result. The call keeps waiting for the rest.
    pub fn update_call(&mut self, key: &str, status: Status, output: impl ToolOutput) {
        self.record(key, status, &output, true);
    }

    /// Records a call's final result, so that it stops waiting. An unknown status keeps the status that was recorded
    /// before.
    pub fn finish_call(&mut self, key: &str, status: Status, output: impl ToolOutput) {
        self.record(key, status, &output, false);
    }

    fn record(&mut self, key: &str, status: Status, output: &dyn ToolOutput, waiting: bool) {
        let Some(positions) = self.positions(key) else { return };
        let has_failed = status == Status::FAILED || matches!(status, Status::Exit(code) if code != 0);
        let stop_reason = match status {
            Status::BLOCKED => Some(injected::output(&output.text()).into_owned()),
            Status::REJECTED => injected::rejection_reason(&output.text()),
            _ => None,
        };
        let Event { action, id, .. } = &self.queue[positions.start].event;
        let reason_id = id.as_ref().filter(|_| stop_reason.is_some()).map(|id| format!("{id}#reason"));
        // Only its output tells where a bare `git push` went.
        let may_push = matches!(action, Action::Run { command, .. } if command.contains("push"));
        let is_kept = self.options.outputs
            || may_push
            || has_failed && matches!(action, Action::Run { .. })
            || action.is_question();
        let output = if is_kept { Some(output.text()) } else { None };
        let mut output = output.as_deref().map(injected::output).filter(|output| !output.is_empty());
        for queued in self.queue.range_mut(positions) {
            queued.waiting = waiting;
            let Some(result) = result_of(&mut queued.event.action) else { continue };
            status.apply(result, CommandEnd { line: self.line, time: self.time });
            result.stop_reason.clone_from(&stop_reason);
            if status != Status::UNKNOWN || output.is_some() {
                result.line = Some(self.line);
            }
            if is_kept && result.line.is_some() {
                let output = output.take().unwrap_or_default();
                result.output.get_or_insert_default().push_str(&output);
                queued.bytes += output.len();
                self.bytes += output.len();
            }
        }
        if let (Status::REJECTED, Some(reason)) = (status, stop_reason) {
            self.prompt(&reason_id.unwrap_or_default(), &reason);
        }
    }

    /// Gives `sink` the events at the front of the queue, up to the first call that is still waiting.
    pub fn release(&mut self, sink: Sink) {
        loop {
            let is_full = self.queue.len() > MAX_QUEUED_EVENTS || self.bytes > MAX_QUEUED_BYTES;
            let Some(queued) = self.queue.pop_front_if(|queued| !queued.waiting || is_full) else { break };
            self.released += 1;
            self.bytes -= queued.bytes;
            sink(queued.event);
        }
        // Forget the keys of calls that have left the queue, but only once enough of them have piled up.
        if self.calls.len() > 2 * self.queue.len() + 64 {
            self.calls.retain(|_, numbers| numbers.end > self.released);
        }
    }

    /// Gives `sink` all remaining events, including the calls that never got a result.
    pub fn finish(self, sink: Sink) -> Header {
        for queued in self.queue {
            sink(queued.event);
        }
        self.header
    }

    /// The queue positions of the events of the call under `key`. `None` when no such call is waiting.
    fn positions(&self, key: &str) -> Option<Range<usize>> {
        let numbers = self.calls.get(key)?;
        let positions = numbers.start.saturating_sub(self.released)..numbers.end.checked_sub(self.released)?;
        if !positions.is_empty() && self.queue[positions.start].waiting { Some(positions) } else { None }
    }

    fn queued(&self, key: &str) -> Option<&QueuedEvent> {
        self.positions(key).map(|positions| &self.queue[positions.start])
    }

    fn action_mut(&mut self, key: &str) -> Option<&mut Action> {
        self.positions(key).map(|positions| &mut self.queue[positions.start].event.action)
    }

    fn add(&mut self, id: &str, action: Action, waiting: bool) -> &mut QueuedEvent {
        self.has_begun |= !matches!(action, Action::Instructions(_));
        let bytes = size(&action);
        self.bytes += bytes;
        let id = if id.is_empty() { None } else { Some(id.to_owned()) };
        let event = Event {
            time: self.time,
            agent: self.agent.clone(),
            cwd: self.cwd.clone(),
            id,
            ..Event::new(self.line, action)
        };
        self.queue.push_back_mut(QueuedEvent { event, waiting, polls: None, bytes })
    }
}

/// `folder`, joined to `cwd` when it is relative.
fn resolve_folder(cwd: Option<&str>, folder: &str) -> Rc<str> {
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
        Action::Edit { added, change, .. } => {
            let texts = change.replacements.iter().flat_map(|part| part.before.iter().chain([&part.after]));
            added.len() + texts.map(String::len).sum::<usize>()
        }
        Action::Run { command: text, .. }
        | Action::Read { path: text, .. }
        | Action::Tool { name: text, .. }
        | Action::Say(text)
        | Action::User(text)
        | Action::Gap(text) => text.len(),
        Action::Instructions(given) => given.files.iter().flat_map(|file| &file.text).map(String::len).sum(),
    }
}
