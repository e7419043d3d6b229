//! Reads the Agent Trajectory Interchange Format (ATIF), which benchmark harnesses write for any agent.
//!
//! The format has no field for a call's status, so exit codes are taken from the text of the output.

use super::{Format, Record, Signature, number_after};
use crate::activity::event::Dialect;
use crate::activity::transcript::json::{Json, JsonError, fields};
use crate::activity::transcript::status::Status;
use crate::activity::transcript::timeline::Timeline;
use crate::activity::transcript::tools::ToolCall;
use crate::activity::transcript::{json, tools};

pub fn recognises(signature: &Signature, record: Record) -> bool {
    match record.key {
        "schema_version" => Json(record.json).word().starts_with("ATIF"),
        "steps" => signature.step_id.is_some() && signature.source.is_some(),
        _ => false,
    }
}

fields! {
    struct TrajectoryStep<'a> {
        source: Json<'a>,
        timestamp: Json<'a>,
        message: Json<'a>,
        is_copied_context: Json<'a>,
        tool_calls: Vec<RawToolCall<'a>>,
        observation: Observation<'a>,
    }

    struct RawToolCall<'a> {
        tool_call_id: Json<'a>,
        function_name: Json<'a>,
        arguments: Json<'a>,
    }

    struct Observation<'a> {
        results: Vec<ObservedResult<'a>>,
    }

    struct ObservedResult<'a> {
        source_call_id: Json<'a>,
        content: Json<'a>,
    }
}

#[derive(Default)]
pub struct Atif;

impl Format for Atif {
    fn read(&mut self, record: Record, timeline: &mut Timeline) -> Result<(), JsonError> {
        match record.key {
            "session_id" => timeline.set_session(Json(record.json).word()),
            "steps" => step(&json::object(record.json)?, record, timeline),
            _ => record.skip()?,
        }
        // A trajectory is written when its run is over.
        timeline.header.ended = true;
        Ok(())
    }
}

fn step(step: &TrajectoryStep, record: Record, timeline: &mut Timeline) {
    timeline.set_time(step.timestamp.time());
    timeline.line = record.line_of(step.message);
    match step.source.word() {
        _ if step.is_copied_context.is_true() => return,
        "user" => timeline.prompt("", &step.message.text()),
        "agent" => timeline.say("", &step.message.text()),
        _ => {}
    }
    for (index, call) in step.tool_calls.iter().enumerate() {
        timeline.line = record.line_of(tools::main_argument(call.arguments).or(call.function_name));
        // Harnesses reuse the same call ids in every run, so an id only serves to find the result within this step.
        let key = timeline.unnamed_call(ToolCall::of(call.function_name.word(), call.arguments, Dialect::Posix));
        let answers = |result: &&ObservedResult| match result.source_call_id.word() {
            "" => index + 1 == step.tool_calls.len(),
            id => id == call.tool_call_id.word(),
        };
        let content = step.observation.results.iter().find(answers).map(|result| result.content).unwrap_or_default();
        let status = if timeline.awaits_command(&key) {
            Status::from_exit_code(exit_code(&content.text()))
        } else {
            Status::UNKNOWN
        };
        timeline.line = record.line_of(content);
        timeline.finish_call(&key, status, content);
    }
}

/// The exit code that the agent's harness wrote at the very start of an output or on its last line. The same words
/// anywhere else may be the command's own output.
fn exit_code(text: &str) -> Option<i32> {
    let labelled = |line: &str, label: &str| number_after(line, label).filter(|_| line.starts_with(label));
    let first = ["<returncode>", "Exit code ", "Exit code:"].iter().find_map(|label| labelled(text, label));
    first.or_else(|| labelled(text.trim_end().lines().next_back()?, "[Command finished with exit code"))
}
