//! Records a withdrawal, then looks for files that still state the claim.

use std::time::{Duration, Instant};

use super::plural::count;
use super::scan::{ClaimCopy, Scan, Scanned, files};
use crate::failure::{Problem, Result};
use crate::runtime::wit::ledger::{Draft, Receipt};
use crate::runtime::workspace::Workspace;
use crate::sys::environment::Environment;
use crate::sys::git::Git;

/// How long the search for copies may take. An agent whose command seems to hang may give up and withdraw again.
const SCAN_LIMIT: Duration = Duration::from_secs(5);

pub struct Withdrawn {
    pub receipt: Receipt,
    /// The places that still state the claim.
    pub copies: Vec<ClaimCopy>,
    pub warnings: Vec<Problem>,
}

pub fn run(environment: &Environment, workspace: &Workspace, draft: &Draft) -> Result<Withdrawn> {
    let receipt = workspace.instance()?.withdraw(&workspace.project, draft)?;

    let Scanned { copies, problems, .. } = find_copies(environment, workspace, &receipt.id);
    let mut warnings = receipt.written().warnings();
    warnings.extend(behind_upstream(workspace.git(), &receipt.id));
    // The scan also reports damaged and unreadable ledgers. Those are left for `takeback check` to report.
    warnings.extend(problems.into_iter().filter(|problem| problem.line.is_none() && !problem.is_store_failure()));
    Ok(Withdrawn { receipt, copies, warnings })
}

/// Scans the project for the claim. The withdrawal is already stored, so a scan that fails only adds a problem.
fn find_copies(environment: &Environment, workspace: &Workspace, id: &str) -> Scanned {
    let targets = files::of_project(environment, workspace);
    let scan = Scan { workspace, ids: &[id.to_owned()], deadline: Some(Instant::now() + SCAN_LIMIT) };
    targets.and_then(|targets| scan.run(&targets)).unwrap_or_else(|failure| {
        let problem = Problem::new("scan-failed", format!("the search for copies failed: {}", failure.problem));
        Scanned { problems: vec![problem.help("the withdrawal stands; try `takeback scan`")], ..Scanned::default() }
    })
}

/// Warns if the checkout lacks commits that its upstream had at the last fetch, since the claim may hold there.
/// A checkout without an upstream is compared with the remote's default branch.
fn behind_upstream(git: Git<'_>, id: &str) -> Option<Problem> {
    let name = |revision| git.output(&["rev-parse", "--verify", "--quiet", "--abbrev-ref", revision]);
    let upstream = name("@{upstream}").or_else(|| name("refs/remotes/origin/HEAD"))?;
    let behind = git.output(&["rev-list", "--count", &format!("HEAD..{upstream}"), "--"])?.parse().ok()?;
    if behind == 0 {
        return None;
    }
    let message =
        format!("this checkout is {} behind {upstream}, so its evidence may be stale", count(behind, "commit"));
    let help =
        format!("check again on {upstream}; if the claim holds there, run `takeback reinstate {id} --because …`");
    Some(Problem::new("behind-upstream", message).help(help))
}
