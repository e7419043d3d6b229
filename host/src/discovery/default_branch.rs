//! Finds the project's default branch, and how files have changed on it. Nothing here fetches.

use std::path::Path;

use crate::runtime::wit::sessions::{BranchChange, Document};
use crate::sys::decode;
use crate::sys::git::{Git, resolved};

const REMOTE_PREFIX: &str = "refs/remotes/";
const LOCAL_PREFIX: &str = "refs/heads/";
/// The ref in which a clone records its remote's default branch.
const DECLARED: &str = "refs/remotes/origin/HEAD";
const USUAL_NAMES: [&str; 3] = ["main", "master", "trunk"];

/// Git's mode for a symbolic link, whose blob is a path and not a text.
const LINK_MODE: &str = "120000";

pub struct DefaultBranch {
    /// The full names of the branch's refs, with the remote-tracking one first. The first always exists.
    refs: Vec<String>,
}

impl DefaultBranch {
    /// Returns `None` if no branch is clearly the default. In an ordinary clone this runs git once.
    pub fn find(git: Git<'_>) -> Option<Self> {
        let declared = git.output(&["for-each-ref", "--format=%(symref)", DECLARED]).unwrap_or_default();
        if let Some(name) = declared.strip_prefix("refs/remotes/origin/") {
            return Some(Self { refs: refs_of(name).into() });
        }
        let configured = git.output(&["config", "init.defaultBranch"]);
        let candidates: Vec<_> = configured.as_deref().into_iter().chain(USUAL_NAMES).map(refs_of).collect();
        let mut arguments = vec!["for-each-ref", "--format=%(refname)"];
        arguments.extend(candidates.iter().flatten().map(String::as_str));
        let existing = git.output(&arguments)?;
        candidates.into_iter().find_map(|refs| {
            let refs: Vec<_> = refs.into_iter().filter(|name| existing.lines().any(|line| line == name)).collect();
            if refs.is_empty() { None } else { Some(Self { refs }) }
        })
    }

    /// The branch's names, such as `origin/main` and `main`. Either may be ahead of the other.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.refs.iter().map(|name| short_name(name))
    }

    /// The branch as it was last fetched or, if it never was, the local one.
    pub fn name(&self) -> &str {
        short_name(&self.refs[0])
    }

    /// The files of the git directory of which one changes whenever the answer of [`Self::find`] does, or the branch moves.
    pub fn ref_files(branch: Option<&Self>) -> Vec<String> {
        let mut files = Vec::from([DECLARED, "packed-refs", "reftable/tables.list"].map(str::to_owned));
        match branch.map(|branch| (&branch.refs[0], branch.refs[0].strip_prefix(LOCAL_PREFIX))) {
            Some((remote, None)) => files.push(remote.clone()),
            Some((_, Some(name))) => files.extend(refs_of(name)),
            None => files.extend(USUAL_NAMES.into_iter().flat_map(refs_of)),
        }
        files
    }

    /// What the branch has made of `files` since the checkout parted from it. Where it has changed none, this runs git
    /// twice.
    pub fn changes(&self, git: Git<'_>, files: &[Document]) -> Vec<BranchChange> {
        let tracked: Vec<_> = files.iter().filter_map(|file| Some((path_in_git(git.0, &file.name)?, file))).collect();
        if tracked.is_empty() {
            return Vec::new();
        }
        let range = format!("HEAD...{}", self.refs[0]);
        let mut arguments = vec!["diff", "--raw", "-z", "--no-abbrev", "--no-renames", &range, "--"];
        arguments.extend(tracked.iter().map(|(path, _)| path.as_str()));
        let listed = offline(git, &arguments).unwrap_or_default();
        let fields: Vec<_> = listed.split('\0').collect();
        let change = |pair: &[&str]| {
            let (name, file) = tracked.iter().find(|(path, _)| path == pair[1])?;
            read_change(git, pair[0], name, &file.text)
        };
        let mut changes: Vec<_> = fields.chunks_exact(2).filter_map(change).collect();
        let unchanged: Vec<_> = tracked.iter().filter(|(path, _)| !fields.contains(&path.as_str())).collect();
        changes.extend(self.without_change(git, &unchanged));
        changes
    }

    /// Each of `files` that the branch has, with the same text before and after. It shows whether a change was undone.
    fn without_change(&self, git: Git<'_>, files: &[&(String, &Document)]) -> Vec<BranchChange> {
        if files.is_empty() {
            return Vec::new();
        }
        // An empty pattern prints all the files in one run, each line as `REF:PATH\0TEXT`.
        let mut arguments = vec!["grep", "-az", "--no-color", "--no-line-number", "--no-column", "-e", ""];
        arguments.extend([self.refs[0].as_str(), "--"]);
        arguments.extend(files.iter().map(|(path, _)| path.as_str()));
        let listed = offline(git, &arguments).unwrap_or_default();
        let mut changes = Vec::new();
        for (path, file) in files {
            let prefix = format!("{}:{path}\0", self.refs[0]);
            let text: String = listed.split_inclusive('\n').filter_map(|line| line.strip_prefix(&prefix)).collect();
            if !text.is_empty() {
                let (name, in_checkout) = (path.clone(), file.text.clone());
                changes.push(BranchChange { name, before: text.clone(), after: text, blob: None, in_checkout });
            }
        }
        changes
    }
}

fn refs_of(name: &str) -> [String; 2] {
    [format!("{REMOTE_PREFIX}origin/{name}"), format!("{LOCAL_PREFIX}{name}")]
}

fn short_name(full_name: &str) -> &str {
    full_name.strip_prefix(REMOTE_PREFIX).or(full_name.strip_prefix(LOCAL_PREFIX)).unwrap_or(full_name)
}

/// The path under which git knows the text of the file `name`, which may be a link. `None` if it is outside `root`.
fn path_in_git(root: &Path, name: &str) -> Option<String> {
    let target = resolved(&root.join(name));
    Some(target.strip_prefix(resolved(root)).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"))
}

/// Reads both sides of one record of `git diff --raw`, which is `:MODE MODE BLOB BLOB STATUS`.
fn read_change(git: Git<'_>, record: &str, name: &str, own: &str) -> Option<BranchChange> {
    let [_, mode, before, after, _] = record.split(' ').collect::<Vec<_>>()[..] else { return None };
    if mode == LINK_MODE {
        return None;
    }
    let exists = |blob: &str| blob.bytes().any(|digit| digit != b'0');
    let text = |blob| if exists(blob) { offline(git, &["cat-file", "blob", blob]) } else { Some(String::new()) };
    let blob = exists(after).then(|| after.to_owned());
    Some(BranchChange {
        name: name.to_owned(),
        before: text(before)?,
        after: text(after)?,
        blob,
        in_checkout: own.to_owned(),
    })
}

/// Runs git with the network shut off, because a partial clone would otherwise fetch an object that it lacks.
fn offline(git: Git<'_>, arguments: &[&str]) -> Option<String> {
    let settings = [("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", ""), ("GIT_LITERAL_PATHSPECS", "1")];
    let output = git.command().envs(settings).args(arguments).output().ok()?;
    output.status.success().then(|| decode::text(&output.stdout).into_owned())
}
