//! Reads the errors which say that a program, an option or a task does not exist, and finds the command that each is
//! about.

use super::attempt::Attempt;
use super::cause::Cause;
use super::contains_any;
use crate::activity::event::Outcome;
use crate::activity::tools;

const NO_PROGRAM: &str = "command not found|: not found|no module named|is not recognized|executable file not found|\
    failed to spawn|no such file or directory|permission denied";
const REFUSAL: &str =
    "unknown|unrecognized|unrecognised|invalid|illegal|unexpected|no such|not expected|not defined|bad";
const NO_TASK: &str = "missing script|no rule to make target|unknown command|no such command|is not a git command|\
    unrecognized subcommand|invalid choice|does not contain recipe|no task|unknown task|\" not found|' not found|\
    script not found|don't know how to build task";

/// Every system has these programs. When one is not found, the command line has broken its own `PATH`.
const ALWAYS_INSTALLED: [&str; 10] = ["ls", "cat", "head", "tail", "sed", "grep", "wc", "sort", "cut", "tr"];

/// A line of output that may say that something does not exist.
pub struct Complaint<'o> {
    line: &'o str,
    /// The line in lower case.
    lower: String,
    exit_code: Option<i32>,
}

impl<'o> Complaint<'o> {
    /// Returns `None` for most lines, which have none of the words of a complaint.
    pub fn new(line: &'o str, exit_code: Option<i32>) -> Option<Self> {
        let complaint = Self { line, lower: line.to_ascii_lowercase(), exit_code };
        let may_complain = exit_code == Some(127)
            || contains_any(&complaint.lower, "no|un|in|illegal|bad|denied|fail")
                && (complaint.refuses_option() || [NO_PROGRAM, NO_TASK].iter().any(|signs| complaint.has(signs)));
        if may_complain && !is_quoted_source(line) { Some(complaint) } else { None }
    }

    /// The call that the complaint is about, and the cause. `output` is all that the command line printed.
    pub fn subject(&self, suspects: &[&Attempt], output: &[String]) -> Option<(Attempt, Cause)> {
        if let Some(attempt) = suspects.iter().find_map(|attempt| self.missing_program(attempt)) {
            return Some((attempt, Cause::NoProgram));
        }
        let mut candidates = Vec::new();
        for &attempt in suspects.iter().filter(|attempt| self.may_come_from(attempt)) {
            if let Some(cause) = self.refused_option(attempt).or_else(|| self.missing_task(attempt)) {
                candidates.push((attempt, cause));
            }
        }
        // Two commands of one line may have the same option. The program that refused it usually prints its usage.
        let first_label = candidates.first()?.0.label();
        if candidates.iter().any(|(attempt, _)| attempt.label() != first_label) {
            candidates.retain(|(attempt, _)| attempt.outcome == Outcome::Failed || shows_usage(attempt, output));
        }
        let (attempt, cause) = candidates.into_iter().next()?;
        Some((attempt.clone(), cause))
    }

    /// The part of `attempt` up to the program that the line says is missing.
    fn missing_program(&self, attempt: &Attempt) -> Option<Attempt> {
        let index = attempt.calls.iter().rposition(|call| self.lacks(call.program()))?;
        let program = attempt.calls[index].program();
        // "No module named X" means a missing program only after `python -m X`. Otherwise an import failed.
        let is_module_run = index > 0 && self.line.trim_end_matches('\'').ends_with(program);
        if self.has("no module named") && !is_module_run || ALWAYS_INSTALLED.contains(&program) {
            return None;
        }
        Some(attempt.up_to(index))
    }

    fn lacks(&self, program: &str) -> bool {
        // The shell's "command not found" may be translated, so recognise it by exit code 127 and the program's name.
        if self.exit_code == Some(127) && self.line.contains(&format!(": {program}: ")) {
            return true;
        }
        if !self.has(NO_PROGRAM) || !self.names(program) {
            return false;
        }
        if self.has("no such file or directory|permission denied") {
            return program.contains('/') && self.has("sh:|(eval):") && self.line.matches(program).count() == 1;
        }
        // In `make: cc: command not found`, `make` did run. Only some shells write `pytest: command not found`.
        match self.line.strip_prefix(program).and_then(|rest| rest.strip_prefix(':')) {
            Some(rest) => rest.trim_start().starts_with("command not found") || rest.contains("is not recognized"),
            None => true,
        }
    }

    /// Whether the program of `attempt` may have printed the line. Many programs begin an error with their own name.
    fn may_come_from(&self, attempt: &Attempt) -> bool {
        const LEVELS: [&str; 6] = ["error", "fatal", "warning", "usage", "err", "panic"];
        let is_name =
            |word: &str| word.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit() || b"-_./".contains(&b));
        match self.line.split_once(": ").filter(|(word, _)| is_name(word) && !LEVELS.contains(word)) {
            Some((speaker, _)) => {
                let name = attempt.call().name();
                speaker.ends_with(name) || speaker.starts_with(name) || tools::are_akin(speaker, name)
            }
            None => !attempt.is_everyday() || attempt.outcome == Outcome::Failed,
        }
    }

    fn refuses_option(&self) -> bool {
        self.has("option|flag|argument|not expected") && self.has(REFUSAL) && !self.has("value")
    }

    fn refused_option(&self, attempt: &Attempt) -> Option<Cause> {
        if !self.refuses_option() {
            return None;
        }
        let ends_with = |bare: &str| {
            [format!("`{bare}'"), format!("'{bare}'"), format!("-- {bare}")].iter().any(|it| self.line.ends_with(it))
        };
        for option in attempt.options() {
            if self.names(option) || ends_with(option.trim_start_matches('-')) {
                return Some(Cause::NoOption(option.to_owned()));
            }
        }
        // The refused option may be one letter of several, as in `grep -oP`.
        let mut letters =
            attempt.options().filter(|option| !option.starts_with("--")).flat_map(|it| it.chars().skip(1));
        let letter = letters.find(|letter| ends_with(&letter.to_string()))?;
        Some(Cause::NoOption(format!("-{letter}")))
    }

    fn missing_task(&self, attempt: &Attempt) -> Option<Cause> {
        let is_missing = self.has(NO_TASK) && attempt.label()[1..].last().is_some_and(|task| self.names(task));
        if is_missing { Some(Cause::NoTask) } else { None }
    }

    fn has(&self, signs: &str) -> bool {
        contains_any(&self.lower, signs)
    }

    fn names(&self, word: &str) -> bool {
        names(self.line, word)
    }
}

/// Whether `line` has `word` as a whole word or a whole path.
pub fn names(line: &str, word: &str) -> bool {
    let is_part = |character: char| character.is_alphanumeric() || "-_./".contains(character);
    let stands_alone =
        |(at, _)| !line[..at].ends_with(is_part) && !line[at + word.len()..].trim_end_matches('.').starts_with(is_part);
    !word.is_empty() && line.match_indices(word).any(stands_alone)
}

/// Whether `line` looks like a match of a search or a line of a diff, which may quote any error.
fn is_quoted_source(line: &str) -> bool {
    let is_numbered = line.split_once(':').is_some_and(|(number, _)| number.parse::<u32>().is_ok());
    is_numbered || line.starts_with(['+', '#']) || line.starts_with("//")
}

fn shows_usage(attempt: &Attempt, output: &[String]) -> bool {
    let label = attempt.label().join(" ");
    output.iter().any(|line| line.to_ascii_lowercase().starts_with("usage") && line.contains(&label))
}
