//! What the machine remembers of syncing: where it is automatic, and how it last went.
//!
//! Both are kept by remote, so that all checkouts of a project share them, and so that automatic mode sends rows only
//! to the very remote that it was turned on for.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::platform::{File, Platform, Tier};
use crate::problem::Result;
use crate::project::{self, Identity, Project};
use crate::time::Timestamp;
use crate::wit::sync::{Attempt, Link};
use crate::{jsonl, secrets};

#[derive(Serialize, Deserialize)]
struct Setting {
    remote: String,
    #[serde(rename = "ref")]
    reference: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct StoredAttempt {
    at: Timestamp,
    remote: String,
    error: Option<String>,
}

pub fn automatic(platform: &dyn Platform, project: &Project) -> Result<Option<Link>> {
    for (remote, place) in project.remotes.iter().zip(Identity::of(project).remotes) {
        if let Some(Setting { reference, .. }) = read(&file(platform, "automatic", &place))? {
            return Ok(Some(Link {
                remote: remote.clone(),
                ref_: reference,
                pace: file(platform, "pace", &place).name,
            }));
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
    Identity::of(project).remotes.iter().try_for_each(|place| file(platform, "automatic", place).remove())?;
    let Some(remote) = remote.map(|url| project::remote(url, &project.root)) else { return Ok(()) };
    file(platform, "automatic", &remote).replace(&jsonl::line(&Setting { remote, reference }))
}

pub fn record_attempt(platform: &dyn Platform, project: &Project, url: &str, error: Option<&str>) -> Result<()> {
    let (identity, remote) = (Identity::of(project), project::remote(url, &project.root));
    let file = file(platform, "last", if identity.remotes.contains(&remote) { &remote } else { &identity.dir });
    let error = error.map(|error| secrets::mask(error).into_owned());
    file.replace(&jsonl::line(&StoredAttempt { at: platform.now(), remote, error }))
}

pub fn last_attempt(platform: &dyn Platform, project: &Project) -> Result<Option<Attempt>> {
    let Identity { dir, remotes } = Identity::of(project);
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
