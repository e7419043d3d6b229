//! Walks a command line as a shell would, without running anything, and records each simple command that it meets.
//!
//! The [`Interpreter`] keeps the [`ShellState`] (folder, variables and options). It passes an [`Execution`] down the
//! syntax tree, which says whether the current part of the line is known to have run, and how it ended.
//!
//! The shell's grammar is recursive, so the interpreter's methods call each other. They are grouped by what they read:
//! `control_flow` has lists, pipelines, branches and loops, `simple_command` has one program with its redirections,
//! and `expansion` has one word.

mod control_flow;
mod expansion;
mod simple_command;
mod written;

use std::collections::BTreeMap;
use std::rc::Rc;

use rable::Node;

use super::{ProgramCall, Script, WriteMode, limits, powershell};
use crate::activity::event::{Dialect, Outcome};

/// How deeply shells and function calls may nest before the interpreter gives up.
const NESTING_LIMIT: usize = 12;
/// How many syntax nodes the interpreter visits before it gives up. Loops and function calls are unrolled, so a short
/// line can stand for very many commands.
const STEP_LIMIT: usize = 20_000;
/// How many syntax nodes may lie inside each other before the interpreter gives up, so that its stack cannot overflow.
const DEPTH_LIMIT: usize = 200;

/// Interprets `line`. `execution` describes the line as a whole, and `output` is what the line printed.
pub fn interpret(line: &str, dialect: Dialect, execution: Execution, output: &str) -> Script {
    let mut interpreter = Interpreter { output, ..Interpreter::default() };
    interpreter.source(line, dialect, execution);
    interpreter.script
}

/// Whether a part of the line ran, and how it ended.
#[derive(Clone, Copy)]
pub struct Execution {
    /// True when the part is known to have run. False when it may or may not have.
    pub ran: bool,
    /// How the part ended, supposing that it ran.
    pub outcome: Outcome,
}

impl Execution {
    /// For a part whose exit status is hidden, for example by a pipe or a later command.
    fn masked(self) -> Self {
        self.with_outcome(Outcome::Unknown)
    }

    /// For a part that may have been skipped, such as a branch of an `if`.
    fn conditional(self) -> Self {
        Self { ran: false, ..self }
    }

    fn with_outcome(self, outcome: Outcome) -> Self {
        Self { outcome, ..self }
    }
}

/// The state of one shell process.
#[derive(Clone, Default)]
struct ShellState {
    /// The working folder, relative to the one that the line began in.
    folder: String,
    /// The folder that `cd -` or `popd` returns to.
    previous_folder: String,
    variables: BTreeMap<String, String>,
    functions: BTreeMap<String, Rc<Node>>,
    /// The calls that started this shell, such as `bash -c`.
    within: Rc<[ProgramCall]>,
    /// Whether `set -e` is on.
    errexit: bool,
    /// Whether `set -o pipefail` is on.
    pipefail: bool,
    /// Whether an earlier command may have ended the shell with a failure, through `exit 1` or `set -e`.
    may_have_failed: bool,
    /// Whether an earlier `exit`, `return`, `break` or `continue` may have skipped what follows, whatever the status.
    may_have_left: bool,
}

/// Where a command's input comes from, and where its output goes.
#[derive(Default)]
struct Redirections {
    /// The text on standard input, when it is known.
    input: Option<String>,
    input_files: Vec<String>,
    output_files: Vec<(String, WriteMode)>,
}

#[derive(Default)]
struct Interpreter<'o> {
    /// The commands found so far.
    script: Script,
    shell: ShellState,
    /// What the previous command of a pipeline printed, when that is known.
    piped: Option<String>,
    /// What the whole line printed. It is searched for error messages such as `cd: no such file`.
    output: &'o str,
    nesting: usize,
    steps: usize,
    depth: usize,
}

impl Interpreter<'_> {
    /// Parses and walks a command line. If it cannot be understood in full, it is added to [`Script::unparsed`].
    fn source(&mut self, source: &str, dialect: Dialect, execution: Execution) {
        let understood = limits::is_safe_to_parse(source)
            && self.nested(|interpreter| match dialect {
                Dialect::Posix => interpreter.posix(source, execution),
                Dialect::PowerShell => interpreter.powershell(source, execution),
            });
        if !understood {
            self.script.unparsed.push(source.to_owned());
        }
    }

    /// Walks a POSIX line. Returns false when it has a syntax error.
    fn posix(&mut self, source: &str, execution: Execution) -> bool {
        let Ok(nodes) = rable::parse(source, true) else { return false };
        self.sequence(nodes.iter(), execution);
        true
    }

    /// Walks a PowerShell line. Returns false when it has a quote or a bracket that does not close.
    fn powershell(&mut self, source: &str, execution: Execution) -> bool {
        let Some(statements) = powershell::parse(source) else { return false };
        // The line's exit status belongs to a statement only when there is no other statement.
        let execution = if statements.len() == 1 { execution } else { execution.masked() };
        for statement in statements {
            let execution = if statement.conditional { execution.conditional() } else { execution };
            let redirections = Redirections { output_files: statement.output_files, ..Redirections::default() };
            self.run(statement.written, ProgramCall::on_windows(statement.words), redirections, execution);
        }
        true
    }

    /// Calls `walk` one level deeper. Returns false when `walk` does, or when a limit stopped the interpreter.
    fn nested(&mut self, walk: impl FnOnce(&mut Self) -> bool) -> bool {
        if self.nesting == NESTING_LIMIT {
            self.steps = STEP_LIMIT;
        }
        self.nesting += 1;
        let understood = self.steps < STEP_LIMIT && walk(self);
        self.nesting -= 1;
        understood && self.steps < STEP_LIMIT
    }

    /// Calls `walk`, and then undoes its changes to the shell's state.
    fn in_subshell(&mut self, walk: impl FnOnce(&mut Self)) {
        let outer = self.shell.clone();
        walk(self);
        self.shell = outer;
    }
}

/// Whether `status`, the argument of `exit` or `return`, is a number other than zero.
fn is_failure(status: &str) -> bool {
    status.parse::<u8>().is_ok_and(|status| status != 0)
}
