//! Adding rows to the ledger.

use serde::Serialize;

use super::{Ledger, LedgerEntry, shown_id};
use crate::base::problem::{Problem, Result};
use crate::base::wit::ledger::{Draft, Receipt, Scope, Standing};
use crate::base::{input, text, time};
use crate::store::platform::{Platform, Tier};
use crate::store::project::Project;
use crate::store::raw_row::RawRow;
use crate::store::tiers::{LogKind, Route, Written};

/// The same words within this time are a retry. Later they are a new row, which outlasts a reinstatement not yet fetched.
const RETRY: time::Timestamp = 5 * 60 * time::SECOND;

/// What Lisa's flags take for "there is none".
const NONE: &str = "none";

/// Lisa's keys, in Lisa's order, and then ours.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct NewRow<'a> {
    id: String,
    withdrawn_at: String,
    claim: &'a str,
    because: &'a str,
    superseded_by: Option<&'a str>,
    reached: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    derived: Option<Vec<&'a str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    instead: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty", rename = "match")]
    phrasings: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    commit: Option<&'a str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    local: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    reinstates: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reinstated_claim: Option<&'a str>,
}

impl<'a> NewRow<'a> {
    fn new(platform: &dyn Platform, claim: &'a str, because: &'a str) -> Self {
        Self { id: platform.new_id("w"), withdrawn_at: time::format(platform.now()), claim, because, ..Self::default() }
    }

    fn write(self, platform: &dyn Platform, project: &Project, scope: Scope) -> Result<Receipt> {
        let row = Self { local: !scope.route().repository, ..self };
        let written = LogKind::Ledger.write(platform, project, &row, scope.route())?;
        Ok(receipt(row.id, scope, written))
    }

    /// Whether `entry` says all that this row does.
    fn is_said_by(&self, entry: &LedgerEntry) -> bool {
        entry.row.has_claim(self.claim) && {
            let stored = RawRow::parse(&entry.json).decoded();
            let typed = RawRow::of(self).without(&["id", "withdrawnAt", "claim", "commit"]).decoded();
            typed.iter().all(|(key, value)| stored.get(key) == Some(value))
        }
    }
}

impl Scope {
    fn new(is_shared: bool, everywhere: bool) -> Self {
        match (is_shared, everywhere) {
            (true, false) => Self::Project,
            (true, true) => Self::Everywhere,
            (false, false) => Self::Local,
            (false, true) => Self::LocalEverywhere,
        }
    }

    fn route(self) -> Route {
        let repository = matches!(self, Self::Project | Self::Everywhere);
        Route { repository, machine: true, everywhere: matches!(self, Self::Everywhere | Self::LocalEverywhere) }
    }
}

pub fn withdraw(platform: &dyn Platform, project: &Project, draft: &Draft) -> Result<Receipt> {
    let is_given = |text: &&str| !text.eq_ignore_ascii_case(NONE);
    let derived = input::texts("what was derived", &draft.derived)?;
    let mut row = NewRow {
        superseded_by: input::texts("the superseding id", &draft.superseded_by)?.into_iter().find(is_given),
        reached: input::texts("where the claim reached", &draft.reached)?,
        derived: (!derived.is_empty()).then(|| derived.into_iter().filter(is_given).collect()),
        instead: input::texts("what holds instead", &draft.instead)?.pop(),
        phrasings: input::texts("a phrasing", &draft.phrasings)?,
        commit: input::texts("the commit", &draft.commit)?.pop(),
        ..NewRow::new(platform, input::text("the claim", &draft.claim)?, input::text("the reason", &draft.because)?)
    };
    let id = draft.id.as_deref().map(input::id).transpose()?;

    let (ledger, is_shared) = (Ledger::load(platform, project), draft.scope.route().repository);
    let mut warning = None;
    if let Some(id) = id {
        match namesake(&ledger, id, row.claim)? {
            // The reinstatement refers to the old id, and would cancel this row too.
            Some(entry) if entry.standing != Standing::InForce => {
                warning = Some(Problem::new("new-id", format!("{id} was reinstated, so this row has a new id")));
            }
            Some(entry) if entry.copies.ours || !entry.copies.shared || !is_shared => {
                return complete(platform, project, entry, draft.scope);
            }
            // Of another repository's row, only what was typed here may be published.
            _ => {
                id.clone_into(&mut row.id);
                return row.write(platform, project, draft.scope);
            }
        }
    }
    let is_recent = |entry: &LedgerEntry| entry.row.withdrawn_at.is_some_and(|at| (platform.now() - at).abs() < RETRY);
    let is_retried =
        |entry: &&LedgerEntry| is_recent(entry) && (entry.copies.ours || !is_shared) && row.is_said_by(entry);
    let mut receipt = match ledger.in_force().find(is_retried) {
        Some(entry) => complete(platform, project, entry, draft.scope)?,
        None => row.write(platform, project, draft.scope)?,
    };
    receipt.warnings.extend(warning);
    Ok(receipt)
}

/// The row that has this id and claim. An id that is in use for other claims alone is refused.
fn namesake<'l>(ledger: &'l Ledger, id: &str, claim: &str) -> Result<Option<&'l LedgerEntry>> {
    let mut namesakes = ledger.entries.iter().filter(|entry| entry.row.id == id).peekable();
    match (namesakes.peek().is_some(), namesakes.find(|entry| entry.row.has_claim(claim))) {
        (true, None) => Err(Problem::new("id-taken", format!("the id {id} names another claim"))
            .help("choose another id, or leave it out to get one")
            .invalid()),
        (_, found) => Ok(found),
    }
}

/// Copies a row that exists to wherever `scope` reaches and it does not. A local row stays local.
fn complete(platform: &dyn Platform, project: &Project, entry: &LedgerEntry, scope: Scope) -> Result<Receipt> {
    let (asked, copies) = (scope.route(), &entry.copies);
    let scope = Scope::new(asked.repository && copies.ours, asked.everywhere || copies.everywhere);
    let mut held = copies.tiers.clone();
    held.retain(|&tier| tier == Tier::Repository || copies.everywhere || !asked.everywhere);
    let (row, route) = (RawRow::parse(&entry.json), scope.route());
    let row = if route.repository { row.without(&["local"]) } else { row.with("local", &true) };
    let mut written = LogKind::Ledger.complete(platform, project, row, route, &held)?;
    let message = format!("{} withdraws this claim already, and keeps its reason", shown_id(&entry.row.id));
    written.warnings.push(Problem::new("already-withdrawn", message));
    Ok(receipt(entry.row.id.clone(), scope, written))
}

pub fn reinstate(
    platform: &dyn Platform,
    project: &Project,
    id: &str,
    claim: Option<&str>,
    because: &str,
) -> Result<Vec<Receipt>> {
    let because = input::text("the reason", because)?;
    let ledger = Ledger::load(platform, project);
    let named = &find(&ledger, id, claim)?.row;
    let withdrawals: Vec<_> =
        ledger.entries.iter().filter(|entry| entry.row.has_claim(&named.claim) && binds(&ledger, entry)).collect();
    if withdrawals.is_empty() {
        let state = if named.reinstates.is_some() { "a reinstatement" } else { "reinstated already" };
        let problem = Problem::new("not-in-force", format!("{} is {state}", shown_id(&named.id)));
        return Err(problem.help("to undo a reinstatement, withdraw the claim again").invalid());
    }
    let take_back = |entry: &LedgerEntry| {
        let claim = format!("The withdrawal {} of the claim \"{}\"", entry.row.id, entry.row.claim);
        let row = NewRow {
            reinstates: Some(&entry.row.id),
            reinstated_claim: Some(&entry.row.claim),
            ..NewRow::new(platform, &claim, because)
        };
        let mut receipt = row.write(platform, project, Scope::new(entry.copies.ours, entry.copies.everywhere))?;
        if entry.copies.shared && !entry.copies.ours {
            let id = shown_id(&entry.row.id);
            let message = format!("{id} came from another repository, so it is reinstated on this machine only");
            receipt.warnings.push(Problem::new("other-repository", message).help("repeat this command in that one"));
        }
        Ok(receipt)
    };
    withdrawals.into_iter().map(take_back).collect()
}

/// Whether the withdrawal is in force here, or for other readers of this repository whom no reinstatement will reach.
fn binds(ledger: &Ledger, withdrawal: &LedgerEntry) -> bool {
    let reaches_as_far = |other: &LedgerEntry| {
        other.copies.ours && (other.copies.is_in_repository() || !withdrawal.copies.is_in_repository())
    };
    match withdrawal.standing {
        Standing::InForce => true,
        Standing::Reinstated if withdrawal.copies.ours => {
            !ledger.entries.iter().any(|other| other.row.takes_back(&withdrawal.row) && reaches_as_far(other))
        }
        Standing::Reinstated | Standing::Reinstatement => false,
    }
}

fn find<'l>(ledger: &'l Ledger, prefix: &str, claim: Option<&str>) -> Result<&'l LedgerEntry> {
    let ids = ledger.entries.iter().map(|entry| entry.row.id.as_str());
    let id = input::resolve(prefix, ids, "withdrawal", "takeback list --all")?;
    let namesakes: Vec<_> = ledger.entries.iter().filter(|entry| entry.row.id == id).collect();
    let mut chosen = namesakes.iter().filter(|entry| claim.is_none_or(|claim| entry.row.has_claim(claim)));
    if let (Some(entry), None) = (chosen.next(), chosen.next()) {
        return Ok(entry);
    }
    let claims: Vec<_> = namesakes.iter().map(|entry| text::quote(&entry.row.claim)).collect();
    let problem = Problem::new("ambiguous-id", format!("{} names {}", shown_id(id), claims.join(" and ")));
    Err(problem.help("choose one with `--claim`").invalid())
}

pub fn restore(platform: &dyn Platform, project: &Project) -> Result<Vec<String>> {
    let write = |entry: LedgerEntry| {
        let row = RawRow::parse(&entry.json);
        LogKind::Ledger.write(platform, project, &row, Route::REPOSITORY).map(|_| entry.row.id)
    };
    Ledger::load(platform, project).entries.into_iter().filter(|entry| entry.copies.is_missing()).map(write).collect()
}

fn receipt(id: String, scope: Scope, Written { tiers, queued, warnings }: Written) -> Receipt {
    Receipt { id, scope, tiers, queued, warnings }
}
