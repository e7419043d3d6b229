use std::fmt::Write;
use std::time::Duration;

use serde_json::json;

use super::{Context, Outcome};
use crate::failure::{Failure, Problem, Result};
use crate::hook;
use crate::ops::sync;
use crate::ops::sync::{Remote, Settings};
use crate::render::output::count;
use crate::runtime::workspace::Workspace;

/// Exchange this project's withdrawals and applied changes with other machines, through a git remote
///
/// Rows travel in one ref of their own. No branch, index or work tree is touched, and nothing is
/// ever force-pushed.
#[derive(clap::Args)]
pub struct Args {
    /// A remote's name or address [default: the automatic one, or origin]
    remote: Option<String>,
    /// The ref that holds the rows [default: git config takeback.ref, or refs/takeback/ledger]
    #[arg(long = "ref", value_name = "REF")]
    reference: Option<String>,
    /// From now on, also sync in the background: after each write, and once a minute while agents work
    #[arg(long)]
    auto: bool,
    /// Turn that off, and sync nothing now
    #[arg(long, conflicts_with_all = ["auto", "remote", "reference"])]
    no_auto: bool,
    /// How long to wait for each git command
    #[arg(long, value_name = "SECONDS", default_value_t = 20, value_parser = clap::value_parser!(u64).range(1..=86_400))]
    timeout: u64,
    /// Never prompt, and do nothing unless automatic mode is on
    #[arg(long, hide = true)]
    background: bool,
}

pub fn run(args: &Args, cx: &Context) -> Result<Outcome> {
    let workspace = cx.workspace()?;
    if args.no_auto {
        set_automatic(cx, &workspace, None, None)?;
        cx.output.report(&json!({ "automatic": false }), &[], |text| writeln!(text, "Automatic sync is off."))?;
        return Ok(Outcome::Done);
    }
    if workspace.project.git_dir.is_none() {
        let problem = Problem::new("no-repository", "this folder is in no git repository");
        return Err(Failure::input(problem.help("run `takeback sync` in a clone of the project")));
    }
    let link = sync::automatic(&mut workspace.instance()?, &workspace.project)?;
    if args.background && link.is_none() {
        return Ok(Outcome::Done);
    }
    let wanted = args.remote.as_deref().or(link.as_ref().map(|link| link.remote.as_str()));
    let reference = args.reference.clone().or_else(|| link.as_ref()?.ref_.clone());
    let settings = Settings { timeout: Duration::from_secs(args.timeout), background: args.background };
    let remote = Remote::find(workspace.git(), wanted, reference.clone(), settings)?;
    if args.auto && !workspace.project.remotes.contains(&remote.url) {
        let problem = Problem::new("no-remote", "automatic mode needs one of the repository's remotes");
        return Err(Failure::input(problem.help("add the address with `git remote add`")));
    }

    let mut exchanged = sync::run(&workspace, &remote);
    // A remote that is away may come back, and a job's set-up step has no second chance to turn this on.
    if args.auto && !exchanged.as_ref().is_err_and(|failure| failure.problem.code == sync::NOT_A_LEDGER) {
        set_automatic(cx, &workspace, Some(&remote.url), reference.as_deref())?;
        if let Err(failure) = &mut exchanged {
            let help =
                "no row is lost, and automatic sync is on and will try again; `takeback sync --no-auto` turns it off";
            failure.problem.help = Some(help.to_owned());
        }
    }
    let exchanged = exchanged?;
    let automatic = args.auto || link.is_some();
    let body = json!({ "remote": remote.label(), "ref": remote.reference, "received": exchanged.received,
                       "sent": exchanged.sent, "held": exchanged.held, "automatic": automatic });
    let held = (exchanged.held > 0).then(|| {
        let message =
            format!("held back {} written at this path under other remotes", count(exchanged.held as usize, "row"));
        Problem::new("held-back", message)
            .help("sync from the checkout whose .lisa/ has them, or withdraw again with the same --id")
    });
    cx.output.report(&body, &[&exchanged.problems, held.as_slice()].concat(), |text| {
        let (received, sent) = (count(exchanged.received as usize, "row"), count(exchanged.sent as usize, "row"));
        writeln!(text, "Synced with {}: {received} received, {sent} sent.", remote.label())?;
        if args.auto { writeln!(text, "Automatic sync is on.") } else { Ok(()) }
    })?;
    Ok(Outcome::found_if(!exchanged.problems.is_empty()))
}

fn set_automatic(cx: &Context, workspace: &Workspace, remote: Option<&str>, reference: Option<&str>) -> Result<()> {
    workspace.instance()?.set_automatic_sync(&workspace.project, remote, reference)?;
    hook::wake_all(&cx.environment);
    Ok(())
}
