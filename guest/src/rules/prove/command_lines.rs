//! Extracts the command lines from a settings file, a task file or a script, according to the file's format.

use serde_json::Value;

use super::systems::{PACKAGE, PACKAGE_HOOKS};
use super::{CommandLine, File, script, yaml};

/// The keys whose value is a command line, in settings that are neither JSON nor YAML.
const COMMAND_KEYS: [&str; 10] =
    ["run", "entry", "script", "command", "commands", "cmd", "cmds", "bash", "sh", "pre-commit"];

/// Every command line that `file` runs when a CI service or a hook tool reads it, or when it is run as a script.
pub fn all(file: &File) -> Vec<CommandLine> {
    match file.path.as_str() {
        PACKAGE => PACKAGE_HOOKS.iter().flat_map(|key| in_json(file, &format!("/{key}"))).collect(),
        path if path.ends_with(".json") && file.text.contains("\"hooks\"") => in_json(file, "/hooks"),
        path if path.ends_with(".json") => in_json(file, ""),
        path if [".yml", ".yaml", ".yml.dist"].iter().any(|ending| path.ends_with(ending)) => {
            yaml::command_lines(&file.text)
        }
        _ => {
            let mut found = Vec::new();
            for (offset, line) in script::commands(&file.text) {
                if let Some(command) = command_in_line(&line) {
                    found.push(CommandLine { line: offset + 1, command, may_fail: false });
                }
            }
            found
        }
    }
}

/// Every string below the JSON pointer `pointer`, taken as a command line.
pub fn in_json(file: &File, pointer: &str) -> Vec<CommandLine> {
    let json = serde_json::from_str(&file.text).unwrap_or(Value::Null);
    let mut commands = Vec::new();
    if let Some(value) = json.pointer(pointer) {
        collect_strings(value, &mut commands);
    }
    let locate = |command: &str| {
        let as_json = Value::from(command).to_string();
        let line = file.text.lines().position(|line| line.contains(&as_json)).unwrap_or_default() as u32 + 1;
        CommandLine { line, command: command.to_owned(), may_fail: false }
    };
    commands.into_iter().map(locate).collect()
}

/// Appends the strings in `value` to `strings`. Skips hook events such as `SessionStart`, which no edit triggers.
fn collect_strings<'v>(value: &'v Value, strings: &mut Vec<&'v str>) {
    match value {
        Value::String(text) => strings.push(text),
        Value::Array(items) => {
            for item in items {
                collect_strings(item, strings);
            }
        }
        Value::Object(map) => {
            for (key, value) in map {
                let key = key.to_lowercase();
                if !["session", "prompt", "notif", "compact"].iter().any(|event| key.contains(event)) {
                    collect_strings(value, strings);
                }
            }
        }
        _ => {}
    }
}

/// The command lines of the recipe `name` in a Makefile or a justfile, or of the first recipe if `name` is `None`.
///
/// `runner` is `make` or `just`. Each prerequisite of the recipe becomes a line such as `make lint`.
pub fn in_recipe(file: &File, runner: &str, name: Option<&str>) -> Vec<CommandLine> {
    let is_header = |line: &str| {
        let Some((targets, rest)) = line.split_once(':') else { return false };
        !rest.starts_with('=')
            && !line.starts_with([' ', '\t', '.', '#'])
            && name.is_none_or(|name| targets.split(' ').any(|target| target == name))
    };
    let mut lines = (1..).zip(file.text.lines()).skip_while(|(_, line)| !is_header(line));
    let Some((line, header)) = lines.next() else { return Vec::new() };
    let mut found = Vec::new();
    for prerequisite in header.split(['#', ':']).nth(1).unwrap_or_default().split_whitespace() {
        found.push(CommandLine { line, command: format!("{runner} {prerequisite}"), may_fail: false });
    }
    for (line, text) in lines.take_while(|(_, line)| line.is_empty() || line.starts_with([' ', '\t'])) {
        let text = text.trim_start_matches([' ', '\t', '@']);
        let command = text.trim_start_matches(['-', '@']).replace("$(MAKE)", "make");
        found.push(CommandLine { line, command, may_fail: text.starts_with('-') });
    }
    found
}

/// The command in one line of shell, TOML or Groovy. Both `run = "make"` and `sh 'make'` give `make`.
///
/// Returns `None` for a setting whose value is not a command.
fn command_in_line(line: &str) -> Option<String> {
    let is_key = |key: &str| key.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
    let setting = [": ", " = "].iter().filter_map(|sign| line.split_once(sign)).find(|(key, _)| is_key(key));
    let command = match (setting, line.strip_prefix("sh ")) {
        (Some(("id", hook)), _) => return Some(script::command_of_hook(&unquoted(hook))),
        (Some((key, value)), _) if COMMAND_KEYS.contains(&key) => unquoted(value),
        (Some(_), _) => return None,
        (None, Some(argument)) if argument.starts_with(['"', '\'']) => unquoted(argument),
        (None, _) => unquoted(line),
    };
    Some(command)
}

/// The contents of `text` if it is a single quoted string, and otherwise `text` itself.
fn unquoted(text: &str) -> String {
    match shlex::split(text).as_deref() {
        Some([contents]) => contents.clone(),
        _ => text.to_owned(),
    }
}
