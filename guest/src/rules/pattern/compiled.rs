//! A pattern in the form that is fast to match: commands split into words, and globs expanded.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::command::CommandPattern;
use super::edit::EditPattern;
use super::glob::Glob;
use super::phrase::Phrase;
use super::regex::{Regex, Subject};
use super::skill::SkillPattern;
use super::syntax::{Pattern, SyntaxError, Term};
use crate::activity::event::Outcome;
use crate::base::problem::Result;

thread_local! {
    /// Each transcript needs the same patterns again, and building a regex takes long. So an instance keeps them all.
    static COMPILED: RefCell<BTreeMap<String, CompiledPattern>> = RefCell::default();
}

/// A valid pattern, ready for a [`Matcher`](super::Matcher). A clone shares its terms.
#[derive(Clone, Debug)]
pub struct CompiledPattern {
    pub(super) terms: Vec<Rc<CompiledTerm>>,
}

#[derive(Debug)]
pub(super) enum CompiledTerm {
    /// A command, and the outcome that `ok:` or `fail:` requires of it.
    Run(CommandPattern, Option<Outcome>),
    /// A regex for a command as it was written.
    Written(Box<Regex>),
    Read(Glob),
    /// The files, and what the edit must do to one of them.
    Edit(Glob, EditPattern),
    Skill(SkillPattern),
    Output(Phrase),
    Say(Phrase),
    User(Phrase),
    /// The tool's name in lower case.
    Tool(String),
}

impl CompiledPattern {
    /// Parses and compiles `source`. The error tells the user what is wrong with it.
    pub fn parse(source: &str) -> Result<Self> {
        if let Some(known) = COMPILED.with_borrow(|compiled| compiled.get(source).cloned()) {
            return Ok(known);
        }
        let pattern =
            source.parse().and_then(|pattern| Self::new(&pattern)).map_err(|error| error.in_source(source))?;
        COMPILED.with_borrow_mut(|compiled| compiled.insert(source.to_owned(), pattern.clone()));
        Ok(pattern)
    }

    /// Fails when a command, a glob or a regex in the pattern is malformed.
    fn new(pattern: &Pattern) -> Result<Self, SyntaxError> {
        let terms = pattern.terms().iter().map(|term| compile_term(term).map(Rc::new)).collect::<Result<_, _>>()?;
        Ok(Self { terms })
    }

    /// The pattern that matches a read of exactly this file, even if its name contains wildcards.
    pub fn reading(path: &str) -> Self {
        Self { terms: vec![Rc::new(CompiledTerm::Read(Glob::literal(path)))] }
    }

    /// Whether any term is `ok:` or `fail:`.
    pub fn needs_exit_status(&self) -> bool {
        self.terms.iter().any(|term| matches!(**term, CompiledTerm::Run(_, Some(_))))
    }

    /// Whether any term is `user:`.
    pub fn matches_prompts(&self) -> bool {
        self.terms.iter().any(|term| matches!(**term, CompiledTerm::User(_)))
    }

    /// Whether any term is `say:`.
    pub fn matches_messages(&self) -> bool {
        self.terms.iter().any(|term| matches!(**term, CompiledTerm::Say(_)))
    }

    /// Whether every term is `user:`.
    pub fn matches_only_prompts(&self) -> bool {
        self.terms.iter().all(|term| matches!(**term, CompiledTerm::User(_)))
    }
}

fn compile_term(term: &Term) -> Result<CompiledTerm, SyntaxError> {
    Ok(match term {
        Term::Run(command) => CompiledTerm::Run(compile_command(command)?, None),
        Term::Succeeded(command) => CompiledTerm::Run(compile_command(command)?, Some(Outcome::Ok)),
        Term::Failed(command) => CompiledTerm::Run(compile_command(command)?, Some(Outcome::Failed)),
        Term::Read(glob) => CompiledTerm::Read(compile_glob(glob)?),
        Term::Written(regex) => CompiledTerm::Written(compile_regex(regex, Subject::Command)?),
        Term::Edit { glob, added } => {
            CompiledTerm::Edit(compile_glob(glob)?, EditPattern::Changes(added.as_deref().map(Phrase::new)))
        }
        Term::Add { glob, regex } => {
            CompiledTerm::Edit(compile_glob(glob)?, EditPattern::AddsMatch(compile_regex(regex, Subject::File)?))
        }
        Term::New { glob, text } => {
            CompiledTerm::Edit(compile_glob(glob)?, EditPattern::Creates(text.as_deref().map(Phrase::new)))
        }
        Term::Skill(name) => CompiledTerm::Skill(compile_skill(name)?),
        Term::Output(text) => CompiledTerm::Output(Phrase::new(text)),
        Term::Say(text) => CompiledTerm::Say(Phrase::new(text)),
        Term::User(text) => CompiledTerm::User(Phrase::new(text)),
        Term::Tool(name) => CompiledTerm::Tool(name.to_lowercase()),
    })
}

fn compile_command(command: &str) -> Result<CommandPattern, SyntaxError> {
    const HELP: &str = "name one simple command, program first, as in `run:git push --force`";
    CommandPattern::parse(command).map_err(|cause| SyntaxError::new(cause, HELP))
}

fn compile_glob(glob: &str) -> Result<Glob, SyntaxError> {
    Glob::parse(glob.trim_end()).map_err(|cause| SyntaxError::new(cause, "write a glob such as `src/**/*.{c,h}`"))
}

fn compile_regex(regex: &str, subject: Subject) -> Result<Box<Regex>, SyntaxError> {
    const HELP: &str =
        "write a regex without look-around or back-references, and put `\\` before a literal ( [ { . or +";
    Regex::parse(regex, subject).map(Box::new).map_err(|cause| SyntaxError::new(cause, HELP))
}

fn compile_skill(name: &str) -> Result<SkillPattern, SyntaxError> {
    SkillPattern::parse(name).map_err(|cause| SyntaxError::new(cause, "give its name alone, as in `skill:review`"))
}
