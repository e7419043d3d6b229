//! Remembers which claim each number of `suggest` stood for, since a new commit or a mended copy changes the numbers.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use super::Since;
use crate::runtime::store::create_private_folder;
use crate::runtime::wit::suggestions::Suggestion;
use crate::runtime::workspace::Workspace;

const FOLDER: &str = "suggestions";

/// The latest listings of one checkout: the claims by their numbers, for each commit that `--since` named.
type Listings = BTreeMap<String, BTreeMap<u32, String>>;

/// A failure is ignored, because [`claims`] passes over a file that cannot be written.
pub fn save(workspace: &Workspace, since: Option<&Since>, suggestions: &[Suggestion]) {
    let mut listings = load(workspace).unwrap_or_default();
    listings.insert(key(since), suggestions.iter().map(|listed| (listed.number, listed.claim.clone())).collect());
    if let Ok(json) = serde_json::to_vec(&listings) {
        let _ = create_private_folder(&workspace.environment.private_path(FOLDER));
        let _ = fs::write(path(workspace), json);
    }
}

/// The claims that were last listed, or `None` if no listing is saved. The numbers of a listing with another `--since`,
/// or of a damaged one, stand for nothing.
pub fn claims(workspace: &Workspace, since: Option<&Since>) -> Option<BTreeMap<u32, String>> {
    Some(load(workspace)?.remove(&key(since)).unwrap_or_default())
}

fn load(workspace: &Workspace) -> Option<Listings> {
    // A file that cannot be written may be older than the listing that the user saw.
    let file = File::options().read(true).write(true).open(path(workspace)).ok()?;
    Some(serde_json::from_reader(std::io::BufReader::new(file)).unwrap_or_default())
}

fn key(since: Option<&Since>) -> String {
    since.map(|since| since.commit.clone()).unwrap_or_default()
}

fn path(workspace: &Workspace) -> PathBuf {
    let mut hasher = DefaultHasher::new();
    workspace.project.root.hash(&mut hasher);
    workspace.environment.private_path(FOLDER).join(format!("{:016x}.json", hasher.finish()))
}
