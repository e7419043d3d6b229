//! Syncing through a git remote: fetch, let the component merge, push, and try again after a lost race.

pub mod background;
mod remote;
mod state;

use std::fs::{File, TryLockError};
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

pub use remote::{NOT_A_LEDGER, Remote, Settings};
pub use state::{State, automatic};

use crate::failure::{Failure, Problem, Result};
use crate::runtime::workspace::Workspace;

/// How long lost races are retried, in units of the time limit for one git command.
const RACE_PATIENCE: u32 = 6;
/// A push that fails though the ref has not moved may have met a rival's lock on it. This many in a row are a refusal.
const REFUSALS: u32 = 3;

#[derive(Default)]
pub struct Exchanged {
    pub received: u32,
    pub sent: u32,
    /// Rows that may be an earlier repository's, at the same path.
    pub held: u32,
    /// The remote's damaged lines.
    pub problems: Vec<Problem>,
}

/// Syncs, and records how it went.
pub fn run(workspace: &Workspace, remote: &Remote<'_>) -> Result<Exchanged> {
    let result = exchange(workspace, remote);
    let problem = match &result {
        Ok(exchanged) => exchanged.problems.first(),
        Err(failure) => Some(&*failure.problem),
    };
    let error = problem.map(Problem::to_string);
    // A new instance, since a trap may be the very error to record.
    let recorded = workspace.instance()?.record_sync_attempt(&workspace.project, &remote.url, error.as_deref());
    let exchanged = result?;
    recorded?;
    Ok(exchanged)
}

fn exchange(workspace: &Workspace, remote: &Remote<'_>) -> Result<Exchanged> {
    let (project, mut instance) = (&workspace.project, workspace.instance()?);
    let deadline = Instant::now() + remote.settings.timeout * RACE_PATIENCE;
    let _turn = wait_for_turn(workspace, deadline)?;
    instance.carry_own_outbox(project)?;
    let names = instance.synced_file_names()?;

    let mut exchanged = Exchanged::default();
    let (mut tip, mut refusals) = (remote.fetch()?, 0);
    let mut backoff = Duration::from_millis(50);
    loop {
        let tree = remote.read(tip.as_deref(), &names)?;
        let merge = instance.merge_fetched(project, &tree.files)?;
        exchanged.received += merge.received;
        exchanged.held = merge.held;
        exchanged.problems = merge.problems.into_iter().map(|problem| remote.locate(problem)).collect();
        if merge.changed.is_empty() {
            return Ok(exchanged);
        }
        let Err(refused) = remote.push(&remote.commit(tip.as_deref(), &tree, &merge.changed)?) else {
            return Ok(Exchanged { sent: merge.offered, ..exchanged });
        };
        if refused.problem.code == remote::TIMED_OUT {
            return Err(refused);
        }
        pause_up_to(backoff);
        backoff = Duration::from_secs(3).min(backoff * 2);
        let previous = std::mem::replace(&mut tip, remote.fetch()?);
        refusals = if tip == previous { refusals + 1 } else { 0 };
        if refusals == REFUSALS || Instant::now() > deadline {
            return Err(remote.explain(refused));
        }
    }
}

/// A random pause, so that rivals spread out.
fn pause_up_to(limit: Duration) {
    thread::sleep(limit.mul_f64(f64::from(getrandom::u32().unwrap_or(u32::MAX)) / f64::from(u32::MAX)));
}

/// Syncs of one repository take turns, since they fetch into one ref. The turn ends when the file is dropped.
fn wait_for_turn(workspace: &Workspace, deadline: Instant) -> Result<File> {
    let path = Path::new(workspace.project.git_dir.as_deref().unwrap_or_default()).join("takeback-sync");
    let file = File::create(&path).map_err(Failure::io("create", &path))?;
    while matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
        if Instant::now() > deadline {
            return Err(Failure::failed(Problem::new("sync-busy", "another sync of this repository is still running")));
        }
        pause_up_to(Duration::from_millis(100));
    }
    Ok(file)
}
