//! All occurrences of one mistake, and the finding that they make.

use std::collections::BTreeSet;

use super::mistakes::{Mistakes, Occurrence};
use super::suggestion::Suggestion;
use crate::base::input;
use crate::base::wit::findings::{Application, Patterns};
use crate::base::wit::judging::Evidence;
use crate::base::wit::retro::{Finding, Proposal};
use crate::rules::registry::{self, Observation};
use crate::rules::vet::{self, Scope};

/// How many occurrences of a finding are quoted.
const QUOTED_OCCURRENCES: usize = 4;

/// An occurrence, and the transcript that it is from.
pub type Member<'m> = (&'m Mistakes, &'m Occurrence);

/// All occurrences of one mistake.
pub struct OccurrenceGroup<'m> {
    /// The suggestion that stands for the group.
    pub suggestion: Suggestion,
    /// Never empty, and in the order of the transcripts.
    members: Vec<Member<'m>>,
    /// The members to quote as evidence.
    examples: Vec<Member<'m>>,
    /// How many sessions have an occurrence that bears out the suggestion by itself.
    pub typical_sessions: u32,
}

/// How many sessions `members` are from.
pub fn count_sessions<'m>(members: impl IntoIterator<Item = &'m Member<'m>>) -> usize {
    members.into_iter().map(|(mistakes, _)| &mistakes.session).collect::<BTreeSet<_>>().len()
}

impl<'m> OccurrenceGroup<'m> {
    /// `is_typical` says whether an occurrence bears out the suggestion by itself. If several sessions have such an
    /// occurrence, the others are not quoted.
    pub fn new(suggestion: Suggestion, members: Vec<Member<'m>>, is_typical: impl Fn(&Occurrence) -> bool) -> Self {
        let typical: Vec<_> = members.iter().copied().filter(|(_, occurrence)| is_typical(occurrence)).collect();
        let typical_sessions = count_sessions(&typical) as u32;
        let examples = if typical_sessions >= 2 { typical } else { members.clone() };
        Self { suggestion, members, examples, typical_sessions }
    }

    pub fn sessions(&self) -> u32 {
        count_sessions(&self.members) as u32
    }

    pub fn occurrences(&self) -> u32 {
        self.members.len() as u32
    }

    /// The file and the number of each line that shows the mistake.
    pub fn failed_lines(&self) -> impl Iterator<Item = (&str, u32)> {
        self.members.iter().flat_map(|(mistakes, occurrence)| {
            occurrence.evidence.quotes.iter().map(|quote| (mistakes.file.as_str(), quote.0))
        })
    }

    pub fn patterns(&self) -> Patterns {
        Patterns::from_flagged(&registry::patterns_from_json(&self.suggestion.patterns.clone().into()))
    }

    pub fn finding(&self, proposal_kind: &str, location: Option<String>) -> Finding {
        let Suggestion { kind, summary, advice, signal, .. } = &self.suggestion;
        let observation = Observation { signal: signal.clone(), source_id: None, location, producer: None };
        // A proposed check has no `location` in an instruction file. Store no wording for it, or the judge would search
        // the loaded instructions for that wording in vain.
        let wording = observation.location.as_ref().map(|_| advice.clone());
        let application = Application { observation, text: wording, at: None, patterns: self.patterns() };
        let is_sound = !advice.is_empty()
            && vet::vet(advice, Scope::Proposal).is_empty()
            && input::texts("it", [advice, signal]).is_ok()
            && registry::check_patterns(&application.patterns.flagged()).is_ok();
        let proposal =
            Proposal { kind: proposal_kind.to_owned(), text: advice.clone(), application: Some(application) };
        Finding {
            kind: kind.clone(),
            summary: super::excerpt(&format!("{summary}{}", self.other_commands()), 400),
            sessions: self.sessions(),
            occurrences: self.occurrences(),
            evidence: self.evidence(),
            proposal: if is_sound { Some(proposal) } else { None },
            change: None,
            loaded: None,
            basis: None,
        }
    }

    /// A sentence that names the other commands which failed for the same cause. Empty if there are none.
    fn other_commands(&self) -> String {
        let Some(own) = &self.suggestion.correction else { return String::new() };
        let is_about_one = self.suggestion.error.is_none();
        let corrections = self.members.iter().filter_map(|(_, occurrence)| occurrence.suggestion.correction.as_ref());
        let others: BTreeSet<_> = corrections.map(|it| &it.failed).filter(|&failed| *failed != own.failed).collect();
        if is_about_one || others.is_empty() {
            return String::new();
        }
        let named: Vec<_> = others.into_iter().take(3).map(|command| format!("`{command}`")).collect();
        format!(". The same happened to {}", named.join(", "))
    }

    /// The quotes of a few examples. To cover as many transcripts as possible, the first example in each is taken before
    /// the second in any.
    fn evidence(&self) -> Vec<Evidence> {
        let files = self.examples.chunk_by(|a, b| a.0.file == b.0.file);
        let mut ranked: Vec<_> = files.flat_map(|file| file.iter().enumerate()).collect();
        ranked.sort_by_key(|&(rank, _)| rank);
        let mut evidence = Vec::new();
        for (_, (mistakes, occurrence)) in ranked.into_iter().take(QUOTED_OCCURRENCES) {
            for quote in occurrence.evidence.quotes.iter().chain(&occurrence.remedy) {
                evidence.push(quote.in_file(&mistakes.file));
            }
        }
        evidence.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        evidence.dedup();
        evidence
    }
}
