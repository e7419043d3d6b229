//! Gives an inquiry the files in which its statements may still stand.

use std::fs;
use std::path::{MAIN_SEPARATOR, Path};
use std::time::Instant;

use crate::discovery::instructions;
use crate::failure::Result;
use crate::runtime::Inquiry;
use crate::runtime::workspace::Workspace;
use crate::sys::decode;
use crate::sys::git::resolved;

/// A larger file is data or generated code.
const SIZE_LIMIT: u64 = 1 << 20;

/// The [`name`] of each instruction and memory file of this worktree. Other worktrees merely have other versions of them.
pub fn instruction_files(workspace: &Workspace) -> Vec<String> {
    let mut files = instructions::of_worktree(&workspace.environment, workspace);
    files.retain(|file| !file.is_own_rule());
    files.iter().map(|file| name(workspace, &file.path)).collect()
}

/// The one name of a file, whichever link leads to it: its path from the root, or its absolute path.
pub fn name(workspace: &Workspace, path: &Path) -> String {
    instructions::name(&resolved(path), workspace.root()).replace(MAIN_SEPARATOR, "/")
}

/// Reads `instruction_files`, and then the other files that git does not ignore, until the `deadline`.
pub fn search(
    inquiry: &mut Inquiry,
    workspace: &Workspace,
    instruction_files: &[String],
    deadline: Option<Instant>,
) -> Result<()> {
    let mut others = workspace.git().files(&["--cached", "--others"]).unwrap_or_default();
    others.retain(|name| !instruction_files.contains(name));
    for (names, holds_instructions) in [(instruction_files, true), (&others, false)] {
        for name in inquiry.choose_files(names)? {
            if deadline.is_some_and(|deadline| Instant::now() > deadline) {
                return Ok(());
            }
            if let Some(text) = read(&workspace.root().join(&name)) {
                inquiry.read(&name, &text, holds_instructions)?;
            }
        }
    }
    Ok(())
}

/// The text of a regular file. `None` if it is large, binary or unreadable.
pub fn read(path: &Path) -> Option<String> {
    path.symlink_metadata().ok().filter(|metadata| metadata.is_file() && metadata.len() <= SIZE_LIMIT)?;
    let bytes = fs::read(path).ok()?;
    if decode::is_binary(&bytes) { None } else { Some(decode::text(&bytes).into_owned()) }
}
