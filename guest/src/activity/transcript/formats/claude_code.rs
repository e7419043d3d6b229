//! Reads Claude Code's transcripts, from version 1.0.
//!
//! Each content block of a message has its own line. Many other lines are bookkeeping that repeats the same text, and
//! most of those are ignored.

use std::collections::HashSet;
use std::rc::Rc;

use super::{Format, LoadedFile, Record, Signature, name_after, number_after};
use crate::activity::edits;
use crate::activity::event::{Action, Dialect, FileChange, InstructionFile, Progress};
use crate::activity::transcript::injected::element;
use crate::activity::transcript::json;
use crate::activity::transcript::json::{FromJson, Json, JsonError, Scanner, fields};
use crate::activity::transcript::status::{self, Status};
use crate::activity::transcript::timeline::Timeline;
use crate::activity::transcript::tools::{ToolCall, background_key};

pub fn recognises(signature: &Signature, record: Record) -> bool {
    let is_message = matches!(signature.r#type.word(), "user" | "assistant") && signature.message.0.starts_with('{');
    record.key.is_empty()
        && (is_message
            || signature.leaf_uuid.is_some()
            || signature.session_id.is_some() && is_bookkeeping_type(signature.r#type))
}

fn is_bookkeeping_type(kind: Json) -> bool {
    matches!(kind.word(), "attachment" | "progress" | "system" | "queue-operation" | "permission-mode")
}

fields! {
    struct LogLine<'a> {
        r#type: Json<'a>,
        subtype: Json<'a>,
        uuid: Json<'a>,
        timestamp: Json<'a>,
        cwd: Json<'a>,
        version: Json<'a>,
        session_id: Json<'a> = "sessionId",
        agent_id: Json<'a> = "agentId",
        is_sidechain: Json<'a> = "isSidechain",
        is_meta: Json<'a> = "isMeta",
        is_compact_summary: Json<'a> = "isCompactSummary",
        is_api_error_message: Json<'a> = "isApiErrorMessage",
        origin: PromptOrigin<'a>,
        message: Message<'a>,
        tool_use_result: ResultDetails<'a> = "toolUseResult",
        tool_denial_kind: Json<'a> = "toolDenialKind",
        attachment: Attachment<'a>,
        data: ProgressData<'a>,
    }

    struct PromptOrigin<'a> {
        kind: Json<'a>,
    }

    struct Message<'a> {
        content: Content<'a>,
        stop_reason: Json<'a>,
    }

    struct Block<'a> {
        r#type: Json<'a>,
        text: Json<'a>,
        id: Json<'a>,
        name: Json<'a>,
        input: Json<'a>,
        tool_use_id: Json<'a>,
        content: Json<'a>,
        is_error: Json<'a>,
    }

    struct ResultDetails<'a> {
        r#type: Json<'a>,
        agent_id: Json<'a> = "agentId",
        structured_patch: Json<'a> = "structuredPatch",
        background_task_id: Json<'a> = "backgroundTaskId",
        interrupted: Json<'a>,
        /// Present when Claude Code took a non-zero exit as harmless, as for a search that found nothing.
        return_code_interpretation: Json<'a> = "returnCodeInterpretation",
    }

    struct Hunk<'a> {
        lines: Vec<Json<'a>>,
    }

    struct Attachment<'a> {
        r#type: Json<'a>,
        files: Json<'a>,
        changed: Json<'a>,
        content: Json<'a>,
        prompt: Json<'a>,
        command_mode: Json<'a> = "commandMode",
    }

    struct ProgressData<'a> {
        agent_id: Json<'a> = "agentId",
        /// A line of a subagent's transcript, nested in its parent's.
        message: Option<Box<LogLine<'a>>>,
    }
}

/// A message's content blocks. Content that is a plain string is read as one text block.
#[derive(Default)]
struct Content<'a>(Vec<Block<'a>>);

impl<'a> FromJson<'a> for Content<'a> {
    fn read(&mut self, scanner: &mut Scanner<'a>) -> Result<(), JsonError> {
        match scanner.peek()? {
            b'"' => self.0.push_mut(Block { r#type: Json("\"text\""), ..Block::default() }).text.read(scanner),
            _ => self.0.read(scanner),
        }
    }
}

/// The id that is used for a subagent in early versions, which do not record one.
const UNNAMED_AGENT: Json = Json("\"subagent\"");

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
        "PreToolUse:", "Hook PreToolUse", "Hook blocked", "Blocked by", "Blocked:",
    ]),
];

/// Slash commands that Claude Code handles itself. They ask nothing of the agent, so they do not count as prompts.
#[rustfmt::skip]
const LOCAL_COMMANDS: &[&str] = &[
    "/add-dir", "/agents", "/clear", "/compact", "/config", "/context", "/copy", "/cost", "/doctor", "/effort", "/exit",
    "/export", "/fast", "/help", "/hooks", "/ide", "/login", "/logout", "/mcp", "/memory", "/model", "/permissions",
    "/plugin", "/rename", "/resume", "/status", "/usage",
];

#[derive(Default)]
pub struct ClaudeCode {
    /// Whether a line has already shown if this is the main agent's transcript or a subagent's.
    has_owner: bool,
    /// The agents whose instructions have been recorded. `None` is the main agent.
    instructed: HashSet<Option<Rc<str>>>,
}

impl Format for ClaudeCode {
    fn read(&mut self, record: Record, timeline: &mut Timeline) -> Result<(), JsonError> {
        let line: LogLine = json::object(record.json)?;
        match (line.r#type.word(), &line.data.message) {
            ("user" | "assistant", _) => {
                self.set_context(&line, timeline);
                message(&line, line.version, timeline);
            }
            ("progress", Some(nested)) if !nested.message.content.0.is_empty() => {
                self.set_context(&line, timeline);
                timeline.set_agent(line.data.agent_id.or(UNNAMED_AGENT).word());
                timeline.set_time(nested.timestamp.time());
                message(nested, line.version, timeline);
            }
            ("attachment", _) => {
                self.set_context(&line, timeline);
                self.attachment(&line, timeline);
            }
            ("system", _) if line.subtype.word() == "compact_boundary" => timeline.note_earlier_history(),
            ("system", _) => {
                timeline.header.ended |= matches!(line.subtype.word(), "turn_duration" | "stop_hook_summary")
            }
            ("cost-state" | "result", _) => timeline.header.ended = true,
            _ => {}
        }
        Ok(())
    }
}

impl ClaudeCode {
    /// Copies a line's session, time, folder and agent to the timeline.
    fn set_context(&mut self, line: &LogLine, timeline: &mut Timeline) {
        // The last session id wins, because a resumed session may begin with lines that still have the old session's
        // id.
        timeline.set_session(line.session_id.word());
        timeline.set_time(line.timestamp.time());
        timeline.set_cwd(line.cwd.string().as_deref());
        timeline.set_agent(if line.is_sidechain.is_true() { line.agent_id.or(UNNAMED_AGENT).word() } else { "" });
        if !std::mem::replace(&mut self.has_owner, true) || timeline.agent.is_none() {
            timeline.header.agent = timeline.agent.clone();
        }
    }

    fn attachment(&mut self, line: &LogLine, timeline: &mut Timeline) {
        let attachment = &line.attachment;
        match attachment.r#type.word() {
            "instructions" => {
                self.instructed.insert(timeline.agent.clone());
                let files = attachment.files.parse::<Vec<LoadedFile>>().iter().map(LoadedFile::file).collect();
                if attachment.changed.is_true() {
                    timeline.add_instructions(files)
                } else {
                    timeline.set_instructions(files)
                }
            }
            // Instructions, if there are any, come just before this attachment. None came, so the agent has none.
            "session_context" if self.instructed.insert(timeline.agent.clone()) => {
                timeline.set_instructions(Vec::new())
            }
            "nested_memory" => timeline.add_instructions(vec![attachment.content.parse::<LoadedFile>().file()]),
            "queued_command" => {
                let is_typed = matches!(attachment.command_mode.word(), "prompt" | "");
                user_text(line, &attachment.prompt.text(), is_typed, timeline);
            }
            _ => {}
        }
    }
}

fn message(line: &LogLine, version: Json, timeline: &mut Timeline) {
    let content = &line.message.content.0;
    let first_call = content.first().map(|block| block.id.or(block.tool_use_id)).unwrap_or_default();
    if line.uuid.is_some() && !timeline.first_sighting(&[line.uuid, line.timestamp, line.r#type, first_call]) {
        return;
    }
    let texts = content.iter().filter(|block| block.r#type.word() == "text").filter_map(|block| block.text.string());
    let text = texts.collect::<Vec<_>>().join("\n");
    if line.r#type.word() == "assistant" {
        if !line.is_api_error_message.is_true() {
            timeline.say(line.uuid.word(), &text);
        }
        for block in content.iter().filter(|block| block.r#type.word() == "tool_use") {
            let id = [line.uuid.word(), block.id.word()].concat();
            timeline.call_with_key(block.id.word(), &id, ToolCall::of(block.name.word(), block.input, Dialect::Posix));
        }
        timeline.header.ended =
            line.message.stop_reason.word() == "end_turn" && timeline.agent == timeline.header.agent;
    } else {
        for block in content.iter().filter(|block| block.r#type.word() == "tool_result") {
            timeline.note_earlier_history();
            result(line, block, version, timeline);
        }
        user_text(line, &text, matches!(line.origin.kind.word(), "human" | ""), timeline);
    }
}

/// Interprets the text of a `user` message. Besides prompts, Claude Code puts summaries, task notifications and skills
/// there. `is_typed` is false when the line's own fields say that the person did not type it.
fn user_text(line: &LogLine, text: &str, is_typed: bool, timeline: &mut Timeline) {
    const NOT_TYPED: [&str; 2] = ["[Request interrupted", "Stop hook feedback:"];
    if line.is_compact_summary.is_true() || text.starts_with("This session is being continued from") {
        timeline.note_earlier_history();
    } else if text.starts_with("<task-notification>") {
        for notification in text.split("<task-notification>") {
            let code = element(notification, "summary").and_then(|summary| summary.rsplit('"').next());
            if let Some(task) = element(notification, "task-id") {
                timeline.finish_call(
                    &background_key(task),
                    Status::from_exit_code(code.and_then(|end| number_after(end, "exit code"))),
                    "",
                );
            }
        }
    } else if let Some(skill) = text.strip_prefix("Base directory for this skill: ") {
        let path = skill.lines().next().map(|folder| format!("{folder}/SKILL.md"));
        timeline.add_instructions(vec![InstructionFile { path, text: Some(text.to_owned()) }]);
    } else if is_typed
        && timeline.agent.is_none()
        && !line.is_meta.is_true()
        && !NOT_TYPED.iter().any(|start| text.starts_with(start))
    {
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

fn result(line: &LogLine, block: &Block, version: Json, timeline: &mut Timeline) {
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
    } else if matches!(timeline.waiting_action(id), Some(Action::Edit { change, .. }) if change.replacements.iter().all(|part| part.before.is_none()))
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
