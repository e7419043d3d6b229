//! Makes events from what a hook reports of a running session. They equal the events that its transcript will give.

use std::rc::Rc;

use super::injected;
use super::json::Json;
use super::tools::{self, ToolCall};
use crate::activity::event::{Action, CallResult, Dialect, Event, Outcome};
use crate::base::paths;

/// The name of every tool that edits a file holds one of these.
pub const EDIT_TOOL_WORDS: [&str; 6] = ["edit", "write", "patch", "create", "replace", "delete"];

/// The events of a call to the tool `name`, made in `folder`. `input` is the call's arguments as JSON. A call that
/// has no `result` yet gets the expected one.
pub fn call(name: &str, input: &str, folder: &str, result: Option<CallResult>) -> Vec<Event> {
    let is_bash = name.eq_ignore_ascii_case("bash");
    let dialect = if is_bash { Dialect::Posix } else { tools::dialect_for_path(Some(folder)) };
    let call = ToolCall::of(name, Json(input.trim()), dialect);
    let cwd: Rc<str> = call.folder.map_or(folder.into(), |own| paths::join(folder, &own).into());
    let result = match result {
        Some(result) => CallResult {
            outcome: if call.hides_exit_code || name == "Monitor" { Outcome::Unknown } else { result.outcome },
            output: result.output.as_deref().map(|output| injected::output(output).into_owned()),
            ..result
        },
        None => CallResult::expected(),
    };
    let event = |action| Event { cwd: Some(cwd.clone()), skill: call.skill.clone(), ..Event::new(0, action) };
    call.actions.into_iter().map(|action| event(action).with_result(result.clone())).collect()
}

/// The event of a prompt. `None` when the person wrote no part of it.
pub fn prompt(text: &str) -> Option<Event> {
    let prompt = injected::prompt(text.trim_start().trim_start_matches("Stop hook feedback:"))?;
    let skill = injected::slash_command(&prompt).map(str::to_owned);
    Some(Event { skill, ..Event::new(0, Action::User(prompt)) })
}

/// Completes an edit that writes a whole file, given the file's present text. `None` means that it does not exist.
pub fn set_old_text(event: &mut Event, old_text: Option<&str>) {
    let Action::Edit { path, change, result, .. } = &event.action else { return };
    let (mut change, result) = (change.clone(), result.clone());
    change.created = Some(old_text.is_none());
    for replacement in &mut change.replacements {
        replacement.before.get_or_insert_with(|| old_text.unwrap_or_default().to_owned());
    }
    *event = Event { action: tools::edit(path.clone(), change), ..event.clone() }.with_result(result);
}
