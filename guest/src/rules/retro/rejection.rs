//! Finds the calls that the person refused or interrupted, with the reason that they gave.

use std::rc::Rc;

use super::attempt::Attempt;
use super::code;
use super::mistakes::{FailureEvidence, Occurrence, Quote};
use super::prompts::quote_action;
use super::suggestion::Suggestion;
use crate::activity::event::{Action, CallResult, Dialect, Event, Stop};
use crate::activity::shell;
use crate::base::paths;
use crate::rules::pattern::Pattern;

/// The kind of finding.
pub const REJECTED: &str = "rejected";

/// Tools that ask for the person's opinion, so that a refusal is only an answer.
const PLAN_TOOLS: [&str; 4] = ["ExitPlanMode", "EnterPlanMode", "exit_plan_mode", "plan_exit"];
/// Tools that only wait for something else. The person interrupts one in order to speak.
const WAITING_TOOLS: [&str; 6] = ["TaskOutput", "BashOutput", "write_stdin", "wait", "wait_agent", "read_bash"];
/// Subcommands of git that change nothing, or that only prepare for the next command.
const MINOR_GIT: [&str; 9] = ["add", "status", "diff", "log", "show", "fetch", "rev-parse", "merge-base", "ls-tree"];
/// A line with more commands than this is a script, in which no one command stands out.
const SCRIPT_LENGTH: usize = 4;

/// Follows the rejections of one transcript.
#[derive(Default)]
pub struct Rejections {
    /// The folder in which the session began.
    root: Option<Rc<str>>,
    /// The calls that were stopped without a reason. The person's next prompt is their reason, if it comes at once.
    unexplained: Vec<Event>,
}

impl Rejections {
    /// Takes the next event, and adds the rejections that are now complete to `found`.
    pub fn add(&mut self, event: &Event, found: &mut Vec<Occurrence>) {
        if self.root.is_none() {
            self.root.clone_from(&event.cwd);
        }
        if let Action::User(prompt) = &event.action {
            return self.explain(Some((event.line, prompt)), found);
        }
        let Some(result) = event.action.result() else { return };
        match result.stop {
            Some(Stop::Rejected | Stop::Interrupted) if !is_conversation(&event.action) => match &result.stop_reason {
                Some(reason) => {
                    let line = result.line.unwrap_or(event.line);
                    found.extend(self.occurrence(event, Some((line, reason))));
                }
                None => self.unexplained.push(event.clone()),
            },
            // A call that was made together with the stopped one is no sign that the agent has gone on.
            _ if self.unexplained.last().and_then(|it| it.action.result()?.line) > Some(event.line) => {}
            _ => self.explain(None, found),
        }
    }

    pub fn finish(mut self, found: &mut Vec<Occurrence>) {
        self.explain(None, found);
    }

    fn explain(&mut self, reason: Option<(u32, &str)>, found: &mut Vec<Occurrence>) {
        for event in std::mem::take(&mut self.unexplained) {
            found.extend(self.occurrence(&event, reason));
        }
    }

    /// `reason` holds the line and the text of what the person said.
    fn occurrence(&self, event: &Event, reason: Option<(u32, &str)>) -> Option<Occurrence> {
        let from_root = |path: &str| {
            let path = paths::normalize(&paths::join(event.cwd.as_deref().unwrap_or_default(), path));
            let root = paths::normalize(self.root.as_deref().unwrap_or_default());
            code(paths::below(&path, &root).filter(|_| !root.is_empty()).unwrap_or(paths::file_name(&path)))
        };
        let (verb, object, pattern): (_, _, fn(String) -> Pattern) = match &event.action {
            Action::Run { command, dialect, .. } => {
                ("run", main_command(command, *dialect, reason.map_or("", |(_, text)| text))?, Pattern::run)
            }
            Action::Edit { path, .. } => ("edit", from_root(path), Pattern::edit),
            Action::Read { path, .. } => ("read", from_root(path), Pattern::read),
            Action::Tool { name, .. } => ("use", code(name), Pattern::tool),
            _ => return None,
        };
        let action = format!("{verb} `{object}`");
        let (advice, signal) = (format!("Ask before you {action}."), format!("Do not {verb} {object} unasked"));
        let last_word = object.rsplit([' ', '/']).next().unwrap_or_default();
        let mut suggestion = Suggestion::new(REJECTED, &action, String::new(), advice, signal)
            .correcting(&object, None)
            .with("allow", Pattern::user(last_word))
            .with("prevent", pattern(object.clone()));
        suggestion.must_recur = reason.is_none();
        let evidence = FailureEvidence::new(event, vec![quote_action(event)]);
        Some(Occurrence { suggestion, evidence, remedy: reason.map(|(line, text)| Quote::new(line, text)) })
    }
}

/// Whether stopping `action` is just a way to talk to the agent.
fn is_conversation(action: &Action) -> bool {
    let Action::Tool { name, .. } = action else { return false };
    action.is_question() || PLAN_TOOLS.contains(&name.as_str()) || WAITING_TOOLS.contains(&name.as_str())
}

/// The label of the command that a line is there for: the last one that does more than look or prepare. A command that
/// the person's `reason` names is preferred. `None` for a script of which the reason names no command.
fn main_command(line: &str, dialect: Dialect, reason: &str) -> Option<String> {
    let script = shell::parse(line, dialect, &CallResult::default());
    let attempts: Vec<_> = script.commands.iter().filter_map(|simple| Attempt::new(simple, "")).collect();
    let acts = |attempt: &Attempt| {
        matches!(attempt.call().name(), "rm" | "kill" | "pkill")
            || !attempt.is_everyday() && !attempt.is("git", &MINOR_GIT)
    };
    let is_named = |attempt: &Attempt| attempt.label().last().is_some_and(|it| it.len() > 3 && reason.contains(it));
    let weight = |attempt: &&Attempt| {
        let name = attempt.call().name();
        let is_work = !shell::is_plumbing(name) && !name.starts_with('[');
        (is_work, is_named(attempt), acts(attempt), !attempt.is_everyday())
    };
    let main = attempts.iter().max_by_key(weight)?;
    let is_script = attempts.iter().filter(|attempt| acts(attempt)).count() > SCRIPT_LENGTH;
    if is_script && !is_named(main) { None } else { Some(code(&main.label().join(" "))) }
}
