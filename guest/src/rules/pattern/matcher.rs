//! Matches many patterns against each event, and parses each command line at most once.

use std::cell::LazyCell;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::command::CommandPattern;
use super::command_line::CommandLine;
use super::compiled::{CompiledPattern, CompiledTerm};
use super::glob::Glob;
use super::project_folders::ProjectFolders;
use super::skill::SkillPattern;
use super::truth::{Doubt, Truth};
use super::wildcard::word_matches;
use super::wrapped;
use crate::activity::event::{Action, CallResult, Dialect, Event, Outcome, Progress};
use crate::activity::shell;
use crate::activity::shell::{ProgramCall, Script, SimpleCommand, is_option};

/// The `command_index` of a hit that belongs to no single command, such as a match in a tool's output or in a prompt.
/// It sorts after every real index.
pub const WHOLE_EVENT: u16 = u16::MAX;

/// Says that a pattern matches an event, or may match it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hit {
    /// The index of the matching simple command in its command line, or [`WHOLE_EVENT`].
    pub command_index: u16,
    /// The index of the pattern in the list that the matcher was made from.
    pub pattern: u32,
    /// Never `No`.
    pub truth: Truth,
}

impl Hit {
    fn new(command_index: u16, pattern: u32, truth: Truth) -> Option<Self> {
        if truth == Truth::No { None } else { Some(Self { command_index, pattern, truth }) }
    }
}

/// Matches the events of one transcript. Give it the events in order, since it learns the project's folders from them.
pub struct Matcher {
    /// The terms of all the patterns, each with the index of its pattern. The terms about commands come first.
    terms: Vec<(u32, Rc<CompiledTerm>)>,
    command_term_count: usize,
    pub folders: ProjectFolders,
    /// Whether commands that ran outside the project match too.
    matches_any_folder: bool,
}

impl Matcher {
    pub fn new(patterns: Vec<CompiledPattern>, folders: ProjectFolders) -> Self {
        let (mut terms, mut other_terms) = (Vec::new(), Vec::new());
        for (index, pattern) in (0..).zip(patterns) {
            for term in pattern.terms {
                let is_about_commands = matches!(*term, CompiledTerm::Run(..) | CompiledTerm::Written(_));
                let list = if is_about_commands { &mut terms } else { &mut other_terms };
                list.push((index, term));
            }
        }
        let command_term_count = terms.len();
        terms.extend(other_terms);
        Self { terms, command_term_count, folders, matches_any_folder: false }
    }

    /// A matcher for which a command matches in whatever folder it ran.
    pub fn in_any_folder(patterns: Vec<CompiledPattern>) -> Self {
        Self { matches_any_folder: true, ..Self::new(patterns, ProjectFolders::default()) }
    }

    /// Whether any pattern looks at the output of tools. If none does, the transcript's reader can skip outputs.
    pub fn needs_outputs(&self) -> bool {
        self.terms.iter().any(|(_, term)| matches!(**term, CompiledTerm::Output(_)))
    }

    /// Returns the event's hits, sorted by `command_index`, and the parsed command line that those indices refer to.
    /// The script is empty if there was no need to parse a line.
    pub fn hits(&mut self, event: &Event) -> (Vec<Hit>, Script) {
        self.folders.set_start_if_unknown(event.cwd.as_deref());
        let (mut hits, script) = match &event.action {
            Action::Run { command, dialect, result } => self.match_command_line(command, *dialect, result, event),
            _ => Default::default(),
        };
        // takeback's own output quotes the texts that patterns look for, so a match in it would be false.
        let is_others_output = if script.runs("takeback") {
            Truth::possible_if(script.commands.iter().any(may_print_other_output), Doubt::Unrecorded)
        } else {
            Truth::Yes
        };
        for (pattern, term) in &self.terms[self.command_term_count..] {
            hits.extend(Hit::new(WHOLE_EVENT, *pattern, self.match_whole_event(term, event).min(is_others_output)));
        }
        (hits, script)
    }

    /// The first line of the text that an edit added, or of a message, in which a term of the pattern finds its text.
    pub fn matching_line<'t>(&self, pattern: u32, text: &'t str) -> Option<&'t str> {
        self.terms_of(pattern).find_map(|term| match term {
            CompiledTerm::Edit(_, edit) => edit.matching_line(text),
            CompiledTerm::Say(phrase) | CompiledTerm::User(phrase) => phrase.matching_passage(text),
            _ => None,
        })
    }

    /// The first line of `output` in which an `output:` term of the pattern finds its text.
    pub fn matching_output_line<'o>(&self, pattern: u32, output: &'o str) -> Option<&'o str> {
        self.terms_of(pattern).find_map(|term| match term {
            CompiledTerm::Output(phrase) => output.lines().find(|line| phrase.is_in(line)),
            _ => None,
        })
    }

    fn terms_of(&self, pattern: u32) -> impl Iterator<Item = &CompiledTerm> {
        self.terms.iter().filter(move |(index, _)| *index == pattern).map(|(_, term)| &**term)
    }

    /// Parsing is slow, so a line is parsed only if it could match a term, add a worktree or run takeback.
    fn match_command_line(
        &mut self,
        text: &str,
        dialect: Dialect,
        result: &CallResult,
        event: &Event,
    ) -> (Vec<Hit>, Script) {
        let line = CommandLine::new(text, dialect);
        let may_write = self.terms.iter().any(|(_, term)| matches!(**term, CompiledTerm::Edit(..)))
            && (dialect == Dialect::PowerShell || shell::may_write(text));
        let candidates: Vec<_> = self.terms.iter().filter(|(_, term)| may_match_in(term, &line, may_write)).collect();
        if candidates.is_empty() && !line.contains("worktree add") && !line.contains("takeback") {
            return Default::default();
        }
        let script = shell::parse(text, dialect, result);
        add_new_worktrees(&mut self.folders, &script, event);
        let mut hits = Vec::new();
        for (index, command) in (0..WHOLE_EVENT).zip(&script.commands) {
            let folder = LazyCell::new(|| self.folders.resolve(event.cwd.as_deref(), &command.folder));
            let ran = Truth::sure_if(command.ran, Doubt::Branch);
            let possible_calls = command.calls.last().map(wrapped::possible_calls).unwrap_or_default();
            for (pattern, term) in &candidates {
                let truth = self.match_command(term, command, &possible_calls, &|| folder.as_str(), event);
                hits.extend(Hit::new(index, *pattern, truth.min(ran)));
            }
        }
        let unparsed: Vec<_> = script.unparsed.iter().map(|part| CommandLine::unparsed(part)).collect();
        for (pattern, term) in candidates {
            if unparsed.iter().any(|part| may_match_in(term, part, may_write)) {
                hits.extend(Hit::new(WHOLE_EVENT, *pattern, Truth::Perhaps(Doubt::Unparsed)));
            }
        }
        (hits, script)
    }

    /// Matches a term against one simple command. `folder` gives the resolved folder in which the command ran.
    /// `possible_calls` are those that the command's program may have made.
    fn match_command<'f>(
        &self,
        term: &CompiledTerm,
        command: &SimpleCommand,
        possible_calls: &[ProgramCall],
        folder: &dyn Fn() -> &'f str,
        event: &Event,
    ) -> Truth {
        // A command that failed may have stopped before it reached its files.
        let reached_files = Truth::sure_if(command.outcome != Outcome::Failed, Doubt::Branch);
        let in_project = |truth: Truth| {
            if self.matches_any_folder || truth == Truth::No {
                truth
            } else {
                truth.min(self.folders.contains(folder()))
            }
        };
        match term {
            CompiledTerm::Run(pattern, wanted_outcome) => {
                let is_spelt = possible_calls.iter().any(|call| pattern.is_spelt_by(call, folder));
                let truth = match_calls(pattern, *wanted_outcome, command, folder);
                in_project(truth.max(Truth::possible_if(is_spelt, Doubt::Wrapped)))
            }
            CompiledTerm::Written(regex) => {
                in_project((!command.written.is_empty() && regex.is_match(&command.written)).into())
            }
            CompiledTerm::Read(glob) => {
                Truth::any(command.reads.iter().map(|path| self.match_path(glob, path, event))).min(reached_files)
            }
            CompiledTerm::Edit(glob, edit) => {
                let mut truth = Truth::No;
                for write in &command.writes {
                    let is_named = self.match_path(glob, &write.path, event);
                    if is_named != Truth::No {
                        truth = truth.max(is_named.min(edit.matches_write(write)));
                    }
                }
                truth.min(reached_files)
            }
            CompiledTerm::Skill(skill) => Truth::any(command.reads.iter().map(|path| skill.is_used_by_reading(path))),
            _ => Truth::No,
        }
    }

    /// Matches a term against a tool call, a message or a prompt as a whole.
    fn match_whole_event(&self, term: &CompiledTerm, event: &Event) -> Truth {
        let match_file = |glob, path, result| match call_took_effect(result) {
            Truth::No => Truth::No,
            took_effect => took_effect.min(self.match_path(glob, path, event)),
        };
        match (term, &event.action) {
            (CompiledTerm::Read(glob), Action::Read { path, result }) => match_file(glob, path, result),
            (CompiledTerm::Edit(glob, edit), Action::Edit { path, added, change, result }) => {
                match match_file(glob, path, result) {
                    Truth::No => Truth::No,
                    is_named => is_named.min(edit.matches_edit(added, change)),
                }
            }
            (CompiledTerm::Skill(skill), action) if event.skill.as_deref().is_some_and(|used| skill.matches(used)) => {
                action.result().map_or(Truth::Yes, call_took_effect)
            }
            (CompiledTerm::Skill(skill), Action::Read { path, result }) => {
                skill.is_used_by_reading(path).min(call_took_effect(result))
            }
            (CompiledTerm::Tool(wanted), Action::Tool { name, result }) => {
                call_began(result).min(word_matches(wanted, &name.to_lowercase()).into())
            }
            (CompiledTerm::User(phrase), Action::Tool { result, .. })
                if event.action.is_question() && !phrase.text.is_empty() =>
            {
                let is_in_answer = result.output.as_deref().is_some_and(|answer| phrase.is_in(answer));
                Truth::possible_if(is_in_answer, Doubt::Answered)
            }
            (CompiledTerm::Say(phrase), Action::Say(text)) if phrase.is_in(text) => {
                let is_said = event.reasoning_from.is_none_or(|start| phrase.is_in(&text[..start]));
                Truth::sure_if(is_said, Doubt::Reasoning)
            }
            (CompiledTerm::User(phrase), Action::User(text)) => phrase.is_in(text).into(),
            (CompiledTerm::Output(phrase), action) => match action.result() {
                Some(CallResult { output: Some(output), .. }) if phrase.is_in(output) => Truth::Yes,
                Some(CallResult { output: Some(_), is_output_partial: false, .. }) => Truth::No,
                Some(result) => Truth::possible_if(result.outcome != Outcome::NotRun, Doubt::Unrecorded),
                None => Truth::No,
            },
            _ => Truth::No,
        }
    }

    fn match_path(&self, glob: &Glob, path: &str, event: &Event) -> Truth {
        self.folders.glob_matches(glob, &self.folders.resolve(event.cwd.as_deref(), path))
    }
}

/// Matches a pattern against each program that a simple command calls. `uv run pytest` calls both `uv` and `pytest`.
fn match_calls<'f>(
    pattern: &CommandPattern,
    wanted_outcome: Option<Outcome>,
    command: &SimpleCommand,
    folder: &dyn Fn() -> &'f str,
) -> Truth {
    let match_call =
        |call: &ProgramCall| if pattern.may_match(call) { pattern.matches(call, folder) } else { Truth::No };
    let mut truth = Truth::No;
    if let Some((innermost, wrappers)) = command.calls.split_last() {
        truth = match_call(innermost);
        // What the output shows settles what the arguments left open.
        if truth != Truth::Yes && !command.implied.is_empty() {
            truth = Truth::any(command.implied.iter().map(match_call));
        }
        // A final `--help` or `--dry-run` is meant for the innermost program, so it does not count against a wrapper.
        if truth != Truth::No {
            truth = truth.min(pattern.is_done_by(innermost));
        }
        truth = truth.max(Truth::any(wrappers.iter().map(match_call)));
    }
    match wanted_outcome {
        Some(wanted) => truth.min(has_outcome(command, wanted)),
        None => truth.max(Truth::any(command.within.iter().map(match_call))),
    }
}

/// Adds each worktree that the script creates from the project. It may be deleted by the time of judging, so only the
/// transcript can show that it belonged to the project.
fn add_new_worktrees(folders: &mut ProjectFolders, script: &Script, event: &Event) {
    for command in &script.commands {
        if let Some(path) = command.calls.last().and_then(new_worktree_path) {
            let folder = folders.resolve(event.cwd.as_deref(), &command.folder);
            if folders.contains(&folder) == Truth::Yes {
                folders.add_root(folders.resolve(Some(&folder), path));
            }
        }
    }
}

/// The path argument, if the call is `git worktree add`.
fn new_worktree_path(call: &ProgramCall) -> Option<&str> {
    if call.name() != "git" {
        return None;
    }
    let subcommand = call.words().windows(2).position(|words| words == ["worktree", "add"])?;
    for [previous, word] in call.words()[subcommand + 1..].array_windows() {
        if !is_option(word) && !matches!(previous.as_str(), "-b" | "-B" | "--reason") {
            return Some(word);
        }
    }
    None
}

/// A quick test before a line is parsed. If it is false, no command in `line` matches the term.
fn may_match_in(term: &CompiledTerm, line: &CommandLine, may_write: bool) -> bool {
    match term {
        CompiledTerm::Run(command, _) => !line.is_literal || command.may_be_in(line),
        CompiledTerm::Read(glob) => !line.is_literal || glob.may_be_named_in(line),
        CompiledTerm::Written(regex) => !line.is_literal || regex.may_be_in(line),
        CompiledTerm::Edit(..) => may_write,
        CompiledTerm::Skill(_) => SkillPattern::may_be_read_in(line),
        _ => false,
    }
}

/// Whether a tool call started. One that was only requested may still have been waiting for permission.
fn call_began(result: &CallResult) -> Truth {
    if result.outcome == Outcome::NotRun {
        return Truth::No;
    }
    Truth::sure_if(result.progress != Progress::Requested, Doubt::Branch)
}

/// Whether a tool call did its work. One that failed did not.
fn call_took_effect(result: &CallResult) -> Truth {
    if result.outcome == Outcome::Failed { Truth::No } else { call_began(result) }
}

/// Whether the command can print something that does not come from takeback.
fn may_print_other_output(command: &SimpleCommand) -> bool {
    let prints = |call: &ProgramCall| call.name() != "takeback" && !shell::is_plumbing(call.name());
    !command.reads.is_empty() || !command.is_piped_to && command.calls.last().is_some_and(prints)
}

fn has_outcome(command: &SimpleCommand, wanted: Outcome) -> Truth {
    match command.outcome {
        Outcome::Unknown => Truth::Perhaps(Doubt::Status),
        outcome if outcome == wanted => Truth::sure_if(command.ran, Doubt::Status),
        _ => Truth::No,
    }
}
