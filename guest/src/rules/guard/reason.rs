//! What a guard tells the agent. It never says how to switch a guard off.
//!
//! Each text starts with `takeback: `, by which the transcript readers know that the person did not write it.

use super::state::Objection;
use crate::base::text;
use crate::rules::evaluate::CompiledRule;
use crate::rules::pattern::{Pattern, Term};

/// From this many denials in a row, the agent is told to ask the person.
const REFUSALS_BEFORE_ASKING: u32 = 3;

/// The most rules that one text names, and the most bytes that it quotes of each.
const QUOTED_RULES: usize = 5;
const QUOTE_LENGTH: usize = 1000;

type Objections<'o, 'r> = &'o [(&'o CompiledRule<'r>, Objection)];

pub fn denial(objections: Objections, is_command: bool, refusals: u32) -> String {
    let mut lines = vec![if is_command {
        "takeback: this command line was denied, and no part of it ran.".to_owned()
    } else {
        "takeback: this call was denied, and changed nothing.".to_owned()
    }];
    for (rule, objection) in objections.iter().take(QUOTED_RULES) {
        lines.push(format!("It breaks {}", quote_rule(rule)));
        lines.push(if objection.missing.is_empty() {
            "Do what the rule says instead, and do not look for another way to the same effect.".to_owned()
        } else {
            format!("First {}. Then try again.", describe_duties(rule, objection))
        });
    }
    if refusals >= REFUSALS_BEFORE_ASKING {
        lines.push(format!("You have now been denied {refusals} times. Stop trying, and ask the person how to go on."));
    }
    lines.join("\n")
}

pub fn warning(objections: Objections) -> String {
    let mut lines = vec!["takeback: this call was not stopped, but it should not have been made.".to_owned()];
    for (rule, objection) in objections.iter().take(QUOTED_RULES) {
        lines.push(format!("It breaks {}", quote_rule(rule)));
        lines.push(if objection.missing.is_empty() {
            "Do what the rule says from now on.".to_owned()
        } else {
            format!("The rule asks you to first {}.", describe_duties(rule, objection))
        });
    }
    lines.join("\n")
}

pub fn send_back(objections: Objections) -> String {
    let mut lines = vec!["takeback: your work is not finished. This message is not from the person.".to_owned()];
    for (rule, objection) in objections.iter().take(QUOTED_RULES) {
        lines.push(format!("Stopping now breaks {}", quote_rule(rule)));
        lines.push(format!("Before you stop, {}.", describe_duties(rule, objection)));
    }
    lines.push("If you cannot, tell the person why.".to_owned());
    lines.join("\n")
}

fn quote_rule(rule: &CompiledRule) -> String {
    let rule = rule.recorded;
    let wording = quote(rule.text.as_ref().unwrap_or(&rule.signal));
    match &rule.location {
        Some(location) => format!("the project's rule in {}: {wording}", quote(location)),
        None => format!("the project's rule: {wording}"),
    }
}

fn describe_duties(rule: &CompiledRule, objection: &Objection) -> String {
    let mut duties = Vec::new();
    for source in objection.missing.iter().filter_map(|&pattern| rule.source(pattern)) {
        if let Ok(pattern) = source.parse::<Pattern>() {
            duties.push(pattern.terms().iter().map(describe_term).collect::<Vec<_>>().join(" or "));
        }
    }
    duties.join(", and ")
}

/// What the agent has to do to match `term`, as a command to it.
fn describe_term(term: &Term) -> String {
    match term {
        Term::Run(command) => format!("run {}", quote(command)),
        Term::Succeeded(command) => format!("get {} to succeed", quote(command)),
        Term::Failed(command) => format!("see {} fail", quote(command)),
        Term::Written(regex) => format!("run a command that matches {}", quote(regex)),
        Term::Read(glob) => format!("read {}", quote(glob)),
        Term::Edit { glob, added: None } => format!("edit {}", quote(glob)),
        Term::Edit { glob, added: Some(added) } => format!("add {} to {}", quote(added), quote(glob)),
        Term::Add { glob, regex } => format!("add a match of {} to {}", quote(regex), quote(glob)),
        Term::New { glob, text: None } => format!("create {}", quote(glob)),
        Term::New { glob, text: Some(text) } => format!("create {} with {} in it", quote(glob), quote(text)),
        Term::Skill(name) => format!("use the skill {}", quote(name)),
        Term::Tool(name) => format!("use the tool {}", quote(name)),
        Term::Output(output) => format!("get a result that says {}", quote(output)),
        Term::Say(words) => format!("say {}", quote(words)),
        Term::User(_) => "ask the person, and wait for their answer".to_owned(),
    }
}

fn quote(words: &str) -> String {
    text::quote(&text::shorten(&text::unwrapped(words), QUOTE_LENGTH))
}
