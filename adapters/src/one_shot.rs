//! How to ask a client's model one question, with no tools, no hooks and no saved session.
//!
//! The caller runs the client in an empty folder, with the question on standard input.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub struct OneShot {
    /// The client's program on `PATH`.
    pub program: &'static str,
    /// Whether `invocation` needs to know what `PROGRAM --version` prints.
    pub needs_version: bool,
    pub invocation: fn(&Circumstances<'_>) -> Invocation,
    /// The model's answer in what the client printed, or else the client's reason for having none.
    pub answer: fn(&Printed) -> Result<String, String>,
}

/// What an [`Invocation`] may depend on.
pub struct Circumstances<'a> {
    /// The folder of the user's settings for this client.
    pub own_folder: &'a Path,
    /// A private, empty folder that is deleted afterwards.
    pub scratch: &'a Path,
    /// Empty unless the client `needs_version`.
    pub version: &'a str,
}

#[derive(Default)]
pub struct Invocation {
    pub arguments: Vec<String>,
    /// Environment variables to set, on top of the user's.
    pub variables: Vec<(&'static str, OsString)>,
    /// Files to write beforehand, each with its text.
    pub files: Vec<(PathBuf, String)>,
}

impl Invocation {
    /// `arguments` are separated by spaces.
    pub(crate) fn new(arguments: &str) -> Self {
        Self { arguments: arguments.split_whitespace().map(str::to_owned).collect(), ..Self::default() }
    }

    pub(crate) fn with_variable(mut self, name: &'static str, value: impl Into<OsString>) -> Self {
        self.variables.push((name, value.into()));
        self
    }
}

/// What a client printed, and how it ended.
pub struct Printed {
    pub succeeded: bool,
    pub stdout: String,
    pub stderr: String,
}

impl Printed {
    /// For a client that prints the bare answer, and says on standard error why it failed.
    pub(crate) fn bare_answer(&self) -> Result<String, String> {
        if self.succeeded { Ok(self.stdout.clone()) } else { Err(self.last_words()) }
    }

    /// The last paragraph of standard error, on one line.
    pub(crate) fn last_words(&self) -> String {
        let paragraph = self.stderr.trim().rsplit("\n\n").next().unwrap_or_default();
        paragraph.split_whitespace().collect::<Vec<_>>().join(" ")
    }
}
