//! Why a command line went wrong, told from what it printed.

use super::attempt::Attempt;
use super::excerpt;
use crate::activity::event::{CallResult, Outcome};

/// How many lines are looked at, at each end of an output.
const LINES: usize = 40;
const LINE_LIMIT: usize = 300;

#[derive(Clone, PartialEq)]
pub enum Cause {
    NoProgram,
    NoOption(String),
    /// No such subcommand, script or target.
    NoTask,
    /// Something around the code is missing or refused.
    Surroundings,
    /// A test, a linter or a compiler did its job.
    Red,
    Other,
}

#[derive(Clone)]
pub struct Diagnosis {
    pub culprit: Attempt,
    pub cause: Cause,
    /// The line of the output that says so, masked; empty when there is none.
    pub error: String,
}

/// A way in which a shell or a system differs from the one that models expect.
pub struct Trap {
    /// What it prints. The advice does not hold this, or reading the advice would count as the mistake.
    pub sign: &'static str,
    /// How that line begins.
    speakers: &'static [&'static str],
    pub what: &'static str,
    pub advice: &'static str,
}

const ZSH: &[&str] = &["zsh:", "(eval):"];
const TRAPS: [Trap; 5] = [
    Trap {
        sign: "no matches found:",
        speakers: ZSH,
        what: "an unmatched zsh glob aborts the command (no matches found)",
        advice: "The shell is zsh, where a glob that matches nothing aborts the command: quote any pattern or URL that \
            is meant for the program, and use `find` for files that may not exist.",
    },
    Trap {
        sign: ": == not found",
        speakers: ZSH,
        what: "zsh takes a word that starts with = for a command's name",
        advice: "The shell is zsh, where a bare word that starts with `=` aborts the command: quote it, as in `echo '==='`.",
    },
    Trap {
        sign: "read-only variable: status",
        speakers: ZSH,
        what: "zsh refuses an assignment to `status`",
        advice: "The shell is zsh, where `status` is read-only: give a variable another name, such as `code`.",
    },
    Trap {
        sign: "is not a valid statement separator",
        speakers: &["The token"],
        what: "Windows PowerShell refuses && and ||",
        advice: "The shell is Windows PowerShell 5, which has no `&&`: write `a; if ($?) { b }`.",
    },
    Trap {
        sign: "invalid command code",
        speakers: &["sed: 1:"],
        what: "BSD sed takes the script after -i for a suffix",
        advice: "`sed` is the BSD one here: edit in place with `sed -i ''`.",
    },
];

const NO_PROGRAM: &str = "command not found|: not found|no module named|is not recognized|executable file not found|\
    failed to spawn|no such file or directory|permission denied";
const REFUSAL: &str =
    "unknown|unrecognized|unrecognised|invalid|illegal|unexpected|no such|not expected|not defined|bad";
const NO_TASK: &str = "missing script|no rule to make target|unknown command|no such command|is not a git command|\
    unrecognized subcommand|invalid choice|does not contain recipe|no task|unknown task|\" not found|' not found|\
    script not found|don't know how to build task";
const SURROUNDINGS: &str = "cannot find module|no module named|not permitted|permission denied|read-only file system|\
    connection refused|econnrefused|cannot connect to|is not set|must be set|environment variable|enoent|\
    no matching files found|externally-managed|does not match go tool version|cannot open shared object|\
    node_modules state file";
/// What tools say in a folder that is not their project's.
const NO_PROJECT: &str = "could not find `|go.mod file not found|does not contain main module|no makefile found|\
    no configuration file|no package.json|find a package.json|no project found|find a pyproject.toml|\
    no `pyproject.toml`|could not locate gemfile|no rakefile found|no justfile found|no pom in this directory|\
    does not contain a gradle build|find a composer.json|find a mix.project|specify a project or solution file";
const RED: [&str; 6] = ["FAIL", "--- FAIL", "test result: FAILED", "AssertionError", "✖", "not ok "];

/// The lines at either end of an output, without colours.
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

/// The trap that `command` fell into, and the line that says so.
pub fn trap(command: &str, lines: &[String]) -> Option<(&'static Trap, String)> {
    lines.iter().find_map(|line| {
        let is_speaker = |trap: &Trap| trap.speakers.iter().any(|speaker| line.starts_with(speaker));
        let trap = TRAPS.iter().find(|trap| is_speaker(trap) && line.contains(trap.sign))?;
        // A log that was printed may hold another command's complaint.
        let glob = line
            .split_once("found: ")
            .and_then(|(_, glob)| glob.rsplit('/').find(|part| part.contains(['*', '?', '['])));
        glob.is_none_or(|glob| command.contains(glob)).then(|| (trap, excerpt(line, LINE_LIMIT)))
    })
}

pub fn diagnose(attempts: &[Attempt], result: &CallResult, lines: &[String]) -> Option<Diagnosis> {
    // A pipe may mask the status, so a complaint that names the very word that was typed needs none.
    let suspects = || attempts.iter().filter(|attempt| attempt.outcome != Outcome::Ok);
    let named = lines.iter().find_map(|line| {
        let lower = line.to_lowercase();
        let (culprit, cause) = suspects().find_map(|attempt| complaint(attempt, line, &lower, result.exit_code))?;
        Some(Diagnosis { culprit, cause, error: excerpt(line, LINE_LIMIT) })
    });
    named.or_else(|| {
        let is_red = lines.iter().any(|line| RED.iter().any(|sign| line.starts_with(sign)));
        let working: Vec<_> = suspects().filter(|attempt| !attempt.is_everyday()).collect();
        let culprit = match working[..] {
            [.., last] if last.outcome == Outcome::Failed || is_red && last.purpose().is_some() => last,
            [only] if result.outcome == Outcome::Failed && attempts.last().is_some_and(|last| !last.is_everyday()) => {
                only
            }
            _ => return None,
        };
        let find = |signs| lines.iter().find(|line| says(&line.to_lowercase(), signs));
        let lacks_tool = || lines.iter().find(|line| !is_red && lacks_program(&line.to_lowercase()));
        let (cause, error) = match find(SURROUNDINGS).or_else(|| find(NO_PROJECT)).or_else(lacks_tool) {
            _ if result.exit_code == Some(127) && lines.is_empty() => (Cause::NoProgram, None),
            Some(error) => (Cause::Surroundings, Some(error)),
            None if is_red || culprit.purpose().is_some() => (Cause::Red, find("error|fail").or(lines.last())),
            None => (Cause::Other, find("error:|fatal:|error |failed").or(lines.last())),
        };
        let error = error.filter(|line| !line.to_lowercase().contains("exit code"));
        Some(Diagnosis {
            culprit: culprit.clone(),
            cause,
            error: error.map(|it| excerpt(it, LINE_LIMIT)).unwrap_or_default(),
        })
    })
}

/// What `line` says is wrong with the words of `attempt`.
fn complaint(attempt: &Attempt, line: &str, lower: &str, exit_code: Option<i32>) -> Option<(Attempt, Cause)> {
    let is_part = |character: char| character.is_alphanumeric() || "-_./".contains(character);
    let names = |word: &str| {
        let stands_alone = |(at, _)| {
            !line[..at].ends_with(is_part) && !line[at + word.len()..].trim_end_matches('.').starts_with(is_part)
        };
        !word.is_empty() && line.match_indices(word).any(stands_alone)
    };
    // A shell's own message is in the user's language, and its exit code is not.
    let is_shells = |program: &str| exit_code == Some(127) && line.contains(&format!(": {program}: "));
    let is_absent = |program: &str| {
        // `cat: x: No such file or directory` is the program's own complaint.
        let is_speaker = line.starts_with(&format!("{program}: ")) && !lower.contains("command not found");
        let is_of_file = says(lower, "no such file or directory|permission denied");
        let is_its_file = program.contains('/') && lower.contains("sh:") && line.matches(program).count() == 1;
        says(lower, NO_PROGRAM) && names(program) && !is_speaker && (!is_of_file || is_its_file)
    };
    if let Some(index) = attempt.calls.iter().rposition(|call| is_shells(call.program()) || is_absent(call.program())) {
        // `python: No module named yaml` names the interpreter, which is there.
        let is_module = lower.contains("no module named");
        let is_last_word = line.trim_end_matches('\'').ends_with(attempt.calls[index].program());
        return (!is_module || is_last_word && index > 0).then(|| (attempt.up_to(index), Cause::NoProgram));
    }
    if attempt.is_everyday() && attempt.outcome != Outcome::Failed && !line.starts_with(attempt.call().name()) {
        return None;
    }
    let is_refused =
        says(lower, REFUSAL) && says(lower, "option|flag|argument|not expected") && !lower.contains("value");
    let is_named = |option: &&str| {
        let bare = option.trim_start_matches('-');
        names(option)
            || [format!("`{bare}'"), format!("'{bare}'"), format!("-- {bare}")].iter().any(|it| line.ends_with(it))
    };
    if let Some(option) = attempt.options().find(|option| is_refused && is_named(option)) {
        return Some((attempt.clone(), Cause::NoOption(option.to_owned())));
    }
    let lacks_task = says(lower, NO_TASK) && attempt.label()[1..].last().is_some_and(|task| names(task));
    lacks_task.then(|| (attempt.clone(), Cause::NoTask))
}

/// Whether a line in lower case says that a script or a recipe could not find a program of its own.
fn lacks_program(line: &str) -> bool {
    says(line, "command not found|is not recognized as")
        || line.contains("sh: ") && line.ends_with(": not found")
        || line.starts_with("make: ") && line.ends_with(": no such file or directory")
}

/// Whether a line in lower case holds any of `signs`, which `|` divides.
fn says(line: &str, signs: &str) -> bool {
    signs.split('|').any(|sign| line.contains(sign))
}
