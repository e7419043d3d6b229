//! Finds a proposal that bundles a second instruction on another subject with the first.
//!
//! The proposal is cut into [`Clause`]s. A clause is reported if it gives an order and shares neither a [`Subject`] nor
//! a distinctive word with the clauses before it.

use std::collections::BTreeSet;

use super::subject::{self, Subject};
use crate::base::problem::Problem;
use crate::base::text;
use crate::prose::{self, Block, BlockKind, Phrases, Word, WordKind};

/// Phrases that openly announce a change of subject.
static ASIDE: Phrases = Phrases::new(&[
    "while you BE? at|there|in|here it|there?",
    "while at it",
    "by the way",
    "^ separately|unrelated|unrelatedly|btw|incidentally",
    "on|as a|an? another|different|separate|unrelated note|topic|subject|matter|point",
    "^ not related ,",
    "^ off topic",
    "one more|other|last thing",
    "^ another thing",
    "^ as a|an aside",
    "^ side note",
    "^ ps|fyi",
    "^ on a related|side note",
    "^ while|since|as we|i|you BE|have .. here|there|it|subject|topic|attention|file",
    "^ oh ,? and",
]);
/// Phrases that add one more instruction, which may or may not be on the same subject.
static ADDITION: Phrases = Phrases::new(&[
    "^ and|please|oh? also|additionally|plus|furthermore|moreover",
    "^ besides|meanwhile|likewise|similarly|secondly|lastly|further|equally|relatedly",
    "in addition",
    "as well as remembering|making|keeping|writing|adding|updating",
    "^ second|finally|last ,",
    "on top of that|this",
    "^ apart|aside from that|this",
    "^ beyond|besides|alongside that|this",
    "^ other than that",
    "^ along with that|this",
    "at the same time",
    "what is more",
    "^ going|moving forward",
    "from now on",
    "we|you|please also",
    "should|must also",
    "and also|always|never|remember",
    "^ and? remember to",
    "do not forget",
]);

/// Endings that may add an instruction, or may only compare two things.
static ENDING: Phrases = Phrases::new(&["as well $", "too $"]);

/// Where a second instruction may begin inside a sentence.
static CLAUSE_BOUNDARY: Phrases = Phrases::new(&[
    ";",
    "and|but|plus also|always|never|remember|while|please",
    "—|–|-|, and|but|plus|also|oh|then",
    "and|plus",
    "as well as",
]);
/// Words that may stand between the start of a clause and its verb.
const LEAD_INS: &str = "and but plus also oh then please just so additionally furthermore moreover besides meanwhile \
    likewise similarly lastly finally separately secondly next afterwards btw ps do only";
/// Verbs that begin an order, besides those that [`prose::is_order`] knows.
const VERBS: &str = "annotate announce assign attach build bundle cap capitalise capitalize change compress configure \
    convert cover declare define deploy describe disable drop enable escape file generate give group hide import \
    indent label link list log make merge migrate move note notify order paginate ping place post provide publish \
    record reference refresh register rename replace request require reset return review rotate route save send \
    serve spell split stop store switch sync tell test translate turn upgrade upload validate";

/// Phrases that show a clause to continue the previous instruction, such as "otherwise" or "run it".
static FOLLOW_UP: Phrases = Phrases::new(&[
    "^ and? otherwise|instead|so|it|this|that|these|they",
    "instead $",
    "the resulting|generated|regenerated|result|results|output|diff",
    "to check|verify|fix them|it",
    "^ and? also? commit|push the|both|NAME",
    "not|never commit the|a|NAME",
    "^ and? also? pass NAME",
    "in|for that|those|it|them",
    "^ and? also|additionally ,? * it|its|them|their",
    "if|when|after|until it|that|this|they|so|not",
    "^ and? also|always|never? VERB it|them|this|that|these|those|one",
]);
/// Openings of the next step of a task.
static SEQUEL: Phrases = Phrases::new(&["^ and? then|afterwards|next"]);
/// Words that make a clause a standing obligation.
static DUTY: Phrases =
    Phrases::new(&["always|never|must|should|before|every|ensure", "make|be sure", "do not", "when .. done"]);

/// An order about every thing of some kind, as in "label every bucket". It is seldom a step of the task before it.
static EVERY: Phrases = Phrases::new(&["^ and|but|plus? * every"]);

/// Phrases that make a clause about [`Subject::Style`], even without a keyword of that subject.
static STYLE_ADVICE: Phrases = Phrases::new(&["^ keep .. under|below NUMBER lines", "^ prefer .. to|over"]);

/// Openings such as "when you change the schema". The steps after one belong together, whatever their subjects.
static TRIGGER: Phrases =
    Phrases::new(&["^ when|whenever|after|if you? add*|chang*|edit*|modif*|touch*|updat*|renam*|creat*"]);
/// Openings such as "to release:". The steps after one serve that purpose.
static PURPOSE: Phrases = Phrases::new(&["to .. :"]);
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
    gives_order: bool,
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
        earlier.gives_order |= gives_order(clause.words);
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
            let is_step = is_step || PURPOSE.end_from(&sentence.words, 0).is_some();
            let mut rest = sentence.words.as_slice();
            while !rest.is_empty() {
                let boundary = (SHORTEST_CLAUSE..rest.len()).find(|&at| begins_clause(rest, at));
                let (words, after) = rest.split_at(boundary.unwrap_or(rest.len()));
                clauses.push(Clause { line: sentence.line, words, is_step });
                rest = after;
            }
        }
    }
    clauses
}

/// Whether a second instruction may begin at `words[at]`. A bare "and" more often joins two nouns, so an order must
/// follow it.
fn begins_clause(words: &[Word], at: usize) -> bool {
    static PREAMBLE: Phrases = Phrases::new(&["for|if|when|to|with|in|on|after|before"]);
    // "For a backtrace, also set ..." is one instruction.
    if PREAMBLE.end_from(words, 0).is_some() && prose::first_clause(words).len() == at && !gives_order(&words[..at]) {
        return false;
    }
    match CLAUSE_BOUNDARY.end_from(words, at) {
        Some(end) if end == at + 1 && words[at].kind == WordKind::Plain => opens_with_order(&words[at..]),
        found => found.is_some(),
    }
}

/// Whether the first of `words`, after any connectives, is an imperative verb.
fn opens_with_order(words: &[Word]) -> bool {
    static NOUN_USE: Phrases = Phrases::new(&["BE|has|have|runs|lives|live|takes|fails|needs|goes|of|will|can"]);
    let is_among = |word: &Word, list: &str| word.kind == WordKind::Plain && list.split(' ').any(|it| it == word.text);
    let rest = &words[words.iter().take_while(|word| is_among(word, LEAD_INS)).count()..];
    let [verb, object, ..] = prose::first_clause(rest) else { return false };
    // Many verbs are nouns too, as in "build times are long".
    let is_noun = (1..=2).any(|at| NOUN_USE.end_from(rest, at).is_some()) && !object.is_literal();
    verb.text == "not" || !is_noun && (is_among(verb, VERBS) || prose::is_order(&rest[..2]))
}

/// Whether `words`, which follow a connective, read as an order with a verb that no list here has. They do if they
/// begin with a bare word and hold no verb of a statement.
fn may_be_imperative(words: &[Word]) -> bool {
    static STATEMENT: Phrases = Phrases::new(&[
        "BE|has|have|can|will|may|does",
        "^ the|a|an|it|this|that|they|we|there|some|most|each|every|all|no|see|in|on|for|with",
    ]);
    let is_bare = |word: &Word| !["s", "ed", "ing", "ly"].iter().any(|ending| word.text.ends_with(ending));
    let first = words.iter().find(|word| word.kind != WordKind::Punctuation);
    first.is_some_and(|word| word.kind == WordKind::Plain && is_bare(word)) && !STATEMENT.are_in(words)
}

fn gives_order(words: &[Word]) -> bool {
    static OBLIGATION: Phrases =
        Phrases::new(&["need|needs|has|have to be", "remembering to", "BE required|mandatory|forbidden|banned"]);
    prose::is_order(words)
        || OBLIGATION.are_in(words)
        || words.split(|word| word.kind == WordKind::Punctuation).any(opens_with_order)
}

impl Clause<'_> {
    fn changes_subject(&self, earlier: &EarlierClauses) -> bool {
        let has = |phrases: &Phrases| phrases.are_in(self.words);
        if has(&ASIDE) {
            return true;
        }
        let connective = ADDITION.find(self.words);
        let is_added_order = |rest: &[Word]| gives_order(rest) || may_be_imperative(rest);
        if !gives_order(self.words) && !connective.is_some_and(|found| is_added_order(&self.words[found.end..])) {
            return false;
        }
        let (subjects, has_earlier_subject) = (self.subjects(), !earlier.subjects.is_empty());
        let is_unrelated = earlier.subjects.is_disjoint(&subjects) && earlier.terms.is_disjoint(&self.terms());
        // A convention is unlikely to be the next step of this task. A chore such as linting may well be.
        let is_convention = subjects.iter().any(|subject| subject.is_convention());
        let is_follow_up = has(&FOLLOW_UP) || has(&SEQUEL) && !(is_convention && has_earlier_subject);
        if !is_unrelated || is_follow_up || earlier.follows_change && !is_convention {
            return false;
        }
        let has_code = self.words.iter().any(|word| word.kind == WordKind::Code);
        let leaves_commands = is_convention && earlier.names_command && !self.names_command();
        let leaves_convention =
            has_earlier_subject && !subjects.is_empty() && earlier.subjects.iter().all(|it| it.is_convention());
        let changes_convention = is_convention && has_earlier_subject && earlier.gives_order && !self.names_command();
        let shows_how = has_code && !has(&DUTY) && !leaves_commands && !leaves_convention && !changes_convention;
        let is_chore = subjects.iter().any(|subject| match subject {
            Subject::Tests | Subject::Secrets | Subject::Release => has_earlier_subject && has(&DUTY) && !has_code,
            _ => matches!(subject, Subject::Docs | Subject::Lint),
        });
        let is_blanket_rule = earlier.gives_order && has(&EVERY) && !subjects.is_empty() && !has_code;
        if has(&ADDITION) || has(&ENDING) && (!subjects.is_empty() || has(&DUTY)) {
            !self.is_step || is_convention
        } else {
            !self.is_step
                && !shows_how
                && (is_convention || is_chore || leaves_convention || is_blanket_rule)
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
        found.extend(words.flat_map(subject::all_in));
        found
    }

    /// The clause's distinctive words: its code and identifiers, and the first five letters of each uncommon word.
    fn terms(&self) -> BTreeSet<String> {
        const COMMON: &str = "about after again also always before code each every file files first from have instead \
            into just keep make must name never once only other over pass plus rather running should sure than that \
            their them then there these they this those using well what when which while with without would your";
        let mut terms = BTreeSet::new();
        for word in self.words {
            if word.is_literal() {
                terms.insert(word.text.clone());
            } else if word.kind == WordKind::Plain
                && word.text.len() >= 4
                && !COMMON.split(' ').any(|it| it == word.text)
            {
                terms.insert(word.text.trim_end_matches('s').chars().take(5).collect());
            }
        }
        terms
    }
}
