//! Splits a text into sentences, and reduces each to its terms and to what its clauses say about them.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::word::Word;
use crate::withdrawals::scan::fold;
use crate::withdrawals::scan::passage::is_item;

/// A sentence with more terms or clauses is cut, which bounds the work on a line that has no full stop.
const LENGTH_LIMIT: usize = 128;

#[derive(Clone, Default)]
pub struct Sentence {
    pub terms: Vec<Term>,
    pub clauses: Vec<Clause>,
    pub is_question: bool,
}

#[derive(Clone)]
pub struct Term {
    pub stem: u64,
    /// Whether it is a number or a sign, which a near copy cannot do without.
    pub is_figure: bool,
    /// Its bytes in the text.
    pub span: Range<usize>,
    /// A position in [`Sentence::clauses`].
    pub clause: usize,
}

#[derive(Clone, Copy, Default)]
pub struct Clause {
    pub negations: usize,
    /// The word that began the clause, if it was one that begins clauses.
    pub opener: Option<Word>,
}

impl Sentence {
    /// A set of bits, with one for each term. Two sentences that share a term share its bit.
    pub fn sketch(&self) -> u128 {
        self.terms.iter().fold(0, |bits, term| bits | 1 << (term.stem % 128))
    }
}

/// A key for each two neighbouring terms, which is the same in either order.
pub fn pairs(terms: &[Term]) -> impl Iterator<Item = u64> {
    terms.array_windows().map(|[one, other]| one.stem.wrapping_add(other.stem))
}

/// Gives `take` each sentence of `text` that has a term.
pub fn for_each(text: &str, take: impl FnMut(&Sentence)) {
    let mut splitter = Splitter { sentence: Sentence::default(), clause: Clause::default(), runs_on: false, take };
    let (mut word, mut at) = (String::new(), 0);
    // Words recur, and sorting each only once saves about a fifth of the benchmark's time.
    let mut known = FxHashMap::<String, Word>::default();
    while at < text.len() {
        let end = read_word(text, at, &mut word);
        if end > at {
            let sorted = known.get(&word).copied();
            splitter.word(sorted.unwrap_or_else(|| *known.entry(word.clone()).or_insert(Word::of(&word))), at..end);
            at = end;
        } else if text.as_bytes()[at] == b' ' {
            at += 1;
        } else {
            let (character, length) = fold::step(text, at);
            splitter.punctuation(character.unwrap_or(' '), text, at..at + length);
            at += length;
        }
    }
    splitter.end_sentence();
}

/// Reads the word that starts at `at` into `word`, and returns its end. That is `at` if no word starts there.
fn read_word(text: &str, mut at: usize, word: &mut String) -> usize {
    word.clear();
    loop {
        let rest = &text.as_bytes()[at..];
        let plain = rest.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        let plain = plain - usize::from(plain > 0 && fold::starts_with_accent(&rest[plain..]));
        word.extend(rest[..plain].iter().map(|byte| char::from(byte.to_ascii_lowercase())));
        at += plain;
        if matches!(rest.get(plain), None | Some(b' ')) {
            return at;
        }
        let (Some(character), length) = fold::step(text, at) else { return at };
        let is_between =
            |is_wanted: fn(char) -> bool| word.ends_with(is_wanted) && text[at + length..].starts_with(is_wanted);
        let belongs = match character {
            '\'' | '_' => is_between(char::is_alphanumeric),
            '.' | ',' => is_between(char::is_numeric),
            _ => character.is_alphanumeric(),
        };
        if !belongs {
            return at;
        }
        word.push(character);
        at += length;
    }
}

struct Splitter<F> {
    sentence: Sentence,
    clause: Clause,
    /// Whether the last word or mark cannot end a sentence.
    runs_on: bool,
    take: F,
}

impl<F: FnMut(&Sentence)> Splitter<F> {
    fn word(&mut self, word: Word, span: Range<usize>) {
        self.runs_on = !matches!(word, Word::Term(_) | Word::Figure(_));
        match word {
            Word::Term(stem) | Word::Figure(stem) => {
                let (is_figure, clause) = (word == Word::Figure(stem), self.sentence.clauses.len());
                self.sentence.terms.push(Term { stem, is_figure, span, clause });
            }
            Word::Negation => self.clause.negations += 1,
            Word::Subordinator | Word::Coordinator | Word::Condition | Word::Occasion => self.begin_clause(Some(word)),
            Word::Filler => {}
        }
        if self.sentence.terms.len().max(self.sentence.clauses.len()) >= LENGTH_LIMIT {
            self.end_sentence();
        }
    }

    fn punctuation(&mut self, character: char, text: &str, span: Range<usize>) {
        let (before, after) = (&text[..span.start], &text[span.end..]);
        let is_spaced = || before.ends_with(' ') && after.starts_with([' ', '=']);
        match character {
            '<' | '>' | '=' | '!' if is_spaced() && before.trim_end_matches(' ').ends_with(char::is_alphanumeric) => {
                self.word(Word::Figure(character.into()), span);
            }
            '.' | '!' | '?' if !after.starts_with(|next: char| next.is_alphanumeric() || "/.".contains(next)) => {
                self.sentence.is_question = character == '?';
                self.end_sentence();
            }
            '|' => self.end_sentence(),
            // A longer span holds the number of a list's item.
            '\n' if span.len() > "\\n".len() || !self.continues_in(after) => self.end_sentence(),
            ';' => self.word(Word::Coordinator, span),
            ',' | ':' | '—' => {
                self.runs_on = true;
                self.begin_clause(None);
            }
            '-' if is_spaced() => self.begin_clause(None),
            _ => {}
        }
    }

    /// Whether the sentence goes on in the line that `rest` starts with. Notes often have one statement on each line,
    /// and no full stops.
    fn continues_in(&self, rest: &str) -> bool {
        let opening = rest.chars().find(|&character| character.is_alphanumeric() || character == '\n');
        !self.sentence.terms.is_empty()
            && opening.is_some_and(|first| first != '\n' && (self.runs_on || !first.is_uppercase()))
            && !is_item(rest)
    }

    fn begin_clause(&mut self, opener: Option<Word>) {
        self.sentence.clauses.push(std::mem::replace(&mut self.clause, Clause { negations: 0, opener }));
    }

    fn end_sentence(&mut self) {
        self.begin_clause(None);
        if !self.sentence.terms.is_empty() {
            (self.take)(&self.sentence);
        }
        self.sentence.terms.clear();
        self.sentence.clauses.clear();
        self.sentence.is_question = false;
    }
}
