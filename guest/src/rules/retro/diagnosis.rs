//! Works out from a command line's output which of its commands failed, and why.

use super::attempt::Attempt;
use super::excerpt;
use crate::activity::event::{CallResult, Outcome};

/// How many lines are read at the start of an output, and how many at its end.
const LINES: usize = 40;
const LINE_LIMIT: usize = 300;

#[derive(Clone, PartialEq)]
pub enum Cause {
    /// The program is not installed, or cannot be started.
    NoProgram,
    /// The program does not have this option.
    NoOption(String),
    /// The program has no such subcommand, script or target.
    NoTask,
    /// Something that the command needs is missing or denied: a module, a service, a variable or a permission.
    Environment,
    /// A test, a linter or a compiler ran properly and found a fault in the code.
    CheckFailed,
    Other,
}

/// The attempt that failed on a command line, and why it failed.
#[derive(Clone)]
pub struct Diagnosis {
    pub attempt: Attempt,
    pub cause: Cause,
    /// The line of output that shows the cause, with secrets masked. Empty if there is no such line.
    pub error: String,
}

/// A known way in which a shell or a system tool differs from the bash and GNU tools that models expect.
pub struct ShellPitfall {
    /// Text that the error message always contains. `advice` must not contain it, or an agent that prints the
    /// instruction file would seem to make the mistake again.
    pub sign: &'static str,
    /// The error message begins with one of these.
    line_prefixes: &'static [&'static str],
    pub description: &'static str,
    pub advice: &'static str,
}

const ZSH: &[&str] = &["zsh:", "(eval):"];
const SHELL_PITFALLS: [ShellPitfall; 5] = [
    ShellPitfall {
        sign: "no matches found:",
        line_prefixes: ZSH,
        description: "an unmatched zsh glob aborts the command (no matches found)",
        advice: "The shell is zsh, where a glob that matches nothing aborts the command: quote any pattern or URL that \
            is meant for the program, and use `find` for files that may not exist.",
    },
    ShellPitfall {
        sign: ": == not found",
        line_prefixes: ZSH,
        description: "zsh takes a word that starts with = for a command's name",
        advice: "The shell is zsh, where a bare word that starts with `=` aborts the command: quote it, as in `echo '==='`.",
    },
    ShellPitfall {
        sign: "read-only variable: status",
        line_prefixes: ZSH,
        description: "zsh refuses an assignment to `status`",
        advice: "The shell is zsh, where `status` is read-only: give a variable another name, such as `code`.",
    },
    ShellPitfall {
        sign: "is not a valid statement separator",
        line_prefixes: &["The token"],
        description: "Windows PowerShell refuses && and ||",
        advice: "The shell is Windows PowerShell 5, which has no `&&`: write `a; if ($?) { b }`.",
    },
    ShellPitfall {
        sign: "invalid command code",
        line_prefixes: &["sed: 1:"],
        description: "BSD sed takes the script after -i for a suffix",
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

/// The pitfall that `command` ran into, and the line of output that shows it.
pub fn pitfall(command: &str, lines: &[String]) -> Option<(&'static ShellPitfall, String)> {
    for line in lines {
        let is_shown = |pitfall: &&ShellPitfall| {
            pitfall.line_prefixes.iter().any(|prefix| line.starts_with(prefix)) && line.contains(pitfall.sign)
        };
        let Some(pitfall) = SHELL_PITFALLS.iter().find(is_shown) else { continue };
        // The command may only have printed a log that holds an old error. So if the error names a glob, that glob
        // must be in this command.
        let unmatched = line.split_once("found: ").map_or("", |(_, path)| path);
        let glob = unmatched.rsplit('/').find(|part| part.contains(['*', '?', '[']));
        if glob.is_none_or(|glob| command.contains(glob)) {
            return Some((pitfall, excerpt(line, LINE_LIMIT)));
        }
    }
    None
}

/// Finds which of a command line's `attempts` failed, and why. `lines` is its output, as [`lines`] returns it.
pub fn diagnose(attempts: &[Attempt], result: &CallResult, lines: &[String]) -> Option<Diagnosis> {
    let suspects: Vec<_> = attempts.iter().filter(|attempt| attempt.outcome != Outcome::Ok).collect();

    // An error that names a program, option or task that was typed is enough, even if a pipe hid the exit status.
    for line in lines {
        let lower = line.to_lowercase();
        for suspect in &suspects {
            if let Some((attempt, cause)) = complaint(suspect, line, &lower, result.exit_code) {
                return Some(Diagnosis { attempt, cause, error: excerpt(line, LINE_LIMIT) });
            }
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
    let find = |signs| lines.iter().find(|line| contains_any(&line.to_lowercase(), signs));
    let lacks_tool = || lines.iter().find(|line| !has_failed_test && lacks_program(&line.to_lowercase()));
    let (cause, line) = if result.exit_code == Some(127) && lines.is_empty() {
        (Cause::NoProgram, None)
    } else if let Some(line) = find(ENVIRONMENT).or_else(|| find(NO_PROJECT)).or_else(lacks_tool) {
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

/// If `line` says that a program, an option or a task of `attempt` does not exist, returns the call that failed and the
/// cause. `lower` is `line` in lower case.
fn complaint(attempt: &Attempt, line: &str, lower: &str, exit_code: Option<i32>) -> Option<(Attempt, Cause)> {
    let is_part = |character: char| character.is_alphanumeric() || "-_./".contains(character);
    let names = |word: &str| {
        let stands_alone = |(at, _)| {
            !line[..at].ends_with(is_part) && !line[at + word.len()..].trim_end_matches('.').starts_with(is_part)
        };
        !word.is_empty() && line.match_indices(word).any(stands_alone)
    };
    // The shell's "command not found" may be translated, so recognise it by exit code 127 and the program's name.
    let is_shells = |program: &str| exit_code == Some(127) && line.contains(&format!(": {program}: "));
    let is_absent = |program: &str| {
        // In `cat: x: No such file or directory`, `cat` did run. What is missing is its argument.
        let is_speaker = line.starts_with(&format!("{program}: ")) && !lower.contains("command not found");
        let is_of_file = contains_any(lower, "no such file or directory|permission denied");
        let is_its_file = program.contains('/') && lower.contains("sh:") && line.matches(program).count() == 1;
        contains_any(lower, NO_PROGRAM) && names(program) && !is_speaker && (!is_of_file || is_its_file)
    };
    if let Some(index) = attempt.calls.iter().rposition(|call| is_shells(call.program()) || is_absent(call.program())) {
        // "No module named X" means a missing program only after `python -m X`. Otherwise an import failed.
        let is_module = lower.contains("no module named");
        let is_last_word = line.trim_end_matches('\'').ends_with(attempt.calls[index].program());
        let is_missing = !is_module || is_last_word && index > 0;
        return if is_missing { Some((attempt.up_to(index), Cause::NoProgram)) } else { None };
    }
    if attempt.is_everyday() && attempt.outcome != Outcome::Failed && !line.starts_with(attempt.call().name()) {
        return None;
    }
    let is_refused = contains_any(lower, REFUSAL)
        && contains_any(lower, "option|flag|argument|not expected")
        && !lower.contains("value");
    let is_named = |option: &&str| {
        let bare = option.trim_start_matches('-');
        names(option)
            || [format!("`{bare}'"), format!("'{bare}'"), format!("-- {bare}")].iter().any(|it| line.ends_with(it))
    };
    if let Some(option) = attempt.options().find(|option| is_refused && is_named(option)) {
        return Some((attempt.clone(), Cause::NoOption(option.to_owned())));
    }
    let lacks_task = contains_any(lower, NO_TASK) && attempt.label()[1..].last().is_some_and(|task| names(task));
    if lacks_task { Some((attempt.clone(), Cause::NoTask)) } else { None }
}

/// Whether `line`, in lower case, says that a script or a recipe called a program that is not installed.
fn lacks_program(line: &str) -> bool {
    contains_any(line, "command not found|is not recognized as")
        || line.contains("sh: ") && line.ends_with(": not found")
        || line.starts_with("make: ") && line.ends_with(": no such file or directory")
}

/// Whether `line` contains any of `signs`, which are separated by `|`.
fn contains_any(line: &str, signs: &str) -> bool {
    signs.split('|').any(|sign| line.contains(sign))
}
