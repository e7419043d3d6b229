//! At a prompt, has the session told of changes to its instruction files on the default branch.

use super::idle::GitState;
use crate::discovery::default_branch::DefaultBranch;
use crate::failure::Result;
use crate::runtime::Instance;
use crate::runtime::wit::sessions::Caller;
use crate::runtime::wit::types::Project;
use crate::sys::git::Git;

/// Queues the notices, and adds the branch's refs to `git_state` so that a prompt stays idle only until the branch moves.
pub fn report_changes(instance: &mut Instance, caller: &Caller, own: &Project, git_state: &mut GitState) -> Result<()> {
    let (Some(loaded), Some(git_dir)) = (&caller.surroundings, &own.git_dir) else { return Ok(()) };
    // A session that gains its first instruction file leaves the idle path for that reason.
    if loaded.files.is_empty() {
        return Ok(());
    }
    let git = Git(own.root.as_ref());
    let branch = DefaultBranch::find(git);
    for name in DefaultBranch::ref_files(branch.as_ref()) {
        git_state.watch(&format!("{git_dir}/{name}"));
    }
    let Some(branch) = branch else { return Ok(()) };
    let changes = branch.changes(git, &loaded.files);
    if changes.is_empty() { Ok(()) } else { instance.report_branch_changes(caller, branch.name(), &changes) }
}
