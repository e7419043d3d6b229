//! mini-swe-agent's trajectories. A command is a fenced block in the agent's prose or, from version 2, a tool call.

use super::{Format, Marks, Record};
use crate::activity::event::Dialect;
use crate::activity::transcript::injected::element;
use crate::activity::transcript::json;
use crate::activity::transcript::json::{Damage, Json, fields};
use crate::activity::transcript::status::Status;
use crate::activity::transcript::timeline::Timeline;
use crate::activity::transcript::tools::Call;

pub fn recognises(marks: &Marks, record: Record) -> bool {
    match record.key {
        "trajectory_format" => Json(record.json).word().starts_with("mini-swe-agent"),
        "info" => marks.mini_version.is_some(),
        "messages" => marks.role.is_some() && marks.content.text().starts_with("<returncode>"),
        _ => false,
    }
}

fields! {
    struct Info<'a> {
        exit_status: Json<'a>,
        config: Config<'a>,
    }

    struct Config<'a> {
        environment: Environment<'a>,
    }

    struct Environment<'a> {
        cwd: Json<'a>,
    }

    struct Message<'a> {
        role: Json<'a>,
        content: Json<'a>,
        timestamp: Json<'a>,
        tool_calls: Vec<ToolCall<'a>>,
        tool_call_id: Json<'a>,
        extra: Extra<'a>,
    }

    struct ToolCall<'a> {
        id: Json<'a>,
        function: Function<'a>,
    }

    struct Function<'a> {
        name: Json<'a>,
        arguments: Json<'a>,
    }

    struct Extra<'a> {
        timestamp: Json<'a>,
        returncode: Json<'a>,
        /// When the model's response was made.
        created: Json<'a>,
        response: Json<'a>,
    }
}

#[derive(Default)]
pub struct MiniSweAgent {
    has_task: bool,
    has_exited: bool,
    /// The key of the fenced command that the next message answers.
    fenced: Option<String>,
}

impl Format for MiniSweAgent {
    fn read(&mut self, record: Record, timeline: &mut Timeline) -> Result<(), Damage> {
        match record.key {
            "info" => {
                let info: Info = json::row(record.json)?;
                timeline.set_cwd(info.config.environment.cwd.string().as_deref());
                self.has_exited = !info.exit_status.word().is_empty();
            }
            "messages" => self.message(&json::row(record.json)?, record, timeline),
            _ => record.pass_over()?,
        }
        timeline.header.ended = self.has_exited;
        Ok(())
    }
}

impl MiniSweAgent {
    fn message(&mut self, message: &Message, record: Record, timeline: &mut Timeline) {
        let (text, extra) = (message.content.text(), &message.extra);
        timeline.line = record.line_of(message.content);
        timeline.set_time(message.timestamp.or(extra.timestamp).or(extra.response.parse::<Extra>().created).time());
        match message.role.word() {
            "assistant" => {
                let fenced = fenced(&text).filter(|_| message.tool_calls.is_empty());
                timeline.say("", fenced.map_or(&*text, |(prose, _)| prose).trim());
                self.fenced =
                    fenced.map(|(_, command)| timeline.unnamed_call(Call::run(command.to_owned(), Dialect::Posix)));
                for ToolCall { id, function } in message.tool_calls.iter() {
                    timeline.line = record.line_of(function.arguments);
                    timeline.call(id.word(), Call::of(function.name.word(), function.arguments, Dialect::Posix));
                }
            }
            "user" if !std::mem::replace(&mut self.has_task, true) => timeline.prompt("", &text),
            "user" | "tool" | "exit" => {
                let key = self.fenced.take().unwrap_or_else(|| message.tool_call_id.word().to_owned());
                let written = element(&text, "returncode").filter(|_| text.starts_with("<returncode>"));
                let exit_code =
                    written.map_or(extra.returncode.or(Json(&text).parse::<Extra>().returncode), Json).number();
                timeline.settle(&key, Status::of(exit_code), element(&text, "output").unwrap_or(&text));
            }
            _ => {}
        }
    }
}

/// The prose and the command of a message. With any other number of blocks than one, nothing is run.
fn fenced(text: &str) -> Option<(&str, &str)> {
    let (prose, command, rest) = first_block(text)?;
    first_block(rest).is_none().then_some((prose, command.trim()))
}

/// What stands before, in and after the first block of commands.
fn first_block(text: &str) -> Option<(&str, &str, &str)> {
    let (start, body) = text.match_indices("```").find_map(|(at, fence)| {
        let (language, body) = text[at + fence.len()..].split_once('\n')?;
        matches!(language.trim_end(), "bash" | "mswea_bash_command").then_some((at, body))
    })?;
    let (command, rest) = body.split_once("\n```")?;
    Some((&text[..start], command, rest))
}
