//! Finds a proposal that bundles a second instruction on another subject with the first.
//!
//! The proposal is cut into [`Clause`]s. A clause is reported if it gives an order and shares neither a [`Subject`] nor
//! a distinctive word with the clauses before it.

use std::collections::BTreeSet;

use crate::base::problem::Problem;
use crate::base::text;
use crate::prose::{self, Block, BlockKind, Phrases, Word, WordKind};

/// A topic that an instruction can be about.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Subject {
    Tests,
    Lint,
    Setup,
    Build,
    Data,
    Generated,
    Release,
    Git,
    Docs,
    Style,
    Secrets,
    Shell,
}

/// The keywords of each subject, with spaces between them. `test*` matches any word that starts with `test`.
const SUBJECTS: [(Subject, &str); 12] = [
    (
        Subject::Tests,
        "test* pytest jest vitest rspec spec specs suite* coverage tox playwright fixture* snapshot* mock*",
    ),
    (
        Subject::Lint,
        "lint* format* unformatted fmt gofmt rustfmt clippy eslint prettier ruff flake8 black isort rubocop mypy tsc \
        typecheck* pyright golangci biome shellcheck",
    ),
    (Subject::Setup, "install* dependenc* deps npm pnpm yarn pip poetry uv venv virtualenv python* lockfile nvm audit"),
    (Subject::Build, "build* rebuild compil* cmake bundler docker container* server port"),
    (Subject::Data, "migrat* database db schema* sql postgres* seed*"),
    (Subject::Generated, "generat* regenerat* gen codegen proto* openapi"),
    (Subject::Release, "releas* deploy* publish* version* bump"),
    (Subject::Git, "commit commits pr prs pull branch* rebase squash merge push reviewer* git"),
    (Subject::Docs, "changelog readme docs document* docstring* comment* jsdoc spelling"),
    (
        Subject::Style,
        "tabs depth* naming camel* snake* semicolon* annotation* hints imports exports emoji* functions \
        variables logging println const",
    ),
    (Subject::Shell, "shell zsh bash glob* pager sandbox* powershell"),
    (Subject::Secrets, "secret* credential* password* token tokens vault env"),
];

/// Phrases that openly announce a change of subject.
static ASIDE: Phrases = Phrases::new(&[
    "while you BE? at|there|in|here it|there?",
    "while at it",
    "by the way",
    "^ separately|unrelated|unrelatedly|btw|incidentally",
    "on a|an another|different|separate|unrelated note",
    "one more|other thing",
]);
/// Phrases that add one more instruction, which may or may not be on the same subject.
static ADDITION: Phrases = Phrases::new(&[
    "^ and|please|oh? also|additionally|plus|furthermore|moreover",
    "in addition",
    "should|must also",
    "and also|always|never|remember",
    "as well $",
    "too $",
    "^ and? remember to",
    "do not forget",
]);

/// Where a second instruction may begin inside a sentence.
static CLAUSE_BOUNDARY: Phrases =
    Phrases::new(&[";", "and also|always|never|remember|while", ", and VERB|do|make", ", plus|also"]);

/// Phrases that show a clause to continue the previous instruction, such as "then" or "run it".
static FOLLOW_UP: Phrases = Phrases::new(&[
    "^ and? then|otherwise|afterwards|next|instead|so|it|this|that|these|they",
    "instead $",
    "^ and? also? commit|push the|both|NAME",
    "not|never commit the|NAME",
    "^ and? also? pass NAME",
    "if|when|after|until it|that|this|they|so|not",
    "^ and? also|always|never? VERB it|them|this|that|these|those|one",
]);
/// Words that make a clause a standing obligation.
static DUTY: Phrases =
    Phrases::new(&["always|never|must|should|before|every|ensure", "make|be sure", "do not", "when .. done"]);

/// Phrases that make a clause about [`Subject::Style`], even without a keyword of that subject.
static STYLE_ADVICE: Phrases = Phrases::new(&["^ keep .. under|below NUMBER lines", "^ prefer .. to|over"]);

/// Openings such as "when you change the schema". The steps after one belong together, whatever their subjects.
static TRIGGER: Phrases =
    Phrases::new(&["^ when|whenever|after|if you? add*|chang*|edit*|modif*|touch*|updat*|renam*|creat*"]);
/// Phrases such as "before committing". They say when to act, so their words do not count towards a subject.
static DEADLINE: Phrases = Phrases::new(&["before|after .. commit*|push*|pr|pull|merg* request?"]);

/// A sentence, or a part of one that could stand alone.
struct Clause<'b> {
    line: u32,
    words: &'b [Word],
    /// Whether the clause is in a numbered, nested or introduced list, whose items serve one purpose.
    is_step: bool,
}

/// A summary of the clauses before the one that is being examined.
#[derive(Default)]
struct EarlierClauses {
    subjects: BTreeSet<Subject>,
    terms: BTreeSet<String>,
    /// Whether the first clause has a [`TRIGGER`].
    follows_change: bool,
    names_command: bool,
}

/// Reports the first clause that gives an order on a new subject.
pub fn fault(blocks: &[Block]) -> Option<Problem> {
    let clauses = clauses(blocks);
    let mut earlier = EarlierClauses {
        follows_change: clauses.first().is_some_and(|first| TRIGGER.are_in(first.words)),
        ..EarlierClauses::default()
    };
    for (index, clause) in clauses.iter().enumerate() {
        if index > 0 && clause.changes_subject(&earlier) {
            let words: Vec<_> =
                clause.words.iter().filter(|word| word.kind != WordKind::Punctuation).map(|word| &*word.text).collect();
            let quoted = text::quote(&text::shorten(&words.join(" "), 60));
            let help = "keep the one instruction that the finding calls for; the other needs a finding of its own";
            let message = format!("this adds an instruction on another subject: {quoted}");
            return Some(Problem::new("bundled", message).help(help).at_line(clause.line));
        }
        earlier.subjects.extend(clause.subjects());
        earlier.terms.extend(clause.terms());
        earlier.names_command |= clause.names_command();
    }
    None
}

fn clauses(blocks: &[Block]) -> Vec<Clause<'_>> {
    /// A boundary within the first words of a clause does not end that clause.
    const SHORTEST_CLAUSE: usize = 3;
    let (mut clauses, mut is_introduced) = (Vec::new(), false);
    for block in blocks.iter().filter(|block| block.kind != BlockKind::TableRow) {
        let is_step = match block.kind {
            BlockKind::ListItem { numbered, depth } => numbered || depth > 0 || is_introduced,
            _ => {
                is_introduced = block.introduces();
                false
            }
        };
        if block.is_heading() {
            continue;
        }
        for sentence in &block.sentences {
            let mut rest = sentence.words.as_slice();
            while !rest.is_empty() {
                let boundary = rest.get(SHORTEST_CLAUSE..).and_then(|later| CLAUSE_BOUNDARY.find(later));
                let (words, after) = rest.split_at(boundary.map_or(rest.len(), |found| SHORTEST_CLAUSE + found.start));
                clauses.push(Clause { line: sentence.line, words, is_step });
                rest = after;
            }
        }
    }
    clauses
}

impl Clause<'_> {
    fn changes_subject(&self, earlier: &EarlierClauses) -> bool {
        let has = |phrases: &Phrases| phrases.are_in(self.words);
        let after_aside = ASIDE.find(self.words).map(|aside| &self.words[aside.end..]);
        if after_aside.is_some_and(|rest| prose::is_order(rest) || prose::is_order(self.words)) {
            return true;
        }
        if !prose::is_order(self.words) {
            return false;
        }
        let (subjects, has_earlier_subject) = (self.subjects(), !earlier.subjects.is_empty());
        let is_unrelated = earlier.subjects.is_disjoint(&subjects) && earlier.terms.is_disjoint(&self.terms());
        // A rule about git or style applies to every task, so it is unlikely to be the next step of this one. A chore
        // such as linting or updating the docs may well be.
        let is_convention = subjects.iter().any(|subject| matches!(subject, Subject::Git | Subject::Style));
        if !is_unrelated || has(&FOLLOW_UP) || earlier.follows_change && !is_convention {
            return false;
        }
        let has_code = self.words.iter().any(|word| word.kind == WordKind::Code);
        let leaves_commands = is_convention && earlier.names_command && !self.names_command();
        let shows_how = has_code && !has(&DUTY) && !leaves_commands;
        let is_chore = subjects.iter().any(|subject| match subject {
            Subject::Tests | Subject::Secrets | Subject::Release => has_earlier_subject && has(&DUTY) && !has_code,
            _ => matches!(subject, Subject::Docs | Subject::Lint),
        });
        if has(&ADDITION) {
            (!subjects.is_empty() || has(&DUTY)) && (!self.is_step || is_convention)
        } else {
            !self.is_step
                && !shows_how
                && (is_convention || is_chore)
                && (has_earlier_subject || leaves_commands || has(&DUTY))
        }
    }

    fn names_command(&self) -> bool {
        self.words.iter().any(super::is_command)
    }

    fn subjects(&self) -> BTreeSet<Subject> {
        let deadline = DEADLINE.find(self.words).unwrap_or_default();
        let words = self.words[..deadline.start].iter().chain(&self.words[deadline.end..]);
        let is_style_advice = STYLE_ADVICE.are_in(self.words) && !self.names_command();
        let mut found = BTreeSet::new();
        if is_style_advice {
            found.insert(Subject::Style);
        }
        for word in words {
            // Ignore a package manager that only launches something else: `npm test` is about tests, not setup.
            let parts: Vec<_> = parts(word).filter_map(|part| subject(&part)).collect();
            let is_runner = |index: usize, subject| index == 0 && subject == Subject::Setup && parts.len() > 1;
            found.extend(parts.iter().enumerate().filter(|&(at, &part)| !is_runner(at, part)).map(|(_, part)| part));
        }
        found
    }

    /// The clause's distinctive words: its code and identifiers, and the first five letters of each uncommon long word.
    fn terms(&self) -> BTreeSet<String> {
        const COMMON: &[&str] = &[
            "about", "after", "again", "always", "before", "every", "first", "instead", "never", "other", "rather",
            "running", "should", "their", "there", "these", "those", "using", "which", "while", "without", "would",
        ];
        let is_distinctive = |word: &&Word| {
            word.kind == WordKind::Plain && word.text.len() >= 5 && !COMMON.contains(&word.text.as_str())
        };
        let stems = self.words.iter().filter(is_distinctive).map(|word| word.text.chars().take(5).collect());
        self.words.iter().filter(|word| word.is_literal()).map(|word| word.text.clone()).chain(stems).collect()
    }
}

fn parts(word: &Word) -> impl Iterator<Item = String> {
    word.text.split(|character: char| !character.is_alphanumeric()).map(str::to_lowercase)
}

fn subject(part: &str) -> Option<Subject> {
    let shows = |sign: &str| sign.strip_suffix('*').map_or(sign == part, |start| part.starts_with(start));
    SUBJECTS.iter().find(|(_, signs)| signs.split(' ').any(shows)).map(|&(subject, _)| subject)
}
