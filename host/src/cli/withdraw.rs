use std::fmt::{self, Write};
use std::time::{Duration, Instant};

use serde_json::json;

use super::free_text::FreeText;
use super::{Context, Outcome};
use crate::failure::{Problem, Result};
use crate::ops::scan::{Located, Report, Scan, files};
use crate::render::output::{count, one_line};
use crate::render::receipt;
use crate::runtime::wit::ledger::{Draft, Scope};
use crate::runtime::workspace::Workspace;
use crate::sys::git::Git;

/// An agent whose command seems to hang may give up, and withdraw a second time.
const SCAN_LIMIT: Duration = Duration::from_secs(5);
const COPIES_SHOWN: usize = 20;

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
    let mut instance = workspace.instance()?;
    let receipt = instance.withdraw(&workspace.project, &draft)?;

    let Report { copies, problems, .. } = surviving_copies(&receipt.id, &workspace, cx);
    let mut warnings = receipt.kept().warnings();
    warnings.extend(behind_upstream(workspace.git(), &receipt.id));
    // The ledger's own faults are for `check`.
    warnings.extend(problems.into_iter().filter(|problem| problem.line.is_none() && !problem.is_store_failure()));

    let tiers = receipt.kept().tiers();
    let body = json!({ "id": receipt.id, "tiers": tiers, "queued": receipt.queued, "copies": copies });
    cx.output.report(&body, &warnings, |text| {
        writeln!(text, "Withdrawn as {}", receipt.id)?;
        receipt::write_reach(text, &receipt)?;
        write_copies(text, &copies)
    })?;
    Ok(Outcome::found_if(receipt.kept().falls_short()))
}

/// The row is written by now, so a failure here is only a warning.
fn surviving_copies(id: &str, workspace: &Workspace, cx: &Context) -> Report {
    let targets = files::of_project(&cx.environment, workspace);
    let scan = Scan { workspace, ids: &[id.to_owned()], deadline: Some(Instant::now() + SCAN_LIMIT) };
    targets.and_then(|targets| scan.run(&targets)).unwrap_or_else(|failure| {
        let problem = Problem::new("scan-failed", format!("the search for copies failed: {}", failure.problem));
        Report { problems: vec![problem.help("the withdrawal stands; try `takeback scan`")], ..Report::default() }
    })
}

fn write_copies(text: &mut String, copies: &[Located]) -> fmt::Result {
    if !copies.is_empty() {
        writeln!(text, "The claim still stands in {}, where it needs correcting:", count(copies.len(), "place"))?;
    }
    for Located { file, copy } in copies.iter().take(COPIES_SHOWN) {
        writeln!(text, "  {}:{}", one_line(file), copy.start.line)?;
    }
    if copies.len() > COPIES_SHOWN {
        writeln!(text, "  and {} more, which `takeback scan` lists", copies.len() - COPIES_SHOWN)?;
    }
    Ok(())
}

/// As of the last fetch. A checkout without an upstream is compared with the remote's default branch.
fn behind_upstream(git: Git<'_>, id: &str) -> Option<Problem> {
    let name = |revision| git.output(&["rev-parse", "--verify", "--quiet", "--abbrev-ref", revision]);
    let upstream = name("@{upstream}").or_else(|| name("refs/remotes/origin/HEAD"))?;
    let behind = git.output(&["rev-list", "--count", &format!("HEAD..{upstream}"), "--"])?.parse().ok()?;
    let message =
        format!("this checkout is {} behind {upstream}, so its evidence may be stale", count(behind, "commit"));
    let help =
        format!("check again on {upstream}; if the claim holds there, run `takeback reinstate {id} --because …`");
    (behind > 0).then(|| Problem::new("behind-upstream", message).help(help))
}
