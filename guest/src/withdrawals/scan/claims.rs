//! The withdrawn claims to look for, and the search for them in one piece of text.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::ops::Range;

use super::index::Index;
use super::letters::Letters;
use super::near::NearIndex;
use super::passage::Passage;
use super::{fold, spacing, spelling, stance};
use crate::base::wit::ledger::Standing;
use crate::withdrawals::ledger::{Ledger, LedgerRow};

/// A set of withdrawn claims, indexed for searching.
pub struct Claims {
    claims: Vec<Claim>,
    /// Every wording to look for. The index refers to a phrase by its position here.
    phrases: Vec<Phrase>,
    index: Index,
    /// Built when it is first needed, which is never in a hook.
    near_index: OnceCell<NearIndex>,
    /// The ids of all withdrawals of a claim, keyed by the claim's letters. A passage that cites any of them is about
    /// the withdrawal, and is not a copy.
    ids: HashMap<Vec<u8>, Vec<String>>,
}

pub struct Claim {
    pub id: String,
    pub claim: String,
    pub because: String,
    pub instead: Option<String>,
}

/// One wording of a claim: the claim itself, or another phrasing that its author gave.
struct Phrase {
    /// The claim's position in [`Claims::claims`].
    claim: usize,
    text: String,
}

/// A place in a text that has the words of a claim.
pub(super) struct Match<'c> {
    /// Its bytes in the text.
    pub span: Range<usize>,
    pub claim: &'c Claim,
    pub kind: MatchKind,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum MatchKind {
    Copy,
    NearCopy,
    /// The very words of the claim, in a passage that does not uphold it.
    Excused,
}

impl Claims {
    /// Indexes the withdrawals in force that have one of `ids`. If `ids` is empty, indexes all that are in force.
    pub fn new(ledger: &Ledger, ids: &[String]) -> Self {
        let rows = ledger.in_force().map(|entry| &entry.row).filter(|row| ids.is_empty() || ids.contains(&row.id));
        let (mut claims, mut phrases) = (Vec::new(), Vec::new());
        for LedgerRow { id, claim, because, instead, phrasings, .. } in rows {
            let phrase = |text: &String| Phrase {
                claim: claims.len(),
                text: fold::without_number(&spacing::usual(text)).to_owned(),
            };
            phrases.extend([claim].into_iter().chain(phrasings).map(phrase));
            let (id, claim, because, instead) = (id.clone(), claim.clone(), because.clone(), instead.clone());
            claims.push(Claim { id, claim, because, instead });
        }
        let mut ids = HashMap::<_, Vec<_>>::new();
        for entry in ledger.entries.iter().filter(|entry| entry.standing != Standing::Reinstatement) {
            ids.entry(Letters::of(&entry.row.claim).bytes).or_default().push(entry.row.id.clone());
        }
        let index = Index::new(phrases.iter().map(|phrase| Letters::of(&phrase.text).bytes).collect());
        Self { claims, phrases, index, near_index: OnceCell::new(), ids }
    }

    pub fn size(&self) -> usize {
        self.claims.len()
    }

    /// The claim of each copy in a file's text, except those in a question or a condition.
    pub fn copied_in(&self, text: &str) -> Vec<&Claim> {
        self.copies_except(text, stance::is_left_open)
    }

    /// The claim of each copy in a message. Unlike a file, a message often quotes a claim in order to talk about it, so
    /// such a copy is left out.
    pub fn asserted_in(&self, message: &str) -> Vec<&Claim> {
        self.copies_except(message, stance::may_only_mention)
    }

    fn copies_except(&self, text: &str, is_in_doubt: fn(&Passage<'_>) -> bool) -> Vec<&Claim> {
        let text = spacing::usual(text);
        let is_asserted =
            |found: &Match| found.kind == MatchKind::Copy && !is_in_doubt(&Passage::around(&text, &found.span));
        self.search(&text).into_iter().filter(is_asserted).map(|found| found.claim).collect()
    }

    /// Returns the places in `text` that have the very words of a claim, in order. If two wordings of one claim overlap,
    /// only the first is reported.
    pub(super) fn search(&self, text: &str) -> Vec<Match<'_>> {
        let letters = Letters::of(text);
        let mut candidates = self.index.find(&letters.bytes);
        candidates.sort_unstable_by_key(|(range, phrase)| (range.start, usize::MAX - range.end, *phrase));
        let (mut matches, mut judged_until) = (Vec::new(), HashMap::new());
        for (range, phrase) in candidates {
            let Phrase { claim: number, text: phrase } = &self.phrases[phrase];
            if judged_until.get(number).is_some_and(|&end| range.start < end) {
                continue;
            }
            let (span, claim) = (letters.source(text, &range), &self.claims[*number]);
            if spelling::agrees(phrase, text, &span) {
                judged_until.insert(*number, range.end);
                let is_copy = !claim.is_replaced_at(&letters.bytes, &range)
                    && self.is_upheld(claim, &Passage::around(text, &span));
                matches.push(Match { span, claim, kind: if is_copy { MatchKind::Copy } else { MatchKind::Excused } });
            }
        }
        matches
    }

    /// Like [`Self::search`], and also returns the near copies that overlap none of its matches.
    pub(super) fn search_with_near_copies(&self, text: &str) -> Vec<Match<'_>> {
        let exact = self.search(text);
        let mut matches = Vec::new();
        let mut later = exact.iter().peekable();
        for (span, number) in self.near_index.get_or_init(|| self.index_for_near_copies()).find(text) {
            while later.next_if(|found| found.span.end <= span.start).is_some() {}
            let claim = &self.claims[number];
            if later.peek().is_none_or(|next| span.end <= next.span.start)
                && self.is_upheld(claim, &Passage::around(text, &span))
            {
                matches.push(Match { span, claim, kind: MatchKind::NearCopy });
            }
        }
        matches.extend(exact);
        matches.sort_by_key(|found| found.span.start);
        matches
    }

    fn index_for_near_copies(&self) -> NearIndex {
        let mut index = NearIndex::default();
        for Phrase { claim, text } in self.phrases.iter().rev() {
            index.add(*claim, text, self.claims[*claim].instead.as_deref());
        }
        index
    }

    /// Whether the passage asserts the claim: it does not cite the withdrawal, and does not deny the claim.
    fn is_upheld(&self, claim: &Claim, passage: &Passage<'_>) -> bool {
        let mut ids = self.ids.get(&Letters::of(&claim.claim).bytes).into_iter().flatten();
        !ids.any(|id| passage.names(id)) && !stance::disowns(passage)
    }
}

impl Claim {
    /// Whether the match at `range` is only a part of the claim's correction. For example, "the tests pass" is no copy
    /// inside "the tests pass only on Linux", if that is what holds instead.
    fn is_replaced_at(&self, letters: &[u8], range: &Range<usize>) -> bool {
        let instead = Letters::of(self.instead.as_deref().unwrap_or_default()).bytes;
        let is_here = |offset| range.start.checked_sub(offset).is_some_and(|at| letters[at..].starts_with(&instead));
        instead.len() > range.len() && memchr::memmem::find_iter(&instead, &letters[range.clone()]).any(is_here)
    }
}
