//! One simple command, in the terms that a lesson uses.

use crate::activity::event::Outcome;
use crate::activity::shell::{ProgramCall, SimpleCommand, UNKNOWN_TEXT, is_option};
use crate::activity::tools::Purpose;
use crate::activity::{shell, tools};
use crate::base::paths;

/// Wrappers that change nothing about what is run, or how it is found.
const NEUTRAL: [&str; 8] = ["env", "timeout", "gtimeout", "time", "nice", "nohup", "command", "exec"];

#[derive(Clone)]
pub struct Attempt {
    /// The program as it was typed, then each that it handed over to. Never empty.
    pub calls: Vec<ProgramCall>,
    pub outcome: Outcome,
    /// Where it ran, normalised.
    pub folder: String,
    /// The `NAME=value` words before it on its line.
    pub variables: Vec<(String, String)>,
}

impl Attempt {
    pub fn new(simple: &SimpleCommand, line: &str, cwd: &str) -> Option<Self> {
        let program = simple.calls.last()?.program();
        let before = line.split_whitespace().take_while(|&word| word != program).take(40);
        let is_variable =
            |name: &str| name.len() > 1 && name.bytes().all(|b| matches!(b, b'A'..=b'Z' | b'0'..=b'9' | b'_'));
        let variables = before.filter_map(|word| word.split_once('=')).filter(|(name, _)| is_variable(name));
        Some(Self {
            calls: simple.calls.clone(),
            outcome: simple.outcome,
            folder: paths::normalize(&paths::join(cwd, &simple.folder)),
            variables: variables.map(|(name, value)| (name.into(), value.trim_end_matches(';').into())).collect(),
        })
    }

    /// The call that does the work.
    pub fn call(&self) -> &ProgramCall {
        &self.calls[self.calls.len() - 1]
    }

    /// The same attempt, seen as one at the wrapper that is its call number `index`.
    pub fn up_to(&self, index: usize) -> Self {
        Self { calls: self.calls[..=index].to_vec(), ..self.clone() }
    }

    /// Its program and subcommands, by which it is known: `gh pr diff`, `bin/test`, `npm run lint`.
    pub fn label(&self) -> Vec<String> {
        let call = self.call();
        let mut words = call.arguments().iter().map(String::as_str).peekable();
        if call.name() == "git" && words.next_if(|&word| word == "-C" || word == "-c").is_some() {
            words.next();
        }
        let is_subcommand = |word: &&str| {
            word.starts_with(|c: char| c.is_ascii_lowercase())
                && word.chars().all(|c| c.is_alphanumeric() || "-_:".contains(c))
        };
        let plain: Vec<_> = words.clone().take_while(is_subcommand).collect();
        let depth = match (call.name(), plain.first().copied()) {
            ("gh" | "glab", _) | (_, Some("run" | "compose" | "mod" | "pip")) => 2,
            (name, _) if tools::has_subcommands(name) => 1,
            (name, _) if tools::is_known(name) || tools::is_everyday(call.program()) => 0,
            _ => 2,
        };
        let inline =
            words.next().filter(|&word| matches!(word, "-e" | "-c") && shell::Program::named(call.name()).is_some());
        [portable(call)].into_iter().chain(plain.into_iter().take(depth)).chain(inline).map(str::to_owned).collect()
    }

    /// Its label, after the wrappers that matter: `uv run pytest`.
    pub fn spelling(&self) -> Vec<String> {
        let outer = self.calls.iter().find(|call| !NEUTRAL.contains(&call.name())).unwrap_or(self.call());
        let wrapping = outer.words().len().saturating_sub(self.call().words().len());
        let program = (wrapping > 0).then(|| portable(outer).to_owned());
        program.into_iter().chain(outer.words()[..wrapping].iter().skip(1).cloned()).chain(self.label()).collect()
    }

    /// What it works on: its arguments other than options and subcommands.
    pub fn operands(&self) -> Vec<&str> {
        let label = self.label();
        let words = self.call().arguments().iter().filter(|word| !is_option(word) && !label.contains(word));
        words.map(|word| word.trim_start_matches("./")).collect()
    }

    /// Without their values.
    pub fn options(&self) -> impl Iterator<Item = &str> {
        let options = self.call().arguments().iter().filter(|word| is_option(word) && *word != "--");
        options.map(|word| word.split_once('=').map_or(word.as_str(), |(name, _)| name))
    }

    pub fn purpose(&self) -> Option<Purpose> {
        tools::purpose(&self.label())
    }

    /// `git commit` is `("git", "commit")`.
    pub fn is(&self, program: &str, subcommands: &[&str]) -> bool {
        self.call().name() == program && self.label().get(1).is_some_and(|word| subcommands.contains(&word.as_str()))
    }

    pub fn is_everyday(&self) -> bool {
        tools::is_everyday(self.call().program())
    }

    /// Whether it only asks how a program is used, or cannot be named in an instruction.
    pub fn is_idle(&self) -> bool {
        let is_odd =
            |word: &String| word.contains([UNKNOWN_TEXT, ' ', '\n', '`', '"', '\'', '|', '&', ';', '<', '>', '$']);
        self.options().any(|option| matches!(option, "--help" | "-h" | "--version"))
            || self.spelling().iter().any(is_odd)
    }
}

/// A program's path where that is the same on every machine, and otherwise its name.
fn portable(call: &ProgramCall) -> &str {
    let program = call.program();
    let local = [".venv/", "node_modules/"].iter().find_map(|folder| Some(&program[program.find(folder)?..]));
    local.unwrap_or(if paths::is_absolute(program) || program.starts_with(['~', UNKNOWN_TEXT]) {
        call.name()
    } else {
        program
    })
}
