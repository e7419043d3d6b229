//! Applies many patterns to each event, parsing a command line at most once.

use std::cell::LazyCell;
use std::ptr;

use serde::{Deserialize, Serialize};

use super::compiled::{CompiledPattern, CompiledTerm, Phrase};
use super::glob::word_matches;
use super::line::Line;
use super::places::Places;
use super::truth::{Doubt, Truth};
use crate::activity::event::{Action, CallResult, Dialect, Event, Outcome, Progress};
use crate::activity::shell;
use crate::activity::shell::{AddedText, ProgramCall, Script, SimpleCommand, is_option};
use crate::base::problem::Result;

/// The step of a match that is about the event as a whole, such as its output. It follows every simple command.
pub const WHOLE_EVENT: u16 = u16::MAX;

/// A pattern that matches an event, or may.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hit {
    /// Which simple command of the line.
    pub step: u16,
    /// The pattern's index.
    pub pattern: u32,
    pub truth: Truth,
}

impl Hit {
    fn new(step: u16, pattern: u32, truth: Truth) -> Option<Self> {
        (truth != Truth::No).then_some(Self { step, pattern, truth })
    }
}

pub struct Matcher {
    /// Each with its pattern's index.
    terms: Vec<(u32, CompiledTerm)>,
    /// How many of them are about commands. Those come first.
    commands: usize,
    pub places: Places,
    /// Whether commands count wherever they ran.
    anywhere: bool,
}

impl Matcher {
    pub fn new(patterns: Vec<CompiledPattern>, places: Places) -> Self {
        let terms =
            (0..).zip(patterns).flat_map(|(index, pattern)| pattern.terms.into_iter().map(move |term| (index, term)));
        let (mut terms, others): (Vec<_>, Vec<_>) = terms.partition(|(_, term)| matches!(term, CompiledTerm::Run(..)));
        let commands = terms.len();
        terms.extend(others);
        Self { terms, commands, places, anywhere: false }
    }

    pub fn needs_outputs(&self) -> bool {
        self.terms.iter().any(|(_, term)| matches!(term, CompiledTerm::Output(_)))
    }

    /// The matches of `event` in the order of their steps, and its simple commands when it had to be parsed.
    pub fn hits(&mut self, event: &Event) -> (Vec<Hit>, Script) {
        self.places.begin_in(event.cwd.as_deref());
        let (mut hits, script) = match &event.action {
            Action::Run { command, dialect, result } => self.in_line(command, *dialect, result, event),
            _ => Default::default(),
        };
        // What takeback prints quotes the very texts that patterns look for.
        if !script.commands.iter().flat_map(|simple| &simple.calls).any(|call| call.name() == "takeback") {
            let terms = self.terms[self.commands..].iter();
            hits.extend(
                terms.filter_map(|(pattern, term)| Hit::new(WHOLE_EVENT, *pattern, self.in_event(term, event))),
            );
        }
        (hits, script)
    }

    /// Parses the line only when its text could hold a match.
    fn in_line(&mut self, line: &str, dialect: Dialect, result: &CallResult, event: &Event) -> (Vec<Hit>, Script) {
        let text = Line::new(line);
        let may_write =
            self.terms.iter().any(|(_, term)| matches!(term, CompiledTerm::Edit(..))) && shell::may_write(line);
        let candidates: Vec<_> = self.terms.iter().filter(|(_, term)| term.may_be_in(&text, may_write)).collect();
        if candidates.is_empty() && !text.has("worktree add") && !text.has("takeback") {
            return Default::default();
        }
        let (mut hits, script) = (Vec::new(), shell::parse(line, dialect, result));
        follow_worktrees(&mut self.places, &script, event);
        for (step, simple) in (0..WHOLE_EVENT).zip(&script.commands) {
            let folder = LazyCell::new(|| self.places.resolve(event.cwd.as_deref(), &simple.folder));
            let ran = Truth::sure_if(simple.ran, Doubt::Branch);
            for (pattern, term) in &candidates {
                hits.extend(Hit::new(
                    step,
                    *pattern,
                    self.in_command(term, simple, &|| folder.as_str(), event).min(ran),
                ));
            }
        }
        let unparsed: Vec<_> = script.unparsed.iter().map(|part| Line::unparsed(part)).collect();
        for (pattern, term) in candidates {
            let is_hidden = unparsed.iter().any(|part| term.may_be_in(part, may_write));
            hits.extend(Hit::new(WHOLE_EVENT, *pattern, Truth::Perhaps(Doubt::Unparsed).min(is_hidden.into())));
        }
        (hits, script)
    }

    /// The first line of `output` in which the pattern finds its text.
    pub fn quote<'o>(&self, pattern: u32, output: &'o str) -> Option<&'o str> {
        self.terms.iter().filter(|(index, _)| *index == pattern).find_map(|(_, term)| match term {
            CompiledTerm::Output(phrase) => output.lines().find(|line| phrase.is_in(line)),
            _ => None,
        })
    }

    fn in_command<'f>(
        &self,
        term: &CompiledTerm,
        simple: &SimpleCommand,
        folder: &dyn Fn() -> &'f str,
        event: &Event,
    ) -> Truth {
        let named = |glob, path| self.places.names(glob, &self.places.resolve(event.cwd.as_deref(), path));
        match term {
            CompiledTerm::Run(command, wanted) => {
                let matches = |call: &ProgramCall| match command.may_be(call).then(|| command.matches(call, folder)) {
                    None | Some(Truth::No) => Truth::No,
                    // The options at the end of a wrapper's call are for the program that it runs.
                    Some(truth) if simple.calls.last().is_some_and(|last| ptr::eq(last, call)) => {
                        truth.min(command.is_done_by(call))
                    }
                    Some(truth) => truth,
                };
                let among = |calls: &[ProgramCall]| Truth::any(calls.iter().map(matches));
                let truth = match *wanted {
                    None => among(&simple.calls).max(among(&simple.within)),
                    Some(wanted) => among(&simple.calls).min(ended(simple, wanted)),
                };
                if self.anywhere || truth == Truth::No { truth } else { truth.min(self.places.holds(folder())) }
            }
            CompiledTerm::Read(glob) => {
                Truth::any(simple.reads.iter().map(|path| named(glob, path))).min(touched(simple))
            }
            CompiledTerm::Edit(glob, phrase) => {
                let writes =
                    simple.writes.iter().map(|write| named(glob, &write.path).min(adds(phrase.as_ref(), &write.added)));
                Truth::any(writes).min(touched(simple))
            }
            _ => Truth::No,
        }
    }

    fn in_event(&self, term: &CompiledTerm, event: &Event) -> Truth {
        let named = |glob, path, result: &CallResult| match result.outcome {
            Outcome::Failed | Outcome::NotRun => Truth::No,
            _ => self.places.names(glob, &self.places.resolve(event.cwd.as_deref(), path)).min(began(result)),
        };
        match (term, &event.action) {
            (CompiledTerm::Read(glob), Action::Read { path, result }) => named(glob, path, result),
            (CompiledTerm::Edit(glob, phrase), Action::Edit { path, added, result }) => match named(glob, path, result)
            {
                Truth::No => Truth::No,
                truth => truth.min(phrase.as_ref().is_none_or(|phrase| phrase.is_in(added)).into()),
            },
            (CompiledTerm::Tool(wanted), Action::Tool { name, result }) => {
                began(result).min(word_matches(wanted, &name.to_lowercase()).into())
            }
            (CompiledTerm::User(phrase), Action::Tool { result, .. }) if event.action.is_question() => {
                let is_in = result.output.as_deref().is_some_and(|answer| phrase.is_in(answer));
                Truth::Perhaps(Doubt::Answered).min(is_in.into())
            }
            (CompiledTerm::Say(phrase), Action::Say(text)) | (CompiledTerm::User(phrase), Action::User(text)) => {
                phrase.is_in(text).into()
            }
            (
                CompiledTerm::Output(phrase),
                Action::Run { result, .. }
                | Action::Read { result, .. }
                | Action::Edit { result, .. }
                | Action::Tool { result, .. },
            ) => match &result.output {
                Some(output) => phrase.is_in(output).into(),
                None if result.outcome == Outcome::NotRun => Truth::No,
                None => Truth::Perhaps(Doubt::Unrecorded),
            },
            _ => Truth::No,
        }
    }
}

/// A worktree that the session made is the project's, even if it is gone by the time of judging.
fn follow_worktrees(places: &mut Places, script: &Script, event: &Event) {
    for simple in &script.commands {
        let Some(call) = simple.calls.last().filter(|call| call.name() == "git") else { continue };
        let Some(start) = call.words().windows(2).position(|words| words == ["worktree", "add"]) else { continue };
        let is_path = |words: &&[String]| !is_option(&words[1]) && !["-b", "-B", "--reason"].contains(&&*words[0]);
        let folder = places.resolve(event.cwd.as_deref(), &simple.folder);
        if let Some(words) = call.words()[start + 1..].windows(2).find(is_path)
            && places.holds(&folder) == Truth::Yes
        {
            places.add_root(places.resolve(Some(&folder), &words[1]));
        }
    }
}

impl CompiledTerm {
    /// False when nothing that `line` runs can match.
    fn may_be_in(&self, line: &Line, may_write: bool) -> bool {
        match self {
            Self::Run(command, _) => !line.is_spelled_out || command.may_be_in(line),
            Self::Read(glob) => !line.is_spelled_out || glob.may_be_named_in(line),
            Self::Edit(..) => may_write,
            _ => false,
        }
    }
}

fn began(result: &CallResult) -> Truth {
    Truth::sure_if(result.progress != Progress::Requested, Doubt::Branch)
        .min((result.outcome != Outcome::NotRun).into())
}

fn ended(simple: &SimpleCommand, wanted: Outcome) -> Truth {
    match simple.outcome {
        Outcome::Unknown => Truth::Perhaps(Doubt::Status),
        outcome => Truth::from(outcome == wanted).min(Truth::sure_if(simple.ran, Doubt::Status)),
    }
}

/// A command that failed may not have reached its files.
fn touched(simple: &SimpleCommand) -> Truth {
    Truth::sure_if(simple.outcome != Outcome::Failed, Doubt::Branch)
}

fn adds(phrase: Option<&Phrase>, added: &AddedText) -> Truth {
    let doubt = Truth::Perhaps(Doubt::Unrecorded);
    match (phrase, added) {
        (None, _) => Truth::Yes,
        (Some(phrase), AddedText::Text(text)) => phrase.is_in(text).into(),
        (Some(phrase), AddedText::PartOf(text)) => doubt.min(phrase.is_in(&text.replace('\\', "")).into()),
        (Some(_), AddedText::Unknown) => doubt,
    }
}

/// Picks out the events that match any of some patterns, for a person to look at.
///
/// It keeps a command in any branch and any folder, though the judge counts only what surely ran in the project.
pub struct Filter(Matcher);

impl Filter {
    pub fn new(patterns: &[String]) -> Result<Self> {
        let patterns = patterns.iter().map(|source| CompiledPattern::parse(source)).collect::<Result<_>>()?;
        Ok(Self(Matcher { anywhere: true, ..Matcher::new(patterns, Places::default()) }))
    }

    pub fn needs_outputs(&self) -> bool {
        self.0.needs_outputs()
    }

    /// `start` is the folder that the session began in. With no patterns, every event is kept.
    pub fn keeps(&mut self, event: &Event, start: Option<&str>) -> bool {
        self.0.places.begin_in(start);
        self.0.terms.is_empty() || self.0.hits(event).0.iter().any(|hit| hit.truth >= Truth::Perhaps(Doubt::Branch))
    }
}
