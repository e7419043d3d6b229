//! The labels and phrases that the report's text, JSON and page share.

use crate::ops::plural::count;
use crate::render::time::day;
use crate::runtime::wit::reporting::{Answers, Basis, Tally, Trend};
use crate::runtime::wit::verdicts::{RuleReport, Standing};

pub const CAVEAT: &str = "This is observation, not an experiment: tasks, models and people changed too. \
    Ranges are 95% Wilson intervals. Sessions that the transcripts cannot decide are in no count.";

pub const NO_CHANGES: &str = "No applied change is recorded. Record one with `takeback note --applied`, \
    or take the rules that the project has with `takeback adopt` (`takeback adopt --accept all` without a terminal).";

impl Trend {
    pub fn name(self) -> &'static str {
        match self {
            Self::NotEnoughData => "not-enough-data",
            Self::NoClearChange => "no-clear-change",
            Self::Fell => "fell",
            Self::Rose => "rose",
        }
    }

    pub fn phrase(self) -> &'static str {
        match self {
            Self::NotEnoughData => "not enough data",
            Self::NoClearChange => "no clear change",
            Self::Fell => "recurs less",
            Self::Rose => "recurs more",
        }
    }
}

impl Standing {
    pub fn name(self) -> &'static str {
        match self {
            Self::OftenBroken => "often-broken",
            Self::SometimesBroken => "sometimes-broken",
            Self::Kept => "kept",
            Self::NotEncountered => "not-encountered",
            Self::NotEnoughData => "not-enough-data",
        }
    }
}

impl Tally {
    /// The share of sessions in which the mistake recurred, from 0 to 1. `None` if no session was counted.
    pub fn share(&self) -> Option<f64> {
        if self.met == 0 {
            return None;
        }
        Some(f64::from(self.recurred) / f64::from(self.met))
    }

    /// The counts, as in `3 of 10`.
    pub fn fraction(&self) -> String {
        format!("{} of {}", self.recurred, self.met)
    }

    /// The share with its confidence interval, as in `30% (11–60%)`.
    pub fn estimate(&self) -> Option<String> {
        let (share, range) = self.share().zip(self.interval.as_ref())?;
        Some(format!("{:.0}% ({:.0}–{:.0}%)", 100.0 * share, 100.0 * range.low, 100.0 * range.high))
    }
}

impl Answers {
    /// The counts, as in `in 4 of 5 sessions; unknown in 2`. An unknown answer is never counted as a no.
    pub fn phrase(&self) -> String {
        let known = format!("in {} of {}", self.yes, count((self.yes + self.no) as usize, "session"));
        match (self.yes + self.no, self.unknown) {
            (0, 0) => "situation not seen since the change".to_owned(),
            (0, unknown) => format!("unknown in {}", count(unknown as usize, "session")),
            (_, 0) => known,
            (_, unknown) => format!("{known}; unknown in {unknown}"),
        }
    }
}

impl RuleReport {
    /// The caption that says which sessions the tallies count.
    pub fn measure(&self) -> &'static str {
        match self.basis {
            Basis::Situations => "Recurred, of the sessions in which the situation arose",
            Basis::Sessions => "Recurred, of all sessions: the change names no situation",
        }
    }

    /// The tallies, with their labels. The one for sessions that had not loaded the rule is left out if it is empty.
    pub fn tallies(&self) -> Vec<(&'static str, &Tally)> {
        let mut tallies = vec![("Before", &self.before), ("After", &self.after)];
        if self.apart.met > 0 {
            tallies.push(("Not loaded", &self.apart));
        }
        tallies
    }

    /// How many sessions are in no tally because their verdict is `unknown`.
    pub fn unknown_sessions(&self) -> u32 {
        self.unknown.iter().map(|group| group.sessions).sum()
    }

    /// The other figures, with their labels. A count of zero is left out.
    pub fn facts(&self) -> Vec<(&'static str, String)> {
        let mut facts = vec![("Loaded", self.loaded.phrase()), ("Consulted", self.consulted.phrase())];
        let counts = [
            ("Added work", self.added_work, "session", ""),
            ("Given", self.given, "verdict", ", not computed"),
            ("Excused", self.excused, "session", ", in no count"),
        ];
        for (label, number, noun, rest) in counts {
            if number > 0 {
                facts.push((label, count(number as usize, noun) + rest));
            }
        }
        facts
    }

    /// When the rule was applied and where it came from, as in `applied 2026-12-25 · AGENTS.md:4 · #12`.
    pub fn provenance(&self) -> String {
        let rule = &self.rule;
        let mut parts = vec![format!("applied {}", day(rule.at))];
        parts.extend(rule.location.clone());
        parts.extend(rule.source_id.clone());
        if rule.ended {
            parts.push("ended".to_owned());
        }
        parts.join(" · ")
    }
}
