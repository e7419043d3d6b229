//! A copy of the user's working tree that a check may run in, and be given violations in.
//!
//! It is a repository of its own that borrows the user's objects. Nothing in it leads back to the user's files.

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
use crate::sys::git;
use crate::sys::git::Git;

/// Ignored folders that hold what a check runs. The other ignored ones hold what it makes.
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
    /// Copies what git does not ignore, uncommitted changes included, git's hooks, tool folders, settings and `extra`.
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
        let (root, user) = (self.paths.from.as_path(), Git(&self.paths.from));
        let head = user.commit("HEAD");
        match &head {
            Some(head) => {
                // A check may compare with any branch, so the copy has every ref under its own name.
                let clone =
                    ["-c", "clone.defaultRemoteName=origin", "clone", "-q", "--mirror", "--shared", "--template="];
                self.git(&[&clone[..], &[&root.to_string_lossy(), ".git"]].concat())?;
                self.git(&["config", "--file=.git/config", "core.bare", "false"])?;
                // A push must go nowhere.
                self.git(&["config", "--remove-section", "remote.origin"])?;
                self.git(&["update-ref", "--no-deref", "HEAD", head])?;
                self.git(&["read-tree", head])?
            }
            None => self.git(&["init", "-q", "--template="])?,
        };
        self.paths.copy(".git/hooks".as_ref(), true)?;
        // Outside git, the copy's own empty repository applies the folder's ignore files.
        let own = format!("--git-dir={}", self.paths.to.join(".git").display());
        let list = |options: &[&str]| {
            let borrowed = [&[&own, "--work-tree=.", "ls-files", "-z", "--exclude-standard"], options].concat();
            let by_own = || Some(user.output(&borrowed)?.split_terminator('\0').map(str::to_owned).collect());
            user.files(options).or_else(by_own).unwrap_or_default()
        };
        // A name that ends in a slash is another repository inside this one.
        let untracked: Vec<_> = list(&["--others"]).into_iter().filter(|name| !name.ends_with('/')).collect();
        list(&["--cached"]).iter().chain(&untracked).try_for_each(|name| self.paths.copy(name.as_ref(), false))?;
        self.git(&["add", "--all", "--force"])?;
        self.git(&["commit", "-q", "--allow-empty", "--no-gpg-sign", "-m", "The working tree"])?;

        let mut ignored = list(&["--others", "--ignored", "--directory"]);
        ignored.retain(|name| match name.strip_suffix('/') {
            Some(folder) => TOOL_FOLDERS.iter().any(|tools| Path::new(folder).ends_with(tools)),
            None => root.join(name).metadata().is_ok_and(|metadata| metadata.len() <= SETTINGS_LIMIT),
        });
        ignored.iter().chain(extra).try_for_each(|name| self.paths.copy(name.as_ref(), true))?;
        // What ignores them for the user may be missing here, or at an old commit.
        let excluded: String = ignored.iter().chain(extra).map(|name| format!("/{name}\n")).collect();
        let info = self.paths.to.join(".git/info");
        let written = fs::create_dir_all(&info).and_then(|()| fs::write(info.join("exclude"), excluded));
        written.map_err(Failure::io("write in", &info))?;
        (self.clean, self.untracked) = (self.git(&["rev-parse", "HEAD"])?, untracked);
        Ok(())
    }

    /// Applies and stages `patch`, whose paths start from the root or from `folder`, with or without `a/` and `b/`.
    pub fn plant(&self, patch: &[u8], folder: &Path) -> Result<()> {
        self.restore()?;
        let file = self.folder.path().join("violation.patch");
        fs::write(&file, patch).map_err(Failure::io("write", &file))?;
        let (file, within) = (file.to_string_lossy(), format!("--directory={}", folder.display()));
        let apply =
            |options: &[&str]| self.git(&[&["apply", "--index", "--whitespace=nowarn", &file], options].concat());
        let applied = apply(&[]).or_else(|first| {
            let others: [&[&str]; 3] = [&["-p0"], &[&within], &["-p0", &within]];
            others.into_iter().find_map(|options| apply(options).ok()).ok_or(first)
        });
        applied.map(drop).map_err(|failure| {
            let problem = Problem::new("bad-patch", format!("the patch does not apply: {}", failure.problem.message));
            Failure::input(problem.help("make the violation, save it with `git diff > violation.patch`, and undo it"))
        })
    }

    /// Leaves what is staged only in the working tree, where `git diff` shows it, new files too.
    pub fn unstage(&self) -> Result<()> {
        self.git(&["reset", "-q", "--intent-to-add"]).map(drop)
    }

    /// Goes back to `commit`, except in `kept`.
    pub fn rewind(&self, commit: &str, kept: &[String]) -> Result<()> {
        self.restore()?;
        self.git(&["reset", "-q", "--hard", commit])?;
        // One that is ignored is in no commit, and has stayed.
        let keep = |name: &String| drop(self.git(&["--literal-pathspecs", "checkout", "-q", &self.clean, "--", name]));
        kept.iter().for_each(keep);
        Ok(())
    }

    /// Goes back to the files as they were copied. What a run left in ignored folders stays, as it would for the user.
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
        // An active virtual environment, for one, is named by PATH and VIRTUAL_ENV.
        let variables = env::vars_os().filter_map(|(name, value)| Some((name, self.paths.in_text(value.to_str()?))));
        // Python would take a file that changed within a second, and kept its size, for the one that it has cached.
        command.envs(variables.filter(|(name, _)| name != "HOME")).env("PYTHONDONTWRITEBYTECODE", "1");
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
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim().replace('\n', "; ");
        if !output.status.success() {
            return Err(Failure::failed(Problem::new("git", format!("git says: {}", text(&output.stderr)))));
        }
        Ok(text(&output.stdout))
    }
}
