//! All marks together: who is about, what each lacks, and who is long gone.

use super::launch_snapshot::{Texts, differing};
use super::mark::{FOLDER, Log, Mark};
use crate::base::problem::Result;
use crate::base::time::{DAY, Timestamp};
use crate::base::wit::sessions::{Agent, Arrears, Presence, StaleFile, Surroundings};
use crate::store::platform::{File, Platform, Tier};
use crate::store::project::{Project, ProjectIdentity};
use crate::withdrawals::ledger::LedgerSnapshot;

/// A mark that has not been touched for this long is deleted.
pub const LIFETIME: Timestamp = 30 * DAY;

pub fn list_agents(platform: &dyn Platform, project: &Project, since: Timestamp) -> Result<Vec<Presence>> {
    let (identity, mut roster) = (ProjectIdentity::of(project), Vec::new());
    for (log, active) in logs(platform)?.filter(|(_, active)| *active >= since) {
        let mark = log.read()?.filter(|mark| ProjectIdentity::of(&mark.birth.project).is_same(&identity));
        roster.extend(mark.map(|mark| presence(mark, active)));
    }
    roster.sort_by_key(|presence| presence.started);
    Ok(roster)
}

pub fn undelivered(platform: &dyn Platform, agent: &Agent, now: Option<&Surroundings>) -> Result<Option<Arrears>> {
    let Some(mark) = Log::of(platform, agent).read()? else { return Ok(None) };
    let ledger = LedgerSnapshot::take(platform).ledger_after(mark.bookmark, &mark.birth.project);
    let pending = ledger.entries.into_iter().filter(|entry| mark.is_owed(entry.key)).map(|entry| entry.row.id);
    let stale = now.map(|now| stale_files(&mark, now)).unwrap_or_default();
    Ok(Some(Arrears { pending: pending.collect(), stale, problems: ledger.problems }))
}

/// Deletes the marks of long-dead agents. One that comes back is dated by its transcript, as a fork is.
pub fn sweep(platform: &dyn Platform) -> Result<()> {
    let now = platform.now();
    for (log, _) in logs(platform)?.filter(|(_, active)| now - active > LIFETIME) {
        Texts::of(platform, &log).0.remove()?;
        log.0.remove()?;
    }
    Ok(())
}

/// Each with the time when it was last touched.
fn logs(platform: &dyn Platform) -> Result<impl Iterator<Item = (Log<'_>, Timestamp)>> {
    let files = File::new(platform, Tier::Machine, FOLDER).children()?;
    Ok(files.into_iter().map(|(file, entry)| (Log(file), entry.modified)))
}

fn presence(Mark { birth, outfit, .. }: Mark, active: Timestamp) -> Presence {
    Presence {
        agent: Agent { session: birth.session, subagent: birth.subagent },
        surface: birth.surface,
        parent: birth.parent,
        project: birth.project,
        started: birth.at,
        active,
        launch: outfit.map(Into::into),
    }
}

fn stale_files(mark: &Mark, now: &Surroundings) -> Vec<StaleFile> {
    let (Some(outfit), digests) = (&mark.outfit, now.digests()) else { return Vec::new() };
    let describe = |name: &String| StaleFile {
        name: name.clone(),
        sent: mark.described.get(name) == digests.get(name)
            && !mark.owed_remarks().any(|remark| remark.file.as_ref() == Some(name)),
    };
    differing(&outfit.files, &digests).into_iter().map(describe).collect()
}
