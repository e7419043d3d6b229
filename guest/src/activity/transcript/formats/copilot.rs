//! Copilot CLI's `events.jsonl`. Subagents share the file, and `success` says nothing of a command's exit.

use super::{Format, Marks, Record, name_after, number_after};
use crate::activity::event::{Dialect, InstructionFile};
use crate::activity::transcript::json;
use crate::activity::transcript::json::{Damage, Json, fields};
use crate::activity::transcript::status::Status;
use crate::activity::transcript::timeline::Timeline;
use crate::activity::transcript::tools::{Call, running};

pub fn recognises(marks: &Marks, record: Record) -> bool {
    let kinds = ["session.start", "session.resume", "user.message", "assistant.message", "tool.execution_start"];
    record.key.is_empty() && marks.data.is_some() && kinds.contains(&marks.r#type.word())
}

fields! {
    struct Row<'a> {
        r#type: Json<'a>,
        id: Json<'a>,
        timestamp: Json<'a>,
        agent_id: Json<'a> = "agentId",
        data: Data<'a>,
    }

    struct Data<'a> {
        session_id: Json<'a> = "sessionId",
        context: Detail<'a>,
        cwd: Json<'a>,
        content: Json<'a>,
        source: Json<'a>,
        path: Json<'a>,
        kind: Detail<'a>,
        parent_tool_call_id: Json<'a> = "parentToolCallId",
        tool_requests: Vec<Request<'a>> = "toolRequests",
        tool_call_id: Json<'a> = "toolCallId",
        tool_name: Json<'a> = "toolName",
        arguments: Json<'a>,
        success: Json<'a>,
        result: Detail<'a>,
        error: Detail<'a>,
        shell_execution: Detail<'a> = "shellExecution",
    }

    struct Request<'a> {
        tool_call_id: Json<'a> = "toolCallId",
        name: Json<'a>,
        arguments: Json<'a>,
    }

    /// The fields of the small objects within [`Data`].
    struct Detail<'a> {
        r#type: Json<'a>,
        cwd: Json<'a>,
        source_path: Json<'a> = "sourcePath",
        shell_id: Json<'a> = "shellId",
        content: Json<'a>,
        code: Json<'a>,
        message: Json<'a>,
        exit_code: Json<'a> = "exitCode",
    }
}

#[derive(Default)]
pub struct Copilot;

impl Format for Copilot {
    fn read(&mut self, record: Record, timeline: &mut Timeline) -> Result<(), Damage> {
        let row: Row = json::row(record.json)?;
        let data = &row.data;
        timeline.set_time(row.timestamp.time());
        timeline.set_agent(row.agent_id.or(data.parent_tool_call_id).word());
        match row.r#type.word() {
            "session.start" | "session.resume" | "session.context_changed" => {
                timeline.set_session(data.session_id.word());
                timeline.set_cwd(data.context.cwd.or(data.cwd).string().as_deref());
            }
            "session.shutdown" | "session.idle" | "abort" => timeline.header.ended = true,
            "system.message" => timeline.instruct(instructions(&data.content.text())),
            "system.notification" => notification(&data.kind, timeline),
            "skill.invoked" => timeline.instruct_further(vec![InstructionFile::new(data.path, data.content)]),
            "user.message" if timeline.agent.is_none() && matches!(data.source.word(), "" | "user") => {
                timeline.prompt(row.id.word(), &data.content.text());
            }
            "assistant.message" => {
                timeline.say(row.id.word(), &data.content.text());
                for request in data.tool_requests.iter() {
                    call(request, timeline);
                }
                timeline.header.ended = data.tool_requests.is_empty() && timeline.agent.is_none();
            }
            // The person's own command, which the next row starts like any other.
            "tool.user_requested" => _ = timeline.is_new(&[data.tool_call_id]),
            "tool.execution_start" if timeline.is_new(&[data.tool_call_id]) => {
                call(
                    &Request { tool_call_id: data.tool_call_id, name: data.tool_name, arguments: data.arguments },
                    timeline,
                );
            }
            "tool.execution_complete" => result(data, timeline),
            _ => {}
        }
        Ok(())
    }
}

fn instructions(system_prompt: &str) -> Vec<InstructionFile> {
    // Folder-scoped instructions are written outside `<custom_instruction>`, so the whole prompt counts when it has any.
    let has_any = system_prompt.contains("<custom_instruction>");
    has_any.then(|| InstructionFile { path: None, text: Some(system_prompt.to_owned()) }).into_iter().collect()
}

fn notification(kind: &Detail, timeline: &mut Timeline) {
    match kind.r#type.word() {
        "instruction_discovered" => {
            timeline.instruct_further(vec![InstructionFile::new(kind.source_path, Json::default())])
        }
        "shell_completed" => timeline.settle(&running(kind.shell_id.word()), Status::of(kind.exit_code.number()), ""),
        _ => {}
    }
}

fn call(request: &Request, timeline: &mut Timeline) {
    timeline.is_new(&[request.tool_call_id]);
    timeline.call(request.tool_call_id.word(), Call::of(request.name.word(), request.arguments, Dialect::Posix));
}

fn result(data: &Data, timeline: &mut Timeline) {
    let id = data.tool_call_id.word();
    let text = data.result.content.or(data.error.message).text();
    let text = before_guidance(&text);
    let polled = timeline.polled(id);
    if matches!(data.error.code.word(), "denied" | "rejected") {
        return timeline.settle(id, Status::NOT_RUN, text);
    }
    if polled.is_some() || timeline.awaits_command(id) {
        let command = polled.as_deref().unwrap_or(id);
        let last_line = text.trim_end().lines().next_back().filter(|line| line.starts_with('<')).unwrap_or_default();
        let exit_code = data.shell_execution.exit_code.number().or_else(|| number_after(last_line, "with exit code"));
        match name_after(last_line, "shellId: ").or_else(|| name_after(last_line, "sessionId: ")) {
            Some(shell) if exit_code.is_none() => {
                timeline.alias(command, &running(shell));
                timeline.update(command, Status::UNKNOWN, text);
            }
            _ if exit_code.is_none() && polled.is_some() => {}
            _ => timeline.settle(command, Status::of(exit_code), text),
        }
        if polled.is_none() {
            return;
        }
    }
    timeline.settle(id, if data.success.is_true() { Status::OK } else { Status::FAILED }, text);
}

/// Hooks' text follows a line that begins `Tool "NAME" succeeded. Additional guidance`.
fn before_guidance(text: &str) -> &str {
    let heading = text.find(". Additional guidance from postToolUse");
    heading.map_or(text, |at| text[..at].rsplit_once("\n\nTool \"").map_or("", |(before, _)| before))
}
