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
//!
//! Most rules have none of these forms. [`model`] lets a model draft those, and checks its drafts.

mod ban;
mod banned;
mod checklist;
mod choice;
mod code;
mod duty;
mod found;
mod git;
mod github;
mod limits;
mod mentions;
pub mod model;
mod passages;
mod patterns;
mod place;
mod series;
mod table;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use passages::Passage;

pub use crate::base::wit::drafting::{FoundRule, SourceFile};
use crate::base::{paths, text};
use crate::rules::registry::Rule;

/// The rules of all `files`. A rule is listed only once, even if the project has copied it into each client's file.
pub fn distinct_rules(files: &[SourceFile], recorded: &[Rule]) -> Vec<FoundRule> {
    let mut found: Vec<_> = files.iter().flat_map(|file| rules(&file.path, &file.text, recorded)).collect();
    let mut seen = BTreeSet::new();
    found.retain(|rule| seen.insert((rule.text.clone(), rule.draft.is_some())));
    found
}

/// The rules in the Markdown `source` of `file`. `recorded` are the rules that the registry already has.
pub fn rules(file: &str, source: &str, recorded: &[Rule]) -> Vec<FoundRule> {
    if is_fixture(file) {
        return Vec::new();
    }
    passages::find(file, source).into_iter().map(|passage| rule(file, passage, recorded)).collect()
}

/// Whether the file at `path` is a sample for some test, or belongs to another project. Its rules bind nobody here.
fn is_fixture(path: &str) -> bool {
    const FOLDERS: [&str; 7] =
        ["fixture", "fixtures", "testdata", "test-data", "node_modules", "vendor", "third_party"];
    let mut folders = path.rsplit('/').skip(1).map(|name| name.trim_matches('_'));
    !paths::is_absolute(path) && folders.any(|name| FOLDERS.contains(&name) || name.ends_with("-fixtures"))
}

/// Builds the rule of a passage. It has a draft only if the registry would accept it.
fn rule(file: &str, passage: Passage, recorded: &[Rule]) -> FoundRule {
    let Passage { line, wording, list_title, patterns } = passage;
    let shown = list_title.map_or_else(|| wording.clone(), |title| format!("{title}: {wording}"));
    let draft = patterns.and_then(|patterns| {
        let title = patterns.title.as_deref().unwrap_or(&shown).replace("**", "");
        found::new_rule(file, line, &wording, &title, patterns.flagged()).ok()
    });
    let has_same_wording = |rule: &Rule| {
        rule.text.as_deref().is_some_and(|text| text::unwrapped(text).contains(&*text::unwrapped(&wording)))
    };
    let recorded = recorded.iter().find(|rule| !rule.ended && has_same_wording(rule)).map(|rule| rule.id.clone());
    FoundRule { draft, recorded, ..found::rule(file, line, &shown) }
}
