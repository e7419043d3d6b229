//! The syntax tree of a pattern: what the pattern says, with no knowledge of how it is matched.

use std::fmt;
use std::str::FromStr;

use crate::base::problem::{Error, Problem};
use crate::base::text;

const KINDS: [&str; 9] = ["run", "fail", "ok", "read", "edit", "output", "say", "user", "tool"];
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
    /// `output:TEXT`: a tool's result contains the text.
    Output(String),
    /// `say:TEXT`: the agent's message contains the text.
    Say(String),
    /// `user:TEXT`: the person's prompt contains the text.
    User(String),
    /// `tool:NAME`: the tool was called.
    Tool(String),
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
        let terms = split_terms(source.trim()).into_iter().map(parse_term).collect::<Result<_, _>>()?;
        Ok(Self { terms })
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut separator = "";
        for term in &self.terms {
            let mut term = term.to_string();
            // The text of `say: or or run:a` stays in one term only if the space after the colon is kept.
            if split_terms(&term).len() > 1 {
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
            Self::Output(text) => write!(formatter, "output:{text}"),
            Self::Say(text) => write!(formatter, "say:{text}"),
            Self::User(text) => write!(formatter, "user:{text}"),
            Self::Tool(name) => write!(formatter, "tool:{name}"),
        }
    }
}

/// Splits at each ` or ` that is followed by a kind, so that `say:this or that` stays one term.
fn split_terms(source: &str) -> Vec<&str> {
    let starts_term = |rest: &str| rest.trim_start().split_once(':').is_some_and(|(kind, _)| KINDS.contains(&kind));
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
    const KIND_HELP: &str =
        "start with run:, fail:, ok:, read:, edit:, output:, say:, user: or tool:, as in `run:pytest`";
    let Some((kind, body)) = source.split_once(':') else {
        return Err(SyntaxError::new("it has no kind", KIND_HELP));
    };
    let body = body.trim();
    let term = match kind {
        "run" => Term::Run(body.into()),
        "ok" => Term::Succeeded(body.into()),
        "fail" => Term::Failed(body.into()),
        "read" => Term::Read(body.into()),
        "edit" => parse_edit(body),
        "output" => Term::Output(body.into()),
        "say" => Term::Say(body.into()),
        "user" => Term::User(body.into()),
        "tool" => Term::Tool(body.into()),
        _ => return Err(SyntaxError::new(format!("{} is not a kind", text::quote(kind)), KIND_HELP)),
    };
    if body.is_empty() {
        let help = "say what to look for, as in `run:pytest` or `edit:src/**`";
        return Err(SyntaxError::new(format!("nothing follows `{kind}:`"), help));
    }
    let has_free_text =
        matches!(term, Term::Output(_) | Term::Say(_) | Term::User(_) | Term::Edit { added: Some(_), .. });
    if !has_free_text && body.split(' ').any(|word| word == "or") && !body.contains(['"', '\'']) {
        return Err(SyntaxError::new("no kind follows `or`", "give each side its kind, as in `run:npm or run:yarn`"));
    }
    if matches!(&term, Term::Edit { added: Some(added), .. } if added.is_empty()) {
        return Err(SyntaxError::new("nothing follows `+`", "give the added text, or write a plus as `[+]`"));
    }
    Ok(term)
}

/// Splits `GLOB+TEXT` at the first `+` that is not written `[+]`.
fn parse_edit(body: &str) -> Term {
    for (at, _) in body.match_indices('+') {
        if !body[..at].ends_with('[') {
            return Term::Edit { glob: body[..at].into(), added: Some(body[at + 1..].into()) };
        }
    }
    Term::Edit { glob: body.into(), added: None }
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
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, ..crate::base::testing::seeded() })]

        #[test]
        fn a_printed_pattern_parses_to_itself(
            terms in prop::collection::vec(
                (
                    prop::sample::select(&KINDS[..]),
                    prop::collection::vec(
                        prop::sample::select(&["a", "é", " ", "\t", " or", " or ", "+", "[", "]", "'", "say:", "*"][..]),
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
