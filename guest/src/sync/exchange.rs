//! Merges the rows of a remote's files with those of the machine tier.

use std::cell::LazyCell;
use std::collections::HashSet;

use serde::de::{DeserializeOwned, IgnoredAny};

use crate::base::problem::{Problem, Result};
use crate::base::wit::sync::{FetchedFile, Merge, MergedFile};
use crate::rules::registry::RegistryRowHead;
use crate::store::jsonl::Line;
use crate::store::log_text::LogText;
use crate::store::platform::{Durability, Platform, Tier};
use crate::store::project::{Project, ProjectIdentity};
use crate::store::raw_row::RawRow;
use crate::store::row_scope::RowScope;
use crate::store::tiers::LogKind;
use crate::store::{jsonl, mixed_encoding, pretty_printed, tiers};
use crate::withdrawals::ledger::{LedgerRow, RowKey};

/// What an exchange needs to know of a row. The rows of the ledger and of the registry both provide it.
trait SyncedRow: DeserializeOwned {
    const LOG: LogKind;

    /// Identifies the row. All copies of a row have the same key.
    fn key(&self) -> RowKey;

    fn scope(&self) -> RowScope<'_>;
}

impl SyncedRow for LedgerRow {
    const LOG: LogKind = LogKind::Ledger;

    fn key(&self) -> RowKey {
        self.key()
    }

    fn scope(&self) -> RowScope<'_> {
        self.scope()
    }
}

impl SyncedRow for RegistryRowHead {
    const LOG: LogKind = LogKind::Registry;

    fn key(&self) -> RowKey {
        RowKey(xxhash_rust::xxh3::xxh3_64(self.obs_id.as_bytes()))
    }

    fn scope(&self) -> RowScope<'_> {
        self.scope()
    }
}

/// The names of the files to fetch from a remote.
pub fn file_names() -> Vec<String> {
    LogKind::ALL.map(|log| log.name(Tier::Repository).to_owned()).into()
}

/// Stores the rows of `fetched` that this machine lacks, and returns the files that the remote should get in return.
pub fn exchange(platform: &dyn Platform, project: &Project, mut fetched: Vec<FetchedFile>) -> Result<Merge> {
    let mut merge = Merge { changed: Vec::new(), received: 0, offered: 0, held: 0, problems: Vec::new() };
    let mut take = |log: LogKind| {
        let file = fetched.extract_if(.., |file| file.name == log.name(Tier::Repository)).next();
        file.map(|file| mixed_encoding::decode(file.contents)).unwrap_or_default()
    };
    exchange_log::<LedgerRow>(platform, project, &take(LogKind::Ledger), &mut merge)?;
    exchange_log::<RegistryRowHead>(platform, project, &take(LogKind::Registry), &mut merge)?;
    Ok(merge)
}

/// Exchanges the rows of one log, and adds the outcome to `merge`. `remote` is the text of the remote's file.
fn exchange_log<T: SyncedRow>(
    platform: &dyn Platform,
    project: &Project,
    remote: &str,
    merge: &mut Merge,
) -> Result<()> {
    let (name, machine) = (T::LOG.name(Tier::Repository), T::LOG.file(platform, Tier::Machine));
    let (identity, (local, _)) = (ProjectIdentity::of(project), pretty_printed::join_lines(machine.read_rows()?));
    let (ours, _) = jsonl::parse::<T>(&local, "");
    let RemoteFile { rows: theirs, repaired_text, damage } = RemoteFile::<T>::read(remote, name);

    // A row may already apply here through a copy that another repository stored. This repository still gets a copy of
    // its own, because only then may it publish a reinstatement of that row.
    let already_applied = keys(ours.iter().filter(|line| line.value.scope().applies_to(&identity)));
    let was_fetched =
        |scope: RowScope<'_>| scope.checkout.is_none() && RowScope { local: false, ..scope }.belongs_to(&identity);
    let is_stored_for_us = |scope: RowScope<'_>| scope.belongs_to(&identity) || was_fetched(scope);
    let mut already_stored = keys(ours.iter().filter(|line| is_stored_for_us(line.value.scope())));
    let arrivals: Vec<_> = theirs.iter().filter(|line| already_stored.insert(line.value.key())).collect();
    if !arrivals.is_empty() {
        let copy = |line: &&Line<'_, T>| jsonl::line(&tiers::fetched_copy(RawRow::parse(&line.json), project));
        machine.append_lines(&arrivals.iter().map(copy).collect::<String>(), Durability::Power)?;
    }

    let mut on_remote = keys(theirs.iter());
    let offers = lines_to_publish(platform, &identity, &ours, &mut on_remote);
    // Count the rows that were written in this repository, but that it may no longer publish.
    for Line { value: row, .. } in &ours {
        let was_written_here = row.scope().source().is_some_and(|source| source.has_dir_of(&identity));
        if was_written_here && on_remote.insert(row.key()) {
            merge.held += 1;
        }
    }
    if !(offers.is_empty() && damage.is_empty()) {
        merge.changed.push(MergedFile { name: name.to_owned(), text: repaired_text + &offers.concat() });
    }

    merge.received += arrivals.iter().filter(|line| !already_applied.contains(&line.value.key())).count() as u32;
    merge.offered += offers.len() as u32;
    let help = "the other rows were exchanged; a push leaves this line out, and the ref's history keeps it";
    merge.problems.extend(damage.into_iter().map(|problem| problem.help(help)));
    Ok(())
}

/// Returns a line for each of `rows` that `project` may publish and that the remote lacks. Their keys are added to
/// `on_remote`.
fn lines_to_publish<T: SyncedRow>(
    platform: &dyn Platform,
    project: &ProjectIdentity,
    rows: &[Line<'_, T>],
    on_remote: &mut HashSet<RowKey>,
) -> Vec<String> {
    // After a folder or a remote is renamed, the project that a row records may no longer match. If the row is in this
    // work tree, it is still ours to publish.
    let log = LazyCell::new(|| LogText::read(platform, T::LOG, Tier::Repository));
    let checked_out: LazyCell<HashSet<_>, _> =
        LazyCell::new(|| log.files().flat_map(|file| jsonl::numbered(&file.text)).map(|(_, line)| line).collect());
    let mut lines = Vec::new();
    for Line { json, value: row, .. } in rows {
        let scope = row.scope();
        if scope.source().is_none() || !scope.applies_to(project) || on_remote.contains(&row.key()) {
            continue;
        }
        let line = jsonl::line(&tiers::portable(RawRow::parse(json)));
        if scope.belongs_to(project) || checked_out.contains(line.trim_end()) {
            on_remote.insert(row.key());
            lines.push(line);
        }
    }
    lines
}

fn keys<'l, T: SyncedRow + 'l>(lines: impl Iterator<Item = &'l Line<'l, T>>) -> HashSet<RowKey> {
    lines.map(|line| line.value.key()).collect()
}

/// One file that was fetched from the remote, parsed.
struct RemoteFile<'t, T> {
    rows: Vec<Line<'t, T>>,
    /// The file's text without its damaged lines. A JSON object that we cannot read as a row is kept, since a later
    /// version of takeback may have written it.
    repaired_text: String,
    damage: Vec<Problem>,
}

impl<'t, T: SyncedRow> RemoteFile<'t, T> {
    fn read(text: &'t str, name: &str) -> Self {
        let mut fetched = Self { rows: Vec::new(), repaired_text: String::new(), damage: Vec::new() };
        for (number, line) in jsonl::numbered(text) {
            let (rows, damage) = jsonl::parse::<T>(line, name);
            if !damage.is_empty() && jsonl::object::<IgnoredAny>(line).is_ok() {
                fetched.repaired_text.extend([line, "\n"]);
                continue;
            }
            fetched.repaired_text.extend(rows.iter().flat_map(|row| [&row.json, "\n"]));
            fetched.rows.extend(rows);
            fetched.damage.extend(damage.into_iter().map(|problem| problem.at_line(number)));
        }
        fetched
    }
}
