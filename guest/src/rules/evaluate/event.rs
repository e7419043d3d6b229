//! The input of an evaluator: one event, with the patterns that it matched.

use serde::{Deserialize, Serialize};

use crate::activity::event::CommandEnd;
use crate::base::time::Timestamp;
use crate::base::wit::judging::{Answer, Period};
use crate::rules::pattern::Hit;

/// What an evaluator needs to know about one event.
pub struct MatchedEvent<'h> {
    pub position: EventPosition,
    pub role: EventRole,
    /// The matcher's hits for the event, in the order that the matcher returned them.
    pub hits: &'h [Hit],
    /// True when a fork copied the event from another session. It can create or meet a duty here, but a mistake in it
    /// counts only in the original session.
    pub is_replayed: bool,
    /// Whether the agent had the rule among its instructions at this event.
    pub loaded: Answer,
    /// The period that the session counts in, if this event decides its verdict.
    pub period: Period,
}

/// The sorts of event that an evaluator treats differently.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum EventRole {
    /// A tool call or a message of the agent.
    Action,
    /// An edit that takes back an earlier edit. The file may then be as it was when a duty was met.
    Undo,
    /// A tool call that a hook or a permission rule denied. Its hits are those that it would have had if it had run.
    BlockedCall,
    /// A tool call that the person refused. Its hits too are those that it would have had.
    RefusedCall,
    /// A prompt of the person.
    Prompt,
    /// A part of the transcript that could not be read, and may hide any event.
    Gap,
}

/// Where and when an event happened in its session.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct EventPosition {
    /// The caller's number for the event. An evaluation refers to events by this number.
    pub index: usize,
    /// The caller's number for the transcript that holds the event. A session with subagents has several.
    pub transcript: usize,
    pub line: u32,
    pub time: Timestamp,
    /// Where the command's end was reported. Set only for a command that ran in the background.
    pub background_end: Option<CommandEnd>,
}

impl EventPosition {
    /// Whether this is a background command that may still have been running when the `later` event happened.
    pub(super) fn may_be_running_at(&self, later: &Self) -> bool {
        let Some(end) = self.background_end else { return false };
        if self.transcript == later.transcript {
            self.line < later.line && later.line < end.line
        } else {
            end.time.is_none_or(|time| time >= later.time)
        }
    }
}
