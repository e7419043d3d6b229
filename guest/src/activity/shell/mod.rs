//! Turns a command line into the simple commands that it ran, with what is known of each.
//!
//! Nothing is executed and no script file is looked into. Where the text and the exit status do not settle a question,
//! the answer says so.

mod files;
mod interpreter;
mod limits;
mod powershell;
mod programs;
#[cfg(test)]
mod tests;
mod wrappers;

use std::ops::Range;
use std::rc::Rc;

pub use files::{AddedText, FileWrite, may_write};
use interpreter::Execution;
pub use programs::{Program, runs_as_script};

use crate::activity::event::{CallResult, Dialect, Outcome, Progress};
use crate::base::paths;

/// Stands in a word for text that only the running shell knew, such as an environment variable's value.
pub const UNKNOWN_TEXT: char = '\u{FFFC}';

#[derive(Debug, Default)]
pub struct Script {
    /// In the order they started.
    pub commands: Vec<SimpleCommand>,
    /// The parts of the line that could not be parsed, and may have run anything that they name.
    pub unparsed: Vec<String>,
}

impl Script {
    /// The line was stopped, or is still running. It may never have got past its first command that takes time.
    fn mark_interrupted(&mut self) {
        let is_quick = |call: &ProgramCall| is_plumbing(call.name()) && call.name() != "sleep";
        let takes_time = |[simple, next]: &[SimpleCommand; 2]| {
            next.within.len() <= simple.within.len() && !simple.calls.last().is_none_or(is_quick)
        };
        if let Some(first) = self.commands.array_windows().position(takes_time) {
            let later = self.commands[first + 1..].iter_mut().skip_while(|simple| simple.is_piped_to);
            later.for_each(|simple| simple.ran = false);
        }
    }

    fn ends_in_timeout(&self) -> bool {
        let mut calls = self.commands.last().into_iter().flat_map(|last| last.within.iter().chain(&last.calls));
        calls.any(|call| matches!(call.name(), "timeout" | "gtimeout"))
    }
}

/// One simple command.
#[derive(Debug, Default)]
pub struct SimpleCommand {
    /// The program as it was typed, then each one that a wrapper handed over to: `uv run pytest`, `pytest`.
    pub calls: Vec<ProgramCall>,
    /// The calls that started the shell it ran in, such as `bash -c`.
    pub within: Rc<[ProgramCall]>,
    /// False when it stood in a branch that may not have been taken.
    pub ran: bool,
    /// Whether it started together with the command before it, in one pipeline.
    is_piped_to: bool,
    /// How it ended if it ran; `Unknown` when a pipe or a later command masked that.
    pub outcome: Outcome,
    /// Where it ran, from the folder that the line began in.
    pub folder: String,
    /// Files, from the folder that the line began in.
    pub reads: Vec<String>,
    pub writes: Vec<FileWrite>,
}

/// A program and its arguments, with quotes removed.
#[derive(Clone, Debug)]
pub struct ProgramCall {
    words: Rc<[String]>,
    start: usize,
    /// Where the name is in the program's word. Every pattern asks for it.
    name: Range<usize>,
    has_unknown_name: bool,
}

impl ProgramCall {
    /// None when there are no words.
    fn new(words: Vec<String>) -> Option<Self> {
        Self::within(words.into(), 0)
    }

    /// The call that begins at argument `index`.
    fn starting_at(&self, index: usize) -> Option<Self> {
        Self::within(self.words.clone(), self.start + 1 + index)
    }

    fn within(words: Rc<[String]>, start: usize) -> Option<Self> {
        let program = words.get(start)?;
        let folders = program.len() - paths::file_name(program).len();
        let name = folders..folders + program_name(program).len();
        let has_unknown_name = !program.is_ascii() && program[name.clone()].contains(UNKNOWN_TEXT);
        Some(Self { words, start, name, has_unknown_name })
    }

    pub fn words(&self) -> &[String] {
        &self.words[self.start..]
    }

    pub fn program(&self) -> &str {
        &self.words()[0]
    }

    pub fn name(&self) -> &str {
        &self.program()[self.name.clone()]
    }

    pub fn has_unknown_name(&self) -> bool {
        self.has_unknown_name
    }

    pub fn arguments(&self) -> &[String] {
        &self.words()[1..]
    }
}

/// A program's name without its folder, a Windows extension, or the version in `npx vite@5`.
pub fn program_name(program: &str) -> &str {
    let name = paths::file_name(program);
    let name = name.split_once('@').filter(|(package, _)| !package.is_empty()).map_or(name, |(package, _)| package);
    name.strip_suffix(".exe").or_else(|| name.strip_suffix(".cmd")).unwrap_or(name)
}

pub fn is_option(word: &str) -> bool {
    word.len() > 1 && word.starts_with('-')
}

/// The simple commands of `line`, given how the whole of it ended.
pub fn parse(line: &str, dialect: Dialect, result: &CallResult) -> Script {
    let outcome = match (result.outcome, result.exit_code) {
        (Outcome::NotRun, _) => return Script::default(),
        // The client put a failure down to a last `grep` or `diff`, but it may be that of a command before it.
        (Outcome::Ok, Some(1..)) => Outcome::Unknown,
        (outcome, _) => outcome,
    };
    let execution = Execution { ran: result.progress != Progress::Requested, outcome };
    let mut script = interpreter::interpret(line, dialect, execution, result.output.as_deref().unwrap_or_default());
    // When the line's own last `timeout` expired, every command before it had finished.
    if result.progress == Progress::Started && !(result.exit_code == Some(124) && script.ends_in_timeout()) {
        script.mark_interrupted();
    }
    script
}

/// The words of `text` when it is one simple command as a pattern spells it: quotes group, and nothing is expanded.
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

/// Whether a program only prepares for the work of a line, or passes its output on.
pub fn is_plumbing(name: &str) -> bool {
    const NAMES: &[&str] = &[
        "cd", "pushd", "popd", "set", "export", "unset", "source", ".", "echo", "printf", "true", ":", "exit", "sleep",
        "tee", "tail", "head", "cat", "sort", "uniq", "cut", "tr", "wc", "less",
    ];
    NAMES.contains(&name)
}
