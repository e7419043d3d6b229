//! Asking the user's own git.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::runtime::wit::types::Project;
use crate::sys::parallel::beside;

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
        Some(text(&output.stdout))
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

    pub fn remote_urls(self) -> Vec<String> {
        self.remotes().into_iter().map(|(_, url)| url).collect()
    }

    /// What `git ls-files` lists with these options, under the usual rules for ignoring.
    pub fn files(self, options: &[&str]) -> Option<Vec<String>> {
        let listed = self.output(&[&["ls-files", "-z", "--exclude-standard"], options].concat())?;
        Some(listed.split_terminator('\0').map(str::to_owned).collect())
    }

    /// The tracked files in `folder` that a sparse checkout leaves out. Git must be at the checkout's root.
    pub fn left_out(self, folder: &str) -> Vec<PathBuf> {
        let is_sparse = own_dir(self.0).join("info/sparse-checkout").exists();
        let listed = is_sparse.then(|| self.files(&["-t", "--", folder])).flatten().unwrap_or_default();
        let skipped = listed.iter().filter_map(|entry| Some(self.0.join(entry.strip_prefix("S ")?)));
        skipped.filter(|path| !path.exists()).collect()
    }

    /// The project that the folder is in.
    pub fn project(self) -> Project {
        let folders = || self.command().args(["rev-parse", "--git-common-dir", "--show-toplevel"]).output();
        let (remotes, output) = beside(|| self.remote_urls(), folders);
        // Where there is no work tree, as beside a bare repository, git gives the first answer and then fails.
        let printed = output.map(|output| text(&output.stdout)).unwrap_or_default();
        let mut answers = printed.splitn(2, '\n').filter(|answer| !answer.is_empty());
        let git_dir = answers.next().map(|git_dir| self.0.join(git_dir));
        // Git may be missing, or refuse a repository that another user owns. The ledger is still at the root.
        let guess = || {
            let folder = resolved(self.0);
            root_above(&folder).unwrap_or(&folder).to_owned()
        };
        let root = answers.next().map_or_else(guess, PathBuf::from);
        let spell = |path: &Path| resolved(path).display().to_string();
        Project { git_dir: git_dir.or_else(|| common_dir(&root)).as_deref().map(spell), root: spell(&root), remotes }
    }
}

impl Project {
    /// The repository's first worktree; none when it is bare, or there is no repository.
    pub fn main_root(&self) -> Option<&Path> {
        self.git_dir.as_deref().map(Path::new).filter(|git_dir| git_dir.ends_with(".git"))?.parent()
    }
}

/// `path` made absolute and free of links or, when it leads nowhere, as it is. On Windows it starts `C:\`, as git's and
/// the clients' paths do, and not `\\?\C:\`.
pub fn resolved(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

/// The root of the checkout that `folder` is in, found without git.
pub fn root_above(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| folder.join(".git/HEAD").exists() || folder.join(".git").is_file())
}

/// The git directory that all worktrees share, by the files that git itself follows.
pub fn common_dir(root: &Path) -> Option<PathBuf> {
    let own = own_dir(root);
    Some(follow(&own, "commondir", "").unwrap_or(own)).filter(|common| common.join("HEAD").exists())
}

/// The git directory of the worktree at `root` alone.
fn own_dir(root: &Path) -> PathBuf {
    follow(root, ".git", "gitdir:").unwrap_or_else(|| root.join(".git"))
}

fn follow(folder: &Path, file: &str, prefix: &str) -> Option<PathBuf> {
    Some(folder.join(fs::read_to_string(folder.join(file)).ok()?.strip_prefix(prefix)?.trim()))
}

fn text(printed: &[u8]) -> String {
    String::from_utf8_lossy(printed).trim_end_matches(['\n', '\r']).to_owned()
}
