//! What the machine remembers of syncing: where it is automatic, and how it last went.
//!
//! Both are kept by remote, so that the checkouts of a project share them, and so that automatic mode sends rows only
//! to the very remote that it was turned on for.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::base::problem::Result;
use crate::base::secrets;
use crate::base::time::Timestamp;
use crate::base::wit::sync::{Attempt, Link};
use crate::store::platform::{Durability, File, Platform, Tier};
use crate::store::project::{Project, ProjectIdentity};
use crate::store::{jsonl, project};

#[derive(Serialize, Deserialize)]
struct Setting {
    remote: String,
    #[serde(rename = "ref")]
    reference: Option<String>,
    /// The git directories in which it was turned on.
    repositories: Vec<String>,
}

impl Setting {
    /// A repository with other remotes has to ask for itself, since this one may be the upstream of a private fork.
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

pub fn automatic(platform: &dyn Platform, project: &Project) -> Result<Option<Link>> {
    let identity = ProjectIdentity::of(project);
    for (remote, place) in project.remotes.iter().zip(&identity.remotes) {
        if let Some(setting) = setting(platform, place)?.filter(|setting| setting.holds_for(&identity)) {
            let pace = file(platform, "pace", place).name;
            return Ok(Some(Link { remote: remote.clone(), ref_: setting.reference, pace }));
        }
    }
    Ok(None)
}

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
    file.replace(&jsonl::line(&Setting { remote, reference: reference.or(earlier), repositories }), Durability::Process)
}

fn setting(platform: &dyn Platform, place: &str) -> Result<Option<Setting>> {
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
    let attempts = remotes.iter().chain([&dir]).map(|place| read::<StoredAttempt>(&file(platform, "last", place)));
    let latest = attempts.collect::<Result<Vec<_>>>()?.into_iter().flatten().max_by_key(|attempt| attempt.at);
    Ok(latest.map(|StoredAttempt { at, remote, error }| Attempt { at, remote, error }))
}

fn file<'p>(platform: &'p dyn Platform, kind: &str, place: &str) -> File<'p> {
    let hash = xxhash_rust::xxh3::xxh3_64(place.as_bytes());
    File::new(platform, Tier::Machine, format!("takeback/sync/{kind}/{hash:016x}"))
}

fn read<T: DeserializeOwned>(file: &File<'_>) -> Result<Option<T>> {
    Ok(serde_json::from_str(&file.read()?).ok())
}
