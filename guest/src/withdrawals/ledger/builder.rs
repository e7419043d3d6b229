//! Merges the lines of both tiers into one [`Ledger`].

use std::collections::HashMap;
use std::collections::hash_map::Entry as Slot;

use super::entries::{Ledger, LedgerEntry};
use super::row::{LedgerRow, RowKey, shown_id};
use crate::base::problem::Problem;
use crate::base::wit::ledger::Standing;
use crate::store::jsonl::Line;
use crate::store::platform::Tier;
use crate::store::project::{Project, ProjectIdentity};
use crate::store::row_scope::RowCopies;

/// Collects rows one at a time. [`Self::finish`] then works out which withdrawals are still in force.
pub struct LedgerBuilder<'f> {
    project: ProjectIdentity,
    root: String,
    is_repository: bool,
    ledger: Ledger,
    /// The index of each row in `ledger.entries`.
    positions: HashMap<RowKey, usize>,
    /// The claims that have been reinstated, by the id of their withdrawal. `None` is a reinstatement that names no
    /// claim, and so covers every claim under that id.
    reinstated: HashMap<String, Vec<Option<String>>>,
    /// The file and line where each id was last given to a new row, for reporting an id that has two claims.
    id_locations: HashMap<String, (&'f str, u32)>,
}

impl<'f> LedgerBuilder<'f> {
    pub fn new(project: &Project) -> Self {
        Self {
            project: ProjectIdentity::of(project),
            root: project.root.clone(),
            is_repository: project.git_dir.is_some(),
            ledger: Ledger::default(),
            positions: HashMap::new(),
            reinstated: HashMap::new(),
            id_locations: HashMap::new(),
        }
    }

    /// Returns whether `row` applies to the project. If it does and is a reinstatement, this also records what it
    /// reinstates.
    pub fn admit(&mut self, tier: Tier, row: &LedgerRow) -> bool {
        // A submodule's files are part of the project that holds it, whose agents may rely on any claim about them.
        let applies = tier == Tier::Repository
            || row.scope().applies_to(&self.project)
            || (self.is_repository && row.scope().is_for_submodule_of(&self.project.dir));
        if applies && let Some(id) = &row.reinstates {
            self.reinstated.entry(id.clone()).or_default().push(row.reinstated_claim.clone());
        }
        applies
    }

    /// Adds a row that was read from `file`, or merges it with an earlier copy of the same row.
    pub fn add(&mut self, tier: Tier, file: &'f str, Line { number, json, value: mut row }: Line<'_, LedgerRow>) {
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
                if let Some(earlier) = self.id_locations.insert(row.id.clone(), (file, number)) {
                    self.ledger.problems.push(duplicate_id(&row.id, earlier).in_file(file).at_line(number));
                }
                let (json, mut copies) = (json.into_owned(), RowCopies::default());
                copies.add(tier, row.scope(), &self.project, &self.root);
                self.ledger.entries.push(LedgerEntry { row, key, json, copies, standing: Standing::InForce });
            }
        }
    }

    pub fn add_problem(&mut self, problem: Problem) {
        self.ledger.problems.push(problem);
    }

    pub fn finish(mut self) -> Ledger {
        for LedgerEntry { row, standing, .. } in &mut self.ledger.entries {
            let mut claims = self.reinstated.get(&row.id).into_iter().flatten();
            if row.reinstates.is_some() {
                *standing = Standing::Reinstatement;
            } else if claims.any(|claim| row.matches_reinstated_claim(claim.as_deref())) {
                *standing = Standing::Reinstated;
            }
        }
        self.ledger.entries.sort_by_cached_key(|entry| entry.row.withdrawn_at);
        self.ledger
    }
}

fn duplicate_id(id: &str, (file, line): (&str, u32)) -> Problem {
    let message = format!("the id {} has another claim on line {line} of {file}", shown_id(id));
    Problem::new("duplicate-id", message).help("both claims stay in force; give this row an id of its own")
}
