//! Which checkouts are one project.

use serde::{Deserialize, Serialize};

pub use crate::base::wit::types::Project;

/// What a machine row records of its project. It holds no credentials.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ProjectIdentity {
    /// The git common directory; outside git, the project's folder.
    pub dir: String,
    pub remotes: Vec<String>,
}

impl ProjectIdentity {
    pub fn of(project: &Project) -> Self {
        Self {
            dir: path(project.git_dir.as_ref().unwrap_or(&project.root)),
            remotes: project.remotes.iter().map(|url| remote(url, &project.root)).collect(),
        }
    }

    /// Whether the two share a repository or a remote, or one is the other's remote.
    pub fn is_same(&self, other: &Self) -> bool {
        self.places().any(|ours| other.places().any(|theirs| ours == theirs))
    }

    /// Whether a row from here may be written to the work tree and the remotes of `other`: the same repository, unless
    /// it has lost every remote that it had, or a clone with just the same ones.
    ///
    /// This is narrower than [`Self::is_same`], which a private fork is to its upstream, and a repository to the next one
    /// at its path.
    pub fn may_publish_through(&self, other: &Self) -> bool {
        let has = |all: &[String], one: &str| all.iter().any(|own| without_git_suffix(own) == without_git_suffix(one));
        let within = |ours: &[String], theirs: &[String]| ours.iter().all(|ours| has(theirs, ours));
        let has_kept_one = self.remotes.is_empty() || self.remotes.iter().any(|ours| has(&other.remotes, ours));
        self.has_dir_of(other) && has_kept_one
            || within(self.homes(), other.homes()) && within(other.homes(), self.homes())
    }

    pub fn has_dir_of(&self, other: &Self) -> bool {
        without_git_suffix(&self.dir) == without_git_suffix(&other.dir)
    }

    /// Where a clone of it comes from.
    fn homes(&self) -> &[String] {
        if self.remotes.is_empty() { std::slice::from_ref(&self.dir) } else { &self.remotes }
    }

    fn places(&self) -> impl Iterator<Item = &str> {
        let places = std::iter::once(&self.dir).chain(&self.remotes);
        places.map(|place| without_git_suffix(place)).filter(|place| !place.is_empty())
    }
}

/// `project` with its remotes in the form that may be stored.
pub fn without_credentials(project: &Project) -> Project {
    Project { remotes: ProjectIdentity::of(project).remotes, ..project.clone() }
}

/// One spelling for every way to write a remote: `https://host/path` or an absolute path. Applying it twice changes
/// nothing.
pub fn remote(url: &str, root: &str) -> String {
    let (authority, location) = match (url.split_once("://"), url.split_once(':')) {
        (Some(("file", local)), _) => return path(local),
        (Some((_, rest)), _) => rest.split_once('/').unwrap_or((rest, "")),
        (None, Some((host, location))) if host.len() > 1 && !host.contains('/') => (host, location),
        _ if url.starts_with(['/', '\\']) || url.get(1..2) == Some(":") => return path(url),
        _ => return path(&format!("{root}/{url}")),
    };
    let host = authority.rsplit('@').next().unwrap_or_default();
    let host = [":22", ":80", ":443"].iter().find_map(|port| host.strip_suffix(port)).unwrap_or(host);
    let location = location.split(['?', '#']).next().unwrap_or_default().trim_matches('/');
    format!("https://{host}/{}", without_git_suffix(location)).to_lowercase()
}

/// `text` with `/` between its parts, and without `.` and `..`.
fn path(text: &str) -> String {
    let mut parts = Vec::new();
    for part in text.trim_start_matches(r"\\?\").split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    format!("/{}", parts.join("/"))
}

fn without_git_suffix(place: &str) -> &str {
    let is_remote = !place.starts_with('/');
    place.strip_suffix("/.git").or_else(|| place.strip_suffix(".git").filter(|_| is_remote)).unwrap_or(place)
}

/// A git checkout at `root`, for tests.
#[cfg(test)]
pub fn checkout(root: &str, remotes: &[&str]) -> Project {
    let remotes = remotes.iter().map(|&remote| remote.to_owned()).collect();
    Project { root: root.to_owned(), git_dir: Some(format!("{root}/.git")), remotes }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn same(a: &Project, b: &Project) -> bool {
        ProjectIdentity::of(a).is_same(&ProjectIdentity::of(b))
    }

    #[test]
    fn spellings_of_a_remote_are_one_project_and_keep_no_secret() {
        for url in [
            "https://dev:s3cret@Example.com/team/app.git/",
            "https://example.com/team/app?token=s3cret",
            "git@example.com:team/app.git",
            "ssh://git@example.com:22/team/app",
        ] {
            let stored = without_credentials(&checkout("/a", &[url]));
            assert_eq!(stored.remotes, ["https://example.com/team/app"], "{url}");
            assert_eq!(without_credentials(&stored), stored);
        }
    }

    #[test]
    fn a_clone_of_a_folder_is_that_project() {
        for url in ["/src/app", "file:///src/app/.git", "../../src/app/"] {
            assert!(same(&checkout("/src/app", &[]), &checkout("/tmp/clone", &[url])), "{url}");
        }
    }

    #[test]
    fn fewer_may_publish_a_row_than_hear_it() {
        let (private, public) = ("git@example.com:us/app", "git@example.com:them/app");
        for (from, through, expected) in [
            (checkout("/a", &[]), checkout("/a", &[public]), true),
            (checkout("/a", &[private]), checkout("/a", &[private, public]), true),
            (checkout("/a", &[private, public]), checkout("/b", &[public, private]), true),
            (checkout("/a", &[]), checkout("/b", &["/a"]), true),
            (checkout("/a", &[private, public]), checkout("/b", &[public]), false),
            (checkout("/a", &[private]), checkout("/b", &[private, public]), false),
            (checkout("/a", &[private]), checkout("/a", &[public]), false),
            (checkout("/a", &[private, public]), checkout("/a", &[public]), true),
        ] {
            assert!(same(&from, &through));
            assert_eq!(
                ProjectIdentity::of(&from).may_publish_through(&ProjectIdentity::of(&through)),
                expected,
                "{from:?} {through:?}"
            );
        }
    }

    #[test]
    fn a_shared_name_makes_no_project() {
        assert!(!same(&checkout("/a/app", &[]), &checkout("/b/app", &[])));
        assert!(!same(&checkout("/a/app", &["git@example.com:a/app"]), &checkout("/b", &["git@example.com:b/app"])));
        assert!(!same(&checkout("/a/app", &["../origin"]), &checkout("/b/app", &["../origin"])));
    }
}
