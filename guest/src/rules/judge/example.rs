//! Judges one rule on a made-up session, and stores nothing.

use super::digest::{self, Ending};
use super::event_collector::EventCollector;
use super::request::{JudgeRequest, Judgment, TranscriptInfo};
use super::session::Session;
use super::verdict;
use crate::activity::event::{Event, Header};
use crate::base::problem::Result;
use crate::rules::evaluate::RuleSet;
use crate::rules::registry::Rule;
use crate::store::platform::Platform;
use crate::store::project::Project;

/// The folder in which the session takes place. Nothing is read from it.
const ROOT: &str = "/project";

/// The judgment of `rule` in a session that consists of `events`, and has ended.
pub fn judge_example(platform: &dyn Platform, rule: &Rule, events: impl Iterator<Item = Event>) -> Result<Judgment> {
    let project = Project { root: ROOT.to_owned(), git_dir: None, remotes: Vec::new() };
    let request = JudgeRequest::new(project, vec![rule.clone()]);
    let now = platform.now();
    let header = Header { cwd: Some(ROOT.into()), began: Some(now), last_active: Some(now), ..Header::default() };
    let transcript =
        TranscriptInfo { name: "example".into(), session: None, version: String::new(), created: None, modified: now };
    let mut collector = EventCollector::new(&request, transcript, Vec::new());
    collector.add_events(&header, events);

    let digests = [collector.finish(header, Ending::Final)];
    let transcripts = digest::decode(&request, &digests)?;
    let rules = RuleSet::new([rule]).rules;
    Ok(verdict::decide(&rules[0], &Session::gather(&transcripts, now)[0]).judgment)
}
