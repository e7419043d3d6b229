//! Decides which checkouts' ledgers an agent hears.
//!
//! An agent belongs to the project that it started in, even if it later works in another folder.

use std::path::Path;

use takeback_adapters::{Call, Moment};

use super::idle::GitSettings;
use crate::discovery::checkouts::other_checkout;
use crate::failure::Result;
use crate::runtime::Instance;
use crate::runtime::wit::checkouts::SessionPlace;
use crate::runtime::wit::sessions::Recollection;
use crate::runtime::wit::types::Project;
use crate::sys::git::resolved;
use crate::sys::{environment, git};

pub struct Checkouts {
    /// The project that the agent's mark records, with any newly found remotes.
    pub project: Project,
    /// The checkout whose ledger is read: the project's own, or a replacement if that one is gone.
    pub home: Project,
    /// The folder that the session was launched in.
    pub folder: Option<String>,
    /// The state of git's config file, taken before the remotes were read. Set only at a prompt.
    pub settings: Option<GitSettings>,
}

impl Checkouts {
    pub fn find(instance: &mut Instance, call: &Call, recalled: Option<Recollection>) -> Result<Self> {
        let settings_of = |checkout: &Project| (call.moment == Moment::Prompt).then(|| GitSettings::of(checkout));
        let Some(mark) = recalled else {
            let project = instance.find_project(&call.cwd.clone().map_or_else(environment::current_folder, Ok)?)?;
            return Ok(Self { settings: settings_of(&project), home: project.clone(), project, folder: None });
        };
        let mut settings = settings_of(&mark.project);
        let reread_remotes = matches!(call.moment, Moment::Prompt | Moment::Resume);
        // This is the usual case after a tool's result. The component would return the mark's project unchanged.
        if !reread_remotes && Path::new(&mark.project.root).is_dir() {
            return Ok(Self { home: mark.project.clone(), project: mark.project, folder: mark.folder, settings });
        }
        let SessionPlace { project, checkout } = instance.locate_session(&mark, call.cwd.as_deref(), reread_remotes)?;
        if checkout.root != project.root {
            settings = settings_of(&checkout);
        }
        Ok(Self { project, home: checkout, folder: mark.folder, settings })
    }
}

/// The worktree that the agent has moved into, if it is another worktree of the repository of `home`.
pub fn entered_worktree(home: &Project, cwd: Option<&Path>) -> Option<Project> {
    let root = other_checkout(home.root.as_ref(), cwd)?;
    let is_linked = resolved(&git::common_dir(&root)?) == Path::new(home.git_dir.as_ref()?);
    is_linked.then(|| Project { root: root.display().to_string(), ..home.clone() })
}
