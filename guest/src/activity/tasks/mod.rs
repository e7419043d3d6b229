//! A project's tasks: the scripts of `package.json`, make's targets, just's recipes, the tasks of mise and of a
//! Taskfile, and cargo's aliases.
//!
//! - [`Tasks::read`] takes the paths and texts of files. It ignores every file that [`Runner::of_file`] does not know.
//! - A [`Task`] is a name and the command lines that it runs.
//! - [`TaskCall::parse`] says which tasks a command such as `mise run lint` asks for.
//! - An [`Expander`] follows such a command to the [`Step`]s that it runs. A [`TaskTimeline`] has one for any time.
//!
//! Nothing is executed. A value that only the runner could compute becomes an unknown shell variable.

mod call;
mod cargo;
mod expansion;
mod just;
mod make;
mod mise;
mod package;
mod taskfile;
mod template;
#[cfg(test)]
mod tests;
mod timeline;

use std::rc::Rc;

pub use call::TaskCall;
pub use expansion::{Expander, Step};
pub use timeline::TaskTimeline;

use crate::base::paths;
use crate::base::problem::Problem;

/// Globs that match the files which [`Runner::of_file`] knows, as they are usually spelled.
pub fn file_globs() -> Vec<String> {
    #[rustfmt::skip]
    const NAMES: &[&str] = &[
        "package.json", "Makefile", "makefile", "GNUmakefile", "justfile", "Justfile", ".justfile", "Taskfile.yml",
        "Taskfile.yaml", "taskfile.yml", "taskfile.yaml", "Taskfile.dist.yml", "Taskfile.dist.yaml", "mise.toml",
        ".mise.toml", "mise.local.toml", "mise/config.toml", ".mise/config.toml", ".cargo/config.toml", ".cargo/config",
    ];
    let scripts = mise::SCRIPT_FOLDERS.map(|folder| format!("**/{folder}/**"));
    NAMES.iter().map(|name| format!("**/{name}")).chain(scripts).collect()
}

/// A program that runs tasks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runner {
    /// npm, pnpm, yarn or bun.
    Package,
    Make,
    Just,
    Mise,
    Taskfile,
    Cargo,
}

impl Runner {
    pub const ALL: [Self; 6] = [Self::Package, Self::Make, Self::Just, Self::Mise, Self::Taskfile, Self::Cargo];

    pub fn programs(self) -> &'static [&'static str] {
        match self {
            Self::Package => &["npm", "pnpm", "yarn", "bun"],
            Self::Make => &["make", "gmake"],
            Self::Just => &["just"],
            Self::Mise => &["mise"],
            Self::Taskfile => &["task", "go-task"],
            Self::Cargo => &["cargo"],
        }
    }

    /// The runner that reads the file at `path`, and the folder in which the file's tasks run.
    pub fn of_file(path: &str) -> Option<(Self, &str)> {
        if let Some((folder, _)) = mise::split_script_path(path) {
            return Some((Self::Mise, folder));
        }
        let name = paths::file_name(path);
        let folder = path[..path.len() - name.len()].trim_end_matches('/');
        let above = |ending: &str| paths::strip_last_parts(folder, ending);
        Some(match name.to_lowercase().as_str() {
            "package.json" => (Self::Package, folder),
            "makefile" | "gnumakefile" => (Self::Make, folder),
            "justfile" | ".justfile" => (Self::Just, folder),
            "taskfile.yml" | "taskfile.yaml" | "taskfile.dist.yml" | "taskfile.dist.yaml" => (Self::Taskfile, folder),
            "mise.toml" | ".mise.toml" | "mise.local.toml" => (Self::Mise, above(".config").unwrap_or(folder)),
            "config" | "config.toml" if above(".cargo").is_some() => (Self::Cargo, above(".cargo")?),
            "config.toml" => (Self::Mise, [".config/mise", ".mise", "mise"].into_iter().find_map(above)?),
            _ => return None,
        })
    }
}

/// One task.
#[derive(Clone, Debug, PartialEq)]
pub struct Task {
    pub name: String,
    /// Other names for the task. The empty name stands for a call that names no task, such as a bare `make`.
    pub aliases: Vec<String>,
    /// The POSIX command lines that the task runs, in order. A task that it depends on is a line too: `make build`.
    pub lines: Vec<String>,
}

impl Task {
    fn new(name: &str, lines: Vec<String>) -> Self {
        Self { name: name.to_owned(), aliases: Vec::new(), lines }
    }

    pub fn is_named(&self, name: &str) -> bool {
        self.name == name || self.aliases.iter().any(|alias| alias == name)
    }
}

/// The tasks that one file defines.
#[derive(Clone, Debug)]
pub struct TaskFile {
    pub path: String,
    pub runner: Runner,
    /// The folder in which the tasks run, relative to the project's root. It is empty for the root.
    pub folder: String,
    pub definitions: Definitions,
    /// Says why the file could not be parsed.
    pub problem: Option<Problem>,
}

/// What a parser finds in a file.
#[derive(Clone, Debug, Default)]
pub struct Definitions {
    pub tasks: Vec<Task>,
    /// Whether there may be more tasks, because the file includes others, has pattern rules or could not be parsed.
    pub is_partial: bool,
    /// The name that a `package.json` gives its package.
    pub package: Option<String>,
}

impl TaskFile {
    /// Returns `None` if no runner reads a file at `path`, which is relative to the project's root.
    pub fn read(path: &str, text: &str) -> Option<Self> {
        let (runner, folder) = Runner::of_file(path)?;
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let parsed = match runner {
            Runner::Package => package::parse(&text),
            Runner::Make => Ok(make::parse(&text)),
            Runner::Just => Ok(just::parse(&text)),
            Runner::Mise => mise::parse(path, &text),
            Runner::Taskfile => taskfile::parse(&text),
            Runner::Cargo => cargo::parse(&text),
        };
        let (definitions, problem) = match parsed {
            Ok(definitions) => (definitions, None),
            Err(cause) => {
                let problem = Problem::new("bad-task-file", format!("its tasks cannot be read: {cause}"));
                (Definitions { is_partial: true, ..Definitions::default() }, Some(problem.in_file(path)))
            }
        };
        Some(Self { path: path.to_owned(), runner, folder: folder.to_owned(), definitions, problem })
    }

    pub fn task(&self, name: &str) -> Option<&Task> {
        self.definitions.tasks.iter().find(|task| task.is_named(name))
    }
}

/// The tasks of a project at one moment.
#[derive(Clone, Debug, Default)]
pub struct Tasks {
    pub files: Vec<Rc<TaskFile>>,
}

impl Tasks {
    /// Reads pairs of a path, relative to the project's root, and a text.
    pub fn read<'f>(files: impl IntoIterator<Item = (&'f str, &'f str)>) -> Self {
        Self {
            files: files.into_iter().filter_map(|(path, text)| TaskFile::read(path, text)).map(Into::into).collect(),
        }
    }

    pub fn files_of(&self, runner: Runner) -> impl Iterator<Item = &TaskFile> {
        self.files.iter().map(|file| &**file).filter(move |file| file.runner == runner)
    }

    /// Whether any folder of the project has this task.
    pub fn has(&self, runner: Runner, name: &str) -> bool {
        self.files_of(runner).any(|file| file.task(name).is_some())
    }

    /// Whether the project uses this runner and all of its tasks are known, so that any other name is a mistake.
    pub fn knows_all(&self, runner: Runner) -> bool {
        self.files_of(runner).next().is_some() && self.files_of(runner).all(|file| !file.definitions.is_partial)
    }
}
