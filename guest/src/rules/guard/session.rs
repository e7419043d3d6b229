//! The guards of one running session.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::firings::{self, Firing};
use super::state::{GuardState, Objection, SEND_BACK_LIMIT, live_event};
use super::{cues, reason};
use crate::activity::event::{Action, CallResult, Event, Outcome};
use crate::activity::tasks::TaskTimeline;
use crate::activity::transcript::live;
use crate::activity::undo::RecentEdits;
use crate::base::problem::{Error, Result};
use crate::base::time::Timestamp;
use crate::base::wit::guards::{CallCues, Decision, ToolCall, ToolResult};
use crate::base::wit::history::FileVersion;
use crate::base::{paths, text};
use crate::rules::evaluate::{CompiledRule, EventRole, RuleSet, SessionCoverage, TaskDuties, TaskProgress};
use crate::rules::pattern::{Hit, Matcher, ProjectFolders};
use crate::rules::registry::{self, Flag, GuardMode, Rule, RuleList};
use crate::store::platform::Platform;
use crate::store::project::Project;

/// The state behind the WIT's `session-guard`, which documents the methods.
#[derive(Default, Serialize, Deserialize)]
pub struct SessionGuard {
    session: String,
    /// The folder in which the session began.
    folder: String,
    folders: ProjectFolders,
    /// The guarded rules. They are kept here because reading the registry takes longer than all the rest of a decision.
    rules: Vec<Rule>,
    /// One for each rule.
    states: Vec<GuardState>,
    task_progress: TaskProgress,
    recent_edits: RecentEdits,
    /// How many events have been observed.
    event_count: usize,
    times_sent_back: usize,
    /// The id of the call that a guard last objected to. A client that has the hook twice asks about each call twice.
    last_objected_call: Option<String>,
    #[serde(skip)]
    tasks: Rc<TaskTimeline>,
    #[serde(skip)]
    have_cues_changed: bool,
}

impl SessionGuard {
    pub fn new(session: String, folder: String) -> Self {
        let mut folders = ProjectFolders::default();
        folders.set_start_if_unknown(Some(&folder));
        Self { session, folder, folders, ..Self::default() }
    }

    /// The state in postcard's format, followed by its [`checksum`].
    pub fn save(&self) -> Vec<u8> {
        let mut saved = postcard::to_allocvec(self).expect("every list has a length");
        saved.extend(checksum(&saved));
        saved
    }

    pub fn restore(saved: &[u8]) -> Option<Self> {
        let (state, saved_checksum) = saved.split_last_chunk()?;
        if checksum(state) == *saved_checksum { postcard::from_bytes(state).ok() } else { None }
    }

    pub fn load_guards(
        &mut self,
        platform: &dyn Platform,
        project: &Project,
        is_beginning: bool,
        reports_prompts: bool,
    ) -> Result<u32> {
        let RuleList { mut rules, problems } = registry::rules(platform, project);
        // A file that cannot be read may hold the row that switched a guard off.
        let unreadable = problems.into_iter().find(|problem| problem.line.is_none());
        rules.retain(|rule| rule.is_guarded() && unreadable.is_none());
        for rule in &mut rules {
            (rule.examples, rule.earlier_texts) = (None, Vec::new());
        }
        if !rules.iter().map(identity).eq(self.rules.iter().map(identity)) {
            self.task_progress = TaskProgress::default();
        }

        let coverage = SessionCoverage { has_beginning: is_beginning, has_every_agent: true, is_ordered: true };
        let mut known: Vec<_> = self.rules.iter().zip(std::mem::take(&mut self.states)).collect();
        for rule in &RuleSet::new(&rules).rules {
            self.states.push(match known.iter().position(|(old, _)| identity(old) == identity(rule.recorded)) {
                Some(index) => known.swap_remove(index).1,
                None => GuardState::new(rule, coverage, reports_prompts),
            });
        }
        self.rules = rules;
        self.add_worktrees(std::slice::from_ref(&project.root));
        self.have_cues_changed = true;
        match unreadable {
            Some(problem) => Err(Error::StoreFailed(problem)),
            None => Ok(self.rules.len() as u32),
        }
    }

    pub fn add_worktrees(&mut self, roots: &[String]) {
        for root in roots {
            self.folders.add_root(paths::normalize(root));
        }
    }

    pub fn needs_task_files(&self) -> bool {
        self.rules.iter().any(|rule| rule.has(Flag::Require) || rule.has(Flag::Then))
    }

    pub fn set_task_files(&mut self, files: Vec<FileVersion>) {
        self.tasks = Rc::new(TaskTimeline::new(files));
    }

    pub fn report_prompt(&mut self, platform: &dyn Platform, text: &str) {
        if let Some(prompt) = live::prompt(text) {
            self.observe(platform, EventRole::Prompt, &[prompt]);
        }
    }

    pub fn files_to_check(&self, call: &ToolCall) -> Vec<String> {
        self.events_of(call, None).iter().filter_map(unknown_file).collect()
    }

    pub fn check_call(&mut self, platform: &dyn Platform, call: &ToolCall, files: &[FileVersion]) -> Decision {
        let mut events = self.events_of(call, None);
        for event in &mut events {
            if let Some(file) = files.iter().find(|file| unknown_file(event).as_ref() == Some(&file.path)) {
                live::set_old_text(event, file.text.as_deref());
            }
        }
        let now = platform.now();
        let (rules, mut matcher) = compile(&self.rules, &self.folders, &self.tasks, &self.task_progress);
        let hits_by_event: Vec<_> = events.iter().map(|event| matcher.hits(event, now)).collect();
        let mut objections = Vec::new();
        for (rule, state) in rules.iter().zip(&self.states) {
            let check = |hits: &Vec<Hit>| state.check(rule, &live_event(self.event_count, EventRole::Action, hits));
            if let Some(objection) = hits_by_event.iter().find_map(check) {
                objections.push((rule, objection));
            }
        }
        let is_denied = objections.iter().any(|(rule, _)| rule.recorded.guard == GuardMode::Deny);
        if is_denied {
            objections.retain(|(rule, _)| rule.recorded.guard == GuardMode::Deny);
        } else {
            let hits = hits_by_event.concat();
            for (rule, state) in rules.iter().zip(&mut self.states) {
                state.await_result(rule, key_of(call), &hits, now);
            }
        }
        if objections.is_empty() {
            return Decision::Pass;
        }

        let is_repeat = call.id.is_some() && call.id == self.last_objected_call;
        self.last_objected_call.clone_from(&call.id);
        let mut most_refusals = 0;
        for (rule, _) in &objections {
            let state = &mut self.states[rule.index];
            if !is_repeat {
                let firing = if is_denied { Firing::Denied { is_first: state.refusals == 0 } } else { Firing::Warned };
                firings::record(platform, rule.recorded, &self.session, firing);
                self.have_cues_changed |= is_denied && state.refusals == 0;
                state.refusals += u32::from(is_denied);
            }
            most_refusals = most_refusals.max(state.refusals);
        }
        if is_denied {
            let is_command = matches!(events[0].action, Action::Run { .. });
            Decision::Refuse(reason::denial(&objections, is_command, most_refusals))
        } else {
            Decision::Warn(reason::warning(&objections))
        }
    }

    pub fn report_result(&mut self, platform: &dyn Platform, call: &ToolCall, result: ToolResult) {
        for state in &mut self.states {
            state.stop_waiting(key_of(call));
        }
        let outcome = match result.succeeded {
            Some(true) => Outcome::Ok,
            Some(false) => Outcome::Failed,
            None => Outcome::Unknown,
        };
        let events = self.events_of(call, Some(CallResult { outcome, output: result.output, ..CallResult::default() }));
        self.observe(platform, EventRole::Action, &events);
    }

    pub fn check_stop(&mut self, platform: &dyn Platform, last_message: Option<String>) -> Decision {
        if let Some(message) = last_message {
            self.observe(platform, EventRole::Action, &[Event::new(0, Action::Say(message))]);
        }
        if self.times_sent_back >= SEND_BACK_LIMIT {
            return Decision::Pass;
        }
        let rules = RuleSet::new(&self.rules).rules;
        let mut objections: Vec<(_, Objection)> = Vec::new();
        for (rule, state) in rules.iter().zip(&mut self.states) {
            // A stopping agent can be told nothing without being sent back, so a guard that only warns stays silent.
            if rule.recorded.guard == GuardMode::Deny
                && let Some(objection) = state.check_stop(rule)
            {
                let firing = Firing::SentBack { is_first: state.refusals == 0 };
                firings::record(platform, rule.recorded, &self.session, firing);
                state.refusals += 1;
                objections.push((rule, objection));
            }
        }
        if objections.is_empty() {
            return Decision::Pass;
        }
        self.times_sent_back += 1;
        self.have_cues_changed = true;
        Decision::Refuse(reason::send_back(&objections))
    }

    pub fn changed_cues(&mut self) -> Option<CallCues> {
        if !std::mem::take(&mut self.have_cues_changed) {
            return None;
        }
        Some(cues::of_guards(&RuleSet::new(&self.rules), &self.states, self.tasks.clone(), &self.folder))
    }

    /// Gives every guard the events of something that has happened.
    fn observe(&mut self, platform: &dyn Platform, role: EventRole, events: &[Event]) {
        let (rules, mut matcher) = compile(&self.rules, &self.folders, &self.tasks, &self.task_progress);
        for event in events {
            let hits = matcher.hits(event, platform.now());
            let role = if self.recent_edits.is_undone_by(&event.action) { EventRole::Undo } else { role };
            for (rule, state) in rules.iter().zip(&mut self.states) {
                let refusals = state.refusals;
                if let Some(sequel) = state.observe(rule, &live_event(self.event_count, role, &hits)) {
                    firings::record(platform, rule.recorded, &self.session, Firing::Sequel(sequel));
                }
                self.have_cues_changed |= state.refusals != refusals;
            }
            self.event_count += 1;
        }
        self.folders = matcher.patterns.folders;
        self.task_progress = matcher.task_duties.progress();
    }

    fn events_of(&self, call: &ToolCall, result: Option<CallResult>) -> Vec<Event> {
        live::call(&call.name, &call.input, call.folder.as_deref().unwrap_or(&self.folder), result)
    }
}

/// Finds an event's hits as the judge does: by the patterns themselves, and through the project's tasks.
struct EventMatcher {
    patterns: Matcher,
    task_duties: TaskDuties,
}

impl EventMatcher {
    fn hits(&mut self, event: &Event, now: Timestamp) -> Vec<Hit> {
        let (mut hits, mut script) = self.patterns.hits(event);
        self.task_duties.add_hits(event, now, &self.patterns.folders, &mut hits, &mut script);
        hits
    }
}

fn compile<'r>(
    rules: &'r [Rule],
    folders: &ProjectFolders,
    tasks: &Rc<TaskTimeline>,
    progress: &TaskProgress,
) -> (Vec<CompiledRule<'r>>, EventMatcher) {
    let set = RuleSet::new(rules);
    let mut task_duties = TaskDuties::new(&set, tasks.clone());
    task_duties.set_progress(progress.clone());
    (set.rules, EventMatcher { patterns: Matcher::new(set.patterns, folders.clone()), task_duties })
}

/// A guard's state stays valid while this stays the same. A new wording or a change between warning and denying keeps it.
fn identity(rule: &Rule) -> impl PartialEq {
    (&rule.id, &rule.patterns, rule.file(), rule.guarded_since)
}

/// What links a call's request to its result.
fn key_of(call: &ToolCall) -> u64 {
    match &call.id {
        Some(id) => text::hash([id.as_str()]),
        None => text::hash([call.name.as_str(), &call.input]),
    }
}

/// The path of the file that `event` writes, if the call does not show whether that file exists or what it holds.
fn unknown_file(event: &Event) -> Option<String> {
    match &event.action {
        Action::Edit { path, change, .. } if change.created.is_none() => Some(paths::join(event.cwd.as_deref()?, path)),
        _ => None,
    }
}

/// The checksum depends on this build's sources, so the saved format may change freely.
fn checksum(state: &[u8]) -> [u8; 8] {
    xxh3_64_with_seed(state, text::hash(option_env!("TAKEBACK_SOURCES"))).to_le_bytes()
}
