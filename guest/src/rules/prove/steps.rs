//! The command lines in a file of settings, a task file or a script.

use serde_json::Value;

use super::File;
use super::systems::{PACKAGE, PACKAGE_HOOKS};

/// The keys whose value is a command line.
const COMMAND_KEYS: &str = "run entry script command cmd cmds bash sh commands before_script args pre-commit";

pub struct Step {
    pub line: u32,
    pub command: String,
    /// Whether its file says to carry on when it fails.
    pub is_optional: bool,
}

/// Everything that `file` runs when its system reads it, or when it is run as a script.
pub fn all(file: &File) -> Vec<Step> {
    match file.path.as_str() {
        PACKAGE => PACKAGE_HOOKS.iter().flat_map(|key| under(file, &format!("/{key}"))).collect(),
        path if path.ends_with(".json") && file.text.contains("\"hooks\"") => under(file, "/hooks"),
        path if path.ends_with(".json") => under(file, ""),
        _ => {
            let lines: Vec<_> = file.text.lines().collect();
            let optional: Vec<_> = (0..lines.len()).filter_map(|at| optional_around(&lines, at)).collect();
            let step = |at: usize| {
                let is_optional = optional.iter().any(|scope| scope.contains(&at));
                Some(Step { line: at as u32 + 1, command: command_in(&continued(&lines[at..]))?, is_optional })
            };
            (0..lines.len()).filter_map(step).collect()
        }
    }
}

/// The strings below a JSON pointer, leaving out the hooks that do not fire when an agent works.
pub fn under(file: &File, pointer: &str) -> Vec<Step> {
    fn gather<'v>(value: &'v Value, strings: &mut Vec<&'v String>) {
        let is_idle = |key: &str| ["session", "prompt", "notif", "compact"].iter().any(|part| key.contains(part));
        match value {
            Value::String(text) => strings.push(text),
            Value::Array(items) => items.iter().for_each(|item| gather(item, strings)),
            Value::Object(map) => {
                let working = map.iter().filter(|(key, _)| !is_idle(&key.to_lowercase()));
                working.for_each(|(_, value)| gather(value, strings));
            }
            _ => {}
        }
    }
    let (json, mut strings) = (serde_json::from_str(&file.text).unwrap_or(Value::Null), Vec::new());
    json.pointer(pointer).into_iter().for_each(|value| gather(value, &mut strings));
    let step = |command: &String| {
        let spelled = Value::from(command.as_str()).to_string();
        let line = file.text.lines().position(|line| line.contains(&spelled)).unwrap_or_default() as u32 + 1;
        Step { line, command: command.clone(), is_optional: false }
    };
    strings.into_iter().map(step).collect()
}

/// A recipe of a Makefile or a justfile: the first one, when there is no `name`. Each that it needs is one step.
pub fn recipe(file: &File, runner: &str, name: Option<&str>) -> Vec<Step> {
    let is_head = |line: &str| {
        let targets = line.split_once(':').filter(|(_, rest)| !rest.starts_with('=')).map(|(targets, _)| targets);
        !line.starts_with([' ', '\t', '.', '#'])
            && targets.is_some_and(|targets| name.is_none_or(|name| targets.split(' ').any(|target| target == name)))
    };
    let mut lines = (1..).zip(file.text.lines()).skip_while(|(_, line)| !is_head(line));
    let Some((line, head)) = lines.next() else { return Vec::new() };
    let needed = head.split(['#', ':']).nth(1).unwrap_or_default().split_whitespace();
    let needed = needed.map(|target| Step { line, command: format!("{runner} {target}"), is_optional: false });
    let body = lines.take_while(|(_, line)| line.is_empty() || line.starts_with([' ', '\t'])).map(|(line, text)| {
        let text = text.trim_start_matches([' ', '\t', '@']);
        let command = text.trim_start_matches(['-', '@']).replace("$(MAKE)", "make");
        Step { line, command, is_optional: text.starts_with('-') }
    });
    needed.chain(body).collect()
}

fn continued(lines: &[&str]) -> String {
    let more = lines.iter().take(20).take_while(|line| line.ends_with('\\')).count();
    lines.iter().take(more + 1).map(|line| line.trim_end_matches('\\')).collect()
}

/// A line of YAML, TOML, Groovy or shell, without what surrounds the command in it.
fn command_in(line: &str) -> Option<String> {
    let line = line.trim().trim_start_matches("- ");
    let is_key = |key: &&str| key.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
    let keyed = [": ", " = "].iter().find_map(|sign| line.split_once(sign).filter(|(key, _)| is_key(key)));
    let value = match keyed {
        _ if line.is_empty() || line.starts_with('#') || line.ends_with(':') && !line.contains(' ') => return None,
        Some(("uses", action)) if action.contains("pre-commit/action") => "pre-commit run",
        // The id of a ready-made hook, such as `ruff-check`, spells its command.
        Some(("id", "ruff")) => "ruff check",
        Some(("id", hook)) => return Some(hook.replacen('-', " ", 1)),
        Some((key, value)) => COMMAND_KEYS.split(' ').any(|known| known == key).then_some(value.trim())?,
        None => line.strip_prefix("sh ").filter(|rest| rest.starts_with(['"', '\''])).unwrap_or(line),
    };
    let unquoted = ['"', '\''].iter().find_map(|&quote| value.strip_prefix(quote)?.strip_suffix(quote));
    let value = unquoted.unwrap_or(value);
    // One line of a compound command does not parse by itself.
    let condition = value.strip_prefix("if ").and_then(|rest| rest.strip_suffix("; then"));
    Some(condition.map_or(value, |condition| condition.trim_start_matches("! ")).to_owned())
}

/// The lines of the YAML step or job in which line `at` allows failure.
fn optional_around(lines: &[&str], at: usize) -> Option<std::ops::Range<usize>> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let setting = lines[at].trim_start_matches([' ', '-']);
    let flags = ["continue-on-error: true", "allow_failure: true", "continueOnError: true", "soft_fail: true"];
    flags.iter().find(|&flag| setting.starts_with(flag))?;
    let depth = lines[at].len() - setting.len();
    let is_outside = |line: &&str| !line.trim().is_empty() && indent(line) < depth;
    let start = lines[..=at].iter().rposition(is_outside).unwrap_or_default();
    Some(start..lines[at + 1..].iter().position(is_outside).map_or(lines.len(), |length| at + 1 + length))
}
