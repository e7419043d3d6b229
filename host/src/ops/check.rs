//! Finds damage in the ledger and the registry, and restores the rows that a checkout has lost.

use super::plural::count;
use crate::failure::{Problem, Result};
use crate::runtime::wit::ledger::Listing;
use crate::runtime::workspace::Workspace;

/// Returns every row of the ledger, with the problems of both the ledger and the registry.
pub fn run(workspace: &Workspace) -> Result<Listing> {
    let mut instance = workspace.instance()?;
    let mut listing = instance.list_withdrawals(&workspace.project, true)?;
    listing.problems.extend(instance.list_rules(&workspace.project)?.problems);
    listing.problems.extend(stranded(&instance.find_stranded(&workspace.project)?));
    Ok(listing)
}

fn stranded(ids: &[String]) -> Option<Problem> {
    let (rows, first) = (count(ids.len(), "row"), ids.first()?);
    let message = format!("the repository is missing {rows} that only a discarded checkout had; the first is {first}");
    Some(Problem::new("missing-from-repository", message).help("run `takeback check --restore`, and commit"))
}

/// Copies the rows that the repository tier has lost back from the machine tier, and returns their ids.
pub fn restore(workspace: &Workspace) -> Result<Vec<String>> {
    let mut instance = workspace.instance()?;
    let mut ids = instance.restore_withdrawals(&workspace.project)?;
    ids.extend(instance.restore_registry(&workspace.project)?);
    ids.extend(instance.restore_stranded(&workspace.project)?);
    Ok(ids)
}
