//! The result of a tool that was called directly. Its status is in a heading, or in JSON inside the text.

use std::borrow::Cow;

use super::super::{name_after, number_after};
use crate::activity::event::{Action, Progress};
use crate::activity::transcript::json::{Json, fields};
use crate::activity::transcript::status::Status;
use crate::activity::transcript::timeline::{Output, Timeline};
use crate::activity::transcript::tools::running;

fields! {
    struct Wrapped<'a> {
        output: Json<'a>,
        content: Json<'a>,
        metadata: Metadata<'a>,
    }

    struct Spawned<'a> {
        agent_id: Json<'a>,
    }

    struct Metadata<'a> {
        exit_code: Json<'a>,
    }
}

/// What follows the heading.
#[derive(Clone, Copy)]
struct Body<'a>(Json<'a>);

impl Output for Body<'_> {
    fn text(&self) -> Cow<'_, str> {
        self.0.text().split_once("\nOutput:\n").map(|(_, body)| body.to_owned()).unwrap_or_default().into()
    }
}

pub fn read(id: &str, output: Json, timeline: &mut Timeline) {
    let output = output.parse::<Wrapped>().content.or(output);
    if output.0.starts_with(r#""{\"output\""#) {
        let text = output.text();
        let wrapped: Wrapped = Json(&text).parse();
        return timeline.settle(id, Status::of(wrapped.metadata.exit_code.number()), wrapped.output);
    }
    let text = output.text_until(r"\nOutput:");
    let Some((heading, _)) = text.split_once("\nOutput:").filter(|(heading, _)| heading.contains("Wall time")) else {
        if matches!(timeline.waiting(id), Some(Action::Tool { name, .. }) if name == "spawn_agent") {
            timeline.spawn(Json(&text).parse::<Spawned>().agent_id.word());
        }
        let status = status_without_heading(&text, timeline.waiting(id));
        return timeline.settle(id, status, output);
    };
    let body = Body(output);
    // A heading may quote the command, so its last lines decide.
    let line = |start: &str| heading.lines().rev().take(4).find(|line| line.starts_with(start));
    let exit_code =
        ["Process exited with code", "Exit code:"].iter().find_map(|label| number_after(line(label)?, label));
    let process = line("Process running").and_then(|line| name_after(line, "session ID "));
    let polled = timeline.polled(id);
    let command = polled.as_deref().unwrap_or(id);
    if let Some(process) = process {
        timeline.alias(command, &running(process));
        timeline.update(command, Status::UNKNOWN, body);
    } else {
        timeline.settle(command, Status::of(exit_code), body);
    }
    if polled.is_some() {
        timeline.settle(id, Status::OK, body);
    }
}

fn status_without_heading(text: &str, action: Option<&Action>) -> Status {
    match action {
        _ if is_refusal(text) => Status::NOT_RUN,
        _ if text.starts_with("aborted") || text.ends_with("\naborted by user") => Status::Stopped(Progress::Requested),
        Some(Action::Run { .. }) => Status::of(sandbox_exit_code(text)),
        Some(Action::Edit { .. }) if !text.starts_with("Success") => Status::FAILED,
        _ => Status::OK,
    }
}

/// A command that the sandbox stopped did run, and its error holds the exit code.
pub fn sandbox_exit_code(error: &str) -> Option<i32> {
    let label = if error.starts_with("failed in sandbox") { "exit code:" } else { "{ exit_code:" };
    number_after(error.lines().next()?, label)
}

/// Whether `error` says that a call was never begun.
pub fn is_refusal(error: &str) -> bool {
    const STARTS: [&str; 8] = [
        "exec command rejected",
        "patch rejected",
        "rejected by user",
        "approval policy is",
        "Command blocked by",
        "Tool call blocked by",
        "unsupported call",
        "failed to parse function arguments",
    ];
    STARTS.iter().any(|start| error.starts_with(start))
        || error.starts_with("exec_command failed") && !error.contains("Denied") && error.contains("CreateProcess")
        || error.starts_with('`') && error.lines().next().is_some_and(|line| line.contains("` rejected"))
}
