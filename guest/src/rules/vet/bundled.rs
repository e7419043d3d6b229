//! A proposal that carries a second instruction, on another subject.

use std::collections::BTreeSet;

use crate::base::problem::Problem;
use crate::base::text;
use crate::prose::{self, Block, BlockKind, Phrases, Word, WordKind};

/// What instructions are about.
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

/// The words, and the parts of names, that show each subject. A `*` ends the start of a word.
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

/// Says outright that what follows is another matter.
static ASIDE: Phrases = Phrases::new(&[
    "while you BE? at|there|in|here it|there?",
    "while at it",
    "by the way",
    "^ separately|unrelated|unrelatedly|btw|incidentally",
    "on a|an another|different|separate|unrelated note",
    "one more|other thing",
]);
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
static JOINT: Phrases =
    Phrases::new(&[";", "and also|always|never|remember|while", ", and VERB|do|make", ", plus|also"]);

/// Ties an instruction to the one before it.
static SEQUEL: Phrases = Phrases::new(&[
    "^ and? then|otherwise|afterwards|next|instead|so|it|this|that|these|they",
    "instead $",
    "^ and? also? commit|push the|both|NAME",
    "not|never commit the|NAME",
    "^ and? also? pass NAME",
    "if|when|after|until it|that|this|they|so|not",
    "^ and? also|always|never? VERB it|them|this|that|these|those|one",
]);
static DUTY: Phrases =
    Phrases::new(&["always|never|must|should|before|every|ensure", "make|be sure", "do not", "when .. done"]);

/// A matter of style, whatever it is that it names.
static TASTE: Phrases = Phrases::new(&["^ keep .. under|below NUMBER lines", "^ prefer .. to|over"]);

/// Opens an instruction whose later steps all follow from one kind of change.
static TRIGGER: Phrases =
    Phrases::new(&["^ when|whenever|after|if you? add*|chang*|edit*|modif*|touch*|updat*|renam*|creat*"]);
/// Says when to do something, and not what it is about.
static OCCASION: Phrases = Phrases::new(&["before|after .. commit*|push*|pr|pull|merg* request?"]);

/// A sentence, or a part of one that could stand alone.
struct Clause<'b> {
    line: u32,
    words: &'b [Word],
    /// Whether it is a step of a list that has one purpose.
    is_step: bool,
}

/// What the clauses before one were about.
#[derive(Default)]
struct Earlier {
    subjects: BTreeSet<Subject>,
    terms: BTreeSet<String>,
    follows_change: bool,
    names_command: bool,
}

pub fn fault(blocks: &[Block]) -> Option<Problem> {
    let clauses = clauses(blocks);
    let mut earlier = Earlier {
        follows_change: clauses.first().is_some_and(|first| TRIGGER.are_in(first.words)),
        ..Earlier::default()
    };
    for (index, clause) in clauses.iter().enumerate() {
        if index > 0 && clause.is_another_matter(&earlier) {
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
    let (mut clauses, mut is_introduced) = (Vec::new(), false);
    for block in blocks.iter().filter(|block| block.kind != BlockKind::TableRow) {
        let is_step = match block.kind {
            BlockKind::ListItem { numbered, depth } => numbered || depth > 0 || is_introduced,
            _ => {
                is_introduced = block.introduces();
                false
            }
        };
        for sentence in block.sentences.iter().filter(|_| !block.is_heading()) {
            let mut rest = sentence.words.as_slice();
            while !rest.is_empty() {
                let joint = rest.get(3..).and_then(|later| JOINT.find(later));
                let (words, after) = rest.split_at(joint.map_or(rest.len(), |joint| joint.start + 3));
                clauses.push(Clause { line: sentence.line, words, is_step });
                rest = after;
            }
        }
    }
    clauses
}

impl Clause<'_> {
    fn is_another_matter(&self, earlier: &Earlier) -> bool {
        let has = |phrases: &Phrases| phrases.are_in(self.words);
        let after_aside = ASIDE.find(self.words).map(|aside| &self.words[aside.end..]);
        if after_aside.is_some_and(|rest| prose::is_order(rest) || prose::is_order(self.words)) {
            return true;
        }
        if !prose::is_order(self.words) {
            return false;
        }
        let (subjects, has_rival) = (self.subjects(), !earlier.subjects.is_empty());
        let is_apart = earlier.subjects.is_disjoint(&subjects) && earlier.terms.is_disjoint(&self.terms());
        // A convention holds whatever the task, where a chore may be the next step of one.
        let is_convention = subjects.iter().any(|subject| matches!(subject, Subject::Git | Subject::Style));
        if !is_apart || has(&SEQUEL) || earlier.follows_change && !is_convention {
            return false;
        }
        let has_code = self.words.iter().any(|word| word.kind == WordKind::Code);
        let leaves_commands = is_convention && earlier.names_command && !self.names_command();
        let shows_how = has_code && !has(&DUTY) && !leaves_commands;
        let is_chore = subjects.iter().any(|subject| match subject {
            Subject::Tests | Subject::Secrets | Subject::Release => has_rival && has(&DUTY) && !has_code,
            _ => matches!(subject, Subject::Docs | Subject::Lint),
        });
        if has(&ADDITION) {
            (!subjects.is_empty() || has(&DUTY)) && (!self.is_step || is_convention)
        } else {
            !self.is_step && !shows_how && (is_convention || is_chore) && (has_rival || leaves_commands || has(&DUTY))
        }
    }

    fn names_command(&self) -> bool {
        self.words.iter().any(super::is_command)
    }

    fn subjects(&self) -> BTreeSet<Subject> {
        let occasion = OCCASION.find(self.words).unwrap_or_default();
        let words = self.words[..occasion.start].iter().chain(&self.words[occasion.end..]);
        let is_taste = TASTE.are_in(self.words) && !self.names_command();
        let mut found = BTreeSet::from_iter(is_taste.then_some(Subject::Style));
        for word in words {
            // `npm test` is about tests, and only a bare `npm` about packages.
            let parts: Vec<_> = parts(word).filter_map(|part| subject(&part)).collect();
            let is_runner = |index: usize, subject| index == 0 && subject == Subject::Setup && parts.len() > 1;
            found.extend(parts.iter().enumerate().filter(|&(at, &part)| !is_runner(at, part)).map(|(_, part)| part));
        }
        found
    }

    /// The names that it mentions, and the stems of its longer words.
    fn terms(&self) -> BTreeSet<String> {
        const COMMON: &[&str] = &[
            "about", "after", "again", "always", "before", "every", "first", "instead", "never", "other", "rather",
            "running", "should", "their", "there", "these", "those", "using", "which", "while", "without", "would",
        ];
        let is_telling = |word: &&Word| {
            word.kind == WordKind::Plain && word.text.len() >= 5 && !COMMON.contains(&word.text.as_str())
        };
        let stems = self.words.iter().filter(is_telling).map(|word| word.text.chars().take(5).collect());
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
