//! The events that have been read and not yet given out.
//!
//! An event can wait under a key, as a call waits for its result. Events leave the queue only from its front, so a
//! waiting event holds back everything after it.

use std::collections::VecDeque;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Sink;
use crate::activity::event::{Action, Event};

/// When the queue holds more events than this, its first event stops waiting and is given out as it is.
const MAX_EVENTS: usize = 8192;
/// When the queue holds more text than this, its first event stops waiting and is given out as it is.
const MAX_BYTES: usize = 12 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    /// Later records may still change the event.
    Waiting,
    Complete,
    /// A later record showed that the event did not happen here. It is not given out.
    Retracted,
}

pub struct QueuedEvent {
    pub event: Event,
    pub state: State,
    /// When this call checks on a background command, that command's key.
    pub polls: Option<String>,
    /// Whether this is a command whose tool succeeds whatever the command's exit code is.
    pub hides_exit_code: bool,
    /// The size of the event's text.
    bytes: usize,
}

impl QueuedEvent {
    pub fn new(event: Event, state: State) -> Self {
        Self { bytes: size(&event.action), event, state, polls: None, hides_exit_code: false }
    }
}

#[derive(Default)]
pub struct Queue {
    events: VecDeque<QueuedEvent>,
    /// How many events have left the queue. Events are numbered from 0, so this is also the number of its first.
    released: usize,
    /// The total size of the text in the queue.
    bytes: usize,
    /// For each key, the numbers of its events.
    keys: FxHashMap<String, Range<usize>>,
}

impl Queue {
    /// The number that the next event will get.
    pub fn next_number(&self) -> usize {
        self.released + self.events.len()
    }

    pub fn push(&mut self, queued: QueuedEvent) {
        self.bytes += queued.bytes;
        self.events.push_back(queued);
    }

    /// Adds events that can be found again under `key`.
    pub fn push_with_key(&mut self, key: &str, events: impl IntoIterator<Item = QueuedEvent>) {
        let first = self.next_number();
        for queued in events {
            self.push(queued);
        }
        self.keys.insert(key.to_owned(), first..self.next_number());
    }

    /// Lets the events under `key` also be found under `alias`.
    pub fn add_alias(&mut self, key: &str, alias: &str) {
        if let Some(numbers) = self.keys.get(key).cloned() {
            self.keys.insert(alias.to_owned(), numbers);
        }
    }

    /// The first event under `key`, if it is waiting.
    pub fn waiting(&self, key: &str) -> Option<&QueuedEvent> {
        self.events.range(self.positions(key)).next().filter(|queued| queued.state == State::Waiting)
    }

    /// Calls `change` with each event under `key` that is still in the queue.
    pub fn update(&mut self, key: &str, mut change: impl FnMut(&mut QueuedEvent)) {
        for queued in self.events.range_mut(self.positions(key)) {
            self.bytes -= queued.bytes;
            change(queued);
            queued.bytes = size(&queued.event.action);
            self.bytes += queued.bytes;
        }
    }

    /// Gives `sink` the events at the front of the queue, up to the first that is still waiting.
    pub fn release(&mut self, sink: Sink) {
        loop {
            let is_full = self.events.len() > MAX_EVENTS || self.bytes > MAX_BYTES;
            let can_leave = |queued: &mut QueuedEvent| queued.state != State::Waiting || is_full;
            let Some(queued) = self.events.pop_front_if(can_leave) else { break };
            self.released += 1;
            self.bytes -= queued.bytes;
            if queued.state != State::Retracted {
                sink(queued.event);
            }
        }
        // Forget the keys of events that have left the queue, but only once enough of them have piled up.
        if self.keys.len() > 2 * self.events.len() + 64 {
            self.keys.retain(|_, numbers| numbers.end > self.released);
        }
    }

    /// Gives `sink` all remaining events, including those that still wait.
    pub fn finish(self, sink: Sink) {
        for queued in self.events {
            if queued.state != State::Retracted {
                sink(queued.event);
            }
        }
    }

    fn positions(&self, key: &str) -> Range<usize> {
        let Some(numbers) = self.keys.get(key) else { return 0..0 };
        numbers.start.saturating_sub(self.released)..numbers.end.saturating_sub(self.released)
    }
}

fn size(action: &Action) -> usize {
    let output = action.result().and_then(|result| result.output.as_deref()).unwrap_or_default();
    let own = match action {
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
    };
    own + output.len()
}
