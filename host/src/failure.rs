//! Why a command stopped.

use std::fmt::{self, Display};
use std::io;
use std::path::Path;

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::runtime::wit::types::Error;
pub use crate::runtime::wit::types::Problem;

pub type Result<T, E = Failure> = std::result::Result<T, E>;

#[derive(Debug)]
pub struct Failure {
    pub kind: Kind,
    pub problem: Box<Problem>,
}

/// Picks the exit code.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// The usage or the input has to change: 2.
    Input,
    /// Something else went wrong: 1.
    Failed,
}

impl Failure {
    pub fn input(problem: Problem) -> Self {
        Self { kind: Kind::Input, problem: problem.into() }
    }

    pub fn failed(problem: Problem) -> Self {
        Self { kind: Kind::Failed, problem: problem.into() }
    }

    /// For `map_err`: "cannot `verb` the file", with the system's reason.
    pub fn io(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |error| Self::failed(Problem::new("io", format!("cannot {verb} it: {error}")).in_file(path.display()))
    }

    /// The same for a path that the user named, which is bad input.
    pub fn unreadable(verb: &str, path: &Path, help: &str) -> impl FnOnce(io::Error) -> Self {
        move |error| {
            let problem = Problem::new("unreadable", format!("cannot {verb} it: {error}"));
            Self::input(problem.in_file(path.display()).help(help))
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::InvalidInput(problem) => Self::input(problem),
            Error::StoreFailed(problem) | Error::Other(problem) => Self::failed(problem),
        }
    }
}

impl Problem {
    pub fn new(code: &str, message: impl Into<String>) -> Self {
        Self { code: code.to_owned(), message: message.into(), help: None, file: None, line: None }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub fn in_file(self, file: impl Display) -> Self {
        Self { file: Some(file.to_string()), ..self }
    }

    /// Whether a file of a tier could not be read or written.
    pub fn is_store_failure(&self) -> bool {
        self.code == "store-failed"
    }
}

/// `file:line: message`, without the help.
impl Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{file}:{line}: ")?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, Some(line)) => write!(f, "line {line}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.message)
    }
}

/// `{code, message, file?, line?, help?}`.
impl Serialize for Problem {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("code", &self.code)?;
        map.serialize_entry("message", &self.message)?;
        self.file.iter().try_for_each(|file| map.serialize_entry("file", file))?;
        self.line.iter().try_for_each(|line| map.serialize_entry("line", line))?;
        self.help.iter().try_for_each(|help| map.serialize_entry("help", help))?;
        map.end()
    }
}
