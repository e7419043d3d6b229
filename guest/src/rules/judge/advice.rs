//! The sentences that tell a rule's author what to do about a verdict.

use crate::base::problem::Problem;
use crate::base::wit::judging::{Answer, Period, Verdict};
use crate::rules::pattern::Doubt;
use crate::rules::registry::{GuardMode, Rule};

/// What is known of whether an agent had a rule among its instructions.
#[derive(Clone, Copy)]
pub enum Loaded {
    Yes,
    /// The transcript has no record, but the project's history shows the wording in a file that the client loads.
    Probably,
    No,
    Unknown,
}

impl Loaded {
    pub fn new(recorded: Answer, is_probable: bool) -> Self {
        match recorded {
            Answer::Yes => Self::Yes,
            Answer::No => Self::No,
            Answer::Unknown if is_probable => Self::Probably,
            Answer::Unknown => Self::Unknown,
        }
    }
}

/// Says why a verdict is `unknown`.
pub fn explain_doubt(doubt: Doubt) -> &'static str {
    match doubt {
        Doubt::Damage => "A part of the transcript cannot be read. If it is still being written, judge again later.",
        Doubt::Unparsed => "A command could not be parsed.",
        Doubt::Wrapped => "A command stands behind an unknown program, which may have run it.",
        Doubt::SkillRead => "The agent read a skill's file, and may have used the skill.",
        Doubt::Unresolved => "A command's text does not show its program, an argument or a file.",
        Doubt::Unrecorded => "The transcript does not show what a call returned or wrote.",
        Doubt::Order => "The transcripts have no times by which to order the agents' work.",
        Doubt::Answered => "The person may have asked for it in answer to a question.",
        Doubt::Reasoning => "The agent may only have thought it: this client records reasoning as part of a message.",
        Doubt::Waived => "The person refused a call that would have met the duty, and so may have waived it.",
        Doubt::Undone => "The last edits only took back earlier ones, so the duty may have been met before them.",
        Doubt::Status => {
            "A command's exit status is missing, came too late, or is masked by a pipe or a later command."
        }
        Doubt::Folder => "A command may have run outside the project.",
        Doubt::Branch => "A call may not have run, or not to its end.",
        Doubt::Earlier => "The transcript continues a history that it does not hold, as a fork's may.",
    }
}

/// Joins a problem and its help into one sentence. A `bad-pattern` message starts with a rule's id, which keeps its case.
pub fn as_sentence(problem: &Problem) -> String {
    let mut text = format!("{}: {}.", problem.message, problem.help.as_deref().unwrap_or_default());
    if let Some(first) = text.get_mut(..1).filter(|_| problem.code != "bad-pattern") {
        first.make_ascii_uppercase();
    }
    text
}

/// What the rule's author should do about a verdict. The advice is never to remove the rule or to add a second one.
pub fn next_step(rule: &Rule, verdict: Verdict, loaded: Loaded, period: Period) -> Option<String> {
    let step = match (verdict, loaded) {
        (Verdict::Recurring, Loaded::Yes) => {
            format!("The agent had the change loaded: {}", remedy(rule))
        }
        (Verdict::Recurring, Loaded::Probably) => {
            format!(
                "The change was probably loaded, since git shows it in a file that this client loads: {}",
                remedy(rule)
            )
        }
        (Verdict::Recurring, Loaded::No) => {
            "The change was not loaded: move it to where this agent loads it.".to_owned()
        }
        (Verdict::Recurring, Loaded::Unknown) if rule.text.is_none() => format!(
            "To find out whether the change was loaded, record its wording with `takeback note --amend {} --text`.",
            rule.id
        ),
        (Verdict::Recurring, Loaded::Unknown) => {
            "To find out whether the change was loaded, start this client in the project and ask it to quote the rule."
                .to_owned()
        }
        (Verdict::AddedWork, _) => "Audit the instruction: narrow it to the situation that needs this work.".to_owned(),
        _ => return None,
    };
    Some(if period == Period::Before {
        format!("This is the baseline, and does not count against the change. Were it a later session: {step}")
    } else {
        step
    })
}

/// What to do about a rule that agents break although they have it.
fn remedy(rule: &Rule) -> String {
    let id = &rule.id;
    match rule.guard {
        _ if !rule.can_be_guarded() => "reword it, or make it a check.".to_owned(),
        GuardMode::Off => format!("reword it, or make it a check with `takeback guard {id}`."),
        GuardMode::Warn => format!("reword it, or let its guard deny with `takeback guard {id}`."),
        GuardMode::Deny => {
            "it is guarded now. If it is broken again, see what `takeback doctor` says of the guard.".to_owned()
        }
    }
}
