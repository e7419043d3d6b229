//! The ledger: the union of both tiers, as one project sees it.

mod row;
mod snapshot;
#[cfg(test)]
pub mod tests;
mod write;

use std::collections::HashMap;
use std::collections::hash_map::Entry as Slot;

pub use row::{LedgerRow, RowKey, shown_id};
pub use snapshot::{Bookmark, LedgerSnapshot};
pub use write::{reinstate, restore, withdraw};

use crate::base::problem::Problem;
use crate::base::wit::ledger::{Listing, Standing, Withdrawal};
use crate::store::jsonl::Line;
use crate::store::platform::{Platform, Tier};
use crate::store::project::{Project, ProjectIdentity};
use crate::store::row_scope::RowCopies;

#[derive(Default)]
pub struct Ledger {
    /// Oldest first; rows without a date come before all others.
    pub entries: Vec<LedgerEntry>,
    pub problems: Vec<Problem>,
}

/// A row, once for all its copies.
pub struct LedgerEntry {
    /// The first copy that is this repository's own, or else the first, with the phrasings of all.
    pub row: LedgerRow,
    pub key: RowKey,
    /// That copy, as it is stored.
    pub json: String,
    pub(crate) copies: RowCopies,
    pub standing: Standing,
}

impl Ledger {
    pub fn load(platform: &dyn Platform, project: &Project) -> Self {
        LedgerSnapshot::take(platform).ledger(project)
    }

    pub fn in_force(&self) -> impl DoubleEndedIterator<Item = &LedgerEntry> {
        self.entries.iter().filter(|entry| entry.standing == Standing::InForce)
    }

    /// For a reinstatement or a withdrawal that it took back: another withdrawal of the claim, which is in force.
    pub fn rival_of(&self, LedgerEntry { row, standing, .. }: &LedgerEntry) -> Option<&LedgerEntry> {
        let withdrawal = || self.entries.iter().map(|entry| &entry.row).find(|other| row.takes_back(other));
        let claim = match standing {
            Standing::InForce => return None,
            Standing::Reinstated => &row.claim,
            Standing::Reinstatement => row.reinstated_claim.as_ref().or_else(|| Some(&withdrawal()?.claim))?,
        };
        self.in_force().rfind(|entry| entry.row.has_claim(claim))
    }
}

pub fn list(platform: &dyn Platform, project: &Project, all: bool) -> Listing {
    let Ledger { entries, problems } = Ledger::load(platform, project);
    let listed = entries.into_iter().rev().filter(|entry| all || entry.standing == Standing::InForce);
    let withdrawals = listed.map(|entry| Withdrawal {
        missing_from_repository: entry.copies.is_missing(),
        id: entry.row.id,
        claim: entry.row.claim,
        because: entry.row.because,
        instead: entry.row.instead,
        withdrawn_at: entry.row.withdrawn_at,
        standing: entry.standing,
        tiers: entry.copies.tiers,
        json: entry.json,
    });
    Listing { withdrawals: withdrawals.collect(), problems }
}

/// Gathers the lines of both tiers into a [`Ledger`].
struct LedgerBuilder {
    project: ProjectIdentity,
    root: String,
    ledger: Ledger,
    positions: HashMap<RowKey, usize>,
    /// For each withdrawal's id, the claims that were reinstated; none stands for all of them.
    reinstated: HashMap<String, Vec<Option<String>>>,
    /// Where each id was first seen.
    first_use: HashMap<String, (Tier, u32)>,
}

impl LedgerBuilder {
    fn new(project: &Project) -> Self {
        Self {
            project: ProjectIdentity::of(project),
            root: project.root.clone(),
            ledger: Ledger::default(),
            positions: HashMap::new(),
            reinstated: HashMap::new(),
            first_use: HashMap::new(),
        }
    }

    /// Whether `row` applies to the project. If it does and reinstates something, that takes effect.
    fn admit(&mut self, tier: Tier, row: &LedgerRow) -> bool {
        let applies = tier == Tier::Repository || row.scope().applies_to(&self.project);
        if let Some(id) = row.reinstates.as_ref().filter(|_| applies) {
            self.reinstated.entry(id.clone()).or_default().push(row.reinstated_claim.clone());
        }
        applies
    }

    fn add(&mut self, tier: Tier, file: &str, Line { number, json, value: mut row }: Line<'_, LedgerRow>) {
        if !self.admit(tier, &row) {
            return;
        }
        if tier == Tier::Machine
            && let Some(fault) = row.scope().fault("it applies to every project")
        {
            self.ledger.problems.push(fault.in_file(file).at_line(number));
        }
        let key = row.key();
        match self.positions.entry(key) {
            Slot::Occupied(position) => {
                let entry = &mut self.ledger.entries[*position.get()];
                let was_ours = entry.copies.ours;
                entry.copies.add(tier, row.scope(), &self.project, &self.root);
                if entry.copies.ours && !was_ours {
                    std::mem::swap(&mut entry.row, &mut row);
                    entry.json = json.into_owned();
                }
                if row.phrasings != entry.row.phrasings {
                    entry.row.phrasings.extend(row.phrasings);
                }
            }
            Slot::Vacant(position) => {
                position.insert(self.ledger.entries.len());
                if let Some(first) = self.first_use.insert(row.id.clone(), (tier, number)) {
                    self.ledger.problems.push(shared_id(&row.id, first).in_file(file).at_line(number));
                }
                let (json, mut copies) = (json.into_owned(), RowCopies::default());
                copies.add(tier, row.scope(), &self.project, &self.root);
                self.ledger.entries.push(LedgerEntry { row, key, json, copies, standing: Standing::InForce });
            }
        }
    }

    fn finish(mut self) -> Ledger {
        for LedgerEntry { row, standing, .. } in &mut self.ledger.entries {
            let mut claims = self.reinstated.get(&row.id).into_iter().flatten();
            if row.reinstates.is_some() {
                *standing = Standing::Reinstatement;
            } else if claims.any(|claim| row.is_meant_by(claim.as_deref())) {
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
