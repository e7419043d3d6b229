//! Decides whether two checkouts are the same project.

use serde::{Deserialize, Serialize};

use super::remote_spelling::is_same_repository;
pub use crate::base::wit::types::Project;

/// Identifies a project by its git directory and its remotes. Rows in the machine tier store it, so it holds no
/// credentials.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ProjectIdentity {
    /// The git directory that all worktrees of the repository share. Outside git, the project's folder.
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

    /// Whether the two are one project: they share a git directory or a remote, or one is a remote of the other.
    pub fn is_same(&self, other: &Self) -> bool {
        self.places().any(|ours| other.places().any(|theirs| ours == theirs || is_same_repository(ours, theirs)))
    }

    /// Whether a row that this repository wrote may be written to the work tree and the remotes of `other`. That is
    /// allowed in two cases:
    ///
    /// - `other` has the same git directory and, if this repository had remotes, still has one of them.
    /// - `other` is a clone with exactly the same remotes. A repository without remotes counts as its own remote.
    ///
    /// This is stricter than [`Self::is_same`]. A private fork and its public upstream are one project, but the fork's
    /// rows must not be published upstream.
    pub fn may_publish_through(&self, other: &Self) -> bool {
        let has = |all: &[String], one: &str| all.iter().any(|own| without_git_suffix(own) == without_git_suffix(one));
        let within = |ours: &[String], theirs: &[String]| ours.iter().all(|ours| has(theirs, ours));
        let has_kept_a_remote = self.remotes.is_empty() || self.remotes.iter().any(|ours| has(&other.remotes, ours));
        let (ours, theirs) = (self.clone_sources(), other.clone_sources());
        let is_exact_clone = within(ours, theirs) && within(theirs, ours);
        (self.has_dir_of(other) && has_kept_a_remote) || is_exact_clone
    }

    /// Whether this is a submodule, at any depth, of the repository whose [`Self::dir`] is `git_dir`. Git keeps a
    /// submodule's git directory in `modules/NAME` there, or in `worktrees/NAME/modules/NAME` for a linked worktree.
    pub fn is_submodule_of(&self, git_dir: &str) -> bool {
        let Some(below) = self.dir.strip_prefix(git_dir) else { return false };
        matches!(
            below.split('/').collect::<Vec<_>>()[..],
            ["", "modules", _, ..] | ["", "worktrees", _, "modules", _, ..]
        )
    }

    pub fn has_dir_of(&self, other: &Self) -> bool {
        without_git_suffix(&self.dir) == without_git_suffix(&other.dir)
    }

    /// The addresses that a clone of this repository would have as remotes: its remotes, or its own folder if it has
    /// none.
    fn clone_sources(&self) -> &[String] {
        if self.remotes.is_empty() { std::slice::from_ref(&self.dir) } else { &self.remotes }
    }

    /// The git directory and the remotes, in a form that can be compared.
    fn places(&self) -> impl Iterator<Item = &str> {
        let places = std::iter::once(&self.dir).chain(&self.remotes);
        places.map(|place| without_git_suffix(place)).filter(|place| !place.is_empty())
    }
}

/// Returns `project` with its remotes normalized, which removes any credentials from them.
pub fn without_credentials(project: &Project) -> Project {
    Project { remotes: ProjectIdentity::of(project).remotes, ..project.clone() }
}

/// Normalizes a remote's address to `https://host/path` or an absolute path, without credentials. A relative path is
/// resolved against `root`. Normalizing the result again changes nothing.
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

/// Normalizes a local path: `/` between its parts, and no `.` or `..`.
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
    if let Some(work_tree) = place.strip_suffix("/.git") {
        return work_tree;
    }
    // A host serves `app` and `app.git` as one repository. On disk they are two folders.
    let is_local = place.starts_with('/');
    if is_local { place } else { place.strip_suffix(".git").unwrap_or(place) }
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
