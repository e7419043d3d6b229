//! Reads Antigravity's step logs.
//!
//! Calls have no ids, so they are paired with results by their order. A failed command also has the status `DONE`, so
//! its exit code decides the outcome.

use std::collections::VecDeque;

use serde::de::IgnoredAny;

use super::{Format, Record, Signature, name_after, number_after};
use crate::activity::transcript::injected::element;
use crate::activity::transcript::json;
use crate::activity::transcript::json::{Json, JsonError, Members, fields};
use crate::activity::transcript::status::Status;
use crate::activity::transcript::timeline::Timeline;
use crate::activity::transcript::tools::{ToolCall, background_key, dialect_for_path};

pub fn recognises(signature: &Signature, record: Record) -> bool {
    record.key.is_empty() && signature.step_index.is_some() && signature.source.is_some() && signature.r#type.is_some()
}

fields! {
    struct LogStep<'a> {
        step_index: Json<'a>,
        source: Json<'a>,
        r#type: Json<'a>,
        status: Json<'a>,
        created_at: Json<'a>,
        content: Json<'a>,
        error: Json<'a>,
        exit_code: Json<'a>,
        tool_calls: Vec<RawToolCall<'a>>,
    }

    struct RawToolCall<'a> {
        name: Json<'a>,
        args: Json<'a>,
    }
}

#[derive(Default)]
pub struct Antigravity {
    /// The keys of the latest response's calls that have no result yet.
    unanswered: VecDeque<String>,
    /// The step index of the latest response. Steps can be written out of order, so results with a lower index are
    /// ignored.
    response: Option<i32>,
}

impl Format for Antigravity {
    fn read(&mut self, record: Record, timeline: &mut Timeline) -> Result<(), JsonError> {
        let step: LogStep = json::object(record.json)?;
        timeline.set_time(step.created_at.time());
        match (step.source.word(), step.r#type.word()) {
            (_, "USER_INPUT") => {
                let text = step.content.text();
                timeline.prompt("", element(&text, "USER_REQUEST").unwrap_or(&text));
            }
            (_, "PLANNER_RESPONSE") => self.respond(&step, timeline),
            (_, "SYSTEM_MESSAGE") => finished_tasks(&step.content.text(), timeline),
            ("MODEL", _) if step.step_index.number() >= self.response => self.result(&step, timeline),
            _ => {}
        }
        Ok(())
    }
}

impl Antigravity {
    fn respond(&mut self, step: &LogStep, timeline: &mut Timeline) {
        for key in self.unanswered.drain(..) {
            timeline.finish_call(&key, Status::UNKNOWN, "");
        }
        self.response = step.step_index.number();
        timeline.say("", &step.content.text());
        for call in step.tool_calls.iter() {
            let (arguments, is_whole) = decode_arguments(call.args);
            let folder = ToolCall::of(call.name.word(), Json(&arguments), dialect_for_path(None)).folder;
            let call = ToolCall::of(call.name.word(), Json(&arguments), dialect_for_path(folder.as_deref()));
            let key = timeline.unnamed_call(call);
            if !is_whole && timeline.awaits_command(&key) {
                timeline.gap("this command was shortened; transcript_full.jsonl has all of it");
            }
            self.unanswered.push_back(key);
        }
        timeline.header.ended = step.tool_calls.is_empty();
    }

    fn result(&mut self, step: &LogStep, timeline: &mut Timeline) {
        let kind = step.r#type.word();
        let fits = |key: &String| kind == "GENERIC" || timeline.awaits_command(key) == (kind == "RUN_COMMAND");
        let Some(key) = self.unanswered.iter().position(fits).and_then(|at| self.unanswered.remove(at)) else { return };
        let text = step.content.or(step.error).text();
        let heading =
            ["Output:", "Stdout:"].iter().fold(&*text, |text, label| text.split(label).next().unwrap_or(text));
        let has_error = step.status.word() == "ERROR" || step.error.is_some();
        let status = if has_error && (heading.contains("User denied") || heading.contains("user rejected")) {
            Status::REJECTED
        } else if has_error && heading.contains("Permission denied for") {
            Status::BLOCKED
        } else if !timeline.awaits_command(&key) {
            if has_error { Status::FAILED } else { Status::OK }
        } else if let Some(task) = name_after(heading, "background task with task id: ") {
            return timeline.move_to_background(&key, &background_key(task));
        } else {
            Status::from_exit_code(step.exit_code.number().or_else(|| exit_code(heading)))
        };
        timeline.finish_call(&key, status, &*text);
    }
}

fn exit_code(text: &str) -> Option<i32> {
    let (_, ending) = text.split_once("The command ")?;
    let ending = ending.lines().next()?;
    if ending.starts_with("completed successfully") {
        return Some(0);
    }
    number_after(ending, "exited with code").or_else(|| number_after(ending, "failed with exit code:"))
}

fn finished_tasks(text: &str, timeline: &mut Timeline) {
    for report in text.split("Task id \"").skip(1) {
        if let Some((task, result)) = report.split_once("\" finished with result:") {
            timeline.finish_call(&background_key(task), Status::from_exit_code(exit_code(result)), result);
        }
    }
}

/// Returns a call's arguments as ordinary JSON, and whether they are complete. `transcript.jsonl` encodes each
/// argument's JSON once more as a string, and truncates long ones.
fn decode_arguments(arguments: Json) -> (String, bool) {
    let plain = (arguments.0.to_owned(), true);
    let Members::<Json>(values) = arguments.parse();
    let values: Option<Vec<_>> = values.iter().map(|(name, value)| Some((name, value.string()?))).collect();
    let is_encoded = |text: &str| text.starts_with(['"', '[', '{']) || serde_json::from_str::<IgnoredAny>(text).is_ok();
    let Some(values) = values.filter(|values| values.iter().all(|(_, text)| is_encoded(text))) else { return plain };
    let mut is_whole = true;
    let members = values.iter().map(|(name, text)| {
        let value = serde_json::from_str(text).unwrap_or_else(|_| {
            is_whole = false;
            text.trim_start_matches('"').replace("\\n", "\n").replace("\\\"", "\"").into()
        });
        (name.to_string(), value)
    });
    (serde_json::Value::Object(members.collect()).to_string(), is_whole)
}
