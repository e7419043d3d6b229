//! Interprets one simple command: its redirections, its wrappers, and its effect on the shell's state.

use rable::{Node, NodeKind};

use super::{Execution, Interpreter, Redirections, ShellState, is_failure, written};
use crate::activity::event::Dialect;
use crate::activity::shell::files::{self, AddedText, FileWrite, WriteMode};
use crate::activity::shell::wrappers::{self, Target};
use crate::activity::shell::{Program, ProgramCall, SimpleCommand, UNKNOWN_TEXT, is_option};
use crate::base::paths;

/// How many wrappers are followed in one command. What lies beyond them counts as unparsed.
const WRAPPER_LIMIT: usize = 32;

impl Interpreter<'_> {
    /// Expands a command's assignments, words and redirections, and then records it.
    pub(super) fn command(&mut self, assignments: &[Node], words: &[Node], redirects: &[Node], execution: Execution) {
        let written = written::command(assignments, words, redirects);
        let mut redirections = Redirections { input: self.piped.take(), ..Redirections::default() };
        // A bare assignment, such as `x=$(make)`, has the exit status of the command that it substitutes.
        let substituted = if words.is_empty() && assignments.len() == 1 { execution } else { execution.masked() };
        let mut own_assignments = Vec::new();
        for assignment in assignments {
            let assignment = self.expand_unsplit(assignment, substituted);
            if words.is_empty() {
                self.assign(&assignment);
            } else {
                own_assignments.push(assignment);
            }
        }
        let words = words.iter().flat_map(|word| self.expand_word(word, execution.masked())).collect();
        for redirect in redirects {
            self.redirect(redirect, &mut redirections, execution.masked());
        }
        let index = self.script.commands.len();
        self.run(written, ProgramCall::new(words), redirections, execution);
        if let Some(simple) = self.script.commands.get_mut(index) {
            simple.assignments = own_assignments;
        }
    }

    fn redirect(&mut self, node: &Node, redirections: &mut Redirections, execution: Execution) {
        match &node.kind {
            NodeKind::HereDoc { content, quoted, .. } => {
                redirections.input = Some(if *quoted { content.clone() } else { self.expand_text(content, execution) });
            }
            NodeKind::Redirect { op, target, .. } => {
                let target = self.expand_unsplit(target, execution);
                match op.as_str() {
                    _ if target.starts_with("/dev/") => {}
                    "<<<" => redirections.input = Some(target),
                    "<" => redirections.input_files.push(target),
                    ">" | ">>" | ">|" | "&>" | "&>>" if !target.starts_with('&') => {
                        let mode = if op.ends_with(">>") { WriteMode::Append } else { WriteMode::Overwrite };
                        redirections.output_files.push((target, mode));
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }

    /// Adds a command to the script. If it starts another shell, as `bash -c` does, that shell's commands follow it.
    pub(super) fn run(
        &mut self,
        written: String,
        call: Option<ProgramCall>,
        redirections: Redirections,
        execution: Execution,
    ) {
        self.steps += 1;
        let mut simple = SimpleCommand {
            written,
            within: self.shell.within.clone(),
            ran: execution.ran,
            input: redirections.input.clone(),
            outcome: execution.outcome,
            folder: self.shell.folder.clone(),
            ..SimpleCommand::default()
        };
        let mut last = wrappers::Launch { target: call.map(Target::Call).unwrap_or_default(), ..Default::default() };
        while let Target::Call(call) = &last.target
            && simple.calls.len() < WRAPPER_LIMIT
        {
            simple.calls.push(call.clone());
            last = wrappers::launch(call);
            if let Some(folder) = &last.folder {
                simple.folder = enter(&simple.folder, folder, simple.within.iter().chain(&simple.calls));
            }
        }
        let input = redirections.input.as_deref();
        let printed = simple.calls.last().and_then(|call| files::output(call, input));
        self.record_files(&mut simple, &redirections, printed.as_deref());
        let (calls, folder) = (simple.calls.clone(), simple.folder.clone());
        if !calls.is_empty() || !simple.reads.is_empty() || !simple.writes.is_empty() {
            self.script.commands.push(simple);
        }
        match last.target {
            Target::Nothing => {
                if let Some(call) = calls.first() {
                    self.builtin(call, execution);
                }
            }
            Target::Call(call) => self.script.unparsed.push(call.words().join(" ")),
            target => self.in_subshell(|interpreter| {
                interpreter.shell = ShellState {
                    folder,
                    within: interpreter.shell.within.iter().cloned().chain(calls).collect(),
                    errexit: last.errexit,
                    pipefail: last.pipefail,
                    may_have_failed: false,
                    may_have_left: false,
                    ..interpreter.shell.clone()
                };
                interpreter.run_target(target, input, execution);
            }),
        }
        self.piped = printed;
    }

    /// Fills in the files that `simple` read and wrote. `printed` is the command's output, when that is known.
    fn record_files(&self, simple: &mut SimpleCommand, redirections: &Redirections, printed: Option<&str>) {
        let added = || printed.map_or(AddedText::Unknown, |text| AddedText::Text(text.to_owned()));
        let from_shell = |path: &String| paths::join(&self.shell.folder, path);
        simple.reads.extend(redirections.input_files.iter().map(from_shell));
        for (path, mode) in &redirections.output_files {
            simple.writes.push(FileWrite { path: from_shell(path), added: added(), mode: mode.clone() });
        }
        if let Some(call) = simple.calls.last() {
            simple.reads.extend(files::reads(call).into_iter().map(|path| paths::join(&simple.folder, path)));
            let writes = files::writes(call, redirections.input.as_deref()).into_iter();
            simple
                .writes
                .extend(writes.map(|write| FileWrite { path: paths::join(&simple.folder, &write.path), ..write }));
        }
    }

    /// Walks the command line or the calls that a wrapper runs. `input` is the wrapper's standard input.
    fn run_target(&mut self, target: Target, input: Option<&str>, execution: Execution) {
        match target {
            Target::Line(line, dialect) => self.source(&line, dialect, execution),
            Target::Deferred(line) => self.source(&line, Dialect::Posix, execution.masked().conditional()),
            Target::Input => self.source(input.unwrap_or_default(), Dialect::Posix, execution),
            Target::Each(calls) => {
                for call in calls {
                    self.nested(|interpreter| {
                        interpreter.run(String::new(), Some(call), Redirections::default(), execution.masked());
                        true
                    });
                }
            }
            Target::Nothing | Target::Call(_) => {}
        }
    }

    /// Applies the effect that a builtin, such as `cd` or `set`, has on the shell, or walks the function of that name.
    fn builtin(&mut self, call: &ProgramCall, execution: Execution) {
        let arguments = call.arguments();
        let operand = arguments.iter().find(|word| !is_option(word)).map(String::as_str);
        let shell = &mut self.shell;
        match (call.program(), operand) {
            ("popd" | "Pop-Location", _) | ("cd", Some("-")) => {
                std::mem::swap(&mut shell.folder, &mut shell.previous_folder)
            }
            ("cd" | "pushd" | "Set-Location" | "Push-Location", _) => {
                let folder = enter(&shell.folder, operand.unwrap_or("~"), shell.within.iter());
                shell.previous_folder = std::mem::replace(&mut shell.folder, folder);
            }
            ("shift", _) => shell.variables.retain(|name, _| name != "@" && name.parse::<u32>().is_err()),
            ("set", _) => {
                for word in arguments {
                    shell.pipefail |= word == "pipefail";
                    if word == "errexit" || word.starts_with(['-', '+']) && word.contains('e') {
                        shell.errexit = !word.starts_with('+');
                    }
                }
            }
            ("exit" | "return", Some(status)) if is_failure(status) => shell.may_have_failed = true,
            ("exit" | "return" | "break" | "continue", _) => shell.may_have_left = true,
            ("export" | "local" | "declare" | "readonly", _) => {
                for word in arguments {
                    self.assign(word);
                }
            }
            ("read", _) => {
                for name in arguments {
                    self.assign(&format!("{name}={UNKNOWN_TEXT}"));
                }
            }
            (name, _) => {
                if let Some(body) = shell.functions.get(name).cloned() {
                    self.call_function(&body, arguments, execution);
                }
            }
        }
    }

    fn call_function(&mut self, body: &Node, arguments: &[String], execution: Execution) {
        self.in_subshell(|interpreter| {
            for (position, argument) in (1..).zip(arguments) {
                interpreter.assign(&format!("{position}={argument}"));
            }
            // `$@` is stored as one text and split at spaces later, so an argument with a space in it becomes unknown.
            let plain = |word: &String| {
                if word.contains(char::is_whitespace) { UNKNOWN_TEXT.to_string() } else { word.clone() }
            };
            interpreter.assign(&format!("@={}", arguments.iter().map(plain).collect::<Vec<_>>().join(" ")));
            interpreter.nested(|interpreter| {
                interpreter.node(body, execution);
                true
            });
        });
    }
}

/// The working folder after `cd to` in the folder `from`. If one of the `wrappers` is a container, an absolute path
/// says nothing about the project's files, so the folder is unknown.
fn enter<'c>(from: &str, to: &str, mut wrappers: impl Iterator<Item = &'c ProgramCall>) -> String {
    let is_container = |call: &ProgramCall| Program::named(call.name()).is_some_and(|program| program.is_container);
    if paths::is_absolute(to) && wrappers.any(is_container) {
        format!("/{UNKNOWN_TEXT}")
    } else {
        paths::join(from, to)
    }
}
