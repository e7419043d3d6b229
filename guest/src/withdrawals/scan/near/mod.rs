//! Finds *near copies*: sentences that state a claim in another order, in other forms of its words, or with a few words
//! more or fewer.
//!
//! 1. [`sentence`] reduces each sentence to its *terms*, the stems of the words that carry its meaning.
//! 2. [`NearIndex`] proposes the claims that have two neighbouring terms in common with it. A rewording moves whole
//!    phrases, so some neighbours stay together.
//! 3. [`wording`] compares the sentence with each of those claims.

mod sentence;
#[cfg(test)]
mod tests;
mod word;
mod wording;

use std::ops::Range;

use rustc_hash::FxHashMap;
use sentence::Sentence;
use wording::Wording;

/// The most wordings that are listed under one pair of terms. A pair that more of them have tells none apart, and each
/// is still found by its rarer pairs. The limit keeps the time for a sentence independent of the number of claims.
const WORDINGS_PER_PAIR: usize = 32;

#[derive(Default)]
pub struct NearIndex {
    phrases: Vec<Phrase>,
    /// Positions in `phrases`, by [`sentence::pair`].
    by_pair: FxHashMap<u64, Vec<usize>>,
}

struct Phrase {
    claim: usize,
    wording: Wording,
    /// What holds instead. It often has most of the claim's words.
    correction: Option<Wording>,
}

impl NearIndex {
    /// Adds one wording of the claim with the number `claim`. Add the claims that matter most first.
    pub fn add(&mut self, claim: usize, text: &str, instead: Option<&str>) {
        let Some(wording) = Wording::of(text) else { return };
        for &pair in &wording.pairs {
            let listed = self.by_pair.entry(pair).or_default();
            if listed.len() < WORDINGS_PER_PAIR {
                listed.push(self.phrases.len());
            }
        }
        self.phrases.push(Phrase { claim, wording, correction: instead.and_then(Wording::of) });
    }

    /// Returns the byte range and the claim's number for each sentence of `text` that is near a claim, in order.
    pub fn find(&self, text: &str) -> Vec<(Range<usize>, usize)> {
        let mut found = Vec::new();
        sentence::for_each(text, |sentence| found.append(&mut self.find_in(sentence)));
        // Without a space, the words are a slug or a path.
        found.retain(|(span, _)| text[span.clone()].contains(char::is_whitespace));
        found.sort_by_key(|(span, _)| span.start);
        found
    }

    fn find_in(&self, sentence: &Sentence) -> Vec<(Range<usize>, usize)> {
        let mut found: Vec<(Range<usize>, usize)> = Vec::new();
        if sentence.is_question {
            return found;
        }
        let sketch = sentence.sketch();
        for (anchor, pair) in sentence::pairs(&sentence.terms).enumerate() {
            for &number in self.by_pair.get(&pair).into_iter().flatten() {
                let Phrase { claim, wording, correction } = &self.phrases[number];
                if !wording.may_be_in(sketch) || found.iter().any(|(_, known)| known == claim) {
                    continue;
                }
                let Some(likeness) = wording.compare(sentence, anchor) else { continue };
                let rival = correction.as_ref().and_then(|correction| correction.compare(sentence, anchor));
                if rival.is_none_or(|rival| rival.score < likeness.score) {
                    found.push((likeness.span, *claim));
                }
            }
        }
        found
    }
}
