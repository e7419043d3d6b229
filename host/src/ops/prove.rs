//! Shows that a check can fail, by running it in a scratch copy of the project with and without a violation.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::scratch::Scratch;
use crate::discovery::repository;
use crate::failure::{Failure, Problem, Result};
use crate::runtime::wit::checks::{Run, Wiring};
use crate::runtime::workspace::Workspace;
use crate::sys::environment::current_folder;
use crate::sys::git::resolved;

pub struct Request {
    /// The check's command line.
    pub check: String,
    pub violation: Violation,
    /// Files and folders that the check needs as they are now, even if git ignores them.
    pub keep: Vec<PathBuf>,
    /// The time limit for each run.
    pub timeout: Duration,
}

/// The change that the check should catch.
pub enum Violation {
    Patch { patch: Vec<u8>, unstaged: bool },
    Commit(String),
}

/// The state of the scratch copy during one run of the check.
#[derive(Clone, Copy)]
pub enum Step {
    Clean,
    Violation,
    Restored,
}

/// The steps, in the order in which they run.
pub const STEPS: [Step; 3] = [Step::Clean, Step::Violation, Step::Restored];

pub struct Proof {
    /// One for each of [`STEPS`], up to the first that went wrong.
    pub runs: Vec<Run>,
    /// Why the runs do not prove the check. `None` if they do.
    pub objection: Option<Problem>,
    /// The hooks and CI jobs that run the check.
    pub wiring: Wiring,
    /// The files that stayed as they are now while the rest went back to an old commit.
    pub kept: Vec<String>,
}

pub fn run(workspace: &Workspace, Request { check, violation, keep, timeout }: &Request) -> Result<Proof> {
    let mut instance = workspace.instance()?;
    let folder = from_root(workspace, &current_folder()?)?;
    let mut extra = Vec::new();
    for path in keep {
        extra.push(from_root(workspace, path)?.display().to_string());
    }
    let repository = repository::survey(workspace, &mut instance, Some(check))?;
    let wiring = instance.find_wiring(&repository, check)?;

    let scratch = Scratch::copy_of(workspace.root(), &extra)?;
    let mut kept = Vec::new();
    match violation {
        // Try the patch now, so that one that does not apply is refused before the slow runs.
        Violation::Patch { patch, .. } => scratch.plant(patch, &folder)?,
        Violation::Commit(_) => kept = [&wiring.parts[..], &scratch.untracked, &extra].concat(),
    }
    kept.sort_unstable();
    kept.dedup();

    let (mut runs, mut objection) = (Vec::new(), None);
    for step in STEPS {
        match (step, violation) {
            (Step::Violation, Violation::Patch { patch, unstaged }) => {
                scratch.plant(patch, &folder)?;
                if *unstaged {
                    scratch.unstage()?;
                }
            }
            (Step::Violation, Violation::Commit(commit)) => scratch.rewind(commit, &kept)?,
            (Step::Clean | Step::Restored, _) => scratch.restore()?,
        }
        runs.push(scratch.run(check, &folder, *timeout)?);
        objection = instance.assess_runs(check, &runs)?;
        if objection.is_some() {
            break;
        }
    }
    Ok(Proof { runs, objection, wiring, kept })
}

impl Violation {
    /// Reads a patch from the file at `path`, or from standard input if `path` is `-`.
    pub fn read_patch(path: &Path, unstaged: bool) -> Result<Self> {
        let mut piped = Vec::new();
        let patch = if path == "-" { io::stdin().read_to_end(&mut piped).map(|_| piped) } else { std::fs::read(path) };
        let patch = patch.map_err(Failure::unreadable("read", path, "give --plant a file that `git diff` wrote"))?;
        Ok(Self::Patch { patch, unstaged })
    }

    pub fn find_commit(workspace: &Workspace, revision: &str) -> Result<Self> {
        let Some(commit) = workspace.git().commit(revision) else {
            let problem = Problem::new("unknown-commit", format!("`{revision}` is not a commit of this repository"));
            return Err(Failure::input(problem.help("find one that had the violation with `git log`")));
        };
        Ok(Self::Commit(commit))
    }
}

/// Makes `path` relative to the project's root. Fails if it does not exist, or is outside the project.
fn from_root(workspace: &Workspace, path: &Path) -> Result<PathBuf> {
    match resolved(path).strip_prefix(workspace.root()) {
        Ok(inside) if path.exists() => Ok(inside.to_owned()),
        _ => {
            let problem =
                Problem::new("not-in-project", "there is no such path in this project").in_file(path.display());
            Err(Failure::input(problem.help("name a file or folder below the project's root")))
        }
    }
}
