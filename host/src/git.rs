//! Asking the user's own git.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;

use crate::wit::types::Project;

/// A git hook sets these for its own repository, and they would override the folder that we name.
pub const LOCATION_VARIABLES: [&str; 4] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE"];

/// Git, in one folder.
#[derive(Clone, Copy)]
pub struct Git<'a>(pub &'a Path);

impl Git<'_> {
    pub fn command(self) -> Command {
        let mut command = Command::new("git");
        command.arg("-C").arg(self.0).env("GIT_OPTIONAL_LOCKS", "0").stdin(Stdio::null());
        for name in LOCATION_VARIABLES {
            command.env_remove(name);
        }
        command
    }

    /// What the command printed, less the last line break; none when it failed or there is no git.
    pub fn output(self, arguments: &[&str]) -> Option<String> {
        let output = self.command().args(arguments).output().ok().filter(|output| output.status.success())?;
        Some(String::from_utf8_lossy(&output.stdout).trim_end_matches(['\n', '\r']).to_owned())
    }

    /// The commit that `revision` names.
    pub fn commit(self, revision: &str) -> Option<String> {
        self.output(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{revision}^{{commit}}")])
    }

    /// Each remote's name and address.
    pub fn remotes(self) -> Vec<(String, String)> {
        let listed = self.output(&["remote", "--verbose"]).unwrap_or_default();
        let remotes = listed.lines().filter_map(|line| line.split_once(" (fetch)")?.0.split_once('\t'));
        remotes.map(|(name, url)| (name.to_owned(), url.to_owned())).collect()
    }

    /// What `git ls-files` lists with these options, under the usual rules for ignoring.
    pub fn files(self, options: &[&str]) -> Option<Vec<String>> {
        let listed = self.output(&[&["ls-files", "-z", "--exclude-standard"], options].concat())?;
        Some(listed.split_terminator('\0').map(str::to_owned).collect())
    }

    /// The project that the folder is in.
    pub fn project(self) -> Project {
        let (folders, remotes) = thread::scope(|scope| {
            let remotes = scope.spawn(|| self.remotes());
            (self.output(&["rev-parse", "--show-toplevel", "--git-common-dir"]), remotes.join().unwrap_or_default())
        });
        let Some((root, git_dir)) = folders.as_ref().and_then(|folders| folders.split_once('\n')) else {
            return self.project_without_git();
        };
        let git_dir = Some(resolved(&self.0.join(git_dir)).display().to_string());
        Project { root: root.to_owned(), git_dir, remotes: remotes.into_iter().map(|(_, url)| url).collect() }
    }

    /// Git may be missing, or refuse a repository that another user owns. The ledger is still at the root.
    fn project_without_git(self) -> Project {
        let folder = resolved(self.0);
        let is_root = |folder: &&Path| folder.join(".git/HEAD").exists() || folder.join(".git").is_file();
        let root = folder.ancestors().find(is_root).unwrap_or(&folder);
        Project { root: root.display().to_string(), git_dir: None, remotes: Vec::new() }
    }
}

/// `path` made absolute and free of links or, when it leads nowhere, as it is.
pub fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
