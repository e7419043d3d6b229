//! Reads Copilot CLI's `events.jsonl`.
//!
//! Subagents write to the same file as the main agent. A command's `success` is true even when it failed, so its exit
//! code decides the outcome.

use super::{Format, Record, Signature, name_after, number_after};
use crate::activity::event::{Dialect, InstructionFile};
use crate::activity::transcript::chain::Chain;
use crate::activity::transcript::json;
use crate::activity::transcript::json::{Json, JsonError, fields};
use crate::activity::transcript::status::Status;
use crate::activity::transcript::timeline::Timeline;
use crate::activity::transcript::tools::{ToolCall, background_key};
use crate::base::text;

pub fn recognises(signature: &Signature, record: Record) -> bool {
    let kinds = ["session.start", "session.resume", "user.message", "assistant.message", "tool.execution_start"];
    record.key.is_empty() && signature.data.is_some() && kinds.contains(&signature.r#type.word())
}

fields! {
    struct LogLine<'a> {
        r#type: Json<'a>,
        id: Json<'a>,
        parent_id: Json<'a> = "parentId",
        timestamp: Json<'a>,
        agent_id: Json<'a> = "agentId",
        data: LineData<'a>,
    }

    struct LineData<'a> {
        session_id: Json<'a> = "sessionId",
        copilot_version: Json<'a> = "copilotVersion",
        interaction_id: Json<'a> = "interactionId",
        turn_id: Json<'a> = "turnId",
        hook_type: Json<'a> = "hookType",
        output: Detail<'a>,
        context: Detail<'a>,
        cwd: Json<'a>,
        content: Json<'a>,
        source: Json<'a>,
        name: Json<'a>,
        path: Json<'a>,
        kind: Detail<'a>,
        parent_tool_call_id: Json<'a> = "parentToolCallId",
        tool_requests: Vec<ToolRequest<'a>> = "toolRequests",
        tool_call_id: Json<'a> = "toolCallId",
        tool_name: Json<'a> = "toolName",
        arguments: Json<'a>,
        success: Json<'a>,
        result: Detail<'a>,
        error: Detail<'a>,
        shell_execution: Detail<'a> = "shellExecution",
    }

    struct ToolRequest<'a> {
        tool_call_id: Json<'a> = "toolCallId",
        name: Json<'a>,
        arguments: Json<'a>,
    }

    /// The members of all the small objects within [`LineData`], merged into one struct.
    struct Detail<'a> {
        r#type: Json<'a>,
        cwd: Json<'a>,
        source_path: Json<'a> = "sourcePath",
        shell_id: Json<'a> = "shellId",
        content: Json<'a>,
        code: Json<'a>,
        reason: Json<'a>,
        message: Json<'a>,
        exit_code: Json<'a> = "exitCode",
    }
}

/// The first version in which a line's parent is known to be in the file. Earlier ones may name an event that is not saved.
const FIRST_CHAINED_VERSION: [u32; 3] = [1, 0, 64];

#[derive(Default)]
pub struct Copilot {
    chain: Chain,
    /// Whether the version is older than [`FIRST_CHAINED_VERSION`].
    is_old: bool,
    /// If the previous line started a turn, a hash of that turn's ids.
    started_turn: Option<u64>,
    /// What stop hooks have told the agent since it last answered. Copilot records that again, as a prompt.
    hook_feedback: Vec<String>,
}

impl Format for Copilot {
    fn read(&mut self, record: Record, timeline: &mut Timeline) -> Result<(), JsonError> {
        let line: LogLine = json::object(record.json)?;
        let data = &line.data;
        timeline.set_time(line.timestamp.time());
        timeline.set_agent(line.agent_id.or(data.parent_tool_call_id).word());
        self.check_chain(&line, timeline);
        match line.r#type.word() {
            "session.start" | "session.resume" | "session.context_changed" => {
                timeline.set_session(data.session_id.word());
                timeline.set_cwd(data.context.cwd.or(data.cwd).string().as_deref());
            }
            "session.shutdown" | "session.idle" | "abort" => timeline.header.ended = true,
            "system.message" => timeline.set_instructions(instructions(&data.content.text())),
            "system.notification" => notification(&data.kind, timeline),
            "skill.invoked" => {
                timeline.skill(line.id.word(), &data.name.text());
                timeline.add_instructions(vec![InstructionFile::new(data.path, data.content)]);
            }
            "user.message" if timeline.agent.is_none() && matches!(data.source.word(), "" | "user") => {
                let text = data.content.text();
                if !self.hook_feedback.iter().any(|feedback| text.contains(feedback)) {
                    timeline.prompt(line.id.word(), &text);
                }
            }
            "hook.end" if matches!(data.hook_type.word(), "agentStop" | "Stop") => {
                let reason = data.output.reason.text();
                if !reason.trim().is_empty() {
                    self.hook_feedback.push(reason.trim().to_owned());
                }
            }
            "assistant.message" => {
                self.hook_feedback.clear();
                timeline.say(line.id.word(), &data.content.text());
                for request in data.tool_requests.iter() {
                    call(request, timeline);
                }
                timeline.header.ended = data.tool_requests.is_empty() && timeline.agent.is_none();
            }
            // The person ran this command, not the agent. Remember its id, so that its `tool.execution_start` is
            // skipped.
            "tool.user_requested" => _ = timeline.first_sighting(&[data.tool_call_id]),
            "tool.execution_start" if timeline.first_sighting(&[data.tool_call_id]) => {
                call(
                    &ToolRequest { tool_call_id: data.tool_call_id, name: data.tool_name, arguments: data.arguments },
                    timeline,
                );
            }
            "tool.execution_complete" => result(data, timeline),
            _ => {}
        }
        Ok(())
    }
}

impl Copilot {
    fn check_chain(&mut self, line: &LogLine, timeline: &mut Timeline) {
        if line.data.copilot_version.is_some() {
            let numbers = line.data.copilot_version.word().split(['.', '-']).map_while(|part| part.parse::<u32>().ok());
            self.is_old = numbers.lt(FIRST_CHAINED_VERSION);
        }
        // Only bookkeeping comes between the start of a turn and its message, so a copy may leave that out.
        let turn = || text::hash([line.data.interaction_id.0, line.data.turn_id.0]);
        let answers_turn = self.started_turn.take().is_some_and(|started| started == turn());
        if line.r#type.word() == "assistant.turn_start" && line.data.turn_id.is_some() {
            self.started_turn = Some(turn());
        }
        let is_harmless = answers_turn && line.r#type.word() == "assistant.message";
        // The lines that repeat the conversation at a compaction have a chain of their own.
        if !self.is_old && !is_harmless && !line.r#type.word().starts_with("model.") {
            self.chain.expect(line.parent_id.word(), timeline);
        }
        self.chain.add(line.id.word(), timeline);
    }
}

fn instructions(system_prompt: &str) -> Vec<InstructionFile> {
    // Instructions for one folder stand outside `<custom_instruction>`, so the whole system prompt is kept as the text.
    if !system_prompt.contains("<custom_instruction>") {
        return Vec::new();
    }
    vec![InstructionFile { path: None, text: Some(system_prompt.to_owned()) }]
}

fn notification(kind: &Detail, timeline: &mut Timeline) {
    match kind.r#type.word() {
        "instruction_discovered" => {
            timeline.add_instructions(vec![InstructionFile::new(kind.source_path, Json::default())])
        }
        "shell_completed" => timeline.finish_call(
            &background_key(kind.shell_id.word()),
            Status::from_exit_code(kind.exit_code.number()),
            "",
        ),
        _ => {}
    }
}

fn call(request: &ToolRequest, timeline: &mut Timeline) {
    timeline.first_sighting(&[request.tool_call_id]);
    let mut call = ToolCall::of(request.name.word(), request.arguments, Dialect::Posix);
    if request.name.word() == "run_in_terminal" {
        call = call.in_unknown_shell(timeline.cwd.as_deref());
    }
    timeline.call(request.tool_call_id.word(), call);
}

fn result(data: &LineData, timeline: &mut Timeline) {
    let id = data.tool_call_id.word();
    let text = data.result.content.or(data.error.message).text();
    let text = before_guidance(&text);
    let polled = timeline.polled_command(id);
    match data.error.code.word() {
        "denied" | "rejected" if text.starts_with("The user rejected") => {
            return timeline.finish_call(id, Status::REJECTED, text);
        }
        "denied" => return timeline.finish_call(id, Status::BLOCKED, text),
        "rejected" => return timeline.finish_call(id, Status::REJECTED, text),
        _ if data.error.message.word().starts_with("Permission denied because no interactive") => {
            return timeline.finish_call(id, Status::BLOCKED, text);
        }
        _ => {}
    }
    if polled.is_some() || timeline.awaits_command(id) {
        let command = polled.as_deref().unwrap_or(id);
        let last_line = text.trim_end().lines().next_back().filter(|line| line.starts_with('<')).unwrap_or_default();
        let exit_code = data.shell_execution.exit_code.number().or_else(|| number_after(last_line, "with exit code"));
        match name_after(last_line, "shellId: ").or_else(|| name_after(last_line, "sessionId: ")) {
            Some(shell) if exit_code.is_none() => {
                timeline.move_to_background(command, &background_key(shell));
                timeline.update_call(command, Status::UNKNOWN, text);
            }
            _ if exit_code.is_none() && polled.is_some() => {}
            _ => timeline.finish_call(command, Status::from_exit_code(exit_code), text),
        }
        if polled.is_none() {
            return;
        }
    }
    timeline.finish_call(id, if data.success.is_true() { Status::OK } else { Status::FAILED }, text);
}

/// A tool's output without the text from hooks, which Copilot appends under `Tool "NAME" succeeded. Additional
/// guidance`.
fn before_guidance(text: &str) -> &str {
    let heading = text.find(". Additional guidance from postToolUse");
    heading.map_or(text, |at| text[..at].rsplit_once("\n\nTool \"").map_or("", |(before, _)| before))
}
