//! Decides which checkouts' ledgers an agent hears.
//!
//! An agent belongs to the project that it started in, even if it later works in another folder.

use std::path::Path;

use takeback_adapters::{Call, Moment};

use super::idle::GitState;
use crate::discovery::checkouts::other_checkout;
use crate::failure::Result;
use crate::runtime::Instance;
use crate::runtime::wit::checkouts::SessionPlace;
use crate::runtime::wit::sessions::{Agent, Recollection};
use crate::runtime::wit::types::Project;
use crate::sys::git::{Git, resolved};
use crate::sys::{environment, git};

/// Where an agent belongs.
pub struct Checkouts {
    /// The project that the agent's mark records, with any newly found remotes.
    pub project: Project,
    /// The checkout whose ledger is read. It is the one that the agent started in, or a replacement if that is gone.
    pub own: Project,
    /// The folder that the session was launched in.
    pub folder: Option<String>,
    /// The state of git's config file, taken before the remotes were read. Set only at a prompt.
    pub git_config: Option<GitState>,
}

impl Checkouts {
    /// Places the agent by its mark, `recalled`. An agent without a mark belongs to the project of its working folder.
    pub fn find(instance: &mut Instance, call: &Call, recalled: Option<Recollection>) -> Result<Self> {
        let git_config_of =
            |checkout: &Project| if call.moment == Moment::Prompt { Some(GitState::of(checkout)) } else { None };
        let Some(mark) = recalled else {
            let project = match &call.cwd {
                Some(cwd) => instance.find_project(cwd)?,
                None => instance.find_project(&environment::current_folder()?)?,
            };
            return Ok(Self { git_config: git_config_of(&project), own: project.clone(), project, folder: None });
        };
        let mut git_config = git_config_of(&mark.project);
        let reread_remotes = matches!(call.moment, Moment::Prompt | Moment::Resume);
        // This is the usual case after a tool's result. The component would return the mark's project unchanged.
        if !reread_remotes && Path::new(&mark.project.root).is_dir() {
            return Ok(Self { own: mark.project.clone(), project: mark.project, folder: mark.folder, git_config });
        }
        let SessionPlace { project, checkout } = instance.locate_session(&mark, call.cwd.as_deref(), reread_remotes)?;
        if checkout.root != project.root {
            git_config = git_config_of(&checkout);
        }
        Ok(Self { project, own: checkout, folder: mark.folder, git_config })
    }
}

pub fn agent_of(call: &Call) -> Agent {
    Agent { session: call.session.clone(), subagent: call.subagent.clone() }
}

/// The worktree that the agent has moved into, if it is another worktree of the repository of `own`.
pub fn entered_worktree(own: &Project, cwd: Option<&Path>) -> Option<Project> {
    let root = other_checkout(own.root.as_ref(), cwd)?;
    if is_worktree_of(own, &root) { Some(Project { root: root.display().to_string(), ..own.clone() }) } else { None }
}

/// Like [`entered_worktree`], and also a submodule, at any depth, of any worktree of that repository.
pub fn entered_checkout(instance: &mut Instance, own: &Project, cwd: Option<&Path>) -> Result<Option<Project>> {
    if let Some(worktree) = entered_worktree(own, cwd) {
        return Ok(Some(worktree));
    }
    let Some(root) = other_checkout(own.root.as_ref(), cwd) else { return Ok(None) };
    let is_submodule = Git(&root).superprojects().any(|above| is_worktree_of(own, &above));
    if is_submodule { instance.find_project(&root).map(Some) } else { Ok(None) }
}

fn is_worktree_of(own: &Project, root: &Path) -> bool {
    git::common_dir(root).zip(own.git_dir.as_ref()).is_some_and(|(common, own)| resolved(&common) == Path::new(own))
}
