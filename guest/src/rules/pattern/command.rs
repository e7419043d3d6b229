//! Matches the command of a `run:`, `ok:` or `fail:` pattern against one call of a program.

use super::command_line::CommandLine;
use super::truth::{Doubt, Truth};
use super::wildcard::word_matches;
use crate::activity::shell;
use crate::activity::shell::{Program, ProgramCall, UNKNOWN_TEXT, is_option};
use crate::base::paths;

/// A command split into its parts. In `bin/tool push origin --force`, the name is `tool`, the folder is `bin`, the
/// arguments are `push` and `origin`, and the option is `--force`.
#[derive(Debug)]
pub struct CommandPattern {
    name: String,
    /// The folders written before the program's name, innermost first.
    folders: Vec<String>,
    /// The words that are not options. They must be the call's first such words, in this order.
    arguments: Vec<String>,
    /// Whether the first argument is a package script that works with or without `run`, as in `npm test`.
    is_script: bool,
    /// The options, which may stand anywhere in the call.
    options: Vec<String>,
    /// The pieces of the command's words between wildcards. A line without variables must contain them all to match.
    required_texts: Vec<String>,
}

impl CommandPattern {
    pub fn parse(source: &str) -> Result<Self, &'static str> {
        let mut words = shell::split(source)?.into_iter();
        let program = words.next().unwrap_or_default();
        if program.is_empty() || is_option(&program) {
            return Err("it names no program");
        }
        if program.contains('=') {
            return Err("variables before a program are not matched");
        }
        let path = if program == "." { program } else { paths::normalize(&program) };
        let name = shell::program_name(&path).to_owned();
        let folders = path.rsplit('/').skip(1).filter(|part| !part.is_empty()).map(str::to_owned).collect();

        let (options, arguments): (Vec<_>, Vec<_>) = words.partition(|word| is_option(word));
        let without_run = arguments.strip_prefix(&["run".to_owned()]).unwrap_or(&arguments);
        let is_script = without_run.first().is_some_and(|script| shell::runs_as_script(&name, script));
        let arguments = if is_script { without_run } else { &arguments };
        let arguments: Vec<_> = arguments.iter().map(|word| bare_path(word).to_owned()).collect();

        let mut required_texts = Vec::new();
        for word in std::iter::once(&name).chain(&arguments).chain(&options) {
            let pieces = word.split(['*', ' ', '=', '"', '\'']).filter(|piece| !piece.is_empty());
            required_texts.extend(pieces.map(str::to_owned));
        }
        Ok(Self { name, folders, arguments, is_script, options, required_texts })
    }

    /// A quick test before a line is parsed. If it is false, the command is not written in `line`.
    pub fn may_be_in(&self, line: &CommandLine) -> bool {
        self.required_texts.iter().all(|text| line.contains(text))
    }

    /// A quick test on the first letter of the program's name. If it is false, `call` does not match.
    #[inline]
    pub fn may_match(&self, call: &ProgramCall) -> bool {
        let first = self.name.as_bytes().first();
        first == call.name().as_bytes().first() || first == Some(&b'*') || call.has_unknown_name()
    }

    /// Whether `call` is this command. `folder` gives the folder of the call, and is called only if that is needed.
    pub fn matches<'f>(&self, call: &ProgramCall, folder: &dyn Fn() -> &'f str) -> Truth {
        let program = if word_matches(&self.name, call.name()) {
            Truth::from(self.folders.is_empty() || self.has_folders(call.program(), folder()))
        } else if !call.has_unknown_name() {
            Truth::No
        } else if call.words() == [UNKNOWN_TEXT.to_string()] {
            // The call is a single variable, which may hold the whole command with its arguments.
            return Truth::Perhaps(Doubt::Unresolved);
        } else {
            Truth::possible_if(could_be(call.name(), &self.name), Doubt::Unresolved)
        };
        if program == Truth::No || !self.options.iter().all(|option| has_option(call, option)) {
            return Truth::No;
        }
        program.min(self.arguments_match(call))
    }

    /// Whether a matching call really did what the pattern's arguments name.
    ///
    /// `gh pr merge --help` merges nothing, so it matches `run:gh` but not `run:gh pr merge`. `git push --dry-run` is in
    /// doubt for `run:git push`: it pushes nothing, but a dry run may be all that the rule asks for.
    pub fn is_done_by(&self, call: &ProgramCall) -> Truth {
        if self.arguments.is_empty() {
            return Truth::Yes;
        }
        if let Some(last) = call.arguments().last() {
            let is_help = last == "--help" || last == "-h" && matches!(call.name(), "git" | "gh" | "cargo" | "npm");
            if is_help && !self.names_option(last) {
                return Truth::No;
            }
        }
        let turns_dry_run_off = |word: &String| matches!(word.as_str(), "--dry-run=none" | "--dry-run=false");
        let is_dry_run = has_option(call, "--dry-run") && !call.arguments().iter().any(turns_dry_run_off);
        Truth::sure_if(!is_dry_run || self.names_option("--dry-run"), Doubt::Branch)
    }

    /// Whether the path of `program`, called from `folder`, ends in the pattern's folders.
    fn has_folders(&self, program: &str, folder: &str) -> bool {
        let path = paths::normalize(&paths::join(folder, program));
        let mut parts = path.rsplit('/').skip(1);
        program.contains(['/', '\\'])
            && self.folders.iter().all(|wanted| parts.next().is_some_and(|part| word_matches(wanted, part)))
    }

    /// Whether the call's arguments start with the pattern's, once options and their values are set aside.
    fn arguments_match(&self, call: &ProgramCall) -> Truth {
        let known_program = Program::named(call.name());
        let mut truth = Truth::Yes;
        let mut remaining = self.arguments.as_slice();
        // A lone `*` in the pattern stands for any number of words.
        let mut is_after_star = false;
        for (previous, word) in call.words().iter().zip(call.arguments()) {
            while remaining.first().is_some_and(|word| word == "*") {
                remaining = &remaining[1..];
                is_after_star = true;
            }
            let Some(wanted) = remaining.first() else { break };
            if is_option(word) || call.name() == "cargo" && word.starts_with('+') {
                // The pattern `--option value` also matches `--option=value`.
                if let Some((name, value)) = word.split_once('=')
                    && self.names_option(name)
                    && word_matches(wanted, value)
                {
                    remaining = &remaining[1..];
                }
                continue;
            }
            let is_first = remaining.len() == self.arguments.len();
            let is_option_value = known_program.is_some_and(|program| program.takes_value(previous));
            // In `git -C push status`, the word `push` is the value of `-C` and not the subcommand.
            let is_global_option_value = is_option_value && is_first && !self.names_option(previous);
            if (word_matches(wanted, word) || word_matches(wanted, bare_path(word))) && !is_global_option_value {
                remaining = &remaining[1..];
                is_after_star = false;
            } else if is_option_value || is_after_star || self.is_script && is_first && word == "run" {
                continue;
            } else if could_be(word, wanted) {
                truth = Truth::Perhaps(Doubt::Unresolved);
                remaining = &remaining[1..];
            } else if is_first && known_program.is_some_and(|program| program.has_tasks) {
                // Other tasks and variables may come before the wanted task, as in `make V=1 fmt lint`.
                continue;
            } else if is_first && known_program.is_none() && is_option(previous) && !previous.contains('=') {
                // We do not know this program's options, so the word may be an option's value or another subcommand.
                truth = Truth::Perhaps(Doubt::Unresolved);
            } else {
                return Truth::No;
            }
        }
        if remaining.iter().all(|word| word == "*") { truth } else { Truth::No }
    }

    fn names_option(&self, option: &str) -> bool {
        self.options.iter().any(|named| named == option)
    }
}

/// Whether the call has `option`, alone or as `--option=value`. A git message that looks like the option does not count.
fn has_option(call: &ProgramCall, option: &str) -> bool {
    call.words().iter().zip(call.arguments()).any(|(previous, word)| {
        let is_option = word_matches(option, word)
            || word.starts_with("--") && word.split_once('=').is_some_and(|(name, _)| word_matches(option, name));
        is_option && !(call.name() == "git" && matches!(previous.as_str(), "-m" | "-am" | "--message"))
    })
}

/// Whether `word` has unknown parts, such as a variable, whose values could make it equal to `wanted`.
fn could_be(word: &str, wanted: &str) -> bool {
    word.contains(UNKNOWN_TEXT) && word_matches(&word.replace(UNKNOWN_TEXT, "*"), wanted)
}

/// Removes a leading `./` and a trailing `/`, so that `./src`, `src/` and `src` compare equal.
fn bare_path(mut word: &str) -> &str {
    if word != "/" {
        word = word.strip_suffix('/').unwrap_or(word);
    }
    if word != "./" {
        word = word.strip_prefix("./").unwrap_or(word);
    }
    word
}
