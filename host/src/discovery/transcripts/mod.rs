//! Finds transcripts and streams their text. The component, not this module, parses that text.

mod ancestry;
mod arguments;
mod compression;
mod discover;
mod head;
mod layout;
mod opencode;
mod saved_outputs;
mod search;
mod session;
mod source;

use std::path::PathBuf;

pub use session::Found;
pub use source::Source;

use crate::failure::Result;
use crate::runtime::workspace::Workspace;
use crate::sys::environment::{Environment, current_folder};
use crate::sys::parallel;

/// Finds the transcripts in the named files, folders and databases. If none is named, finds this project's transcripts,
/// oldest first.
pub fn find(arguments: &[PathBuf], environment: &Environment, workspace: &Workspace) -> Result<Found> {
    if arguments.is_empty() { discover::all(environment, workspace) } else { arguments::expand(arguments) }
}

/// Like [`find`], but also opens the current folder's project. Named transcripts are listed while the project opens.
pub fn find_with_workspace(arguments: &[PathBuf], environment: &Environment) -> Result<(Found, Workspace)> {
    let open = || Workspace::open(environment, &current_folder()?);
    if arguments.is_empty() {
        let workspace = open()?;
        return Ok((discover::all(environment, &workspace)?, workspace));
    }
    let (found, workspace) = parallel::both(|| arguments::expand(arguments), open);
    Ok((found?, workspace?))
}
