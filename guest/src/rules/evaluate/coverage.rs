//! Decides whether one command does at least what another does, as `go test -race ./...` does for `go test ./...`.

use crate::activity::shell::{UNKNOWN_TEXT, is_option};
use crate::activity::tasks::Step;
use crate::base::paths;
use crate::rules::pattern::{Doubt, Truth};

/// Options that change what a program prints or how long it may take, but not what it does.
#[rustfmt::skip]
const COSMETIC_OPTIONS: &[&str] = &[
    "-q", "-qq", "--quiet", "--silent", "-v", "-vv", "--verbose", "--color", "--colors", "--no-color", "--tb",
    "--reporter", "--timeout", "-timeout", "-j", "--jobs", "--no-progress",
];

/// Options with which a program does only a part of its work, or none.
#[rustfmt::skip]
const NARROWING_OPTIONS: &[&str] = &[
    "-run", "-skip", "-short", "-list", "-k", "-m", "-t", "-g", "-p", "--grep", "--filter", "--testNamePattern",
    "--testPathPattern", "--package", "--lib", "--bin", "--test", "--doc", "--only", "--select", "--skip", "--ignore",
    "--exclude", "--deselect", "--lf", "--last-failed", "--changed", "--onlyChanged", "--new", "--new-from-rev",
    "--shard", "--list", "--collect-only", "--co", "--no-run", "--dry-run", "--help", "-h", "--version",
];

/// Whether `done` does at least what `wanted` does. It must be the same program, with the same options and operands. It
/// may have further options unless they narrow the work, and further paths if `wanted` names paths too.
pub fn covers(done: &Step, wanted: &Step) -> Truth {
    if done.program_name() != wanted.program_name() || done.folder != wanted.folder {
        return Truth::No;
    }
    let wanted = Arguments::of(wanted, &|_| true);
    let done = Arguments::of(done, &|option| wanted.options.contains(&option));
    let is_extra = |option: &&&str| !wanted.options.contains(option);
    if !wanted.options.iter().all(|option| done.options.contains(option))
        || done.options.iter().filter(is_extra).any(|option| NARROWING_OPTIONS.contains(option))
    {
        return Truth::No;
    }

    let has_whole_tree = done.operands.iter().any(|operand| is_whole_tree(&operand.text));
    for Operand { text, .. } in &wanted.operands {
        let is_included = has_whole_tree && text.contains('/') || text.contains(UNKNOWN_TEXT);
        if !is_included && !done.operands.iter().any(|operand| operand.text == *text) {
            return Truth::No;
        }
    }
    // Where no path is named, a program works on everything, and a further operand picks out a part.
    let takes_more_paths = wanted.operands.iter().any(|operand| operand.text.contains(['/', UNKNOWN_TEXT]));
    let mut truth = Truth::Yes;
    for Operand { text, may_be_value } in &done.operands {
        if !takes_more_paths && !is_whole_tree(text) && !wanted.operands.iter().any(|operand| operand.text == *text) {
            truth = truth.min(Truth::possible_if(*may_be_value, Doubt::Unresolved));
        }
    }
    truth
}

/// A command's arguments, without the cosmetic ones.
struct Arguments<'w> {
    /// The names of the options.
    options: Vec<&'w str>,
    /// The other words, and the values of the options that are compared.
    operands: Vec<Operand>,
}

struct Operand {
    text: String,
    /// Whether it follows an option that is not compared, and so may be that option's value.
    may_be_value: bool,
}

impl<'w> Arguments<'w> {
    fn of(step: &'w Step, is_compared: &dyn Fn(&str) -> bool) -> Self {
        let mut arguments = Self { options: Vec::new(), operands: Vec::new() };
        for [previous, word] in step.call().array_windows() {
            if is_option(word) {
                let (name, value) = word.split_once('=').map_or((&**word, None), |(name, value)| (name, Some(value)));
                if !COSMETIC_OPTIONS.contains(&name) && name != "--" {
                    arguments.options.push(name);
                    arguments.operands.extend(value.filter(|_| is_compared(name)).map(|text| operand(text, false)));
                }
                continue;
            }
            let follows_option = is_option(previous) && !previous.contains('=');
            let is_cosmetic = COSMETIC_OPTIONS.contains(&previous.as_str());
            let is_ignored = follows_option && (is_cosmetic || !is_compared(previous));
            if !is_ignored || !word.starts_with(|first: char| first.is_ascii_digit()) {
                arguments.operands.push(operand(word, is_ignored && !is_cosmetic));
            }
        }
        arguments
    }
}

fn operand(word: &str, may_be_value: bool) -> Operand {
    let text = if word.contains('/') || word == "." { paths::normalize(word) } else { word.to_owned() };
    Operand { text, may_be_value }
}

/// Whether a normalized operand is `.`, or Go's `./...`.
fn is_whole_tree(operand: &str) -> bool {
    matches!(operand, "" | "...")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_may_do_more_but_not_less() {
        let step = |command| Step::new(shlex::split(command).unwrap(), String::new());
        for (done, wanted, expected) in [
            ("go test -race -count 1 -tags=slow ./...", "go test ./...", Truth::Yes),
            ("go test -tags slow ./...", "go test -tags=slow ./api/...", Truth::Yes),
            ("pytest -x", "pytest -q --timeout 60", Truth::Yes),
            ("ruff check src/ .", "ruff check src", Truth::Yes),
            ("go test ./...", "go test -race ./...", Truth::No),
            ("go test -tags=fast ./...", "go test -tags=slow ./...", Truth::No),
            ("go test ./api/...", "go test ./...", Truth::No),
            ("go test -run One ./...", "go test ./...", Truth::No),
            ("go vet ./...", "go test ./...", Truth::No),
            ("pytest -q tests/one.py", "pytest", Truth::No),
            ("pytest --cov app", "pytest", Truth::Perhaps(Doubt::Unresolved)),
        ] {
            assert_eq!(covers(&step(done), &step(wanted)), expected, "{done} for {wanted}");
        }
    }
}
