//! Finds whether an agent's edit dropped a statement that others may still rely on, and queues a question if so.

use std::path::Path;
use std::time::Instant;

use takeback_adapters::{InstructionEdit, Surface};

use super::copies;
use crate::discovery::instructions::{self, without_own_rule};
use crate::failure::Result;
use crate::runtime::Inquiry;
use crate::runtime::wit::guards::ToolCall;
use crate::runtime::wit::sessions::Caller;
use crate::runtime::wit::suggestions::EditedFile;
use crate::runtime::workspace::Workspace;

/// Returns whether the agent is now owed a notice. `folder` is the one that it works in. The search for copies stops at
/// the `deadline`, and the question is then about those that were found.
pub fn ask(
    workspace: &Workspace,
    caller: &Caller,
    folder: &Path,
    edit: InstructionEdit,
    deadline: Instant,
) -> Result<bool> {
    let InstructionEdit { tool, paths, original } = edit;
    let instruction_files = copies::instruction_files(workspace);
    let mut files = Vec::new();
    for spelling in paths {
        let path = copies::name(workspace, &folder.join(&spelling));
        if instruction_files.contains(&path)
            && let Some(text) = copies::read(&workspace.root().join(&path))
        {
            let committed = || workspace.git().output(&["cat-file", "blob", &format!("HEAD:{path}")]);
            files.push(EditedFile {
                spelling,
                text: without_own_rule(&text),
                committed: if original.is_some() { None } else { committed().as_deref().map(without_own_rule) },
                original: original.as_deref().map(without_own_rule),
                readers: memory_readers(workspace, &path),
                path,
            });
        }
    }
    let call = ToolCall { id: tool.id, name: tool.name, input: tool.input, folder: Some(folder.display().to_string()) };
    let mut inquiry = Inquiry::open(workspace.instance()?, &workspace.project)?;
    inquiry.add_edit(&caller.agent, &call, &files)?;
    if inquiry.is_empty()? {
        return Ok(false);
    }
    copies::search(&mut inquiry, workspace, &instruction_files, Some(deadline))?;
    inquiry.ask(caller)
}

/// The clients that load the file with this name as a memory, at the start of each session.
fn memory_readers(workspace: &Workspace, name: &str) -> Vec<String> {
    let loads = |&surface: &Surface| {
        let loaded = instructions::loaded(&workspace.environment, &workspace.project, surface, workspace.root());
        loaded.iter().any(|file| file.is_memory && copies::name(workspace, &file.path) == name)
    };
    Surface::ALL.into_iter().filter(loads).map(|surface| surface.name().to_owned()).collect()
}
