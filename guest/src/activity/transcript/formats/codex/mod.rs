//! Codex rollouts: bare items in the oldest, then items in an envelope, then tools called from JavaScript.

mod code_mode;
mod output;
mod script;

use code_mode::Scripts;

use super::{Format, Marks, Record};
use crate::activity::event::{Dialect, InstructionFile};
use crate::activity::transcript::injected::element;
use crate::activity::transcript::json;
use crate::activity::transcript::json::{Damage, Json, fields};
use crate::activity::transcript::status::Status;
use crate::activity::transcript::timeline::Timeline;
use crate::activity::transcript::tools::{Call, dialect_at, dialect_of, running};
use crate::base::time;
use crate::base::time::{SECOND, Timestamp};

pub fn recognises(marks: &Marks, record: Record) -> bool {
    record.key.is_empty()
        && match marks.r#type.word() {
            "session_meta" | "response_item" | "event_msg" | "turn_context" => marks.payload.is_some(),
            "function_call" | "function_call_output" => marks.call_id.is_some(),
            "message" => marks.role.is_some() && marks.content.0.contains("put_text\""),
            _ => marks.record_type.is_some(),
        }
}

fields! {
    struct Row<'a> {
        r#type: Json<'a>,
        timestamp: Json<'a>,
        ordinal: Json<'a>,
        payload: Option<Box<Payload<'a>>>,
    }

    /// The fields of every kind of payload, so that a row is read in one pass.
    struct Payload<'a> {
        r#type: Json<'a>,
        id: Json<'a>,
        cwd: Json<'a>,
        turn_id: Json<'a>,
        role: Json<'a>,
        content: Json<'a>,
        metadata: Json<'a> = "internal_chat_message_metadata_passthrough",
        name: Json<'a>,
        call_id: Json<'a>,
        arguments: Json<'a>,
        input: Json<'a>,
        action: Json<'a>,
        output: Json<'a>,
        exit_code: Json<'a>,
        item: Item<'a>,
        full: Json<'a>,
        state: World<'a>,
        user_instructions: Json<'a>,
    }

    struct Item<'a> {
        r#type: Json<'a>,
        id: Json<'a>,
        process_id: Json<'a>,
        command: Json<'a>,
        cwd: Json<'a>,
        status: Json<'a>,
        exit_code: Json<'a>,
        aggregated_output: Json<'a>,
        changes: Json<'a>,
        agent_thread_id: Json<'a>,
        kind: Json<'a>,
    }

    struct World<'a> {
        agents_md: Text<'a>,
    }

    struct Text<'a> {
        text: Json<'a>,
    }

    struct Metadata<'a> {
        content_item_kinds: Vec<Json<'a>>,
    }

    struct MetaRow<'a> {
        payload: Meta<'a>,
    }

    struct Meta<'a> {
        id: Json<'a>,
        session_id: Json<'a>,
        timestamp: Json<'a>,
        cwd: Json<'a>,
        forked_from_id: Json<'a>,
        history_base: Json<'a>,
        parent_thread_id: Json<'a>,
        source: Origin<'a>,
        subagent_history_start_ordinal: Json<'a>,
    }

    /// `source.subagent.thread_spawn.parent_thread_id`
    struct Origin<'a> {
        subagent: Json<'a>,
        thread_spawn: Json<'a>,
        parent_thread_id: Json<'a>,
    }
}

impl Meta<'_> {
    fn is_fork(&self) -> bool {
        self.forked_from_id.or(self.history_base).is_some()
    }
}

#[derive(Default)]
pub struct Codex {
    /// This file's own thread, and when it began.
    thread: Option<(String, Option<Timestamp>)>,
    /// Rows with a lower ordinal are the parent's, and its own file has them.
    first_own_row: i32,
    /// Set within history that an older fork copied without such a mark: when the first copy was written.
    copied_at: Option<Timestamp>,
    instructions: Option<String>,
    shell: Option<Dialect>,
    scripts: Scripts,
}

impl Format for Codex {
    fn read(&mut self, record: Record, timeline: &mut Timeline) -> Result<(), Damage> {
        let row: Row = json::row(record.json)?;
        let Some(payload) = &row.payload else {
            if row.r#type.is_some() {
                self.item(&json::row(record.json)?, true, timeline);
            } else if self.thread.is_none() {
                self.meta(&json::row(record.json)?, None, timeline);
            }
            return Ok(());
        };
        let is_own = row.ordinal.number().is_none_or(|ordinal| ordinal >= self.first_own_row);
        match (row.r#type.word(), payload.r#type.word()) {
            ("session_meta", _) => {
                self.meta(&json::row::<MetaRow>(record.json)?.payload, row.timestamp.time(), timeline)
            }
            ("response_item", _) => {
                self.keep_time(row.timestamp, timeline);
                self.item(payload, is_own, timeline);
            }
            ("compacted", _) => timeline.look_back(),
            ("turn_context", _) => {
                timeline.set_cwd(payload.cwd.string().as_deref());
                if let Some(text) = payload.user_instructions.string() {
                    self.instruct(&text, timeline);
                }
            }
            ("world_state", _) if payload.full.is_true() || payload.state.agents_md.text.is_some() => {
                self.instruct(&payload.state.agents_md.text.text(), timeline);
            }
            ("event_msg", "task_started") => self.begin_turn(payload.turn_id, timeline),
            ("event_msg", "task_complete" | "turn_aborted" | "shutdown_complete") => timeline.header.ended = true,
            ("event_msg", "exec_command_end") => {
                timeline.update(payload.call_id.word(), Status::of(payload.exit_code.number()), "");
            }
            ("event_msg", "item_completed") if is_own => self.completed(&payload.item, timeline),
            _ => {}
        }
        Ok(())
    }
}

impl Codex {
    fn meta(&mut self, meta: &Meta, written: Option<Timestamp>, timeline: &mut Timeline) {
        let id = meta.id.word();
        if let Some((own, _)) = &self.thread {
            if id != own && self.first_own_row == 0 {
                // An older fork copies its parent's file, header and all.
                timeline.header.continues = meta.is_fork();
                self.copied_at = written;
                timeline.set_time(meta.timestamp.time());
            }
            return;
        }
        self.thread = Some((id.to_owned(), time::from_uuid(meta.id.word())));
        self.first_own_row = meta.subagent_history_start_ordinal.number().unwrap_or_default();
        let spawn: Origin = meta.source.subagent.parse::<Origin>().thread_spawn.parse();
        let parent = meta.parent_thread_id.or(spawn.parent_thread_id);
        let root = if meta.session_id.word() == id { parent } else { meta.session_id.or(parent) };
        timeline.set_session(root.or(meta.id).word());
        timeline.set_agent(if root.or(meta.source.subagent).is_some() { id } else { "" });
        timeline.header.agent = timeline.agent.clone();
        timeline.header.continues = meta.is_fork();
        timeline.set_cwd(meta.cwd.string().as_deref());
        // A fork's context is as old as the thread that it came from.
        timeline.set_time(time::from_uuid(meta.forked_from_id.word()));
        timeline.set_time(meta.timestamp.time().or(written));
    }

    /// Copied rows carry the time of the copying, so theirs is taken from the id of their turn.
    fn begin_turn(&mut self, turn: Json, timeline: &mut Timeline) {
        timeline.header.ended = false;
        let (Some(began), Some((_, Some(forked)))) = (time::from_uuid(turn.word()), &self.thread) else { return };
        if began >= *forked {
            self.copied_at = None;
        } else if self.copied_at.is_some() {
            timeline.set_time(Some(began));
        }
    }

    fn keep_time(&mut self, written: Json, timeline: &mut Timeline) {
        let Some(written) = written.time() else { return };
        self.copied_at.take_if(|copied| !(*copied..*copied + SECOND).contains(&written));
        if self.copied_at.is_none() {
            timeline.set_time(Some(written));
        }
    }

    fn item(&mut self, item: &Payload, is_own: bool, timeline: &mut Timeline) {
        let id = item.call_id.or(item.id).word();
        let dialect = self.shell.unwrap_or_else(|| dialect_at(timeline.cwd.as_deref()));
        match (item.r#type.word(), item.name.word()) {
            ("message", _) if item.role.word() == "user" => self.user(item, is_own, timeline),
            _ if !is_own => {}
            ("message", _) if item.role.word() == "assistant" => timeline.say(id, &item.content.text()),
            ("custom_tool_call", "exec") => self.scripts.start(id, &item.input.text(), dialect, timeline),
            ("function_call", "wait") if self.scripts.resume(id, item.arguments) => {}
            ("function_call" | "custom_tool_call", name) => {
                timeline.call(id, Call::of(name, item.arguments.or(item.input), dialect));
            }
            ("local_shell_call", _) => timeline.call(id, Call::of("shell", item.action, dialect)),
            (kind @ ("web_search_call" | "tool_search_call" | "image_generation_call"), _) => {
                let key = timeline.unnamed_call(Call::tool(kind.trim_end_matches("_call")));
                timeline.settle(&key, Status::OK, "");
            }
            ("function_call_output" | "custom_tool_call_output", _) if !self.scripts.end(id, item.output, timeline) => {
                output::read(id, item.output, timeline);
            }
            _ => {}
        }
    }

    fn user(&mut self, message: &Payload, is_own: bool, timeline: &mut Timeline) {
        let kinds = message.metadata.parse::<Metadata>().content_item_kinds;
        let mut typed = Vec::new();
        for (index, block) in message.content.parse::<Vec<Text>>().iter().enumerate() {
            let text = block.text.text();
            if text.starts_with("# AGENTS.md instructions") || text.starts_with("<user_instructions>") {
                let inner = element(&text, "INSTRUCTIONS").or_else(|| element(&text, "user_instructions"));
                self.instruct(inner.unwrap_or(&text), timeline);
            } else if text.starts_with("<environment_context>") {
                timeline.set_cwd(element(&text, "cwd"));
                self.shell = element(&text, "shell").map(dialect_of).or(self.shell);
            } else if text.starts_with("<skill>") {
                let path = element(&text, "path").map(str::to_owned);
                timeline.instruct_further(vec![InstructionFile { path, text: Some(text.into_owned()) }]);
            } else if kinds.get(index).is_none_or(|kind| kind.word().starts_with("user.") || kind.word() == "unknown") {
                typed.push(text);
            }
        }
        if is_own && (timeline.agent.is_none() || self.copied_at.is_some()) {
            // The editor extension lists the open files first.
            let typed = typed.join("\n");
            let request = typed.split_once("\n## My request for Codex:").map_or(&*typed, |(_, request)| request);
            timeline.prompt(message.id.word(), request);
        }
    }

    /// Codex merges the files into one text, and repeats it in several kinds of row.
    fn instruct(&mut self, text: &str, timeline: &mut Timeline) {
        let text = text.trim();
        if self.instructions.as_deref() != Some(text) {
            self.instructions = Some(text.to_owned());
            let file = (!text.is_empty()).then(|| InstructionFile { path: None, text: Some(text.to_owned()) });
            timeline.instruct(file.into_iter().collect());
        }
    }

    fn completed(&mut self, item: &Item, timeline: &mut Timeline) {
        if item.kind.word() == "started" {
            return timeline.spawn(item.agent_thread_id.word());
        }
        let status = match (item.status.word(), item.exit_code.number()) {
            ("declined", _) => Status::NOT_RUN,
            (_, Some(code)) => Status::Exit(code),
            ("completed", None) if item.r#type.word() == "FileChange" => Status::OK,
            ("failed", None) if item.r#type.word() == "FileChange" => Status::FAILED,
            _ => Status::UNKNOWN,
        };
        let process = running(item.process_id.word());
        if timeline.waiting(&process).is_some() {
            timeline.settle(&process, status, item.aggregated_output);
        } else if timeline.waiting(item.id.word()).is_some() {
            timeline.update(item.id.word(), status, "");
        } else {
            self.scripts.completed(item, status, timeline);
        }
    }
}
