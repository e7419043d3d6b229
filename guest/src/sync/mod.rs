//! Exchanging rows with a remote: set union, in both directions.

mod state;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use serde::Deserialize;
use serde::de::DeserializeOwned;
pub use state::{automatic, last_attempt, record_attempt, set_automatic};

use crate::jsonl::{self, Line};
use crate::ledger::{Key, Row};
use crate::platform::{Durability, Platform, Tier};
use crate::problem::Result;
use crate::project::{Identity, Project};
use crate::text;
use crate::tiers::{self, Book, Object};
use crate::wit::sync::{FetchedFile, Merge, MergedFile};

/// A kind of row that travels.
trait Shared: DeserializeOwned {
    const BOOK: Book;

    /// The same for every copy of the row.
    fn key(&self) -> Key;

    /// Whether this machine row is read in `project`.
    fn applies_to(&self, project: &Identity) -> bool;

    /// Whether this machine row may leave the machine for `project`'s remote.
    fn is_shared_with(&self, project: &Identity) -> bool;
}

impl Shared for Row {
    const BOOK: Book = Book::Withdrawals;

    fn key(&self) -> Key {
        self.key()
    }

    fn applies_to(&self, project: &Identity) -> bool {
        self.applies_to(project)
    }

    fn is_shared_with(&self, project: &Identity) -> bool {
        !self.local && self.project.as_ref().or(self.origin.as_ref()).is_some_and(|own| own.is_same(project))
    }
}

#[derive(Deserialize)]
struct Finding {
    obs_id: String,
    kind: Option<String>,
    project: Option<Identity>,
}

impl Shared for Finding {
    const BOOK: Book = Book::Findings;

    fn key(&self) -> Key {
        Key(xxhash_rust::xxh3::xxh3_64(self.obs_id.as_bytes()))
    }

    fn applies_to(&self, project: &Identity) -> bool {
        self.project.as_ref().is_some_and(|own| own.is_same(project))
    }

    /// A plain note has no kind.
    fn is_shared_with(&self, project: &Identity) -> bool {
        self.kind.is_some() && self.applies_to(project)
    }
}

pub fn file_names() -> Vec<String> {
    Book::ALL.map(|book| book.name(Tier::Repository).to_owned()).into()
}

pub fn exchange(platform: &dyn Platform, project: &Project, mut fetched: Vec<FetchedFile>) -> Result<Merge> {
    let mut merge = Merge { changed: Vec::new(), received: 0, offered: 0, problems: Vec::new() };
    let mut take = |book: Book| {
        let file = fetched.extract_if(.., |file| file.name == book.name(Tier::Repository)).next();
        file.map(|file| text::decode(file.contents)).unwrap_or_default()
    };
    unite::<Row>(platform, project, &take(Book::Withdrawals), &mut merge)?;
    unite::<Finding>(platform, project, &take(Book::Findings), &mut merge)?;
    Ok(merge)
}

fn unite<T: Shared>(platform: &dyn Platform, project: &Project, remote: &str, merge: &mut Merge) -> Result<()> {
    let (name, machine) = (T::BOOK.name(Tier::Repository), T::BOOK.file(platform, Tier::Machine));
    let (identity, local) = (Identity::of(project), machine.read()?);
    let (ours, _) = jsonl::parse::<T>(&local, "");
    let (theirs, damage) = jsonl::parse::<T>(remote, name);

    let mut here: HashSet<_> = keys(ours.iter().filter(|line| line.value.applies_to(&identity)));
    let arrivals = theirs.iter().filter(|line| here.insert(line.value.key())).filter_map(object);
    let arrivals: Vec<_> = arrivals.map(|row| jsonl::line(&tiers::fetched_copy(&row, project))).collect();
    if !arrivals.is_empty() {
        machine.append_lines(&arrivals.concat(), Durability::Power)?;
    }

    let mut there = keys(theirs.iter());
    let offers = ours.iter().filter(|line| line.value.is_shared_with(&identity) && there.insert(line.value.key()));
    let offers: Vec<_> = offers.filter_map(object).map(|row| jsonl::line(&tiers::portable(&row))).collect();
    if !(offers.is_empty() && damage.is_empty()) {
        let kept = theirs.iter().flat_map(|line| [&line.json, "\n"]);
        let text = kept.chain(offers.iter().map(String::as_str)).collect();
        merge.changed.push(MergedFile { name: name.to_owned(), text });
    }

    merge.received += arrivals.len() as u32;
    merge.offered += offers.len() as u32;
    let help = "the other rows were exchanged; a push leaves this line out, and the ref's history keeps it";
    merge.problems.extend(damage.into_iter().map(|problem| problem.help(help)));
    Ok(())
}

fn keys<'l, T: Shared + 'l>(lines: impl Iterator<Item = &'l Line<'l, T>>) -> HashSet<Key> {
    lines.map(|line| line.value.key()).collect()
}

fn object<T>(line: &Line<'_, T>) -> Option<Object> {
    jsonl::object(&line.json).ok().map(|(_, row)| row)
}
