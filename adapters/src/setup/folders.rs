//! Where each client keeps its own files.

use std::path::{Path, PathBuf};

use super::table::Home;
use crate::Surface;

/// The length at which Claude Code cuts a [`claude_slug`], and ends it with a hash of its own.
pub const LONGEST_CLAUDE_SLUG: usize = 200;

impl Surface {
    /// The folder of the user's settings and instructions. `variable` looks up one that is set and not empty.
    pub fn own_folder(self, home: &Path, variable: impl Fn(&str) -> Option<PathBuf>) -> PathBuf {
        self.profile().home.locate(home, variable)
    }

    /// The folder that its sessions are kept below.
    pub fn data_folder(self, home: &Path, variable: impl Fn(&str) -> Option<PathBuf>) -> PathBuf {
        let profile = self.profile();
        profile.data.as_ref().unwrap_or(&profile.home).locate(home, variable)
    }
}

impl Home {
    fn locate(&self, home: &Path, variable: impl Fn(&str) -> Option<PathBuf>) -> PathBuf {
        let moved = self.moved_by.and_then(|(name, below)| Some(variable(name)?.join(below)));
        moved.unwrap_or_else(|| home.join(self.folder))
    }
}

/// How Claude Code's name for a project starts: a dash for each UTF-16 unit that is no ASCII letter or digit.
pub fn claude_slug(project: &Path) -> String {
    let spell = |unit: u16| char::from_u32(unit.into()).filter(char::is_ascii_alphanumeric).unwrap_or('-');
    project.to_string_lossy().encode_utf16().take(LONGEST_CLAUDE_SLUG).map(spell).collect()
}
