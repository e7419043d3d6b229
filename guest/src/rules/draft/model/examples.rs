//! The examples of a draft: made-up sessions that break the rule and that keep it. The judge reads them as it reads a
//! transcript, so no command in them is ever executed.

use serde::{Deserialize, Serialize};

use crate::activity::event::{Action, CallResult, Dialect, Event, FileChange, Outcome, Replacement};
use crate::base::problem::{Problem, Result};
use crate::base::wit::judging::Verdict;
use crate::base::{input, secrets, text};
use crate::rules::judge;
use crate::rules::registry::{Flag, Rule};
use crate::store::platform::Platform;

/// The most examples that a draft may have under `breaks`, and under `keeps`.
const EXAMPLE_LIMIT: usize = 20;

#[derive(Deserialize, Serialize)]
pub struct Examples {
    breaks: Vec<Vec<Step>>,
    keeps: Vec<Vec<Step>>,
}

/// One thing that happens in an example. Every call succeeds.
#[derive(Deserialize, Serialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "a step is not {run}, {read}, {edit, adds}, {new, adds}, {skill} or {user}"
)]
enum Step {
    Run {
        run: String,
    },
    Read {
        read: String,
    },
    Edit {
        edit: String,
        #[serde(default)]
        adds: String,
    },
    New {
        new: String,
        #[serde(default)]
        adds: String,
    },
    Skill {
        skill: String,
    },
    User {
        user: String,
    },
}

impl Examples {
    /// The examples as the registry stores them. Fails if they are too long for it, or hold a credential.
    pub fn to_json(&self) -> Result<String> {
        let json = serde_json::to_string(self).expect("examples hold only strings");
        input::text("the text of its examples", &json)?;
        Ok(json)
    }

    /// Fails unless `rule` accuses each example of `breaks`, and none of `keeps`.
    pub fn run(&self, platform: &dyn Platform, rule: &Rule) -> Result<()> {
        let failure = |cause: String| Problem::new("bad-draft", cause).invalid();
        for (name, examples, is_breach) in [("breaks", &self.breaks, true), ("keeps", &self.keeps, false)] {
            if examples.is_empty() || examples.len() > EXAMPLE_LIMIT || examples.iter().any(Vec::is_empty) {
                return Err(failure(format!("`{name}` must have 1 to {EXAMPLE_LIMIT} examples, each with a step")));
            }
            for (number, steps) in (1..).zip(examples) {
                let judgment =
                    judge::judge_example(platform, rule, (1..).zip(steps).map(|(line, step)| step.event(line)))?;
                if (judgment.verdict == Verdict::Recurring) == is_breach {
                    continue;
                }
                let example = format!("example {number} of `{name}`");
                return Err(failure(match (judgment.evidence.last(), judgment.why_unknown) {
                    (Some(step), _) if !is_breach => format!("it accuses {example}, at {}", quote(&step.text)),
                    // Without `--when`, every session that is not accused is `unknown`.
                    (_, Some(why)) if rule.has(Flag::When) => format!("it cannot decide {example}. {why}"),
                    _ => format!("it does not accuse {example}"),
                }));
            }
        }
        Ok(())
    }
}

impl Step {
    fn event(&self, line: u32) -> Event {
        let result = CallResult { outcome: Outcome::Ok, output: Some(String::new()), ..CallResult::default() };
        let mut used_skill = None;
        let action = match self {
            Self::Run { run } => Action::Run { command: run.clone(), dialect: Dialect::Posix, result },
            Self::Read { read } => Action::Read { path: read.clone(), result },
            Self::Edit { edit: path, adds } | Self::New { new: path, adds } => {
                let insertion = Replacement { before: Some(String::new()), after: adds.clone() };
                let change =
                    FileChange { created: Some(matches!(self, Self::New { .. })), replacements: vec![insertion] };
                Action::Edit { path: path.clone(), added: adds.clone(), change, result }
            }
            Self::Skill { skill } => {
                used_skill = Some(skill.trim_start_matches('/').to_owned());
                Action::Tool { name: "Skill".to_owned(), result }
            }
            Self::User { user } => Action::User(user.clone()),
        };
        Event { skill: used_skill, ..Event::new(line, action) }
    }
}

/// The start of a text from an answer, made safe to show in a message.
pub fn quote(untrusted: &str) -> String {
    text::quote(&text::shorten(&secrets::mask(untrusted), 100))
}
