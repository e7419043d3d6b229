//! The facts about a project that its guards need, and the test of whether they still hold.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use takeback_adapters::Call;

use crate::failure::Result;
use crate::hook::checkouts::{Checkouts, agent_of, entered_worktree};
use crate::hook::idle::file_state;
use crate::runtime::store::{
    FINDINGS_ROW_FOLDER, MACHINE_CLAIM_GUARD, MACHINE_FINDINGS, REPOSITORY_CLAIM_GUARD, REPOSITORY_FINDINGS,
    REPOSITORY_FOLDER,
};
use crate::runtime::wit::guards::Cue;
use crate::runtime::wit::history::FileVersion;
use crate::runtime::wit::types::Project;
use crate::runtime::{GuardHandle, Instance, SessionGuard};
use crate::sys::decode;
use crate::sys::environment::Environment;
use crate::sys::git::{Git, resolved};

#[derive(Serialize, Deserialize)]
pub struct ProjectFacts {
    /// Whether any rule is guarded.
    pub has_guards: bool,
    /// The cues of the calls that the guard against withdrawn claims wants to see. Empty while it is off.
    pub claim_cues: Vec<Cue>,
    root: String,
    git_dir: Option<String>,
    /// Paths from the root. Empty unless a guard has a duty.
    task_files: Vec<String>,
    /// The metadata of the files that switch guards on, and of the task files, taken before they were read.
    fingerprint: String,
}

impl ProjectFacts {
    /// Finds the session's project, and has its guards loaded into the `restored` guard or into a new one.
    pub fn load(
        environment: &Environment,
        call: &Call,
        mut instance: Instance,
        restored: Option<GuardHandle>,
        is_beginning: bool,
    ) -> Result<(SessionGuard, Self)> {
        let project = open_project(&mut instance, call)?;
        let root = Path::new(&project.root);
        let handle = match restored {
            Some(handle) => handle,
            None => {
                // The client's spelling of the folder is kept, because the paths in its calls start with that.
                let folder = call.cwd.as_deref().filter(|cwd| resolved(cwd).starts_with(root)).unwrap_or(root);
                instance.create_guard(call.parent.as_ref().unwrap_or(&call.session), &folder.to_string_lossy())?
            }
        };
        let mut guard = SessionGuard::new(instance, handle);

        let mut fingerprint = registry_fingerprint(environment, root);
        let has_guards = guard.load_guards(&project, is_beginning, call.surface.reports_prompts())? > 0;
        if has_guards {
            let worktrees = guard.instance().find_worktrees(&project)?;
            guard.add_worktrees(&worktrees)?;
        }
        let mut task_files = Vec::new();
        if guard.needs_task_files()? {
            task_files = find_task_files(root, &guard.instance().task_file_globs()?);
            fingerprint += &task_fingerprint(root, &task_files);
        }
        let claim_cues = guard.instance().claim_guard_cues(&project)?;
        Ok((
            guard,
            Self { has_guards, claim_cues, root: project.root, git_dir: project.git_dir, task_files, fingerprint },
        ))
    }

    pub fn are_current(&self, environment: &Environment) -> bool {
        let root = Path::new(&self.root);
        registry_fingerprint(environment, root) + &task_fingerprint(root, &self.task_files) == self.fingerprint
    }

    /// Tells `guard` what its saved state does not hold: the tasks, and a worktree that the agent has just entered.
    pub fn tell(&self, guard: &mut SessionGuard, call: &Call) -> Result<()> {
        let project = Project { root: self.root.clone(), git_dir: self.git_dir.clone(), remotes: Vec::new() };
        if let Some(entered) = entered_worktree(&project, call.cwd.as_deref()) {
            guard.add_worktrees(&[entered.root])?;
        }
        if self.task_files.is_empty() {
            return Ok(());
        }
        let mut versions = Vec::new();
        for path in &self.task_files {
            let text = decode::file(&Path::new(&self.root).join(path)).ok();
            versions.push(FileVersion { path: path.clone(), time: 0, text });
        }
        guard.set_task_files(&versions)
    }
}

/// Finds the project that the call's agent belongs to, and opens its repository tier.
pub fn open_project(instance: &mut Instance, call: &Call) -> Result<Project> {
    let recalled = instance.recall_agent(&agent_of(call), call.parent.as_deref())?;
    let project = Checkouts::find(instance, call, recalled)?.own;
    instance.files().open_project(&project.root);
    Ok(project)
}

/// The present state of a file that a call would write. `None` if it is not a plain file of a usual size.
pub fn look_at(path: String) -> Option<FileVersion> {
    const SIZE_LIMIT: u64 = 4 << 20;
    let text = match fs::metadata(&path) {
        Ok(metadata) if metadata.is_file() && metadata.len() <= SIZE_LIMIT => Some(decode::file(path.as_ref()).ok()?),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        _ => return None,
    };
    Some(FileVersion { path, time: 0, text })
}

/// The files that match `globs` and that git does not ignore. Outside git, only those in the root are found.
fn find_task_files(root: &Path, globs: &[String]) -> Vec<String> {
    let pathspecs: Vec<_> = globs.iter().map(|glob| format!(":(glob){glob}")).collect();
    let mut options = vec!["--cached", "--others", "--"];
    options.extend(pathspecs.iter().map(String::as_str));
    let in_root = || globs.iter().map(|glob| glob.trim_start_matches("**/").to_owned()).collect();
    let mut files = Git(root).files(&options).unwrap_or_else(in_root);
    files.retain(|file| root.join(file).is_file());
    files
}

fn registry_fingerprint(environment: &Environment, root: &Path) -> String {
    let tier = root.join(REPOSITORY_FOLDER);
    let files: [PathBuf; 5] = [
        tier.join(REPOSITORY_FINDINGS),
        tier.join(FINDINGS_ROW_FOLDER),
        tier.join(REPOSITORY_CLAIM_GUARD),
        environment.state.join(MACHINE_FINDINGS),
        environment.state.join(MACHINE_CLAIM_GUARD),
    ];
    files.iter().map(|file| file_state(file)).collect()
}

fn task_fingerprint(root: &Path, task_files: &[String]) -> String {
    task_files.iter().map(|file| file_state(&root.join(file))).collect()
}
