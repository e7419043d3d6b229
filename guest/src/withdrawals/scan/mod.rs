//! Finds where withdrawn claims still stand in text.
//!
//! The search goes from cheap to careful. [`letters`] strips a text to its letters and digits, and [`index`] finds
//! every phrase in those at once. Of the few candidates, [`spelling`] keeps those whose spaces and symbols agree too,
//! and [`stance`] drops those that the words around them retract or deny.

mod fold;
mod index;
mod letters;
mod passage;
mod spelling;
mod stance;
mod stream;
#[cfg(test)]
mod tests;
mod vocabulary;

use std::collections::HashMap;
use std::ops::Range;

use index::Index;
use letters::Letters;
use passage::Passage;
pub use stream::Stream;

use crate::base::wit::ledger::Standing;
use crate::base::wit::scan::Occurrence;
use crate::withdrawals::ledger::{Ledger, LedgerRow};

/// The withdrawals to look for.
pub struct Claims {
    claims: Vec<Claim>,
    /// In the order of the index.
    phrases: Vec<Phrase>,
    index: Index,
    /// The ids of all withdrawals of one claim, by its letters. A retraction may name any of them.
    ids: HashMap<Vec<u8>, Vec<String>>,
}

struct Claim {
    id: String,
    claim: String,
    because: String,
    instead: Option<String>,
}

/// A claim, or another phrasing of it.
struct Phrase {
    claim: usize,
    text: String,
}

impl Claims {
    /// The withdrawals in force that have one of `ids`; all of them when it is empty.
    pub fn new(ledger: &Ledger, ids: &[String]) -> Self {
        let rows = ledger.in_force().map(|entry| &entry.row).filter(|row| ids.is_empty() || ids.contains(&row.id));
        let (mut claims, mut phrases) = (Vec::new(), Vec::new());
        for LedgerRow { id, claim, because, instead, phrasings, .. } in rows {
            let phrase = |text: &String| Phrase { claim: claims.len(), text: fold::without_number(text).to_owned() };
            phrases.extend([claim].into_iter().chain(phrasings).map(phrase));
            let (id, claim, because, instead) = (id.clone(), claim.clone(), because.clone(), instead.clone());
            claims.push(Claim { id, claim, because, instead });
        }
        let mut ids = HashMap::<_, Vec<_>>::new();
        for entry in ledger.entries.iter().filter(|entry| entry.standing != Standing::Reinstatement) {
            ids.entry(Letters::of(&entry.row.claim).bytes).or_default().push(entry.row.id.clone());
        }
        let index = Index::new(phrases.iter().map(|phrase| Letters::of(&phrase.text).bytes).collect());
        Self { claims, phrases, index, ids }
    }

    pub fn size(&self) -> usize {
        self.claims.len()
    }

    /// The copies in a whole text.
    pub fn find(&self, text: &str) -> Vec<Occurrence> {
        Stream::default().finish(self, text)
    }

    /// Where `text` has a copy, in order. Of one claim's phrases that overlap, the first stands for all.
    fn search(&self, text: &str) -> Vec<(Range<usize>, &Claim)> {
        let letters = Letters::of(text);
        let mut candidates = self.index.find(&letters.bytes);
        candidates.sort_unstable_by_key(|(range, phrase)| (range.start, usize::MAX - range.end, *phrase));
        let (mut copies, mut judged_until) = (Vec::new(), HashMap::new());
        for (range, phrase) in candidates {
            let Phrase { claim: number, text: phrase } = &self.phrases[phrase];
            if judged_until.get(number).is_some_and(|&end| range.start < end) {
                continue;
            }
            let (span, claim) = (letters.source(text, &range), &self.claims[*number]);
            if spelling::agrees(phrase, text, &span) {
                judged_until.insert(*number, range.end);
                if !claim.is_replaced_at(&letters.bytes, &range) && self.is_upheld(claim, &Passage::around(text, &span))
                {
                    copies.push((span, claim));
                }
            }
        }
        copies
    }

    fn is_upheld(&self, claim: &Claim, passage: &Passage<'_>) -> bool {
        let mut ids = self.ids.get(&Letters::of(&claim.claim).bytes).into_iter().flatten();
        !ids.any(|id| passage.names(id)) && !stance::disowns(passage)
    }
}

impl Claim {
    /// Whether the words at `range` are a part of what holds instead, as "the tests pass" is of "the tests pass only on
    /// Linux".
    fn is_replaced_at(&self, letters: &[u8], range: &Range<usize>) -> bool {
        let instead = Letters::of(self.instead.as_deref().unwrap_or_default()).bytes;
        let is_here = |offset| range.start.checked_sub(offset).is_some_and(|at| letters[at..].starts_with(&instead));
        instead.len() > range.len() && memchr::memmem::find_iter(&instead, &letters[range.clone()]).any(is_here)
    }
}
