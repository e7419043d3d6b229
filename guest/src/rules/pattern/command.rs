//! The body of a `run:`, `ok:` or `fail:` pattern.

use super::glob::word_matches;
use super::line::Line;
use super::truth::{Doubt, Truth};
use crate::activity::shell;
use crate::activity::shell::{Program, ProgramCall, UNKNOWN_TEXT, is_option};
use crate::base::paths;

#[derive(Debug)]
pub struct CommandPattern {
    /// The program's name, after any folders that the pattern gives.
    name: String,
    folders: Vec<String>,
    /// The leading arguments.
    plain: Vec<String>,
    /// Whether the first of them is a package's script, which is the same with or without a `run` before it.
    is_script: bool,
    options: Vec<String>,
    /// Texts that a line must hold to spell the command out.
    needles: Vec<String>,
}

impl CommandPattern {
    pub fn parse(source: &str) -> Result<Self, &'static str> {
        let mut words = shell::split(source)?.into_iter();
        let program = words.next().filter(|word| !word.is_empty() && !is_option(word)).ok_or("it names no program")?;
        if program.contains('=') {
            return Err("variables before a program are not matched");
        }
        let path = if program == "." { program } else { paths::normalize(&program) };
        let name = shell::program_name(&path).to_owned();
        let folders = path.rsplit('/').skip(1).filter(|part| !part.is_empty()).map(str::to_owned).collect();
        let (options, plain): (Vec<_>, Vec<_>) = words.partition(|word| is_option(word));
        let bare = plain.strip_prefix(&["run".to_owned()]).unwrap_or(&plain);
        let is_script = bare.first().is_some_and(|script| shell::runs_as_script(&name, script));
        let plain: Vec<_> = (if is_script { bare } else { &plain }).iter().map(|word| bare_path(word).into()).collect();
        let words = std::iter::once(&name).chain(&plain).chain(&options);
        let pieces = words.flat_map(|word| word.split(['*', ' ', '=', '"', '\''])).filter(|piece| !piece.is_empty());
        Ok(Self { needles: pieces.map(str::to_owned).collect(), name, folders, plain, is_script, options })
    }

    /// False when `line` does not spell this command out.
    pub fn may_be_in(&self, line: &Line) -> bool {
        self.needles.iter().all(|needle| line.has(needle))
    }

    /// False for most calls of other programs, at a glance.
    #[inline]
    pub fn may_be(&self, call: &ProgramCall) -> bool {
        let first = self.name.as_bytes().first();
        first == call.name().as_bytes().first() || first == Some(&b'*') || call.has_unknown_name()
    }

    /// `folder` tells where the call was made.
    pub fn matches<'f>(&self, call: &ProgramCall, folder: &dyn Fn() -> &'f str) -> Truth {
        let program = match call.name() {
            name if word_matches(&self.name, name) => {
                Truth::from(self.folders.is_empty() || self.has_folders(call.program(), folder()))
            }
            name if call.has_unknown_name() => {
                // A variable may hold the whole command.
                let doubt = Truth::Perhaps(Doubt::Unresolved);
                if call.words() == [UNKNOWN_TEXT.to_string()] {
                    return doubt;
                } else {
                    doubt.min(could_be(name, &self.name))
                }
            }
            _ => Truth::No,
        };
        if program == Truth::No || !self.options.iter().all(|option| has_option(call, option)) {
            return Truth::No;
        }
        program.min(self.leads(call))
    }

    /// Whether a call that matches did what it names. `gh pr merge --help` runs `gh`, and merges nothing. A dry run pushes
    /// nothing either, but may be all that a rule asks for.
    pub fn is_done_by(&self, call: &ProgramCall) -> Truth {
        let is_off = |word: &String| matches!(word.as_str(), "--dry-run=none" | "--dry-run=false");
        let is_help =
            |word: &String| word == "--help" || word == "-h" && matches!(call.name(), "git" | "gh" | "cargo" | "npm");
        if self.plain.is_empty() {
            Truth::Yes
        } else if call.arguments().last().is_some_and(|word| is_help(word) && !self.names(word)) {
            Truth::No
        } else {
            let is_dry = has_option(call, "--dry-run") && !call.arguments().iter().any(is_off);
            Truth::sure_if(!is_dry || self.names("--dry-run"), Doubt::Branch)
        }
    }

    fn has_folders(&self, program: &str, folder: &str) -> bool {
        let path = paths::normalize(&paths::join(folder, program));
        let mut parts = path.rsplit('/').skip(1);
        program.contains(['/', '\\'])
            && self.folders.iter().all(|wanted| parts.next().is_some_and(|part| word_matches(wanted, part)))
    }

    /// Whether the plain words are the call's leading arguments, once options and their values are set aside.
    fn leads(&self, call: &ProgramCall) -> Truth {
        let known = Program::named(call.name());
        let (mut truth, mut wanted, mut skipping) = (Truth::Yes, self.plain.as_slice(), false);
        for (previous, word) in call.words().iter().zip(call.arguments()) {
            while wanted.first().is_some_and(|word| word == "*") {
                (wanted, skipping) = (&wanted[1..], true);
            }
            let Some(next) = wanted.first() else { break };
            if is_option(word) || call.name() == "cargo" && word.starts_with('+') {
                if word.split_once('=').is_some_and(|(name, value)| self.names(name) && word_matches(next, value)) {
                    wanted = &wanted[1..];
                }
                continue;
            }
            let is_first = wanted.len() == self.plain.len();
            let is_value = known.is_some_and(|program| program.takes_value(previous));
            if (word_matches(next, word) || word_matches(next, bare_path(word)))
                && (!is_value || !is_first || self.names(previous))
            {
                (wanted, skipping) = (&wanted[1..], false);
            } else if is_value || skipping || self.is_script && is_first && word == "run" {
            } else if could_be(word, next) != Truth::No {
                truth = Truth::Perhaps(Doubt::Unresolved);
                wanted = &wanted[1..];
            } else if is_first && known.is_some_and(|program| program.has_tasks) {
                // Another task or a variable, as in `make V=1 fmt lint`.
            } else if is_first && known.is_none() && is_option(previous) && !previous.contains('=') {
                // It may be the value of a global option, or a subcommand after a flag.
                truth = Truth::Perhaps(Doubt::Unresolved);
            } else {
                return Truth::No;
            }
        }
        truth.min(wanted.iter().all(|word| word == "*").into())
    }

    fn names(&self, option: &str) -> bool {
        self.options.iter().any(|named| named == option)
    }
}

fn has_option(call: &ProgramCall, option: &str) -> bool {
    let is = |word: &str| word_matches(option, word);
    let named = |word: &str| word.starts_with("--") && word.split_once('=').is_some_and(|(name, _)| is(name));
    let message = |previous: &str| call.name() == "git" && matches!(previous, "-m" | "-am" | "--message");
    call.words().iter().zip(call.arguments()).any(|(previous, word)| (is(word) || named(word)) && !message(previous))
}

/// Whether the holes in `word` could make it `wanted`.
fn could_be(word: &str, wanted: &str) -> Truth {
    Truth::Perhaps(Doubt::Unresolved)
        .min((word.contains(UNKNOWN_TEXT) && word_matches(&word.replace(UNKNOWN_TEXT, "*"), wanted)).into())
}

/// `./src`, `src/` and `src` are one argument.
fn bare_path(word: &str) -> &str {
    let word = word.strip_suffix('/').filter(|rest| !rest.is_empty()).unwrap_or(word);
    word.strip_prefix("./").filter(|rest| !rest.is_empty()).unwrap_or(word)
}
