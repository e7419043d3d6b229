//! Turns a command line into the simple commands that it ran.
//!
//! - [`parse`] takes a line and its recorded result, and returns a [`Script`].
//! - A script is a list of [`SimpleCommand`]s: `cd app && uv run pytest | tail` has three. Each says whether it is
//!   known to have run, how it ended, and which files it read and wrote.
//! - A simple command has one [`ProgramCall`] for each program in it: `uv run pytest` has the wrapper `uv` and then
//!   `pytest`. The table of [`Program`]s says which programs are wrappers.
//!
//! Nothing is executed, and script files are not opened. Whatever the text and the exit status leave open is reported
//! as unknown: see [`UNKNOWN_TEXT`], [`SimpleCommand::ran`] and [`Script::unparsed`].

mod arguments;
mod files;
mod interpreter;
mod limits;
mod option_tables;
mod powershell;
mod programs;
mod pushes;
#[cfg(test)]
mod tests;
mod wrappers;

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

pub use arguments::{Argument, CallOption, has_option_table, programs_with_option};
pub use files::{AddedText, FileWrite, WRITING_PROGRAMS, WriteMode, may_write};
use interpreter::Execution;
pub use programs::{Program, runs_as_script};

use crate::activity::event::{CallResult, Dialect, Outcome, Progress};
use crate::base::paths;

/// A placeholder for text that only the running shell knew, such as the value of an environment variable.
pub const UNKNOWN_TEXT: char = '\u{FFFC}';

/// A command line, taken apart.
#[derive(Debug, Default)]
pub struct Script {
    /// The simple commands, in the order that they started.
    pub commands: Vec<SimpleCommand>,
    /// The parts of the line that could not be parsed. Any program that they mention may have run.
    pub unparsed: Vec<String>,
}

impl Script {
    /// Whether any command calls the program `name`.
    pub fn runs(&self, name: &str) -> bool {
        self.commands.iter().flat_map(|command| &command.calls).any(|call| call.name() == name)
    }

    /// Adjusts the script for a line that was stopped or is still running. The line may never have got past its first
    /// slow command, so the commands after that pipeline are no longer known to have run.
    fn mark_interrupted(&mut self) {
        let is_quick = |call: &ProgramCall| is_plumbing(call.name()) && call.name() != "sleep";
        let takes_time = |[simple, next]: &[SimpleCommand; 2]| {
            next.within.len() <= simple.within.len() && !simple.calls.last().is_none_or(is_quick)
        };
        let Some(first) = self.commands.array_windows().position(takes_time) else { return };
        for later in self.commands[first + 1..].iter_mut().skip_while(|simple| simple.is_piped_to) {
            later.ran = false;
        }
    }

    fn ends_in_timeout(&self) -> bool {
        let mut calls = self.commands.last().into_iter().flat_map(|last| last.within.iter().chain(&last.calls));
        calls.any(|call| matches!(call.name(), "timeout" | "gtimeout"))
    }
}

/// One program with its arguments and redirections: what is left when a line is cut at `|`, `&&`, `;` and the like.
#[derive(Debug, Default)]
pub struct SimpleCommand {
    /// The command as it was written: its variables, its words with their quotes, its redirections and its heredoc.
    /// Empty for a command that another program makes up, as `find -exec` does.
    pub written: String,
    /// The call as it was typed, followed by each call that a wrapper made: `uv run pytest`, then `pytest`.
    pub calls: Vec<ProgramCall>,
    /// The innermost call again, with what its output shows spelt out: `git push origin main` for a bare `git push`.
    pub implied: Vec<ProgramCall>,
    /// The `NAME=value` words before the program, which set variables for this command alone.
    pub assignments: Vec<String>,
    /// The calls that started the shell in which this command ran, such as `bash -c`.
    pub within: Rc<[ProgramCall]>,
    /// True when the command is known to have run. False when it may have been skipped, as in a branch of an `if`.
    pub ran: bool,
    /// Whether the previous command's output is piped into this one, so that both started together.
    pub is_piped_to: bool,
    /// The text on its standard input, when the line shows it.
    pub input: Option<String>,
    /// How the command ended, supposing that it ran. `Unknown` when a pipe or a later command hid its exit status.
    pub outcome: Outcome,
    /// The command's working folder, relative to the folder that the line began in.
    pub folder: String,
    /// The files that the command read, relative to the folder that the line began in.
    pub reads: Vec<String>,
    /// The files that the command changed, relative to the folder that the line began in.
    pub writes: Vec<FileWrite>,
}

/// A program and its arguments, with quotes removed.
#[derive(Clone, Debug)]
pub struct ProgramCall {
    /// All words of the simple command, shared with the wrappers around this call.
    words: Rc<[String]>,
    /// The index in `words` of this call's program.
    start: usize,
    /// The bytes of the program's word that hold its name. This is computed once, because every pattern needs it.
    name: Range<usize>,
    has_unknown_name: bool,
    /// Whether the call was made on Windows, where `PYTEST` and `pytest` are one program.
    ignores_case: bool,
    /// Filled in when a pattern first needs it.
    parsed_arguments: OnceCell<Vec<Argument>>,
}

impl ProgramCall {
    /// Returns `None` when there are no words.
    pub fn new(words: Vec<String>) -> Option<Self> {
        Self::from_words(words.into(), 0, false)
    }

    /// A call whose program may be written in any case. A well-known program gets its usual spelling.
    fn on_windows(mut words: Vec<String>) -> Option<Self> {
        #[rustfmt::skip]
        const CMDLETS: &[&str] = &[
            "Invoke-Expression", "Start-Process", "Set-Location", "Push-Location", "Pop-Location", "Get-Content",
            "Set-Content", "Add-Content", "Out-File", "Remove-Item", "Copy-Item", "Move-Item",
        ];
        let program = words.first_mut()?;
        let lower_case = program.to_lowercase();
        if let Some(cmdlet) = CMDLETS.iter().find(|cmdlet| cmdlet.eq_ignore_ascii_case(program)) {
            *program = (*cmdlet).to_owned();
        } else if lower_case == "start" {
            *program = "Start-Process".to_owned();
        } else if Program::named(program_name(&lower_case)).is_some() {
            let folders = program.len() - paths::file_name(program).len();
            program[folders..].make_ascii_lowercase();
        }
        Self::from_words(words.into(), 0, true)
    }

    /// The call that a wrapper makes, whose program is the wrapper's argument at `index`.
    pub fn starting_at(&self, index: usize) -> Option<Self> {
        Self::from_words(self.words.clone(), self.start + 1 + index, self.ignores_case)
    }

    fn from_words(words: Rc<[String]>, start: usize, ignores_case: bool) -> Option<Self> {
        let program = words.get(start)?;
        let folders = program.len() - paths::file_name(program).len();
        let name = folders..folders + program_name(program).len();
        let has_unknown_name = !program.is_ascii() && program[name.clone()].contains(UNKNOWN_TEXT);
        Some(Self { words, start, name, has_unknown_name, ignores_case, parsed_arguments: OnceCell::new() })
    }

    /// The program, followed by its arguments.
    pub fn words(&self) -> &[String] {
        &self.words[self.start..]
    }

    /// The program as it was typed, such as `./bin/pytest`.
    pub fn program(&self) -> &str {
        &self.words()[0]
    }

    /// The program's bare name, such as `pytest`. See [`program_name`].
    pub fn name(&self) -> &str {
        &self.program()[self.name.clone()]
    }

    /// Whether the name holds [`UNKNOWN_TEXT`], as for `$RUNNER test`.
    pub fn has_unknown_name(&self) -> bool {
        self.has_unknown_name
    }

    pub fn arguments(&self) -> &[String] {
        &self.words()[1..]
    }

    /// The arguments, with clusters of options taken apart and each known option joined with its value.
    pub fn parsed_arguments(&self) -> &[Argument] {
        self.parsed_arguments.get_or_init(|| arguments::read(self.name(), self.arguments()))
    }

    /// Whether the program's name may be written in any case.
    pub fn ignores_case(&self) -> bool {
        self.ignores_case
    }
}

/// A program's name without its folder, a Windows extension, or the version in `npx vite@5`.
pub fn program_name(program: &str) -> &str {
    let name = paths::file_name(program);
    let name = match name.split_once('@') {
        Some((package, _version)) if !package.is_empty() => package,
        _ => name,
    };
    match name.rsplit_once('.') {
        Some((stem, extension)) if extension.eq_ignore_ascii_case("exe") || extension.eq_ignore_ascii_case("cmd") => {
            stem
        }
        _ => name,
    }
}

pub fn is_option(word: &str) -> bool {
    word.len() > 1 && word.starts_with('-')
}

/// Takes `line` apart. `result` is that of the whole line, and shows which commands ran and how they ended.
pub fn parse(line: &str, dialect: Dialect, result: &CallResult) -> Script {
    let outcome = match (result.outcome, result.exit_code) {
        (Outcome::NotRun, _) => return Script::default(),
        // The client took a non-zero exit as harmless, because the line ends in a program like `grep` or `diff`. But
        // the code may have come from an earlier command that really failed.
        (Outcome::Ok, Some(1..)) => Outcome::Unknown,
        (outcome, _) => outcome,
    };
    let execution = Execution { ran: result.progress != Progress::Requested, outcome };
    let output = result.output.as_deref().unwrap_or_default();
    let mut script = interpreter::interpret(line, dialect, execution, output);
    pushes::add_destinations(&mut script.commands, output);
    // When the line's own last `timeout` expired, every command before it had finished.
    if result.progress == Progress::Started && !(result.exit_code == Some(124) && script.ends_in_timeout()) {
        script.mark_interrupted();
    }
    script
}

/// Splits the command in a pattern into words. Quotes group words, but nothing is expanded and a backslash is ordinary
/// text. Fails on a shell operator or an unclosed quote.
pub fn split(text: &str) -> Result<Vec<String>, &'static str> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    for character in text.chars() {
        match (quote, character) {
            (None, '\'' | '"') => {
                word.get_or_insert_default();
                quote = Some(character);
            }
            (None, '|' | '&' | ';' | '<' | '>') => return Err("it holds a shell operator"),
            (None, _) if character.is_whitespace() => words.extend(word.take()),
            (Some(open), _) if open == character => quote = None,
            _ => word.get_or_insert_default().push(character),
        }
    }
    words.extend(word);
    if quote.is_some() { Err("a quote is not closed") } else { Ok(words) }
}

/// Whether a program only supports a line's real work, by preparing for it (`cd`) or filtering its output (`tail`).
pub fn is_plumbing(name: &str) -> bool {
    const NAMES: &[&str] = &[
        "cd", "pushd", "popd", "set", "export", "unset", "source", ".", "echo", "printf", "true", ":", "exit", "sleep",
        "tee", "tail", "head", "cat", "sort", "uniq", "cut", "tr", "wc", "less",
    ];
    NAMES.contains(&name)
}
