//! Words the advice for each kind of mistake, and builds the patterns by which later sessions are judged on it.

use serde::{Deserialize, Serialize};

use super::attempt::Attempt;
use super::cause::Cause;
use super::code;
use super::diagnosis::Diagnosis;
use super::pitfall::ShellPitfall;
use super::remedy::Remedy;
use crate::activity::tools::Purpose;
use crate::base::{paths, secrets, text};
use crate::rules::pattern::Pattern;

/// The kind of finding for a repository that has neither CI nor a pre-commit hook.
pub const STANDING_GAP: &str = "standing-gap";

/// A part of an error message must have this many bytes to identify the error. A shorter one may match other output.
const SHORTEST_DISTINCT_ERROR: usize = 12;

/// The instruction that would have prevented one mistake.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Suggestion {
    /// The kind of finding, such as `wrong-command`.
    pub kind: String,
    /// The cause of the mistake. Suggestions with the same subject are merged into one finding.
    pub subject: String,
    /// The part of the error that will be the same next time, if it identifies the cause. A failure that got no remedy
    /// joins the finding of one that had this error and did get one.
    #[serde(default)]
    pub error: Option<String>,
    #[serde(default)]
    pub correction: Option<Correction>,
    /// What happened, for the person who reads the report.
    pub summary: String,
    /// The line to add to the instruction file.
    pub advice: String,
    /// The rule's summary for the registry: the situation, and the action to prevent.
    pub signal: String,
    /// The rule's patterns as the registry stores them: a list of texts for each flag, such as `when` or `prevent`.
    pub patterns: serde_json::Map<String, serde_json::Value>,
    /// Whether the suggestion is reported only if the mistake happened more than once.
    pub must_recur: bool,
}

/// The command that failed, and the command to write in its place. Both leave out arguments that vary, such as file
/// names: `gh pr diff --stat`, and `gh pr diff --name-only`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Correction {
    pub failed: String,
    /// `None` when no command was seen to work.
    pub worked: Option<String>,
}

impl Suggestion {
    pub fn new(kind: &str, subject: &str, summary: String, advice: String, signal: String) -> Self {
        Self { kind: kind.to_owned(), subject: subject.to_owned(), summary, advice, signal, ..Self::default() }
    }

    pub fn correcting(self, failed: &str, worked: Option<String>) -> Self {
        Self { correction: Some(Correction { failed: failed.to_owned(), worked }), ..self }
    }

    pub fn with(mut self, flag: &str, pattern: Pattern) -> Self {
        self.patterns.insert(flag.to_owned(), vec![pattern.to_string()].into());
        self
    }

    /// Adds patterns that recognise the mistake by its error message. If the message is unusable, any failure of the
    /// command counts.
    fn preventing_error(mut self, failure: &Diagnosis) -> Self {
        let command = label(&failure.attempt);
        let error = stable_part(&failure.error);
        // If the advice contained the error, printing the instruction file would count as the mistake.
        let is_usable =
            error.len() >= SHORTEST_DISTINCT_ERROR && !self.advice.to_lowercase().contains(&error.to_lowercase());
        let prevent = if is_usable { Pattern::output(error) } else { Pattern::failed(&command) };
        if error.len() >= SHORTEST_DISTINCT_ERROR {
            self.error = Some(error.to_owned());
        }
        self.with("when", Pattern::run(command)).with("prevent", prevent)
    }

    pub fn of_pitfall(pitfall: &ShellPitfall) -> Self {
        let signal = format!("When running a command, avoid this: {}", pitfall.description);
        Self::new(
            "shell-trap",
            pitfall.sign,
            format!("A command was lost: {}", pitfall.description),
            pitfall.advice.to_owned(),
            signal,
        )
        .with("when", Pattern::run("*"))
        .with("prevent", Pattern::output(pitfall.sign))
    }

    /// The suggestion for a failure that `later` resolved. `start` is the folder in which the agent began.
    pub fn of_remedy(failure: &Diagnosis, remedy: Remedy, later: &Attempt, start: &str) -> Option<Self> {
        let command = label(&failure.attempt);
        let needs = |kind, subject: &str, what: &str, advice, worked: String| {
            let summary = format!("`{command}` failed, and worked {what}");
            let signal = format!("When running {command}, do it {}", what.replace('`', ""));
            let suggestion = Self::new(kind, &format!("{kind} {subject}"), summary, advice, signal);
            Some(suggestion.preventing_error(failure).correcting(&command, Some(worked)))
        };
        match (remedy, &failure.cause) {
            (Remedy::Command, _) => Some(Self::of_wrong_command(failure, later, start)),
            (Remedy::WithoutWrapper, _) => Some(Self::of_missing_wrapper(&failure.attempt)),
            (Remedy::WithoutOption(instead), Cause::NoOption(option)) => {
                Some(Self::of_option(&command, option, instead.as_deref()))
            }
            (Remedy::Retry | Remedy::WithoutOption(_), _) => None,
            (Remedy::WithOption(option), _) => {
                let option = code(&option);
                let advice = format!("Run `{command}` with `{option}`; it fails without that.");
                let worked = format!("{command} {option}");
                needs("missing-option", &worked, &format!("with `{option}`"), advice, worked.clone())
            }
            (Remedy::Variable(name, value), _) => {
                let setting = if is_shareable(&name, &value) { format!("{name}={value}") } else { name.clone() };
                let advice = format!("Set `{setting}` when you run `{command}`; it fails without that.");
                let worked = format!("{setting}{} {command}", if setting == name { "=…" } else { "" });
                needs("missing-variable", &name, &format!("with `{name}` set"), advice, worked)
            }
            (Remedy::Setup(setup), _) => {
                let setup = code(&setup.replace(&format!("{start}/"), ""));
                let advice = format!("Run `{setup}` before the first `{command}`, which fails without it.");
                needs("missing-setup", &setup, &format!("after `{setup}`"), advice, format!("{setup} && {command}"))
            }
            (Remedy::Folder, _) => {
                // Advise only a folder below the starting one, which is where an agent begins anyway.
                let folder = if start.is_empty() { Some(&*later.folder) } else { paths::below(&later.folder, start) };
                let folder = code(folder.filter(|folder| !folder.is_empty() && !paths::is_absolute(folder))?);
                let purpose = if failure.is_missing_module() { ", where it finds the modules" } else { "" };
                let advice = format!("Run `{command}` from `{folder}/`{purpose}.");
                let worked = format!("(cd {folder} && {command})");
                needs("wrong-folder", &format!("{command} {folder}"), &format!("in `{folder}/`"), advice, worked)
            }
        }
    }

    fn of_wrong_command(failure: &Diagnosis, later: &Attempt, start: &str) -> Self {
        let failed = &failure.attempt;
        let has_same_task = later.label()[1..] == failed.label()[1..];
        let is_rewrapped = has_same_task && later.call().name() == failed.call().name();
        // If the program is missing, the advice holds for all of its subcommands. `task` is how many words to leave
        // off.
        let task = if has_same_task && failure.cause == Cause::NoProgram { failed.label().len() - 1 } else { 0 };
        let spell = |words: Vec<String>| words[..words.len() - task].join(" ");
        let wrong = spell(if is_rewrapped { failed.full_label() } else { failed.label() });
        let mut right = later.full_label();
        if later.calls[0].name() == failed.call().name() && paths::is_absolute(later.calls[0].program()) {
            right[0] = portable_path(later.calls[0].program(), start);
        }
        let right = spell(right);
        // Each package of a repository has its own tasks.
        let package = paths::below(&failed.folder, start).filter(|it| !it.is_empty() && failure.cause == Cause::NoTask);
        let reason = match (&failure.cause, package) {
            (_, Some(package)) => &format!("does not exist in `{}/`", code(package)),
            (Cause::NoProgram, _) => "is not available here",
            (Cause::NoTask, _) => "does not exist",
            _ => "fails here",
        };
        let lead = if task == 0 && later.purpose() == Some(Purpose::Test) { "Run the tests with" } else { "Use" };
        let advice = format!("{lead} `{right}`, not `{wrong}`, which {reason}.");
        let summary = format!("`{wrong}` {reason}, and `{right}` ran in its place");
        let signal = format!("Where {right} is the command to use, do not run {wrong}");
        let suggestion = Self::new("wrong-command", &unusable(failure), summary, advice, signal)
            .correcting(&wrong, Some(right.clone()))
            .with("when", Pattern::run(&right))
            .with("prevent", if package.is_some() { Pattern::failed(&wrong) } else { Pattern::run(&wrong) })
            .with("consult", Pattern::run(&right));
        // The `prevent` pattern `run:pytest` also matches the right command `uv run pytest`, so allow that explicitly.
        let is_inside = is_rewrapped && !wrong.ends_with(&format!(" {right}"));
        if is_inside { suggestion.with("allow", Pattern::run(&right)) } else { suggestion }
    }

    fn of_missing_wrapper(failed: &Attempt) -> Self {
        let wrapper = &failed.label()[0];
        let summary =
            format!("`{wrapper}` is not available here, and the agent had to run its command again without it");
        let advice = format!("`{wrapper}` is not available here; run the command without it.");
        Self::new("wrong-command", &format!("unusable {wrapper}"), summary, advice, format!("Do not run {wrapper}"))
            .correcting(wrapper, None)
            .with("prevent", Pattern::run(wrapper))
    }

    fn of_option(command: &str, option: &str, instead: Option<&str>) -> Self {
        let option = code(option);
        let (worked, remedy, right) = match instead.map(code) {
            Some(other) => (format!("; `{other}` worked"), format!("use `{other}`"), format!("{command} {other}")),
            None => (String::new(), "leave it out".to_owned(), command.to_owned()),
        };
        let fact = format!("`{command}` has no `{option}` option");
        let signal = format!("When running {command}, do not pass {option}");
        Self::new(
            "invented-option",
            &format!("{command} {option}"),
            fact.clone() + &worked,
            format!("{fact}; {remedy}."),
            signal,
        )
        .correcting(&format!("{command} {option}"), Some(right))
        .with("when", Pattern::run(command))
        .with("prevent", Pattern::run(format!("{command} {option}")))
    }

    /// The suggestion for a failure that never got a remedy.
    pub fn of_unresolved(failure: &Diagnosis) -> Option<Self> {
        let command = label(&failure.attempt);
        let repeated = |subject: &str, fact: String, advice| {
            let signal = format!("Do not run {command} into the same failure");
            Self::new("repeated-failure", subject, format!("The same failure came back: {fact}"), advice, signal)
        };
        let suggestion = match &failure.cause {
            Cause::NoOption(option) => {
                Self::of_option(&command, option, None).correcting(&format!("{command} {option}"), None)
            }
            Cause::NoProgram | Cause::NoTask => {
                let name = if failure.cause == Cause::NoTask { &command } else { &failure.attempt.label()[0] };
                let fact = format!("`{name}` is not available here");
                let suggestion = repeated(&unusable(failure), fact.clone(), format!("{fact}; do not call it."));
                suggestion.correcting(name, None).with("prevent", Pattern::run(name))
            }
            // Agents rerun a failing test or linter to read its output, which is no mistake.
            Cause::CheckFailed if failure.attempt.purpose() != Some(Purpose::Build) => return None,
            // These programs depend on a server or on the repository's state, so a second try may well succeed.
            Cause::Other if matches!(failure.attempt.call().name(), "git" | "gh" | "curl" | "ssh") => return None,
            Cause::Environment | Cause::Other | Cause::CheckFailed => {
                let part = stable_part(&failure.error);
                if part.len() < SHORTEST_DISTINCT_ERROR {
                    return None;
                }
                let gist =
                    part.split_once(": ").map(|(_, gist)| gist).filter(|gist| gist.len() >= SHORTEST_DISTINCT_ERROR);
                let fact = format!("`{command}` fails with `{}`", code(gist.unwrap_or(part)));
                let advice = if failure.error.contains("operation not permitted") {
                    format!("In a sandbox, {fact}; ask to run it outside the sandbox.")
                } else {
                    format!("{fact} in this project; a second try does not help until that is dealt with.")
                };
                // A fault of the environment stops any command. Another error may be the right answer to one set of
                // arguments, so only the very same call repeats it.
                let call = if failure.cause == Cause::Environment { &[] } else { failure.attempt.call().words() };
                let subject = format!("{part} {}", text::hash(call.iter().map(String::as_str)));
                repeated(&subject, fact, advice).correcting(&command, None).preventing_error(failure)
            }
        };
        Some(Self { must_recur: true, ..suggestion })
    }

    /// The suggestion for a check that failed on code that had just been committed.
    pub fn of_late_check(check: &Attempt) -> Self {
        let (command, full_label) = (label(check), check.full_label().join(" "));
        let summary = format!("`{full_label}` failed on code that had just been committed");
        let advice = format!("Run `{full_label}` in a pre-commit hook, so that a commit that fails it is refused.");
        Self::new(
            STANDING_GAP,
            &format!("late {command}"),
            summary,
            advice,
            format!("Do not commit code that fails {command}"),
        )
        .with("when", Pattern::failed(&command))
        .with("require", Pattern::edit("**"))
        .with("since", Pattern::run("git commit"))
    }
}

/// The subject of all suggestions about one program or task that cannot be used, whatever was run in its place.
fn unusable(failure: &Diagnosis) -> String {
    match failure.cause {
        Cause::NoProgram => format!("unusable {}", failure.attempt.call().name()),
        _ => format!("unusable {}", label(&failure.attempt)),
    }
}

/// Spells an absolute path from the folder `start` or from the home folder, so that it holds on other machines.
fn portable_path(path: &str, start: &str) -> String {
    let path = paths::normalize(path);
    let in_home = ["/home/", "/Users/", "/c/Users/"].iter().find_map(|homes| path.strip_prefix(homes)?.split_once('/'));
    match (paths::below(&path, start).filter(|_| !start.is_empty()), in_home) {
        (Some(inside), _) => code(&format!("./{inside}")),
        (None, Some((_user, inside))) => code(&format!("~/{inside}")),
        (None, None) => code(&path),
    }
}

fn label(attempt: &Attempt) -> String {
    attempt.label().join(" ")
}

/// Whether a variable's value is safe to write into a committed file: short, plain, not secret and not in a home
/// folder.
fn is_shareable(name: &str, value: &str) -> bool {
    let is_plain = value.chars().all(|character| character.is_alphanumeric() || "-_./:=,".contains(character));
    let is_personal = value.contains("/Users/") || value.contains("/home/");
    is_plain && !is_personal && (1..80).contains(&value.len()) && !secrets::may_be_secret(name, value)
}

/// The longest part of an error message that will be the same next time, and on other machines. The message is cut at
/// numbers and user names, and at brackets and "or", which mean something in a pattern.
fn stable_part(error: &str) -> &str {
    let (mut parts, mut start, mut at, mut previous) = (Vec::new(), 0, 0, "");
    for piece in error.split_inclusive([' ', '/', '\\', ':']) {
        let is_user = matches!(previous, "Users/" | "home/" | "Users\\");
        if is_user || piece.contains(|c: char| c.is_ascii_digit() || "[]…".contains(c)) || piece == "or " {
            parts.push(&error[start..at]);
            start = at + piece.len();
        }
        (at, previous) = (at + piece.len(), piece);
    }
    parts.push(&error[start..]);
    parts.into_iter().map(|part| part.trim_matches([' ', ':', '.'])).max_by_key(|part| part.len()).unwrap_or_default()
}
