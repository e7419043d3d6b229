//! What a question about an edit needs from marks: who has loaded the old text, and a place in the agent's queue.

use super::agents::list_agents;
use super::mark_file::MarkFile;
use super::mark_record::{ContextAge, MarkRecord};
use super::open_mark::OpenMark;
use super::saved_texts::SavedTexts;
use crate::base::problem::Result;
use crate::base::time::{SECOND, Timestamp};
use crate::base::wit::sessions::{Agent, Caller};
use crate::store::platform::Platform;

/// A session counts as running for this long after its last hook.
const RUNNING: Timestamp = 3600 * SECOND;

pub struct RunningSession<'p> {
    platform: &'p dyn Platform,
    agent: Agent,
    pub client: String,
}

impl RunningSession<'_> {
    pub fn loaded_text(&self, file: &str) -> Option<String> {
        loaded_text(self.platform, &self.agent, file)
    }
}

/// The project's running sessions, apart from the caller's own.
pub fn other_running_sessions<'p>(platform: &'p dyn Platform, caller: &Caller) -> Result<Vec<RunningSession<'p>>> {
    let mut sessions = Vec::new();
    for listed in list_agents(platform, &caller.project, platform.now() - RUNNING)? {
        let is_own =
            listed.agent.session == caller.agent.session || caller.parent.as_ref() == Some(&listed.agent.session);
        if !is_own && listed.agent.subagent.is_none() && listed.parent.is_none() {
            sessions.push(RunningSession { platform, agent: listed.agent, client: listed.surface });
        }
    }
    Ok(sessions)
}

/// The text of the instruction file `file` that the agent loaded at its launch, if that is known.
pub fn loaded_text(platform: &dyn Platform, agent: &Agent, file: &str) -> Option<String> {
    let mark_file = MarkFile::of(platform, agent);
    let hash = *mark_file.read().ok()??.launch?.files.get(file)?;
    SavedTexts::of(platform, &mark_file).find(hash).ok()?
}

/// Queues the text that `word` returns, which is then sent once, as any notice is. Returns whether there was one.
///
/// `word` is given a function that says whether a text is part of a notice that was queued before.
pub fn queue(
    platform: &dyn Platform,
    caller: &Caller,
    word: impl FnOnce(&dyn Fn(&str) -> bool) -> Option<String>,
) -> Result<bool> {
    let mut open = OpenMark::open_or_create(platform, caller, ContextAge::Assumed)?;
    let Some(text) = word(&|part| open.mark.has_staleness_notice_with(part)) else { return Ok(false) };
    open.append(&MarkRecord::StalenessNoticeQueued { text })?;
    Ok(true)
}
