//! Works out which copies a change adds to a file. One that it only keeps, moves or removes is not added.

use crate::activity::event::{FileChange, Replacement};
use crate::activity::shell::{AddedText, FileWrite, UNKNOWN_TEXT, WriteMode};
use crate::base::paths;
use crate::prose;
use crate::store::platform::Tier;
use crate::store::tiers::LogKind;
use crate::withdrawals::scan::{Claim, Claims};

/// A change to one file.
pub struct Rewrite {
    pub path: String,
    change: Change,
}

enum Change {
    Replace(Vec<Replacement>),
    Append(String),
}

impl Rewrite {
    pub fn of_edit(path: String, change: &FileChange) -> Option<Self> {
        Self::new(path, Change::Replace(change.replacements.clone()))
    }

    /// `None` if the command line does not show what is written, or where.
    pub fn of_shell(folder: &str, write: &FileWrite) -> Option<Self> {
        let AddedText::Text(text) = &write.added else { return None };
        let path = paths::join(folder, &write.path);
        match &write.mode {
            WriteMode::Patch(change) => Self::of_edit(path, change),
            WriteMode::Append => Self::new(path, Change::Append(text.clone())),
            WriteMode::Overwrite if !path.starts_with('~') && !path.contains(UNKNOWN_TEXT) => {
                Self::of_edit(path, &FileChange::whole_file(text.clone(), None))
            }
            WriteMode::Overwrite | WriteMode::Alter => None,
        }
    }

    /// `None` for takeback's own files, whose job it is to hold withdrawn claims.
    fn new(path: String, change: Change) -> Option<Self> {
        let is_own = |part| part == ".lisa" || part == LogKind::Ledger.name(Tier::Machine);
        if paths::normalize(&path).split('/').any(is_own) { None } else { Some(Self { path, change }) }
    }

    /// The claim of each copy that the file gains. `old_text` is the whole file, if it is known.
    pub fn added_copies<'c>(&self, claims: &'c Claims, old_text: Option<&str>) -> Vec<&'c Claim> {
        let Some((mut before, mut after)) = self.before_and_after(old_text) else { return Vec::new() };
        if self.path.ends_with(".patch") || self.path.ends_with(".diff") {
            // A patch states only the lines that it adds. The lines that it keeps count as having been there.
            before = [patch_lines(&before, &['+']), patch_lines(&after, &[' '])].join("\n\n");
            after = patch_lines(&after, &['+', ' ']);
        }
        let mut added = claims.copied_in(&after);
        if !added.is_empty() {
            for old in claims.copied_in(&before) {
                if let Some(kept) = added.iter().position(|new| std::ptr::eq(*new, old)) {
                    added.swap_remove(kept);
                }
            }
        }
        added
    }

    /// The whole file is compared where possible, since a heading or the rest of a sentence may disown the new words.
    fn before_and_after(&self, old_text: Option<&str>) -> Option<(String, String)> {
        let old = old_text.unwrap_or_default();
        let replacements = match &self.change {
            Change::Append(text) if old_text.is_none() => return Some((String::new(), without_loose_items(text))),
            Change::Append(text) => return Some((old.to_owned(), [old, text].concat())),
            Change::Replace(replacements) => replacements,
        };
        if let Some(new) = old_text.and_then(|old| apply(replacements, old)) {
            return Some((old.to_owned(), new));
        }
        let (mut old_parts, mut new_parts) = (String::new(), String::new());
        for Replacement { before, after } in replacements {
            let before = before.as_deref()?;
            let after = if before.is_empty() { after.clone() } else { without_loose_items(after) };
            old_parts.extend([before, "\n\n"]);
            new_parts.extend([&after, "\n\n"]);
        }
        Some((old_parts, new_parts))
    }
}

/// The lines of `patch` that start with one of the `marks`, without it.
fn patch_lines(patch: &str, marks: &[char]) -> String {
    patch.lines().filter_map(|line| line.strip_prefix(marks)).collect::<Vec<_>>().join("\n")
}

/// Blanks the list items that come before the first heading in a `part` of a file. Their own heading is unknown, and may
/// be "Withdrawn claims".
fn without_loose_items(part: &str) -> String {
    let (mut has_heading, mut is_in_item) = (false, false);
    let mut kept = String::new();
    for line in part.lines() {
        is_in_item = prose::list_item(line.trim_start()).is_some() || is_in_item && line.starts_with([' ', '\t']);
        has_heading |= !is_in_item && (line.starts_with('#') || line.trim_end().ends_with(':'));
        kept.extend([if is_in_item && !has_heading { "" } else { line }, "\n"]);
    }
    kept
}

/// `None` if it is not clear where one of the `replacements` goes.
fn apply(replacements: &[Replacement], old: &str) -> Option<String> {
    let mut text = old.to_owned();
    for Replacement { before, after } in replacements {
        text = match before {
            None => after.clone(),
            Some(before) if text.matches(before.as_str()).count() == 1 => text.replacen(before.as_str(), after, 1),
            Some(_) => return None,
        };
    }
    Some(text)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::platform::Memory;
    use crate::withdrawals::ledger::Ledger;
    use crate::withdrawals::ledger::tests::{add, app};

    const CLAIM: &str = "the cache is stale after a deploy";

    /// How many copies are added when `text`, with the claim for `@`, takes the place of the line "- x".
    fn added(path: &str, text: &str, old_text: Option<&str>) -> usize {
        let memory = Memory::default();
        add(&memory, CLAIM);
        let claims = Claims::new(&Ledger::load(&memory, &app()), &[]);
        let change = Change::Replace(vec![Replacement { before: Some("- x".into()), after: text.replace('@', CLAIM) }]);
        Rewrite { path: path.into(), change }.added_copies(&claims, old_text).len()
    }

    #[test]
    fn a_question_or_a_condition_states_nothing() {
        for text in
            ["If @, purge it.", "Wait unless @.", "See whether @.", "Is it so that @, Bo?", "@, only if it fails."]
        {
            assert_eq!(added("a.md", text, Some("- x")), 0, "{text}");
        }
        for text in ["@.", "If you ask, @.", "@. Why?", "@. Only if it hurts, purge it.", "- @"] {
            assert_eq!(added("a.md", text, Some("- x")), 1, "{text}");
        }
    }

    #[test]
    fn a_patch_states_only_what_it_adds() {
        for path in ["a.patch", "a.diff"] {
            assert_eq!(["-@", " @", "+@", "-a\n+- @"].map(|text| added(path, text, Some("- x"))), [0, 0, 1, 1]);
        }
    }

    #[test]
    fn an_item_under_an_unknown_heading_is_in_doubt() {
        let texts = ["- x\n- @", "1. Note:\n   @", "# Facts\n- @", "- x\n\n@."];
        assert_eq!(texts.map(|text| added("a.md", text, None)), [0, 0, 1, 1]);
    }
}
