//! Collects what a transcript shows beside its events: takeback's own notices, the git branch, and the client's exit.
//!
//! Only `status` needs these. They are read in a second pass over each record, so that judging does not pay for them.

use std::rc::Rc;

use super::formats::Record;
use super::injected::NOTICE_PREFIX;
use super::json::{Json, fields};
use super::timeline::Timeline;
use crate::base::time::Timestamp;

#[derive(Default)]
pub struct Sidelines {
    pub notices: Vec<RecordedNotice>,
    /// The branch that was recorded last.
    pub branch: Option<String>,
    /// Whether the client recorded its exit, and has not been resumed since.
    pub has_exited: bool,
    /// Whether the client exits when its turn ends, as `codex exec` does.
    is_one_turn: bool,
}

/// A notice of withdrawn claims that the client gave to an agent.
pub struct RecordedNotice {
    pub line: u32,
    pub time: Option<Timestamp>,
    pub agent: Option<Rc<str>>,
    /// The notice, still escaped as JSON, and the rest of its record.
    pub json: String,
}

fields! {
    /// The keys that matter here, from the records of all clients.
    struct AnyRecord<'a> {
        r#type: Json<'a>,
        git_branch: Json<'a> = "gitBranch",
        attachment: Body<'a>,
        payload: Body<'a>,
        data: Body<'a>,
    }

    struct Body<'a> {
        r#type: Json<'a>,
        role: Json<'a>,
        originator: Json<'a>,
        git: Checkout<'a>,
        context: Checkout<'a>,
    }

    struct Checkout<'a> {
        branch: Json<'a>,
    }
}

impl Sidelines {
    /// Call it after the format has read `record`, so that `timeline` has its agent and its time.
    pub(super) fn read(&mut self, record: Record, timeline: &Timeline) {
        let any: AnyRecord = Json(record.json).parse();
        let branch = any.git_branch.or(any.payload.git.branch).or(any.data.context.branch).string();
        if let Some(branch) = branch.filter(|branch| !branch.is_empty() && branch != "HEAD") {
            self.branch = Some(branch.into_owned());
        }
        match (any.r#type.word(), any.payload.r#type.word()) {
            ("session_meta", _) => self.is_one_turn = any.payload.originator.word() == "codex_exec",
            ("cost-state" | "result" | "session.shutdown", _) | (_, "shutdown_complete") => self.has_exited = true,
            (_, "task_complete") => self.has_exited = self.is_one_turn,
            ("user" | "assistant" | "session.resume" | "user.message", _) | (_, "task_started") => {
                self.has_exited = false
            }
            _ => {}
        }
        if let Some(notice) = notice_in(record.json).filter(|_| any.reaches_agent()) {
            let (time, agent) = (timeline.header.last_active, timeline.agent.clone());
            self.notices.push(RecordedNotice { line: record.line, time, agent, json: notice.to_owned() });
        }
    }
}

impl AnyRecord<'_> {
    /// False for the agent's own words, and for a client's log of a hook, whose output it may yet have dropped.
    fn reaches_agent(&self) -> bool {
        !matches!(self.r#type.word(), "assistant" | "assistant.message" | "progress" | "event_msg")
            && self.payload.role.word() != "assistant"
            && matches!(self.attachment.r#type.word(), "" | "hook_additional_context")
    }
}

fn notice_in(json: &str) -> Option<&str> {
    let start = memchr::memmem::find(json.as_bytes(), NOTICE_PREFIX.as_bytes())?;
    Some(&json[start..]).filter(|notice| notice.contains("withdrawn claim"))
}
