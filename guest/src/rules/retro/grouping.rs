//! Groups the mistakes of many transcripts by their cause.

use std::collections::{BTreeMap, BTreeSet};

use super::group::{Member, OccurrenceGroup};
use super::mistakes::{Mistakes, Occurrence};
use super::reasons;
use super::rejection::REJECTED;
use super::suggestion::Suggestion;

/// The groups that are worth a finding. A failure that a fork copied from its parent counts once.
pub fn by_cause(transcripts: &[Mistakes]) -> Vec<OccurrenceGroup<'_>> {
    let mut subjects_by_error = BTreeMap::new();
    for Occurrence { suggestion, .. } in transcripts.iter().flat_map(|mistakes| &mistakes.occurrences) {
        if let Some(error) = suggestion.error.as_ref().filter(|_| !suggestion.must_recur) {
            subjects_by_error.entry(error).or_insert(&suggestion.subject);
        }
    }
    let (mut by_subject, mut seen) = (BTreeMap::<_, Vec<_>>::new(), BTreeSet::new());
    for mistakes in transcripts {
        for occurrence in &mistakes.occurrences {
            let Occurrence { suggestion, evidence, .. } = occurrence;
            let error = suggestion.error.as_ref().filter(|_| suggestion.must_recur);
            let subject = error.and_then(|error| subjects_by_error.get(error).copied()).unwrap_or(&suggestion.subject);
            if evidence.key.as_ref().is_none_or(|key| seen.insert((key, subject))) {
                by_subject.entry(subject).or_default().push((mistakes, occurrence));
            }
        }
    }
    let (rejections, failures): (Vec<_>, Vec<_>) =
        by_subject.into_values().partition(|members| members[0].1.suggestion.kind == REJECTED);
    let mut groups = reasons::groups(rejections);
    for members in failures {
        let suggestion = most_common(&members);
        let is_typical = |it: &Occurrence| it.suggestion.advice == suggestion.advice;
        groups.push(OccurrenceGroup::new(suggestion.clone(), members, is_typical));
    }
    groups.retain(|group| !group.suggestion.must_recur || group.occurrences() > 1);
    groups
}

/// The suggestion that was made most often. One that came from a remedy is preferred, since it says what to do.
fn most_common<'m>(members: &[Member<'m>]) -> &'m Suggestion {
    let suggestions = || members.iter().map(|(_, occurrence)| &occurrence.suggestion);
    let mut counts = BTreeMap::<_, usize>::new();
    for suggestion in suggestions() {
        *counts.entry((&suggestion.advice, &suggestion.correction)).or_default() += 1;
    }
    let best = suggestions().rev().max_by_key(|it| (!it.must_recur, counts[&(&it.advice, &it.correction)]));
    best.expect("a group is never empty")
}
