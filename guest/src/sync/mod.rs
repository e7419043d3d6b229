//! Exchanging rows with a remote: set union, in both directions.

mod state;
#[cfg(test)]
mod tests;

use std::cell::LazyCell;
use std::collections::HashSet;

use serde::de::{DeserializeOwned, IgnoredAny};
pub use state::{automatic, last_attempt, record_attempt, set_automatic};

use crate::base::problem::{Problem, Result};
use crate::base::wit::sync::{FetchedFile, Merge, MergedFile};
use crate::rules::registry::Head;
use crate::store::jsonl::Line;
use crate::store::platform::{Durability, Platform, Tier};
use crate::store::project::{Project, ProjectIdentity};
use crate::store::raw_row::RawRow;
use crate::store::row_scope::RowScope;
use crate::store::tiers::LogKind;
use crate::store::{jsonl, mixed_encoding, tiers};
use crate::withdrawals::ledger::{LedgerRow, RowKey};

/// A kind of row that travels.
trait Shared: DeserializeOwned {
    const LOG: LogKind;

    /// The same for every copy of the row.
    fn key(&self) -> RowKey;

    fn scope(&self) -> RowScope<'_>;
}

impl Shared for LedgerRow {
    const LOG: LogKind = LogKind::Ledger;

    fn key(&self) -> RowKey {
        self.key()
    }

    fn scope(&self) -> RowScope<'_> {
        self.scope()
    }
}

impl Shared for Head {
    const LOG: LogKind = LogKind::Registry;

    fn key(&self) -> RowKey {
        RowKey(xxhash_rust::xxh3::xxh3_64(self.obs_id.as_bytes()))
    }

    fn scope(&self) -> RowScope<'_> {
        self.scope()
    }
}

pub fn file_names() -> Vec<String> {
    LogKind::ALL.map(|log| log.name(Tier::Repository).to_owned()).into()
}

pub fn exchange(platform: &dyn Platform, project: &Project, mut fetched: Vec<FetchedFile>) -> Result<Merge> {
    let mut merge = Merge { changed: Vec::new(), received: 0, offered: 0, held: 0, problems: Vec::new() };
    let mut take = |log: LogKind| {
        let file = fetched.extract_if(.., |file| file.name == log.name(Tier::Repository)).next();
        file.map(|file| mixed_encoding::decode(file.contents)).unwrap_or_default()
    };
    unite::<LedgerRow>(platform, project, &take(LogKind::Ledger), &mut merge)?;
    unite::<Head>(platform, project, &take(LogKind::Registry), &mut merge)?;
    Ok(merge)
}

fn unite<T: Shared>(platform: &dyn Platform, project: &Project, remote: &str, merge: &mut Merge) -> Result<()> {
    let (name, machine) = (T::LOG.name(Tier::Repository), T::LOG.file(platform, Tier::Machine));
    let (identity, local) = (ProjectIdentity::of(project), machine.read_rows()?);
    let (ours, _) = jsonl::parse::<T>(&local, "");
    let Fetched { rows: theirs, kept, damage } = Fetched::<T>::read(remote, name);

    // A row that was only heard from another repository gets a copy for this one, which may then reinstate it for all.
    let heard = keys(ours.iter().filter(|line| line.value.scope().applies_to(&identity)));
    let was_fetched =
        |stamp: RowScope<'_>| stamp.checkout.is_none() && RowScope { local: false, ..stamp }.belongs_to(&identity);
    let is_settled = |stamp: RowScope<'_>| stamp.belongs_to(&identity) || was_fetched(stamp);
    let mut settled = keys(ours.iter().filter(|line| is_settled(line.value.scope())));
    let arrivals: Vec<_> = theirs.iter().filter(|line| settled.insert(line.value.key())).collect();
    if !arrivals.is_empty() {
        let copy = |line: &&Line<'_, T>| jsonl::line(&tiers::fetched_copy(RawRow::parse(&line.json), project));
        machine.append_lines(&arrivals.iter().map(copy).collect::<String>(), Durability::Power)?;
    }

    let mut there = keys(theirs.iter());
    let offers = offers(platform, &identity, &ours, &mut there);
    let was_written_here = |row: &T| row.scope().source().is_some_and(|source| source.has_dir_of(&identity));
    merge.held +=
        ours.iter().filter(|line| was_written_here(&line.value) && there.insert(line.value.key())).count() as u32;
    if !(offers.is_empty() && damage.is_empty()) {
        merge.changed.push(MergedFile { name: name.to_owned(), text: kept + &offers.concat() });
    }

    merge.received += arrivals.iter().filter(|line| !heard.contains(&line.value.key())).count() as u32;
    merge.offered += offers.len() as u32;
    let help = "the other rows were exchanged; a push leaves this line out, and the ref's history keeps it";
    merge.problems.extend(damage.into_iter().map(|problem| problem.help(help)));
    Ok(())
}

/// The lines of the machine's `rows` that `project` may publish and that are not `there`, to which they are added.
fn offers<T: Shared>(
    platform: &dyn Platform,
    project: &ProjectIdentity,
    rows: &[Line<'_, T>],
    there: &mut HashSet<RowKey>,
) -> Vec<String> {
    // Once a folder or a remote has been renamed, only the work tree can show that this is still the row's repository.
    let text = LazyCell::new(|| T::LOG.file(platform, Tier::Repository).read_rows().unwrap_or_default());
    let checked_out = LazyCell::new(|| jsonl::numbered(&text).map(|(_, line)| line).collect::<HashSet<_>>());
    let offer = |Line { json, value: row, .. }: &Line<'_, T>| {
        let stamp = Some(row.scope()).filter(|stamp| stamp.source().is_some() && stamp.applies_to(project))?;
        let line = (!there.contains(&row.key())).then(|| jsonl::line(&tiers::portable(RawRow::parse(json))))?;
        let may_leave = stamp.belongs_to(project) || checked_out.contains(line.trim_end());
        (may_leave && there.insert(row.key())).then_some(line)
    };
    rows.iter().filter_map(offer).collect()
}

fn keys<'l, T: Shared + 'l>(lines: impl Iterator<Item = &'l Line<'l, T>>) -> HashSet<RowKey> {
    lines.map(|line| line.value.key()).collect()
}

/// A file of the remote's.
struct Fetched<'t, T> {
    rows: Vec<Line<'t, T>>,
    /// Its text without the damage. An object that is no row here may be one to a later version, and stays.
    kept: String,
    damage: Vec<Problem>,
}

impl<'t, T: Shared> Fetched<'t, T> {
    fn read(text: &'t str, name: &str) -> Self {
        let mut fetched = Self { rows: Vec::new(), kept: String::new(), damage: Vec::new() };
        for (number, line) in jsonl::numbered(text) {
            let (rows, damage) = jsonl::parse::<T>(line, name);
            if !damage.is_empty() && jsonl::object::<IgnoredAny>(line).is_ok() {
                fetched.kept.extend([line, "\n"]);
                continue;
            }
            fetched.kept.extend(rows.iter().flat_map(|row| [&row.json, "\n"]));
            fetched.rows.extend(rows);
            fetched.damage.extend(damage.into_iter().map(|problem| problem.at_line(number)));
        }
        fetched
    }
}
