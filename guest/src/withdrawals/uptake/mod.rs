//! Reads an agent's transcript for what became of its notices. `wit/uptake.wit` has the contract.
//!
//! A mark says what a hook sent. Only the transcript shows that the client passed it on, and what the agent did next.

#[cfg(test)]
mod tests;

use std::collections::HashMap;

use super::delivery::sent_rows;
use super::ledger::{Ledger, LedgerEntry, shown_id};
use super::repeats::Writing;
use super::scan::Claims;
use crate::activity::event::{Action, Event, Header};
use crate::activity::transcript::{Reader, RecordedNotice, Sidelines};
use crate::base::problem::Result;
use crate::base::time::{SECOND, Timestamp};
use crate::base::wit::sessions::Presence;
use crate::base::wit::uptake::{Liveness, Review, WithdrawalUptake};
use crate::base::{secrets, text};
use crate::store::platform::Platform;

/// An agent that has been silent for longer is no longer called live.
const LIVE_FOR: Timestamp = 15 * 60 * SECOND;
const PROMPT_LENGTH: usize = 80;

/// A place in a transcript. The time orders the records of a transcript that is all on one line.
type Place = (u32, Option<Timestamp>);

pub struct Reviewer {
    reader: Reader,
    ledger: Ledger,
    conduct: Conduct,
}

/// What the events of one agent show.
struct Conduct {
    presence: Presence,
    claims: Claims,
    has_events: bool,
    has_gaps: bool,
    first_prompt: Option<String>,
    /// Where the agent stated each claim, by the id of its withdrawal.
    statements: HashMap<String, Vec<Place>>,
}

impl Reviewer {
    pub fn new(platform: &dyn Platform, presence: Presence) -> Self {
        let ledger = Ledger::load(platform, &presence.project);
        let claims = Claims::new(&ledger, &[]);
        let conduct = Conduct {
            presence,
            claims,
            has_events: false,
            has_gaps: false,
            first_prompt: None,
            statements: HashMap::new(),
        };
        Self { reader: Reader::with_sidelines(), ledger, conduct }
    }

    pub fn push(&mut self, piece: &str) {
        self.reader.push(piece, &mut |event| self.conduct.observe(&event));
    }

    pub fn finish(self, platform: &dyn Platform) -> Result<Review> {
        let Self { reader, ledger, mut conduct } = self;
        let read = reader.finish_with_sidelines(&mut |event| conduct.observe(&event));
        let (header, mut sidelines) = read.unwrap_or_default();
        sidelines.notices.retain(|notice| conduct.is_agent(notice.agent.as_deref()));

        let sent = sent_rows(platform, &conduct.presence.agent, &ledger)?;
        let mut withdrawals = Vec::new();
        for entry in ledger.in_force() {
            let notice = first_notice_of(entry, &sidelines.notices);
            if notice.is_some() || sent.contains(&entry.key) {
                let id = entry.row.id.clone();
                let repeated = notice.map(|notice| conduct.lines_after(notice, &id)).unwrap_or_default();
                withdrawals.push(WithdrawalUptake { id, received: notice.map(|notice| notice.line), repeated });
            }
        }
        Ok(Review {
            has_transcript: conduct.has_events || !sidelines.notices.is_empty(),
            has_gaps: conduct.has_gaps,
            liveness: conduct.liveness(&header, &sidelines, platform.now()),
            branch: sidelines.branch,
            first_prompt: conduct.first_prompt,
            withdrawals,
        })
    }
}

impl Conduct {
    fn observe(&mut self, event: &Event) {
        if !self.is_agent(event.agent.as_deref()) {
            return;
        }
        self.has_events = true;
        match &event.action {
            Action::Gap(_) => self.has_gaps = true,
            Action::User(prompt) if self.first_prompt.is_none() => {
                self.first_prompt = Some(text::shorten(&text::unwrapped(&secrets::mask(prompt)), PROMPT_LENGTH).into());
            }
            _ if self.claims.size() > 0 => {
                for claim in Writing::of(event).repeats(&self.claims, &[]) {
                    self.statements.entry(claim.id.clone()).or_default().push((event.line, event.time));
                }
            }
            _ => {}
        }
    }

    /// Whether the transcript means this agent by `name`, which is `None` for a session's main agent.
    fn is_agent(&self, name: Option<&str>) -> bool {
        let Presence { agent, parent, .. } = &self.presence;
        name == agent.subagent.as_deref().or(parent.as_ref().map(|_| agent.session.as_str()))
    }

    fn lines_after(&self, notice: &RecordedNotice, id: &str) -> Vec<u32> {
        let later = self.statements.get(id).into_iter().flatten().filter(|&&place| place > (notice.line, notice.time));
        let mut lines: Vec<_> = later.map(|&(line, _)| line).collect();
        lines.dedup();
        lines
    }

    fn liveness(&self, header: &Header, sidelines: &Sidelines, now: Timestamp) -> Liveness {
        // A subagent gets no prompts, so the end of its turn is its end.
        if sidelines.has_exited || header.ended && header.agent.is_some() {
            Liveness::Ended
        } else if now - self.presence.active.max(header.last_active.unwrap_or_default()) <= LIVE_FOR {
            Liveness::Live
        } else {
            Liveness::Quiet
        }
    }
}

fn first_notice_of<'n>(entry: &LedgerEntry, notices: &'n [RecordedNotice]) -> Option<&'n RecordedNotice> {
    let label = format!("Row {}", shown_id(&entry.row.id)).replace('\\', "\\\\").replace('"', "\\\"");
    notices.iter().find(|notice| notice.json.split(&label).skip(1).any(|rest| rest.starts_with([' ', ',', '\\', '"'])))
}
