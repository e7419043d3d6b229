//! Decides whether a later attempt resolves an earlier failure, and what made the difference.

use super::attempt::Attempt;
use super::cause::Cause;
use super::diagnosis::Diagnosis;
use crate::activity::event::Outcome;
use crate::activity::tools;
use crate::activity::tools::Purpose;

/// An option or a variable whose name contains one of these bypasses a check or only changes its output. It fixes
/// nothing, so it is never recommended.
#[rustfmt::skip]
const EVASIONS: &[&str] = &[
    "force", "skip", "verify", "husky", "ignore", "update", "fix", "write", "insecure", "unauthorized", "break",
    "allow", "exclude", "deselect", "debug", "trace", "verbose", "log", "retries", "timeout",
];

/// What made a later attempt work where an earlier one failed.
pub enum Remedy {
    /// Nothing that advice could name. The command worked after an edit, after a permission was granted, or by luck.
    Retry,
    /// A different program, task or wrapper was used.
    Command,
    /// The missing program was a wrapper, such as `timeout`, and was left out.
    WithoutWrapper,
    /// The refused option was dropped. Holds the option that replaced it, if there was one.
    WithoutOption(Option<String>),
    /// This option was added.
    WithOption(String),
    /// An environment variable was set. Holds its name and its value.
    Variable(String, String),
    /// This setup command was run first.
    Setup(String),
    /// The command was run in a different folder.
    Folder,
}

/// What has happened since a failure.
#[derive(Default)]
pub struct SinceFailure {
    /// Whether the code has changed.
    pub edited: bool,
    /// The latest setup command, such as `npm ci`. See [`as_setup`].
    pub setup: Option<String>,
    /// The names and values of the variables that were exported.
    pub exported: Vec<(String, String)>,
}

/// The part of `later` to compare with the failure. If a program was missing, that is the call of a similar program,
/// even when it is only a wrapper: after `python` was missing, it is the `python3` of `python3 -m pytest`.
pub fn counterpart(failure: &Diagnosis, later: &Attempt) -> Attempt {
    if failure.cause == Cause::NoProgram
        && let Some(index) =
            later.calls.iter().rposition(|call| tools::are_akin(call.name(), failure.attempt.call().name()))
    {
        return later.up_to(index);
    }
    later.clone()
}

/// How `later` resolves `failure`, or `None` if it does not. The caller has checked that the program, options and task
/// of `later` all exist.
pub fn remedy(failure: &Diagnosis, since_failure: &SinceFailure, later: &Attempt) -> Option<Remedy> {
    let failed = &failure.attempt;
    let is_same_label = failed.label() == later.label();
    // A test runner or a linter that starts is the right command, even if it then reports failures.
    let has_started = later.outcome != Outcome::Failed || later.purpose().is_some();
    match &failure.cause {
        Cause::NoOption(option) if is_same_label && later.has_option(option) => Some(Remedy::Retry),
        Cause::NoOption(option) if is_same_label && has_started => {
            Some(Remedy::WithoutOption(replacement(failed, option, later)))
        }
        Cause::NoProgram | Cause::NoTask if has_started && is_same_label => {
            Some(difference(failure, since_failure, later))
        }
        Cause::NoProgram if has_started && is_unwrapped(failed, later) => Some(Remedy::WithoutWrapper),
        Cause::NoProgram | Cause::NoTask if has_started && can_replace(failure, later) => Some(Remedy::Command),
        Cause::NoOption(_) | Cause::NoProgram | Cause::NoTask => None,
        _ if later.outcome != Outcome::Ok => None,
        _ if is_same_label && failed.call().arguments() == later.call().arguments() => {
            Some(difference(failure, since_failure, later))
        }
        _ if is_same_label && since_failure.edited => Some(Remedy::Retry),
        // Inline code is seldom typed the same way twice, and its folder decides which modules it finds.
        Cause::Environment if is_same_label && later.folder != failed.folder && failure.is_missing_module() => {
            Some(Remedy::Folder)
        }
        _ if is_same_label => Some(added_option(failure, later).unwrap_or(Remedy::Retry)),
        _ if !since_failure.edited && does_the_same(failed, later) => Some(Remedy::Command),
        _ => None,
    }
}

/// The option that `later` has in place of `refused`, if the two commands differ in no other option.
fn replacement(failed: &Attempt, refused: &str, later: &Attempt) -> Option<String> {
    let added: Vec<_> = later.options().filter(|new| !failed.has_option(new)).collect();
    let dropped: Vec<_> = failed.options().filter(|old| !later.has_option(old)).collect();
    let ([new], [old]) = (&added[..], &dropped[..]) else { return None };
    if *old == refused {
        return Some((*new).to_owned());
    }
    // The refused option was one letter of several: `-oP` became `-oE`.
    let letters: Vec<_> = new.chars().filter(|&letter| !old.contains(letter)).collect();
    match letters[..] {
        [letter] if new.len() == old.len() => Some(format!("-{letter}")),
        _ => None,
    }
}

/// Whether `later` is the command that `failed` wrapped: `timeout 60 make` became `make`.
fn is_unwrapped(failed: &Attempt, later: &Attempt) -> bool {
    failed.call().arguments().ends_with(later.calls[0].words())
}

/// Explains why the command that failed has now worked: a new variable, wrapper, folder or setup step.
fn difference(failure: &Diagnosis, since_failure: &SinceFailure, later: &Attempt) -> Remedy {
    let failed = &failure.attempt;
    let is_named = |name: &str| failure.error.contains(name);
    let is_new = |(name, _): &&(String, String)| !failed.variables.iter().any(|(old, _)| old == name);
    let could_not_start = matches!(failure.cause, Cause::NoProgram | Cause::NoTask);
    let is_sole_change = could_not_start || !since_failure.edited;
    let named = later.variables.iter().chain(&since_failure.exported).filter(is_new).find(|(name, _)| is_named(name));
    // A variable that the error does not name counts only if it was set for this command. One that was exported may be
    // meant for any other, and a red test may have passed by luck.
    let exported = since_failure.exported.iter().filter(|_| failure.cause != Cause::CheckFailed);
    let mut unnamed = later.variables.iter().chain(exported).filter(is_new);
    let variable = named.or_else(|| unnamed.find(|(name, _)| is_sole_change && !is_evasion(name)));
    match (variable, &since_failure.setup) {
        (Some((name, value)), _) => Remedy::Variable(name.clone(), value.clone()),
        _ if !is_sole_change => Remedy::Retry,
        _ if later.full_label() != failed.full_label() && later.calls[0].name() != "sudo" => Remedy::Command,
        _ if !could_not_start && failure.cause != Cause::Environment => Remedy::Retry,
        _ if later.folder != failed.folder => Remedy::Folder,
        (_, Some(setup)) => Remedy::Setup(setup.clone()),
        _ => Remedy::Retry,
    }
}

/// The remedy when `later` only adds one option to the failed command. The option must select features, or be one that
/// the error named and that is not among the [`EVASIONS`].
fn added_option(failure: &Diagnosis, later: &Attempt) -> Option<Remedy> {
    let (old, new) = (failure.attempt.call().arguments(), later.call().arguments());
    let added: Vec<_> = new.iter().filter(|word| !old.contains(word)).map(String::as_str).collect();
    let option = added.first().filter(|first| first.starts_with('-') && first.len() > 2 && added.len() <= 2)?;
    let is_selection = ["features", "tags", "legacy-peer-deps"].iter().any(|part| option.contains(part));
    let is_asked_for = failure.error.contains(option) && !is_evasion(option);
    let keeps_the_rest = old.iter().all(|word| new.contains(word));
    if keeps_the_rest && (is_selection || is_asked_for) { Some(Remedy::WithOption(added.join(" "))) } else { None }
}

/// Whether `later` does the job of a program or task that does not exist.
fn can_replace(failure: &Diagnosis, later: &Attempt) -> bool {
    let failed = &failure.attempt;
    let (old, new) = (failed.label(), later.label());
    let is_akin = tools::are_akin(failed.call().name(), later.call().name());
    let (task, other) = (&old[old.len() - 1], &new[new.len() - 1]);
    let is_renamed = is_akin && (other.contains(task.as_str()) || task.contains(other.as_str()));
    // GNU projects call their test target `check`.
    let is_renamed = is_renamed || old == ["make", "test"] && new == ["make", "check"];
    let has_same_purpose = failed.purpose().is_some() && failed.purpose() == later.purpose();
    // Any test runner can replace another, but two different linters check different things.
    let is_interchangeable =
        has_same_purpose && (failed.purpose() != Some(Purpose::Lint) || failure.cause == Cause::NoTask);
    does_the_same(failed, later) || is_renamed || is_interchangeable || is_akin && old.len() == 1
}

/// Whether a similar program was given the same arguments, or another test runner the same files.
fn does_the_same(failed: &Attempt, later: &Attempt) -> bool {
    let (one, other) = (failed.call(), later.call());
    let is_akin = one.program() != other.program() && tools::are_akin(one.name(), other.name());
    let are_runners = failed.purpose() == Some(Purpose::Test) && later.purpose() == Some(Purpose::Test);
    let has_same_files = !failed.operands().is_empty() && failed.operands() == later.operands();
    // The whole command was put behind another program: `pip install x` became `uv pip install x`.
    let is_wrapped = !one.arguments().is_empty() && one.words() == other.arguments();
    is_akin && (one.arguments() == other.arguments() || is_wrapped) || are_runners && has_same_files
}

fn is_evasion(name: &str) -> bool {
    let name = name.to_lowercase();
    EVASIONS.iter().copied().any(|part| name.contains(part))
}

/// The text of `attempt`, if it is a setup step that every session would need: installing the project's dependencies,
/// activating an environment or starting services.
pub fn as_setup(attempt: &Attempt) -> Option<String> {
    let (label, words) = (attempt.label(), attempt.calls[0].words());
    let installs =
        label.iter().any(|word| matches!(word.as_str(), "install" | "i" | "ci" | "sync" | "setup" | "bootstrap"))
            || words == ["yarn"];
    let is_of_project = attempt.operands().is_empty() && label.len() <= 2
        || attempt.options().any(|option| matches!(option, "-r" | "-e"));
    let activates = attempt.call().name() == "activate" || label.get(1).is_some_and(|word| word == "activate");
    let starts_service = label.last().is_some_and(|word| word == "up");
    let is_setup = installs && is_of_project || activates || starts_service;
    if is_setup && attempt.outcome != Outcome::Failed { Some(words.join(" ")) } else { None }
}
