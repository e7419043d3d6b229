//! Finds the command that a wrapper runs, such as `make` in `sudo -u ci make`.

mod windows;

use super::programs::{Launches, Program};
use super::{ProgramCall, UNKNOWN_TEXT, is_option};
use crate::activity::event::Dialect;

/// What one call runs, and under which conditions.
#[derive(Default)]
pub struct Launch {
    /// The folder that the call changes to first, as in `git -C app`.
    pub folder: Option<String>,
    pub target: Target,
    /// Whether the call starts a shell that stops at the first failure, as `bash -e` does.
    pub errexit: bool,
    /// Whether the call starts a shell with `-o pipefail`.
    pub pipefail: bool,
}

/// The thing that a wrapper runs.
#[derive(Default)]
pub enum Target {
    #[default]
    Nothing,
    /// One program, whose exit status becomes the wrapper's.
    Call(ProgramCall),
    /// Several programs, whose exit statuses are lost, as with `find -exec`.
    Each(Vec<ProgramCall>),
    /// A command line for a shell.
    Line(String, Dialect),
    /// A command line that may run later, as with `trap`.
    Deferred(String),
    /// The command lines on the wrapper's standard input.
    Input,
}

/// A cursor over a call's arguments, which collects the options that it passes.
#[derive(Default)]
struct Options<'w> {
    /// Each option with its value. A group is split: `-euo pipefail` gives `-e`, `-u`, and `-o` with `pipefail`.
    found: Vec<(String, Option<&'w str>)>,
    /// The index of the first argument that is not yet read.
    next: usize,
}

impl<'w> Options<'w> {
    /// Reads options, up to the first argument that is not one.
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
                _ if word.starts_with("--") || program.takes_value(word) || program.runs == Launches::PowerShell => {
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

    /// Reads a group of one-letter options, such as `-euo`. Returns whether the next argument is the last one's value.
    fn read_letters(&mut self, program: &Program, word: &'w str) -> bool {
        for (at, letter) in word.char_indices().skip(1) {
            let (option, rest) = (format!("{}{letter}", &word[..1]), &word[at + letter.len_utf8()..]);
            if program.takes_value(&option) {
                self.found.push((option, Some(rest)));
                return rest.is_empty();
            }
            self.found.push((option, None));
        }
        false
    }

    fn has(&self, options: &[&str]) -> bool {
        self.found.iter().any(|(option, _)| options.contains(&option.as_str()))
    }

    fn value(&self, options: &[&str]) -> Option<&'w str> {
        self.found.iter().rev().find(|(option, _)| options.contains(&option.as_str()))?.1
    }

    /// Moves to the name of an installed program, such as `jest` in `yarn run jest`. Returns whether there is one.
    fn skip_to_binary(&mut self, program: &Program, words: &[String]) -> bool {
        let at = self.next + usize::from(words.get(self.next).is_some_and(|word| word == "run"));
        let is_binary = words.get(at).is_some_and(|word| program.binaries.contains(&word.as_str()));
        if is_binary {
            self.next = at;
        }
        is_binary
    }

    /// Moves past a subcommand that makes the program a wrapper, and past the options among its words, as in `compose
    /// -f a.yml run`. Returns false when the program needs such a subcommand and the call has none.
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

/// Works out what `call` runs. The target is [`Target::Nothing`] when its program is not a known wrapper.
pub fn launch(call: &ProgramCall) -> Launch {
    let Some(program) = Program::named(call.name()) else { return Launch::default() };
    let words = call.arguments();
    // Python allows the module to be joined to its option: `python -mpytest`.
    if let [module, ..] = words
        && let Some(module) = module.strip_prefix("-m").filter(|name| !name.is_empty() && call.name().starts_with("py"))
    {
        let words = std::iter::once(module.to_owned()).chain(words[1..].iter().cloned());
        return Launch {
            target: ProgramCall::new(words.collect()).map_or(Target::Nothing, Target::Call),
            ..Launch::default()
        };
    }
    let mut options = Options::default();
    options.read(program, words);
    let runs = options.skip_to_binary(program, words) || options.enter_subcommand(program, words);
    let mut wrapped = None;
    if runs {
        for _ in 0..program.operands {
            options.next += 1;
            options.read(program, words);
        }
        if !options.has(program.inert_options) {
            wrapped = target(call, program, &options);
        }
    }
    let is_remote = program.runs == Launches::RemoteLine;
    let is_set = |name| options.found.iter().any(|(option, value)| option == "-o" && *value == Some(name));
    Launch {
        folder: if is_remote {
            Some(format!("/{UNKNOWN_TEXT}"))
        } else {
            options.value(program.folder).map(str::to_owned)
        },
        errexit: program.runs == Launches::Shell && (options.has(&["-e"]) || is_set("errexit")),
        pipefail: is_set("pipefail"),
        target: wrapped.unwrap_or_default(),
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
        Launches::Nothing => None,
        Launches::Command if rest.first()? == "-" => None,
        Launches::Command => command(options.next + rest.iter().take_while(|word| is_assignment(word)).count()),
        Launches::CommandWithInput => {
            let placeholder = options.value(&["-I", "-J"]);
            let mut words = with_unknown_text(rest.split(|word| word == ":::").next()?, placeholder.unwrap_or("{}"));
            if placeholder.is_none() && !words.is_empty() {
                words.push(UNKNOWN_TEXT.to_string());
            }
            ProgramCall::new(words).map(Target::Call)
        }
        Launches::AfterDashes => {
            command(words.iter().position(|word| matches!(word.as_str(), "--" | "-c" | "--command"))? + 1)
        }
        Launches::Find => {
            let actions = words.split(|word| matches!(word.as_str(), "-exec" | "-execdir" | "-ok" | "-okdir")).skip(1);
            let commands = actions.filter_map(|action| action.split(|word| word == ";" || word == "+").next());
            Some(Target::Each(commands.filter_map(|words| ProgramCall::new(with_unknown_text(words, "{}"))).collect()))
        }
        Launches::RemoteLine if rest.is_empty() => Some(Target::Input),
        Launches::Line | Launches::RemoteLine => Some(posix(&rest.join(" "))),
        Launches::Trap => match rest {
            [line, _signal, ..] => Some(Target::Deferred(line.clone())),
            _ => None,
        },
        Launches::Shell if options.has(&["-c"]) => rest.first().map(|line| posix(line)),
        Launches::Shell if options.has(&["--version", "--help"]) => None,
        Launches::Shell if options.has(&["-s"]) || rest.first().is_none_or(|word| word == "-") => Some(Target::Input),
        Launches::Shell => command(options.next),
        Launches::PowerShell => windows::powershell_target(call, options.next),
        Launches::Expression if rest.is_empty() => Some(Target::Line(UNKNOWN_TEXT.into(), Dialect::PowerShell)),
        Launches::Expression => Some(Target::Line(rest.join(" "), Dialect::PowerShell)),
        Launches::Cmd => windows::cmd_target(call),
        Launches::Process => windows::started_process(call),
        Launches::Filtered => filtered_target(call, options.next),
    }
}

/// What `rtk` runs. Its argument at `index` is a program, or one of its own subcommands.
fn filtered_target(call: &ProgramCall, index: usize) -> Option<Target> {
    let (subcommand, rest) = call.arguments().get(index..)?.split_first()?;
    match subcommand.as_str() {
        "proxy" | "err" | "test" | "summary" | "run" => {
            let start = rest.iter().position(|word| !is_option(word))?;
            match &rest[start..] {
                [line] if line.contains(' ') => Some(Target::Line(line.clone(), Dialect::Posix)),
                _ => call.starting_at(index + 1 + start).map(Target::Call),
            }
        }
        "read" => ProgramCall::new([&["cat".to_owned()], rest].concat()).map(Target::Call),
        "gain" | "discover" | "init" | "config" | "rewrite" | "hook" | "env" | "deps" | "json" | "log" => None,
        _ => call.starting_at(index).map(Target::Call),
    }
}

/// Replaces a placeholder in `words`, such as `find`'s `{}`, with [`UNKNOWN_TEXT`].
fn with_unknown_text(words: &[String], placeholder: &str) -> Vec<String> {
    let fill = |word: &String| word.replace(placeholder, UNKNOWN_TEXT.encode_utf8(&mut [0; 4]));
    if placeholder.is_empty() { words.to_vec() } else { words.iter().map(fill).collect() }
}

/// Whether `word` has the form `NAME=value`.
pub fn is_assignment(word: &str) -> bool {
    word.split_once('=')
        .is_some_and(|(name, _)| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_'))
}
