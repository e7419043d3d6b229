//! Finding the checkout of a folder or of a session.

use super::{Decision, Facts};
use crate::base::paths;
use crate::base::wit::checkouts::{Probe, Question, SessionPlace};
use crate::base::wit::sessions::Recollection;
use crate::store::project::Project;

/// The project that `folder` is in.
pub fn find_project(facts: Facts<'_>, folder: &str) -> Decision<Project> {
    let locations = Question::git(folder, &["rev-parse", "--git-common-dir", "--show-toplevel"]);
    facts.ask_together([locations.clone(), list_remotes(folder), Question::about(Probe::RealPath, folder)])?;

    // Where there is no work tree, as beside a bare repository, git prints the first line and then fails.
    let printed = facts.answer(locations)?.text.trim_end_matches(['\n', '\r']);
    let (named_git_dir, named_root) = printed.split_once('\n').unwrap_or((printed, ""));
    let resolve = |named: &str| if named.is_empty() { Ok(None) } else { facts.real_path(&join(folder, named)) };

    // Git may be missing, or refuse a repository that another user owns. The files in `.git` then give the answers.
    let root = match resolve(named_root)? {
        Some(root) => root,
        None => nearest_root(facts, facts.real_path(folder)?.unwrap_or(folder))?,
    };
    let git_dir = match resolve(named_git_dir)? {
        Some(git_dir) => Some(git_dir),
        None => shared_git_dir(facts, root)?,
    };
    // A folder whose name is not UTF-8 reaches git misspelt, but its root may not.
    let remotes = remotes(facts, if printed.is_empty() { root } else { folder })?;
    Ok(Project { root: root.to_owned(), git_dir: git_dir.map(str::to_owned), remotes })
}

/// The root of each worktree of the project's repository, the project's own first.
pub fn find_worktrees(facts: Facts<'_>, project: &Project) -> Decision<Vec<String>> {
    let mut roots = vec![project.root.clone()];
    let Some(git_dir) = &project.git_dir else { return Ok(roots) };
    if !facts.is_folder(&join(git_dir, "worktrees"))? {
        return Ok(roots);
    }
    let listed = facts.text(Question::git(&project.root, &["worktree", "list", "--porcelain"]))?.unwrap_or_default();
    let named: Vec<_> = listed.lines().filter_map(|line| line.strip_prefix("worktree ")).collect();
    facts.ask_together(named.iter().map(|root| Question::about(Probe::RealPath, root)))?;
    for root in named {
        // Git may spell the project's own root differently, as it does on Windows.
        if facts.real_path(root)? != Some(&project.root) {
            roots.push(root.to_owned());
        }
    }
    Ok(roots)
}

/// Where the agent with this mark reads its withdrawals. `folder` is where the agent works now.
pub fn locate_session(
    facts: Facts<'_>,
    mark: &Recollection,
    folder: Option<&str>,
    reread_remotes: bool,
) -> Decision<SessionPlace> {
    let mut project = mark.project.clone();
    if facts.is_folder(&project.root)? {
        if reread_remotes {
            project.remotes = remotes(facts, &project.root)?;
        }
    } else if let Some(checkout) = stand_in(facts, mark, folder)? {
        // Two repositories are one project when one is a remote of the other. So listing the stand-in as a remote lets
        // the agent hear the rows that are written there.
        project.remotes = checkout.remotes.iter().chain(&checkout.git_dir).cloned().collect();
        return Ok(SessionPlace { project, checkout });
    }
    Ok(SessionPlace { checkout: project.clone(), project })
}

/// A checkout that can replace the mark's, which is gone: it has the same git directory, or the commit that the session
/// began at.
fn stand_in(facts: Facts<'_>, mark: &Recollection, folder: Option<&str>) -> Decision<Option<Project>> {
    let old_git_dir = mark.project.git_dir.as_deref();
    let main_worktree = old_git_dir.and_then(|git_dir| git_dir.strip_suffix(".git")?.strip_suffix(['/', '\\']));
    for folder in [folder, main_worktree].into_iter().flatten() {
        if !facts.is_folder(folder)? {
            continue;
        }
        let candidate = find_project(facts, folder)?;
        let Some(git_dir) = candidate.git_dir.as_deref() else { continue };
        if Some(git_dir) == old_git_dir || has_commit(facts, &candidate.root, mark.commit.as_deref())? {
            return Ok(Some(candidate));
        }
    }
    Ok(None)
}

fn has_commit(facts: Facts<'_>, root: &str, commit: Option<&str>) -> Decision<bool> {
    let Some(commit) = commit else { return Ok(false) };
    let arguments = ["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{commit}^{{commit}}")];
    Ok(facts.answer(Question::git(root, &arguments))?.succeeded)
}

fn list_remotes(folder: &str) -> Question {
    Question::git(folder, &["remote", "--verbose"])
}

/// The address that each remote fetches from.
fn remotes(facts: Facts<'_>, folder: &str) -> Decision<Vec<String>> {
    let listed = facts.text(list_remotes(folder))?.unwrap_or_default();
    let remotes = listed.lines().filter_map(|line| line.split_once(" (fetch)")?.0.split_once('\t'));
    Ok(remotes.map(|(_name, address)| address.to_owned()).collect())
}

/// The nearest folder at or above `folder` that has a `.git`, or else `folder` itself.
fn nearest_root<'a>(facts: Facts<'_>, folder: &'a str) -> Decision<&'a str> {
    let mut candidates = vec![folder];
    for (separator, _) in folder.rmatch_indices(['/', '\\']) {
        // The top folder keeps its separator: `/`, or `C:\`.
        let is_top = !folder[..separator].contains(['/', '\\']);
        candidates.push(&folder[..separator + usize::from(is_top)]);
    }
    let head = |root: &str| Question::about(Probe::RealPath, &join(root, ".git/HEAD"));
    let pointer = |root: &str| Question::about(Probe::SmallFile, &join(root, ".git"));
    facts.ask_together(candidates.iter().flat_map(|root| [head(root), pointer(root)]))?;
    for root in candidates {
        if facts.answer(head(root))?.succeeded || facts.answer(pointer(root))?.succeeded {
            return Ok(root);
        }
    }
    Ok(folder)
}

/// The git directory of the worktree at `root` alone. In a linked worktree, `.git` is a file that names it.
pub(super) fn own_git_dir(facts: Facts<'_>, root: &str) -> Decision<String> {
    let dot_git = join(root, ".git");
    match facts.small_file(&dot_git)?.and_then(|text| text.strip_prefix("gitdir:")) {
        Some(named) => Ok(join(root, named.trim())),
        None => Ok(dot_git),
    }
}

/// The git directory that all worktrees share, found without git.
fn shared_git_dir<'a>(facts: Facts<'a>, root: &str) -> Decision<Option<&'a str>> {
    let mut git_dir = own_git_dir(facts, root)?;
    if let Some(named) = facts.small_file(&join(&git_dir, "commondir"))? {
        git_dir = join(&git_dir, named.trim());
    }
    if facts.exists(&join(&git_dir, "HEAD"))? { facts.real_path(&git_dir) } else { Ok(None) }
}

/// `path` as seen from `folder`. Unlike in a transcript, `~` is an ordinary name here.
pub(super) fn join(folder: &str, path: &str) -> String {
    if paths::is_absolute(path) { path.to_owned() } else { format!("{}/{path}", folder.trim_end_matches('/')) }
}
