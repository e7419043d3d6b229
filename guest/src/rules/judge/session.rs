//! Joins the files of each session into one sequence, in which nothing is counted twice.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::digest::{Ending, Kind, Moment, Reduced};
use super::rules::sketch;
use crate::base::time::{SECOND, Timestamp};
use crate::base::wit::judging::{Answer, Evidence, Period};
use crate::rules::registry::Change;

const MINUTE: Timestamp = 60 * SECOND;
/// The silence after which a session is taken to be over, when its last turn ended and when it did not.
const RESTING_LIMIT: Timestamp = 30 * MINUTE;
const OPEN_LIMIT: Timestamp = 12 * 60 * MINUTE;

pub struct Session<'f> {
    pub id: &'f str,
    /// The main agent's first.
    pub files: Vec<&'f Reduced>,
    pub began: Timestamp,
    pub last_active: Timestamp,
    pub is_live: bool,
    /// Whether it is known which of any two matches came first.
    pub is_ordered: bool,
    /// A subagent that it started, and whose transcript was not read.
    pub unread: Option<&'f str>,
    /// In the order they happened.
    pub moments: Vec<Seen<'f>>,
}

/// A moment in its session.
#[derive(Clone, Copy)]
pub struct Seen<'f> {
    pub moment: &'f Moment,
    pub file: &'f Reduced,
    /// It is a fork's copy of another session's event: the agent knew of it, but it counts there.
    pub is_replayed: bool,
    /// The [`sketch`] of the patterns that it matches. A gap may hide any.
    pub sketch: u64,
    /// The place of the latest prompt before it.
    pub prompt: Option<usize>,
}

impl<'f> Seen<'f> {
    fn new(moment: &'f Moment, file: &'f Reduced) -> Self {
        let patterns = moment.hits.iter().map(|hit| hit.pattern);
        let sketch = if moment.kind == Kind::Gap { u64::MAX } else { sketch(patterns) };
        Self { moment, file, is_replayed: false, sketch, prompt: None }
    }

    pub fn time(&self) -> Timestamp {
        self.moment.time.unwrap_or(self.file.began)
    }

    /// What a fork's copy shares with it. Ids alone repeat between unrelated sessions.
    pub fn key(&self) -> Option<u64> {
        Some(self.moment.id? ^ self.moment.time?.cast_unsigned())
    }

    /// Whether it is a command that may still have been running at the `later` moment.
    pub fn outlasts(&self, later: &Self) -> bool {
        self.moment.ended.as_ref().is_some_and(|ended| match std::ptr::eq(self.file, later.file) {
            true => (self.moment.line + 1..ended.line).contains(&later.moment.line),
            false => ended.time.is_none_or(|time| time >= later.time()),
        })
    }

    pub fn evidence(&self) -> Evidence {
        self.file.evidence(self.moment.line, &self.moment.text)
    }
}

impl<'f> Session<'f> {
    /// Oldest first.
    pub fn gather(files: &'f [Reduced], now: Timestamp) -> Vec<Self> {
        let mut by_id = BTreeMap::<_, Vec<_>>::new();
        for file in files {
            by_id.entry(file.session.as_str()).or_default().push(file);
        }
        // A fork names the subagents of the session that it copied.
        let agents = files.iter().filter_map(|file| file.agent.as_deref()).collect();
        let mut sessions: Vec<_> = by_id.into_iter().map(|(id, files)| Self::new(id, files, &agents, now)).collect();
        // A fork may begin when its parent did, but its file is younger, unless both were copied here together.
        sessions.sort_by_key(|session| {
            (session.began, session.files[0].created.map(|time| time / MINUTE), session.last_active)
        });
        let mut counted = FxHashSet::default();
        for session in &mut sessions {
            for seen in &mut session.moments {
                seen.is_replayed = seen.key().is_some_and(|key| counted.contains(&key));
            }
            counted.extend(session.moments.iter().filter_map(Seen::key));
        }
        sessions
    }

    fn new(id: &'f str, mut files: Vec<&'f Reduced>, agents: &BTreeSet<&str>, now: Timestamp) -> Self {
        files.sort_by_key(|file| (file.agent.is_some(), file.began, file.continues, &file.name));
        let last_active = files.iter().map(|file| file.last_active).max().unwrap_or_default();
        let is_live = match files[0].ending {
            Ending::Open => now.saturating_sub(last_active) < OPEN_LIMIT,
            Ending::Resting => now.saturating_sub(last_active) < RESTING_LIMIT,
            Ending::Final => false,
        };
        let began = files.iter().map(|file| file.began).min().unwrap_or_default();
        let mut telling = files.iter().filter(|file| file.moments.iter().any(|moment| !moment.hits.is_empty()));
        let is_ordered = telling.clone().count() < 2 || telling.all(|file| file.dated);
        let (mut moments, mut prompt) = (merge(&files), None);
        for (index, seen) in moments.iter_mut().enumerate() {
            seen.prompt = prompt;
            prompt = (seen.moment.kind == Kind::Prompt).then_some(index).or(prompt);
        }
        let mut spawned = files.iter().flat_map(|file| &file.spawned).map(String::as_str);
        let unread = spawned.find(|agent| !agents.contains(agent));
        Self { id, began, last_active, is_live, is_ordered, unread, moments, files }
    }

    /// False when only subagents' files were read.
    pub fn has_main_file(&self) -> bool {
        self.files[0].agent.is_none()
    }

    pub fn has_every_file(&self) -> bool {
        self.has_main_file() && self.unread.is_none()
    }

    /// Whether what was read goes back to the start of the main agent's context.
    pub fn has_beginning(&self) -> bool {
        self.has_main_file() && !self.files[0].continues
    }
}

/// For a session that `began` then, and whose deciding event happened at `time`.
pub fn period(change: &Change, began: Timestamp, time: Timestamp, loaded: Answer) -> Period {
    match loaded {
        _ if time < change.at || began < change.at && loaded != Answer::Yes => Period::Before,
        Answer::No => Period::Apart,
        _ => Period::After,
    }
}

fn merge<'f>(files: &[&'f Reduced]) -> Vec<Seen<'f>> {
    let moments = |file: &'f Reduced| file.moments.iter().map(move |moment| Seen::new(moment, file));
    if let [file] = files {
        return moments(file).collect();
    }
    let (mut timed, mut known) = (Vec::new(), BTreeMap::<_, (usize, &Reduced)>::new());
    for file in files {
        // Within a file, the order of lines outranks the clock.
        let mut time = Timestamp::MIN;
        for seen in moments(file) {
            time = time.max(seen.time());
            let identity = |id| (id, &seen.moment.text);
            match seen.moment.id.and_then(|id| known.get(&identity(id))) {
                // Of two copies of an event, the one that knows its agent's instructions is kept.
                Some(&(index, holder)) if !std::ptr::eq(holder, *file) => {
                    let (_, kept): &mut (_, Seen) = &mut timed[index];
                    if kept.moment.context == 0 {
                        *kept = seen;
                    }
                }
                _ => {
                    known.extend(seen.moment.id.map(|id| (identity(id), (timed.len(), *file))));
                    timed.push((time, seen));
                }
            }
        }
    }
    timed.sort_by_key(|&(time, _)| time);
    timed.into_iter().map(|(_, seen)| seen).collect()
}
