//! Pairs each prompt with the action before it.
//!
//! Cue words cannot tell a correction from a new request, so the pairs are left for an agent to read.

use serde::{Deserialize, Serialize};

use super::excerpt;
use super::mistakes::Quote;
use crate::activity::event::{Action, Event, Stop};

/// The most prompts kept for one transcript, to bound memory.
const PROMPT_LIMIT: usize = 2_000;
/// The most bytes quoted from a prompt.
const TEXT_LIMIT: usize = 600;

/// A prompt that came after the agent had begun to work.
#[derive(Serialize, Deserialize)]
pub struct LaterPrompt {
    pub action: Quote,
    pub prompt: Quote,
}

#[derive(Default)]
pub struct PromptCollector {
    /// The latest tool call since the last prompt or, if there was none, the agent's latest message.
    latest: Option<Event>,
    /// Whether the agent has called a tool since the last prompt.
    has_called: bool,
    prompts: Vec<LaterPrompt>,
}

impl PromptCollector {
    pub fn add(&mut self, event: Event) {
        match &event.action {
            Action::User(text) if self.prompts.len() < PROMPT_LIMIT => {
                self.has_called = false;
                let Some(action) = self.latest.as_ref().map(quote_action) else { return };
                self.prompts.push(LaterPrompt { action, prompt: Quote(event.line, excerpt(text, TEXT_LIMIT)) });
            }
            Action::Say(_) if !self.has_called => self.latest = Some(event),
            action if action.result().is_some() => (self.latest, self.has_called) = (Some(event), true),
            _ => {}
        }
    }

    pub fn finish(self) -> Vec<LaterPrompt> {
        self.prompts
    }
}

/// Describes a tool call or a message in the words of the pattern language: `run git push`, `edit src/a.rs`.
pub fn quote_action(event: &Event) -> Quote {
    let (verb, object) = match &event.action {
        Action::Run { command, .. } => ("run", command),
        Action::Read { path, .. } => ("read", path),
        Action::Edit { path, .. } => ("edit", path),
        Action::Tool { name, .. } => ("tool", name),
        Action::Say(text) | Action::User(text) | Action::Gap(text) => ("say", text),
        Action::Instructions(_) => return Quote(event.line, String::new()),
    };
    let stop = match event.action.result().and_then(|result| result.stop) {
        Some(Stop::Rejected) => "(refused) ",
        Some(Stop::Interrupted) => "(interrupted) ",
        Some(Stop::Blocked) => "(blocked) ",
        Some(Stop::Cancelled) | None => "",
    };
    Quote::new(event.line, &format!("{stop}{verb} {object}"))
}
