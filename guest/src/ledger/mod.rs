//! The ledger: the union of both tiers, as one project sees it.

mod row;
mod snapshot;
#[cfg(test)]
pub mod tests;
mod write;

use std::collections::HashMap;
use std::collections::hash_map::Entry as Slot;

pub use row::{Key, Row, shown_id};
pub use snapshot::{Bookmark, Snapshot};
pub use write::{reinstate, restore, withdraw};

use crate::jsonl::Line;
use crate::platform::{Platform, Tier};
use crate::problem::Problem;
use crate::project::{Identity, Project};
use crate::wit::ledger::{Listing, Standing, Withdrawal};

#[derive(Default)]
pub struct Ledger {
    /// Oldest first; rows without a date come before all others.
    pub entries: Vec<Entry>,
    pub problems: Vec<Problem>,
}

/// A row, once for all its copies.
pub struct Entry {
    pub row: Row,
    pub key: Key,
    /// The first copy, as it is stored.
    pub json: String,
    pub tiers: Vec<Tier>,
    pub standing: Standing,
}

impl Ledger {
    pub fn load(platform: &dyn Platform, project: &Project) -> Self {
        Snapshot::take(platform).ledger(project)
    }

    pub fn in_force(&self) -> impl DoubleEndedIterator<Item = &Entry> {
        self.entries.iter().filter(|entry| entry.standing == Standing::InForce)
    }
}

impl Entry {
    /// Whether the row was written to this checkout's repository tier, and is no longer there.
    fn is_missing_from(&self, project: &Project) -> bool {
        self.tiers == [Tier::Machine] && !self.row.local && self.row.checkout.as_ref() == Some(&project.root)
    }
}

pub fn list(platform: &dyn Platform, project: &Project, all: bool) -> Listing {
    let Ledger { entries, problems } = Ledger::load(platform, project);
    let listed = entries.into_iter().rev().filter(|entry| all || entry.standing == Standing::InForce);
    let withdrawals = listed.map(|entry| Withdrawal {
        missing_from_repository: entry.is_missing_from(project),
        id: entry.row.id,
        claim: entry.row.claim,
        because: entry.row.because,
        instead: entry.row.instead,
        withdrawn_at: entry.row.withdrawn_at,
        standing: entry.standing,
        tiers: entry.tiers,
        json: entry.json,
    });
    Listing { withdrawals: withdrawals.collect(), problems }
}

/// Gathers the lines of both tiers into a [`Ledger`].
struct Union {
    project: Identity,
    ledger: Ledger,
    positions: HashMap<Key, usize>,
    /// For each withdrawal's id, the claims that were reinstated; none stands for all of them.
    reinstated: HashMap<String, Vec<Option<String>>>,
    /// Where each id was first seen.
    first_use: HashMap<String, (Tier, u32)>,
}

impl Union {
    fn new(project: &Project) -> Self {
        Self {
            project: Identity::of(project),
            ledger: Ledger::default(),
            positions: HashMap::new(),
            reinstated: HashMap::new(),
            first_use: HashMap::new(),
        }
    }

    /// Whether `row` applies to the project. If it does and reinstates something, that takes effect.
    fn admit(&mut self, tier: Tier, row: &Row) -> bool {
        let applies = tier == Tier::Repository || row.applies_to(&self.project);
        if let Some(id) = row.reinstates.as_ref().filter(|_| applies) {
            self.reinstated.entry(id.clone()).or_default().push(row.reinstated_claim.clone());
        }
        applies
    }

    fn add(&mut self, tier: Tier, file: &str, Line { number, json, value: row }: Line<'_, Row>) {
        if !self.admit(tier, &row) {
            return;
        }
        let key = row.key();
        match self.positions.entry(key) {
            Slot::Occupied(position) => {
                let entry = &mut self.ledger.entries[*position.get()];
                if !entry.tiers.contains(&tier) {
                    entry.tiers.push(tier);
                    entry.row = Row { withdrawn_at: entry.row.withdrawn_at, ..row };
                }
            }
            Slot::Vacant(position) => {
                position.insert(self.ledger.entries.len());
                if let Some(first) = self.first_use.insert(row.id.clone(), (tier, number)) {
                    self.ledger.problems.push(shared_id(&row.id, first).in_file(file).at_line(number));
                }
                let (json, tiers) = (json.into_owned(), vec![tier]);
                self.ledger.entries.push(Entry { row, key, json, tiers, standing: Standing::InForce });
            }
        }
    }

    fn finish(mut self) -> Ledger {
        for Entry { row, standing, .. } in &mut self.ledger.entries {
            let mut claims = self.reinstated.get(&row.id).into_iter().flatten();
            if row.reinstates.is_some() {
                *standing = Standing::Reinstatement;
            } else if claims.any(|claim| claim.as_ref().is_none_or(|claim| row.has_claim(claim))) {
                *standing = Standing::Reinstated;
            }
        }
        self.ledger.entries.sort_by_cached_key(|entry| entry.row.withdrawn_at);
        self.ledger
    }
}

fn shared_id(id: &str, (tier, line): (Tier, u32)) -> Problem {
    let message = format!("the id {} has another claim on line {line} of the {} ledger", shown_id(id), tier.name());
    Problem::new("duplicate-id", message).help("both claims stay in force; give this row an id of its own")
}

impl Tier {
    pub fn name(self) -> &'static str {
        match self {
            Self::Repository => "repository",
            Self::Machine => "machine",
        }
    }
}
