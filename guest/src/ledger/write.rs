//! Adding rows to the ledger.

use serde::Serialize;

use super::{Entry, Ledger, shown_id};
use crate::platform::{Platform, Tier};
use crate::problem::{Problem, Result};
use crate::project::{Identity, Project};
use crate::tiers::{Book, Object, Route, Written};
use crate::wit::ledger::{Draft, Receipt, Scope, Standing};
use crate::{input, jsonl, text, time};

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
        let written = Book::Withdrawals.write(platform, project, &row, scope.route())?;
        Ok(receipt(row.id, scope, written))
    }
}

impl Scope {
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
    let Some(id) = draft.id.as_deref().map(input::id).transpose()? else {
        return row.write(platform, project, draft.scope);
    };

    let ledger = Ledger::load(platform, project);
    let mut namesakes = ledger.entries.iter().filter(|entry| entry.row.id == id).peekable();
    if namesakes.peek().is_none() {
        id.clone_into(&mut row.id);
        return row.write(platform, project, draft.scope);
    }
    match namesakes.find(|entry| entry.row.has_claim(row.claim)) {
        Some(entry) if entry.standing == Standing::InForce => complete(platform, project, entry, draft.scope),
        Some(_) => {
            // The reinstatement refers to the old id, and would cancel this row too.
            let mut receipt = row.write(platform, project, draft.scope)?;
            receipt.warnings.push(Problem::new("new-id", format!("{id} was reinstated, so this row has a new id")));
            Ok(receipt)
        }
        None => Err(Problem::new("id-taken", format!("the id {id} names another claim"))
            .help("choose another id, or leave it out to get one")
            .invalid()),
    }
}

/// Copies a row that exists to the tiers of `scope` that lack it.
fn complete(platform: &dyn Platform, project: &Project, entry: &Entry, scope: Scope) -> Result<Receipt> {
    let route = Route {
        repository: scope.route().repository && !entry.row.local && !entry.tiers.contains(&Tier::Repository),
        machine: !entry.tiers.contains(&Tier::Machine),
        ..scope.route()
    };
    let mut written = Book::Withdrawals.write(platform, project, &stored(entry), route)?;
    written.tiers.extend(&entry.tiers);
    written.tiers.sort();
    let message = format!("{} withdraws this claim already, and keeps its reason", entry.row.id);
    written.warnings.push(Problem::new("already-withdrawn", message));
    Ok(receipt(entry.row.id.clone(), if entry.row.local { scope_of(entry, project) } else { scope }, written))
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
    let withdrawals: Vec<_> = ledger.in_force().filter(|entry| entry.row.has_claim(&named.claim)).collect();
    if withdrawals.is_empty() {
        let state = if named.reinstates.is_some() { "a reinstatement" } else { "reinstated already" };
        let problem = Problem::new("not-in-force", format!("{} is {state}", shown_id(&named.id)));
        return Err(problem.help("to undo a reinstatement, withdraw the claim again").invalid());
    }
    let take_back = |entry: &Entry| {
        let claim = format!("The withdrawal {} of the claim \"{}\"", entry.row.id, entry.row.claim);
        let row = NewRow {
            reinstates: Some(&entry.row.id),
            reinstated_claim: Some(&entry.row.claim),
            ..NewRow::new(platform, &claim, because)
        };
        row.write(platform, project, scope_of(entry, project))
    };
    withdrawals.into_iter().map(take_back).collect()
}

fn find<'l>(ledger: &'l Ledger, prefix: &str, claim: Option<&str>) -> Result<&'l Entry> {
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

/// The scope that reaches whom `entry` reached. A row that may be another project's stays out of this one's work tree.
fn scope_of(entry: &Entry, project: &Project) -> Scope {
    let everywhere = entry.tiers.contains(&Tier::Machine) && entry.row.project.is_none();
    let is_ours = entry.tiers.contains(&Tier::Repository)
        || entry.row.origin.as_ref().is_some_and(|origin| origin.is_same(&Identity::of(project)));
    match (everywhere, entry.row.local) {
        (false, false) => Scope::Project,
        (false, true) => Scope::Local,
        (true, false) if is_ours => Scope::Everywhere,
        (true, _) => Scope::LocalEverywhere,
    }
}

pub fn restore(platform: &dyn Platform, project: &Project) -> Result<Vec<String>> {
    let ledger = Ledger::load(platform, project);
    let missing = ledger.entries.into_iter().filter(|entry| entry.is_missing_from(project));
    let write = |entry| Book::Withdrawals.write(platform, project, &stored(&entry), Route::REPOSITORY).map(|_| entry);
    missing.map(write).map(|entry| Ok(entry?.row.id)).collect()
}

fn stored(entry: &Entry) -> Object {
    jsonl::object(&entry.json).expect("the row was read from this text").1
}

fn receipt(id: String, scope: Scope, Written { tiers, queued, warnings }: Written) -> Receipt {
    Receipt { id, scope, tiers, queued, warnings }
}
