//! Exchanges a project's rows with other machines, through a ref on a git remote.

pub mod background;
mod exchange;
mod remote;

use exchange::Exchanged;
pub use remote::Settings;
use remote::{NOT_A_LEDGER, Remote};

use crate::failure::{Failure, Problem, Result};
use crate::runtime::wit::sync::Attempt;
use crate::runtime::workspace::Workspace;

pub struct Request<'a> {
    /// A remote's name or address. The default is automatic mode's remote, or else `origin`.
    pub remote: Option<&'a str>,
    /// The ref that holds the rows, if it is not the default.
    pub reference: Option<&'a str>,
    pub turn_automatic_on: bool,
    pub settings: Settings,
}

pub struct Synced {
    /// The remote's name, or its address without any login.
    pub remote: String,
    pub reference: String,
    pub is_automatic: bool,
    pub exchanged: Exchanged,
}

/// Whether a project syncs automatically, and how its last sync went.
pub struct State {
    pub is_automatic: bool,
    pub last: Option<Attempt>,
}

/// Syncs once. A background sync of a project that is not in automatic mode does nothing, and returns `None`.
pub fn run(workspace: &Workspace, request: &Request) -> Result<Option<Synced>> {
    let project = &workspace.project;
    if project.git_dir.is_none() {
        let problem = Problem::new("no-repository", "this folder is in no git repository");
        return Err(Failure::input(problem.help("run `takeback sync` in a clone of the project")));
    }
    let link = workspace.instance()?.automatic_sync(project)?;
    if request.settings.background && link.is_none() {
        return Ok(None);
    }
    let wanted = request.remote.or(link.as_ref().map(|link| link.remote.as_str()));
    let reference = request.reference.or_else(|| link.as_ref()?.ref_.as_deref());
    let remote = Remote::find(workspace.git(), wanted, reference, request.settings)?;
    if request.turn_automatic_on && !project.remotes.contains(&remote.url) {
        let problem = Problem::new("no-remote", "automatic mode needs one of the repository's remotes");
        return Err(Failure::input(problem.help("add the address with `git remote add`")));
    }

    let mut result = exchange::run(workspace, &remote);
    // Automatic mode is turned on even if this sync failed: the remote may come back, and a CI job's set-up step runs
    // only once. The exception is a ref that holds something else, where no later sync can succeed.
    let is_wrong_ref = result.as_ref().is_err_and(|failure| failure.problem.code == NOT_A_LEDGER);
    if request.turn_automatic_on && !is_wrong_ref {
        workspace.instance()?.set_automatic_sync(project, Some(&remote.url), reference)?;
        if let Err(failure) = &mut result {
            let help =
                "no row is lost, and automatic sync is on and will try again; `takeback sync --no-auto` turns it off";
            failure.problem.help = Some(help.to_owned());
        }
    }
    let is_automatic = request.turn_automatic_on || link.is_some();
    Ok(Some(Synced { remote: remote.label(), reference: remote.reference, is_automatic, exchanged: result? }))
}

pub fn turn_automatic_off(workspace: &Workspace) -> Result<()> {
    workspace.instance()?.set_automatic_sync(&workspace.project, None, None)
}

impl State {
    pub fn of(workspace: &Workspace) -> Result<Self> {
        let mut instance = workspace.instance()?;
        let last = instance.last_sync_attempt(&workspace.project)?;
        Ok(Self { is_automatic: instance.automatic_sync(&workspace.project)?.is_some(), last })
    }
}
