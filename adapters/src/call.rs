//! One run of the hook, in terms that every client shares, and the reply that its client understands.

use std::path::PathBuf;

use serde_json::json;

use crate::Surface;
use crate::payload::{Payload, PayloadError};

/// Why the hook ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    /// A new session or subagent.
    Start,
    /// A session that was resumed or forked: its context is older than this event.
    Resume,
    /// The context is summarised, which drops earlier notices.
    Compacted,
    /// The person sent a prompt.
    Prompt,
    /// A tool finished, well or badly.
    ToolResult,
    /// Anything else. The hook does nothing.
    Other,
}

/// One run of the hook.
///
/// An agent has the same `session` and `subagent` on every event, whichever client's file started the hook.
#[derive(Clone, Debug)]
pub struct Call {
    /// The real caller, which may not be the client whose file holds the hook.
    pub surface: Surface,
    pub moment: Moment,
    pub session: String,
    /// Set for a subagent that shares its parent's session id.
    pub subagent: Option<String>,
    /// The session that spawned this one, for a subagent with a session id of its own.
    pub parent: Option<String>,
    /// Where the agent works, which is often not where the hook runs.
    pub cwd: Option<PathBuf>,
    pub transcript: Option<PathBuf>,
    /// Stands in for the first lines of `transcript`, on a client that keeps its history in no such file.
    pub history: Option<String>,
    /// Whether the client drops the text of this call's reply when the session is resumed.
    pub is_lost_on_resume: bool,
    pub(crate) channel: Channel,
}

/// How text gets from this call into the model's context.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Channel {
    /// It does not, or not reliably.
    Closed,
    /// `hookSpecificOutput`, which has to name the event that fired.
    Nested(&'static str),
    /// A top-level `additionalContext`.
    Flat,
    /// Both, where Copilot's two runtimes send the same payload and each reads only its own key.
    FlatAndNested(&'static str),
    /// A top-level `additional_context`.
    Snake,
    /// A system step, on Antigravity builds that are known to have one.
    SystemStep,
    /// A user step: the only kind that outlasts the turn on older builds.
    UserStep,
}

impl Call {
    /// Reads a hook's standard input. `surface` and `event` are the hook's arguments; the payload overrules both.
    pub fn parse(surface: Surface, event: Option<&str>, payload: &[u8]) -> Result<Self, PayloadError> {
        Payload::read(payload)?.into_call(surface, event)
    }

    /// Whether a [`reply`](Self::reply) reaches the model. If not, news has to wait.
    pub fn can_inject(&self) -> bool {
        !matches!(self.channel, Channel::Closed)
    }

    /// The standard output that puts `text` before the model. It has no other key: some clients parse strictly.
    pub fn reply(&self, text: &str) -> String {
        let nested = |event| json!({ "hookEventName": event, "additionalContext": text });
        let reply = match self.channel {
            Channel::Closed => return self.silence().to_owned(),
            Channel::Nested(event) => json!({ "hookSpecificOutput": nested(event) }),
            Channel::Flat => json!({ "additionalContext": text }),
            Channel::FlatAndNested(event) => json!({ "additionalContext": text, "hookSpecificOutput": nested(event) }),
            Channel::Snake => json!({ "additional_context": text }),
            Channel::SystemStep => json!({ "injectSteps": [{ "systemMessage": { "systemMessage": text } }] }),
            Channel::UserStep => json!({ "injectSteps": [{ "userMessage": text }] }),
        };
        reply.to_string()
    }

    /// The standard output that says nothing.
    pub fn silence(&self) -> &'static str {
        self.surface.silence()
    }
}
