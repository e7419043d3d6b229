//! Reads mini-swe-agent's trajectories. A command is a fenced code block in the agent's message or, from version 2, a
//! tool call.

use super::{Format, Record, Signature};
use crate::activity::event::Dialect;
use crate::activity::transcript::injected::element;
use crate::activity::transcript::json;
use crate::activity::transcript::json::{Json, JsonError, fields};
use crate::activity::transcript::status::Status;
use crate::activity::transcript::timeline::Timeline;
use crate::activity::transcript::tools::ToolCall;

pub fn recognises(signature: &Signature, record: Record) -> bool {
    match record.key {
        "trajectory_format" => Json(record.json).word().starts_with("mini-swe-agent"),
        "info" => signature.mini_version.is_some(),
        "messages" => signature.role.is_some() && signature.content.text().starts_with("<returncode>"),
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
        tool_calls: Vec<RawToolCall<'a>>,
        tool_call_id: Json<'a>,
        extra: Extra<'a>,
    }

    struct RawToolCall<'a> {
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
    /// Whether the first `user` message, which is the task, has been read. Later ones are the results of commands.
    has_task: bool,
    has_exited: bool,
    /// The key of the fenced command that the next message answers.
    fenced: Option<String>,
}

impl Format for MiniSweAgent {
    fn read(&mut self, record: Record, timeline: &mut Timeline) -> Result<(), JsonError> {
        match record.key {
            "info" => {
                let info: Info = json::object(record.json)?;
                timeline.set_cwd(info.config.environment.cwd.string().as_deref());
                self.has_exited = !info.exit_status.word().is_empty();
            }
            "messages" => self.message(&json::object(record.json)?, record, timeline),
            _ => record.skip()?,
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
                    fenced.map(|(_, command)| timeline.unnamed_call(ToolCall::run(command.to_owned(), Dialect::Posix)));
                for RawToolCall { id, function } in message.tool_calls.iter() {
                    timeline.line = record.line_of(function.arguments);
                    timeline.call(id.word(), ToolCall::of(function.name.word(), function.arguments, Dialect::Posix));
                }
            }
            "user" if !std::mem::replace(&mut self.has_task, true) => timeline.prompt("", &text),
            "user" | "tool" | "exit" => {
                let key = self.fenced.take().unwrap_or_else(|| message.tool_call_id.word().to_owned());
                let written = element(&text, "returncode").filter(|_| text.starts_with("<returncode>"));
                let exit_code =
                    written.map_or(extra.returncode.or(Json(&text).parse::<Extra>().returncode), Json).number();
                timeline.finish_call(
                    &key,
                    Status::from_exit_code(exit_code),
                    element(&text, "output").unwrap_or(&text),
                );
            }
            _ => {}
        }
    }
}

/// Splits a message into its prose and its command. `None` unless it has exactly one command block, because
/// mini-swe-agent runs nothing otherwise.
fn fenced(text: &str) -> Option<(&str, &str)> {
    let (prose, command, rest) = first_block(text)?;
    if first_block(rest).is_none() { Some((prose, command.trim())) } else { None }
}

/// The text before the first fenced command block, the text in it, and the text after it.
fn first_block(text: &str) -> Option<(&str, &str, &str)> {
    let (start, body) = text.match_indices("```").find_map(|(at, fence)| {
        let (language, body) = text[at + fence.len()..].split_once('\n')?;
        match language.trim_end() {
            "bash" | "mswea_bash_command" => Some((at, body)),
            _ => None,
        }
    })?;
    let (command, rest) = body.split_once("\n```")?;
    Some((&text[..start], command, rest))
}
