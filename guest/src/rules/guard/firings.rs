//! The log of what each guard did, and of what agents did next. It stays on the machine, and holds no commands.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::base::problem::Problem;
use crate::base::text;
use crate::base::time::Timestamp;
use crate::base::wit::guards::GuardFirings;
use crate::rules::registry::Rule;
use crate::store::jsonl;
use crate::store::platform::{Durability, File, Platform, Tier};

/// `is_first` is false for a refusal that follows another with no [`Sequel`] between them.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Firing {
    Denied { is_first: bool },
    SentBack { is_first: bool },
    Warned,
    Sequel(Sequel),
}

/// What an agent did when it came back to the rule's situation after a refusal.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Sequel {
    Complied,
    Bypassed,
    Unclear,
}

#[derive(Serialize, Deserialize)]
struct FiringRow {
    time: Timestamp,
    session: String,
    event: Firing,
}

/// Appends a row. A failure is ignored, since it only makes a count too low.
pub fn record(platform: &dyn Platform, rule: &Rule, session: &str, event: Firing) {
    let row = FiringRow { time: platform.now(), session: session.to_owned(), event };
    let _ = file(platform, rule).append(&jsonl::line(&row), Durability::Process);
}

/// Adds up the log of the rule's guard. Whatever cannot be read is added to `problems`.
pub fn count_firings(platform: &dyn Platform, rule: &Rule, problems: &mut Vec<Problem>) -> GuardFirings {
    let file = file(platform, rule);
    let text = file.read_rows().map_err(|error| problems.push(error.into_problem())).unwrap_or_default();
    let (lines, damage) = jsonl::parse::<FiringRow>(&text, &file.label());
    problems.extend(damage);

    let mut counts = GuardFirings::default();
    let (mut sessions, mut first_refusals) = (BTreeSet::new(), 0);
    for FiringRow { time, session, event } in lines.into_iter().map(|line| line.value) {
        match event {
            Firing::Denied { .. } => counts.denied += 1,
            Firing::SentBack { .. } => counts.sent_back += 1,
            Firing::Warned => counts.warned += 1,
            Firing::Sequel(Sequel::Complied) => counts.complied += 1,
            Firing::Sequel(Sequel::Bypassed) => counts.bypassed += 1,
            Firing::Sequel(Sequel::Unclear) => counts.unclear += 1,
        }
        if matches!(event, Firing::Denied { is_first: true } | Firing::SentBack { is_first: true }) {
            first_refusals += 1;
        }
        if !matches!(event, Firing::Sequel(_)) {
            sessions.insert(session);
            counts.last = counts.last.max(Some(time));
        }
    }
    let dropped = u32::saturating_sub(first_refusals, counts.complied + counts.bypassed + counts.unclear);
    GuardFirings { sessions: sessions.len() as u32, dropped, ..counts }
}

fn file<'p>(platform: &'p dyn Platform, rule: &Rule) -> File<'p> {
    // The id is hashed because it may come from a teammate's row, and so may be unsafe as a file name.
    File::new(platform, Tier::Machine, format!("takeback/firings/{:016x}.jsonl", text::hash([&*rule.id])))
}
