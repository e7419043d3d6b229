use std::cell::LazyCell;
use std::fmt::{self, Write};
use std::time::SystemTime;

use jiff::Timestamp;
use serde_json::{Value, json};
use takeback_adapters::Surface;
use takeback_adapters::setup::Site;

use super::{Context, Outcome, check};
use crate::failure::{Problem, Result};
use crate::ops::setup::health;
use crate::ops::setup::health::{Checkup, Mode};
use crate::ops::{setup, sync};
use crate::render::output::{count, moment, one_line, timestamp};
use crate::runtime::store::REPOSITORY_FOLDER;
use crate::runtime::wit::ledger::Withdrawal;
use crate::sys::git::Git;

/// Show how each client hears of withdrawals, and how to fix what is in the way; exits 1 on a fault
#[derive(clap::Args)]
pub struct Args {}

pub fn run(Args {}: &Args, cx: &Context) -> Result<Outcome> {
    let site = setup::site(&cx.environment)?;
    let checkups = Surface::ALL.map(|surface| Checkup::of(surface, &site, &cx.environment));

    let mut problems: Vec<_> = health::of_machine(&site, &cx.environment).collect();
    if checkups.iter().all(|checkup| checkup.installed.is_empty() && !checkup.plugin) {
        let problem = Problem::new("not-installed", "no client is set up, so no agent hears of a withdrawal");
        problems.push(problem.help("run `takeback install`"));
    }
    problems.extend(checkups.iter().flat_map(|checkup| checkup.problems.clone()));
    problems.extend(health::of_repository(&site.root));
    let sync = ask_component(cx, &mut problems).map_err(|failure| problems.push(*failure.problem)).ok();

    let body = json!({ "surfaces": checkups.each_ref().map(to_json), "sync": sync.as_ref().map(sync::State::json) });
    cx.output.report(&body, if cx.output.json { &problems } else { &[] }, |text| {
        checkups.iter().try_for_each(|checkup| write(text, checkup, &site))?;
        sync.iter().try_for_each(|state| writeln!(text, "Sync: {state}"))?;
        writeln!(text)
    })?;
    if !cx.output.json {
        // The faults are a result here, not warnings.
        cx.output.findings(&(), &problems, "No fault was found.")?;
    }
    Ok(Outcome::found_if(!problems.is_empty()))
}

/// Adds the faults of the ledger and of its exchange with other machines.
fn ask_component(cx: &Context, problems: &mut Vec<Problem>) -> Result<sync::State> {
    let workspace = cx.workspace()?;
    let mut instance = workspace.instance()?;
    let listing = check::examine(&mut instance, &workspace.project)?;
    problems.extend(listing.problems.into_iter().chain(lost_rows(&listing.withdrawals, workspace.git())));

    let state = sync::State::of(&mut instance, &workspace)?;
    if let Some(error) = state.last.as_ref().and_then(|attempt| attempt.error.as_ref()) {
        problems
            .push(Problem::new("sync-failed", format!("the last sync failed: {error}")).help("run `takeback sync`"));
    }
    Ok(state)
}

/// A row that another branch has is not lost.
fn lost_rows(rows: &[Withdrawal], git: Git<'_>) -> Option<Problem> {
    let on_other_branches = LazyCell::new(|| {
        let patches = ["log", "-U0", "--format=", "--text", "--no-color", "--no-ext-diff", "--no-textconv"];
        let commits = ["--branches", "--remotes", "--not", "HEAD", "--", REPOSITORY_FOLDER];
        git.output(&[&patches[..], &commits].concat()).unwrap_or_default()
    });
    let is_lost =
        |row: &&Withdrawal| row.missing_from_repository && !on_other_branches.contains(&json!(row.id).to_string());
    let lost: Vec<_> = rows.iter().filter(is_lost).collect();
    let (rows, newest) = (count(lost.len(), "row"), &lost.first()?.id);
    let message = format!("this checkout's ledger has lost {rows} that it once had; the newest is {newest}");
    Some(Problem::new("missing-from-repository", message).help("run `takeback check --restore`, and commit"))
}

fn to_json(checkup: &Checkup) -> Value {
    let time = |at: SystemTime| timestamp(milliseconds(at)).to_string();
    let files = checkup.installed.iter().map(
        |(scope, part)| json!({ "path": part.path.to_string_lossy(), "role": part.role.name(), "scope": scope.name() }),
    );
    json!({
        "surface": checkup.surface.name(),
        "found": checkup.found,
        "mode": checkup.mode,
        "files": files.collect::<Value>(),
        "plugin": checkup.plugin,
        "last_fired": checkup.last_fired.map(time),
        "last_error": checkup.last_error.as_ref().map(|(at, message)| json!({ "at": time(*at), "message": message })),
    })
}

fn write(text: &mut String, checkup: &Checkup, site: &Site) -> fmt::Result {
    let surface = checkup.surface;
    let when = |at: SystemTime| moment(milliseconds(at));
    match checkup.mode {
        Mode::None if checkup.has_hooks() => writeln!(text, "{surface}: installed, but not working")?,
        Mode::None if checkup.found => writeln!(text, "{surface}: not installed; run `takeback install {surface}`")?,
        Mode::None => writeln!(text, "{surface}: not found")?,
        mode if surface.is_tested() => writeln!(text, "{surface}: {}", mode.name())?,
        mode => writeln!(text, "{surface}: {} (built from its documents, untested against the client)", mode.name())?,
    }
    for (_, part) in &checkup.installed {
        writeln!(text, "  {:6} {}", part.role.name(), setup::short(site, &part.path).display())?;
    }
    if checkup.plugin {
        writeln!(text, "  hooks  the plugin")?;
    }
    match checkup.last_fired {
        Some(at) => writeln!(text, "  fired  {}", when(at))?,
        None if checkup.has_hooks() => writeln!(text, "  fired  never")?,
        None => {}
    }
    checkup.last_error.iter().try_for_each(|(at, error)| writeln!(text, "  failed {}: {}", when(*at), one_line(error)))
}

fn milliseconds(at: SystemTime) -> i64 {
    Timestamp::try_from(at).unwrap_or_default().as_millisecond()
}
