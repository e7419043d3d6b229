//! Decides whether the words around a match retract or deny the claim.
//!
//! A word such as "wrong" or "withdrawn" counts only in a clause that is about the claim and nothing else. It counts in
//! "That was wrong", but not in "so the output is wrong".

use super::passage::{Passage, indentation, is_item};
use super::spelling::DECORATION;
use super::vocabulary::{Clause, Sense};

/// Whether the passage retracts or denies the claim that was matched in it.
pub fn disowns(passage: &Passage<'_>) -> bool {
    let (before, after) = passage.surrounding_words();
    let (before, after) = (Clause::split(before), Clause::split(after));
    let Some((lead, earlier)) = before.split_last() else { return false };
    is_struck_out(passage)
        || is_stamped(passage.before)
        || is_stamped(passage.after)
        || is_negated(lead)
        || is_framed_as_false(lead, is_quoted(passage.before))
        || is_labelled(earlier)
        || is_disowned_after(&after, lead)
        || is_under_heading(passage)
}

/// Whether the passage may only speak of the claim: it quotes it, asks about it, or tells of its removal.
pub fn may_only_mention(passage: &Passage<'_>) -> bool {
    const REMOVALS: [&str; 12] = [
        "remove",
        "removes",
        "removed",
        "drop",
        "drops",
        "dropped",
        "delete",
        "deleted",
        "correct",
        "corrected",
        "replace",
        "replaced",
    ];
    const REPORTS: [&str; 13] = [
        "say",
        "says",
        "said",
        "saying",
        "states",
        "stated",
        "stating",
        "claim",
        "claims",
        "claimed",
        "mention",
        "mentions",
        "mentioned",
    ];
    let (before, _) = passage.surrounding_words();
    let clauses = Clause::split(before.trim_end().trim_end_matches(':'));
    is_quoted(before)
        || clauses.last().is_some_and(|lead| lead.has(&REPORTS))
        || Clause::split(before).last().is_some_and(|lead| lead.has(&REMOVALS))
        || is_left_open(passage)
}

/// Whether the passage leaves open if the claim holds: it asks, supposes the claim, or ties it to a condition.
pub fn is_left_open(passage: &Passage<'_>) -> bool {
    let (before, after) = passage.surrounding_words();
    let (before, after) = (Clause::split(before), Clause::split(after));
    let rest = after.split_inclusive(Clause::ends_sentence).next().unwrap_or_default();
    let next_words: Vec<_> = rest.iter().flat_map(|clause| &clause.words).take(2).map(String::as_str).collect();
    before.last().is_some_and(|lead| lead.has(&["if", "unless", "whether"]))
        || rest.last().is_some_and(|clause| clause.end == Some('?'))
        || matches!(next_words[..], ["only", "if" | "when"] | ["if", "and"] | ["unless", ..])
}

/// Whether a quotation opens at the end of `before`.
fn is_quoted(before: &str) -> bool {
    before.trim_end_matches(['*', '_']).ends_with(['"', '“', '\'', '‘', '`'])
}

fn is_struck_out(Passage { before, after, .. }: &Passage<'_>) -> bool {
    let is_inside = |(open, close): (&str, &str)| after.contains(close) && before.rfind(open) > before.rfind(close);
    after.contains("~~") && before.matches("~~").count() % 2 == 1
        || [("<del>", "</del>"), ("<s>", "</s>"), ("<strike>", "</strike>")].into_iter().any(is_inside)
}

/// Whether `text` has `WITHDRAWN` or `RETRACTED` in capitals. Such a word counts wherever it stands, unless it follows
/// "not".
fn is_stamped(text: &str) -> bool {
    if !text.contains("WITHDRAWN") && !text.contains("RETRACTED") {
        return false;
    }
    let words: Vec<_> =
        text.split(|c: char| !c.is_alphanumeric() && c != '.').filter(|word| !word.is_empty()).collect();
    let is_stamp = |word: &&str| matches!(word.trim_end_matches('.'), "WITHDRAWN" | "RETRACTED");
    words.iter().position(is_stamp).is_some_and(|at| at == 0 || !words[at - 1].eq_ignore_ascii_case("not"))
}

/// Whether `lead`, the clause just before the claim, negates it: "never …", "not all …", "rather than …".
fn is_negated(lead: &Clause) -> bool {
    let between = ["all", "every", "always", "ever", "longer", "of", "really", "actually", "a", "an", "the"];
    let mut words = lead.words.iter().rev().map(String::as_str).skip_while(|word| between.contains(word));
    match (words.next(), words.next()) {
        (Some("than"), Some("rather")) => true,
        (Some("instead"), _) => lead.has(&["of"]),
        (Some("not"), Some("or" | "why" | "if")) | (None, _) => false,
        (Some(word), _) => Sense::of(word) == Sense::Negation,
    }
}

/// Whether `lead` introduces the claim as false: "it is not true that …", "we wrongly assumed …", "we used to think …".
fn is_framed_as_false(lead: &Clause, is_quoted: bool) -> bool {
    let senses = lead.senses();
    let frame = senses.rsplit(|&sense| sense == Sense::Other).next().unwrap_or_default();
    let introduces = is_quoted
        || frame.len() == senses.len()
        || frame.last() == Some(&Sense::Report)
        || lead.words.last().is_some_and(|word| word == "that");
    let was_given_up = frame.contains(&Sense::Past)
        && lead.has(&["think", "thought", "believe", "believed", "assume", "assumed", "claim", "claimed"])
        && !lead.has(&["as"]);
    introduces && (denial(frame, &[Sense::Truth, Sense::Report]).is_some() || was_given_up)
}

/// Whether an earlier clause labels the claim as false: "Withdrawn on Monday: …", "Myth: …". "I was wrong: …" is no
/// such label, since what follows it is the correction.
fn is_labelled(earlier: &[Clause]) -> bool {
    let mut worded = earlier.iter().filter(|clause| !clause.words.is_empty());
    let sentence = earlier.iter().rev().take_while(|clause| !clause.ends_sentence());
    let points_ahead = |clause: &Clause| {
        !clause.ends_sentence() && !matches!(clause.end, Some(',' | ';')) && !clause.has(&["i", "we", "that", "thats"])
    };
    let forbids = |clause: &Clause| {
        let senses = clause.senses();
        !senses.contains(&Sense::Other) && !clause.has(&["there", "it"]) && denial(&senses, &[Sense::Report]).is_some()
    };
    worded.clone().take(1).chain(sentence).any(is_retraction)
        || worded.next_back().is_some_and(|last| points_ahead(last) && (label(last).is_some() || forbids(last)))
}

/// Whether the clauses after the claim deny it: "… is false", "… (withdrawn)", "I said … in my report. That was wrong."
fn is_disowned_after(after: &[Clause], lead: &Clause) -> bool {
    let worded = || after.iter().filter(|clause| !clause.words.is_empty());
    let near = worded().position(|clause| clause.senses().contains(&Sense::Other)).map_or(usize::MAX, |at| at + 1);
    let sentence = after.split_inclusive(Clause::ends_sentence).next().unwrap_or_default();
    let was_reported = lead.senses().contains(&Sense::Report);
    let is_answered_no = after[0].end == Some('?') && worded().next().is_some_and(|answer| answer.words == ["no"]);
    worded().take(if was_reported { usize::MAX } else { near }).any(|clause| label(clause).is_some())
        || sentence.iter().any(|clause| is_retraction(clause) || clause.has(&["but"]) && label(clause).is_some())
        || worded().next_back().is_some_and(is_retraction)
        || after[0].words == ["no", "longer"]
        || is_answered_no
}

/// Whether the passage comes straight after a line such as "## Withdrawn claims", or is in a list that does.
fn is_under_heading(&Passage { above, line, .. }: &Passage<'_>) -> bool {
    let is_listed = |line: &str| is_item(line) || line.starts_with([' ', '\t', '>']) || line.starts_with("```");
    for higher in above.lines().rev().filter(|line| !line.trim().is_empty()) {
        let ends_in_colon = higher.trim_end().trim_end_matches(DECORATION).ends_with(':');
        let is_heading = if is_item(higher) {
            ends_in_colon && indentation(higher) < indentation(line)
        } else {
            let opening = higher.trim_start_matches([' ', '>']);
            ends_in_colon || ["#", "**", "<!--", "//", "[!", "WITHDRAWN"].iter().any(|mark| opening.starts_with(mark))
        };
        if is_heading && is_all_label(higher) {
            return true;
        }
        if !(is_listed(line) && is_listed(higher)) {
            break;
        }
    }
    false
}

fn is_all_label(line: &str) -> bool {
    let clauses = Clause::split(line);
    clauses.iter().any(|clause| label(clause).is_some() && !clause.has(&["i", "we", "that", "thats"]))
        && clauses.iter().all(|clause| label(clause).is_some() || !clause.senses().contains(&Sense::Other))
}

fn is_retraction(clause: &Clause) -> bool {
    label(clause) == Some(Sense::Retraction)
}

/// If the clause does nothing but deny the claim, returns the sense of the denying word. The clause may go on to say
/// when or why, as in "withdrawn because …".
fn label(clause: &Clause) -> Option<Sense> {
    let senses = clause.senses();
    let own = senses.split(|&sense| sense == Sense::Other).next().unwrap_or_default();
    let at = denial(own, &[Sense::Truth])?;
    let goes_on = match clause.words.get(at + 1).map(String::as_str) {
        Some("because" | "since" | "as" | "after" | "and" | "so" | "see") => true,
        Some("by" | "on" | "in" | "at" | "per" | "when" | "today" | "yesterday") => own[at] == Sense::Retraction,
        _ => false,
    };
    (goes_on || own.len() == senses.len()).then_some(own[at])
}

/// Finds the position of a word that denies the claim. That is a word such as "wrong" with no negation before it, or a
/// word with one of the `affirming` senses after a negation, as in "not true".
fn denial(senses: &[Sense], affirming: &[Sense]) -> Option<usize> {
    let negation = senses.iter().position(|&sense| sense == Sense::Negation).unwrap_or(senses.len());
    match senses.iter().position(|sense| matches!(sense, Sense::Retraction | Sense::Falsity)) {
        Some(at) => (at < negation).then_some(at),
        None => (negation..senses.len()).find(|&at| affirming.contains(&senses[at])),
    }
}
