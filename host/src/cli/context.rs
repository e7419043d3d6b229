//! What every command is given, and what it returns.

use crate::failure::{Failure, Result};
use crate::render::output::Output;
use crate::runtime::workspace::Workspace;
use crate::sys::environment::{self, Environment};

pub struct Context {
    pub environment: Environment,
    pub output: Output,
}

impl Context {
    /// Opens the project that the current folder is in.
    pub fn workspace(&self) -> Result<Workspace> {
        Workspace::open(&self.environment, &environment::current_folder()?)
    }

    /// Like [`Self::workspace`], for a command whose answer would be wrong in a repository that git refuses.
    pub fn workspace_with_git(&self) -> Result<Workspace> {
        let workspace = self.workspace()?;
        match workspace.git().refusal() {
            Some(refusal) => Err(Failure::failed(refusal)),
            None => Ok(workspace),
        }
    }
}

/// The result of a command that ran to its end. A command that had to stop returns a `Failure` instead.
#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    /// Exit code 0.
    Done,
    /// Exit code 1: the command found a fault, or could do only part of its work.
    Found,
}

impl Outcome {
    pub fn found_if(found: bool) -> Self {
        if found { Self::Found } else { Self::Done }
    }
}
