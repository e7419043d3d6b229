//! What a context that is older than its mark has missed, by its transcript and by the mark that it came from.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::mark::{Keys, Log, Mark, Record};
use super::{Visit, parents_mark};
use crate::jsonl;
use crate::problem::Result;
use crate::project::Identity;
use crate::time::{self, Timestamp};
use crate::wit::sessions::{Agent, Caller};

/// How many calls a mark waits for its date. Some transcripts are never written, or hold no times.
pub const PATIENCE: u32 = 50;

impl Visit<'_> {
    /// Makes an undated mark owed what its context has missed, once that can be told.
    pub(super) fn date(&mut self, caller: &Caller, head: Option<&str>) -> Result<()> {
        if !self.mark.is_undated() {
            return Ok(());
        }
        let parent = parents_mark(self.platform, &caller.agent, caller.parent.as_deref())?;
        let missed = match &parent {
            Some(parent) if !parent.is_undated() => Some(self.unknown_to(parent)),
            _ => self.missed_since(head.unwrap_or_default(), parent.as_ref().unwrap_or(&self.mark))?,
        };
        match missed {
            None if head != Some("") && self.mark.waits < PATIENCE => self.record(&Record::Waited),
            missed => self.record(&Record::Dated { missed: missed.unwrap_or_default() }),
        }
    }

    /// A client writes a transcript in pieces. Until one is older than its `owner`'s mark, the history is yet to come.
    fn missed_since(&self, head: &str, owner: &Mark) -> Result<Option<Keys>> {
        let Some(began) = began(head, &owner.birth.surface).filter(|&began| began <= owner.birth.at) else {
            return Ok(None);
        };
        let ledger = self.snapshot.ledger(&self.mark.birth.project);
        let later = ledger.entries.iter().filter(|entry| entry.row.withdrawn_at >= Some(began));
        // The source of a fork may be a fork itself, and then older than its id says.
        let source = forked_from(head).map(|session| Log::of(self.platform, &Agent { session, subagent: None }).read());
        let inherited = source.transpose()?.flatten().map(|source| self.unknown_to(&source)).unwrap_or_default();
        Ok(Some(later.map(|entry| entry.key).chain(inherited.0).collect()))
    }

    /// The rows of this mark's birth that came after `elder` began. The mark of another project says nothing of them.
    fn unknown_to(&self, elder: &Mark) -> Keys {
        let (own, elder) = (&self.mark.birth, &elder.birth);
        let is_related = Identity::of(&own.project).is_same(&Identity::of(&elder.project));
        if is_related { own.knew.0.difference(&elder.knew.0).copied().collect() } else { Keys::default() }
    }
}

#[derive(Deserialize)]
struct Row {
    timestamp: String,
    uuid: Option<IgnoredAny>,
}

/// Codex's first row. Its forks copy nothing, and refer to the session that holds their history.
#[derive(Deserialize)]
struct Meta {
    payload: Fork,
}

#[derive(Deserialize)]
struct Fork {
    forked_from_id: String,
}

/// The earliest time in `head`. A fork's own rows may come before the older ones that it copied.
fn began(head: &str, surface: &str) -> Option<Timestamp> {
    let rows = jsonl::numbered(head).filter_map(|(_, line)| Some(jsonl::object::<Row>(line).ok()?.1));
    // Claude Code's bookkeeping has no `uuid`, and a fork may write some before its hook has run.
    let history = rows.filter(|row| surface != "claude-code" || row.uuid.is_some());
    let times = history.filter_map(|row| time::parse(&row.timestamp));
    times.chain(forked_from(head).and_then(|session| time_in_uuid(&session))).min()
}

fn forked_from(head: &str) -> Option<String> {
    let (_, line) = jsonl::numbered(head).next()?;
    Some(jsonl::object::<Meta>(line).ok()?.1.payload.forked_from_id)
}

/// A version 7 UUID starts with the millisecond at which it was made.
fn time_in_uuid(uuid: &str) -> Option<Timestamp> {
    let mut groups = uuid.split('-');
    let digits = [groups.next()?, groups.next()?].concat();
    Timestamp::from_str_radix(&digits, 16)
        .ok()
        .filter(|_| digits.len() == 12 && groups.next().is_some_and(|third| third.starts_with('7')))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_codex_fork_began_with_the_session_that_it_refers_to() {
        let own = "2026-12-25T07:40:48.113Z";
        let cases = [
            ("01a2ac25-1a47-7dd3-828c-f37a4d9f0962", "2026-12-25T07:40:42.439Z"),
            ("01a2ac25-1a47-4dd3-828c-f37a4d9f0962", own),
            ("main", own),
        ];
        for (parent, expected) in cases {
            let head = format!(r#"{{"timestamp":"{own}","payload":{{"forked_from_id":"{parent}"}}}}"#);
            assert_eq!(began(&head, "codex"), time::parse(expected), "{parent}");
        }
    }
}
