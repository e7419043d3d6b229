//! The filter behind `takeback events --match`.

use super::compiled::CompiledPattern;
use super::matcher::Matcher;
use super::truth::{Doubt, Truth};
use crate::activity::event::Event;
use crate::base::problem::Result;

/// Picks out the events that match any of some patterns, for a person to look at.
///
/// It is more generous than the judge: it also keeps commands that ran outside the project or may not have run.
pub struct EventFilter {
    /// `None` when there are no patterns. Every event is then kept.
    matcher: Option<Matcher>,
}

impl EventFilter {
    pub fn new(patterns: &[String]) -> Result<Self> {
        if patterns.is_empty() {
            return Ok(Self { matcher: None });
        }
        let patterns = patterns.iter().map(|source| CompiledPattern::parse(source)).collect::<Result<_>>()?;
        Ok(Self { matcher: Some(Matcher::in_any_folder(patterns)) })
    }

    /// Whether any pattern looks at the output of tools.
    pub fn needs_outputs(&self) -> bool {
        self.matcher.as_ref().is_some_and(Matcher::needs_outputs)
    }

    /// `start` is the folder in which the session began.
    pub fn keeps(&mut self, event: &Event, start: Option<&str>) -> bool {
        let Some(matcher) = &mut self.matcher else { return true };
        matcher.folders.set_start_if_unknown(start);
        let (hits, _) = matcher.hits(event);
        hits.iter().any(|hit| hit.truth >= Truth::Perhaps(Doubt::Branch))
    }
}
