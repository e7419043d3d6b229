//! Follows a call of a task through the tasks that it calls, down to the commands that do the work.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Runner, Task, TaskCall, TaskFile, Tasks};
use crate::activity::event::{CallResult, Dialect, Outcome};
use crate::activity::shell::{self, SimpleCommand};
use crate::base::paths;

/// The longest chain of tasks that is followed.
const DEPTH_LIMIT: usize = 32;

/// One command that a task runs.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Step {
    /// The folder that it runs in, relative to the project's root.
    pub folder: String,
    /// The command as it is written, with any wrapper such as `uv run`.
    pub words: Vec<String>,
    /// The index in `words` of the program that does the work.
    pub program: usize,
    /// Whether the command is known to run when the task succeeds.
    pub always_runs: bool,
    /// Whether the command is known to succeed when the task does.
    pub must_succeed: bool,
    /// Whether the command only calls further tasks, whose steps follow it.
    pub calls_tasks: bool,
}

impl Step {
    /// Describes a command that ran in `folder`. Returns `None` if it calls no program.
    pub fn of(command: &SimpleCommand, folder: String) -> Option<Self> {
        let (words, innermost) = (command.calls.first()?.words(), command.calls.last()?.words());
        let words = if words.ends_with(innermost) { words } else { innermost };
        Some(Self {
            always_runs: command.ran,
            must_succeed: command.outcome == Outcome::Ok,
            program: words.len() - innermost.len(),
            ..Self::new(words.to_vec(), folder)
        })
    }

    pub fn new(words: Vec<String>, folder: String) -> Self {
        Self { folder, words, program: 0, always_runs: true, must_succeed: true, calls_tasks: false }
    }

    /// The program that does the work, and its arguments.
    pub fn call(&self) -> &[String] {
        &self.words[self.program..]
    }

    pub fn program_name(&self) -> &str {
        self.call().first().map_or("", |program| shell::program_name(program))
    }

    /// Whether the command does a part of the task's work, rather than prepare for it or call other tasks.
    pub fn is_work(&self) -> bool {
        let name = self.program_name();
        !self.calls_tasks && !shell::is_plumbing(name) && !matches!(name, "[" | "test" | "mkdir" | "command" | "which")
    }
}

/// A folder, and the words of a command that runs in it.
type Call = (String, Vec<String>);

/// Expands calls of a project's tasks, and remembers the results.
pub struct Expander {
    pub tasks: Tasks,
    known: RefCell<FxHashMap<Call, Rc<[Step]>>>,
}

impl Expander {
    pub fn new(tasks: Tasks) -> Self {
        Self { tasks, known: RefCell::default() }
    }

    /// The steps that `command` leads to, in order. There are none if it calls no known task.
    pub fn expand(&self, command: &Step) -> Rc<[Step]> {
        if TaskCall::runner_named(command.program_name()).is_none() {
            return Rc::default();
        }
        let expand = || {
            let mut walk = Walk { tasks: &self.tasks, entered: Vec::new(), steps: Vec::new() };
            walk.follow(&Step::new(command.call().to_vec(), command.folder.clone()), 0);
            walk.steps.into()
        };
        self.known.borrow_mut().entry((command.folder.clone(), command.call().to_vec())).or_insert_with(expand).clone()
    }
}

/// The state of one expansion.
struct Walk<'t> {
    tasks: &'t Tasks,
    /// The tasks that were entered. Each is entered once, so a circle of tasks ends.
    entered: Vec<&'t Task>,
    steps: Vec<Step>,
}

impl<'t> Walk<'t> {
    /// Adds the steps of each task that `caller` names. Returns false if `caller` is no call of tasks.
    fn follow(&mut self, caller: &Step, depth: usize) -> bool {
        let Some(call) = TaskCall::parse(caller.call()).filter(|_| depth < DEPTH_LIMIT) else { return false };
        let folder = paths::normalize(&paths::join(&caller.folder, call.folder.unwrap_or(".")));
        // A prerequisite in a Makefile may be a file that no rule makes.
        let mut is_call = call.runner == Runner::Make && call.names.iter().all(|name| name.contains(['.', '/']));
        for name in &call.names {
            for (file, task) in self.find(&call, &folder, name) {
                is_call = true;
                if !self.entered.iter().any(|&entered| std::ptr::eq(entered, task)) {
                    self.entered.push(task);
                    self.enter(file, task, &call.arguments, caller, depth);
                }
            }
        }
        is_call
    }

    fn enter(&mut self, file: &TaskFile, task: &Task, arguments: &[&str], caller: &Step, depth: usize) {
        let succeeded = CallResult { outcome: Outcome::Ok, ..CallResult::default() };
        let arguments = shlex::try_join(arguments.iter().copied()).unwrap_or_default();
        let main_line = task.lines.iter().rposition(|line| !line.starts_with("npm run post"));
        for (index, line) in task.lines.iter().enumerate() {
            let line = format!("{} {}", line.trim_end(), if Some(index) == main_line { &arguments } else { "" });
            let script = shell::parse(&line, Dialect::Posix, &succeeded);
            for command in &script.commands {
                let folder = paths::normalize(&paths::join(&file.folder, &command.folder));
                let Some(mut step) = Step::of(command, folder) else { continue };
                step.always_runs &= caller.always_runs;
                step.must_succeed &= caller.must_succeed;
                let position = self.steps.len();
                self.steps.push(step.clone());
                self.steps[position].calls_tasks = self.follow(&step, depth + 1);
            }
            // Nothing but the same task is known to do what an unparsed part does.
            self.steps.extend(script.unparsed.into_iter().map(|part| Step::new(vec![part], file.folder.clone())));
        }
    }

    /// The tasks that `name` stands for in a call from `folder`. A `*` in the name stands for any text.
    fn find(&self, call: &TaskCall, folder: &str, name: &str) -> Vec<(&'t TaskFile, &'t Task)> {
        let mut files: Vec<_> = self.tasks.files_of(call.runner).collect();
        if call.packages.is_empty() {
            // make looks in its own folder only, and the other runners look in the folders above it too.
            let is_above = |file: &TaskFile| file.folder.is_empty() || paths::below(folder, &file.folder).is_some();
            files.retain(|file| file.folder == folder || call.runner != Runner::Make && is_above(file));
            files.sort_by_key(|file| std::cmp::Reverse(file.folder.len()));
            if let Some(nearest) = files.first().copied().filter(|_| call.runner == Runner::Package) {
                files.retain(|file| file.folder == nearest.folder);
            }
        } else {
            files.retain(|file| call.packages.iter().any(|selector| is_selected(file, selector)));
        }
        let mut found: Vec<(&TaskFile, &Task)> = Vec::new();
        for file in files {
            for task in file.definitions.tasks.iter().filter(|task| task.is_named(name) || fits(name, &task.name)) {
                let is_hidden = found.iter().any(|(other_file, other)| {
                    other.name == task.name && (call.packages.is_empty() || other_file.folder == file.folder)
                });
                if !is_hidden {
                    found.push((file, task));
                }
            }
        }
        found
    }
}

/// Whether a selector such as `@app/web`, `web`, `./packages/*` or `*` picks the package of a workspace.
fn is_selected(file: &TaskFile, selector: &str) -> bool {
    let selector = selector.trim_start_matches("./").trim_end_matches("...").trim_end_matches('/');
    let name = file.definitions.package.as_deref().unwrap_or_default();
    !file.folder.is_empty() && [name, paths::file_name(name), &file.folder].iter().any(|text| fits(selector, text))
}

/// Whether `text` fits a name that may hold one `*`.
fn fits(name: &str, text: &str) -> bool {
    match name.split_once('*') {
        Some((start, end)) => text.strip_prefix(start).is_some_and(|rest| rest.ends_with(end.trim_start_matches('*'))),
        None => name == text,
    }
}
