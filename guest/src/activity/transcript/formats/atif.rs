//! The Agent Trajectory Interchange Format, which benchmark harnesses write for any agent. It has no field for a status.

use super::{Format, Marks, Record, number_after};
use crate::activity::event::Dialect;
use crate::activity::transcript::json::{Damage, Json, fields};
use crate::activity::transcript::status::Status;
use crate::activity::transcript::timeline::Timeline;
use crate::activity::transcript::tools::Call;
use crate::activity::transcript::{json, tools};

pub fn recognises(marks: &Marks, record: Record) -> bool {
    match record.key {
        "schema_version" => Json(record.json).word().starts_with("ATIF"),
        "steps" => marks.step_id.is_some() && marks.source.is_some(),
        _ => false,
    }
}

fields! {
    struct Step<'a> {
        source: Json<'a>,
        timestamp: Json<'a>,
        message: Json<'a>,
        is_copied_context: Json<'a>,
        tool_calls: Vec<ToolCall<'a>>,
        observation: Observation<'a>,
    }

    struct ToolCall<'a> {
        tool_call_id: Json<'a>,
        function_name: Json<'a>,
        arguments: Json<'a>,
    }

    struct Observation<'a> {
        results: Vec<Observed<'a>>,
    }

    struct Observed<'a> {
        source_call_id: Json<'a>,
        content: Json<'a>,
    }
}

#[derive(Default)]
pub struct Atif;

impl Format for Atif {
    fn read(&mut self, record: Record, timeline: &mut Timeline) -> Result<(), Damage> {
        match record.key {
            "session_id" => timeline.set_session(Json(record.json).word()),
            "steps" => step(&json::row(record.json)?, record, timeline),
            _ => record.pass_over()?,
        }
        // A trajectory is written when its run is over.
        timeline.header.ended = true;
        Ok(())
    }
}

fn step(step: &Step, record: Record, timeline: &mut Timeline) {
    timeline.set_time(step.timestamp.time());
    timeline.line = record.line_of(step.message);
    match step.source.word() {
        _ if step.is_copied_context.is_true() => return,
        "user" => timeline.prompt("", &step.message.text()),
        "agent" => timeline.say("", &step.message.text()),
        _ => {}
    }
    for (index, call) in step.tool_calls.iter().enumerate() {
        timeline.line = record.line_of(tools::subject(call.arguments).or(call.function_name));
        // Harnesses number their calls afresh in each run, so an id says nothing outside its step.
        let key = timeline.unnamed_call(Call::of(call.function_name.word(), call.arguments, Dialect::Posix));
        let answers = |result: &&Observed| match result.source_call_id.word() {
            "" => index + 1 == step.tool_calls.len(),
            id => id == call.tool_call_id.word(),
        };
        let content = step.observation.results.iter().find(answers).map(|result| result.content).unwrap_or_default();
        let status =
            if timeline.awaits_command(&key) { Status::of(exit_code(&content.text())) } else { Status::UNKNOWN };
        timeline.line = record.line_of(content);
        timeline.settle(&key, status, content);
    }
}

/// The exit code, where the agent's own wording for it stands in its own place.
fn exit_code(text: &str) -> Option<i32> {
    let labelled = |line: &str, label: &str| number_after(line, label).filter(|_| line.starts_with(label));
    let first = ["<returncode>", "Exit code ", "Exit code:"].iter().find_map(|label| labelled(text, label));
    first.or_else(|| labelled(text.trim_end().lines().next_back()?, "[Command finished with exit code"))
}
