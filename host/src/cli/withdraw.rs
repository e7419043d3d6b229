use std::fmt::Write;

use serde_json::json;

use super::{Context, Outcome, receipt};
use crate::failure::Result;
use crate::wit::ledger::{Draft, Scope};

/// Take back a claim of your own, so that every running agent hears of it
///
/// This is for a claim that its own author has disproved. A dispute does not belong here: if you
/// doubt somebody else's claim, take it up with them, and let them withdraw it.
#[derive(clap::Args)]
pub struct Args {
    /// The claim, word for word as it was stated
    #[arg(required_unless_present = "lisa_claim", allow_hyphen_values = true)]
    claim: Option<String>,
    #[arg(long = "claim", hide = true, conflicts_with = "claim", allow_hyphen_values = true)]
    lisa_claim: Option<String>,
    /// What disproved it
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    because: String,
    /// What holds instead
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    instead: Option<String>,
    /// An id of your choice, in place of a generated one
    #[arg(long)]
    id: Option<String>,
    /// The ruling that replaces the claim, or `none`
    #[arg(long, value_name = "ID")]
    superseded_by: Option<String>,
    /// Something you built on the claim, or `none` if you checked and found nothing; may be repeated
    #[arg(long, value_name = "TEXT")]
    derived: Vec<String>,
    /// Somewhere the claim is known to have gone; may be repeated
    #[arg(long, value_name = "TEXT")]
    reached: Vec<String>,
    /// Another phrasing of the claim, for `scan`; may be repeated
    #[arg(long = "match", value_name = "PHRASE", allow_hyphen_values = true)]
    phrasings: Vec<String>,
    /// Tell the sessions of every project on this machine
    #[arg(long)]
    everywhere: bool,
    /// Keep the row on this machine: out of the work tree, and of any remote
    #[arg(long)]
    local: bool,
}

pub fn run(args: Args, cx: &Context) -> Result<Outcome> {
    let workspace = cx.workspace()?;
    let draft = Draft {
        claim: args.claim.or(args.lisa_claim).unwrap_or_default(),
        because: args.because,
        id: args.id,
        instead: args.instead,
        superseded_by: args.superseded_by,
        derived: args.derived,
        reached: args.reached,
        phrasings: args.phrasings,
        commit: workspace.git().commit("HEAD"),
        scope: match (args.local, args.everywhere) {
            (false, false) => Scope::Project,
            (true, false) => Scope::Local,
            (false, true) => Scope::Everywhere,
            (true, true) => Scope::LocalEverywhere,
        },
    };
    let mut instance = workspace.instance()?;
    let receipt = instance
        .call(|guest, store| guest.takeback_core_ledger().call_withdraw(store, &workspace.project, &draft))??;

    let body = json!({ "id": receipt.id, "tiers": receipt::tiers(&receipt), "queued": receipt.queued });
    cx.output.report(&body, &receipt::warnings(&receipt), |text| {
        writeln!(text, "Withdrawn as {}", receipt.id)?;
        receipt::write_reach(text, &receipt)
    })?;
    Ok(Outcome::found_if(receipt::falls_short(&receipt)))
}
