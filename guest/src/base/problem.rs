//! Builds [`Problem`]s, and the errors that carry them.

pub use crate::base::wit::types::{Error, Problem};

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Problem {
    pub fn new(code: &str, message: impl Into<String>) -> Self {
        Self { code: code.to_owned(), message: message.into(), help: None, file: None, line: None }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub fn in_file(self, file: impl Into<String>) -> Self {
        Self { file: Some(file.into()), ..self }
    }

    pub fn at_line(self, line: u32) -> Self {
        Self { line: Some(line), ..self }
    }

    /// Wraps this problem in the error that tells the caller to correct its input.
    pub fn invalid(self) -> Error {
        Error::InvalidInput(self)
    }
}

impl Error {
    pub fn into_problem(self) -> Problem {
        let (Self::InvalidInput(problem) | Self::StoreFailed(problem) | Self::Other(problem)) = self;
        problem
    }
}
