//! Reaching running sessions: each agent hears each row that appeared during its life, once.

mod agents;
mod context_start;
mod launch_snapshot;
mod mark;
mod notice;
mod staleness;
mod staleness_notice;
#[cfg(test)]
mod tests;

pub use agents::{list_agents, undelivered};
use mark::{Age, Birth, GREETING, Keys, Log, Mark, Progress, Record, Reservation};
use notice::Composer;
use staleness::Occasion;

use crate::base::problem::{Error, Problem, Result};
use crate::base::time::{SECOND, Timestamp};
use crate::base::wit::ledger::Standing;
use crate::base::wit::sessions::{Agent, Announcement, Beginning, Caller, Notice, Recollection, Surroundings};
use crate::store::platform::Platform;
use crate::store::project;
use crate::store::project::Project;
use crate::withdrawals::ledger::{Bookmark, Ledger, LedgerEntry, LedgerSnapshot};

/// How often a hook that lost a race looks for rows that the winner left.
const ATTEMPTS: usize = 3;

/// How often an agent that is owed nothing leaves a sign of life.
const HEARTBEAT: Timestamp = 3600 * SECOND;

pub fn recall(platform: &dyn Platform, agent: &Agent, parent: Option<&str>) -> Result<Option<Recollection>> {
    let own = Log::of(platform, agent).read()?;
    let mark = match (own, parents_mark(platform, agent, parent)) {
        // A subagent gets no prompt, so it learns of new remotes from its parent.
        (Some(mut own), Ok(Some(Mark { birth: Birth { project, .. }, .. })))
            if project.root == own.birth.project.root =>
        {
            own.birth.project.remotes = project.remotes;
            Some(own)
        }
        (None, parents) => parents?,
        (own, _) => own,
    };
    Ok(mark.map(|mark| Recollection {
        undated: mark.is_undated(),
        project: mark.birth.project,
        commit: mark.outfit.as_ref().and_then(|outfit| outfit.commit.clone()),
        folder: mark.outfit.map(|outfit| outfit.folder),
    }))
}

pub fn start(platform: &dyn Platform, caller: &Caller, beginning: &Beginning) -> Result<Announcement> {
    let age_if_unmarked = match beginning {
        Beginning::Fresh => Age::Known,
        Beginning::Continued(_) => Age::Awaited,
        Beginning::Compacted => Age::Assumed,
    };
    let mut visit = Visit::begin(platform, caller, age_if_unmarked)?;
    let (is_first, occasion) = match beginning {
        Beginning::Fresh => (true, Occasion::Birth),
        Beginning::Continued(head) => {
            let age = visit.mark.birth.age;
            if visit.mark.has_fleeting() || age == Age::Assumed {
                visit.record(&Record::Resumed)?;
            }
            visit.date(caller, head.as_deref())?;
            // A mark that waits for its date is started again and again.
            let is_repeat = age == Age::Awaited && visit.mark.outfit.is_some();
            (age != Age::Known, if is_repeat { Occasion::Prompt } else { Occasion::Relaunch })
        }
        Beginning::Compacted => {
            visit.record(&Record::Compacted { at: platform.now() })?;
            (false, Occasion::Compaction)
        }
    };
    if is_first && caller.is_main_agent() && !visit.mark.was_greeted && !visit.mark.birth.knew.0.is_empty() {
        visit.record(&Record::Greet)?;
    }
    caller.own_surroundings().map_or(Ok(()), |now| visit.watch(now, occasion))?;
    let mut announcement = visit.announce()?;
    if caller.is_main_agent() {
        announcement.problems.extend(agents::sweep(platform).err().map(Error::into_problem));
    }
    Ok(announcement)
}

pub fn announce(platform: &dyn Platform, caller: &Caller) -> Result<Announcement> {
    let mut visit = Visit::begin(platform, caller, Age::Assumed)?;
    if visit.mark.just_compacted.is_some() {
        visit.record(&Record::Continued)?;
    }
    visit.date(caller, None)?;
    caller.own_surroundings().map_or(Ok(()), |now| visit.watch(now, Occasion::Prompt))?;
    visit.announce()
}

pub fn acknowledge(platform: &dyn Platform, agent: &Agent, ticket: String) -> Result<()> {
    Log::of(platform, agent).append(&Record::Sent { ticket })
}

pub fn acknowledge_until_resume(platform: &dyn Platform, agent: &Agent, ticket: String) -> Result<()> {
    Log::of(platform, agent).append(&Record::SentUntilResume { ticket })
}

pub fn release(platform: &dyn Platform, agent: &Agent, ticket: String) -> Result<()> {
    Log::of(platform, agent).append(&Record::Released { ticket })
}

fn parents_mark(platform: &dyn Platform, agent: &Agent, parent: Option<&str>) -> Result<Option<Mark>> {
    match parent.or(agent.subagent.as_ref().map(|_| agent.session.as_str())) {
        Some(session) => Log::of(platform, &Agent { session: session.to_owned(), subagent: None }).read(),
        None => Ok(None),
    }
}

impl Caller {
    fn is_main_agent(&self) -> bool {
        self.agent.subagent.is_none() && self.parent.is_none()
    }

    fn own_surroundings(&self) -> Option<&Surroundings> {
        self.surroundings.as_ref().filter(|_| self.is_main_agent())
    }
}

/// One call's view of a mark and of the ledger.
struct Visit<'p> {
    platform: &'p dyn Platform,
    log: Log<'p>,
    mark: Mark,
    snapshot: LedgerSnapshot,
    /// The whole ledger and whose it is, once it has been read. A start needs it up to four times.
    read: Option<(Project, Ledger)>,
}

impl<'p> Visit<'p> {
    /// Stamps a mark when there is none.
    fn begin(platform: &'p dyn Platform, caller: &Caller, age: Age) -> Result<Self> {
        let log = Log::of(platform, &caller.agent);
        let (mark, snapshot) = (log.read()?, LedgerSnapshot::take(platform));
        let mut read = None;
        let mark = match mark {
            Some(mark) if (platform.now() - mark.last_alive).abs() < HEARTBEAT => mark,
            Some(_) => append(&log, &Record::Alive { at: platform.now() })?,
            None => {
                let (birth, ledger) = birth(platform, caller, &snapshot, age)?;
                read = ledger.map(|ledger| (birth.project.clone(), ledger));
                append(&log, &Record::Born(Box::new(birth)))?
            }
        };
        let mut visit = Self { platform, log, mark, snapshot, read };
        visit.connect(&caller.project)?;
        Ok(visit)
    }

    /// Adds the remotes that the mark's checkout has gained. Those that it has lost stay, since other clones may have them.
    fn connect(&mut self, now: &Project) -> Result<()> {
        let (known, remotes) = (&self.mark.birth.project, project::without_credentials(now).remotes);
        let has_gained = now.root == known.root && remotes.iter().any(|remote| !known.remotes.contains(remote));
        if has_gained { self.record(&Record::Connected { remotes }) } else { Ok(()) }
    }

    fn record(&mut self, record: &Record) -> Result<()> {
        self.mark = append(&self.log, record)?;
        Ok(())
    }

    fn whole_ledger(&mut self) -> &Ledger {
        let project = &self.mark.birth.project;
        let read = self.read.take().filter(|(whose, _)| whose == project);
        &self.read.insert(read.unwrap_or_else(|| (project.clone(), self.snapshot.ledger(project)))).1
    }

    /// At least the rows that may be owed.
    fn ledger(&mut self) -> Ledger {
        let (mark, project) = (&self.mark, &self.mark.birth.project);
        if let Some((_, ledger)) = self.read.take().filter(|(whose, _)| whose == project) {
            return ledger;
        }
        if mark.is_owed(GREETING) || mark.bookmark == Bookmark::default() {
            return self.snapshot.ledger(project);
        }
        let recent = self.snapshot.ledger_after(mark.bookmark, project);
        // Whether a reinstated claim stands depends on its other withdrawals, however old.
        let owes_reinstated =
            recent.entries.iter().any(|entry| entry.standing != Standing::InForce && mark.is_owed(entry.key));
        if owes_reinstated { self.snapshot.ledger(project) } else { recent }
    }

    fn announce(mut self) -> Result<Announcement> {
        let ledger = self.ledger();
        let progress = Progress { epoch: self.mark.epoch, bookmark: self.snapshot.end() };
        let (mut notice, mut caught_up) = (None, false);
        for _ in 0..ATTEMPTS {
            let Offer { text, ids, keys, is_all } = Offer::new(&self.mark, &ledger, self.platform);
            let is_all = is_all && self.snapshot.is_whole();
            if keys.0.is_empty() {
                if is_all && self.mark.bookmark != progress.bookmark {
                    self.log.append(&Record::CaughtUp(progress))?;
                }
                caught_up = is_all;
                break;
            }
            let (ticket, at) = (self.platform.new_id("t"), self.platform.now());
            let progress = is_all.then_some(progress);
            self.record(&Record::Reserved(Reservation { ticket: ticket.clone(), at, keys, progress }))?;
            if self.mark.holds(&ticket) {
                (notice, caught_up) = (Some(Notice { text, ids, ticket }), is_all);
                break;
            }
        }
        let mark = &self.mark;
        let settled = caught_up && mark.epoch == progress.epoch && mark.just_compacted.is_none() && !mark.is_undated();
        Ok(Announcement { notice, settled, mark: self.log.0.name, problems: ledger.problems })
    }
}

/// Appends `record`, and returns the mark as it then is, with whatever other hooks appended.
fn append(log: &Log<'_>, record: &Record) -> Result<Mark> {
    log.append(record)?;
    let vanished = || Problem::new("mark-vanished", "the mark vanished while it was in use").in_file(log.0.label());
    log.read()?.ok_or_else(|| Error::Other(vanished()))
}

/// A subagent is born knowing what its parent was, and undated if that is, since its brief comes from the parent's
/// context. For any other agent the ledger is read, and returned.
fn birth(
    platform: &dyn Platform,
    caller: &Caller,
    snapshot: &LedgerSnapshot,
    age: Age,
) -> Result<(Birth, Option<Ledger>)> {
    let parent = parents_mark(platform, &caller.agent, caller.parent.as_deref())?;
    let (project, bookmark, knew, age, outfit, ledger) = match parent {
        Some(Mark { birth, outfit, .. }) => (birth.project, birth.bookmark, birth.knew, birth.age, outfit, None),
        None => {
            let ledger = snapshot.ledger(&caller.project);
            let knew = ledger.entries.iter().map(|entry| entry.key).collect();
            (project::without_credentials(&caller.project), snapshot.end(), knew, age, None, Some(ledger))
        }
    };
    let Caller { agent: Agent { session, subagent }, surface, parent, .. } = caller.clone();
    let at = platform.now();
    Ok((Birth { at, surface, session, subagent, parent, project, age, bookmark, knew, outfit }, ledger))
}

/// What one notice can carry of all that is owed and that no other hook has reserved.
struct Offer {
    text: String,
    ids: Vec<String>,
    keys: Keys,
    /// Whether it leaves nothing owed.
    is_all: bool,
}

impl Offer {
    fn new(mark: &Mark, ledger: &Ledger, platform: &dyn Platform) -> Self {
        let now = platform.now();
        let owed: Vec<_> = ledger.entries.iter().filter(|entry| mark.is_owed(entry.key)).collect();
        let mut free: Vec<_> = owed.iter().copied().filter(|entry| !mark.is_reserved(entry.key, now)).collect();
        let mut composer = Composer::default();
        let fitting = composer.news(&free, ledger);
        free.truncate(fitting);
        let mut is_all = free.len() == owed.len();
        let mut keys: Keys = free.iter().map(|entry| entry.key).collect();

        // In order, since a change builds on the one before it.
        for remark in mark.owed_remarks() {
            if mark.is_reserved(remark.key, now) || !composer.try_push(&remark.text) {
                is_all = false;
                break;
            }
            keys.0.insert(remark.key);
        }

        let is_known = |entry: &&LedgerEntry| mark.birth.knew.0.contains(&entry.key);
        let known: Vec<_> = if mark.is_owed(GREETING) { ledger.in_force().filter(is_known).collect() } else { vec![] };
        // An undated mark may yet learn that some of these are news.
        if !known.is_empty() && !mark.is_undated() {
            if !mark.is_reserved(GREETING, now) && composer.greeting(&known) {
                keys.0.insert(GREETING);
            } else {
                is_all = false;
            }
        }
        let ids = free.iter().map(|entry| entry.row.id.clone()).collect();
        Self { text: composer.finish(), ids, keys, is_all }
    }
}
