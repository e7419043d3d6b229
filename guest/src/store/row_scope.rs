//! Decides which projects a row applies to, and which repository may publish it.
//!
//! A row in the repository tier belongs to that repository. The machine tier mixes the rows of all projects, so each
//! row there records where it came from.

use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::base::problem::Problem;
use crate::store::platform::Tier;
use crate::store::project::ProjectIdentity;

/// Which projects a row in the machine tier applies to, according to its `project` key.
#[derive(Debug, Default)]
pub enum Audience {
    /// The key is absent or null, so the row applies to every project.
    #[default]
    Everyone,
    Project(ProjectIdentity),
    /// The key is there, but does not describe a project.
    Unreadable,
}

impl<'de> Deserialize<'de> for Audience {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(match serde_json::from_str(<&RawValue>::deserialize(deserializer)?.get()) {
            Ok(None) => Self::Everyone,
            Ok(Some(project)) if project != ProjectIdentity::default() => Self::Project(project),
            _ => Self::Unreadable,
        })
    }
}

/// The keys in which a row of the machine tier records whom it is for and where it was written.
#[derive(Clone, Copy)]
pub struct RowScope<'r> {
    pub audience: &'r Audience,
    /// For a row that applies to every project: the project that wrote it.
    pub origin: Option<&'r ProjectIdentity>,
    /// The work tree that the row was written in. None for a row that was fetched from a remote.
    pub checkout: Option<&'r str>,
    /// Whether the row must stay on this machine.
    pub local: bool,
}

impl<'r> RowScope<'r> {
    pub fn applies_to(self, project: &ProjectIdentity) -> bool {
        !matches!(self.audience, Audience::Project(own) if !own.is_same(project))
    }

    /// Whether the row is for a submodule of the repository that has this git directory.
    pub fn is_for_submodule_of(self, git_dir: &str) -> bool {
        matches!(self.audience, Audience::Project(own) if own.is_submodule_of(git_dir))
    }

    /// The repository that wrote or fetched the row. None if that is unknown, or if the row must stay on this machine.
    pub fn source(self) -> Option<&'r ProjectIdentity> {
        if self.local {
            return None;
        }
        match self.audience {
            Audience::Project(own) => Some(own),
            Audience::Everyone | Audience::Unreadable => self.origin,
        }
    }

    /// Whether the row may be written to `project`'s work tree and remotes.
    pub fn belongs_to(self, project: &ProjectIdentity) -> bool {
        self.source().is_some_and(|source| source.may_publish_through(project))
    }

    /// Returns a problem if the row's `project` key cannot be read. `consequence` tells the user what happens to the
    /// row.
    pub fn fault(self, consequence: &str) -> Option<Problem> {
        if !matches!(self.audience, Audience::Unreadable) {
            return None;
        }
        let problem = Problem::new("bad-project", format!("this row's `project` cannot be read, so {consequence}"));
        Some(problem.help("copy the key from another row of that project, or delete the line"))
    }
}

/// A summary of all the copies of one row, as one checkout sees them.
#[derive(Default)]
pub struct RowCopies {
    /// The tiers that hold a copy, with the repository tier first.
    pub tiers: Vec<Tier>,
    /// Whether a copy in the machine tier applies to every project.
    pub everywhere: bool,
    /// Whether any copy may leave this machine. False if all were written with `--local`.
    pub shared: bool,
    /// Whether the row belongs to this repository: it is in this work tree, or may be written there.
    pub ours: bool,
    /// Whether the row was first written in this very checkout.
    written_here: bool,
    /// If this checkout lacks the row: the roots of the repository's other checkouts that wrote it.
    written_in: Vec<String>,
}

impl RowCopies {
    /// Adds one copy to the summary. The copy must apply to `project`, which is checked out at `root`.
    pub fn add(&mut self, tier: Tier, scope: RowScope<'_>, project: &ProjectIdentity, root: &str) {
        if !self.tiers.contains(&tier) {
            self.tiers.push(tier);
        }
        if tier == Tier::Repository {
            (self.shared, self.ours) = (true, true);
            return;
        }
        let belongs = scope.belongs_to(project);
        self.everywhere |= !matches!(scope.audience, Audience::Project(_));
        self.shared |= !scope.local;
        self.ours |= belongs;
        self.written_here |= belongs && scope.checkout == Some(root);
        if belongs && !self.written_here && !self.is_in_repository() {
            self.written_in.extend(scope.checkout.map(str::to_owned));
        }
    }

    pub fn is_in_repository(&self) -> bool {
        self.tiers.contains(&Tier::Repository)
    }

    /// Whether the row was written to this checkout's repository tier, and is no longer there.
    pub fn is_missing(&self) -> bool {
        self.written_here && !self.is_in_repository()
    }

    /// The roots of the checkouts that wrote the row, if all are other checkouts of this repository and this
    /// one lacks the row.
    pub fn written_only_elsewhere(&self) -> Option<&[String]> {
        if self.written_here || self.written_in.is_empty() { None } else { Some(&self.written_in) }
    }
}
