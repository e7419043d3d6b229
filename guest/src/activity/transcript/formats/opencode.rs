//! Reads OpenCode's exported sessions. In version 1 a message has `info` and `parts`, and in version 2 it has a `type`.
//!
//! The host also presents sessions from OpenCode's database in this shape. It adds one type of message that exports
//! lack: `{"type": "instructions", "files": [{"path", "content"}]}`.

use super::{Format, LoadedFile, Record, Signature};
use crate::activity::event::{Action, InstructionFile, Progress};
use crate::activity::transcript::injected::{NOTICE_PREFIX, element};
use crate::activity::transcript::json::{Json, JsonError, fields};
use crate::activity::transcript::status::Status;
use crate::activity::transcript::timeline::Timeline;
use crate::activity::transcript::tools::{ToolCall, dialect_for_path};
use crate::activity::transcript::{json, tools};

pub fn recognises(signature: &Signature, record: Record) -> bool {
    match record.key {
        "info" => signature.id.word().starts_with("ses") && signature.time.is_some(),
        "messages" => signature.info.is_some() && signature.parts.is_some(),
        _ => false,
    }
}

fields! {
    /// The `info` object of a session, or of a message in version 1.
    struct Info<'a> {
        id: Json<'a>,
        parent_id: Json<'a> = "parentID",
        directory: Json<'a>,
        location: Location<'a>,
        path: Location<'a>,
        time: Times<'a>,
        role: Json<'a>,
        finish: Json<'a>,
        summary: Json<'a>,
    }

    struct Location<'a> {
        directory: Json<'a>,
        cwd: Json<'a>,
    }

    struct Times<'a> {
        created: Json<'a>,
        start: Json<'a>,
    }

    struct Message<'a> {
        info: Info<'a>,
        parts: Vec<Part<'a>>,
        id: Json<'a>,
        r#type: Json<'a>,
        time: Times<'a>,
        text: Json<'a>,
        content: Vec<Part<'a>>,
        files: Json<'a>,
    }

    struct Part<'a> {
        r#type: Json<'a>,
        id: Json<'a>,
        text: Json<'a>,
        synthetic: Json<'a>,
        tool: Json<'a>,
        name: Json<'a>,
        call_id: Json<'a> = "callID",
        time: Times<'a>,
        state: ToolState<'a>,
    }

    struct ToolState<'a> {
        r#type: Json<'a>,
        status: Json<'a>,
        input: Json<'a>,
        output: Json<'a>,
        content: Json<'a>,
        error: Json<'a>,
        message: Json<'a>,
        time: Times<'a>,
        metadata: Metadata<'a>,
    }

    struct Metadata<'a> {
        exit: Json<'a>,
        output: Json<'a>,
        loaded: Json<'a>,
        /// Whether a file that was written existed before.
        exists: Json<'a>,
        session_id: Json<'a> = "sessionId",
        session_id_2: Json<'a> = "sessionID",
    }
}

#[derive(Default)]
pub struct OpenCode;

impl Format for OpenCode {
    fn read(&mut self, record: Record, timeline: &mut Timeline) -> Result<(), JsonError> {
        match record.key {
            "info" => session(&json::object(record.json)?, timeline),
            "messages" => message(&json::object(record.json)?, record, timeline),
            _ => record.skip()?,
        }
        Ok(())
    }
}

fn session(info: &Info, timeline: &mut Timeline) {
    timeline.set_session(info.parent_id.or(info.id).word());
    timeline.set_agent(if info.parent_id.is_some() { info.id.word() } else { "" });
    timeline.header.agent = timeline.agent.clone();
    timeline.set_cwd(info.directory.or(info.location.directory).string().as_deref());
    timeline.set_time(info.time.created.time());
}

fn message(message: &Message, record: Record, timeline: &mut Timeline) {
    let info = &message.info;
    let parts = || message.parts.iter().chain(message.content.iter());
    timeline.set_time(info.time.created.or(message.time.created).time());
    timeline.set_cwd(info.path.cwd.string().as_deref());
    match info.role.or(message.r#type).word() {
        "user" if timeline.agent.is_none() => {
            let typed = parts().filter(|part| part.r#type.word() == "text" && !part.synthetic.is_true());
            let texts: Vec<_> =
                typed.map(|part| part.text).chain([message.text]).filter(|text| text.is_some()).collect();
            timeline.line = record.line_of(texts.first().copied().unwrap_or_default());
            let texts: Vec<_> = texts.into_iter().map(Json::text).collect();
            timeline.prompt(info.id.or(message.id).word(), &texts.join("\n"));
        }
        "assistant" if !info.summary.is_true() => {
            for part in parts() {
                match part.r#type.word() {
                    "text" => {
                        timeline.line = record.line_of(part.text);
                        timeline.say(part.id.word(), &part.text.text());
                    }
                    "tool" => tool(part, record, timeline),
                    _ => {}
                }
            }
            timeline.header.ended = info.finish.word() == "stop";
        }
        "idle" => timeline.header.ended = true,
        "instructions" => {
            timeline.set_instructions(message.files.parse::<Vec<LoadedFile>>().iter().map(LoadedFile::file).collect())
        }
        "synthetic" | "system" => timeline.add_instructions(instructions(&message.text.text())),
        _ => {}
    }
}

fn tool(part: &Part, record: Record, timeline: &mut Timeline) {
    let (id, state) = (part.call_id.or(part.id).word(), &part.state);
    let name = part.tool.or(part.name).word();
    let mut call = ToolCall::of(name, state.input, dialect_for_path(timeline.cwd.as_deref()));
    if name == "bash" {
        call = call.in_unknown_shell(timeline.cwd.as_deref());
    }
    timeline.line = record.line_of(tools::main_argument(state.input).or(part.r#type));
    timeline.set_time(state.time.start.or(part.time.created).time());
    timeline.call(id, call);

    let is_command = timeline.awaits_command(id);
    let error = state.error.parse::<ToolState>().message.or(state.error);
    let status = match state.status.word() {
        "completed" if is_command => Status::from_exit_code(state.metadata.exit.number()),
        "completed" => Status::OK,
        "error" => error_status(state.error, timeline.waiting_action(id)),
        _ => Status::Unfinished(Progress::Requested),
    };
    if state.metadata.exists.is_some() {
        timeline.set_created(id, !state.metadata.exists.is_true());
    }
    if matches!(name, "task" | "subagent") {
        timeline.spawn(state.metadata.session_id.or(state.metadata.session_id_2).word());
    }
    // Prefer the copies that plugins cannot change: they append to `state.output`, and add blocks after the first in
    // `state.content`.
    let printed = if is_command { state.metadata.output } else { Json::default() };
    let output = printed.or(state.output).or(state.content.blocks().first().copied().unwrap_or(error));
    timeline.line = record.line_of(output.or(state.status));
    timeline.finish_call(id, status, output);

    if state.metadata.loaded.0.contains('"') {
        let output = state.output.text();
        timeline.add_instructions(instructions(element(&output, "system-reminder").unwrap_or_default()));
    } else if name == "skill" && status == Status::OK {
        timeline.add_instructions(vec![InstructionFile::new(Json::default(), output)]);
    }
}

/// The status of a call that ended in `error`, which is a text or an object with a `type` and a `message`.
///
/// A plugin denies a call by throwing an error, which can have any text. So the error of a command or an edit is a
/// denial unless it is one of OpenCode's own. A command that exited has no error, whatever its code.
fn error_status(error: Json, action: Option<&Action>) -> Status {
    #[rustfmt::skip]
    const EDIT_FAILURES: &[&str] = &[
        "oldString", "newString", "matches", "not found", "must read", "modified since", "No changes", "directory",
        "verification failed", "empty patch", "is required", "Unable to", "Failed to", "EACCES", "EPERM", "EROFS", "ENOSPC",
    ];
    const BAD_CALLS: &[&str] = &["invalid arguments", "Invalid tool input", "ENOENT", "NotFound"];
    let detail: ToolState = error.parse();
    let message = detail.message.or(error).word();
    let says = |words: &[&str]| words.iter().any(|word| message.contains(word));
    if message.starts_with(NOTICE_PREFIX) {
        Status::BLOCKED
    } else if says(&["rejected permission", "user declined", "user dismissed"]) {
        Status::REJECTED
    } else if says(&["rule which prevents", "Permission denied:"]) || detail.r#type.word().starts_with("permission.") {
        Status::BLOCKED
    } else if says(&["timed out", "timeout"]) {
        Status::Unfinished(Progress::Started)
    } else if says(&["aborted", "interrupted"]) || detail.r#type.word() == "aborted" {
        Status::Interrupted(Progress::Requested)
    } else {
        match action {
            Some(Action::Run { .. }) if says(BAD_CALLS) => Status::CANCELLED,
            Some(Action::Run { .. }) => Status::BLOCKED,
            Some(Action::Edit { .. }) if !says(BAD_CALLS) && !says(EDIT_FAILURES) => Status::BLOCKED,
            _ => Status::FAILED,
        }
    }
}

/// The instruction files in `text`. Each is a line `Instructions from: PATH`, followed by the file's contents.
fn instructions(text: &str) -> Vec<InstructionFile> {
    let files = text.split("Instructions from: ").skip(1).map(|file| file.split_once('\n').unwrap_or((file, "")));
    files.map(|(path, text)| InstructionFile { path: Some(path.to_owned()), text: Some(text.to_owned()) }).collect()
}
