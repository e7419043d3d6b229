//! Looks at marks from outside a hook: lists a project's agents, says what one has not been sent, and deletes old marks.

use std::collections::BTreeSet;

use super::launch_snapshot::changed_files;
use super::mark::Mark;
use super::mark_file::{FOLDER, MarkFile};
use super::saved_texts::SavedTexts;
use crate::base::problem::Result;
use crate::base::time::{DAY, Timestamp};
use crate::base::wit::sessions::{Agent, Arrears as Undelivered, Presence as ListedAgent, StaleFile, Surroundings};
use crate::store::platform::{File, Platform, Tier};
use crate::store::project::{Project, ProjectIdentity};
use crate::withdrawals::ledger::{Ledger, LedgerSnapshot, RowKey};

/// A mark that has not been modified for this long is deleted.
pub const LIFETIME: Timestamp = 30 * DAY;

/// Lists the project's agents that were active at or after `since`, oldest first.
pub fn list_agents(platform: &dyn Platform, project: &Project, since: Timestamp) -> Result<Vec<ListedAgent>> {
    let identity = ProjectIdentity::of(project);
    let mut agents = Vec::new();
    for (file, modified) in mark_files(platform)? {
        if modified >= since
            && let Some(mark) = file.read()?
            && ProjectIdentity::of(&mark.header.project).is_same(&identity)
        {
            agents.push(listed_agent(mark, modified));
        }
    }
    agents.sort_by_key(|agent| agent.started);
    Ok(agents)
}

/// Returns the rows that the agent has not been sent, and the files that have changed since its launch. Returns none
/// if the agent has no mark.
pub fn undelivered(
    platform: &dyn Platform,
    agent: &Agent,
    current: Option<&Surroundings>,
) -> Result<Option<Undelivered>> {
    let Some(mark) = MarkFile::of(platform, agent).read()? else { return Ok(None) };
    let ledger = LedgerSnapshot::take(platform).ledger_after(mark.bookmark, &mark.header.project);
    let pending = ledger.entries.into_iter().filter(|entry| mark.is_owed(entry.key)).map(|entry| entry.row.id);
    let stale = current.map(|current| stale_files(&mark, current)).unwrap_or_default();
    Ok(Some(Undelivered { pending: pending.collect(), stale, problems: ledger.problems }))
}

/// The rows of `ledger` that appeared after the agent began, and that it has been sent. A row that is dated before
/// the session is left out, since it may have been sent only as part of a count.
pub fn sent_rows(platform: &dyn Platform, agent: &Agent, ledger: &Ledger) -> Result<BTreeSet<RowKey>> {
    let Some(mark) = MarkFile::of(platform, agent).read()? else { return Ok(BTreeSet::new()) };
    let dated_later =
        ledger.entries.iter().filter(|entry| entry.row.withdrawn_at.is_none_or(|at| Some(at) >= mark.session_began()));
    let keys = dated_later.map(|entry| entry.key);
    Ok(keys.filter(|key| !mark.header.known_rows.contains(key) && !mark.is_owed(*key)).collect())
}

/// Deletes the marks that have outlived [`LIFETIME`]. If such a session is resumed later, it gets a new mark, and its
/// transcript shows which rows it has missed.
pub fn delete_expired_marks(platform: &dyn Platform) -> Result<()> {
    let now = platform.now();
    for (file, modified) in mark_files(platform)? {
        if now - modified > LIFETIME {
            SavedTexts::of(platform, &file).0.remove()?;
            file.0.remove()?;
        }
    }
    Ok(())
}

/// Every mark's file on this machine, with its modification time.
fn mark_files(platform: &dyn Platform) -> Result<impl Iterator<Item = (MarkFile<'_>, Timestamp)>> {
    let files = File::new(platform, Tier::Machine, FOLDER).children()?;
    Ok(files.into_iter().map(|(file, entry)| (MarkFile(file), entry.modified)))
}

fn listed_agent(Mark { header, launch, .. }: Mark, active: Timestamp) -> ListedAgent {
    ListedAgent {
        agent: Agent { session: header.session, subagent: header.subagent },
        surface: header.client,
        parent: header.parent,
        project: header.project,
        started: header.created_at,
        active,
        launch: launch.map(Into::into),
    }
}

fn stale_files(mark: &Mark, current: &Surroundings) -> Vec<StaleFile> {
    let Some(launch) = &mark.launch else { return Vec::new() };
    let hashes = current.file_hashes();
    let mut stale = Vec::new();
    for name in changed_files(&launch.files, &hashes) {
        let was_queued = mark.reported_files.get(name) == hashes.get(name);
        let is_still_owed = mark.owed_staleness_notices().any(|notice| notice.file.as_ref() == Some(name));
        stale.push(StaleFile { name: name.clone(), sent: was_queued && !is_still_owed });
    }
    stale
}
