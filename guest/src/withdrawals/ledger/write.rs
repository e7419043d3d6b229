//! Adds withdrawals and reinstatements to the ledger.

use serde::Serialize;

use super::entries::{Ledger, LedgerEntry};
use super::row::shown_id;
use crate::base::problem::{Problem, Result};
use crate::base::wit::ledger::{Draft, Receipt, Scope, Standing};
use crate::base::{input, text, time};
use crate::store::platform::{Platform, Tier};
use crate::store::project::{Project, ProjectIdentity};
use crate::store::raw_row::RawRow;
use crate::store::row_scope::Audience;
use crate::store::tiers::{LogKind, Route, Written};

/// Repeating a withdrawal within this time counts as a retry, and adds no row. A later repeat gets a new id, so that a
/// teammate's reinstatement of the old id cannot cancel it.
const RETRY_WINDOW: time::Timestamp = 5 * 60 * time::SECOND;

/// The word that an author passes to say "I checked, and there is none".
const NONE: &str = "none";

/// A row to be written. The ledger's format is shared with another tool, Lisa, so Lisa's keys come first and in its
/// order. takeback's own keys follow.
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
    #[serde(skip_serializing_if = "Option::is_none")]
    author: Option<&'a str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    local: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    reinstates: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reinstated_claim: Option<&'a str>,
}

impl<'a> NewRow<'a> {
    fn new(platform: &dyn Platform, author: Option<&'a str>, claim: &'a str, because: &'a str) -> Self {
        // The author did not type the name for this row, so one that cannot be stored is no reason to refuse it.
        let author = author.and_then(|name| input::text("the author", name).ok());
        let (id, withdrawn_at) = (platform.new_id("w"), time::format(platform.now()));
        Self { id, withdrawn_at, claim, because, author, ..Self::default() }
    }

    fn write(self, platform: &dyn Platform, project: &Project, scope: Scope) -> Result<Receipt> {
        let row = Self { local: !scope.route().repository, ..self };
        let written = LogKind::Ledger.write(platform, project, &row, scope.route())?;
        Ok(receipt(row.id, scope, written))
    }

    /// Whether this row adds nothing to `entry`: it has the same claim, and every detail that the author gave is
    /// already there.
    fn is_repeat_of(&self, entry: &LedgerEntry) -> bool {
        if !entry.row.has_claim(self.claim) {
            return false;
        }
        let stored = RawRow::parse(&entry.json).decoded();
        let typed = RawRow::of(self).without(&["id", "withdrawnAt", "claim", "commit", "author"]).decoded();
        typed.iter().all(|(key, value)| stored.get(key) == Some(value))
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

/// Like [`withdraw_as`], for an author who is not known.
pub fn withdraw(platform: &dyn Platform, project: &Project, draft: &Draft) -> Result<Receipt> {
    withdraw_as(platform, project, None, draft)
}

/// Records a withdrawal. If the ledger has it already, this only copies it to the tiers that lack it.
pub fn withdraw_as(platform: &dyn Platform, project: &Project, author: Option<&str>, draft: &Draft) -> Result<Receipt> {
    let is_given = |text: &&str| !text.eq_ignore_ascii_case(NONE);
    let derived = input::texts("what was derived", &draft.derived)?;
    let mut row = NewRow {
        superseded_by: input::texts("the superseding id", &draft.superseded_by)?.into_iter().find(is_given),
        reached: input::texts("where the claim reached", &draft.reached)?,
        derived: if derived.is_empty() { None } else { Some(derived.into_iter().filter(is_given).collect()) },
        instead: input::texts("what holds instead", &draft.instead)?.pop(),
        phrasings: input::texts("a phrasing", &draft.phrasings)?,
        commit: input::texts("the commit", &draft.commit)?.pop(),
        ..NewRow::new(
            platform,
            author,
            input::text("the claim", &draft.claim)?,
            input::text("the reason", &draft.because)?,
        )
    };
    let id = draft.id.as_deref().map(input::id).transpose()?;

    let (ledger, is_shared) = (Ledger::load(platform, project), draft.scope.route().repository);
    let mut warning = None;
    if let Some(id) = id {
        match find_by_id_and_claim(&ledger, id, row.claim)? {
            // Do not reuse this id: the existing reinstatement names it, and would cancel the new row too.
            Some(entry) if entry.standing != Standing::InForce => {
                warning = Some(Problem::new("new-id", format!("{id} was reinstated, so this row has a new id")));
            }
            Some(entry) if entry.copies.ours || !entry.copies.shared || !is_shared => {
                return widen_scope(platform, project, entry, draft.scope);
            }
            // The existing row belongs to another repository, and its details may be private. Write a new row with only
            // what this author gave.
            _ => {
                id.clone_into(&mut row.id);
                return row.write(platform, project, draft.scope);
            }
        }
    }
    let is_recent =
        |entry: &LedgerEntry| entry.row.withdrawn_at.is_some_and(|at| (platform.now() - at).abs() < RETRY_WINDOW);
    let is_retried =
        |entry: &&LedgerEntry| is_recent(entry) && (entry.copies.ours || !is_shared) && row.is_repeat_of(entry);
    let mut receipt = match ledger.in_force().find(is_retried) {
        Some(entry) => widen_scope(platform, project, entry, draft.scope)?,
        None => row.write(platform, project, draft.scope)?,
    };
    receipt.warnings.extend(warning);
    Ok(receipt)
}

/// Finds the row that has this id and this claim. Fails if the id is in use, but only for other claims.
fn find_by_id_and_claim<'l>(ledger: &'l Ledger, id: &str, claim: &str) -> Result<Option<&'l LedgerEntry>> {
    let mut same_id = ledger.entries.iter().filter(|entry| entry.row.id == id);
    let found = same_id.clone().find(|entry| entry.row.has_claim(claim));
    if found.is_none() && same_id.next().is_some() {
        let problem = Problem::new("id-taken", format!("the id {id} names another claim"));
        return Err(problem.help("choose another id, or leave it out to get one").invalid());
    }
    Ok(found)
}

/// Copies an existing row to the places that `scope` asks for and that lack it. A local row is never copied into the
/// repository.
fn widen_scope(platform: &dyn Platform, project: &Project, entry: &LedgerEntry, scope: Scope) -> Result<Receipt> {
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

/// Like [`reinstate_as`], for an author who is not known.
pub fn reinstate(
    platform: &dyn Platform,
    project: &Project,
    id: &str,
    claim: Option<&str>,
    because: &str,
) -> Result<Vec<Receipt>> {
    reinstate_as(platform, project, None, id, claim, because)
}

/// Takes back every withdrawal of the claim that `id` names, and returns a receipt for each. `claim` picks one claim if
/// two share the id.
pub fn reinstate_as(
    platform: &dyn Platform,
    project: &Project,
    author: Option<&str>,
    id: &str,
    claim: Option<&str>,
    because: &str,
) -> Result<Vec<Receipt>> {
    let because = input::text("the reason", because)?;
    let ledger = Ledger::load(platform, project);
    let named = &find_by_id_prefix(&ledger, id, claim)?.row;
    let withdrawals: Vec<_> = ledger
        .entries
        .iter()
        .filter(|entry| entry.row.has_claim(&named.claim) && needs_reinstating(&ledger, entry))
        .collect();
    if withdrawals.is_empty() {
        let state = if named.reinstates.is_some() { "a reinstatement" } else { "reinstated already" };
        let problem = Problem::new("not-in-force", format!("{} is {state}", shown_id(&named.id)));
        return Err(problem.help("to undo a reinstatement, withdraw the claim again").invalid());
    }
    let mut receipts = Vec::new();
    for entry in withdrawals {
        let claim = format!("The withdrawal {} of the claim \"{}\"", entry.row.id, entry.row.claim);
        let row = NewRow {
            reinstates: Some(&entry.row.id),
            reinstated_claim: Some(&entry.row.claim),
            ..NewRow::new(platform, author, &claim, because)
        };
        let scope = Scope::new(entry.copies.ours, entry.copies.everywhere);
        let submodule = submodule_of(entry, project);
        let mut receipt = row.write(platform, submodule.as_ref().unwrap_or(project), scope)?;
        if entry.copies.shared && !entry.copies.ours {
            let id = shown_id(&entry.row.id);
            let source = match submodule.and(entry.row.scope().checkout) {
                Some(checkout) => format!("the submodule at {}", text::quote(checkout)),
                None => "another repository".to_owned(),
            };
            let message = format!("{id} came from {source}, so it is reinstated on this machine only");
            receipt.warnings.push(Problem::new("other-repository", message).help("repeat this command in that one"));
        }
        receipts.push(receipt);
    }
    Ok(receipts)
}

/// The submodule of `project` that `withdrawal` was made in, if any. A row that is written for the submodule reaches
/// the sessions both in it and around it, as the withdrawal did.
fn submodule_of(withdrawal: &LedgerEntry, project: &Project) -> Option<Project> {
    let Audience::Project(own) = withdrawal.row.scope().audience else { return None };
    let is_submodule = !withdrawal.copies.ours && own.is_submodule_of(&ProjectIdentity::of(project).dir);
    is_submodule.then(|| Project {
        root: project.root.clone(),
        git_dir: Some(own.dir.clone()),
        remotes: own.remotes.clone(),
    })
}

/// Whether a withdrawal needs a reinstatement row. It does while it is in force. It also does if it was reinstated only
/// on this machine, since the repository's other readers still see it as in force.
fn needs_reinstating(ledger: &Ledger, withdrawal: &LedgerEntry) -> bool {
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

/// Finds the one row whose id is `prefix` or starts with it. `claim` picks one row if two share the id.
fn find_by_id_prefix<'l>(ledger: &'l Ledger, prefix: &str, claim: Option<&str>) -> Result<&'l LedgerEntry> {
    let ids = ledger.entries.iter().map(|entry| entry.row.id.as_str());
    let id = input::resolve(prefix, ids, "withdrawal", "takeback list --all")?;
    let same_id: Vec<_> = ledger.entries.iter().filter(|entry| entry.row.id == id).collect();
    let mut chosen = same_id.iter().filter(|entry| claim.is_none_or(|claim| entry.row.has_claim(claim)));
    if let (Some(entry), None) = (chosen.next(), chosen.next()) {
        return Ok(entry);
    }
    let claims: Vec<_> = same_id.iter().map(|entry| text::quote(&entry.row.claim)).collect();
    let problem = Problem::new("ambiguous-id", format!("{} names {}", shown_id(id), claims.join(" and ")));
    Err(problem.help("choose one with `--claim`").invalid())
}

/// Writes back the rows that were added in this checkout and have since gone from its repository tier, for example
/// after `git reset`. Returns their ids.
pub fn restore(platform: &dyn Platform, project: &Project) -> Result<Vec<String>> {
    let mut restored = Vec::new();
    for entry in Ledger::load(platform, project).entries {
        if entry.copies.is_missing() {
            LogKind::Ledger.write(platform, project, &RawRow::parse(&entry.json), Route::REPOSITORY)?;
            restored.push(entry.row.id);
        }
    }
    Ok(restored)
}

fn receipt(id: String, scope: Scope, Written { tiers, queued, warnings }: Written) -> Receipt {
    Receipt { id, scope, tiers, queued, warnings }
}
