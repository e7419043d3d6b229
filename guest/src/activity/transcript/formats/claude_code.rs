//! Claude Code, from 1.0: a row for each content block, among many kinds of bookkeeping row that repeat their text.

use std::collections::HashSet;
use std::rc::Rc;

use super::{Format, LoadedFile, Marks, Record, name_after, number_after};
use crate::activity::edits;
use crate::activity::event::{Dialect, InstructionFile, Progress};
use crate::activity::transcript::injected::element;
use crate::activity::transcript::json;
use crate::activity::transcript::json::{Damage, Field, Json, Scanner, fields};
use crate::activity::transcript::status::Status;
use crate::activity::transcript::timeline::Timeline;
use crate::activity::transcript::tools::{Call, running};

pub fn recognises(marks: &Marks, record: Record) -> bool {
    let is_message = matches!(marks.r#type.word(), "user" | "assistant") && marks.message.0.starts_with('{');
    record.key.is_empty()
        && (is_message || marks.leaf_uuid.is_some() || marks.session_id.is_some() && is_own(marks.r#type))
}

fn is_own(kind: Json) -> bool {
    matches!(kind.word(), "attachment" | "progress" | "system" | "queue-operation" | "permission-mode")
}

fields! {
    struct Row<'a> {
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
        origin: Origin<'a>,
        message: Message<'a>,
        tool_use_result: Details<'a> = "toolUseResult",
        tool_denial_kind: Json<'a> = "toolDenialKind",
        attachment: Attachment<'a>,
        data: ProgressData<'a>,
    }

    struct Origin<'a> {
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

    struct Details<'a> {
        r#type: Json<'a>,
        agent_id: Json<'a> = "agentId",
        structured_patch: Json<'a> = "structuredPatch",
        background_task_id: Json<'a> = "backgroundTaskId",
        interrupted: Json<'a>,
        /// Set when a non-zero exit was no error, as with a search that found nothing.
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
        /// A subagent's row.
        message: Option<Box<Row<'a>>>,
    }
}

/// A message's blocks. A bare string counts as one of text.
#[derive(Default)]
struct Content<'a>(Vec<Block<'a>>);

impl<'a> Field<'a> for Content<'a> {
    fn read(&mut self, scanner: &mut Scanner<'a>) -> Result<(), Damage> {
        match scanner.peek()? {
            b'"' => self.0.push_mut(Block { r#type: Json("\"text\""), ..Block::default() }).text.read(scanner),
            _ => self.0.read(scanner),
        }
    }
}

/// Early versions do not say which subagent acted.
const UNNAMED_AGENT: Json = Json("\"subagent\"");

/// How the result of a call that never began starts.
const REFUSALS: &[&str] = &[
    "The user doesn't want to",
    "The user denied",
    "User denied",
    "User rejected",
    "Tool use was rejected",
    "Tool permission",
    "Permission denied by",
    "Permission to use",
    "Permission for this",
    "Claude requested permissions",
    "This command requires approval",
    "This Bash command contains",
    "Command contains ",
    "Bash operation blocked",
    "PreToolUse:",
    "Hook PreToolUse",
    "Hook blocked",
    "Blocked by",
    "Blocked:",
    "Cancelled",
    "Sibling tool call errored",
    "InputValidationError",
    "No such tool available",
    "Working directory \"",
];

/// Commands that the client answers itself. They ask nothing of the agent, so the prompt before them still stands.
#[rustfmt::skip]
const LOCAL_COMMANDS: &[&str] = &[
    "/add-dir", "/agents", "/clear", "/compact", "/config", "/context", "/copy", "/cost", "/doctor", "/effort", "/exit",
    "/export", "/fast", "/help", "/hooks", "/ide", "/login", "/logout", "/mcp", "/memory", "/model", "/permissions",
    "/plugin", "/rename", "/resume", "/status", "/usage",
];

#[derive(Default)]
pub struct ClaudeCode {
    /// Whether a message has shown whose file this is.
    has_owner: bool,
    /// The agents whose instructions are on record.
    instructed: HashSet<Option<Rc<str>>>,
}

impl Format for ClaudeCode {
    fn read(&mut self, record: Record, timeline: &mut Timeline) -> Result<(), Damage> {
        let row: Row = json::row(record.json)?;
        match (row.r#type.word(), &row.data.message) {
            ("user" | "assistant", _) => {
                self.enter(&row, timeline);
                message(&row, row.version, timeline);
            }
            ("progress", Some(nested)) if !nested.message.content.0.is_empty() => {
                self.enter(&row, timeline);
                timeline.set_agent(row.data.agent_id.or(UNNAMED_AGENT).word());
                timeline.set_time(nested.timestamp.time());
                message(nested, row.version, timeline);
            }
            ("attachment", _) => {
                self.enter(&row, timeline);
                self.attachment(&row, timeline);
            }
            ("system", _) if row.subtype.word() == "compact_boundary" => timeline.look_back(),
            ("system", _) => {
                timeline.header.ended |= matches!(row.subtype.word(), "turn_duration" | "stop_hook_summary")
            }
            ("cost-state" | "result", _) => timeline.header.ended = true,
            _ => {}
        }
        Ok(())
    }
}

impl ClaudeCode {
    fn enter(&mut self, row: &Row, timeline: &mut Timeline) {
        // The last id counts: a resumed session may begin with rows that keep the id they were written under.
        timeline.set_session(row.session_id.word());
        timeline.set_time(row.timestamp.time());
        timeline.set_cwd(row.cwd.string().as_deref());
        timeline.set_agent(if row.is_sidechain.is_true() { row.agent_id.or(UNNAMED_AGENT).word() } else { "" });
        if !std::mem::replace(&mut self.has_owner, true) || timeline.agent.is_none() {
            timeline.header.agent = timeline.agent.clone();
        }
    }

    fn attachment(&mut self, row: &Row, timeline: &mut Timeline) {
        let attachment = &row.attachment;
        match attachment.r#type.word() {
            "instructions" => {
                self.instructed.insert(timeline.agent.clone());
                let files = attachment.files.parse::<Vec<LoadedFile>>().iter().map(LoadedFile::file).collect();
                if attachment.changed.is_true() { timeline.instruct_further(files) } else { timeline.instruct(files) }
            }
            // The versions that write this row write the instructions just before it, if there are any.
            "session_context" if self.instructed.insert(timeline.agent.clone()) => timeline.instruct(Vec::new()),
            "nested_memory" => timeline.instruct_further(vec![attachment.content.parse::<LoadedFile>().file()]),
            "queued_command" => {
                let is_typed = matches!(attachment.command_mode.word(), "prompt" | "");
                user_text(row, &attachment.prompt.text(), is_typed, timeline);
            }
            _ => {}
        }
    }
}

fn message(row: &Row, version: Json, timeline: &mut Timeline) {
    let content = &row.message.content.0;
    let first_call = content.first().map(|block| block.id.or(block.tool_use_id)).unwrap_or_default();
    if row.uuid.is_some() && !timeline.is_new(&[row.uuid, row.timestamp, row.r#type, first_call]) {
        return;
    }
    let texts = content.iter().filter(|block| block.r#type.word() == "text").filter_map(|block| block.text.string());
    let text = texts.collect::<Vec<_>>().join("\n");
    if row.r#type.word() == "assistant" {
        if !row.is_api_error_message.is_true() {
            timeline.say(row.uuid.word(), &text);
        }
        for block in content.iter().filter(|block| block.r#type.word() == "tool_use") {
            let id = [row.uuid.word(), block.id.word()].concat();
            timeline.call_under(block.id.word(), &id, Call::of(block.name.word(), block.input, Dialect::Posix));
        }
        timeline.header.ended = row.message.stop_reason.word() == "end_turn" && timeline.agent == timeline.header.agent;
    } else {
        for block in content.iter().filter(|block| block.r#type.word() == "tool_result") {
            timeline.look_back();
            result(row, block, version, timeline);
        }
        user_text(row, &text, matches!(row.origin.kind.word(), "human" | ""), timeline);
    }
}

/// Text in the person's turn, which is theirs only when `is_typed` and nothing else says otherwise.
fn user_text(row: &Row, text: &str, is_typed: bool, timeline: &mut Timeline) {
    const NOT_TYPED: [&str; 2] = ["[Request interrupted", "Stop hook feedback:"];
    if row.is_compact_summary.is_true() || text.starts_with("This session is being continued from") {
        timeline.look_back();
    } else if text.starts_with("<task-notification>") {
        for notification in text.split("<task-notification>") {
            let code = element(notification, "summary").and_then(|summary| summary.rsplit('"').next());
            if let Some(task) = element(notification, "task-id") {
                timeline.settle(&running(task), Status::of(code.and_then(|end| number_after(end, "exit code"))), "");
            }
        }
    } else if let Some(skill) = text.strip_prefix("Base directory for this skill: ") {
        let path = skill.lines().next().map(|folder| format!("{folder}/SKILL.md"));
        timeline.instruct_further(vec![InstructionFile { path, text: Some(text.to_owned()) }]);
    } else if is_typed
        && timeline.agent.is_none()
        && !row.is_meta.is_true()
        && !NOT_TYPED.iter().any(|start| text.starts_with(start))
    {
        match text.starts_with("<command-").then(|| element(text, "command-name")).flatten() {
            Some(name) if LOCAL_COMMANDS.contains(&name) => {}
            Some(name) => {
                let arguments = element(text, "command-args").unwrap_or_default();
                timeline.prompt(row.uuid.word(), &format!("{name} {arguments}"));
            }
            None => timeline.prompt(row.uuid.word(), text),
        }
    }
}

fn result(row: &Row, block: &Block, version: Json, timeline: &mut Timeline) {
    let (id, details) = (block.tool_use_id.word(), &row.tool_use_result);
    let is_command = timeline.awaits_command(id);
    timeline.spawn(details.agent_id.word());
    if let Some(added) = added_by_overwriting(details) {
        timeline.correct_edit(id, added);
    }
    let status = if row.tool_denial_kind.is_some() {
        Status::NOT_RUN
    } else if block.is_error.is_true() {
        error_status(&block.content.text(), is_command, version.word())
    } else if !is_command {
        if let Some(command) = timeline.polled(id) {
            let text = block.content.text();
            match element(&text, "exit_code").and_then(|code| code.trim().parse().ok()) {
                Some(code) => timeline.settle(&command, Status::Exit(code), &*text),
                None => timeline.update(&command, Status::UNKNOWN, &*text),
            }
        }
        Status::OK
    } else if let Some(task) = background_task(block, details) {
        timeline.alias(id, &running(task));
        return timeline.update(id, Status::UNKNOWN, "");
    } else if details.interrupted.is_true() {
        Status::Stopped(Progress::Started)
    } else if details.return_code_interpretation.is_some() {
        Status::Tolerated
    } else {
        Status::Exit(0)
    };
    timeline.settle(id, status, block.content);
}

/// The call holds all of the file's new text, and the result holds the difference.
fn added_by_overwriting(details: &Details) -> Option<String> {
    let hunks: Vec<Hunk> = (details.r#type.word() == "update").then(|| details.structured_patch.parse())?;
    let lines: Vec<_> = hunks.iter().flat_map(|hunk| hunk.lines.iter()).map(|line| line.text()).collect();
    (!lines.is_empty()).then(|| edits::added_in_diff(lines.iter().map(AsRef::as_ref)))
}

/// A subagent's rows have no details, so the text is read too.
fn background_task<'a>(block: &Block<'a>, details: &Details<'a>) -> Option<&'a str> {
    const STARTS: [&str; 4] = ["running in background", "did not complete", "was moved", "was manually backgrounded"];
    let announced = || {
        let text = block.content.word().strip_prefix("Command ")?;
        STARTS.iter().any(|start| text.starts_with(start)).then(|| name_after(text, "ID: "))?
    };
    Some(details.background_task_id.word()).filter(|task| !task.is_empty()).or_else(announced)
}

fn error_status(text: &str, is_command: bool, version: &str) -> Status {
    let is_the_clients = text.starts_with("<tool_use_error>");
    let text = text.trim_start_matches("<tool_use_error>").trim_start_matches("Error: ");
    if is_command && text.starts_with("Exit code ") {
        Status::of(number_after(text, "Exit code "))
    } else if REFUSALS.iter().any(|refusal| text.starts_with(refusal)) || is_command && is_the_clients {
        Status::NOT_RUN
    } else if text.starts_with("Command timed out") {
        Status::Stopped(Progress::Started)
    } else if text.starts_with("[Request interrupted") {
        Status::Stopped(Progress::Requested)
    } else if !is_command || version.starts_with("2.0.") || version < "2" {
        // Early versions record that a command failed, but not its exit code.
        Status::FAILED
    } else {
        Status::Stopped(Progress::Requested)
    }
}
