//! Recognises the events in which an agent looked for a missing path or task, and did not find it.

use super::missing::Missing;
use crate::activity::event::{Action, CallResult, Event, Outcome};
use crate::checkup::instructions::excerpt;

/// What tools print, in lower case, when a path is not there.
const NO_PATH: &[&str] = &["does not exist", "no such file", "cannot find", "enoent", "file not found"];
/// What runners print, in lower case, when a task is not there.
#[rustfmt::skip]
const NO_TASK: &[&str] = &[
    "does not exist", "not found", "no rule to make target", "missing script", "does not contain recipe", "no task",
    "no such command",
];
/// How many lines of an output are searched for an error.
const LINE_LIMIT: usize = 200;

/// If the agent failed on `missing` in this event, returns the transcript's line that shows it, and a quotation.
pub fn failure_on(missing: &Missing, event: &Event) -> Option<(u32, String)> {
    let is_named_in = |text: &str| missing.is_named_in(text, event.cwd.as_deref().unwrap_or_default());
    let has_failed = |result: &CallResult| result.outcome == Outcome::Failed && missing.runner.is_none();
    let (result, error) = match &event.action {
        Action::Read { path, result } if has_failed(result) && is_named_in(path) => {
            let error = output_lines(result).find(|line| tells_of_absence(missing, line))?;
            (result, format!("Read {}: {}", shorten_paths(path, event), without_tags(error)))
        }
        Action::Tool { name, result } if has_failed(result) => {
            let error = output_lines(result)
                .map(without_tags)
                .find(|line| is_named_in(line) && tells_of_absence(missing, line))?;
            (result, format!("{name}: {}", shorten_paths(error, event)))
        }
        // A pipe can hide a command's failure, so its output is read whatever the outcome.
        Action::Run { command, result, .. } if is_named_in(command) && missing.has_its_runner_in(command) => {
            let error = output_lines(result).find(|line| is_named_in(line) && tells_of_absence(missing, line))?;
            (result, shorten_paths(error, event))
        }
        _ => return None,
    };
    Some((result.line.unwrap_or(event.line), excerpt(&error)))
}

/// Whether the event shows that the path was there, or that the agent made it.
pub fn is_use_of(missing: &Missing, event: &Event) -> bool {
    let (Action::Read { path, result } | Action::Edit { path, result, .. }) = &event.action else { return false };
    result.outcome == Outcome::Ok && missing.is_named_in(path, event.cwd.as_deref().unwrap_or_default())
}

fn output_lines(result: &CallResult) -> impl Iterator<Item = &str> {
    result.output.as_deref().unwrap_or_default().lines().take(LINE_LIMIT)
}

fn tells_of_absence(missing: &Missing, line: &str) -> bool {
    // In `NAME:12:text` or `NAME:PATH`, a search has found the words in a file.
    let mut after_name = line.split(&missing.name).skip(1).filter_map(|rest| rest.strip_prefix(':'));
    if after_name.any(|rest| rest.starts_with(|c: char| !c.is_whitespace())) {
        return false;
    }
    let (line, signs) = (line.to_lowercase(), if missing.runner.is_some() { NO_TASK } else { NO_PATH });
    signs.iter().any(|sign| line.contains(sign))
}

fn without_tags(error: &str) -> &str {
    error.trim_start_matches("<tool_use_error>").trim_end_matches("</tool_use_error>")
}

/// Makes the paths in `text` relative to the folder that the event happened in.
fn shorten_paths(text: &str, event: &Event) -> String {
    match event.cwd.as_deref() {
        Some(folder) if folder.len() > 1 => text.replace(&format!("{folder}/"), ""),
        _ => text.to_owned(),
    }
}
