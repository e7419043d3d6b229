//! Whom the copies of a row are for: who hears it, and through which repository it may be published.

use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::base::problem::Problem;
use crate::store::platform::Tier;
use crate::store::project::ProjectIdentity;

/// The key `project`, which means nothing outside the machine tier.
#[derive(Debug, Default)]
pub enum Audience {
    #[default]
    Everyone,
    Project(ProjectIdentity),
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

/// What a machine copy says of itself.
#[derive(Clone, Copy)]
pub struct RowScope<'r> {
    pub audience: &'r Audience,
    /// Where a row for everyone was written.
    pub origin: Option<&'r ProjectIdentity>,
    pub checkout: Option<&'r str>,
    pub local: bool,
}

impl<'r> RowScope<'r> {
    pub fn applies_to(self, project: &ProjectIdentity) -> bool {
        !matches!(self.audience, Audience::Project(own) if !own.is_same(project))
    }

    /// The repository that wrote or fetched the copy; none for one that must stay on the machine.
    pub fn source(self) -> Option<&'r ProjectIdentity> {
        let source = if let Audience::Project(own) = self.audience { Some(own) } else { self.origin };
        source.filter(|_| !self.local)
    }

    /// Whether the copy may enter `project`'s work tree and remotes.
    pub fn belongs_to(self, project: &ProjectIdentity) -> bool {
        self.source().is_some_and(|source| source.may_publish_through(project))
    }

    /// The problem of a copy whose project cannot be read, for which `consequence` holds.
    pub fn fault(self, consequence: &str) -> Option<Problem> {
        matches!(self.audience, Audience::Unreadable).then(|| {
            Problem::new("bad-project", format!("this row's `project` cannot be read, so {consequence}"))
                .help("copy the key from another row of that project, or delete the line")
        })
    }
}

/// What the copies of one row add up to, for one checkout.
#[derive(Default)]
pub struct RowCopies {
    /// The repository's first.
    pub tiers: Vec<Tier>,
    /// Whether a machine copy applies to every project.
    pub everywhere: bool,
    /// Whether any copy is not `--local`.
    pub shared: bool,
    /// Whether the row is in this work tree, or may enter it.
    pub ours: bool,
    written_here: bool,
}

impl RowCopies {
    /// Counts a copy that applies to `project`, which is checked out at `root`.
    pub fn add(&mut self, tier: Tier, stamp: RowScope<'_>, project: &ProjectIdentity, root: &str) {
        if !self.tiers.contains(&tier) {
            self.tiers.push(tier);
        }
        if tier == Tier::Repository {
            (self.shared, self.ours) = (true, true);
            return;
        }
        let belongs = stamp.belongs_to(project);
        self.everywhere |= !matches!(stamp.audience, Audience::Project(_));
        self.shared |= !stamp.local;
        self.ours |= belongs;
        self.written_here |= belongs && stamp.checkout == Some(root);
    }

    pub fn is_in_repository(&self) -> bool {
        self.tiers.contains(&Tier::Repository)
    }

    /// Whether the row was written to this checkout's repository tier, and is no longer there.
    pub fn is_missing(&self) -> bool {
        self.written_here && !self.is_in_repository()
    }
}
