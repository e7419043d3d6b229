//! Compares the reasons for which people rejected one action.
//!
//! Most reasons hold only for the moment. So every rejection is reported, but an instruction is proposed only when the
//! reasons of several sessions agree.

use std::collections::BTreeMap;

use super::group::{Member, OccurrenceGroup, count_sessions};
use super::mistakes::Occurrence;
use super::suggestion::Suggestion;
use crate::base::text;
use crate::prose::{self, Phrases, WordKind};

/// How many reasons a summary quotes.
const QUOTED_REASONS: usize = 2;
/// When this many sessions have refused one command, it is enough that one of them objects to the command itself.
const HABIT: usize = 3;

/// Phrases that object to an action itself, unlike a question or a change of plan.
static OBJECTION: Phrases = Phrases::new(&[
    "^ please|and|but|just? do not",
    "^ please|and|but? never|stop|avoid|leave",
    "^ no",
    "^ we|you do|should|must|can not",
    "^ we|you never",
    "^ let 's not",
    "^ not that|this|now|yet",
    "i did|do not say|ask|tell|want",
    "too slow|long|risky|dangerous|expensive|broad",
    "takes forever|ages",
    "ask me? first|before",
    "not allowed",
    "instead",
]);
/// Phrases that begin like an [`OBJECTION`], and are none.
static REASSURANCE: Phrases = Phrases::new(&["never mind", "no worries|problem|wait", "do not worry|know|mind"]);

/// What the reasons of several sessions have in common.
enum Agreement {
    /// They object to the action itself.
    Objection,
    /// They share this distinctive word, as "rebase first" and "can you rebase?" do.
    Word(String),
}

/// Makes a group of each list of rejections, which all have the same action.
///
/// An edit is nearly always refused for what it says, and not for the file that it is in. So the edits whose reasons do
/// not agree make one group together.
pub fn groups(by_action: Vec<Vec<Member<'_>>>) -> Vec<OccurrenceGroup<'_>> {
    let (mut groups, mut edits) = (Vec::new(), Vec::new());
    for members in by_action {
        let action = members[0].1.suggestion.subject.as_str();
        let is_edit = action.starts_with("edit ");
        match agreement(&members, is_edit) {
            None if is_edit => edits.push(members),
            agreement => groups.push(group(action, members, agreement.as_ref())),
        }
    }
    let action = match &edits[..] {
        [] => return groups,
        [only] => only[0].1.suggestion.subject.clone(),
        all => format!("edit {} files", all.len()),
    };
    let mut members = edits.concat();
    members.sort_by_key(|(mistakes, _)| &mistakes.file);
    groups.push(group(&action, members, None));
    groups
}

fn group<'m>(action: &str, members: Vec<Member<'m>>, agreement: Option<&Agreement>) -> OccurrenceGroup<'m> {
    let agrees = |reason: &str| match agreement {
        Some(Agreement::Word(word)) => distinctive_words(reason).contains(word),
        _ => objects(reason),
    };
    let mut reasons: Vec<_> = members.iter().filter_map(|(_, occurrence)| reason(occurrence)).collect();
    // Where there is a lesson, a reason that does not bear it out would only distract from it.
    reasons.retain(|reason| agreement.is_none() || agrees(reason));
    reasons.sort_by_cached_key(|reason| (!agrees(reason), is_question(reason), reason.len()));
    reasons.dedup();
    let quoted: Vec<_> = reasons.iter().take(QUOTED_REASONS).map(|it| text::quote(&text::shorten(it, 100))).collect();
    let mut suggestion = Suggestion { must_recur: quoted.is_empty(), ..members[0].1.suggestion.clone() };
    suggestion.summary = match &quoted[..] {
        [] => format!("The person did not let the agent {action}, and gave no reason"),
        _ => format!("The person did not let the agent {action}: {}", quoted.join("; ")),
    };
    match agreement {
        Some(Agreement::Objection) => {}
        Some(Agreement::Word(_)) => {
            suggestion.advice = format!("Before you {action}: {}.", quoted[0]);
            suggestion.signal = format!("Do not {} without heeding {}", action.replace('`', ""), quoted[0]);
            suggestion.correction = None;
            suggestion.patterns.clear();
        }
        None => {
            suggestion.advice.clear();
            suggestion.patterns.clear();
        }
    }
    OccurrenceGroup::new(suggestion, members, |occurrence| reason(occurrence).is_some_and(agrees))
}

fn agreement(members: &[Member], is_edit: bool) -> Option<Agreement> {
    let objecting = count_sessions(members.iter().filter(|(_, occurrence)| reason(occurrence).is_some_and(objects)));
    if objecting >= 2 {
        return Some(Agreement::Objection);
    }
    // Remarks on the code of one file share its vocabulary, whatever they say.
    if is_edit {
        return None;
    }
    let is_command = members[0].1.suggestion.subject.starts_with("run ");
    if is_command && objecting == 1 && count_sessions(members) >= HABIT {
        return Some(Agreement::Objection);
    }
    let mut by_word = BTreeMap::<_, Vec<_>>::new();
    for member in members {
        for word in distinctive_words(reason(member.1).unwrap_or_default()) {
            by_word.entry(word).or_default().push(*member);
        }
    }
    let (word, sharing) = by_word.into_iter().max_by_key(|(_, sharing)| count_sessions(sharing))?;
    // Questions alone do not say what the agent should have done.
    let has_request = sharing.iter().filter_map(|(_, occurrence)| reason(occurrence)).any(|it| !is_question(it));
    if has_request && count_sessions(&sharing) >= 2 { Some(Agreement::Word(word)) } else { None }
}

fn is_question(reason: &str) -> bool {
    reason.trim_end().ends_with('?')
}

fn reason(rejection: &Occurrence) -> Option<&str> {
    Some(&rejection.remedy.as_ref()?.1)
}

/// Whether `reason` begins by objecting to the action.
fn objects(reason: &str) -> bool {
    let blocks = prose::blocks(reason);
    let mut sentences = blocks.iter().flat_map(|block| &block.sentences).take(2);
    sentences.any(|it| !it.text.ends_with('?') && OBJECTION.are_in(&it.words) && !REASSURANCE.are_in(&it.words))
}

/// The long and uncommon words of the first sentence of `reason`. A reason of one word, such as "continue", has none.
fn distinctive_words(reason: &str) -> Vec<String> {
    const COMMON: [&str; 24] = [
        "about", "actually", "after", "again", "already", "before", "branch", "change", "changes", "commit",
        "continue", "could", "first", "maybe", "other", "please", "really", "should", "still", "there", "these",
        "think", "which", "would",
    ];
    let first = prose::blocks(reason).into_iter().flat_map(|block| block.sentences).next();
    let words = first.map(|sentence| sentence.words).filter(|words| words.len() > 1).unwrap_or_default();
    let plain = words.into_iter().filter(|word| word.kind == WordKind::Plain).map(|word| word.text);
    plain.filter(|word| word.len() >= 5 && !COMMON.contains(&word.as_str())).collect()
}
