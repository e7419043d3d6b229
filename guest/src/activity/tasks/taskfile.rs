//! The tasks of a `Taskfile.yml`.

use saphyr_parser::{Event, Parser};
use serde_json::Value;

use super::{Definitions, Task, template};

/// How deeply collections may nest.
const DEPTH_LIMIT: usize = 64;

pub fn parse(text: &str) -> Result<Definitions, String> {
    let file = read_yaml(text)?;
    let mut tasks = Vec::new();
    for (name, settings) in file["tasks"].as_object().into_iter().flatten() {
        let value_of = |reference: &str| match reference.strip_prefix('.')? {
            "CLI_ARGS" => Some(""),
            name => settings["vars"][name].as_str().or(file["vars"][name].as_str()),
        };
        let folder = settings["dir"].as_str().filter(|folder| !folder.contains("{{"));
        let call = |entry: &Value| entry.as_str().or(entry["task"].as_str()).map(|name| format!("task {name}"));
        let mut lines: Vec<_> = entries(&settings["deps"]).iter().filter_map(call).collect();
        let commands = settings.get("cmds").or(settings.get("cmd")).unwrap_or(settings);
        for entry in entries(commands) {
            match (entry.as_str().or(entry["cmd"].as_str()), folder) {
                (Some(line), Some(folder)) => lines.push(format!("cd '{folder}'\n{}", template::fill(line, value_of))),
                (Some(line), None) => lines.push(template::fill(line, value_of)),
                (None, _) => lines.extend(call(entry)),
            }
        }
        let aliases = entries(&settings["aliases"]).iter().filter_map(Value::as_str);
        let aliases = aliases.chain((name == "default").then_some("")).map(str::to_owned).collect();
        tasks.push(Task { aliases, ..Task::new(name, lines) });
    }
    let is_partial = file.get("includes").is_some() || tasks.iter().any(|task| task.name.contains('*'));
    Ok(Definitions { tasks, is_partial, package: None })
}

/// The entries of a setting that is either one value or a list.
fn entries(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// Reads the first document. Every scalar becomes a string, and an alias becomes an unknown value.
fn read_yaml(text: &str) -> Result<Value, String> {
    let mut open: Vec<Vec<Value>> = vec![Vec::new()];
    for event in Parser::new_from_str(text) {
        let value = match event.map_err(|error| error.to_string())?.0 {
            Event::SequenceStart(..) | Event::MappingStart(..) if open.len() > DEPTH_LIMIT => {
                return Err("it is nested too deeply".to_owned());
            }
            Event::SequenceStart(..) | Event::MappingStart(..) => {
                open.push(Vec::new());
                continue;
            }
            Event::Scalar(text, ..) => Value::from(text),
            Event::Alias(_) => Value::from(template::UNKNOWN_VALUE),
            Event::SequenceEnd => Value::Array(open.pop().unwrap_or_default()),
            Event::MappingEnd => {
                let mut children = open.pop().unwrap_or_default().into_iter();
                std::iter::from_fn(|| Some((children.next()?.as_str()?.to_owned(), children.next()?))).collect()
            }
            _ => continue,
        };
        if let Some(parent) = open.last_mut() {
            parent.push(value);
        }
    }
    Ok(open.into_iter().flatten().next().unwrap_or_default())
}
