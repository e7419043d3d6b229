//! Reads the text of a `user` message. Besides prompts, Claude Code puts summaries, task notifications, skills and the
//! feedback of hooks there.

use super::super::number_after;
use super::LogLine;
use crate::activity::event::InstructionFile;
use crate::activity::transcript::injected::element;
use crate::activity::transcript::status::Status;
use crate::activity::transcript::timeline::Timeline;
use crate::activity::transcript::tools::background_key;

/// Slash commands that Claude Code handles itself. They ask nothing of the agent, so they do not count as prompts.
#[rustfmt::skip]
const LOCAL_COMMANDS: &[&str] = &[
    "/add-dir", "/agents", "/clear", "/compact", "/config", "/context", "/copy", "/cost", "/doctor", "/effort", "/exit",
    "/export", "/fast", "/help", "/hooks", "/ide", "/login", "/logout", "/mcp", "/memory", "/model", "/permissions",
    "/plugin", "/rename", "/resume", "/status", "/usage", "/color", "/rate-limit-options", "/release-notes", "/skills",
    "/theme", "/voice",
];

/// `is_typed` is false when the line's own fields say that the person did not type `text`.
pub fn read(line: &LogLine, text: &str, is_typed: bool, timeline: &mut Timeline) {
    if line.is_compact_summary.is_true() || text.starts_with("This session is being continued from") {
        timeline.note_earlier_history();
    } else if text.starts_with("<task-notification>") {
        for notification in text.split("<task-notification>") {
            finish_task(notification, timeline);
        }
    } else if let Some(skill) = text.strip_prefix("Base directory for this skill: ") {
        let path = skill.lines().next().map(|folder| format!("{folder}/SKILL.md"));
        timeline.add_instructions(vec![InstructionFile { path, text: Some(text.to_owned()) }]);
    } else if is_typed && timeline.agent.is_none() && !line.is_meta.is_true() && !is_from_client(text) {
        let command = if text.starts_with("<command-") { element(text, "command-name") } else { None };
        match command {
            Some(name) if LOCAL_COMMANDS.contains(&name) => {}
            Some(name) => {
                let arguments = element(text, "command-args").unwrap_or_default();
                timeline.prompt(line.uuid.word(), &format!("{name} {arguments}"));
            }
            None => timeline.prompt(line.uuid.word(), text),
        }
    }
}

/// Whether `text` reports an interruption, or passes on what a hook said.
fn is_from_client(text: &str) -> bool {
    let is_feedback = text.split_once(' ').is_some_and(|(_event, rest)| rest.starts_with("hook feedback:"));
    is_feedback || text.starts_with("[Request interrupted") || text.starts_with("Operation stopped by hook")
}

/// Reads the notification that a background command has ended. A monitor also sends one for each line that it prints.
fn finish_task(notification: &str, timeline: &mut Timeline) {
    let Some(task) = element(notification, "task-id") else { return };
    let key = background_key(task);
    if let Some(printed) = element(notification, "event") {
        return timeline.update_call(&key, Status::UNKNOWN, printed);
    }
    let ending = element(notification, "summary").and_then(|summary| summary.rsplit('"').next());
    timeline.note_output_elsewhere(&key);
    timeline.finish_call(&key, Status::from_exit_code(ending.and_then(|end| number_after(end, "exit code"))), "");
}
