//! Finds out what each of a project's agents started with, and what it has not been sent since.

use std::path::Path;

use jiff::{SignedDuration, Timestamp};

use super::sync;
use super::uptake::{Uptake, UptakeFinder};
use crate::discovery::commit_reach::CommitReach;
use crate::discovery::loaded_files;
use crate::failure::{Problem, Result};
use crate::runtime::wit::sessions::Presence;
use crate::runtime::wit::{LoadedFiles, Undelivered};
use crate::runtime::workspace::Workspace;
use crate::sys::environment::Environment;

const RECENT: SignedDuration = SignedDuration::from_hours(24);

pub struct Status {
    /// The agents, oldest first.
    pub agents: Vec<AgentStatus>,
    /// The commit that the user asked about, if any.
    pub fix: Option<CommitReach>,
    pub sync: sync::State,
    /// What could not be read in the agents' ledgers and transcripts, without repeats.
    pub problems: Vec<Problem>,
}

pub struct AgentStatus {
    pub presence: Presence,
    pub undelivered: Undelivered,
    pub uptake: Uptake,
    pub fix: Option<FixState>,
}

/// Whether one agent has the commit that the user asked about. A field is `None` when git cannot tell.
pub struct FixState {
    /// Whether the agent's checkout contains the commit now.
    pub in_checkout: Option<bool>,
    /// Whether the checkout contained the commit when the session started.
    pub in_effect: Option<bool>,
}

/// Covers the agents that were active in the last day or, with `all`, every agent that is known.
pub fn run(environment: &Environment, workspace: &Workspace, all: bool, fix_revision: Option<&str>) -> Result<Status> {
    let mut fix = fix_revision.map(|revision| CommitReach::find(workspace.git(), revision)).transpose()?;
    let since = if all { Timestamp::UNIX_EPOCH } else { Timestamp::now() - RECENT };
    let mut instance = workspace.instance()?;
    let (mut agents, mut problems) = (Vec::new(), Vec::new());
    let mut uptakes = UptakeFinder::new(workspace);
    for presence in instance.list_agents(&workspace.project, since.as_millisecond())? {
        // If the agent's checkout has been deleted, the current checkout's ledger is read in its place.
        let checkout = if Path::new(&presence.project.root).is_dir() { &presence.project } else { &workspace.project };
        instance.files().open_project(&checkout.root);
        let now = files_now(environment, &presence);
        let Some(undelivered) = instance.find_undelivered(&presence.agent, now.as_ref())? else { continue };
        for problem in &undelivered.problems {
            if !problems.contains(problem) {
                problems.push(problem.clone());
            }
        }
        let fix = fix.as_mut().map(|fix| FixState::of(fix, &presence, workspace));
        let uptake = uptakes.find(&mut instance, &presence, &mut problems)?;
        agents.push(AgentStatus { presence, undelivered, uptake, fix });
    }
    Ok(Status { agents, fix, sync: sync::State::of(workspace)?, problems })
}

/// Reads the instruction files that the agent loaded at its start, and any that the project has gained since. Returns
/// `None` if the agent has no launch snapshot, or its checkout has been deleted.
///
/// New files outside the project are not looked for: where they are depends on the environment of the agent's client,
/// which may differ from this process's.
fn files_now(environment: &Environment, presence: &Presence) -> Option<LoadedFiles> {
    let (launch, root) = (presence.launch.as_ref()?, Path::new(&presence.project.root));
    if !root.is_dir() {
        return None;
    }
    let mut files: Vec<_> =
        launch.files.iter().filter_map(|name| loaded_files::document(root, &root.join(name), true)).collect();
    if let Ok(client) = presence.surface.parse() {
        for file in loaded_files::read(environment, &presence.project, client, launch.folder.as_ref()).files {
            if Path::new(&file.name).is_relative() && !launch.files.contains(&file.name) {
                files.push(file);
            }
        }
    }
    Some(LoadedFiles { folder: launch.folder.clone(), commit: None, files, plugin: None })
}

impl AgentStatus {
    /// Whether a ledger could not be read, in which case more withdrawals may be pending than are listed.
    pub fn has_unread_ledger(&self) -> bool {
        self.undelivered.problems.iter().any(Problem::is_store_failure)
    }

    /// The commit that the session started from.
    pub fn start_commit(&self) -> Option<&str> {
        self.presence.launch.as_ref()?.commit.as_deref()
    }
}

impl FixState {
    fn of(fix: &mut CommitReach, presence: &Presence, workspace: &Workspace) -> Self {
        let checkout = Path::new(&presence.project.root);
        let start = presence.launch.as_ref().and_then(|launch| launch.commit.as_ref());
        Self {
            in_checkout: fix.is_in(checkout, "HEAD"),
            // Ask this repository first, since the agent's worktree may be gone. Then ask the agent's checkout, since a
            // separate clone may have commits that this repository lacks.
            in_effect: start
                .and_then(|start| fix.is_in(workspace.root(), start).or_else(|| fix.is_in(checkout, start))),
        }
    }
}
