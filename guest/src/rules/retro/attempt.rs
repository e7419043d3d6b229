//! Describes one command that an agent ran, so that it can be compared with others and named in advice.

use crate::activity::event::Outcome;
use crate::activity::shell::{ProgramCall, SimpleCommand, UNKNOWN_TEXT, is_option};
use crate::activity::tools::Purpose;
use crate::activity::{shell, tools};
use crate::base::paths;

/// Wrappers that do not affect which program runs, and so are left out of advice.
const NEUTRAL_WRAPPERS: [&str; 8] = ["env", "timeout", "gtimeout", "time", "nice", "nohup", "command", "exec"];

/// One simple command of a command line, and how it ended.
#[derive(Clone)]
pub struct Attempt {
    /// The call as it was typed, then each call that it wraps: `uv run pytest`, then `pytest`. Never empty.
    pub calls: Vec<ProgramCall>,
    pub outcome: Outcome,
    /// The normalised path of the folder in which the command ran.
    pub folder: String,
    /// The `NAME=value` assignments that are made for this command alone.
    pub variables: Vec<(String, String)>,
}

impl Attempt {
    /// Returns `None` for a command without a program, such as a bare redirection.
    pub fn new(simple: &SimpleCommand, cwd: &str) -> Option<Self> {
        let inner = simple.calls.last()?;
        // A wrapper such as `env` takes assignments as its arguments.
        let words = simple.calls[0].words();
        let assignments = simple.assignments.iter().chain(&words[..words.len().saturating_sub(inner.words().len())]);
        let is_variable =
            |name: &str| name.len() > 1 && name.bytes().all(|b| matches!(b, b'A'..=b'Z' | b'0'..=b'9' | b'_'));
        let variables = assignments.filter_map(|word| word.split_once('=')).filter(|(name, _)| is_variable(name));
        Some(Self {
            calls: simple.calls.clone(),
            outcome: simple.outcome,
            folder: paths::normalize(&paths::join(cwd, &simple.folder)),
            variables: variables.map(|(name, value)| (name.into(), value.into())).collect(),
        })
    }

    /// The innermost call, which does the actual work.
    pub fn call(&self) -> &ProgramCall {
        &self.calls[self.calls.len() - 1]
    }

    /// A copy of the attempt in which `calls[index]` is the innermost call. This is used when a wrapper is what failed.
    pub fn up_to(&self, index: usize) -> Self {
        Self { calls: self.calls[..=index].to_vec(), ..self.clone() }
    }

    /// The program and its subcommands, without other arguments: `gh pr diff`, `bin/test`, `npm run lint`. Two attempts
    /// with equal labels count as the same command.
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
            (name, first) if tools::has_subcommands(name) || first == Some("version") => 1,
            (name, _) if tools::is_known(name) || tools::is_everyday(call.program()) => 0,
            // The second word of an unknown program is more likely a name, if it has several parts.
            _ if plain.get(1).is_some_and(|word| word.matches(['-', '_']).count() > 1) => 1,
            _ => 2,
        };
        let mut label = vec![portable_program(call)];
        label.extend(plain.into_iter().take(depth));
        // Running inline code, as `python -c` does, is a different command from running a file.
        if let Some(option @ ("-e" | "-c")) = words.next()
            && shell::Program::named(call.name()).is_some()
        {
            label.push(option);
        }
        label.into_iter().map(str::to_owned).collect()
    }

    /// The label with its wrappers in front, as advice should spell it: `uv run pytest`. Leading [`NEUTRAL_WRAPPERS`]
    /// are left out.
    pub fn full_label(&self) -> Vec<String> {
        let outer = self.calls.iter().find(|call| !NEUTRAL_WRAPPERS.contains(&call.name())).unwrap_or(self.call());
        let wrapper_length = outer.words().len().saturating_sub(self.call().words().len());
        let mut words = outer.words()[..wrapper_length].to_vec();
        if let Some(program) = words.first_mut() {
            *program = portable_program(outer).to_owned();
        }
        words.extend(self.label());
        words
    }

    /// The arguments that are neither options nor subcommands, such as file names.
    pub fn operands(&self) -> Vec<&str> {
        let label = self.label();
        let words = self.call().arguments().iter().filter(|word| !is_option(word) && !label.contains(word));
        words.map(|word| word.trim_start_matches("./")).collect()
    }

    /// The names of the options: `--jobs=4` gives `--jobs`. Text that only begins with a dash, as `--- FAIL` does, is no
    /// option.
    pub fn options(&self) -> impl Iterator<Item = &str> {
        let is_name = |option: &&str| {
            let name = option.strip_prefix("--").unwrap_or(&option[1..]);
            name.starts_with(char::is_alphanumeric) && name.chars().all(|c| c.is_alphanumeric() || "-_.:".contains(c))
        };
        let options = self.call().arguments().iter().filter(|word| is_option(word));
        options.map(|word| word.split_once('=').map_or(word.as_str(), |(name, _)| name)).filter(is_name)
    }

    /// Whether the attempt has `option`, alone or as one letter of several.
    pub fn has_option(&self, option: &str) -> bool {
        let is_among = |given: &str| option.len() == 2 && !given.starts_with("--") && given.contains(&option[1..]);
        self.options().any(|given| given == option || is_among(given))
    }

    /// The names and values of the variables that the attempt exports for later commands.
    pub fn exports(&self) -> impl Iterator<Item = (String, String)> {
        let assigned = self.call().arguments().iter().filter(|_| self.call().name() == "export");
        assigned.filter_map(|word| word.split_once('=')).map(|(name, value)| (name.into(), value.into()))
    }

    pub fn purpose(&self) -> Option<Purpose> {
        tools::purpose(&self.label())
    }

    /// Whether the attempt runs `program` with one of `subcommands`.
    pub fn is(&self, program: &str, subcommands: &[&str]) -> bool {
        self.call().name() == program && self.label().get(1).is_some_and(|word| subcommands.contains(&word.as_str()))
    }

    pub fn is_everyday(&self) -> bool {
        tools::is_everyday(self.call().program())
    }

    /// Whether the attempt is useless for advice: it only asks for help or a version, or its label has special
    /// characters or unknown text.
    pub fn is_unsuitable(&self) -> bool {
        let needs_quoting =
            |word: &String| word.contains([UNKNOWN_TEXT, ' ', '\n', '`', '"', '\'', '|', '&', ';', '<', '>', '$']);
        self.options().any(|option| matches!(option, "--help" | "-h" | "--version"))
            || self.full_label().iter().any(needs_quoting)
    }
}

/// The program's path if that is the same on every machine (`bin/test`, `.venv/bin/ruff`), and otherwise only its name.
fn portable_program(call: &ProgramCall) -> &str {
    let program = call.program();
    let local = [".venv/", "node_modules/"].iter().find_map(|folder| Some(&program[program.find(folder)?..]));
    local.unwrap_or(if paths::is_absolute(program) || program.starts_with(['~', UNKNOWN_TEXT]) {
        call.name()
    } else {
        program
    })
}
