//! Reads the result of a tool call: whether it ran, how it ended, and what it did to a file.

use super::super::{name_after, number_after};
use super::{Block, LogLine, ResultDetails};
use crate::activity::edits;
use crate::activity::event::{Action, FileChange, Progress};
use crate::activity::transcript::injected::{self, element};
use crate::activity::transcript::json::{Json, fields};
use crate::activity::transcript::status::{self, Status};
use crate::activity::transcript::timeline::Timeline;
use crate::activity::transcript::tools::background_key;

fields! {
    struct Hunk<'a> {
        lines: Vec<Json<'a>>,
    }
}

/// An error that starts with one of these texts means that the call never began.
#[rustfmt::skip]
const REFUSALS: &[(Status, &[&str])] = &[
    (Status::REJECTED, &["The user doesn't want to", "The user denied", "User denied", "User rejected", "Tool use was rejected"]),
    (Status::CANCELLED, &[
        "Cancelled", "Sibling tool call errored", "InputValidationError", "No such tool available", "Working directory \"",
        "Tool permission", "ENOENT: no such file or directory, posix_spawn",
    ]),
    (Status::BLOCKED, &[
        "Permission denied by", "Permission to use", "Permission for this", "Claude requested permissions",
        "This command requires approval", "This Bash command contains", "Command contains ", "Bash operation blocked",
        "PreToolUse:", "Hook PreToolUse", "Hook blocked", "Operation stopped by hook", "Execution stopped by", "Blocked by", "Blocked:",
    ]),
];

/// Gives the result in `block` to its call. `version` is Claude Code's.
pub fn read(line: &LogLine, block: &Block, version: Json, timeline: &mut Timeline) {
    let (id, details) = (block.tool_use_id.word(), &line.tool_use_result);
    let is_command = timeline.awaits_command(id);
    timeline.spawn(details.agent_id.word());
    if matches!(timeline.waiting_action(id), Some(Action::Edit { change: FileChange { created: None, .. }, .. })) {
        written_file(block, details, timeline);
    }
    let status = if line.tool_denial_kind.is_some() {
        // Without a person to ask, Claude Code also calls a denial `user-rejected`. So the text decides.
        refusal_status(&block.content.text()).unwrap_or(Status::BLOCKED)
    } else if block.is_error.is_true() {
        error_status(&block.content.text(), is_command, version.word())
    } else if !is_command {
        if let Some(command) = timeline.polled_command(id) {
            let text = block.content.text();
            match element(&text, "exit_code").and_then(|code| code.trim().parse().ok()) {
                Some(code) => timeline.finish_call(&command, Status::Exit(code), &*text),
                None => timeline.update_call(&command, Status::UNKNOWN, &*text),
            }
        }
        Status::OK
    } else if let Some(task) = background_task(block, details) {
        timeline.move_to_background(id, &background_key(task));
        return timeline.update_call(id, Status::UNKNOWN, "");
    } else if details.interrupted.is_true() {
        Status::Interrupted(Progress::Started)
    } else if details.return_code_interpretation.is_some() {
        Status::Tolerated
    } else {
        Status::Exit(0)
    };
    timeline.finish_call(id, status, block.content);
}

/// Whether the result is only the start of an output that Claude Code saved to a file.
pub fn is_preview(block: &Block) -> bool {
    injected::is_preview(block.content.word())
}

/// Reads the result of writing a whole file, which shows whether the file is new, and may hold a diff of an old one. A
/// subagent's results have no `details`, so the result's text is read too.
fn written_file(block: &Block, details: &ResultDetails, timeline: &mut Timeline) {
    let (id, text) = (block.tool_use_id.word(), block.content.word());
    if details.r#type.word() == "create" || text.starts_with("File created successfully") {
        timeline.set_created(id, true);
    } else if details.r#type.word() == "update" {
        timeline.set_created(id, false);
        let mut diff = Vec::new();
        for hunk in details.structured_patch.parse::<Vec<Hunk>>() {
            diff.push("@@".into());
            diff.extend(hunk.lines.into_iter().map(Json::text));
        }
        let lines = diff.iter().map(AsRef::as_ref);
        if !diff.is_empty() {
            timeline.correct_edit(id, edits::added_in_diff(lines.clone()), FileChange::from_diff(lines));
        }
    } else if let Some(Action::Edit { change, .. }) = timeline.waiting_action(id)
        && change.replacements.iter().all(|part| part.before.is_none())
        && text.starts_with("The file ")
    {
        timeline.set_created(id, false);
    }
}

/// The task id of a command that went to the background. A subagent's results have no `details`, so the id is also
/// looked for in the result's text.
fn background_task<'a>(block: &Block<'a>, details: &ResultDetails<'a>) -> Option<&'a str> {
    const STARTS: [&str; 4] = ["running in background", "did not complete", "was moved", "was manually backgrounded"];
    let task = details.background_task_id.word();
    if !task.is_empty() {
        return Some(task);
    }
    if block.content.word().starts_with("Monitor started") {
        return name_after(block.content.word(), "(task ");
    }
    let text = block.content.word().strip_prefix("Command ")?;
    if STARTS.iter().any(|start| text.starts_with(start)) { name_after(text, "ID: ") } else { None }
}

/// The status of a call whose result is marked as an error. `version` is Claude Code's.
fn error_status(text: &str, is_command: bool, version: &str) -> Status {
    let is_client_error = text.starts_with("<tool_use_error>");
    let text = without_error_label(text);
    if is_command && text.starts_with("Exit code ") {
        Status::from_exit_code(number_after(text, "Exit code "))
    } else if let Some(status) = refusal_status(text) {
        status
    } else if is_command && is_client_error {
        Status::CANCELLED
    } else if text.starts_with("Command timed out") {
        Status::Unfinished(Progress::Started)
    } else if text.starts_with("[Request interrupted") {
        Status::Interrupted(Progress::Requested)
    } else if !is_command || version.starts_with("2.0.") || version < "2" {
        // Early versions record that a command failed, but not its exit code.
        Status::FAILED
    } else {
        Status::Unfinished(Progress::Requested)
    }
}

/// The status of a call that never began. `None` for any other error.
fn refusal_status(error: &str) -> Option<Status> {
    let error = without_error_label(error);
    // A subagent is told of the person's refusal in the words of a denial.
    if error.starts_with("Permission for this tool use was denied. The tool use was rejected") {
        return Some(Status::REJECTED);
    }
    status::refusal(error, REFUSALS)
}

fn without_error_label(error: &str) -> &str {
    error.trim_start_matches("<tool_use_error>").trim_start_matches("Error: ")
}
