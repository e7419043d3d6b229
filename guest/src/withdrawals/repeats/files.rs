//! Works out which copies a change adds to a file. One that it only keeps, moves or removes is not added.

use crate::activity::event::{FileChange, Replacement};
use crate::activity::shell::{AddedText, FileWrite, UNKNOWN_TEXT, WriteMode};
use crate::base::paths;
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
        let Some((before, after)) = self.before_and_after(old_text) else { return Vec::new() };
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
            Change::Append(text) => return Some((old.to_owned(), [old, text].concat())),
            Change::Replace(replacements) => replacements,
        };
        if let Some(new) = old_text.and_then(|old| apply(replacements, old)) {
            return Some((old.to_owned(), new));
        }
        let (mut old_parts, mut new_parts) = (String::new(), String::new());
        for Replacement { before, after } in replacements {
            old_parts.extend([before.as_deref()?, "\n\n"]);
            new_parts.extend([after, "\n\n"]);
        }
        Some((old_parts, new_parts))
    }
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
