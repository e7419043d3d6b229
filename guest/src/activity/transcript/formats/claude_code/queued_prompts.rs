//! Follows the prompts that the person types while the agent is working.
//!
//! Claude Code puts such a prompt in a queue, and writes a `queue-operation` line for each change to that queue. When
//! it hands the prompt to the agent in mid-turn, those lines may be the only record of it. So each queued prompt is
//! proposed as an event, and retracted if another line repeats it or the person takes it back.

use super::LogLine;
use crate::activity::event::{Action, Event};
use crate::activity::transcript::injected;
use crate::activity::transcript::timeline::Timeline;
use crate::base::time::Timestamp;

/// When more prompts than this are in the queue, the oldest is no longer followed.
const MAX_PROMPTS: usize = 64;

struct QueuedPrompt {
    /// The key under which the prompt's event waits in the timeline.
    key: String,
    text: String,
    /// The line that put the prompt in the queue.
    line: u32,
    is_delivered: bool,
    /// When the prompt was queued or, once it is delivered, when that was.
    time: Option<Timestamp>,
}

impl QueuedPrompt {
    fn propose(&self, timeline: &mut Timeline) {
        let event = timeline.event("", Action::User(self.text.clone()));
        let time = self.time.or(event.time);
        timeline.propose(&self.key, Event { line: self.line, time, agent: None, is_copied: false, ..event });
    }
}

#[derive(Default)]
pub struct QueuedPrompts {
    prompts: Vec<QueuedPrompt>,
    /// How many prompts have been queued in all.
    count: usize,
}

impl QueuedPrompts {
    /// Reads a `queue-operation` line.
    pub fn read(&mut self, line: &LogLine, timeline: &mut Timeline) {
        let content = line.content.text();
        match line.operation.word() {
            "enqueue" => self.add(&content, line, timeline),
            // The agent has been given the prompt that the line names, or else all of them. A prompt counts from here,
            // since the agent could not act on it before.
            "remove" => {
                for prompt in &mut self.prompts {
                    if !prompt.is_delivered && (content.is_empty() || content.contains(&prompt.text)) {
                        (prompt.is_delivered, prompt.time) = (true, line.timestamp.time());
                        timeline.retract(&prompt.key);
                        prompt.propose(timeline);
                    }
                }
            }
            // The person has taken the prompts back, to edit them.
            "popAll" => {
                for prompt in self.prompts.extract_if(.., |prompt| !prompt.is_delivered) {
                    timeline.retract(&prompt.key);
                }
            }
            _ => {}
        }
    }

    /// Retracts the prompts that the message `text` repeats.
    pub fn retract_repeated(&mut self, text: &str, timeline: &mut Timeline) {
        for prompt in self.prompts.extract_if(.., |prompt| repeats(text, &prompt.text)) {
            timeline.retract(&prompt.key);
        }
    }

    /// Confirms the prompts that the agent had when it wrote a line at `time`, since no later line repeats them. The
    /// queue's lines can be written ahead of the agent's, so a prompt that was delivered later moves behind that line.
    pub fn confirm_answered(&mut self, time: Option<Timestamp>, timeline: &mut Timeline) {
        for prompt in self.prompts.extract_if(.., |prompt| prompt.is_delivered && prompt.time <= time) {
            timeline.confirm(&prompt.key);
        }
        for prompt in self.prompts.iter().filter(|prompt| prompt.is_delivered) {
            timeline.retract(&prompt.key);
            prompt.propose(timeline);
        }
    }

    fn add(&mut self, content: &str, line: &LogLine, timeline: &mut Timeline) {
        // A slash command waits for the end of the turn, and then gets a line of its own.
        let Some(text) = injected::prompt(content).filter(|text| injected::slash_command(text).is_none()) else {
            return;
        };
        if self.prompts.len() == MAX_PROMPTS {
            timeline.confirm(&self.prompts.remove(0).key);
        }
        self.count += 1;
        let key = format!("queued {}", self.count);
        self.prompts
            .push_mut(QueuedPrompt { key, text, line: timeline.line, is_delivered: false, time: line.timestamp.time() })
            .propose(timeline);
    }
}

/// Whether `message` is the queued `prompt`, alone or among others. A command that the person ran is queued too.
fn repeats(message: &str, prompt: &str) -> bool {
    match injected::element(message, "bash-input") {
        Some(command) => command.trim() == prompt,
        None => injected::prompt(message).is_some_and(|typed| typed.contains(prompt)),
    }
}
