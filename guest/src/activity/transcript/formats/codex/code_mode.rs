//! Joins the calls that a script makes to their results.
//!
//! Newer versions record each command that ends, except those that the sandbox stops at once. In older ones a status
//! shows only if the script prints it.

use std::borrow::Cow;
use std::collections::VecDeque;

use super::super::name_after;
use super::output::{is_refusal, sandbox_exit_code};
use super::{Item, script};
use crate::activity::edits;
use crate::activity::event::{Action, CallResult, Dialect, Progress};
use crate::activity::transcript::json::{Json, Members, fields};
use crate::activity::transcript::status::Status;
use crate::activity::transcript::timeline::Timeline;
use crate::activity::transcript::tools::{Call, running};

fields! {
    /// What `exec_command` and `write_stdin` return.
    struct Printed<'a> {
        wall_time_seconds: Json<'a>,
        session_id: Json<'a>,
        exit_code: Json<'a>,
        output: Json<'a>,
    }

    struct Change<'a> {
        unified_diff: Json<'a>,
        content: Json<'a>,
        r#type: Json<'a>,
    }

    struct Wait<'a> {
        cell_id: Json<'a>,
    }
}

struct Script {
    /// The id of the call that its next output answers.
    id: String,
    /// Its name while it runs on after a call.
    cell: Option<String>,
    steps: Vec<Step>,
    has_ended: bool,
}

struct Step {
    key: String,
    /// Whether it returns a [`Printed`].
    is_process: bool,
}

#[derive(Default)]
pub struct Scripts {
    /// The latest scripts, whose commands may yet end.
    recent: VecDeque<Script>,
    /// Whether this version records the items that complete.
    has_items: bool,
}

impl Scripts {
    const KEPT: usize = 64;

    pub fn start(&mut self, id: &str, source: &str, dialect: Dialect, timeline: &mut Timeline) {
        let mut calls = script::calls(source, dialect);
        if calls.has_computed && !self.has_items {
            timeline.gap("this script computes a command or a patch, and what it came to is not recorded");
        }
        if calls.known.is_empty() {
            calls.known.push(Call::tool("exec"));
        }
        let steps = calls.known.into_iter().enumerate().map(|(index, call)| {
            let is_process = call.polls.is_some() || matches!(call.actions[..], [Action::Run { .. }]);
            let key = format!("{id}/{index}");
            timeline.call(&key, call);
            Step { key, is_process }
        });
        self.recent.push_back(Script { id: id.to_owned(), cell: None, steps: steps.collect(), has_ended: false });
        if let Some(old) = (self.recent.len() > Self::KEPT).then(|| self.recent.pop_front()).flatten() {
            old.steps.iter().for_each(|step| timeline.settle(&step.key, Status::UNKNOWN, ""));
        }
    }

    /// Returns whether the call `id` waits for one of these scripts.
    pub fn resume(&mut self, id: &str, arguments: Json) -> bool {
        let arguments = arguments.text();
        let cell = Json(&arguments).parse::<Wait>().cell_id.word();
        let script = self.recent.iter_mut().rfind(|script| script.cell.as_deref() == Some(cell));
        script.map(|script| id.clone_into(&mut script.id)).is_some()
    }

    pub fn completed(&mut self, item: &Item, status: Status, timeline: &mut Timeline) {
        self.has_items = true;
        let call = match item.r#type.word() {
            "CommandExecution" => Call::argv(item.command),
            "FileChange" => Some(changes(item.changes)),
            _ => None,
        };
        let Some(call) = call else { return };
        let is_it = |step: &&Step| match (timeline.waiting(&step.key), call.actions.first()) {
            (Some(Action::Run { command, .. }), Some(Action::Run { command: ended, .. })) => command == ended,
            (Some(Action::Edit { .. }), Some(Action::Edit { .. })) => true,
            _ => false,
        };
        if let Some(step) = self.recent.iter().rev().find_map(|script| script.steps.iter().find(is_it)) {
            timeline.settle(&step.key, status, item.aggregated_output);
        } else if item.id.word().starts_with("exec-") {
            // A script computed it, or ran it more than once.
            let folder = item.cwd.string().map(|cwd| cwd.trim_start_matches("file://").to_owned());
            timeline.call(item.id.word(), Call { folder, ..call });
            timeline.settle(item.id.word(), status, item.aggregated_output);
        }
    }

    /// Returns whether the call `id` was one of these scripts.
    pub fn end(&mut self, id: &str, output: Json, timeline: &mut Timeline) -> bool {
        let Some(script) = self.recent.iter_mut().rfind(|script| script.id == id && !script.has_ended) else {
            return false;
        };
        let blocks = output.blocks();
        let heading = blocks.first().map(|heading| heading.word()).unwrap_or_default();
        let blocks = if heading.starts_with("Script ") && blocks.len() > 1 { &blocks[1..] } else { &blocks[..] };
        if heading.starts_with("Script running") {
            script.cell = name_after(heading, "cell ID ").map(str::to_owned);
            return true;
        }
        script.has_ended = true;
        let has_failed = !heading.starts_with("Script completed");
        if has_failed {
            script.fail(&blocks.last().copied().unwrap_or_default().text(), timeline);
        }
        let has_printed = script.read_printed(blocks, timeline);
        for (index, step) in script.steps.iter().enumerate().filter(|(_, step)| !(has_printed && step.is_process)) {
            let is_last = index + 1 == script.steps.len();
            let text = match blocks.len() == script.steps.len() {
                true => blocks[index],
                false if is_last => output,
                false => Json::default(),
            };
            match timeline.awaits_command(&step.key) {
                _ if heading.starts_with("aborted") => {
                    timeline.settle(&step.key, Status::Stopped(Progress::Requested), text)
                }
                // Its end would be on record by now.
                true if self.has_items => timeline.update(&step.key, Status::Stopped(Progress::Started), text),
                false if !has_failed => timeline.settle(&step.key, Status::OK, text),
                _ => timeline.settle(&step.key, Status::UNKNOWN, text),
            }
        }
        true
    }
}

impl Script {
    /// An error says how a call went only when it can be about no other.
    fn fail(&self, error: &str, timeline: &mut Timeline) {
        let error = error.rsplit("Script error:\n").next().unwrap_or(error);
        let waiting: Vec<_> = self.steps.iter().filter(|step| timeline.waiting(&step.key).is_some()).collect();
        for step in &waiting {
            let status = match timeline.waiting(&step.key) {
                _ if error.starts_with("SyntaxError") => Status::NOT_RUN,
                Some(Action::Run { command, .. }) if waiting.len() == 1 || error.contains(command.as_str()) => {
                    if is_refusal(error) {
                        Status::NOT_RUN
                    } else {
                        Status::of(sandbox_exit_code(error))
                    }
                }
                Some(Action::Edit { .. }) if error.starts_with("apply_patch") => Status::FAILED,
                _ if waiting.len() == 1 && is_refusal(error) => Status::NOT_RUN,
                _ => Status::UNKNOWN,
            };
            if status != Status::UNKNOWN {
                timeline.settle(&step.key, status, error);
            }
        }
    }

    /// Reads the results that the script printed whole, when there is one for each process call. Returns whether so.
    fn read_printed(&self, blocks: &[Json], timeline: &mut Timeline) -> bool {
        let texts: Vec<_> =
            blocks.iter().filter(|block| block.word().starts_with('{')).map(|block| block.text()).collect();
        let printed = texts.iter().map(|text| Json(text).parse::<Printed>());
        let printed: Vec<_> = printed.filter(|result| result.wall_time_seconds.is_some()).collect();
        let steps = self.steps.iter().filter(|step| step.is_process);
        if printed.len() != steps.clone().count() {
            return false;
        }
        let mut last_process = running("");
        for (step, result) in steps.zip(printed) {
            // A poll whose handle is computed has it from the result before.
            let polled =
                timeline.polled(&step.key).map(|key| if key == running("") { last_process.clone() } else { key });
            let command = polled.as_ref().unwrap_or(&step.key);
            if result.exit_code.is_some() {
                timeline.settle(command, Status::of(result.exit_code.number()), result.output);
            } else {
                last_process = running(result.session_id.word());
                timeline.alias(command, &last_process);
                timeline.update(command, Status::UNKNOWN, result.output);
            }
            if polled.is_some() {
                timeline.settle(&step.key, Status::OK, result.output);
            }
        }
        true
    }
}

/// The edits that a `FileChange` item lists.
fn changes(changes: Json) -> Call {
    let edit = |(path, change): (Cow<str>, Change)| {
        let diff = change.unified_diff.text();
        let added = match change.r#type.word() {
            "add" => change.content.text().into_owned(),
            _ => edits::added_in_diff(diff.lines()),
        };
        Action::Edit { path: path.into_owned(), added, result: CallResult::default() }
    };
    Call { actions: changes.parse::<Members<_>>().0.into_iter().map(edit).collect(), ..Call::default() }
}
