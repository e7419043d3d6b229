//! Finding what a wrapper runs among its arguments.

use super::programs::{Program, Runs};
use super::{ProgramCall, UNKNOWN_TEXT, is_option};
use crate::activity::event::Dialect;

/// What one call does with its arguments.
#[derive(Default)]
pub struct Handover {
    /// The folder that it changes to.
    pub folder: Option<String>,
    pub target: Target,
    /// Whether it is a shell that stops at the first failure.
    pub errexit: bool,
    pub pipefail: bool,
}

#[derive(Default)]
pub enum Target {
    #[default]
    Nothing,
    Call(ProgramCall),
    /// Calls whose status the wrapper does not pass on.
    Each(Vec<ProgramCall>),
    Line(String, Dialect),
    /// A command line that may run later.
    Deferred(String),
    /// The command lines on its input.
    Input,
}

/// The options at the start of some arguments.
#[derive(Default)]
struct Options<'w> {
    /// Each with its value. `-euo pipefail` gives three.
    found: Vec<(String, Option<&'w str>)>,
    /// The index of the first argument that is not yet read.
    next: usize,
}

impl<'w> Options<'w> {
    fn read(&mut self, program: &Program, words: &'w [String]) {
        let is_plus = |word: &str| word.starts_with('+') && word.len() > 1;
        while let Some(word) = words.get(self.next).filter(|word| is_option(word) || is_plus(word)) {
            self.next += 1;
            let wants_value = match word.split_once('=') {
                _ if word == "--" => return,
                Some((name, value)) if name.starts_with("--") => {
                    self.found.push((name.to_owned(), Some(value)));
                    false
                }
                _ if word.starts_with("--") || program.takes_value(word) || program.runs == Runs::PowerShell => {
                    self.found.push((word.clone(), None));
                    program.takes_value(word)
                }
                _ => self.read_letters(program, word),
            };
            if wants_value && let Some((_, value)) = self.found.last_mut() {
                *value = words.get(self.next).map(String::as_str);
                self.next += 1;
            }
        }
    }

    /// Returns whether the last letter still wants its value.
    fn read_letters(&mut self, program: &Program, word: &'w str) -> bool {
        for (at, letter) in word.char_indices().skip(1) {
            let (option, rest) = (format!("{}{letter}", &word[..1]), &word[at + letter.len_utf8()..]);
            let takes_value = program.takes_value(&option);
            self.found.push((option, takes_value.then_some(rest)));
            if takes_value {
                return rest.is_empty();
            }
        }
        false
    }

    fn has(&self, options: &[&str]) -> bool {
        self.found.iter().any(|(option, _)| options.contains(&option.as_str()))
    }

    fn value(&self, options: &[&str]) -> Option<&'w str> {
        self.found.iter().rev().find(|(option, _)| options.contains(&option.as_str()))?.1
    }

    /// Reads on to a program that a package has installed, as in `yarn run jest`.
    fn reach_binary(&mut self, program: &Program, words: &[String]) -> bool {
        let at = self.next + usize::from(words.get(self.next).is_some_and(|word| word == "run"));
        let is_binary = words.get(at).is_some_and(|word| program.binaries.contains(&word.as_str()));
        if is_binary {
            self.next = at;
        }
        is_binary
    }

    /// Reads on through one of the program's subcommands, with the options between its words.
    fn enter_subcommand(&mut self, program: &Program, words: &'w [String]) -> bool {
        let mut entered = String::new();
        while !program.subcommands.is_empty() && !program.subcommands.contains(&entered.trim_end()) {
            let Some(word) = words.get(self.next) else { return false };
            entered = format!("{entered}{word} ");
            let leads = |subcommand: &str| subcommand == entered.trim_end() || subcommand.starts_with(&entered);
            if !program.subcommands.iter().copied().any(leads) {
                return false;
            }
            self.next += 1;
            self.read(program, words);
        }
        true
    }
}

pub fn handover(call: &ProgramCall) -> Handover {
    let Some(program) = Program::named(call.name()) else { return Handover::default() };
    let words = call.arguments();
    if let [module, ..] = words
        && let Some(module) = module.strip_prefix("-m").filter(|name| !name.is_empty() && call.name().starts_with("py"))
    {
        let words = std::iter::once(module.to_owned()).chain(words[1..].iter().cloned());
        return Handover {
            target: ProgramCall::new(words.collect()).map_or(Target::Nothing, Target::Call),
            ..Handover::default()
        };
    }
    let mut options = Options::default();
    options.read(program, words);
    let runs = options.reach_binary(program, words) || options.enter_subcommand(program, words);
    for _ in 0..if runs { program.operands } else { 0 } {
        options.next += 1;
        options.read(program, words);
    }
    let is_remote = program.runs == Runs::RemoteLine;
    let is_set = |name| options.found.iter().any(|(option, value)| option == "-o" && *value == Some(name));
    Handover {
        folder: if is_remote {
            Some(format!("/{UNKNOWN_TEXT}"))
        } else {
            options.value(program.folder).map(str::to_owned)
        },
        errexit: program.runs == Runs::Shell && (options.has(&["-e"]) || is_set("errexit")),
        pipefail: is_set("pipefail"),
        target: (runs && !options.has(program.inert))
            .then(|| target(call, program, &options))
            .flatten()
            .unwrap_or_default(),
    }
}

fn target(call: &ProgramCall, program: &Program, options: &Options) -> Option<Target> {
    let posix = |line: &str| Target::Line(line.to_owned(), Dialect::Posix);
    if let Some(line) = options.value(program.script) {
        return Some(posix(line));
    }
    let words = call.arguments();
    let rest = words.get(options.next..).unwrap_or_default();
    let command = |index| call.starting_at(index).map(Target::Call);
    match program.runs {
        Runs::Nothing => None,
        Runs::Command if rest.first()? == "-" => None,
        Runs::Command => command(options.next + rest.iter().take_while(|word| is_assignment(word)).count()),
        Runs::CommandWithInput => {
            let placeholder = options.value(&["-I", "-J"]);
            let mut words = with_holes(rest.split(|word| word == ":::").next()?, placeholder.unwrap_or("{}"));
            words.extend((placeholder.is_none() && !words.is_empty()).then(|| UNKNOWN_TEXT.to_string()));
            ProgramCall::new(words).map(Target::Call)
        }
        Runs::AfterDashes => {
            command(words.iter().position(|word| matches!(word.as_str(), "--" | "-c" | "--command"))? + 1)
        }
        Runs::Find => {
            let actions = words.split(|word| matches!(word.as_str(), "-exec" | "-execdir" | "-ok" | "-okdir")).skip(1);
            let commands = actions.filter_map(|action| action.split(|word| word == ";" || word == "+").next());
            Some(Target::Each(commands.filter_map(|words| ProgramCall::new(with_holes(words, "{}"))).collect()))
        }
        Runs::RemoteLine if rest.is_empty() => Some(Target::Input),
        Runs::Line | Runs::RemoteLine => Some(posix(&rest.join(" "))),
        Runs::Trap => rest.first().filter(|_| rest.len() > 1).cloned().map(Target::Deferred),
        Runs::Shell if options.has(&["-c"]) => rest.first().map(|line| posix(line)),
        Runs::Shell if options.has(&["--version", "--help"]) => None,
        Runs::Shell if options.has(&["-s"]) || rest.first().is_none_or(|word| word == "-") => Some(Target::Input),
        Runs::PowerShell if !options.has(&["-File", "-file", "-f"]) => {
            Some(Target::Line(rest.join(" "), Dialect::PowerShell))
        }
        Runs::Shell | Runs::PowerShell => command(options.next),
    }
}

fn with_holes(words: &[String], placeholder: &str) -> Vec<String> {
    let fill = |word: &String| word.replace(placeholder, UNKNOWN_TEXT.encode_utf8(&mut [0; 4]));
    if placeholder.is_empty() { words.to_vec() } else { words.iter().map(fill).collect() }
}

pub fn is_assignment(word: &str) -> bool {
    word.split_once('=')
        .is_some_and(|(name, _)| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_'))
}
