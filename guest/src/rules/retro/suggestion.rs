//! What a mistake teaches: its one line of advice, and the patterns that will show whether that worked.

use serde::{Deserialize, Serialize};

use super::attempt::Attempt;
use super::diagnosis::{Cause, Diagnosis, Trap};
use super::excerpt;
use super::remedy::Remedy;
use crate::activity::shell::UNKNOWN_TEXT;
use crate::activity::tools::Purpose;
use crate::base::{paths, secrets};

pub const STANDING_GAP: &str = "standing-gap";

/// The shortest part of an error that is taken to be that error and no other.
const DISTINCT: usize = 12;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Lesson {
    pub kind: String,
    /// Lessons of one kind and subject are the same.
    pub subject: String,
    pub summary: String,
    pub advice: String,
    /// The situation, and the action to prevent.
    pub signal: String,
    /// Lists of patterns, by their flags.
    pub patterns: serde_json::Map<String, serde_json::Value>,
    /// Whether it is worth a line only once it has happened again.
    pub must_recur: bool,
}

impl Lesson {
    fn new(kind: &str, subject: &str, summary: String, advice: String, signal: String) -> Self {
        Self { kind: kind.to_owned(), subject: subject.to_owned(), summary, advice, signal, ..Self::default() }
    }

    fn with(mut self, flag: &str, pattern: String) -> Self {
        self.patterns.insert(flag.to_owned(), [pattern].as_slice().into());
        self
    }

    /// For a failure that only its output tells from any other of that command.
    fn preventing_error(self, failure: &Diagnosis) -> Self {
        let label = label(&failure.culprit);
        // Reading the advice must not count as the mistake.
        let is_usable =
            |part: &&str| part.len() >= DISTINCT && !self.advice.to_lowercase().contains(&part.to_lowercase());
        let prevent = Some(stable_part(&failure.error)).filter(is_usable);
        let prevent = prevent.map_or_else(|| format!("fail:{label}"), |part| format!("output:{part}"));
        self.with("when", format!("run:{label}")).with("prevent", prevent)
    }

    pub fn of_trap(trap: &Trap) -> Self {
        let signal = format!("When running a command, avoid this: {}", trap.what);
        Self::new("shell-trap", trap.sign, format!("A command was lost: {}", trap.what), trap.advice.to_owned(), signal)
            .with("when", "run:*".to_owned())
            .with("prevent", format!("output:{}", trap.sign))
    }

    /// `start` is the folder that the session began in.
    pub fn of_remedy(failure: &Diagnosis, remedy: Remedy, later: &Attempt, start: &str) -> Option<Self> {
        let command = label(&failure.culprit);
        let needs = |kind, subject: &str, what: &str, advice| {
            let summary = format!("`{command}` failed, and worked {what}");
            let signal = format!("When running {command}, do it {}", what.replace('`', ""));
            Some(Self::new(kind, subject, summary, advice, signal).preventing_error(failure))
        };
        match (remedy, &failure.cause) {
            (Remedy::Command, _) => Some(Self::of_wrong_command(failure, later)),
            (Remedy::WithoutOption(instead), Cause::NoOption(option)) => {
                Some(Self::of_option(&command, option, instead))
            }
            (Remedy::Retry | Remedy::WithoutOption(_), _) => None,
            (Remedy::WithOption(option), _) => {
                let option = code(&option);
                let advice = format!("Run `{command}` with `{option}`; it fails without that.");
                needs("missing-option", &format!("{command} {option}"), &format!("with `{option}`"), advice)
            }
            (Remedy::Variable(name, value), _) => {
                let setting = if is_shareable(&name, &value) { format!("{name}={value}") } else { name.clone() };
                let advice = format!("Set `{setting}` when you run `{command}`; it fails without that.");
                needs("missing-variable", &name, &format!("with `{name}` set"), advice)
            }
            (Remedy::Setup(setup), _) => {
                let setup = code(&setup.replace(&format!("{start}/"), ""));
                let advice = format!("Run `{setup}` before the first `{command}`, which fails without it.");
                needs("missing-setup", &setup, &format!("after `{setup}`"), advice)
            }
            (Remedy::Folder, _) => {
                // Back at the start, the mistake was to have wandered off.
                let folder = if start.is_empty() { Some(&*later.folder) } else { paths::below(&later.folder, start) };
                let folder = code(folder.filter(|folder| !folder.is_empty() && !paths::is_absolute(folder))?);
                let advice = format!("Run `{command}` from `{folder}/`.");
                needs("wrong-folder", &format!("{command} {folder}"), &format!("in `{folder}/`"), advice)
            }
        }
    }

    fn of_wrong_command(failure: &Diagnosis, later: &Attempt) -> Self {
        let failed = &failure.culprit;
        let has_same_task = later.label()[1..] == failed.label()[1..];
        let is_rewrapped = has_same_task && later.call().name() == failed.call().name();
        // A missing program is missing whatever it was asked to do.
        let task = if has_same_task && failure.cause == Cause::NoProgram { failed.label().len() - 1 } else { 0 };
        let spell = |words: Vec<String>| words[..words.len() - task].join(" ");
        let (wrong, right) =
            (spell(if is_rewrapped { failed.spelling() } else { failed.label() }), spell(later.spelling()));
        let reason = match failure.cause {
            Cause::NoProgram => "is not available here",
            Cause::NoTask => "does not exist",
            _ => "fails here",
        };
        let lead = if task == 0 && later.purpose() == Some(Purpose::Test) { "Run the tests with" } else { "Use" };
        let advice = format!("{lead} `{right}`, not `{wrong}`, which {reason}.");
        let summary = format!("`{wrong}` {reason}, and `{right}` ran in its place");
        let signal = format!("Where {right} is the command to use, do not run {wrong}");
        let lesson = Self::new("wrong-command", &format!("{wrong} {right}"), summary, advice, signal)
            .with("when", format!("run:{right}"))
            .with("prevent", format!("run:{wrong}"))
            .with("consult", format!("run:{right}"));
        // The pattern `run:pytest` matches `uv run pytest` too.
        let is_inside = is_rewrapped && !wrong.ends_with(&format!(" {right}"));
        if is_inside { lesson.with("allow", format!("run:{right}")) } else { lesson }
    }

    fn of_option(command: &str, option: &str, instead: Option<String>) -> Self {
        let option = code(option);
        let (worked, remedy) = match instead.as_deref().map(code) {
            Some(other) => (format!("; `{other}` worked"), format!("use `{other}`")),
            None => (String::new(), "leave it out".to_owned()),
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
        .with("when", format!("run:{command}"))
        .with("prevent", format!("run:{command} {option}"))
    }

    /// For a failure that nothing mended.
    pub fn of_dead_end(failure: &Diagnosis) -> Option<Self> {
        let command = label(&failure.culprit);
        let repeated = |subject: &str, fact: String, advice| {
            let signal = format!("Do not run {command} into the same failure");
            Self::new("repeated-failure", subject, format!("The same failure came back: {fact}"), advice, signal)
        };
        let lesson = match &failure.cause {
            Cause::NoOption(option) => Self::of_option(&command, option, None),
            Cause::NoProgram | Cause::NoTask => {
                let name = if failure.cause == Cause::NoTask { &command } else { &failure.culprit.label()[0] };
                let fact = format!("`{name}` is not available here");
                repeated(name, fact.clone(), format!("{fact}; do not call it.")).with("prevent", format!("run:{name}"))
            }
            // Running a red test or linter again is how its output is read.
            Cause::Red if failure.culprit.purpose() != Some(Purpose::Build) => return None,
            // A remote or a repository's state changes by itself.
            Cause::Other if matches!(failure.culprit.call().name(), "git" | "gh" | "curl" | "ssh") => return None,
            Cause::Surroundings | Cause::Other | Cause::Red => {
                let part = Some(stable_part(&failure.error)).filter(|part| part.len() >= DISTINCT)?;
                let gist = part.split_once(": ").map(|(_, gist)| gist).filter(|gist| gist.len() >= DISTINCT);
                let fact = format!("`{command}` fails with `{}`", code(gist.unwrap_or(part)));
                let advice = format!("{fact} in this project; a second try does not help until that is dealt with.");
                repeated(&format!("{command} {part}"), fact, advice).preventing_error(failure)
            }
        };
        Some(Self { must_recur: true, ..lesson })
    }

    /// For a check that failed on code that had just been committed.
    pub fn of_late_check(check: &Attempt) -> Self {
        let (command, spelling) = (label(check), check.spelling().join(" "));
        let summary = format!("`{spelling}` failed on code that had just been committed");
        let advice = format!("Run `{spelling}` in a pre-commit hook, so that a commit that fails it is refused.");
        Self::new(STANDING_GAP, &command, summary, advice, format!("Do not commit code that fails {command}"))
            .with("when", format!("fail:{command}"))
            .with("require", "edit:**".to_owned())
            .with("since", "run:git commit".to_owned())
    }
}

fn label(attempt: &Attempt) -> String {
    attempt.label().join(" ")
}

/// `text` as it can stand in a code span.
fn code(text: &str) -> String {
    excerpt(text, 120).replace('`', "'").replace(UNKNOWN_TEXT, "…")
}

/// Whether a variable's value can go into a committed file.
fn is_shareable(name: &str, value: &str) -> bool {
    let is_plain = value.chars().all(|character| character.is_alphanumeric() || "-_./:=,".contains(character));
    let is_personal = value.contains("/Users/") || value.contains("/home/");
    is_plain && !is_personal && (1..80).contains(&value.len()) && !secrets::may_be_secret(name, value)
}

/// The longest part of an error that is the same each time, and on each machine.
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
