//! What a session loaded at its launch, and how to compare that with what a new session would load now.

use std::collections::{BTreeMap, BTreeSet};

use semver::Version;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::base::wit::sessions::{Launch, Plugin, Surroundings};
use crate::store::jsonl;

pub const TAKEBACK_VERSION: &str = env!("CARGO_PKG_VERSION");

/// The folder, commit, versions and instruction files that a session was launched with. It is stored in the mark.
#[derive(Clone, Serialize, Deserialize)]
pub struct LaunchSnapshot {
    pub folder: String,
    /// The commit that was checked out. None if no hook ran when the session began.
    pub commit: Option<String>,
    /// The version of takeback.
    pub version: String,
    /// The version of takeback's plugin for the client.
    pub plugin: Option<String>,
    pub files: FileHashes,
}

/// The hash of each instruction file, by the file's name.
pub type FileHashes = BTreeMap<String, FileHash>;

/// A hash of a file's [`nonblank_lines`]. Indentation, blank lines and line endings do not affect it.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct FileHash(u64);

impl LaunchSnapshot {
    pub fn of(current: &Surroundings, commit: Option<String>) -> Self {
        Self {
            folder: current.folder.clone(),
            commit,
            version: TAKEBACK_VERSION.into(),
            plugin: current.plugin.as_ref().map(|plugin| plugin.version.clone()),
            files: current.file_hashes(),
        }
    }
}

impl From<LaunchSnapshot> for Launch {
    fn from(LaunchSnapshot { folder, commit, version, plugin, files }: LaunchSnapshot) -> Self {
        Self { folder, commit, version, plugin, files: files.into_keys().collect() }
    }
}

impl Surroundings {
    /// The name and text of each file that the client reads only at launch. A blank file counts as absent.
    pub(super) fn frozen_files(&self) -> impl Iterator<Item = (&String, &str)> {
        let frozen = self.files.iter().filter(|file| file.frozen && nonblank_lines(&file.text).next().is_some());
        frozen.map(|file| (&file.name, file.text.as_str()))
    }

    pub(super) fn file_hashes(&self) -> FileHashes {
        self.frozen_files().map(|(name, text)| (name.clone(), FileHash::of(text))).collect()
    }
}

impl FileHash {
    pub fn of(text: &str) -> Self {
        Self(xxh3_64(nonblank_lines(text).collect::<Vec<_>>().join("\n").as_bytes()))
    }
}

/// The lines of `text` that are not blank, trimmed.
pub fn nonblank_lines(text: &str) -> impl Iterator<Item = &str> {
    jsonl::numbered(text).map(|(_, line)| line)
}

/// The names of the files that were added, removed or changed between `before` and `after`.
pub fn changed_files<'h>(before: &'h FileHashes, after: &'h FileHashes) -> BTreeSet<&'h String> {
    before.keys().chain(after.keys()).filter(|name| before.get(*name) != after.get(*name)).collect()
}

/// Why the plugin that a session runs is out of date.
#[derive(Clone, Copy)]
pub enum OutdatedPlugin<'a> {
    /// This other version is installed, and a new session would load it.
    ReplacedBy(&'a str),
    /// The plugin is older than takeback itself, and no newer plugin is installed.
    OlderThanTakeback,
}

impl<'a> OutdatedPlugin<'a> {
    /// Compares the version that the session `loaded` with what is installed now. Returns none if it is up to date.
    pub fn detect(loaded: &str, current: &'a Plugin) -> Option<Self> {
        let is_newer = |version: &str| release(loaded).is_some_and(|loaded| release(version) > Some(loaded));
        let newest =
            current.installed.iter().filter(|version| is_newer(version)).max_by_key(|version| release(version));
        if let Some(version) = newest {
            Some(Self::ReplacedBy(version))
        } else if current.version != loaded {
            Some(Self::ReplacedBy(&current.version))
        } else if is_newer(TAKEBACK_VERSION) {
            Some(Self::OlderThanTakeback)
        } else {
            None
        }
    }
}

/// The release that a version belongs to: `1.2.3` for `1.2.3-beta`. Returns none for a version that has no order, such
/// as the content hash that identifies OpenCode's plugin.
fn release(version: &str) -> Option<Version> {
    let Version { major, minor, patch, .. } = version.parse().ok()?;
    Some(Version::new(major, minor, patch))
}
