//! The recipes of a justfile.

use std::collections::BTreeMap;

use super::{Definitions, Task, template};

type Variables = BTreeMap<String, String>;

pub fn parse(text: &str) -> Definitions {
    let text = text.replace("\\\n", " ");
    let mut definitions = Definitions::default();
    let mut variables = Variables::new();
    let mut aliases = Vec::new();
    let mut recipes = Vec::new();
    let lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    for item in lines.chunk_by(|_, next| next.starts_with([' ', '\t'])) {
        let header = item[0];
        if header.starts_with(['#', '[']) {
            continue;
        }
        if let Some((left, value)) = header.split_once(":=") {
            match left.split_whitespace().collect::<Vec<_>>()[..] {
                ["alias", name] => aliases.push((name, value.trim())),
                [name] | ["export", name] => variables.extend(literal(value).map(|value| (name.to_owned(), value))),
                _ => {}
            }
        } else if let Some((signature, dependencies)) = split_header(header) {
            recipes.push((signature, dependencies, &item[1..]));
        } else if header.starts_with("import") || header.starts_with("mod") {
            definitions.is_partial = true;
        }
    }
    for (signature, dependencies, body) in recipes {
        definitions.tasks.extend(recipe(signature, dependencies, body, variables.clone()));
    }
    aliases.extend(definitions.tasks.first().map(|_| ("", "")));
    for (alias, name) in aliases {
        if let Some(task) = definitions.tasks.iter_mut().find(|task| name.is_empty() || task.name == name) {
            task.aliases.push(alias.to_owned());
        }
    }
    definitions
}

/// Splits a recipe's first line at the colon that is outside quotes.
fn split_header(header: &str) -> Option<(&str, &str)> {
    let is_outside_quotes = |&index: &usize| header[..index].matches(['"', '\'']).count().is_multiple_of(2);
    let colon = header.match_indices(':').map(|(index, _)| index).find(is_outside_quotes)?;
    Some((&header[..colon], header[colon + 1..].split('#').next()?))
}

/// A parameter has its default value, and one that takes any number of words has none.
fn recipe(signature: &str, dependencies: &str, body: &[&str], mut variables: Variables) -> Option<Task> {
    let words = shlex::split(signature.trim_start_matches('@'))?;
    let (name, parameters) = words.split_first()?;
    for parameter in parameters {
        let bare = parameter.trim_start_matches(['*', '+', '$']);
        match bare.split_once('=') {
            Some((name, default)) => variables.insert(name.to_owned(), default.to_owned()),
            None if parameter.starts_with('*') => variables.insert(bare.to_owned(), String::new()),
            None => variables.remove(bare),
        };
    }
    let fill = |line: &&str| {
        template::fill(line.trim_start().trim_start_matches(['@', '-']), |name| variables.get(name).map(String::as_str))
    };
    let mut lines: Vec<_> = body.iter().map(fill).collect();
    if lines.first().is_some_and(|first| first.starts_with("#!")) {
        lines = vec![if lines[0].contains("sh") { lines.join("\n") } else { template::UNKNOWN_VALUE.to_owned() }];
    }
    let (before, after) = dependencies.split_once("&&").unwrap_or((dependencies, ""));
    Some(Task::new(name, [calls(before), lines, calls(after)].concat()))
}

/// The calls for dependencies such as `lint (build "release")`.
fn calls(dependencies: &str) -> Vec<String> {
    let mut names = Vec::new();
    for (index, part) in dependencies.split(['(', ')']).enumerate() {
        let is_in_brackets = index % 2 == 1;
        names.extend(part.split_whitespace().take(if is_in_brackets { 1 } else { usize::MAX }));
    }
    names.into_iter().map(|name| format!("just {name}")).collect()
}

/// The text of `value`, if it is one quoted string.
fn literal(value: &str) -> Option<String> {
    let [text] = shlex::split(value)?.try_into().ok()?;
    value.trim_start().starts_with(['"', '\'']).then_some(text)
}
