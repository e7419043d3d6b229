//! Works out when a forked or resumed context began, and so which rows it has missed.
//!
//! A new mark counts every existing row as known to the agent. That is wrong for a fork, which carries its source's
//! history and may believe a claim that was withdrawn since. Such a mark is *undated* until the transcript, or the
//! parent's mark, shows when that history began.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::key_set::KeySet;
use super::mark::Mark;
use super::mark_file::{MarkFile, read_parents_mark};
use super::mark_record::MarkRecord;
use super::open_mark::OpenMark;
use crate::base::problem::Result;
use crate::base::time::{self, Timestamp};
use crate::base::wit::sessions::{Agent, Caller};
use crate::store::jsonl;
use crate::store::project::ProjectIdentity;

/// After this many calls without an answer, we assume that the context began with its mark. Some transcripts are never
/// written, and some hold no times.
pub const MAX_DATING_FAILURES: u32 = 50;

/// Once we know when an undated context began, queues the rows that were added since.
///
/// `transcript_head` is the first lines of the agent's transcript. An empty one means that there will be no transcript.
pub fn queue_missed_rows(open: &mut OpenMark<'_>, caller: &Caller, transcript_head: Option<&str>) -> Result<()> {
    if !open.mark.is_undated() {
        return Ok(());
    }
    let may_learn_later = transcript_head != Some("") && open.mark.dating_failures < MAX_DATING_FAILURES;
    let record = match find_date(open, caller, transcript_head)? {
        Some(dated) => dated,
        None if may_learn_later => MarkRecord::DatingFailed,
        None => MarkRecord::Dated { missed: KeySet::default(), began: open.mark.header.began },
    };
    open.append(&record)
}

/// Returns the record that dates the mark, or none if nothing shows yet when the context began.
fn find_date(open: &mut OpenMark<'_>, caller: &Caller, transcript_head: Option<&str>) -> Result<Option<MarkRecord>> {
    let parent = read_parents_mark(open.platform, &caller.agent, caller.parent.as_deref())?;
    if let Some(parent) = &parent
        && !parent.is_undated()
    {
        return Ok(Some(MarkRecord::Dated {
            missed: rows_added_between(parent, &open.mark),
            began: parent.header.began,
        }));
    }
    // An undated subagent is given its parent's transcript.
    let owner = &parent.as_ref().unwrap_or(&open.mark).header;
    let Some(start) = transcript_head.and_then(|head| ContextStart::from_transcript(head, &owner.client)) else {
        return Ok(None);
    };
    // The client may still be writing the transcript. If every line is newer than the mark, the copied history has not
    // been written yet.
    if start.began > owner.created_at {
        return Ok(None);
    }

    let (mut missed, mut began) = (KeySet::default(), Some(start.began));
    // The source may itself be a fork, whose history is older than its id says. Its mark knows what it had missed.
    if let Some(session) = start.forked_from
        && let Some(source) = MarkFile::of(open.platform, &Agent { session, subagent: None }).read()?
    {
        missed = rows_added_between(&source, &open.mark);
        began = source.session_began().map(|earlier| earlier.min(start.began));
    }
    for entry in &open.whole_ledger().entries {
        if entry.row.withdrawn_at >= Some(start.began) {
            missed.insert(entry.key);
        }
    }
    Ok(Some(MarkRecord::Dated { missed, began }))
}

/// The rows that `later` knew at its start and `earlier` did not. Marks of two different projects list different rows
/// and cannot be compared, so for those the result is empty.
fn rows_added_between(earlier: &Mark, later: &Mark) -> KeySet {
    let (earlier, later) = (&earlier.header, &later.header);
    if !ProjectIdentity::of(&later.project).is_same(&ProjectIdentity::of(&earlier.project)) {
        return KeySet::default();
    }
    later.known_rows.difference(&earlier.known_rows).copied().collect()
}

#[derive(Deserialize)]
struct TranscriptLine {
    timestamp: String,
    uuid: Option<IgnoredAny>,
}

/// The first line of a Codex fork's transcript. Codex does not copy the history, but names the session that holds it.
#[derive(Deserialize)]
struct CodexForkLine {
    payload: CodexForkPayload,
}

#[derive(Deserialize)]
struct CodexForkPayload {
    forked_from_id: String,
}

/// What the first lines of a transcript say about the start of its context.
struct ContextStart {
    /// The earliest time in those lines. It need not be on the first: a fork may write lines of its own before the
    /// history that it copies.
    began: Timestamp,
    /// The id of the session that this one was forked from, if the transcript names it.
    forked_from: Option<String>,
}

impl ContextStart {
    fn from_transcript(head: &str, client: &str) -> Option<Self> {
        let (_, first_line) = jsonl::numbered(head).next()?;
        let forked_from = jsonl::object::<CodexForkLine>(first_line).ok().map(|(_, line)| line.payload.forked_from_id);
        let mut times = Vec::from_iter(forked_from.as_deref().and_then(time::from_uuid));
        for (_, json) in jsonl::numbered(head) {
            let Ok((_, line)) = jsonl::object::<TranscriptLine>(json) else { continue };
            // Claude Code may write bookkeeping lines, which have no `uuid`, just before a fork's first hook. Their
            // times would be mistaken for the start of the copied history.
            if client != "claude-code" || line.uuid.is_some() {
                times.extend(time::parse(&line.timestamp));
            }
        }
        Some(Self { began: times.into_iter().min()?, forked_from })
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
            assert_eq!(
                ContextStart::from_transcript(&head, "codex").map(|start| start.began),
                time::parse(expected),
                "{parent}"
            );
        }
    }
}
