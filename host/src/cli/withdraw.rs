use super::context::{Context, Outcome};
use super::free_text::FreeText;
use crate::failure::Result;
use crate::ops::audience::Audience;
use crate::ops::claim_source::{self, FileLine};
use crate::render::withdraw::Shown;
use crate::runtime::wit::ledger::{Draft, Scope};
use crate::{ops, render};

/// Take back a claim of your own, so that every running agent hears of it
///
/// This is for a claim that its own author has disproved. A dispute does not belong here: if you
/// doubt somebody else's claim, take it up with them, and let them withdraw it.
#[derive(clap::Args)]
pub struct Args {
    /// The claim, word for word as it was stated, or `-` to read it from standard input
    ///
    /// Put it in single quotes: inside double ones, a shell runs backticks and `$`.
    #[arg(required_unless_present_any = ["lisa_claim", "from"], allow_hyphen_values = true, value_parser = FreeText)]
    claim: Option<String>,
    #[arg(long = "claim", hide = true, conflicts_with = "claim", allow_hyphen_values = true, value_parser = FreeText)]
    lisa_claim: Option<String>,
    /// Take the claim from this line of a file, without its list marker
    #[arg(long, value_name = "FILE:LINE", conflicts_with_all = ["claim", "lisa_claim"])]
    from: Option<FileLine>,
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
    /// Make every check and show the receipt, but write nothing
    #[arg(long)]
    pub dry_run: bool,
}

pub fn run(args: Args, cx: &Context) -> Result<Outcome> {
    let mut workspace = cx.workspace()?;
    if args.dry_run {
        workspace.begin_dry_run();
    }
    let (claim, was_typed) = match (&args.from, args.claim) {
        (Some(place), _) => (claim_source::on_line(&workspace, place)?, false),
        (None, Some(claim)) if claim == "-" => (claim_source::on_standard_input()?, false),
        (None, claim) => (claim.or(args.lisa_claim).unwrap_or_default(), true),
    };
    let draft = Draft {
        claim,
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
    let audience = Audience::of(&workspace, &withdrawn.receipt);
    let shown = Shown { claim: draft.claim.trim(), was_typed, dry_run: args.dry_run };
    render::withdraw::print(cx.output, &withdrawn, &audience, &shown)?;
    Ok(Outcome::found_if(withdrawn.receipt.written().is_incomplete()))
}
