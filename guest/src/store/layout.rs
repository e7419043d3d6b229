//! Where the repository tier keeps a new row: on a line of its log, or in a file of its own.
//!
//! Two branches that each append a line conflict wherever `merge=union` is ignored, as it is on GitHub. Two branches
//! that each add a file never do. The layout only decides where rows are written. Readers always take both.

use xxhash_rust::xxh3::xxh3_64;

use crate::base::problem::Result;
pub use crate::base::wit::upkeep::Layout;
use crate::base::{text, time};
use crate::store::platform::{Durability, File, FolderEntry, Platform, Tier};

/// The file of the repository tier that chooses [`Layout::Files`], by holding the word [`FILES`].
pub(super) const SETTING: &str = "layout";
const FILES: &str = "files";

/// The ending of a row file's name. A file that is still being written has another.
pub(super) const ROW_FILE_ENDING: &str = ".jsonl";

impl Layout {
    pub(crate) fn of(platform: &dyn Platform) -> Result<Self> {
        let setting = File::new(platform, Tier::Repository, SETTING).read_rows()?;
        Ok(if text::trim_line(&setting) == FILES { Self::Files } else { Self::Lines })
    }

    pub(super) fn save(self, platform: &dyn Platform) -> Result<()> {
        let setting = File::new(platform, Tier::Repository, SETTING);
        match self {
            Self::Lines => setting.remove(),
            Self::Files => setting.replace(&format!("{FILES}\n"), Durability::Power),
        }
    }
}

/// A folder of the repository tier that holds one file for each row.
pub(super) struct RowFolder<'p> {
    platform: &'p dyn Platform,
    name: &'static str,
}

impl<'p> RowFolder<'p> {
    pub fn new(platform: &'p dyn Platform, name: &'static str) -> Self {
        Self { platform, name }
    }

    /// The row files, oldest first.
    pub fn files(&self) -> Result<Vec<(File<'p>, FolderEntry)>> {
        let mut files = File::new(self.platform, Tier::Repository, self.name).children()?;
        files.retain(|(_, entry)| entry.name.ends_with(ROW_FILE_ENDING));
        Ok(files)
    }

    /// Stores `line` in a new file. Its name has the time and a hash of the line, so files with one name never differ.
    pub fn add(&self, line: &str) -> Result<()> {
        let time = time::format(self.platform.now()).replace(['-', ':', '.'], "");
        let name = format!("{}/{time}-{:016x}{ROW_FILE_ENDING}", self.name, xxh3_64(line.as_bytes()));
        File::new(self.platform, Tier::Repository, name).replace(line, Durability::Power)
    }
}
