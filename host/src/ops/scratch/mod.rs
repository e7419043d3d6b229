//! A temporary copy of the user's working tree, where `prove` plants a violation and runs a check.
//!
//! The copy is a git repository of its own, which reads the user's git objects but never writes to them. Links and
//! paths that pointed into the user's working tree point into the copy.

mod copy;
mod process;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use copy::Relocation;
use process::Cleanup;

use crate::failure::{Failure, Problem, Result};
use crate::runtime::wit::checks::Run;
use crate::sys::git::Git;
use crate::sys::{decode, git};

/// The ignored folders that are copied, because they hold the tools that a check runs. Any other ignored folder is taken
/// to be build output.
const TOOL_FOLDERS: [&str; 10] =
    ["node_modules", ".venv", "venv", "env", "vendor", ".bundle", ".yarn", ".pixi", "deps", "bin"];
/// Ignored files up to this size are copied, since some are settings.
const SETTINGS_LIMIT: u64 = 1 << 20;

pub struct Scratch {
    paths: Relocation,
    /// The commit that holds the working tree as it was copied.
    clean: String,
    /// The files that the user has not added to git.
    pub untracked: Vec<String>,
    folder: tempfile::TempDir,
    /// Removes the folder when takeback is interrupted.
    _cleanup: Cleanup,
}

impl Scratch {
    /// Copies the project at `root`: every file that git does not ignore, with its uncommitted changes, and also git's
    /// hooks, the [`TOOL_FOLDERS`], small ignored files and the paths in `extra`.
    pub fn copy_of(root: &Path, extra: &[String]) -> Result<Self> {
        let temporary = env::temp_dir();
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("takeback-prove-").tempdir().map_err(Failure::io("write in", &temporary))?;
        let place = git::resolved(folder.path());
        let paths = Relocation { from: root.to_owned(), to: place.join(root.file_name().unwrap_or("root".as_ref())) };
        fs::create_dir(&paths.to).map_err(Failure::io("create", &paths.to))?;
        let _cleanup = Cleanup::spawn("rm -rf \"$1\"", Some(&place))?;
        let mut scratch = Self { paths, clean: String::new(), untracked: Vec::new(), folder, _cleanup };
        scratch.fill(extra)?;
        Ok(scratch)
    }

    fn fill(&mut self, extra: &[String]) -> Result<()> {
        self.create_repository()?;
        self.paths.copy(".git/hooks".as_ref(), true)?;
        self.untracked = self.list_originals(&["--others"]);
        // A name that ends in a slash is another repository inside this one.
        self.untracked.retain(|name| !name.ends_with('/'));
        for name in self.list_originals(&["--cached"]).iter().chain(&self.untracked) {
            self.paths.copy(name.as_ref(), false)?;
        }
        self.git(&["add", "--all", "--force"])?;
        self.git(&["commit", "-q", "--allow-empty", "--no-gpg-sign", "-m", "The working tree"])?;
        self.clean = self.git(&["rev-parse", "HEAD"])?;
        self.copy_ignored(extra)
    }

    /// Makes the copy a repository, at the user's current commit if there is one.
    fn create_repository(&self) -> Result<()> {
        let root = self.paths.from.as_path();
        let head = Git(root).commit("HEAD");
        match &head {
            Some(head) => {
                // A check may compare with any branch, so the copy has every ref under its own name.
                let clone =
                    ["-c", "clone.defaultRemoteName=origin", "clone", "-q", "--mirror", "--shared", "--template="];
                self.git(&[&clone[..], &[&root.to_string_lossy(), ".git"]].concat())?;
                self.git(&["config", "--file=.git/config", "core.bare", "false"])?;
                // Remove the remote, so that a check cannot push to the user's repository.
                self.git(&["config", "--remove-section", "remote.origin"])?;
                self.git(&["update-ref", "--no-deref", "HEAD", head])?;
                self.git(&["read-tree", head])?
            }
            None => self.git(&["init", "-q", "--template="])?,
        };
        Ok(())
    }

    /// Runs `git ls-files` with `options` on the user's files.
    fn list_originals(&self, options: &[&str]) -> Vec<String> {
        let user = Git(&self.paths.from);
        if let Some(names) = user.files(options) {
            return names;
        }
        // The project is not in git. Borrow the copy's empty repository, so that `.gitignore` files still apply.
        let git_dir = format!("--git-dir={}", self.paths.to.join(".git").display());
        let arguments = [&[&git_dir, "--work-tree=.", "ls-files", "-z", "--exclude-standard"], options].concat();
        user.output(&arguments).unwrap_or_default().split_terminator('\0').map(str::to_owned).collect()
    }

    /// Copies `extra`, and the ignored files and folders that a check may need.
    fn copy_ignored(&self, extra: &[String]) -> Result<()> {
        let root = &self.paths.from;
        let mut ignored = self.list_originals(&["--others", "--ignored", "--directory"]);
        ignored.retain(|name| match name.strip_suffix('/') {
            Some(folder) => TOOL_FOLDERS.iter().any(|tools| Path::new(folder).ends_with(tools)),
            None => root.join(name).metadata().is_ok_and(|metadata| metadata.len() <= SETTINGS_LIMIT),
        });
        for name in ignored.iter().chain(extra) {
            self.paths.copy(name.as_ref(), true)?;
        }
        // Have the copy ignore them explicitly. The user's own ignore rules may be missing in the copy, or at an old commit.
        let excluded: String = ignored.iter().chain(extra).map(|name| format!("/{name}\n")).collect();
        let info = self.paths.to.join(".git/info");
        let written = fs::create_dir_all(&info).and_then(|()| fs::write(info.join("exclude"), excluded));
        written.map_err(Failure::io("write in", &info))
    }

    /// Applies `patch` to the clean copy, and stages it. Its paths may start from the root or from `folder`, and may have
    /// the prefixes `a/` and `b/` or not.
    pub fn plant(&self, patch: &[u8], folder: &Path) -> Result<()> {
        self.restore()?;
        let file = self.folder.path().join("violation.patch");
        fs::write(&file, patch).map_err(Failure::io("write", &file))?;
        let (file, within) = (file.to_string_lossy(), format!("--directory={}", folder.display()));
        let apply =
            |options: &[&str]| self.git(&[&["apply", "--index", "--whitespace=nowarn", &file], options].concat());
        let Err(first_failure) = apply(&[]) else { return Ok(()) };
        let other_spellings: [&[&str]; 3] = [&["-p0"], &[&within], &["-p0", &within]];
        if other_spellings.into_iter().any(|options| apply(options).is_ok()) {
            return Ok(());
        }
        let problem = Problem::new("bad-patch", format!("the patch does not apply: {}", first_failure.problem.message));
        Err(Failure::input(problem.help("make the violation, save it with `git diff > violation.patch`, and undo it")))
    }

    /// Unstages the planted patch, so that a plain `git diff` shows it, including any files that it added.
    pub fn unstage(&self) -> Result<()> {
        self.git(&["reset", "-q", "--intent-to-add"]).map(drop)
    }

    /// Resets the copy to `commit`, except for the paths in `kept`, which stay as the user has them now.
    pub fn rewind(&self, commit: &str, kept: &[String]) -> Result<()> {
        self.restore()?;
        self.git(&["reset", "-q", "--hard", commit])?;
        for name in kept {
            // This fails for an ignored path, which is in no commit. The reset did not touch such a path.
            let _ = self.git(&["--literal-pathspecs", "checkout", "-q", &self.clean, "--", name]);
        }
        Ok(())
    }

    /// Resets the files to how they were copied. What a run wrote in ignored folders stays, as it would for the user.
    pub fn restore(&self) -> Result<()> {
        self.git(&["reset", "-q", "--hard", &self.clean])?;
        self.git(&["clean", "-qfd"]).map(drop)
    }

    /// Runs `check` in the copy of `folder`.
    pub fn run(&self, check: &str, folder: &Path, limit: Duration) -> Result<Run> {
        let has_bash = env::split_paths(&env::var_os("PATH").unwrap_or_default()).any(|it| it.join("bash").is_file());
        let mut command = Command::new(if has_bash { "bash".into() } else { process::sh() });
        let folder: PathBuf = self.paths.to.join(folder);
        fs::create_dir_all(&folder).map_err(Failure::io("create", &folder))?;
        command.arg("-c").arg(self.paths.in_text(check)).current_dir(&folder);
        // Point environment variables at the copy too. PATH and VIRTUAL_ENV, for example, may name a folder in the project.
        let variables = env::vars_os().filter_map(|(name, value)| Some((name, self.paths.in_text(value.to_str()?))));
        command.envs(variables.filter(|(name, _)| name != "HOME"));
        // Turn off Python's bytecode cache, which misses an edit that keeps a file's size and comes within the same second.
        command.env("PYTHONDONTWRITEBYTECODE", "1");
        for name in git::LOCATION_VARIABLES {
            command.env_remove(name);
        }
        process::run(command, limit)
    }

    fn git(&self, arguments: &[&str]) -> Result<String> {
        let mut command = Git(&self.paths.to).command();
        for setting in ["core.hooksPath=/dev/null", "core.autocrlf=false", "gc.auto=0", "maintenance.auto=false"] {
            command.args(["-c", setting]);
        }
        command.args(["-c", "user.name=takeback", "-c", "user.email=takeback@localhost"]).args(arguments);
        let output = command.output().map_err(Failure::io("run", "git".as_ref()))?;
        let text = |bytes: &[u8]| decode::text(bytes).trim().replace('\n', "; ");
        if !output.status.success() {
            return Err(Failure::failed(Problem::new("git", format!("git says: {}", text(&output.stderr)))));
        }
        Ok(text(&output.stdout))
    }
}
