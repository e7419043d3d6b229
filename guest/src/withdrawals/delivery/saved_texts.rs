//! Saved copies of a session's instruction files, from which a notice can show the lines that changed.

use super::launch_snapshot::{FileHash, nonblank_lines};
use super::mark_file::MarkFile;
use crate::base::problem::Result;
use crate::store::jsonl;
use crate::store::platform::{Durability, File, Platform, Tier};

const FOLDER: &str = "takeback/texts";

/// The text behind each [`FileHash`] in one mark, as one JSON string on each line. The texts have a file of their own
/// because every hook reads the mark, and few hooks need them.
pub struct SavedTexts<'p>(pub File<'p>);

impl<'p> SavedTexts<'p> {
    pub fn of(platform: &'p dyn Platform, mark_file: &MarkFile<'_>) -> Self {
        let name = mark_file.0.name.rsplit('/').next().unwrap_or_default();
        Self(File::new(platform, Tier::Machine, format!("{FOLDER}/{name}")))
    }

    pub fn add(&self, text: &str) -> Result<()> {
        self.0.append(&format!("\n{}", jsonl::line(&text)), Durability::Process)
    }

    pub fn find(&self, hash: FileHash) -> Result<Option<String>> {
        for line in nonblank_lines(&self.0.read()?) {
            if let Ok(text) = serde_json::from_str::<String>(line)
                && FileHash::of(&text) == hash
            {
                return Ok(Some(text));
            }
        }
        Ok(None)
    }
}
