//! What a context that is older than its mark has missed, by its transcript and by the mark that it came from.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::mark::{Keys, Log, Mark, Record};
use super::{Visit, parents_mark};
use crate::base::problem::Result;
use crate::base::time;
use crate::base::time::Timestamp;
use crate::base::wit::sessions::{Agent, Caller};
use crate::store::jsonl;
use crate::store::project::ProjectIdentity;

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
            _ => {
                let owner = &parent.as_ref().unwrap_or(&self.mark).birth;
                // A client writes a transcript in pieces. Until one is older than the mark, the history is yet to come.
                let origin = head.and_then(|head| Origin::of(head, &owner.surface));
                origin.filter(|origin| origin.began <= owner.at).map(|origin| self.missed_since(origin)).transpose()?
            }
        };
        match missed {
            None if head != Some("") && self.mark.waits < PATIENCE => self.record(&Record::Waited),
            missed => self.record(&Record::Dated { missed: missed.unwrap_or_default() }),
        }
    }

    fn missed_since(&mut self, Origin { began, source }: Origin) -> Result<Keys> {
        // The source of a fork may be a fork itself, and then older than its id says.
        let source = source.map(|session| Log::of(self.platform, &Agent { session, subagent: None }).read());
        let inherited = source.transpose()?.flatten().map(|source| self.unknown_to(&source)).unwrap_or_default();
        let later = self.whole_ledger().entries.iter().filter(|entry| entry.row.withdrawn_at >= Some(began));
        Ok(later.map(|entry| entry.key).chain(inherited.0).collect())
    }

    /// The rows of this mark's birth that came after `elder` began. The mark of another project says nothing of them.
    fn unknown_to(&self, elder: &Mark) -> Keys {
        let (own, elder) = (&self.mark.birth, &elder.birth);
        let is_related = ProjectIdentity::of(&own.project).is_same(&ProjectIdentity::of(&elder.project));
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

/// What the head of a transcript says of its context.
struct Origin {
    /// The earliest time in it. A fork's own rows may come before the older ones that it copied.
    began: Timestamp,
    /// The session that it was forked from.
    source: Option<String>,
}

impl Origin {
    fn of(head: &str, surface: &str) -> Option<Self> {
        let (_, first) = jsonl::numbered(head).next()?;
        let source = jsonl::object::<Meta>(first).ok().map(|(_, meta)| meta.payload.forked_from_id);
        let rows = jsonl::numbered(head).filter_map(|(_, line)| Some(jsonl::object::<Row>(line).ok()?.1));
        // Claude Code's bookkeeping has no `uuid`, and a fork may write some before its hook has run.
        let history = rows.filter(|row| surface != "claude-code" || row.uuid.is_some());
        let times = history.filter_map(|row| time::parse(&row.timestamp));
        Some(Self { began: times.chain(source.as_deref().and_then(time::from_uuid)).min()?, source })
    }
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
            assert_eq!(Origin::of(&head, "codex").map(|origin| origin.began), time::parse(expected), "{parent}");
        }
    }
}
