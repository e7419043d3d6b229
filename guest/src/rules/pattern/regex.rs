//! The regular expressions of `add:` and `cmd:` terms.
//!
//! A regex is parsed when its pattern is compiled, so that every fault is reported then. Its automaton takes far longer
//! to build, so it is built only once a text holds one of the regex's literals.

use std::cell::{OnceCell, RefCell};

use regex_automata::hybrid::dfa::{self, DFA};
use regex_automata::nfa::thompson::pikevm::{self, PikeVM};
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_automata::util::iter::Searcher;
use regex_automata::{HalfMatch, Input};
use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, Hir, HirKind};

use super::command_line::CommandLine;
use super::phrase::Phrase;

/// The largest [`size`] of a regex. The time of a search grows with this size and with the length of the text.
const SIZE_LIMIT: usize = 2000;
const NESTING_LIMIT: u32 = 50;
/// Each search for a further match may read to the end of the text. So counting stays linear only if it stops once it
/// may have read this many bytes.
const COUNTING_LIMIT: usize = 1 << 27;

/// What a regex is matched against.
#[derive(Clone, Copy)]
pub enum Subject {
    /// Lines of a file. `^` and `$` match at each line, and `.` stays within one.
    File,
    /// One command. `^` and `$` match only at its ends, and `.` reaches into a heredoc.
    Command,
}

#[derive(Debug)]
pub struct Regex {
    syntax: Hir,
    /// Every match holds one of these. The phrase is empty if the regex has no such literal.
    literals: Vec<Phrase>,
    automaton: OnceCell<RefCell<Automaton>>,
}

impl Regex {
    /// The error is a clause that says what is wrong with the regex.
    pub fn parse(source: &str, subject: Subject) -> Result<Self, String> {
        let mut parser = ParserBuilder::new();
        parser.nest_limit(NESTING_LIMIT);
        match subject {
            Subject::File => parser.multi_line(true).crlf(true),
            Subject::Command => parser.dot_matches_new_line(true),
        };
        let syntax = parser.build().parse(source).map_err(|error| describe(&error, source))?;
        if size(&syntax) > SIZE_LIMIT {
            return Err("its regex is too large once its repetitions are written out".to_owned());
        }
        Ok(Self { literals: literals(&syntax), syntax, automaton: OnceCell::new() })
    }

    /// A quick test before a line is parsed. If it is false, no command that is written in `line` matches.
    pub fn may_be_in(&self, line: &CommandLine) -> bool {
        self.literals.iter().any(|literal| line.may_spell(literal))
    }

    /// Every match holds one of these texts, in some case.
    pub fn literals(&self) -> impl Iterator<Item = &str> {
        self.literals.iter().map(|literal| literal.text.as_str())
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.automaton_for(text).is_some_and(|automaton| automaton.borrow_mut().find(&Input::new(text)).is_some())
    }

    /// Counts the matches in `text`, and stops at `enough`. Returns `None` when there are too many to count.
    pub fn count(&self, text: &str, enough: usize) -> Option<usize> {
        let Some(automaton) = self.automaton_for(text) else { return Some(0) };
        let limit = COUNTING_LIMIT / (text.len() + 1) + 2;
        let matches = Searcher::new(Input::new(text))
            .into_half_matches_iter(|input| Ok(automaton.borrow_mut().find(input)))
            .infallible();
        let count = matches.take(enough.min(limit)).count();
        if count < limit { Some(count) } else { None }
    }

    /// Returns `None` when `text` cannot match, because it has none of the literals.
    fn automaton_for(&self, text: &str) -> Option<&RefCell<Automaton>> {
        if !self.literals.iter().any(|literal| literal.is_in(text)) {
            return None;
        }
        Some(self.automaton.get_or_init(|| RefCell::new(Automaton::new(&self.syntax))))
    }
}

/// A lazy DFA, and a slower engine for the one search that the DFA refuses: `\b` in text that is not ASCII.
#[derive(Debug)]
struct Automaton {
    dfa: DFA,
    dfa_cache: dfa::Cache,
    fallback: PikeVM,
    fallback_cache: pikevm::Cache,
}

impl Automaton {
    fn new(syntax: &Hir) -> Self {
        const BUILDS: &str = "a regex within the size limit can be built";
        let captures = thompson::Config::new().which_captures(WhichCaptures::Implicit);
        let nfa = thompson::Compiler::new().configure(captures).build_from_hir(syntax).expect(BUILDS);
        let config = DFA::config().unicode_word_boundary(true).skip_cache_capacity_check(true);
        let dfa = DFA::builder().configure(config).build_from_nfa(nfa.clone()).expect(BUILDS);
        let fallback = PikeVM::new_from_nfa(nfa).expect(BUILDS);
        Self { dfa_cache: dfa.create_cache(), dfa, fallback_cache: fallback.create_cache(), fallback }
    }

    /// The end of the first match.
    fn find(&mut self, input: &Input) -> Option<HalfMatch> {
        self.dfa.try_search_fwd(&mut self.dfa_cache, input).unwrap_or_else(|_| {
            let found = self.fallback.find(&mut self.fallback_cache, input.clone())?;
            Some(HalfMatch::new(found.pattern(), found.end()))
        })
    }
}

fn describe(error: &regex_syntax::Error, source: &str) -> String {
    let (fault, span) = match error {
        regex_syntax::Error::Parse(error) => (error.kind().to_string(), error.span()),
        regex_syntax::Error::Translate(error) => (error.kind().to_string(), error.span()),
        _ => return "its regex is not valid".to_owned(),
    };
    let position = source[..span.start.offset].chars().count() + 1;
    format!("its regex is not valid at character {position}: {fault}")
}

/// About how many characters the regex has when each repetition is written out. A large class, such as `\w` with the
/// letters of every script, counts as several.
fn size(syntax: &Hir) -> usize {
    match syntax.kind() {
        HirKind::Literal(literal) => literal.0.len(),
        HirKind::Class(Class::Unicode(class)) => 1 + class.ranges().len() / 128,
        HirKind::Empty | HirKind::Look(_) | HirKind::Class(_) => 1,
        HirKind::Capture(group) => size(&group.sub),
        HirKind::Repetition(repetition) => {
            size(&repetition.sub).saturating_mul(repetition.max.unwrap_or(repetition.min).max(1) as usize)
        }
        HirKind::Concat(parts) | HirKind::Alternation(parts) => parts.iter().map(size).fold(0, usize::saturating_add),
    }
}

/// Phrases of which every match holds at least one. Longer phrases are preferred, since they rule out more texts.
fn literals(syntax: &Hir) -> Vec<Phrase> {
    match syntax.kind() {
        HirKind::Capture(group) => literals(&group.sub),
        HirKind::Repetition(repetition) if repetition.min > 0 => literals(&repetition.sub),
        HirKind::Alternation(choices) => choices.iter().flat_map(literals).collect(),
        HirKind::Concat(parts) => {
            let mut candidates = Vec::new();
            for run in parts.chunk_by(|left, right| fixed_text(left).is_some() && fixed_text(right).is_some()) {
                candidates.push(if let [part] = run { literals(part) } else { vec![joined(run)] });
            }
            let shortest = |phrases: &Vec<Phrase>| phrases.iter().map(|phrase| phrase.text.len()).min();
            candidates.into_iter().max_by_key(shortest).unwrap_or_default()
        }
        _ => vec![fixed_text(syntax).unwrap_or(Phrase { text: String::new(), ignores_case: false })],
    }
}

/// The one text that `syntax` matches, if it is a literal or an ASCII letter in both cases.
fn fixed_text(syntax: &Hir) -> Option<Phrase> {
    match syntax.kind() {
        HirKind::Literal(literal) => {
            Some(Phrase { text: str::from_utf8(&literal.0).ok()?.to_owned(), ignores_case: false })
        }
        HirKind::Class(Class::Unicode(class)) => {
            let [upper, lower] = class.ranges() else { return None };
            let is_one_letter = upper.len() == 1
                && lower.len() == 1
                && upper.start().is_ascii_uppercase()
                && upper.start().to_ascii_lowercase() == lower.start();
            if is_one_letter { Some(Phrase { text: lower.start().into(), ignores_case: true }) } else { None }
        }
        _ => None,
    }
}

/// The phrase that a run of fixed texts spells.
fn joined(run: &[Hir]) -> Phrase {
    let mut whole = Phrase { text: String::new(), ignores_case: false };
    for part in run.iter().filter_map(fixed_text) {
        whole.text += &part.text;
        whole.ignores_case |= part.ignores_case;
    }
    if whole.ignores_case {
        whole.text = whole.text.to_lowercase();
    }
    whole
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn regex(source: &str) -> Regex {
        Regex::parse(source, Subject::File).unwrap()
    }

    #[test]
    fn matches_are_counted_without_overlap() {
        for (source, text, expected) in [
            (r"\d+", "1 22 333", 3),
            (r"^a$", "a\r\nba\r\na", 2),
            (r"a.*b", "a\nb", 0),
            (r"\bécole\b", "école, écoles, une école", 2),
            (r"(?i)todo", "TODO ToDo", 2),
            (r"\p{Emoji_Presentation}", "done 🎉", 1),
            (r"x*", "éé", 3),
        ] {
            assert_eq!(regex(source).count(text, usize::MAX), Some(expected), "{source}");
        }
    }

    #[test]
    fn counting_gives_up_before_it_becomes_quadratic() {
        let text = "a".repeat(1 << 20);
        assert_eq!(regex("a").count(&text, 3), Some(3));
        assert_eq!(regex("a").count(&text, usize::MAX), None);
    }

    #[test]
    fn no_automaton_is_built_for_a_text_without_the_literals() {
        for source in [r"fmt\.Print(f|ln)?\(", r"\w+_test\b", "(?i)co-authored-by", "(panic|todo)!|unwrap"] {
            let regex = regex(source);
            assert!(!regex.is_match("some other text") && regex.automaton.get().is_none(), "{source}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 500, ..crate::base::testing::seeded() })]

        #[test]
        fn the_literals_never_rule_out_a_match(
            pieces in prop::collection::vec(
                prop::sample::select(&["a", "B", "É", "ab", "(?i)", "[aA]", "|", "?", "+", "(a|bB)", "(ab)*", "^", "."][..]),
                1..6,
            ),
            text in "[aAbBÉé]{0,6}",
        ) {
            if let Ok(regex) = Regex::parse(&pieces.concat(), Subject::File) {
                let matches = Automaton::new(&regex.syntax).find(&Input::new(&text)).is_some();
                prop_assert_eq!(regex.is_match(&text), matches);
            }
        }
    }
}
