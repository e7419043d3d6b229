//! Whether a later attempt is what a failed one should have been.

use super::attempt::Attempt;
use super::diagnosis::{Cause, Diagnosis};
use crate::activity::event::Outcome;
use crate::activity::shell::ProgramCall;
use crate::activity::tools;
use crate::activity::tools::Purpose;

/// Parts of options and variables that get past a check, or narrow it, and mend nothing.
#[rustfmt::skip]
const EVASIONS: &[&str] = &[
    "force", "skip", "verify", "husky", "ignore", "update", "fix", "write", "insecure", "unauthorized", "break",
    "allow", "exclude", "deselect", "debug", "trace", "verbose", "log", "retries", "timeout",
];

pub enum Remedy {
    /// The same command worked: an edit, a permission or luck had mended it.
    Retry,
    /// Another program, task or way of starting it.
    Command,
    /// Without the option, and perhaps with another.
    WithoutOption(Option<String>),
    WithOption(String),
    Variable(String, String),
    /// The same command, after this one.
    Setup(String),
    Folder,
}

/// What has happened since a failure.
#[derive(Default)]
pub struct Meanwhile {
    /// The code has changed.
    pub edited: bool,
    /// The latest command that prepared a checkout or a shell.
    pub setup: Option<String>,
    pub exported: Vec<(String, String)>,
}

/// `later` at the depth where the failure was: for a missing `python`, `python3 a.py` is about `python3`.
pub fn counterpart(failure: &Diagnosis, later: &Attempt) -> Attempt {
    let is_akin = |call: &ProgramCall| tools::are_akin(call.name(), failure.culprit.call().name());
    let index = later.calls.iter().rposition(is_akin).filter(|_| failure.cause == Cause::NoProgram);
    later.up_to(index.unwrap_or(later.calls.len() - 1))
}

/// `later` has no complaint against its own words.
pub fn remedy(failure: &Diagnosis, meanwhile: &Meanwhile, later: &Attempt) -> Option<Remedy> {
    let failed = &failure.culprit;
    let is_same_label = failed.label() == later.label();
    match &failure.cause {
        Cause::NoOption(option) if is_same_label => {
            let mut added = later.options().filter(|&new| !failed.options().any(|old| old == new));
            let instead = added.next().filter(|_| added.next().is_none()).map(str::to_owned);
            match later.options().any(|kept| kept == option) {
                true => Some(Remedy::Retry),
                false => (later.outcome != Outcome::Failed || later.purpose().is_some())
                    .then_some(Remedy::WithoutOption(instead)),
            }
        }
        Cause::NoOption(_) => None,
        // Once it starts at all, a test runner is the right one even if the tests are red.
        Cause::NoProgram | Cause::NoTask if later.outcome == Outcome::Failed && later.purpose().is_none() => None,
        Cause::NoProgram | Cause::NoTask if is_same_label => Some(difference(failure, meanwhile, later)),
        Cause::NoProgram | Cause::NoTask => stands_in(failure, later).then_some(Remedy::Command),
        _ if later.outcome != Outcome::Ok => None,
        _ if is_same_label && failed.call().arguments() == later.call().arguments() => {
            Some(difference(failure, meanwhile, later))
        }
        _ if is_same_label => Some(added_option(failure, later).filter(|_| !meanwhile.edited).unwrap_or(Remedy::Retry)),
        _ => (!meanwhile.edited && does_the_same(failed, later)).then_some(Remedy::Command),
    }
}

/// What made the same command work.
fn difference(failure: &Diagnosis, meanwhile: &Meanwhile, later: &Attempt) -> Remedy {
    let failed = &failure.culprit;
    let is_named = |name: &str| failure.error.contains(name);
    let is_new = |(name, _): &&(String, String)| !failed.variables.iter().any(|(old, _)| old == name);
    let could_not_start = matches!(failure.cause, Cause::NoProgram | Cause::NoTask);
    let is_sole_change = could_not_start || !meanwhile.edited;
    let mut variables = later.variables.iter().chain(&meanwhile.exported).filter(is_new);
    let named = variables.clone().find(|(name, _)| is_named(name));
    let variable = named.or_else(|| variables.find(|(name, _)| is_sole_change && !is_evasion(name)));
    match (variable, &meanwhile.setup) {
        (Some((name, value)), _) => Remedy::Variable(name.clone(), value.clone()),
        _ if !is_sole_change => Remedy::Retry,
        _ if later.spelling() != failed.spelling() && later.calls[0].name() != "sudo" => Remedy::Command,
        _ if !could_not_start && failure.cause != Cause::Surroundings => Remedy::Retry,
        _ if later.folder != failed.folder => Remedy::Folder,
        (_, Some(setup)) => Remedy::Setup(setup.clone()),
        _ => Remedy::Retry,
    }
}

/// The one option that was added, when nothing else changed and it is no way round a check.
fn added_option(failure: &Diagnosis, later: &Attempt) -> Option<Remedy> {
    let (old, new) = (failure.culprit.call().arguments(), later.call().arguments());
    let added: Vec<_> = new.iter().filter(|word| !old.contains(word)).map(String::as_str).collect();
    let option = added.first().filter(|first| first.starts_with('-') && first.len() > 2 && added.len() <= 2)?;
    let is_selection = ["features", "tags", "legacy-peer-deps"].iter().any(|part| option.contains(part));
    let is_asked_for = failure.error.contains(option) && !is_evasion(option);
    (old.iter().all(|word| new.contains(word)) && (is_selection || is_asked_for))
        .then(|| Remedy::WithOption(added.join(" ")))
}

/// Whether `later` does the job of a program or task that does not exist.
fn stands_in(failure: &Diagnosis, later: &Attempt) -> bool {
    let failed = &failure.culprit;
    let (old, new) = (failed.label(), later.label());
    let is_akin = tools::are_akin(failed.call().name(), later.call().name());
    let (task, other) = (&old[old.len() - 1], &new[new.len() - 1]);
    let is_renamed = is_akin && (other.contains(task.as_str()) || task.contains(other.as_str()));
    // The GNU name for the target that runs the tests.
    let is_renamed = is_renamed || old == ["make", "test"] && new == ["make", "check"];
    // `timeout 60 make` became `make`.
    let is_unwrapped = failed.call().arguments().ends_with(later.calls[0].words());
    let has_same_purpose = failed.purpose().is_some() && failed.purpose() == later.purpose();
    // One linter does not do another's work, where any runner runs the tests.
    let is_interchangeable =
        has_same_purpose && (failed.purpose() != Some(Purpose::Lint) || failure.cause == Cause::NoTask);
    does_the_same(failed, later) || is_renamed || is_unwrapped || is_interchangeable || is_akin && old.len() == 1
}

fn does_the_same(failed: &Attempt, later: &Attempt) -> bool {
    let (one, other) = (failed.call(), later.call());
    let is_akin = one.program() != other.program() && tools::are_akin(one.name(), other.name());
    let are_runners = failed.purpose() == Some(Purpose::Test) && later.purpose() == Some(Purpose::Test);
    let has_same_files = !failed.operands().is_empty() && failed.operands() == later.operands();
    // `pip install x` became `uv pip install x`.
    let is_handed_over = !one.arguments().is_empty() && one.words() == other.arguments();
    is_akin && (one.arguments() == other.arguments() || is_handed_over) || are_runners && has_same_files
}

fn is_evasion(name: &str) -> bool {
    let name = name.to_lowercase();
    EVASIONS.iter().copied().any(|part| name.contains(part))
}

/// The command, when it prepares a checkout or a shell as every session would have to.
pub fn as_setup(attempt: &Attempt) -> Option<String> {
    let (label, words) = (attempt.label(), attempt.calls[0].words());
    let installs =
        label.iter().any(|word| matches!(word.as_str(), "install" | "i" | "ci" | "sync" | "setup" | "bootstrap"))
            || words == ["yarn"];
    let is_of_project = attempt.operands().is_empty() && label.len() <= 2
        || attempt.options().any(|option| matches!(option, "-r" | "-e"));
    let activates = attempt.call().name() == "activate" || label.get(1).is_some_and(|word| word == "activate");
    let starts_service = label.last().is_some_and(|word| word == "up");
    (attempt.outcome != Outcome::Failed && (installs && is_of_project || activates || starts_service))
        .then(|| words.join(" "))
}
