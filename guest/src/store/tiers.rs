//! Writes a row to both tiers.
//!
//! A sandbox may let an agent write inside its project only. The row's copy for the machine tier then waits in an
//! *outbox* in the repository tier, until a hook, which runs outside the sandbox, moves it.

use serde::{Deserialize, Serialize};

use crate::base::problem::{Error, Problem, Result};
use crate::store::jsonl;
use crate::store::layout::{Layout, RowFolder};
use crate::store::platform::{Durability, File, Platform, Tier};
use crate::store::project::{Project, ProjectIdentity};
use crate::store::raw_row::RawRow;

/// The outbox's folder in the repository tier. It holds one file for each waiting row, and a `.gitignore` that ignores
/// them all.
pub(super) const OUTBOX: &str = "outbox";

/// One of the two logs of rows that have a file in each tier.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum LogKind {
    #[serde(rename = "withdrawals")]
    Ledger,
    #[serde(rename = "findings")]
    Registry,
}

/// Which tiers a row is written to, and which projects its copy in the machine tier applies to.
#[derive(Clone, Copy, Debug)]
pub struct Route {
    pub repository: bool,
    pub machine: bool,
    /// Whether the machine tier's copy applies to every project. It then records the writing project under the key
    /// `origin`, and has no `project` key.
    pub everywhere: bool,
}

impl Route {
    pub const BOTH: Self = Self { repository: true, machine: true, everywhere: false };
    pub const MACHINE: Self = Self { repository: false, ..Self::BOTH };
    pub const REPOSITORY: Self = Self { machine: false, ..Self::BOTH };
}

/// The result of writing a row.
#[derive(Debug, Default)]
pub struct Written {
    /// The tiers that now hold the row.
    pub tiers: Vec<Tier>,
    /// Whether the copy for the machine tier is waiting in the outbox.
    pub queued: bool,
    /// A problem for each tier that could not be written.
    pub warnings: Vec<Problem>,
}

/// The content of one file in the outbox.
#[derive(Serialize, Deserialize)]
struct OutboxRow {
    #[serde(rename = "book")]
    log: LogKind,
    row: RawRow,
}

impl LogKind {
    pub const ALL: [Self; 2] = [Self::Ledger, Self::Registry];

    pub fn file(self, platform: &dyn Platform, tier: Tier) -> File<'_> {
        File::new(platform, tier, self.name(tier))
    }

    pub fn name(self, tier: Tier) -> &'static str {
        match (self, tier) {
            (Self::Ledger, Tier::Repository) => "WITHDRAWN.jsonl",
            (Self::Ledger, Tier::Machine) => "withdrawn-rulings.jsonl",
            (Self::Registry, Tier::Repository) => "FINDINGS.jsonl",
            (Self::Registry, Tier::Machine) => "takeback/findings.jsonl",
        }
    }

    /// The folder of the repository tier for the rows that have a file of their own.
    pub(super) fn row_folder(self) -> &'static str {
        match self {
            Self::Ledger => "withdrawn",
            Self::Registry => "findings",
        }
    }

    /// Appends `row` to the tiers in `route`. The machine tier's copy also records the project and the checkout.
    ///
    /// Fails only if no tier could be written.
    pub fn write(
        self,
        platform: &dyn Platform,
        project: &Project,
        row: &impl Serialize,
        route: Route,
    ) -> Result<Written> {
        self.complete(platform, project, RawRow::of(row), route, &[])
    }

    /// Like [`Self::write`], but skips the tiers in `held`, which have the row already.
    pub(crate) fn complete(
        self,
        platform: &dyn Platform,
        project: &Project,
        row: RawRow,
        route: Route,
        held: &[Tier],
    ) -> Result<Written> {
        let row = portable(row);
        let mut written = Written { tiers: held.to_vec(), ..Written::default() };
        let mut record = |tier, result: Result<()>| match result {
            Ok(()) => written.tiers.push(tier),
            Err(error) => written.warnings.push(error.into_problem()),
        };
        let mut queued = false;
        if route.machine && !held.contains(&Tier::Machine) {
            let copy = machine_copy(row.clone(), project, route.everywhere);
            let result = self.append(platform, Tier::Machine, &copy);
            // Fill the outbox before appending to the repository tier. A hook looks in the outbox when it sees that
            // file change, so in the other order it could look too early and miss the row.
            queued = result.is_err() && route.repository && self.queue(platform, &row).is_ok();
            record(Tier::Machine, result);
        }
        if route.repository && !held.contains(&Tier::Repository) {
            record(Tier::Repository, self.add_to_repository(platform, &row));
        }
        written.tiers.sort();
        match written.warnings.first() {
            Some(cause) if written.tiers.is_empty() => {
                let kept = if queued { "the row is only in the outbox" } else { "nothing was written" };
                let help = format!("{kept}; make the file writable and try again");
                Err(Error::StoreFailed(cause.clone().help(help)))
            }
            _ => Ok(Written { queued, ..written }),
        }
    }

    fn add_to_repository(self, platform: &dyn Platform, row: &RawRow) -> Result<()> {
        match Layout::of(platform)? {
            Layout::Lines => declare_union_merge(platform).and_then(|()| self.append(platform, Tier::Repository, row)),
            Layout::Files => RowFolder::new(platform, self.row_folder()).add(&jsonl::line(row)),
        }
    }

    fn append(self, platform: &dyn Platform, tier: Tier, row: &RawRow) -> Result<()> {
        self.file(platform, tier).append_lines(&jsonl::line(row), Durability::Power)
    }

    fn queue(self, platform: &dyn Platform, row: &RawRow) -> Result<()> {
        let file = |name: &str| File::new(platform, Tier::Repository, format!("{OUTBOX}/{name}"));
        file(".gitignore").create("*\n")?;
        let name = format!("{}-{:016x}.json", platform.now(), platform.random());
        file(&name).replace(&jsonl::line(&OutboxRow { log: self, row: row.clone() }), Durability::Power)
    }
}

/// Moves the rows in the outbox to the machine tier, and returns how many it moved. Two hooks may both copy a row
/// before either deletes it. That is harmless, since readers merge copies.
///
/// Each row is stored as applying to this project only, whatever it says. Otherwise an agent that is sandboxed in one
/// project could use the outbox to reach all the others.
pub fn carry_outbox(platform: &dyn Platform, project: &Project) -> Result<u32> {
    let mut carried = 0;
    for (file, _) in File::new(platform, Tier::Repository, OUTBOX).children()? {
        if file.name.ends_with(".json")
            && let Ok((_, OutboxRow { log, row })) = jsonl::object(&file.read()?)
        {
            log.append(platform, Tier::Machine, &machine_copy(portable(row), project, false))?;
            file.remove()?;
            carried += 1;
        }
    }
    Ok(carried)
}

/// Removes the keys that only make sense on the machine that wrote the row.
pub(crate) fn portable(row: RawRow) -> RawRow {
    row.without(&["project", "origin", "checkout"])
}

/// Makes the machine tier's copy of a row that was fetched from a remote. It has no `checkout`, as it was not written
/// here, and no `local`, as it is already published.
pub(crate) fn fetched_copy(row: RawRow, project: &Project) -> RawRow {
    machine_copy(portable(row), project, false).without(&["checkout", "local"])
}

fn machine_copy(row: RawRow, project: &Project, everywhere: bool) -> RawRow {
    row.with(if everywhere { "origin" } else { "project" }, &ProjectIdentity::of(project))
        .with("checkout", &project.root)
}

/// Tells git to merge both logs by keeping the lines of both sides.
pub(super) fn declare_union_merge(platform: &dyn Platform) -> Result<()> {
    declare_union_merge_of(platform, &LogKind::ALL.map(|log| log.name(Tier::Repository)))
}

/// Tells git to merge the files with these names by keeping the lines of both sides. A new `.gitattributes` declares
/// both logs, as in every version, so two branches that each create it create the same file and do not conflict.
pub(crate) fn declare_union_merge_of(platform: &dyn Platform, names: &[&str]) -> Result<()> {
    let attributes = File::new(platform, Tier::Repository, ".gitattributes");
    let rule = |name: &str| format!("{name} merge=union\n");
    attributes.create(&LogKind::ALL.map(|log| rule(log.name(Tier::Repository))).concat())?;
    let present = attributes.read()?;
    let is_absent = |rule: &String| !present.lines().any(|line| line.trim() == rule.trim());
    let absent: String = names.iter().map(|name| rule(name)).filter(is_absent).collect();
    if absent.is_empty() { Ok(()) } else { attributes.append_lines(&absent, Durability::Process) }
}
