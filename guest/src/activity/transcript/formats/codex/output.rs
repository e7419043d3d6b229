//! Reads the result of a tool that the model called directly, and not from a script.
//!
//! The result is a text. It holds either JSON with the exit code, or a heading with the exit code and then `Output:`.

use std::borrow::Cow;

use super::super::{name_after, number_after};
use crate::activity::event::{Action, Progress};
use crate::activity::transcript::json::{Json, fields};
use crate::activity::transcript::status::{self, Status};
use crate::activity::transcript::timeline::{Timeline, ToolOutput};
use crate::activity::transcript::tools::background_key;

fields! {
    struct WrappedOutput<'a> {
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

/// A result with a heading, of which only the part after `Output:` counts as the tool's output.
#[derive(Clone, Copy)]
struct OutputBody<'a>(Json<'a>);

impl ToolOutput for OutputBody<'_> {
    fn text(&self) -> Cow<'_, str> {
        self.0.text().split_once("\nOutput:\n").map(|(_, body)| body.to_owned()).unwrap_or_default().into()
    }
}

pub fn read(id: &str, output: Json, timeline: &mut Timeline) {
    let output = output.parse::<WrappedOutput>().content.or(output);
    if output.0.starts_with(r#""{\"output\""#) {
        let text = output.text();
        let wrapped: WrappedOutput = Json(&text).parse();
        return timeline.finish_call(id, Status::from_exit_code(wrapped.metadata.exit_code.number()), wrapped.output);
    }
    let text = output.text_until(r"\nOutput:");
    let Some((heading, _)) = text.split_once("\nOutput:").filter(|(heading, _)| heading.contains("Wall time")) else {
        if matches!(timeline.waiting_action(id), Some(Action::Tool { name, .. }) if name == "spawn_agent") {
            timeline.spawn(Json(&text).parse::<Spawned>().agent_id.word());
        }
        let status = status_without_heading(&text, timeline.waiting_action(id));
        return timeline.finish_call(id, status, output);
    };
    let body = OutputBody(output);
    // A heading may quote the command, which could hold any text. So only its last four lines are searched.
    let line = |start: &str| heading.lines().rev().take(4).find(|line| line.starts_with(start));
    let exit_code =
        ["Process exited with code", "Exit code:"].iter().find_map(|label| number_after(line(label)?, label));
    let process = line("Process running").and_then(|line| name_after(line, "session ID "));
    let polled = timeline.polled_command(id);
    let command = polled.as_deref().unwrap_or(id);
    if let Some(process) = process {
        timeline.move_to_background(command, &background_key(process));
        timeline.update_call(command, Status::UNKNOWN, body);
    } else {
        timeline.finish_call(command, Status::from_exit_code(exit_code), body);
    }
    if polled.is_some() {
        timeline.finish_call(id, Status::OK, body);
    }
}

fn status_without_heading(text: &str, action: Option<&Action>) -> Status {
    if let Some(status) = refusal_status(text) {
        return status;
    }
    match action {
        _ if text.starts_with("aborted") || text.ends_with("\naborted by user") => {
            Status::Interrupted(Progress::Requested)
        }
        Some(Action::Run { .. }) => Status::from_exit_code(sandbox_exit_code(text)),
        Some(Action::Edit { .. }) if !text.starts_with("Success") => Status::FAILED,
        _ => Status::OK,
    }
}

/// The exit code in an error from the sandbox. Such an error means that the command did run.
pub fn sandbox_exit_code(error: &str) -> Option<i32> {
    let label = if error.starts_with("failed in sandbox") { "exit code:" } else { "{ exit_code:" };
    number_after(error.lines().next()?, label)
}

/// The status of a call that never began. `None` for any other error.
pub fn refusal_status(error: &str) -> Option<Status> {
    const REFUSALS: &[(Status, &[&str])] = &[
        (Status::REJECTED, &["exec command rejected by user", "patch rejected by user", "rejected by user"]),
        (
            Status::BLOCKED,
            &[
                "exec command rejected",
                "patch rejected",
                "approval policy is",
                "Command blocked by",
                "Tool call blocked by",
            ],
        ),
        (Status::CANCELLED, &["unsupported call", "failed to parse function arguments"]),
    ];
    let first_line = error.lines().next()?;
    let never_spawned =
        error.starts_with("exec_command failed") && !error.contains("Denied") && error.contains("CreateProcess");
    if never_spawned && error.contains("rejected by user") {
        Some(Status::REJECTED)
    } else if (never_spawned || error.starts_with('`')) && first_line.contains("` rejected") {
        Some(Status::BLOCKED)
    } else if never_spawned {
        Some(Status::CANCELLED)
    } else {
        status::refusal(error, REFUSALS)
    }
}
