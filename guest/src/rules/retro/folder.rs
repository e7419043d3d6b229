//! Finds the commands that failed because the shell had stayed in the folder of an earlier `cd`.
//!
//! After `cd web && npm test`, some clients start the next line in `web/`. The agent forgets this, and
//! `git add web/app.js` fails there.

use super::attempt::Attempt;
use super::command_line::CommandLine;
use super::complaint::names;
use super::mistakes::{Occurrence, Quote};
use super::suggestion::Suggestion;
use super::{code, contains_any};
use crate::activity::event::Outcome;
use crate::activity::shell::UNKNOWN_TEXT;
use crate::base::paths;

const NO_PATH: &str = "no such file or directory|did not match any file|directory not found|does not exist|\
    cannot find|can't cd|not found:";
/// How many command lines may pass before a missing path is used with success.
const PROOF_WINDOW: u32 = 4;

/// Follows the folder of one agent's shell.
#[derive(Default)]
pub struct ShellFolder {
    /// The latest `cd` into a subfolder, unless another `cd` has followed it.
    descent: Option<Descent>,
    suspicion: Option<Suspicion>,
}

/// A `cd` from a folder into one below it.
struct Descent {
    from: String,
    to: String,
    /// The label of the first command that ran after the `cd`, on the same line.
    command: Option<String>,
    quote: Quote,
}

/// A path was missing after a [`Descent`], and nothing shows yet that the folder was the cause.
struct Suspicion {
    /// The absolute path that the agent meant, if it had forgotten the `cd`.
    meant: String,
    occurrence: Occurrence,
    /// How many command lines have run since, including the one that failed.
    age: u32,
}

impl ShellFolder {
    /// Records that files have changed, so that a missing path may since have been created.
    pub fn edit(&mut self) {
        self.suspicion = None;
    }

    /// Whether `line` is known to have missed a path because of an earlier `cd`. If so, the mistake is added to `found`.
    pub fn explains_failure(&mut self, line: &CommandLine, found: &mut Vec<Occurrence>) -> bool {
        let Some(descent) = &self.descent else { return false };
        let Some((attempt, path, error)) = missing_path(line) else { return false };
        let Some(occurrence) = self.occurrence_for(attempt, line, error) else { return false };
        let meant = paths::normalize(&paths::join(&descent.from, path));
        // The client says that the shell is in `web/`, and the path begins with `web/` again.
        if line.cwd == descent.to && paths::below(&meant, &descent.to).is_some() {
            found.push(occurrence);
            return true;
        }
        self.suspicion = Some(Suspicion { meant, occurrence, age: 0 });
        false
    }

    /// The mistake to report if `attempt` failed because of an earlier `cd`. `None` if that cannot be the cause.
    pub fn occurrence_for(&self, attempt: &Attempt, line: &CommandLine, error: &str) -> Option<Occurrence> {
        let descent = self.descent.as_ref().filter(|_| attempt.folder == line.cwd)?;
        let mut evidence = line.evidence(error);
        evidence.quotes.insert(0, descent.quote.clone());
        Some(Occurrence { suggestion: descent.suggestion(), evidence, remedy: None })
    }

    /// Records where `line` left the shell. If it bears out a suspicion, that mistake is added to `found`.
    pub fn follow(&mut self, line: &CommandLine, found: &mut Vec<Occurrence>) {
        if let Some(mut suspicion) = self.suspicion.take() {
            if suspicion.age > 0 && reaches(line, &suspicion.meant) {
                found.push(Occurrence { remedy: Some(line.quote()), ..suspicion.occurrence });
            } else if suspicion.age < PROOF_WINDOW {
                suspicion.age += 1;
                self.suspicion = Some(suspicion);
            }
        }
        let Some(index) = line.attempts.iter().rposition(|attempt| attempt.call().name() == "cd") else { return };
        let has_failed = line.output.iter().any(|error| error.contains("cd:"));
        if has_failed || line.text.contains("(cd ") {
            return;
        }
        let cd = &line.attempts[index];
        let target = cd.call().arguments().first().map_or("~", String::as_str);
        let to = paths::normalize(&paths::join(&cd.folder, target));
        // A move from one subfolder to another still leaves the shell below the folder that it first left.
        let from = self.descent.take().filter(|it| it.to == line.cwd).map_or_else(|| line.cwd.clone(), |it| it.from);
        if paths::below(&to, &from).is_some_and(|below| !below.is_empty() && !below.contains(UNKNOWN_TEXT)) {
            let next = line.attempts.get(index + 1).filter(|attempt| !attempt.is_unsuitable());
            let command = next.map(|attempt| attempt.full_label().join(" "));
            self.descent = Some(Descent { from, to, command, quote: line.quote() });
        }
    }
}

impl Descent {
    fn suggestion(&self) -> Suggestion {
        let cd = format!("cd {}", code(paths::below(&self.to, &self.from).unwrap_or_default()));
        let line = format!("{cd} && {}", self.command.as_deref().unwrap_or("…"));
        let summary = format!("The shell stayed in a subfolder after `{cd}`, and a later command failed there");
        let advice = format!(
            "The shell stays in the folder of the last `cd`, so enter a subfolder in a subshell, as in `({line})`."
        );
        let signal = "When working in a subfolder, do not leave the shell there".to_owned();
        let failed = if self.command.is_some() { &line } else { &cd };
        Suggestion::new("wrong-folder", "stayed in a folder", summary, advice, signal)
            .correcting(failed, Some(format!("({line})")))
    }
}

/// The first command of `line` that was given a relative path which does not exist, with that path and the error.
fn missing_path<'l>(line: &'l CommandLine) -> Option<(&'l Attempt, &'l str, &'l str)> {
    for error in line.output.iter().filter(|error| contains_any(&error.to_ascii_lowercase(), NO_PATH)) {
        for attempt in line.attempts.iter().filter(|attempt| attempt.outcome != Outcome::Ok) {
            let program = Some(attempt.call().program()).filter(|program| program.contains('/'));
            for path in attempt.operands().into_iter().chain(program) {
                // Some programs print the path as it was typed, and others with the folder in front.
                let bare = path.trim_end_matches("/...").trim_start_matches("./");
                let is_named = names(error, path)
                    || names(error, &format!("./{path}"))
                    || error.contains(&format!("{}/{bare}", paths::file_name(&line.cwd)));
                if is_named && !bare.is_empty() && !paths::is_absolute(path) && !path.starts_with('~') {
                    return Some((attempt, bare, error));
                }
            }
        }
    }
    None
}

/// Whether `line` used the absolute path `meant` with success, after naming its folder outright.
fn reaches(line: &CommandLine, meant: &str) -> bool {
    if line.result.outcome != Outcome::Ok || missing_path(line).is_some() {
        return false;
    }
    let mut has_moved = false;
    for attempt in &line.attempts {
        let is_meant = |path: &str| {
            (has_moved || paths::is_absolute(path)) && paths::normalize(&paths::join(&attempt.folder, path)) == meant
        };
        if attempt.call().words().iter().any(|word| is_meant(word.trim_end_matches("/..."))) {
            return true;
        }
        has_moved |= attempt.call().name() == "cd";
    }
    false
}
