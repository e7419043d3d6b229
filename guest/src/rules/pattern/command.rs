//! Matches the command of a `run:`, `ok:` or `fail:` pattern against one call of a program.

use super::arguments::ArgumentPattern;
use super::command_line::CommandLine;
use super::truth::{Doubt, Truth};
use super::wildcard::{could_be, word_matches};
use crate::activity::shell;
use crate::activity::shell::{Argument, ProgramCall, UNKNOWN_TEXT, is_option};
use crate::base::paths;

/// A command split into its parts. In `bin/tool push origin --force`, the name is `tool`, the folder is `bin`, and the
/// rest are the arguments.
#[derive(Debug)]
pub struct CommandPattern {
    name: String,
    /// The folders written before the program's name, innermost first.
    folders: Vec<String>,
    arguments: ArgumentPattern,
    /// The pieces of the command's words between wildcards. A line without variables must contain them all to match.
    required_texts: Vec<String>,
    /// The same for options that may be spelt in other ways. A line may name one of `respelling_programs` in their place.
    option_texts: Vec<String>,
    respelling_programs: Vec<&'static str>,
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
        let arguments = ArgumentPattern::new(&name, words.collect());

        let mut required_texts = fixed_pieces([name.as_str()]);
        // The output of a push may supply its remote and its branch.
        let is_push = name == "git" && arguments.plain_words().next() == Some("push");
        required_texts.extend(fixed_pieces(arguments.plain_words().take(if is_push { 1 } else { usize::MAX })));
        let mut option_texts = fixed_pieces(arguments.option_names());
        let mut respelling_programs = Vec::new();
        if name.contains('*') {
            respelling_programs.extend(arguments.option_names().flat_map(shell::programs_with_option));
            respelling_programs.dedup();
        } else if shell::has_option_table(&name) && !option_texts.is_empty() {
            option_texts = vec!["-".to_owned()];
        }
        Ok(Self { name, folders, arguments, required_texts, option_texts, respelling_programs })
    }

    pub fn required_texts(&self) -> &[String] {
        &self.required_texts
    }

    /// A quick test before a line is parsed. If it is false, the command is not written in `line`.
    pub fn may_be_in(&self, line: &CommandLine) -> bool {
        self.required_texts.iter().all(|text| line.contains(text))
            && (self.option_texts.iter().all(|text| line.contains(text))
                || self.respelling_programs.iter().any(|program| line.contains(program)))
    }

    /// A quick test on the first letter of the program's name. If it is false, `call` does not match.
    #[inline]
    pub fn may_match(&self, call: &ProgramCall) -> bool {
        let first = self.name.as_bytes().first();
        first == call.name().as_bytes().first()
            || first == Some(&b'*')
            || call.has_unknown_name()
            || call.ignores_case()
    }

    /// Whether `call` is this command. `folder` gives the folder of the call, and is called only if that is needed.
    pub fn matches<'f>(&self, call: &ProgramCall, folder: &dyn Fn() -> &'f str) -> Truth {
        let program = if self.has_name(call) {
            Truth::from(self.folders.is_empty() || self.has_folders(call.program(), folder()))
        } else if !call.has_unknown_name() {
            Truth::No
        } else if call.words() == [UNKNOWN_TEXT.to_string()] {
            // The call is a single variable, which may hold the whole command with its arguments.
            return Truth::Perhaps(Doubt::Unresolved);
        } else {
            Truth::possible_if(could_be(call.name(), &self.name), Doubt::Unresolved)
        };
        if program == Truth::No { program } else { program.min(self.arguments.matches(call)) }
    }

    /// Whether `call` is this command, when `call` is only what some other program's arguments spell. A word such as
    /// `src/pytest` is more likely a file there, unless the pattern itself names a folder.
    pub fn is_spelt_by<'f>(&self, call: &ProgramCall, folder: &dyn Fn() -> &'f str) -> bool {
        let is_path = call.program().contains('/') && !call.program().contains("bin/");
        !self.name.starts_with('*')
            && self.has_name(call)
            && (!is_path || !self.folders.is_empty())
            && self.matches(call, folder) != Truth::No
    }

    /// Whether a matching call really did what the pattern's arguments name.
    ///
    /// `gh pr merge --help` merges nothing, so it matches `run:gh` but not `run:gh pr merge`. `git push --dry-run` is in
    /// doubt for `run:git push`: it pushes nothing, but a dry run may be all that the rule asks for.
    pub fn is_done_by(&self, call: &ProgramCall) -> Truth {
        if !self.arguments.has_words() {
            return Truth::Yes;
        }
        if let Some(Argument::Option(last)) = call.parsed_arguments().last() {
            let is_help = last.is("--help") || last.is("-h") && matches!(call.name(), "git" | "gh" | "cargo" | "npm");
            if is_help && !self.arguments.names(last) {
                return Truth::No;
            }
        }
        for argument in call.parsed_arguments() {
            if let Argument::Option(option) = argument
                && option.is("--dry-run")
                && !matches!(option.value.as_deref(), Some("none" | "false"))
                && !self.arguments.names(option)
            {
                return Truth::Perhaps(Doubt::Branch);
            }
        }
        Truth::Yes
    }

    fn has_name(&self, call: &ProgramCall) -> bool {
        word_matches(&self.name, call.name())
            || call.ignores_case() && word_matches(&self.name.to_lowercase(), &call.name().to_lowercase())
    }

    /// Whether the path of `program`, called from `folder`, ends in the pattern's folders.
    fn has_folders(&self, program: &str, folder: &str) -> bool {
        let path = paths::normalize(&paths::join(folder, program));
        let mut parts = path.rsplit('/').skip(1);
        program.contains(['/', '\\'])
            && self.folders.iter().all(|wanted| parts.next().is_some_and(|part| word_matches(wanted, part)))
    }
}

/// The pieces of `words` that a line must hold however it quotes them.
fn fixed_pieces<'w>(words: impl IntoIterator<Item = &'w str>) -> Vec<String> {
    let pieces = words.into_iter().flat_map(|word| word.split(['*', ' ', '=', '"', '\'']));
    pieces.filter(|piece| !piece.is_empty()).map(str::to_owned).collect()
}
