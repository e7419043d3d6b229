use std::fmt::{self, Write};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;

use super::{Context, Outcome};
use crate::discovery::repository;
use crate::failure::{Failure, Problem, Result};
use crate::ops::scratch::Scratch;
use crate::render::output::one_line;
use crate::runtime::wit::checks::{Place, Stage};
use crate::runtime::workspace::Workspace;
use crate::sys::environment;
use crate::sys::git::resolved;

/// Show that a check can fail, and say what runs it; exits 1 unless it is proven
///
/// In a scratch copy of the working tree, uncommitted changes included, the check must pass, then fail on a violation,
/// then pass again. The copy is no sandbox: the check runs with your rights.
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("violation").required(true))]
pub struct Args {
    /// The command line, as a hook or CI would run it
    #[arg(long, value_name = "COMMAND", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    check: String,
    /// A patch that makes a violation, or `-` for standard input
    #[arg(long, value_name = "PATCH", group = "violation")]
    plant: Option<PathBuf>,
    /// Leave the patch unstaged, for a check that reads `git diff` without --cached
    #[arg(long, conflicts_with = "old")]
    unstaged: bool,
    /// A commit that had a violation. It is tried with the check's scripts as they are now
    #[arg(long, value_name = "REF", group = "violation")]
    old: Option<String>,
    /// A file or folder that the check needs: it is copied even if git ignores it, and --old leaves it as it is now
    #[arg(long, value_name = "PATH")]
    keep: Vec<PathBuf>,
    /// How long each run may take
    #[arg(long, value_name = "SECONDS", default_value_t = 300, value_parser = clap::value_parser!(u64).range(1..))]
    timeout: u64,
}

const STEPS: [&str; 3] = ["clean", "violation", "restored"];

#[derive(Serialize)]
struct Body<'a> {
    proven: bool,
    /// Whether an agent's hook or a pre-commit step runs the check.
    edit_time: bool,
    ci: bool,
    /// As far as they went.
    runs: Vec<Step>,
    wired: Vec<Wired<'a>>,
    /// The files that `--old` left as they are now.
    kept: &'a [String],
}

#[derive(Serialize)]
struct Step {
    step: &'static str,
    /// Null when it timed out.
    exit_code: Option<i32>,
}

#[derive(Serialize)]
struct Wired<'a> {
    stage: &'static str,
    file: &'a str,
    line: u32,
}

enum Violation {
    Patch(Vec<u8>),
    Commit(String),
}

pub fn run(args: &Args, cx: &Context) -> Result<Outcome> {
    let workspace = cx.workspace()?;
    let (mut instance, check) = (workspace.instance()?, args.check.as_str());
    let violation = violation(args, &workspace)?;
    let folder = from_root(&workspace, &environment::current_folder()?)?;
    let extra = args.keep.iter().map(|path| Ok(from_root(&workspace, path)?.display().to_string()));
    let extra = extra.collect::<Result<Vec<_>>>()?;
    let repository = repository::survey(&workspace, &mut instance, Some(check))?;
    let wiring = instance.find_wiring(&repository, check)?;

    let scratch = Scratch::copy_of(workspace.root(), &extra)?;
    let mut kept = Vec::new();
    match &violation {
        // A patch that does not apply is refused before anything slow has run.
        Violation::Patch(patch) => scratch.plant(patch, &folder)?,
        Violation::Commit(_) => kept = [&wiring.parts[..], &scratch.untracked, &extra].concat(),
    }
    kept.sort_unstable();
    kept.dedup();
    let (mut runs, mut reason) = (Vec::new(), None);
    while runs.len() < STEPS.len() && reason.is_none() {
        match (runs.len(), &violation) {
            (1, Violation::Patch(patch)) => {
                scratch.plant(patch, &folder)?;
                if args.unstaged {
                    scratch.unstage()?;
                }
            }
            (1, Violation::Commit(commit)) => scratch.rewind(commit, &kept)?,
            _ => scratch.restore()?,
        }
        runs.push(scratch.run(check, &folder, Duration::from_secs(args.timeout))?);
        reason = instance.assess_runs(check, &runs)?;
    }

    let is_wired = |stage| wiring.places.iter().any(|place| place.stage == stage);
    let body = Body {
        proven: reason.is_none(),
        edit_time: is_wired(Stage::EditTime),
        ci: is_wired(Stage::Ci),
        runs: STEPS.iter().zip(&runs).map(|(step, run)| Step { step, exit_code: run.exit_code }).collect(),
        wired: wiring.places.iter().map(Wired::from).collect(),
        kept: &kept,
    };
    let problems: Vec<_> = reason.into_iter().chain(wiring.problems.iter().cloned()).collect();
    cx.output.report(&body, &problems, |text| write_body(text, &body))?;
    Ok(Outcome::found_if(!body.proven))
}

fn violation(args: &Args, workspace: &Workspace) -> Result<Violation> {
    let Some(path) = &args.plant else {
        let revision = args.old.as_deref().unwrap_or_default();
        let problem = Problem::new("unknown-commit", format!("`{revision}` is not a commit of this repository"));
        let commit = workspace.git().commit(revision).map(Violation::Commit);
        return commit.ok_or_else(|| Failure::input(problem.help("find one that had the violation with `git log`")));
    };
    let mut piped = Vec::new();
    let patch = if path == "-" { io::stdin().read_to_end(&mut piped).map(|_| piped) } else { std::fs::read(path) };
    patch.map(Violation::Patch).map_err(Failure::unreadable("read", path, "give --plant a file that `git diff` wrote"))
}

fn from_root(workspace: &Workspace, path: &Path) -> Result<PathBuf> {
    let inside = resolved(path).strip_prefix(workspace.root()).ok().filter(|_| path.exists()).map(Path::to_owned);
    let problem = Problem::new("not-in-project", "there is no such path in this project").in_file(path.display());
    inside.ok_or_else(|| Failure::input(problem.help("name a file or folder below the project's root")))
}

impl<'a> From<&'a Place> for Wired<'a> {
    fn from(place: &'a Place) -> Self {
        Self { stage: if place.stage == Stage::Ci { "ci" } else { "edit_time" }, file: &place.file, line: place.line }
    }
}

fn write_body(text: &mut String, body: &Body) -> fmt::Result {
    writeln!(text, "{}", if body.proven { "Proven: the check can fail." } else { "Not proven." })?;
    for Step { step, exit_code } in &body.runs {
        let result = match exit_code {
            Some(0) => "passed".to_owned(),
            Some(code) => format!("failed, with exit code {code}"),
            None => "timed out".to_owned(),
        };
        writeln!(text, "  {:<11}{result}", format!("{step}:"))?;
    }
    if !body.kept.is_empty() {
        writeln!(text, "  kept as they are now: {}", one_line(&body.kept.join(", ")))?;
    }
    for (stage, label, remedy) in [
        ("edit_time", "At edit time", "add it to a pre-commit step or an agent's hook"),
        ("ci", "In CI", "add it to a job"),
    ] {
        let places = body.wired.iter().filter(|place| place.stage == stage);
        match places.map(|place| format!("{}:{}", one_line(place.file), place.line)).collect::<Vec<_>>().join(", ") {
            places if places.is_empty() => writeln!(text, "{label}: not found; {remedy}")?,
            places => writeln!(text, "{label}: {places}")?,
        }
    }
    Ok(())
}
