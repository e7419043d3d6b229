//! The host's errors. A [`Problem`] describes what went wrong, and a [`Failure`] is a problem that stops the command.

use std::fmt::{self, Display};
use std::io;
use std::path::Path;

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::bindings::takeback::core::types::Error;
pub use crate::bindings::takeback::core::types::Problem;

pub type Result<T, E = Failure> = std::result::Result<T, E>;

#[derive(Debug)]
pub struct Failure {
    pub kind: Kind,
    pub problem: Box<Problem>,
}

/// Whose fault a failure is. This decides the exit code.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// The user has to change the arguments or the input. Exit code 2.
    Input,
    /// Anything else. Exit code 1.
    Failed,
}

impl Failure {
    pub fn input(problem: Problem) -> Self {
        Self { kind: Kind::Input, problem: problem.into() }
    }

    pub fn failed(problem: Problem) -> Self {
        Self { kind: Kind::Failed, problem: problem.into() }
    }

    /// Returns a function for `map_err` that turns an I/O error into "`path`: cannot `verb` it: the system's reason".
    pub fn io(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |error| Self::failed(Problem::new("io", format!("cannot {verb} it: {error}")).in_file(path.display()))
    }

    /// Like [`Self::io`], for a path that the user named. The failure counts as bad input, and has `help` as its hint.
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

    /// Whether the problem is that the component could not read or write one of its files, such as a ledger.
    pub fn is_store_failure(&self) -> bool {
        self.code == "store-failed"
    }
}

/// Writes `file:line: message`, without the help.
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

/// Serializes as `{code, message, file?, line?, help?}`.
impl Serialize for Problem {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("code", &self.code)?;
        map.serialize_entry("message", &self.message)?;
        if let Some(file) = &self.file {
            map.serialize_entry("file", file)?;
        }
        if let Some(line) = &self.line {
            map.serialize_entry("line", line)?;
        }
        if let Some(help) = &self.help {
            map.serialize_entry("help", help)?;
        }
        map.end()
    }
}
