//! Gathers what each of a project's agents has, and what it lacks.

use std::path::Path;

use serde::Serialize;

use crate::discovery::commit_reach::Fix;
use crate::discovery::loaded_files;
use crate::failure::{Problem, Result};
use crate::render::output::timestamp;
use crate::runtime::Instance;
use crate::runtime::wit::sessions::{Arrears, Launch, Presence, Surroundings};
use crate::runtime::wit::types::Project;
use crate::runtime::workspace::Workspace;
use crate::sys::environment::Environment;

/// One agent, as `status --json` shows it.
#[derive(Serialize)]
pub struct Session {
    pub session: String,
    /// Set for a subagent that shares its parent's session id.
    pub agent: Option<String>,
    /// Set for one that does not.
    pub parent: Option<String>,
    pub surface: String,
    pub checkout: String,
    #[serde(serialize_with = "as_text")]
    pub started: i64,
    #[serde(serialize_with = "as_text")]
    pub last_active: i64,
    /// What it started with: the commit, and the versions of takeback and of its plugin.
    pub commit: Option<String>,
    pub version: Option<String>,
    pub plugin: Option<String>,
    /// The ids of the rows that it has not been sent.
    pub pending: Vec<String>,
    /// Whether a ledger could not be read, so that more may be pending.
    #[serde(skip)]
    pub has_unread_ledger: bool,
    /// The instruction files that differ from what it loaded.
    pub stale: Vec<String>,
    /// Those of them whose changed lines it has been sent.
    pub changes_sent: Vec<String>,
    #[serde(flatten)]
    pub fix: Option<FixState>,
}

/// Either is none when it cannot be known.
#[derive(Serialize)]
pub struct FixState {
    pub fix_in_checkout: Option<bool>,
    pub has_fix: Option<bool>,
}

/// The agents that were active since then, oldest first, and what could not be read of their ledgers.
pub fn sessions(
    environment: &Environment,
    workspace: &Workspace,
    since: jiff::Timestamp,
    mut fix: Option<&mut Fix>,
) -> Result<(Vec<Session>, Vec<Problem>)> {
    let (mut instance, project) = (workspace.instance()?, &workspace.project);
    let roster = instance.list_agents(project, since.as_millisecond())?;
    let (mut sessions, mut problems) = (Vec::new(), Vec::new());
    for presence in roster {
        let Some(arrears) = arrears(environment, &mut instance, &presence, project)? else { continue };
        let new: Vec<_> = arrears.problems.iter().filter(|problem| !problems.contains(*problem)).cloned().collect();
        problems.extend(new);
        let fix = fix.as_mut().map(|fix| FixState::of(fix, &presence, workspace));
        sessions.push(Session::new(presence, arrears, fix));
    }
    Ok((sessions, problems))
}

/// The checkout `here` stands in for one that is gone.
fn arrears(
    environment: &Environment,
    instance: &mut Instance,
    presence: &Presence,
    here: &Project,
) -> Result<Option<Arrears>> {
    let now = presence.launch.as_ref().and_then(|launch| present_files(environment, presence, launch));
    let checkout = if Path::new(&presence.project.root).is_dir() { &presence.project } else { here };
    instance.files().open_project(&checkout.root);
    let agent = &presence.agent;
    instance.find_undelivered(agent, now.as_ref())
}

/// The files that the session loaded, and those that the project has gained. The user's are not looked for again, since
/// the session's client may have other variables than this process. None once the checkout is gone.
fn present_files(environment: &Environment, presence: &Presence, launch: &Launch) -> Option<Surroundings> {
    let root = Some(Path::new(&presence.project.root)).filter(|root| root.is_dir())?;
    let mut files: Vec<_> =
        launch.files.iter().filter_map(|name| loaded_files::document(root, &root.join(name), true)).collect();
    if let Ok(surface) = presence.surface.parse() {
        let loaded = loaded_files::look(environment, &presence.project, surface, launch.folder.as_ref()).files;
        files.extend(
            loaded.into_iter().filter(|file| Path::new(&file.name).is_relative() && !launch.files.contains(&file.name)),
        );
    }
    Some(Surroundings { folder: launch.folder.clone(), commit: None, files, plugin: None })
}

impl Session {
    fn new(presence: Presence, Arrears { pending, stale, problems }: Arrears, fix: Option<FixState>) -> Self {
        let (commit, version, plugin) =
            presence.launch.map(|launch| (launch.commit, Some(launch.version), launch.plugin)).unwrap_or_default();
        Self {
            session: presence.agent.session,
            agent: presence.agent.subagent,
            parent: presence.parent,
            surface: presence.surface,
            checkout: presence.project.root,
            started: presence.started,
            last_active: presence.active,
            commit,
            version,
            plugin,
            pending,
            has_unread_ledger: problems.iter().any(Problem::is_store_failure),
            changes_sent: stale.iter().filter(|file| file.sent).map(|file| file.name.clone()).collect(),
            stale: stale.into_iter().map(|file| file.name).collect(),
            fix,
        }
    }
}

impl FixState {
    /// A clone may have commits that this repository lacks, and a worktree may be gone.
    fn of(fix: &mut Fix, presence: &Presence, workspace: &Workspace) -> Self {
        let checkout = Path::new(&presence.project.root);
        let start = presence.launch.as_ref().and_then(|launch| launch.commit.as_ref());
        Self {
            fix_in_checkout: fix.is_in(checkout, "HEAD"),
            has_fix: start.and_then(|start| fix.is_in(workspace.root(), start).or_else(|| fix.is_in(checkout, start))),
        }
    }
}

fn as_text<S: serde::Serializer>(milliseconds: &i64, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&timestamp(*milliseconds))
}
