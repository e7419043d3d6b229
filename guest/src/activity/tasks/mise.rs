//! The tasks of mise: the tables of `mise.toml`, and the scripts in folders such as `mise-tasks`.

use toml_edit::{Document, Item, TableLike, Value};

use super::{Definitions, Task, template};
use crate::base::paths;

pub const SCRIPT_FOLDERS: [&str; 5] = [".config/mise/tasks", "mise-tasks", ".mise-tasks", ".mise/tasks", "mise/tasks"];

/// If `path` is a task's script, returns the folder in which it runs and its path below the folder of scripts.
pub fn split_script_path(path: &str) -> Option<(&str, &str)> {
    path.match_indices('/').find_map(|(slash, _)| {
        let folder = SCRIPT_FOLDERS.iter().find_map(|scripts| paths::strip_last_parts(&path[..slash], scripts))?;
        Some((folder, &path[slash + 1..]))
    })
}

pub fn parse(path: &str, text: &str) -> Result<Definitions, String> {
    if let Some((_, script)) = split_script_path(path) {
        return Ok(Definitions { tasks: vec![script_task(script, text)], ..Definitions::default() });
    }
    let config = Document::parse(text).map_err(|error| error.message().to_owned())?;
    let mut tasks = Vec::new();
    for (name, item) in config.get("tasks").and_then(Item::as_table_like).into_iter().flat_map(|table| table.iter()) {
        tasks.push(match item.as_table_like() {
            Some(settings) => task(name, settings, lines(settings.get("run"))),
            None => Task::new(name, lines(Some(item))),
        });
    }
    let is_partial = config.get("task_config").is_some_and(|settings| settings.get("includes").is_some());
    Ok(Definitions { tasks, is_partial, package: None })
}

/// A script's name comes from its path, and its settings from comments such as `#MISE depends=["build"]`.
fn script_task(path: &str, text: &str) -> Task {
    let name = path.trim_end_matches("/_default").replace('/', ":");
    let comments = text.lines().filter_map(|line| {
        let comment = line.strip_prefix('#').or_else(|| line.strip_prefix("//"))?.trim_start();
        ["MISE ", "[MISE] ", "mise "].iter().find_map(|marker| comment.strip_prefix(marker))
    });
    let settings = Document::parse(comments.collect::<Vec<_>>().join("\n")).map(Document::into_table);
    let is_shell = text.lines().next().is_none_or(|first| !first.starts_with("#!") || first.contains("sh"));
    let body = if is_shell { text.to_owned() } else { format!("./{path}") };
    let mut task = task(&name, &settings.unwrap_or_default(), vec![body]);
    task.aliases.extend(name.rsplit_once('.').map(|(stem, _)| stem.to_owned()));
    task
}

fn task(name: &str, settings: &dyn TableLike, mut body: Vec<String>) -> Task {
    body.extend(settings.get("file").and_then(Item::as_str).map(str::to_owned));
    if let Some(folder) = settings.get("dir").and_then(Item::as_str).filter(|folder| !folder.contains("{{")) {
        body = body.iter().map(|line| format!("cd '{folder}'\n{line}")).collect();
    }
    let calls = |key| values(settings.get(key)).filter_map(task_name).map(call).collect::<Vec<_>>();
    let aliases = values(settings.get("alias")).filter_map(Value::as_str).map(str::to_owned).collect();
    Task { aliases, ..Task::new(name, [calls("depends"), body, calls("depends_post")].concat()) }
}

/// The lines of a `run` setting, whose entries are scripts, `{ task = "a" }` or `{ tasks = ["a", "b"] }`.
fn lines(run: Option<&Item>) -> Vec<String> {
    let mut lines = Vec::new();
    for entry in values(run) {
        if let Some(script) = entry.as_str() {
            lines.push(template::fill(script, |_| None));
        } else if let Some(names) = entry.as_inline_table().and_then(|table| table.get("tasks")?.as_array()) {
            lines.extend(names.iter().filter_map(task_name).map(call));
        } else {
            lines.extend(task_name(entry).map(call));
        }
    }
    lines
}

/// The entries of a setting that is either one value or a list.
fn values(item: Option<&Item>) -> impl Iterator<Item = &Value> {
    let value = item.and_then(Item::as_value);
    value.and_then(Value::as_array).into_iter().flatten().chain(value.filter(|value| !value.is_array()))
}

fn task_name(value: &Value) -> Option<&str> {
    value.as_str().or_else(|| value.as_inline_table()?.get("task")?.as_str())
}

fn call(task: &str) -> String {
    format!("mise run {task}")
}
