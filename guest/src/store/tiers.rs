//! Writing one row to both tiers, and the outbox for a writer that a sandbox keeps from the machine tier.

use serde::{Deserialize, Serialize};

use crate::base::problem::{Error, Problem, Result};
use crate::store::jsonl;
use crate::store::platform::{Durability, File, Platform, Tier};
use crate::store::project::{Project, ProjectIdentity};
use crate::store::raw_row::RawRow;

/// Holds one file for each waiting row, and ignores itself.
const OUTBOX: &str = "outbox";

/// A kind of row that is kept in both tiers.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum LogKind {
    #[serde(rename = "withdrawals")]
    Ledger,
    #[serde(rename = "findings")]
    Registry,
}

/// Where a row goes, and whom its machine copy is for.
#[derive(Clone, Copy, Debug)]
pub struct Route {
    pub repository: bool,
    pub machine: bool,
    /// The machine copy names no `project`, and so applies to all. It names its `origin` instead.
    pub everywhere: bool,
}

impl Route {
    pub const BOTH: Self = Self { repository: true, machine: true, everywhere: false };
    pub const MACHINE: Self = Self { repository: false, ..Self::BOTH };
    pub const REPOSITORY: Self = Self { machine: false, ..Self::BOTH };
}

#[derive(Debug, Default)]
pub struct Written {
    pub tiers: Vec<Tier>,
    /// Whether the machine copy waits in the outbox.
    pub queued: bool,
    /// One for each tier that could not be written.
    pub warnings: Vec<Problem>,
}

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

    /// Appends `row`. Its machine copy gains `project` (an [`ProjectIdentity`]) and `checkout`; the repository's has neither.
    ///
    /// Fails only when no tier took the row.
    pub fn write(
        self,
        platform: &dyn Platform,
        project: &Project,
        row: &impl Serialize,
        route: Route,
    ) -> Result<Written> {
        self.complete(platform, project, RawRow::of(row), route, &[])
    }

    /// The same for a row that the tiers in `held` have already.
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
            // Queued before the ledger changes, since that change is what wakes the hook that carries it.
            queued = result.is_err() && route.repository && self.queue(platform, &row).is_ok();
            record(Tier::Machine, result);
        }
        if route.repository && !held.contains(&Tier::Repository) {
            let result = declare_union(platform).and_then(|()| self.append(platform, Tier::Repository, &row));
            record(Tier::Repository, result);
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

/// Moves the waiting rows to the machine tier. Two callers may both copy one, which readers de-duplicate.
///
/// Whoever could write the outbox could write this project and nothing else, so each row is for this project only.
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

/// `row` without the keys that speak of one machine.
pub(crate) fn portable(row: RawRow) -> RawRow {
    row.without(&["project", "origin", "checkout"])
}

/// The machine copy of a row from a remote. It was written in no checkout here, and is no secret of this machine.
pub(crate) fn fetched_copy(row: RawRow, project: &Project) -> RawRow {
    machine_copy(portable(row), project, false).without(&["checkout", "local"])
}

fn machine_copy(row: RawRow, project: &Project, everywhere: bool) -> RawRow {
    row.with(if everywhere { "origin" } else { "project" }, &ProjectIdentity::of(project))
        .with("checkout", &project.root)
}

/// Every log is declared at once, so that two branches which each add the file add the same one.
fn declare_union(platform: &dyn Platform) -> Result<()> {
    let attributes = File::new(platform, Tier::Repository, ".gitattributes");
    let rules = LogKind::ALL.map(|log| format!("{} merge=union\n", log.name(Tier::Repository)));
    if attributes.create(&rules.concat())? {
        return Ok(());
    }
    let present = attributes.read()?;
    let is_absent = |rule: &String| !present.lines().any(|line| line.trim() == rule.trim());
    let absent: String = rules.into_iter().filter(is_absent).collect();
    if absent.is_empty() { Ok(()) } else { attributes.append_lines(&absent, Durability::Process) }
}
