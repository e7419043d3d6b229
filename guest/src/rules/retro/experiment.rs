//! Tells the failures that an agent brought about on purpose from its mistakes.
//!
//! An agent that works on a command-line program gives it bad input, to see the error. It also searches for text that
//! looks like an option. No instruction should come of either.

use super::attempt::Attempt;
use super::cause::Cause;
use super::contains_any;
use super::diagnosis::Diagnosis;
use crate::activity::shell;

/// Parts of the names that people make up for something that must not exist.
const MADE_UP: &str = "bogus|nonexist|non-exist|notexist|not-exist|no-such|nosuch|not-a-|notreal|not-real|unknown|\
    invalid|garbage|nonsense|foobar|xyz|asdf|typo|badflag|bad-flag|bad-option";
const MADE_UP_WORDS: [&str; 9] = ["foo", "bar", "baz", "nope", "fake", "bad", "wrong", "blah", "wat"];
/// Words that announce a failure, in a message or in a command line's own `echo` or comment.
const ANNOUNCEMENTS: &str = "should fail|should error|must fail|should be rejected|should reject|expect an error|\
    expect error|expect failure|expected to fail|negative test|error path|error case|an unknown flag|\
    an unknown option|an unknown command|an unknown subcommand|an invalid flag|an invalid option|is rejected|now fails|\
    no longer accept";
/// How many bytes at the end of a message are searched for an announcement.
const MESSAGE_END: usize = 400;
/// The most paths of built programs that are remembered, to bound memory.
const BUILT_LIMIT: usize = 32;

/// What a session has shown of its intention to try things out.
#[derive(Default)]
pub struct Experiments {
    /// The paths of the programs that the session has compiled.
    built: Vec<String>,
    /// Whether the latest message, from the person or the agent, announced a failure.
    is_announced: bool,
}

impl Experiments {
    pub fn note_message(&mut self, message: &str) {
        let end = &message[message.floor_char_boundary(message.len().saturating_sub(MESSAGE_END))..];
        self.is_announced = contains_any(&end.to_ascii_lowercase(), ANNOUNCEMENTS);
    }

    pub fn note_builds(&mut self, attempts: &[Attempt]) {
        for attempt in attempts.iter().filter(|attempt| !attempt.is_everyday()) {
            if let Some([_, output]) = attempt.call().arguments().array_windows().find(|[option, _]| option == "-o")
                && self.built.len() < BUILT_LIMIT
                && attempt.purpose().is_some()
                && !self.built.contains(output)
            {
                self.built.push(output.clone());
            }
        }
    }

    /// Whether `failure`, which happened on the command line `line`, teaches nothing about the project's tools.
    pub fn include(&self, failure: &Diagnosis, line: &str) -> bool {
        let attempt = &failure.attempt;
        let is_announced = || self.is_announced || ANNOUNCEMENTS.split('|').any(|words| line.contains(words));
        match &failure.cause {
            Cause::NoOption(option) => {
                is_made_up(option)
                    || is_search_text(option, attempt, line)
                    || self.is_being_written(attempt)
                    || is_announced()
            }
            Cause::NoTask => {
                attempt.label().iter().any(|word| is_made_up(word)) || self.is_being_written(attempt) || is_announced()
            }
            Cause::Other => self.is_being_written(attempt) || is_announced(),
            Cause::NoProgram => is_made_up(attempt.call().name()),
            Cause::Environment => is_announced(),
            Cause::CheckFailed => false,
        }
    }

    /// Whether the attempt runs the project's own program, whose options and errors change with the code.
    fn is_being_written(&self, attempt: &Attempt) -> bool {
        let call = attempt.call();
        let is_build_output = |path: &str| {
            path.starts_with("/tmp/")
                || contains_any(path, "target/debug/|target/release/|dist/|build/") && !path.contains("node_modules/")
        };
        let runs_source = attempt.calls.iter().any(|call| {
            matches!(call.name(), "go" | "cargo" | "dotnet" | "swift")
                && call.arguments().first().is_some_and(|it| it == "run")
        });
        let is_interpreter = matches!(call.name(), "node" | "bun" | "deno" | "tsx");
        let runs_script = is_interpreter && call.arguments().first().is_some_and(|it| contains_any(it, "dist/|src/"));
        runs_source
            || runs_script
            || is_build_output(call.program())
            || self.built.iter().any(|built| shell::program_name(built) == call.name())
    }
}

fn is_made_up(name: &str) -> bool {
    let name = name.trim_start_matches('-').to_ascii_lowercase();
    let is_one_letter_repeated = name.len() > 2 && name.bytes().all(|byte| byte == name.as_bytes()[0]);
    contains_any(&name, MADE_UP) || MADE_UP_WORDS.contains(&name.as_str()) || is_one_letter_repeated
}

/// Whether the refused `option` was meant as text, such as a pattern to search for. Options are not put in quotes, and
/// a search needs a pattern as well as a place.
fn is_search_text(option: &str, attempt: &Attempt, line: &str) -> bool {
    let is_quoted = ['"', '\''].iter().any(|quote| line.contains(&format!("{quote}{option}")));
    let is_search = matches!(attempt.call().name(), "grep" | "egrep" | "rg" | "ag") || attempt.is("git", &["grep"]);
    is_quoted || is_search && option.starts_with("--") && attempt.operands().len() < 2
}
