//! Decides whether a part of a sentence says what a claim says.

use std::ops::Range;

use super::sentence::{self, Clause, Sentence, Term};
use super::word::Word;

/// The most foreign terms that may stand in a row between two terms of the claim.
const LONGEST_GAP: usize = 2;

/// One wording of a claim, reduced to its terms.
pub struct Wording {
    /// Each stem once, in the order of the claim.
    stems: Vec<u64>,
    figures: Vec<u64>,
    /// The keys of its [neighbouring terms](sentence::pairs).
    pub pairs: Vec<u64>,
    negations: usize,
    /// How many of its clauses have a term.
    clauses: usize,
    is_conditional: bool,
    sketch: u128,
}

/// A part of a sentence that is near a wording.
pub struct Likeness {
    /// Its bytes in the text.
    pub span: Range<usize>,
    /// The terms in common, less those that only one side has.
    pub score: isize,
}

impl Wording {
    /// Reduces the main sentence of `text`, which is the one with most of its terms. `None` if there is no such
    /// sentence, or it has a single term.
    pub fn of(text: &str) -> Option<Self> {
        let mut sentences = Vec::new();
        sentence::for_each(text, |sentence| sentences.push(sentence.clone()));
        let all_terms: usize = sentences.iter().map(|sentence| sentence.terms.len()).sum();
        let main = sentences.iter().find(|sentence| 2 * sentence.terms.len() > all_terms)?;
        let stems = distinct(main.terms.iter().map(|term| term.stem));
        (stems.len() > 1).then(|| Self {
            stems,
            figures: main.terms.iter().filter(|term| term.is_figure).map(|term| term.stem).collect(),
            pairs: distinct(sentence::pairs(&main.terms)),
            negations: count_negations(&main.clauses),
            clauses: main.terms.chunk_by(|one, next| one.clause == next.clause).count(),
            is_conditional: has_opener(&main.clauses, Word::Condition) || has_opener(&main.clauses, Word::Occasion),
            sketch: main.sketch(),
        })
    }

    /// A quick test that rules out most sentences, by their [`Sentence::sketch`].
    pub fn may_be_in(&self, sketch: u128) -> bool {
        (self.sketch & !sketch).count_ones() as usize <= self.most_missing()
    }

    /// Compares the wording with the part of `sentence` around the term at `anchor`. `None` unless they are near.
    pub fn compare(&self, sentence: &Sentence, anchor: usize) -> Option<Likeness> {
        let terms = &sentence.terms;
        let part = &terms[self.extent(terms, anchor)?];
        let (first, last) = (part.first()?, part.last()?);
        let clauses = &sentence.clauses[first.clause..=last.clause];
        let in_clauses = terms.partition_point(|term| term.clause < first.clause)
            ..terms.partition_point(|term| term.clause <= last.clause);
        let whole = &terms[in_clauses];

        let missing = self.stems.iter().filter(|&&stem| position(part, stem).is_none()).count();
        // A sentence may say more around the whole claim. Around a part of the claim, more words change the subject.
        let added = if missing == 0 { part } else { whole }.iter().filter(|term| !self.has(term)).count();
        let is_near = missing <= self.most_missing()
            // A few words come together by chance, unless they are most of what the clause says.
            && (self.stems.len() > 3 || whole.len() <= 2 * self.stems.len())
            && missing + added <= self.stems.len() / 2
            // The words of one statement must not be gathered from two.
            && clauses[1..].iter().filter(|clause| clause.opener == Some(Word::Coordinator)).count() < self.clauses
            && self.keeps_phrases(part)
            && self.figures.iter().all(|&figure| position(part, figure).is_some())
            && !self.has_term_replaced(whole)
            && count_negations(clauses) == self.negations
            && (self.is_conditional || !has_opener(clauses, Word::Condition));
        let score = self.stems.len() as isize - (2 * missing + added) as isize;
        is_near.then_some(Likeness { span: first.span.start..last.span.end, score })
    }

    /// A short claim has no word to spare.
    fn most_missing(&self) -> usize {
        if self.stems.len() < 5 { 0 } else { self.stems.len() / 3 }
    }

    fn has(&self, term: &Term) -> bool {
        self.stems.contains(&term.stem)
    }

    /// The run of `terms` that grows from `anchor`, first forwards and then backwards, as long as it gains terms of the
    /// claim.
    fn extent(&self, terms: &[Term], anchor: usize) -> Option<Range<usize>> {
        let mut gained = 0_u128;
        let mut grow = |places: &mut dyn Iterator<Item = usize>| {
            let (mut furthest, mut gap) = (None, 0);
            for place in places {
                match self.stems.iter().position(|&stem| stem == terms[place].stem) {
                    Some(number) if gained & 1 << number == 0 => {
                        gained |= 1 << number;
                        (furthest, gap) = (Some(place), 0);
                    }
                    _ if gap == LONGEST_GAP => break,
                    _ => gap += 1,
                }
            }
            furthest
        };
        let last = grow(&mut (anchor..terms.len()))?;
        Some(grow(&mut (0..anchor).rev()).unwrap_or(anchor)..last + 1)
    }

    /// Whether a third of the claim's neighbours are still neighbours. Otherwise `part` only shares its words. Two terms
    /// must also keep their order: "flaky tests" names a thing, and "tests are flaky" makes a claim.
    fn keeps_phrases(&self, part: &[Term]) -> bool {
        let kept = sentence::pairs(part).filter(|pair| self.pairs.contains(pair)).count();
        3 * kept >= self.pairs.len() && (self.stems.len() > 2 || part[0].stem == self.stems[0])
    }

    /// Whether a foreign term stands just where a missing one belongs. It may be a synonym, but as well the opposite:
    /// "a lower bound" for "an upper bound".
    fn has_term_replaced(&self, terms: &[Term]) -> bool {
        let places: Vec<_> = self.stems.iter().map(|&stem| position(terms, stem)).collect();
        let is_foreign = |place: usize| terms.get(place).is_some_and(|term| !self.has(term));
        matches!(places[..], [None, Some(next), ..] if next > 0 && is_foreign(next - 1))
            || matches!(places[..], [.., Some(previous), None] if is_foreign(previous + 1))
            || places.array_windows().any(|three| match *three {
                [Some(previous), None, Some(next)] => next == previous + 2 && is_foreign(previous + 1),
                _ => false,
            })
    }
}

fn position(terms: &[Term], stem: u64) -> Option<usize> {
    terms.iter().position(|term| term.stem == stem)
}

fn count_negations(clauses: &[Clause]) -> usize {
    clauses.iter().map(|clause| clause.negations).sum()
}

fn has_opener(clauses: &[Clause], opener: Word) -> bool {
    clauses.iter().any(|clause| clause.opener == Some(opener))
}

fn distinct(keys: impl Iterator<Item = u64>) -> Vec<u64> {
    let mut distinct = Vec::new();
    for key in keys {
        if !distinct.contains(&key) {
            distinct.push(key);
        }
    }
    distinct
}
