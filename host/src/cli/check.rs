use super::output::count;
use super::{Context, Outcome};
use crate::failure::Result;

/// Find damaged ledger lines, and ids that have two claims; exits 1 if there are any
#[derive(clap::Args)]
pub struct Args {
    /// First write back the rows that this checkout's repository tier has lost, as by `git checkout .`
    #[arg(long)]
    restore: bool,
}

pub fn run(args: &Args, cx: &Context) -> Result<Outcome> {
    let workspace = cx.workspace()?;
    let (project, mut instance) = (&workspace.project, workspace.instance()?);
    let mut summary = String::new();
    if args.restore {
        let restored = instance.call(|guest, store| guest.takeback_core_ledger().call_restore(store, project))??;
        summary = format!("Restored {}. ", count(restored.len(), "row"));
    }
    let listing = instance.call(|guest, store| guest.takeback_core_ledger().call_list(store, project, true))?;
    summary += &format!("The ledger is sound: {}.", count(listing.withdrawals.len(), "row"));
    cx.output.findings(&listing.problems, &summary)?;
    Ok(Outcome::found_if(!listing.problems.is_empty()))
}
