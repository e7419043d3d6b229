//! The targets of a Makefile. Both branches of a conditional are read, and make's functions are not evaluated.

use std::collections::BTreeMap;

use super::template::UNKNOWN_VALUE;
use super::{Definitions, Task};

/// How many variables are replaced in one line. The limit ends the expansion of a variable that refers to itself.
const EXPANSION_LIMIT: u32 = 64;

type Variables<'t> = BTreeMap<&'t str, String>;

/// A rule as it is written, before its variables are replaced.
struct Rule<'t> {
    targets: &'t str,
    prerequisites: &'t str,
    recipe: Vec<&'t str>,
}

pub fn parse(text: &str) -> Definitions {
    let text = text.replace("\\\n", " ");
    let mut definitions = Definitions::default();
    let mut variables = Variables::from([("MAKE", "make".to_owned())]);
    let mut rules: Vec<Rule> = Vec::new();
    let mut is_in_define = false;
    for line in text.lines() {
        let statement = line.split('#').next().unwrap_or_default().trim();
        let first_word = statement.split_whitespace().next().unwrap_or_default();
        if is_in_define || first_word == "define" {
            variables.extend(statement.strip_prefix("define ").map(|name| (name.trim(), UNKNOWN_VALUE.to_owned())));
            is_in_define = first_word != "endef";
        } else if let (Some(command), Some(rule)) = (line.strip_prefix('\t'), rules.last_mut()) {
            rule.recipe.push(command);
        } else if matches!(first_word, "include" | "-include" | "sinclude" | "$(eval" | "$(foreach") {
            definitions.is_partial = true;
        } else if !assign(&mut variables, statement)
            && let Some((targets, rest)) = statement.split_once(':')
        {
            let (prerequisites, command) = rest.trim_start_matches(':').split_once(';').unwrap_or((rest, ""));
            // `test: FLAGS = -v` sets a variable for the target.
            let prerequisites = if prerequisites.contains('=') { "" } else { prerequisites.trim_start_matches(':') };
            rules.push(Rule { targets, prerequisites, recipe: vec![command] });
        }
    }
    for rule in &rules {
        add_rule(&mut definitions, rule, &variables);
    }
    let goal = variables.get(".DEFAULT_GOAL");
    if let Some(task) = definitions.tasks.iter_mut().find(|task| goal.is_none_or(|goal| *goal == task.name)) {
        task.aliases.push(String::new());
    }
    definitions
}

/// Records the variable that `statement` sets. Returns false if it is no assignment.
fn assign<'t>(variables: &mut Variables<'t>, statement: &'t str) -> bool {
    let Some((left, value)) = statement.split_once('=') else { return false };
    let name = left.trim_end_matches([':', '?', '+', '!']);
    if name.contains(':') {
        return false;
    }
    let name = name.split_whitespace().last().unwrap_or_default();
    match (left.chars().last(), variables.get_mut(name)) {
        (Some('?'), Some(_)) => {}
        (Some('+'), Some(old)) => old.extend([" ", value.trim()]),
        (Some('!'), _) => drop(variables.insert(name, UNKNOWN_VALUE.to_owned())),
        _ => drop(variables.insert(name, value.trim().to_owned())),
    }
    true
}

fn add_rule(definitions: &mut Definitions, rule: &Rule, variables: &Variables) {
    let expand = |text: &str, target: &str| expand(text, target, variables, &mut { EXPANSION_LIMIT });
    for target in expand(rule.targets, "").split_whitespace() {
        if target.contains(['%', '$']) || target == ".DEFAULT" {
            definitions.is_partial = true;
            continue;
        }
        if target.starts_with('.') && !target.contains(char::is_lowercase) {
            continue;
        }
        let mut lines = Vec::new();
        for prerequisite in expand(rule.prerequisites, target).split_whitespace() {
            if !prerequisite.contains(['$', '|']) {
                lines.push(format!("make {prerequisite}"));
            }
        }
        for command in &rule.recipe {
            let command = expand(command, target);
            let command = command.trim_start_matches(['@', '-', '+', ' ', '\t']);
            if !command.is_empty() && !command.starts_with('#') {
                lines.push(command.to_owned());
            }
        }
        match definitions.tasks.iter_mut().find(|task| task.name == target) {
            Some(task) => task.lines.extend(lines),
            None => definitions.tasks.push(Task::new(target, lines)),
        }
    }
}

/// Replaces make's variables in `text`. As in make, a variable that is not set is empty.
fn expand(text: &str, target: &str, variables: &Variables, budget: &mut u32) -> String {
    let mut expanded = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('$') {
        expanded.push_str(before);
        let (name, after) = split_reference(after);
        rest = after;
        *budget = budget.saturating_sub(1);
        let is_plain = name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c));
        match (name, variables.get(name)) {
            ("$", _) => expanded.push('$'),
            ("@", _) => expanded.push_str(target),
            (_, Some(value)) if *budget > 0 && value != UNKNOWN_VALUE => {
                expanded += &expand(value, target, variables, budget);
            }
            (_, None) if is_plain => {}
            _ => expanded.push_str(UNKNOWN_VALUE),
        }
    }
    expanded + rest
}

/// Splits the text after a `$` into the name that it refers to, and the rest.
fn split_reference(text: &str) -> (&str, &str) {
    if !text.starts_with(['(', '{']) {
        return text.split_at(text.chars().next().map_or(0, char::len_utf8));
    }
    let mut depth = 0;
    for (index, character) in text.char_indices() {
        match character {
            '(' | '{' => depth += 1,
            ')' | '}' if depth == 1 => return (&text[1..index], &text[index + 1..]),
            ')' | '}' => depth -= 1,
            _ => {}
        }
    }
    (text, "")
}
