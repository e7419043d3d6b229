use serde_json::json;

use super::{Context, Outcome};
use crate::failure::Result;
use crate::render::output::{count, print};
use crate::runtime::Instance;
use crate::runtime::wit::ledger::Listing;
use crate::runtime::wit::types::Project;

/// Find damaged lines among the withdrawals and the findings, and ids that have two claims; exits 1 if there are any
#[derive(clap::Args)]
pub struct Args {
    /// First write back the rows that this checkout's repository tier has lost, as by `git checkout .`
    #[arg(long)]
    restore: bool,
}

pub fn run(args: &Args, cx: &Context) -> Result<Outcome> {
    let workspace = cx.workspace()?;
    let (project, mut instance) = (&workspace.project, workspace.instance()?);
    let mut restored = Vec::new();
    if args.restore {
        restored = instance.restore_withdrawals(project)?;
        restored.extend(instance.restore_registry(project)?);
    }
    let Listing { withdrawals, problems } = examine(&mut instance, project)?;
    if args.restore && !cx.output.json {
        print(&format!("Restored {}.\n", count(restored.len(), "row")))?;
    }
    let body = json!({ "rows": withdrawals.len(), "restored": restored });
    cx.output.findings(&body, &problems, &format!("The ledger is sound: {}.", count(withdrawals.len(), "row")))?;
    Ok(Outcome::found_if(!problems.is_empty()))
}

/// Every row of the ledger, with its faults and those of the findings.
pub fn examine(instance: &mut Instance, project: &Project) -> Result<Listing> {
    let mut listing = instance.list_withdrawals(project, true)?;
    let findings = instance.list_rules(project)?;
    listing.problems.extend(findings.problems);
    Ok(listing)
}
