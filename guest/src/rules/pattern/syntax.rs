//! The syntax tree of a pattern: what the pattern says, with no knowledge of how it is matched.

use std::fmt;
use std::str::FromStr;

use crate::base::problem::{Error, Problem};
use crate::base::text;

pub(super) const KINDS: &[&str] =
    &["run", "fail", "ok", "read", "edit", "output", "say", "user", "tool", "add", "new", "cmd", "skill"];
/// The kinds of version 0.1. A text that is a pattern with only these keeps that meaning: `say:a or new:b` is one term.
const FIRST_KINDS: &[&str] = KINDS.split_at(9).0;
const LENGTH_LIMIT: usize = 1000;

/// One or more terms joined by `or`, such as `run:npm or run:yarn`. It matches an event when any of its terms does.
///
/// Printing a parsed pattern gives text that parses to the same pattern. Parsing does not look inside a command or a
/// glob, and building a pattern checks nothing: [`CompiledPattern::parse`](super::CompiledPattern::parse) checks it all.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pattern {
    terms: Vec<Term>,
}

/// One `kind:body` part of a pattern. Each string is kept as it was written, with its quotes and wildcards.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Term {
    /// `run:COMMAND`: the command ran.
    Run(String),
    /// `ok:COMMAND`: the command ran and succeeded.
    Succeeded(String),
    /// `fail:COMMAND`: the command ran and failed.
    Failed(String),
    /// `read:GLOB`: a matching file was read.
    Read(String),
    /// `edit:GLOB` or `edit:GLOB+TEXT`: a matching file was changed, and the edit added the text if one is given.
    Edit { glob: String, added: Option<String> },
    /// `add:GLOB+REGEX`: after an edit, a matching file has more matches of the regex than before.
    Add { glob: String, regex: String },
    /// `new:GLOB` or `new:GLOB+TEXT`: a matching file was created, with the text in it if one is given.
    New { glob: String, text: Option<String> },
    /// `cmd:REGEX`: the regex matches a simple command as it was written.
    Written(String),
    /// `skill:NAME`: the skill or slash command was used.
    Skill(String),
    /// `output:TEXT`: a tool's result contains the text.
    Output(String),
    /// `say:TEXT`: the agent's message contains the text.
    Say(String),
    /// `user:TEXT`: the person's prompt contains the text. Without a text, any prompt matches.
    User(String),
    /// `tool:NAME`: the tool was called.
    Tool(String),
}

impl Term {
    /// Whether the term's kind is one of [`FIRST_KINDS`].
    fn has_first_kind(&self) -> bool {
        !matches!(self, Self::Add { .. } | Self::New { .. } | Self::Written(_) | Self::Skill(_))
    }

    /// Whether version 0.1 accepted the term.
    fn is_in_first_grammar(&self) -> bool {
        self.has_first_kind() && !matches!(self, Self::User(text) if text.is_empty())
    }
}

/// Why a text is not a pattern, and how to correct it.
#[derive(Debug, PartialEq)]
pub struct SyntaxError {
    cause: String,
    help: &'static str,
}

impl SyntaxError {
    pub(super) fn new(cause: impl Into<String>, help: &'static str) -> Self {
        Self { cause: cause.into(), help }
    }

    /// The error to show to the user who wrote `source`.
    pub(super) fn in_source(self, source: &str) -> Error {
        let message = format!("{} is not a pattern: {}", text::quote(&text::shorten(source, 200)), self.cause);
        Problem::new("bad-pattern", message).help(self.help).invalid()
    }
}

impl Pattern {
    pub fn run(command: impl Into<String>) -> Self {
        Term::Run(command.into()).into()
    }

    pub fn succeeded(command: impl Into<String>) -> Self {
        Term::Succeeded(command.into()).into()
    }

    pub fn failed(command: impl Into<String>) -> Self {
        Term::Failed(command.into()).into()
    }

    pub fn read(glob: impl Into<String>) -> Self {
        Term::Read(glob.into()).into()
    }

    pub fn edit(glob: impl Into<String>) -> Self {
        Term::Edit { glob: glob.into(), added: None }.into()
    }

    pub fn edit_adding(glob: impl Into<String>, added: impl Into<String>) -> Self {
        Term::Edit { glob: glob.into(), added: Some(added.into()) }.into()
    }

    pub fn adding(glob: impl Into<String>, regex: impl Into<String>) -> Self {
        Term::Add { glob: glob.into(), regex: regex.into() }.into()
    }

    pub fn new_file(glob: impl Into<String>) -> Self {
        Term::New { glob: glob.into(), text: None }.into()
    }

    pub fn new_file_with(glob: impl Into<String>, text: impl Into<String>) -> Self {
        Term::New { glob: glob.into(), text: Some(text.into()) }.into()
    }

    pub fn written(regex: impl Into<String>) -> Self {
        Term::Written(regex.into()).into()
    }

    pub fn skill(name: impl Into<String>) -> Self {
        Term::Skill(name.into()).into()
    }

    pub fn output(text: impl Into<String>) -> Self {
        Term::Output(text.into()).into()
    }

    pub fn say(text: impl Into<String>) -> Self {
        Term::Say(text.into()).into()
    }

    pub fn user(text: impl Into<String>) -> Self {
        Term::User(text.into()).into()
    }

    pub fn tool(name: impl Into<String>) -> Self {
        Term::Tool(name.into()).into()
    }

    /// The pattern that matches whatever `self` or `other` matches.
    pub fn or(mut self, other: Self) -> Self {
        self.terms.extend(other.terms);
        // The later kinds go first. After `say:a or`, a printed `new:b` would be read as a part of the text.
        self.terms.sort_by_key(Term::has_first_kind);
        self
    }

    /// The terms in the order they were written. There is at least one.
    pub fn terms(&self) -> &[Term] {
        &self.terms
    }

    /// The command, if the whole pattern is a single `run:` term.
    pub fn command(&self) -> Option<&str> {
        match self.terms.as_slice() {
            [Term::Run(command)] => Some(command),
            _ => None,
        }
    }
}

impl From<Term> for Pattern {
    fn from(term: Term) -> Self {
        Self { terms: vec![term] }
    }
}

impl FromStr for Pattern {
    type Err = SyntaxError;

    fn from_str(source: &str) -> Result<Self, SyntaxError> {
        if source.len() > LENGTH_LIMIT {
            let cause = format!("it is longer than {LENGTH_LIMIT} bytes");
            return Err(SyntaxError::new(cause, "name less of the command or text"));
        }
        let parse =
            |kinds| split_terms(source.trim(), kinds).into_iter().map(parse_term).collect::<Result<Vec<_>, _>>();
        let terms = match parse(FIRST_KINDS) {
            Ok(terms) if terms.iter().all(Term::is_in_first_grammar) => terms,
            _ => parse(KINDS)?,
        };
        Ok(Self { terms })
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let kinds = if self.terms.iter().all(Term::is_in_first_grammar) { FIRST_KINDS } else { KINDS };
        let mut separator = "";
        for term in &self.terms {
            let mut term = term.to_string();
            // The text of `say: or or run:a` stays in one term only if the space after the colon is kept.
            if split_terms(&term, kinds).len() > 1 {
                term = term.replacen(':', ": ", 1);
            }
            write!(formatter, "{separator}{term}")?;
            // A text that ends in the word "or" needs a second space, or the parser would overlook the separator.
            separator = if term.ends_with(" or") { "  or " } else { " or " };
        }
        Ok(())
    }
}

impl fmt::Display for Term {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Run(command) => write!(formatter, "run:{command}"),
            Self::Succeeded(command) => write!(formatter, "ok:{command}"),
            Self::Failed(command) => write!(formatter, "fail:{command}"),
            Self::Read(glob) => write!(formatter, "read:{glob}"),
            Self::Edit { glob, added: None } => write!(formatter, "edit:{glob}"),
            Self::Edit { glob, added: Some(added) } => write!(formatter, "edit:{glob}+{added}"),
            Self::Add { glob, regex } => write!(formatter, "add:{glob}+{regex}"),
            Self::New { glob, text: None } => write!(formatter, "new:{glob}"),
            Self::New { glob, text: Some(text) } => write!(formatter, "new:{glob}+{text}"),
            Self::Written(regex) => write!(formatter, "cmd:{regex}"),
            Self::Skill(name) => write!(formatter, "skill:{name}"),
            Self::Output(text) => write!(formatter, "output:{text}"),
            Self::Say(text) => write!(formatter, "say:{text}"),
            Self::User(text) => write!(formatter, "user:{text}"),
            Self::Tool(name) => write!(formatter, "tool:{name}"),
        }
    }
}

/// Splits at each ` or ` that is followed by one of `kinds`, so that `say:this or that` stays one term.
fn split_terms<'s>(source: &'s str, kinds: &[&str]) -> Vec<&'s str> {
    let starts_term = |rest: &str| rest.trim_start().split_once(':').is_some_and(|(kind, _)| kinds.contains(&kind));
    let (mut terms, mut start) = (Vec::new(), 0);
    for (at, separator) in source.match_indices(" or ") {
        if starts_term(&source[at + separator.len()..]) {
            terms.push(source[start..at].trim());
            start = at + separator.len();
        }
    }
    terms.push(source[start..].trim());
    terms
}

fn parse_term(source: &str) -> Result<Term, SyntaxError> {
    const KIND_HELP: &str = "start with run:, fail:, ok:, cmd:, read:, edit:, add:, new:, output:, say:, user:, tool: \
                             or skill:, as in `run:pytest`";
    let Some((kind, body)) = source.split_once(':') else {
        return Err(SyntaxError::new("it has no kind", KIND_HELP));
    };
    if !KINDS.contains(&kind) {
        return Err(SyntaxError::new(format!("{} is not a kind", text::quote(kind)), KIND_HELP));
    }
    let body = body.trim();
    if body.is_empty() && kind != "user" {
        let help = "say what to look for, as in `run:pytest` or `edit:src/**`";
        return Err(SyntaxError::new(format!("nothing follows `{kind}:`"), help));
    }
    let (glob, text) = if matches!(kind, "edit" | "add" | "new") { split_at_plus(body) } else { (body, None) };
    let has_free_text = text.is_some() || matches!(kind, "output" | "say" | "user" | "cmd");
    if !has_free_text && body.split(' ').any(|word| word == "or") && !body.contains(['"', '\'']) {
        return Err(SyntaxError::new("no kind follows `or`", "give each side its kind, as in `run:npm or run:yarn`"));
    }
    if text == Some("") {
        return Err(SyntaxError::new("nothing follows `+`", "give the added text, or write a plus as `[+]`"));
    }
    Ok(match (kind, text.map(str::to_owned)) {
        ("run", _) => Term::Run(body.into()),
        ("ok", _) => Term::Succeeded(body.into()),
        ("fail", _) => Term::Failed(body.into()),
        ("cmd", _) => Term::Written(body.into()),
        ("read", _) => Term::Read(body.into()),
        ("edit", added) => Term::Edit { glob: glob.into(), added },
        ("new", text) => Term::New { glob: glob.into(), text },
        ("add", Some(regex)) => Term::Add { glob: glob.into(), regex },
        ("add", None) => {
            return Err(SyntaxError::new("it has no regex", "give a glob, `+` and a regex, as in `add:*.rs+dbg!`"));
        }
        ("output", _) => Term::Output(body.into()),
        ("say", _) => Term::Say(body.into()),
        ("user", _) => Term::User(body.into()),
        ("skill", _) => Term::Skill(body.into()),
        _ => Term::Tool(body.into()),
    })
}

/// Splits `GLOB+TEXT` at the first `+` that is not written `[+]`.
fn split_at_plus(body: &str) -> (&str, Option<&str>) {
    for (at, _) in body.match_indices('+') {
        if !body[..at].ends_with('[') {
            return (&body[..at], Some(&body[at + 1..]));
        }
    }
    (body, None)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_built_pattern_prints_as_a_user_would_write_it() {
        let built = Pattern::failed("cargo test").or(Pattern::edit_adding("src/**", "todo")).or(Pattern::say("a or b"));
        let written = "fail:cargo test or edit:src/**+todo or say:a or b";
        assert_eq!(built.to_string(), written);
        assert_eq!(written.parse(), Ok(built));
        assert_eq!(Pattern::say("a").or(Pattern::new_file("b")).to_string(), "new:b or say:a");
    }

    #[test]
    fn a_later_kind_starts_a_term_only_where_the_first_grammar_fails() {
        for (source, term_count) in [
            ("say:a or new:b", 1),
            ("edit:a+b or cmd:c or run:d", 2),
            ("run:a 'b' or skill:c", 1),
            ("run:a or new:b", 2),
            ("edit:a or add:a+b", 1),
            ("run:a or add:a+b", 2),
            ("new:a or say:b or skill:c", 3),
            ("cmd:a or b", 1),
            ("user: or run:a", 2),
        ] {
            assert_eq!(source.parse::<Pattern>().unwrap().terms().len(), term_count, "{source}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, ..crate::base::testing::seeded() })]

        #[test]
        fn a_printed_pattern_parses_to_itself(
            terms in prop::collection::vec(
                (
                    prop::sample::select(KINDS),
                    prop::collection::vec(
                        prop::sample::select(&["a", "é", " ", "\t", " or", " or ", "+", "[", "]", "'", "say:", "new:", "*"][..]),
                        1..5,
                    ),
                ),
                1..4,
            ),
        ) {
            let terms: Vec<_> = terms.iter().map(|(kind, pieces)| format!("{kind}:{}", pieces.concat())).collect();
            if let Ok(pattern) = terms.join(" or ").parse::<Pattern>() {
                prop_assert_eq!(pattern.to_string().parse(), Ok(pattern));
            }
        }
    }
}
