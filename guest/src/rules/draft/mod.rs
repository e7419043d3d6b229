//! Finds the rules in an instruction file such as `AGENTS.md`, and drafts patterns for those that can be judged.
//!
//! [`rules`] returns a [`FoundRule`] for each passage that gives an order. `passages` walks the file, and hands each
//! list, row and sentence to the modules that know a form of rule:
//!
//! | Module | Example | Patterns |
//! |---|---|---|
//! | `ban` | Use `pnpm`, not `npm`. | `--when run:pnpm --prevent run:npm` |
//! | `duty` | Run `make` before pushing. | `--when "run:git push" --require run:make --since edit:*.{c,…}` |
//! | `checklist` | Commands under the heading "Before pushing" | the same |
//! | `choice` | Always use `git commit -s`. | `--prevent "run:git commit" --allow "run:git commit -s"` |
//! | `table` | A row with "Force push" and "Forbidden" | as for a ban |
//! | `code` | Never add `# noqa`. | `--prevent add:**/*.py+noqa` |
//!
//! `series`, `banned`, `git` and `github` read what a ban forbids, and `mentions` recognises commands and paths. A wrong
//! draft would accuse an agent falsely, so there is none where `limits` or `place` finds what may be a condition.

mod ban;
mod banned;
mod checklist;
mod choice;
mod code;
mod duty;
mod git;
mod github;
mod limits;
mod mentions;
mod passages;
mod patterns;
mod place;
mod series;
mod table;
#[cfg(test)]
mod tests;

use passages::Passage;

use crate::base::wit::findings::{Application, Patterns};
use crate::base::wit::retro::Rule as FoundRule;
use crate::base::{input, paths, secrets, text};
use crate::rules::registry::{self, Observation, Rule};

/// The most bytes of a rule's wording that go into its signal, the one-line summary in the registry.
const SIGNAL_LIMIT: usize = 200;

/// The rules in the Markdown `source` of `file`. `recorded` are the rules that the registry already has.
pub fn rules(file: &str, source: &str, recorded: &[Rule]) -> Vec<FoundRule> {
    if is_fixture(file) {
        return Vec::new();
    }
    passages::find(file, source).into_iter().map(|passage| rule(file, passage, recorded)).collect()
}

/// Whether the file at `path` is a sample for some test, or belongs to another project. Its rules bind nobody here.
fn is_fixture(path: &str) -> bool {
    const FOLDERS: [&str; 7] = ["fixture", "fixtures", "testdata", "test-data", "node_modules", "vendor", "third_party"];
    let mut folders = path.rsplit('/').skip(1).map(|name| name.trim_matches('_'));
    !paths::is_absolute(path) && folders.any(|name| FOLDERS.contains(&name) || name.ends_with("-fixtures"))
}

/// Builds the rule of a passage. It has a draft only if the registry would accept it.
fn rule(file: &str, passage: Passage, recorded: &[Rule]) -> FoundRule {
    let Passage { line, wording, list_title, patterns } = passage;
    let last_line = line + wording.matches('\n').count() as u32;
    let location = if last_line == line { format!("{file}:{line}") } else { format!("{file}:{line}-{last_line}") };
    let text = list_title.map_or_else(|| wording.clone(), |title| format!("{title}: {wording}"));
    let title = patterns.as_ref().and_then(|patterns| patterns.title.as_deref()).unwrap_or(&text);
    let signal = text::shorten(&text::unwrapped(title).replace("**", ""), SIGNAL_LIMIT).into_owned();
    let observation = Observation { signal, source_id: None, location: Some(location), producer: None };
    let has_same_wording = |rule: &Rule| {
        rule.text.as_deref().is_some_and(|text| text::unwrapped(text).contains(&*text::unwrapped(&wording)))
    };
    let change = recorded.iter().find(|rule| !rule.ended && has_same_wording(rule)).map(|rule| rule.id.clone());
    let draft = match patterns.map(Patterns::from) {
        Some(patterns) if registry::check_patterns(&patterns.flagged()).is_ok() && input::text("it", &wording).is_ok() => {
            Some(Application { observation, text: Some(wording), at: None, patterns })
        }
        _ => None,
    };
    FoundRule { line, last_line, text: secrets::mask(&text).into_owned(), draft, change }
}
