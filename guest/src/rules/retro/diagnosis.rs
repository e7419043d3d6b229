//! Works out from a command line's output which of its commands failed, and why.

use super::attempt::Attempt;
use super::cause::Cause;
use super::complaint::Complaint;
use super::{contains_any, excerpt};
use crate::activity::event::{CallResult, Outcome};

/// How many lines are read at the start of an output, and how many at its end.
const LINES: usize = 40;
const LINE_LIMIT: usize = 300;

/// The attempt that failed on a command line, and why it failed.
#[derive(Clone)]
pub struct Diagnosis {
    pub attempt: Attempt,
    pub cause: Cause,
    /// The line of output that shows the cause, with secrets masked. Empty if there is no such line.
    pub error: String,
}

impl Diagnosis {
    pub fn is_missing_module(&self) -> bool {
        contains_any(&self.error, "Cannot find module|Cannot find package|No module named")
    }
}

const ENVIRONMENT: &str = "cannot find module|no module named|not permitted|permission denied|read-only file system|\
    connection refused|econnrefused|cannot connect to|is not set|must be set|environment variable|enoent|\
    no matching files found|externally-managed|does not match go tool version|cannot open shared object|\
    node_modules state file";
/// The messages that tools print when they are run outside their project's folder.
const NO_PROJECT: &str = "could not find `|go.mod file not found|does not contain main module|no makefile found|\
    no configuration file|no package.json|find a package.json|no project found|find a pyproject.toml|\
    no `pyproject.toml`|could not locate gemfile|no rakefile found|no justfile found|no pom in this directory|\
    does not contain a gradle build|find a composer.json|find a mix.project|specify a project or solution file";
const FAILED_TEST_PREFIXES: [&str; 6] = ["FAIL", "--- FAIL", "test result: FAILED", "AssertionError", "✖", "not ok "];

/// The first and the last [`LINES`] lines of the output that are not blank, without colour codes.
pub fn lines(result: &CallResult) -> Vec<String> {
    let mut all = result.output.as_deref().unwrap_or_default().lines().map(str::trim).filter(|line| !line.is_empty());
    let head: Vec<_> = all.by_ref().take(LINES).collect();
    let tail: Vec<_> = all.rev().take(LINES).collect();
    let plain = |line: &str| {
        let mut pieces = line[..line.floor_char_boundary(2 * LINE_LIMIT)].split('\x1b');
        let first = pieces.next();
        first.into_iter().chain(pieces.map(|piece| piece.split_once('m').map_or(piece, |(_, text)| text))).collect()
    };
    head.into_iter().chain(tail.into_iter().rev()).map(plain).collect()
}

/// Finds which of a command line's `attempts` failed, and why. `lines` is its output, as [`lines`] returns it.
pub fn diagnose(attempts: &[Attempt], result: &CallResult, lines: &[String]) -> Option<Diagnosis> {
    let suspects: Vec<_> = attempts.iter().filter(|attempt| attempt.outcome != Outcome::Ok).collect();
    if suspects.is_empty() {
        return None;
    }

    // An error that names a program, option or task that was typed is enough, even if a pipe hid the exit status.
    for line in lines {
        if let Some(complaint) = Complaint::new(line, result.exit_code)
            && let Some((attempt, cause)) = complaint.subject(&suspects, lines)
        {
            return Some(Diagnosis { attempt, cause, error: excerpt(line, LINE_LIMIT) });
        }
    }

    // Otherwise blame a command only if the exit status or a test report points to it.
    let has_failed_test = lines.iter().any(|line| FAILED_TEST_PREFIXES.iter().any(|prefix| line.starts_with(prefix)));
    let working: Vec<_> = suspects.into_iter().filter(|attempt| !attempt.is_everyday()).collect();
    let attempt = match working[..] {
        [.., last] if last.outcome == Outcome::Failed || has_failed_test && last.purpose().is_some() => last,
        [only] if result.outcome == Outcome::Failed && attempts.last().is_some_and(|last| !last.is_everyday()) => only,
        _ => return None,
    };
    // An error that another command of the line printed says nothing about this one.
    let is_from_other = |line: &&String| {
        let mut others = attempts.iter().map(|other| other.call().name()).filter(|&name| name != attempt.call().name());
        others.any(|name| line.starts_with(&format!("{name}: ")) || line.contains(&format!(":{name}:")))
    };
    if attempt.outcome != Outcome::Failed && lines.last().as_ref().is_some_and(is_from_other) {
        return None;
    }
    let lines: Vec<_> = lines.iter().filter(|line| !is_from_other(line)).collect();
    let find = |signs| lines.iter().find(|line| contains_any(&line.to_lowercase(), signs));
    let lacks_tool = || lines.iter().find(|line| !has_failed_test && lacks_program(&line.to_lowercase()));
    let (cause, line) = if result.exit_code == Some(127) && lines.is_empty() {
        (Cause::NoProgram, None)
    } else if let Some(line) = lacks_tool().or_else(|| find(ENVIRONMENT)).or_else(|| find(NO_PROJECT)) {
        (Cause::Environment, Some(line))
    } else if has_failed_test || attempt.purpose().is_some() {
        (Cause::CheckFailed, find("error|fail").or(lines.last()))
    } else {
        (Cause::Other, find("error:|fatal:|error |failed").or(lines.last()))
    };
    let error = match line {
        Some(line) if !line.to_lowercase().contains("exit code") => excerpt(line, LINE_LIMIT),
        _ => String::new(),
    };
    Some(Diagnosis { attempt: attempt.clone(), cause, error })
}

/// Whether `line`, in lower case, says that a script or a recipe called a program that is not installed.
fn lacks_program(line: &str) -> bool {
    contains_any(line, "command not found|is not recognized as")
        || line.contains("sh: ") && line.ends_with(": not found")
        || line.starts_with("make: ") && line.ends_with(": no such file or directory")
}
