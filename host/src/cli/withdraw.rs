use super::context::{Context, Outcome};
use super::free_text::FreeText;
use crate::failure::Result;
use crate::runtime::wit::ledger::{Draft, Scope};
use crate::{ops, render};

/// Take back a claim of your own, so that every running agent hears of it
///
/// This is for a claim that its own author has disproved. A dispute does not belong here: if you
/// doubt somebody else's claim, take it up with them, and let them withdraw it.
#[derive(clap::Args)]
pub struct Args {
    /// The claim, word for word as it was stated
    #[arg(required_unless_present = "lisa_claim", allow_hyphen_values = true, value_parser = FreeText)]
    claim: Option<String>,
    #[arg(long = "claim", hide = true, conflicts_with = "claim", allow_hyphen_values = true, value_parser = FreeText)]
    lisa_claim: Option<String>,
    /// What disproved it
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, value_parser = FreeText)]
    because: String,
    /// What holds instead
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, value_parser = FreeText)]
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
    #[arg(long = "match", value_name = "PHRASE", allow_hyphen_values = true, value_parser = FreeText)]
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
    let withdrawn = ops::withdraw::run(&cx.environment, &workspace, &draft)?;
    render::withdraw::print(cx.output, &withdrawn)?;
    Ok(Outcome::found_if(withdrawn.receipt.written().is_incomplete()))
}
