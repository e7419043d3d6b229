//! Shows what the component counted: in the terminal, as JSON, and as a page. The words that they share are here.

mod charts;
pub mod json;
pub mod page;
pub mod terminal;

use crate::render::output::{count, instant};
use crate::runtime::wit::reporting::{Answers, Basis, ChangeReport, Tally, Trend};

const CAVEAT: &str = "This is observation, not an experiment: tasks, models and people changed too. \
    Ranges are 95% Wilson intervals. Sessions that the transcripts cannot decide are in no count.";

const NO_CHANGES: &str = "No applied change is recorded. Record one with `takeback note --applied`, \
    or take the rules that the project has with `takeback adopt` (`takeback adopt --accept all` without a terminal).";

impl Trend {
    fn name(self) -> &'static str {
        match self {
            Self::NotEnoughData => "not-enough-data",
            Self::NoClearChange => "no-clear-change",
            Self::Fell => "fell",
            Self::Rose => "rose",
        }
    }

    fn phrase(self) -> &'static str {
        match self {
            Self::NotEnoughData => "not enough data",
            Self::NoClearChange => "no clear change",
            Self::Fell => "recurs less",
            Self::Rose => "recurs more",
        }
    }
}

impl Tally {
    /// From 0 to 1; none without a session.
    fn share(&self) -> Option<f64> {
        (self.met > 0).then(|| f64::from(self.recurred) / f64::from(self.met))
    }

    /// `3 of 10`.
    fn fraction(&self) -> String {
        format!("{} of {}", self.recurred, self.met)
    }

    /// `30% (11–60%)`.
    fn estimate(&self) -> Option<String> {
        let (share, range) = self.share().zip(self.interval.as_ref())?;
        Some(format!("{:.0}% ({:.0}–{:.0}%)", 100.0 * share, 100.0 * range.low, 100.0 * range.high))
    }
}

impl Answers {
    /// `in 4 of 5 sessions; unknown in 2`. What is unknown is never counted as a no.
    fn phrase(&self) -> String {
        let known = format!("in {} of {}", self.yes, count((self.yes + self.no) as usize, "session"));
        match (self.yes + self.no, self.unknown) {
            (0, 0) => "situation not seen since the change".to_owned(),
            (0, unknown) => format!("unknown in {}", count(unknown as usize, "session")),
            (_, 0) => known,
            (_, unknown) => format!("{known}; unknown in {unknown}"),
        }
    }
}

impl ChangeReport {
    /// What the tallies count.
    fn measure(&self) -> &'static str {
        match self.basis {
            Basis::Situations => "Recurred, of the sessions in which the situation arose",
            Basis::Sessions => "Recurred, of all sessions: the change names no situation",
        }
    }

    /// The labelled tallies. Sessions that lacked the change are listed only when there are some.
    fn tallies(&self) -> Vec<(&'static str, &Tally)> {
        let apart = Some(("Not loaded", &self.apart)).filter(|_| self.apart.met > 0);
        [("Before", &self.before), ("After", &self.after)].into_iter().chain(apart).collect()
    }

    /// The labelled figures beside the tallies.
    fn facts(&self) -> Vec<(&'static str, String)> {
        let rare = [
            ("Added work", self.added_work, "session", ""),
            ("Given", self.given, "verdict", ", not computed"),
            ("Excused", self.excused, "session", ", in no count"),
        ];
        let rare = rare.into_iter().filter(|&(_, number, ..)| number > 0);
        let rare = rare.map(|(label, number, noun, rest)| (label, count(number as usize, noun) + rest));
        [("Loaded", self.loaded.phrase()), ("Consulted", self.consulted.phrase())].into_iter().chain(rare).collect()
    }

    /// `applied 2026-12-25 · AGENTS.md:4 · #12`.
    fn provenance(&self) -> String {
        let change = &self.change;
        let applied = Some(format!("applied {}", day(change.at)));
        let parts =
            [applied, change.location.clone(), change.source_id.clone(), change.ended.then(|| "ended".to_owned())];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    }
}

/// `2026-12-25`, in UTC.
fn day(milliseconds: i64) -> String {
    instant(milliseconds).strftime("%F").to_string()
}
