//! The pattern language: what a pattern says, and how surely an event matches it.

mod command;
mod glob;
mod line;
pub(crate) mod listing;
mod matcher;
mod places;
#[cfg(test)]
mod tests;

use command::CommandPattern;
use glob::Glob;
pub use glob::word_matches;
pub use matcher::{Filter, Hit, Matcher, WHOLE_EVENT};
pub use places::Places;
use serde::{Deserialize, Serialize};

use crate::activity::event::Outcome;
use crate::base::problem::{Problem, Result};
use crate::base::text;

const KINDS: [&str; 9] = ["run", "fail", "ok", "read", "edit", "output", "say", "user", "tool"];
const LENGTH_LIMIT: usize = 1000;

/// How surely something holds. `min` is "and", `max` is "or".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Truth {
    #[default]
    No,
    Perhaps(Doubt),
    Yes,
}

/// What keeps a question open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Doubt {
    /// A part of the transcript could not be read.
    Damage,
    /// It may be in a history that the transcript continues, and does not hold.
    Earlier,
    /// The command could not be parsed.
    Unparsed,
    /// Its program, an argument or a file's name is not in its text.
    Unresolved,
    /// The transcript lacks the call's output, or what it wrote.
    Unrecorded,
    /// Its place among another agent's events is not known.
    Order,
    /// The text is in a question that the person answered, or in the answer.
    Answered,
    /// Its exit status is masked or missing.
    Status,
    /// It may have run outside the project.
    Folder,
    /// It may not have run.
    Branch,
}

impl Truth {
    /// Yes when `known`, and otherwise in doubt.
    pub fn unless(known: bool, doubt: Doubt) -> Self {
        if known { Self::Yes } else { Self::Perhaps(doubt) }
    }

    pub fn any(truths: impl IntoIterator<Item = Self>) -> Self {
        truths.into_iter().max().unwrap_or_default()
    }
}

impl From<bool> for Truth {
    fn from(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}

impl std::ops::Not for Truth {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::No => Self::Yes,
            Self::Yes => Self::No,
            doubt => doubt,
        }
    }
}

/// `P or Q or ...`
#[derive(Debug)]
pub struct Pattern(Vec<Term>);

#[derive(Debug)]
enum Term {
    /// With the outcome that `ok:` or `fail:` asks for.
    Run(CommandPattern, Option<Outcome>),
    Read(Glob),
    Edit(Glob, Option<Phrase>),
    Output(Phrase),
    Say(Phrase),
    User(Phrase),
    Tool(String),
}

/// Text to look for. One without capitals is found in any case.
#[derive(Debug)]
struct Phrase {
    text: String,
    any_case: bool,
}

impl Phrase {
    fn new(text: &str) -> Self {
        let unquoted = ['"', '\''].iter().find_map(|&quote| text.strip_prefix(quote)?.strip_suffix(quote));
        let text = unquoted.filter(|inner| !inner.is_empty()).unwrap_or(text).to_owned();
        Self { any_case: !text.chars().any(char::is_uppercase), text }
    }

    fn is_in(&self, text: &str) -> bool {
        let find = |text: &str| memchr::memmem::find(text.as_bytes(), self.text.as_bytes()).is_some();
        match self.any_case {
            false => find(text),
            true if self.text.is_ascii() => find(&text.to_ascii_lowercase()),
            true => find(&text.to_lowercase()),
        }
    }
}

impl Pattern {
    pub fn parse(source: &str) -> Result<Self> {
        let terms = if source.len() > LENGTH_LIMIT {
            Err((format!("it is longer than {LENGTH_LIMIT} bytes"), "name less of the command or text"))
        } else {
            alternatives(source.trim()).into_iter().map(term).collect()
        };
        terms.map(Self).map_err(|(cause, help)| {
            let message = format!("{} is not a pattern: {cause}", text::quote(&text::shorten(source, 200)));
            Problem::new("bad-pattern", message).help(help).invalid()
        })
    }

    /// The pattern for reading exactly this file.
    pub fn reading(path: &str) -> Self {
        Self(vec![Term::Read(Glob::literal(path))])
    }

    /// Whether it looks at how a command ended.
    pub fn is_about_endings(&self) -> bool {
        self.0.iter().any(|term| matches!(term, Term::Run(_, Some(_))))
    }

    /// Whether it looks at nothing but the person's prompts.
    pub fn is_about_prompts(&self) -> bool {
        self.0.iter().all(|term| matches!(term, Term::User(_)))
    }
}

/// Splits at each ` or ` that a kind follows, so that `say:this or that` stays one text.
fn alternatives(source: &str) -> Vec<&str> {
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

/// The error is a cause and a next step.
fn term(source: &str) -> Result<Term, (String, &'static str)> {
    const KIND_HELP: &str =
        "start with run:, fail:, ok:, read:, edit:, output:, say:, user: or tool:, as in `run:pytest`";
    let (kind, body) = source.split_once(':').ok_or(("it has no kind".to_owned(), KIND_HELP))?;
    let body = body.trim();
    if !KINDS.contains(&kind) {
        return Err((format!("{} is not a kind", text::quote(kind)), KIND_HELP));
    }
    if body.is_empty() {
        return Err((
            format!("nothing follows `{kind}:`"),
            "say what to look for, as in `run:pytest` or `edit:src/**`",
        ));
    }
    let is_text = matches!(kind, "output" | "say" | "user") || kind == "edit" && split_addition(body).1.is_some();
    if !is_text && body.split(' ').any(|word| word == "or") && !body.contains(['"', '\'']) {
        return Err(("no kind follows `or`".to_owned(), "give each side its kind, as in `run:npm or run:yarn`"));
    }
    let command = |outcome| match CommandPattern::parse(body) {
        Ok(command) => Ok(Term::Run(command, outcome)),
        Err(cause) => Err((cause.to_owned(), "name one simple command, program first, as in `run:git push --force`")),
    };
    let glob =
        |source| Glob::parse(source).map_err(|cause| (cause.to_owned(), "write a glob such as `src/**/*.{c,h}`"));
    match kind {
        "run" => command(None),
        "ok" => command(Some(Outcome::Ok)),
        "fail" => command(Some(Outcome::Failed)),
        "read" => Ok(Term::Read(glob(body)?)),
        "edit" => match split_addition(body) {
            (_, Some("")) => Err(("nothing follows `+`".to_owned(), "give the added text, or write a plus as `[+]`")),
            (path, added) => Ok(Term::Edit(glob(path)?, added.map(Phrase::new))),
        },
        "output" => Ok(Term::Output(Phrase::new(body))),
        "say" => Ok(Term::Say(Phrase::new(body))),
        "user" => Ok(Term::User(Phrase::new(body))),
        _ => Ok(Term::Tool(body.to_lowercase())),
    }
}

/// Splits `GLOB+TEXT` at the first `+` that is not written `[+]`.
fn split_addition(body: &str) -> (&str, Option<&str>) {
    let plus = body.match_indices('+').map(|(at, _)| at).find(|&at| !body[..at].ends_with('['));
    plus.map_or((body, None), |at| (body[..at].trim_end(), Some(&body[at + 1..])))
}
