//! Reads Claude Code's transcripts, from version 1.0.
//!
//! Each content block of a message has its own line. Many other lines are bookkeeping that repeats the same text, and
//! most of those are ignored.
//!
//! A long output is kept in a file of its own. The host supplies it as a second object on the line of its result:
//! `{"type": "saved-output", "content": TEXT}`.

mod early_lines;
mod prompts;
mod queued_prompts;
mod results;

use std::collections::HashSet;
use std::rc::Rc;

use early_lines::EarlyLines;
use queued_prompts::QueuedPrompts;

use super::{Format, LoadedFile, Record, Signature};
use crate::activity::event::Dialect;
use crate::activity::transcript::chain::{Chain, MISSING_RECORD};
use crate::activity::transcript::json;
use crate::activity::transcript::json::{FromJson, Json, JsonError, Scanner, fields};
use crate::activity::transcript::timeline::Timeline;
use crate::activity::transcript::tools::ToolCall;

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
        parent_uuid: Json<'a> = "parentUuid",
        logical_parent_uuid: Json<'a> = "logicalParentUuid",
        forked_from: Json<'a> = "forkedFrom",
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
        operation: Json<'a>,
        content: Json<'a>,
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

    struct Attachment<'a> {
        r#type: Json<'a>,
        files: Json<'a>,
        changed: Json<'a>,
        content: Json<'a>,
        prompt: Json<'a>,
        command_mode: Json<'a> = "commandMode",
        origin: PromptOrigin<'a>,
        hook_name: Json<'a> = "hookName",
        tool_use_id: Json<'a> = "toolUseID",
        stdout: Json<'a>,
    }

    /// Either level of the objects in `hookSpecificOutput.updatedInput`.
    struct HookReply<'a> {
        hook_specific_output: Json<'a> = "hookSpecificOutput",
        updated_input: Json<'a> = "updatedInput",
    }

    struct ProgressData<'a> {
        agent_id: Json<'a> = "agentId",
        hook_event: Json<'a> = "hookEvent",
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

#[derive(Default)]
pub struct ClaudeCode {
    /// Whether a line has already shown if this is the main agent's transcript or a subagent's.
    has_owner: bool,
    /// The agents whose instructions have been recorded. `None` is the main agent.
    instructed: HashSet<Option<Rc<str>>>,
    chain: Chain,
    /// Whether the agent has written anything yet.
    has_answered: bool,
    /// Whether somebody has removed the bookkeeping lines.
    is_trimmed: bool,
    early_lines: EarlyLines,
    queued_prompts: QueuedPrompts,
    /// The latest call whose result was only a preview of a saved output, and the line of that result.
    previewed_call: Option<(String, u32)>,
}

impl Format for ClaudeCode {
    fn read(&mut self, record: Record, timeline: &mut Timeline) -> Result<(), JsonError> {
        let line: LogLine = json::object(record.json)?;
        if line.uuid.is_some() {
            timeline.is_copied = line.forked_from.is_some();
        }
        let nested = line.data.message.as_deref().filter(|nested| !nested.message.content.0.is_empty());
        let kind = line.r#type.word();
        if matches!(kind, "user" | "assistant" | "attachment") || kind == "progress" && nested.is_some() {
            self.set_context(&line, timeline);
        }
        self.check_order(&line, record, timeline);
        match (kind, nested) {
            ("user" | "assistant", _) => self.message(&line, line.version, timeline),
            ("progress", Some(nested)) => {
                timeline.set_agent(line.data.agent_id.or(UNNAMED_AGENT).word());
                timeline.set_time(nested.timestamp.time());
                self.message(nested, line.version, timeline);
            }
            ("attachment", _) => self.attachment(&line, timeline),
            ("queue-operation", _) => self.queued_prompts.read(&line, timeline),
            ("saved-output", _) => {
                if let Some((call, _)) = self.previewed_call.take().filter(|&(_, line)| line == timeline.line) {
                    timeline.complete_output(&call, line.content);
                }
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
                let is_typed = matches!(attachment.command_mode.word(), "prompt" | "") && attachment.origin.is_person();
                self.user_text(line, &attachment.prompt.text(), is_typed, timeline);
            }
            _ => rewrite_call(attachment, timeline),
        }
    }

    /// Notices a line that refers to one which has not been read. That one may be missing, or may only be written later.
    fn check_order(&mut self, line: &LogLine, record: Record, timeline: &mut Timeline) {
        let mut is_early_result = false;
        for block in &line.message.content.0 {
            let call = block.tool_use_id.word();
            if block.r#type.word() == "tool_result" && self.early_lines.keep_if_early(call, record) {
                is_early_result = timeline.has_begun();
                if is_early_result && !self.chain.follows_damage(timeline) {
                    timeline.propose_gap(call, MISSING_RECORD);
                }
            }
        }
        if line.attachment.rewrites_call() {
            self.early_lines.keep_if_early(line.attachment.tool_use_id.word(), record);
        }
        let parent = line.parent_uuid.word();
        // A subagent's first line may name a line of its parent's transcript.
        let starts_subagent = line.is_sidechain.is_true() && !timeline.has_begun();
        // The progress of a stop hook often names a line that is never written.
        let is_stop_hook = line.data.hook_event.word() == "Stop";
        // Only bookkeeping comes between the first prompt and the first instructions. A copy that lacks it was trimmed
        // on purpose, and its broken links mean nothing.
        let is_opening =
            !self.has_answered && matches!(line.attachment.r#type.word(), "instructions" | "session_context");
        self.is_trimmed |= is_opening && self.chain.lacks(parent) && !self.chain.follows_damage(timeline);
        self.has_answered |= line.r#type.word() == "assistant";
        if !(is_early_result || starts_subagent || is_stop_hook || self.is_trimmed) {
            self.chain.expect(parent, timeline);
        }
        self.chain.add(line.uuid.word(), timeline);
        // A compaction can begin before the last line is written, and then names that line instead.
        if line.logical_parent_uuid.is_some() {
            self.chain.add(line.logical_parent_uuid.word(), timeline);
        }
    }

    fn message(&mut self, line: &LogLine, version: Json, timeline: &mut Timeline) {
        let content = &line.message.content.0;
        let first_call = content.first().map(|block| block.id.or(block.tool_use_id)).unwrap_or_default();
        if line.uuid.is_some() && !timeline.first_sighting(&[line.uuid, line.timestamp, line.r#type, first_call]) {
            return;
        }
        let texts = content.iter().filter(|block| block.r#type.word() == "text");
        let text = texts.filter_map(|block| block.text.string()).collect::<Vec<_>>().join("\n");
        if line.r#type.word() == "user" {
            for block in content.iter().filter(|block| block.r#type.word() == "tool_result") {
                timeline.note_earlier_history();
                results::read(line, block, version, timeline);
                if results::is_preview(block) {
                    self.previewed_call = Some((block.tool_use_id.word().to_owned(), timeline.line));
                }
            }
            return self.user_text(line, &text, line.origin.is_person(), timeline);
        }
        if !line.is_api_error_message.is_true() {
            timeline.say(line.uuid.word(), &text);
        }
        for block in content.iter().filter(|block| block.r#type.word() == "tool_use") {
            let (key, call) = (block.id.word(), ToolCall::of(block.name.word(), block.input, Dialect::Posix));
            timeline.call_with_key(key, &[line.uuid.word(), key].concat(), call);
            self.read_early_lines(key, version, timeline);
        }
        if timeline.agent.is_none() {
            self.queued_prompts.confirm_answered(line.timestamp.time(), timeline);
        }
        timeline.header.ended =
            line.message.stop_reason.word() == "end_turn" && timeline.agent == timeline.header.agent;
    }

    /// Reads the lines about `call` that were written before the call itself.
    fn read_early_lines(&mut self, call: &str, version: Json, timeline: &mut Timeline) {
        let current_line = timeline.line;
        for (number, json) in self.early_lines.take(call) {
            let line: LogLine = Json(&json).parse();
            timeline.line = number;
            rewrite_call(&line.attachment, timeline);
            for block in line.message.content.0.iter().filter(|block| block.tool_use_id.word() == call) {
                results::read(&line, block, version, timeline);
            }
        }
        timeline.line = current_line;
    }

    /// Reads the text of a `user` message. `is_typed` is false when the line's fields say that the person did not type it.
    fn user_text(&mut self, line: &LogLine, text: &str, is_typed: bool, timeline: &mut Timeline) {
        if timeline.agent.is_none() && !line.is_compact_summary.is_true() && !line.is_meta.is_true() {
            self.queued_prompts.retract_repeated(text, timeline);
        }
        prompts::read(line, text, is_typed, timeline);
    }
}

impl PromptOrigin<'_> {
    fn is_person(&self) -> bool {
        matches!(self.kind.word(), "human" | "")
    }
}

impl Attachment<'_> {
    /// Whether this may be the reply of a hook that changed a call's arguments before it ran.
    fn rewrites_call(&self) -> bool {
        self.r#type.word() == "hook_success" && self.stdout.0.contains("updatedInput")
    }
}

/// If `attachment` is the reply of a hook that changed a call's arguments, puts the changed call in the timeline.
fn rewrite_call(attachment: &Attachment, timeline: &mut Timeline) {
    if attachment.rewrites_call()
        && let Some(tool) = attachment.hook_name.word().strip_prefix("PreToolUse:")
    {
        let reply = attachment.stdout.text();
        let input = Json(&reply).parse::<HookReply>().hook_specific_output.parse::<HookReply>().updated_input;
        timeline.rewrite_call(attachment.tool_use_id.word(), ToolCall::of(tool, input, Dialect::Posix));
    }
}
