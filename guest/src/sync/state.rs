//! Remembers which remotes are synced automatically, and how the last sync ended.
//!
//! Both are stored for each remote, not for each checkout. All checkouts of a project then share them, and automatic
//! sync only ever sends rows to the remote that it was turned on for.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::base::problem::Result;
use crate::base::secrets;
use crate::base::time::Timestamp;
use crate::base::wit::sync::{Attempt, Link};
use crate::store::platform::{Durability, File, Platform, Tier};
use crate::store::project::{Project, ProjectIdentity};
use crate::store::{jsonl, project};

/// The stored record that automatic sync is on for one remote.
#[derive(Serialize, Deserialize)]
struct AutomaticSetting {
    remote: String,
    #[serde(rename = "ref")]
    reference: Option<String>,
    /// The git directories of the repositories in which it was turned on.
    repositories: Vec<String>,
}

impl AutomaticSetting {
    /// Whether the setting covers `project`: it was turned on there, or this is the project's only remote. A repository
    /// with more remotes must turn it on for itself, because it may be a private fork whose rows should not go
    /// upstream.
    fn holds_for(&self, project: &ProjectIdentity) -> bool {
        self.repositories.contains(&project.dir) || project.remotes.iter().all(|remote| *remote == self.remote)
    }
}

#[derive(Serialize, Deserialize)]
struct StoredAttempt {
    at: Timestamp,
    remote: String,
    error: Option<String>,
}

/// Returns the project's remote for which automatic sync is on, if there is one.
pub fn automatic(platform: &dyn Platform, project: &Project) -> Result<Option<Link>> {
    let identity = ProjectIdentity::of(project);
    for (remote, place) in project.remotes.iter().zip(&identity.remotes) {
        if let Some(setting) = setting(platform, place)?
            && setting.holds_for(&identity)
        {
            let pace = file(platform, "pace", place).name;
            return Ok(Some(Link { remote: remote.clone(), ref_: setting.reference, pace }));
        }
    }
    Ok(None)
}

/// Turns automatic sync on for `remote`, and off for the project's other remotes. With no `remote`, turns it off for
/// all.
pub fn set_automatic(
    platform: &dyn Platform,
    project: &Project,
    remote: Option<&str>,
    reference: Option<String>,
) -> Result<()> {
    let (identity, remote) = (ProjectIdentity::of(project), remote.map(|url| project::remote(url, &project.root)));
    for place in identity.remotes.iter().filter(|&place| Some(place) != remote.as_ref()) {
        if setting(platform, place)?.is_some_and(|setting| setting.holds_for(&identity)) {
            file(platform, "automatic", place).remove()?;
        }
    }
    let Some(remote) = remote else { return Ok(()) };
    let (earlier, mut repositories) =
        setting(platform, &remote)?.map(|old| (old.reference, old.repositories)).unwrap_or_default();
    repositories.retain(|dir| *dir != identity.dir);
    repositories.push(identity.dir);
    let file = file(platform, "automatic", &remote);
    file.replace(
        &jsonl::line(&AutomaticSetting { remote, reference: reference.or(earlier), repositories }),
        Durability::Process,
    )
}

fn setting(platform: &dyn Platform, place: &str) -> Result<Option<AutomaticSetting>> {
    read(&file(platform, "automatic", place))
}

pub fn record_attempt(platform: &dyn Platform, project: &Project, url: &str, error: Option<&str>) -> Result<()> {
    let (identity, remote) = (ProjectIdentity::of(project), project::remote(url, &project.root));
    let file = file(platform, "last", if identity.remotes.contains(&remote) { &remote } else { &identity.dir });
    let error = error.map(|error| secrets::mask(error).into_owned());
    file.replace(&jsonl::line(&StoredAttempt { at: platform.now(), remote, error }), Durability::Process)
}

pub fn last_attempt(platform: &dyn Platform, project: &Project) -> Result<Option<Attempt>> {
    let ProjectIdentity { dir, remotes } = ProjectIdentity::of(project);
    let mut attempts = Vec::new();
    for place in remotes.iter().chain([&dir]) {
        attempts.extend(read::<StoredAttempt>(&file(platform, "last", place))?);
    }
    let latest = attempts.into_iter().max_by_key(|attempt| attempt.at);
    Ok(latest.map(|StoredAttempt { at, remote, error }| Attempt { at, remote, error }))
}

/// The file that holds one `kind` of state for `place`, which is a normalized remote or a git directory.
fn file<'p>(platform: &'p dyn Platform, kind: &str, place: &str) -> File<'p> {
    let hash = xxhash_rust::xxh3::xxh3_64(place.as_bytes());
    File::new(platform, Tier::Machine, format!("takeback/sync/{kind}/{hash:016x}"))
}

/// Reads a state file. One that is missing or damaged counts as none.
fn read<T: DeserializeOwned>(file: &File<'_>) -> Result<Option<T>> {
    Ok(serde_json::from_str(&file.read()?).ok())
}
