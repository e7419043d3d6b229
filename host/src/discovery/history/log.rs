//! Lists the versions of the files that may hold instructions or tasks.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Output;
use std::time::UNIX_EPOCH;

use tempfile::NamedTempFile;

use super::unread;
use crate::failure::Result;
use crate::runtime::wit::types::Timestamp;
use crate::runtime::workspace::Workspace;
use crate::sys::decode;

/// The files that may be instructions, and the settings that say which of them load.
const INSTRUCTION_GLOBS: [&str; 5] =
    ["**/*.md", "**/*.mdc", ".cursorrules", ".claude/settings.json", ".codex/config.toml"];

/// Each commit is `\x01COMMITTED AUTHORED ID PARENTS`, followed by `:MODE MODE BLOB BLOB STATUS` and a path for each file.
#[rustfmt::skip]
const LOG: [&str; 14] = [
    "-c", "log.diffMerges=separate", "log", "--format=%x01%ct %at %H %P", "-z", "--raw", "--no-abbrev", "--no-renames", "-m",
    "--root", "--reverse", "--topo-order", "--no-show-signature", "--no-color",
];

/// One state of one file.
pub struct Version {
    /// When the version was committed, or else when the file was saved.
    pub time: Timestamp,
    /// When the commit was first written. A rebase does not change this.
    pub authored: Timestamp,
    pub content: Content,
}

pub enum Content {
    /// The id of a blob.
    Blob(String),
    /// The id of a blob that holds the target of a symbolic link.
    Link(String),
    Deleted,
    /// The file on disk, which has changed since its last commit.
    Uncommitted,
}

/// A commit with one parent. A merge repeats the changes of its branch, and so is none.
pub(super) struct Commit {
    pub id: String,
    pub time: Timestamp,
    pub changes: Vec<FileChange>,
}

/// The blobs of one file before and after a commit. `None` where it was missing, or a link.
pub(super) struct FileChange {
    pub path: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

/// The versions that HEAD's history has of the files that may hold instructions or tasks.
pub struct FileLog {
    /// The versions of each file, oldest first, by its path relative to the root.
    pub(super) files: BTreeMap<String, Vec<Version>>,
    /// Each comes after its ancestors.
    pub(super) commits: Vec<Commit>,
    /// The files on disk that git has never known.
    pub(super) new_files: Vec<String>,
    globs: Vec<String>,
    has_commits: bool,
    /// The cache's file and its new text, if the log was not found there.
    unsaved: Option<(PathBuf, String)>,
}

impl FileLog {
    /// A log without commits, in which every file is new.
    pub fn without_git(task_globs: Vec<String>) -> Self {
        let globs = INSTRUCTION_GLOBS.map(str::to_owned).into_iter().chain(task_globs).collect();
        Self {
            files: BTreeMap::new(),
            commits: Vec::new(),
            new_files: Vec::new(),
            globs,
            has_commits: false,
            unsaved: None,
        }
    }

    pub fn forget_commits(&mut self) {
        (self.files, self.commits, self.new_files, self.has_commits) = Default::default();
    }

    /// Adds the commits of HEAD. There are none outside git, and before the first commit.
    pub fn read_commits(&mut self, workspace: &Workspace) -> Result<()> {
        let Some(git_dir) = &workspace.project.git_dir else { return Ok(()) };
        let head = run(workspace, &["rev-parse", "--verify", "--quiet", "HEAD"], &[])?;
        if head.status.code() == Some(1) && head.stderr.is_empty() {
            return Ok(());
        }
        let head = succeeded(head)?.trim().to_owned();

        // Deepening a shallow clone changes the history without moving HEAD.
        let shallow_ends = fs::read(Path::new(git_dir).join("shallow")).ok();
        let key = format!("{head} {}", hash((shallow_ends, &self.globs, LOG)));
        let cache = workspace.environment.private_path("history").join(hash(workspace.root()));
        let cached = fs::read_to_string(&cache).unwrap_or_default();
        if let Some(output) = cached.strip_suffix(&key) {
            self.add_commits(output);
        } else {
            let output = succeeded(run(workspace, &[&LOG[..], &[head.as_str()]].concat(), &self.globs)?)?;
            self.add_commits(&output);
            self.unsaved = Some((cache, output + &key));
        }
        self.has_commits = true;
        Ok(())
    }

    /// Keeps the log for later runs. A failure costs them only time, and is ignored.
    pub fn save(&mut self) {
        let Some((path, text)) = self.unsaved.take() else { return };
        let Some(folder) = path.parent() else { return };
        if fs::create_dir_all(folder).is_ok()
            && let Ok(mut file) = NamedTempFile::new_in(folder)
            && file.write_all(text.as_bytes()).is_ok()
        {
            let _ = file.persist(path);
        }
    }

    /// Adds the files that have changed on disk since their last commit, or that have none. Without git, only those
    /// at the root are found.
    pub fn add_uncommitted(&mut self, workspace: &Workspace) -> Result<()> {
        let root = workspace.root();
        let mut paths: Vec<_> = self.globs.iter().map(|glob| glob.trim_start_matches("**/").to_owned()).collect();
        if self.has_commits {
            let arguments = ["status", "--porcelain", "-z", "--untracked-files=all", "--no-renames"];
            let status = succeeded(run(workspace, &arguments, &self.globs)?)?;
            paths = status.split_terminator('\0').filter_map(|entry| entry.get(3..)).map(str::to_owned).collect();
        }
        for path in paths {
            let Some(time) = modified(&root.join(&path)) else { continue };
            match self.files.get_mut(&path) {
                Some(versions) => {
                    let time = versions.last().map_or(time, |last| time.max(last.time));
                    versions.push(Version { time, authored: time, content: Content::Uncommitted });
                }
                None => self.new_files.push(path),
            }
        }
        Ok(())
    }

    /// The time of every version, in ascending order.
    pub fn times(&self) -> Vec<Timestamp> {
        let mut times: Vec<_> = self.files.values().flatten().map(|version| version.time).collect();
        times.sort_unstable();
        times
    }

    /// The first time after `after` at which any of `files` changed.
    pub(super) fn next_change(&self, files: &BTreeSet<&str>, after: Timestamp) -> Option<Timestamp> {
        let versions = files.iter().flat_map(|&name| &self.files[name]);
        versions.map(|version| version.time).filter(|&time| time > after).min()
    }

    /// Whether the file at `path` is in the log for its instructions, rather than for its tasks.
    pub(super) fn is_for_instructions(path: &str) -> bool {
        INSTRUCTION_GLOBS.iter().any(|glob| path.ends_with(glob.trim_start_matches("**/*")))
    }

    fn add_commits(&mut self, output: &str) {
        let (mut time, mut authored, mut has_one_parent) = (0, 0, false);
        let mut fields = output.split('\0').map(str::trim_start);
        while let Some(field) = fields.next() {
            if let Some(header) = field.strip_prefix('\x01')
                && let [committed, written, id, parents @ ..] = &header.split_whitespace().collect::<Vec<_>>()[..]
            {
                let milliseconds = |seconds: &str| seconds.parse::<Timestamp>().unwrap_or(0).saturating_mul(1000);
                (time, authored) = (milliseconds(committed), milliseconds(written));
                has_one_parent = parents.len() == 1;
                if has_one_parent {
                    self.commits.push(Commit { id: (*id).to_owned(), time, changes: Vec::new() });
                }
            } else if let [old_mode, mode, old_blob, blob, _] = field.split(' ').collect::<Vec<_>>()[..]
                && let Some(path) = fields.next()
            {
                let content = match mode {
                    "120000" => Content::Link(blob.to_owned()),
                    _ if mode.starts_with("100") => Content::Blob(blob.to_owned()),
                    _ => Content::Deleted,
                };
                self.files.entry(path.to_owned()).or_default().push(Version { time, authored, content });
                if has_one_parent && let Some(commit) = self.commits.last_mut() {
                    let before = old_mode.starts_with(":100").then(|| old_blob.to_owned());
                    let after = mode.starts_with("100").then(|| blob.to_owned());
                    commit.changes.push(FileChange { path: path.to_owned(), before, after });
                }
            }
        }
        for versions in self.files.values_mut() {
            versions.sort_by_key(|version| version.time);
        }
    }
}

/// When the file at `path` was last saved. `None` if there is no such file.
pub(super) fn modified(path: &Path) -> Option<Timestamp> {
    let metadata = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
    metadata.modified().ok()?.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis().try_into().ok()
}

/// Runs git on the files that match `globs`.
fn run(workspace: &Workspace, arguments: &[&str], globs: &[String]) -> Result<Output> {
    let mut command = workspace.git().command();
    for variable in ["GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS"] {
        command.env_remove(variable);
    }
    command.args(arguments);
    if !globs.is_empty() {
        command.arg("--").args(globs.iter().map(|glob| pathspec(glob)));
    }
    command.output().map_err(unread)
}

/// Rewrites `**/Makefile` as `*Makefile`, which git compares as a suffix, in a sixth of the time. That also matches a few
/// other files, such as `OldMakefile`, and those are never read as tasks.
fn pathspec(glob: &str) -> String {
    glob.replace("**/*", "*").replace("**/", "*").replace("**", "*")
}

/// What git printed, or a failure with the first line of its complaint.
fn succeeded(output: Output) -> Result<String> {
    if output.status.success() {
        return Ok(decode::text(&output.stdout).into_owned());
    }
    Err(unread(decode::text(&output.stderr).lines().next().unwrap_or(&output.status.to_string())))
}

fn hash(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}
