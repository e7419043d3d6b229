//! What a session was launched with, and how its surroundings have moved on since.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::mark::Log;
use crate::base::problem::Result;
use crate::base::wit::sessions::{Launch, Plugin, Surroundings};
use crate::store::jsonl;
use crate::store::platform::{Durability, File, Platform, Tier};

const TEXTS: &str = "takeback/texts";

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Clone, Serialize, Deserialize)]
pub struct LaunchSnapshot {
    pub folder: String,
    /// None unless the session was seen to begin.
    pub commit: Option<String>,
    /// takeback's.
    pub version: String,
    /// The plugin's version.
    pub plugin: Option<String>,
    pub files: Digests,
}

/// By file name.
pub type Digests = BTreeMap<String, Digest>;

/// Stands for a file's [`lines`].
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Digest(u64);

impl LaunchSnapshot {
    pub fn of(surroundings: &Surroundings, commit: Option<String>) -> Self {
        let plugin = surroundings.plugin.as_ref().map(|plugin| plugin.version.clone());
        Self {
            folder: surroundings.folder.clone(),
            commit,
            version: VERSION.into(),
            plugin,
            files: surroundings.digests(),
        }
    }
}

impl From<LaunchSnapshot> for Launch {
    fn from(LaunchSnapshot { folder, commit, version, plugin, files }: LaunchSnapshot) -> Self {
        Self { folder, commit, version, plugin, files: files.into_keys().collect() }
    }
}

impl Surroundings {
    /// The files that the session keeps as they were. A blank one is as good as none.
    pub(super) fn frozen(&self) -> impl Iterator<Item = (&String, &str)> {
        let frozen = self.files.iter().filter(|file| file.frozen && lines(&file.text).next().is_some());
        frozen.map(|file| (&file.name, file.text.as_str()))
    }

    pub(super) fn digests(&self) -> Digests {
        self.frozen().map(|(name, text)| (name.clone(), Digest::of(text))).collect()
    }
}

impl Digest {
    fn of(text: &str) -> Self {
        Self(xxh3_64(lines(text).collect::<Vec<_>>().join("\n").as_bytes()))
    }
}

/// The lines that say something, without the space around them.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    jsonl::numbered(text).map(|(_, line)| line)
}

/// The files that are only in one of the two, or differ between them.
pub fn differing<'d>(one: &'d Digests, other: &'d Digests) -> BTreeSet<&'d String> {
    one.keys().chain(other.keys()).filter(|name| one.get(*name) != other.get(*name)).collect()
}

/// Why the plugin that a session runs is out of date.
#[derive(Clone, Copy)]
pub enum Outdated<'a> {
    /// This version is installed, and a new session would get it.
    Replaced(&'a str),
    /// It is older than takeback, and no newer one is installed.
    Behind,
}

impl Plugin {
    /// `loaded` is the version that the session began with.
    pub(super) fn outdates(&self, loaded: &str) -> Option<Outdated<'_>> {
        let is_newer = |version: &str| release(loaded).is_some_and(|loaded| release(version) > Some(loaded));
        let newest = self.installed.iter().filter(|version| is_newer(version)).max_by_key(|version| release(version));
        let replacement = newest.or(Some(&self.version).filter(|&version| version != loaded));
        replacement.map(|version| Outdated::Replaced(version)).or(is_newer(VERSION).then_some(Outdated::Behind))
    }
}

/// The numbers of `1.2.3` or `1.2.3-beta`.
fn release(version: &str) -> Option<Vec<u64>> {
    version.split(['-', '+']).next()?.split('.').map(|number| number.parse().ok()).collect()
}

/// The texts behind a mark's digests. They are kept apart, since every visit reads the mark and few need these.
pub struct Texts<'p>(pub File<'p>);

impl<'p> Texts<'p> {
    pub fn of(platform: &'p dyn Platform, log: &Log<'_>) -> Self {
        let name = log.0.name.rsplit('/').next().unwrap_or_default();
        Self(File::new(platform, Tier::Machine, format!("{TEXTS}/{name}")))
    }

    pub fn add(&self, text: &str) -> Result<()> {
        self.0.append(&format!("\n{}", jsonl::line(&text)), Durability::Process)
    }

    pub fn find(&self, digest: Digest) -> Result<Option<String>> {
        let stored = self.0.read()?;
        let mut texts = lines(&stored).filter_map(|line| serde_json::from_str::<String>(line).ok());
        Ok(texts.find(|text| Digest::of(text) == digest))
    }
}
