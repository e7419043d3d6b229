//! Decides from three runs whether a check works. It must pass on clean code, fail on a violation, and pass again.

use super::{checking_commands, commands};
use crate::activity::event::Outcome;
use crate::base::problem::Problem;
use crate::base::wit::checks::Run;
use crate::base::{secrets, text};

/// The messages that shells, interpreters and task runners print when a program, script or task does not exist.
const ABSENT: [&str; 8] = [
    "command not found",
    "missing script",
    "no rule to make target",
    "does not contain recipe",
    "can't open file",
    "no such command",
    "executable file not found",
    "could not determine executable",
];

/// Returns the first reason why `runs` do not prove `check`, or `None` if all is well so far.
///
/// Run 0 is on clean code, run 1 is on the violation, and run 2 is on clean code again.
pub fn assess(check: &str, runs: &[Run]) -> Option<Problem> {
    let stages = ["on clean code", "on the violation", "on clean code, after the violation"];
    runs.iter().zip(stages).enumerate().find_map(|(index, (run, stage))| {
        let Some(exit_code) = run.exit_code else {
            let problem = Problem::new("timed-out", format!("the check did not finish {stage}"));
            return Some(problem.help("allow it more time with --timeout, or check less; a time-out is no failure"));
        };
        let ended = format!("{stage} (exit code {exit_code}{})", last_output_line(run));
        let (code, message, help) = match (index, exit_code) {
            (0, 126 | 127) => not_found(&ended),
            (0, 1..) | (1, 0) if is_absent(check, run) => not_found(&ended),
            (1, 1..) if matches!(exit_code, 126 | 127) || is_absent(check, run) => (
                "check-absent",
                format!("the check itself is missing {ended}, so its failure there shows nothing"),
                "carry the check's files over to the old commit with --keep PATH, or plant the violation with --plant",
            ),
            (1, 0) if is_masked(check) => (
                "status-masked",
                format!("the check passed {stage}, and its command line discards an exit status"),
                "drop the `|| true`, join commands with `&&`, and put `set -o pipefail;` before a pipe",
            ),
            (1, 0) => ("violation-missed", format!("the check passed {stage}"), help_for_miss(check)),
            (1, _) | (_, 0) => return None,
            (0, _) => (
                "fails-on-clean",
                format!("the check fails {ended}"),
                "fix the check, or what it finds now; if it needs an ignored folder, bring that with --keep PATH",
            ),
            _ => (
                "not-repeatable",
                format!("the check fails {ended}"),
                "it is flaky, or keeps state between runs; make its result depend on the code alone",
            ),
        };
        Some(Problem::new(code, message).help(help))
    })
}

fn not_found(ended: &str) -> (&'static str, String, &'static str) {
    let help = "install the program, make the script executable, or correct the command";
    ("not-found", format!("the check could not be started {ended}"), help)
}

/// Advice for a check that passed on the violation. If the check uses `git diff`, the likely cause is that the diff
/// does not include the violation.
fn help_for_miss(check: &str) -> &'static str {
    let commands = commands(check);
    let of_git = commands.iter().flat_map(|simple| &simple.calls).filter(|call| call.name() == "git");
    let diff = of_git.filter_map(|call| call.arguments().split(|word| word == "diff").nth(1)).next();
    match diff.and_then(|arguments| arguments.split(|word| word == "--").next()) {
        Some(arguments) if arguments.iter().any(|word| word.contains("..") && !word.contains("../")) => {
            "this `git diff` compares commits, and a patch is not committed: name a commit with the violation with --old"
        }
        Some(arguments) if !arguments.iter().any(|word| matches!(word.as_str(), "--cached" | "--staged" | "HEAD")) => {
            "`git diff` with no commit shows only unstaged changes, and --plant stages its patch unless you add --unstaged"
        }
        _ => "make it exit with a non-zero status when it finds something, and see that it covers the changed files",
    }
}

/// Whether the output says that a program or file named in `check` is missing. A missing program that only the checked
/// code mentions does not count.
fn is_absent(check: &str, run: &Run) -> bool {
    let commands = checking_commands(check);
    let words: Vec<_> = commands.iter().flat_map(|simple| &simple.calls).flat_map(|call| call.words()).collect();
    run.output.lines().map(str::to_lowercase).any(|line| {
        let mut named = line.split(|c: char| c.is_whitespace() || "'\"`:".contains(c));
        let names_ours = named.any(|name| words.iter().any(|word| name.ends_with(&word.to_lowercase())));
        let lacks_operand = line.contains("no such file or directory") && run.exit_code.is_some_and(|code| code > 1);
        names_ours && (lacks_operand || ABSENT.iter().any(|sign| line.contains(sign)))
    })
}

/// Whether `check` discards the exit status of one of its commands, as `lint || true` does.
fn is_masked(check: &str) -> bool {
    !check.trim_start().starts_with('!') && checking_commands(check).iter().any(|simple| simple.outcome != Outcome::Ok)
}

/// The last line of the run's output, quoted and with secrets masked, as a suffix for a message.
fn last_output_line(run: &Run) -> String {
    let last = run.output.lines().map(str::trim).rfind(|line| !line.is_empty());
    last.map(|line| format!(": {}", text::quote(&text::shorten(&secrets::mask(line), 200)))).unwrap_or_default()
}
