//! The whole texts that task files and instruction files have had.

use std::collections::BTreeSet;

use takeback_adapters::Surface;

use super::log::{Content, FileLog};
use super::snapshot::Snapshot;
use super::texts::Texts;
use crate::discovery::instructions;
use crate::failure::Result;
use crate::runtime::wit::history::FileVersion;
use crate::runtime::workspace::Workspace;
use crate::sys::decode;

/// Every version of every task file, each with the time of its commit.
pub fn task_versions(workspace: &Workspace, log: &FileLog, texts: &Texts) -> Result<Vec<FileVersion>> {
    let is_wanted = |path: &String| !FileLog::is_for_instructions(path) && !path.contains("node_modules/");
    let mut found = Vec::new();
    for (path, versions) in log.files.iter().filter(|(path, _)| is_wanted(path)) {
        for version in versions {
            let text = texts.read(path, version)?.as_deref().map(str::to_owned);
            found.push(FileVersion { path: path.clone(), time: version.time, text });
        }
    }
    for path in log.new_files.iter().filter(|path| is_wanted(path)) {
        found.push(FileVersion { path: path.clone(), time: 0, text: decode::file(&workspace.root().join(path)).ok() });
    }
    Ok(found)
}

/// Every committed version of the files that have held instructions, oldest first, each with the time it was authored.
///
/// Those files are the ones in `named`, the ones that any client knows or has loaded, and their earlier names.
pub fn instruction_versions(
    workspace: &Workspace,
    log: &FileLog,
    texts: &Texts,
    named: &[&str],
) -> Result<Vec<FileVersion>> {
    let mut paths = instruction_paths(workspace, log, texts)?;
    paths.extend(log.files.keys().map(String::as_str).filter(|path| named.contains(path)));
    add_earlier_names(log, &mut paths);

    let mut found = Vec::new();
    for path in paths.into_iter().filter(|path| !path.ends_with(".json") && !path.ends_with(".toml")) {
        for version in &log.files[path] {
            if matches!(version.content, Content::Blob(_) | Content::Deleted) {
                let text = texts.read(path, version)?.as_deref().map(str::to_owned);
                found.push(FileVersion { path: path.to_owned(), time: version.authored, text });
            }
        }
    }
    found.sort_by_key(|version| version.time);
    found.dedup_by(|later, earlier| later.path == earlier.path && later.text == earlier.text);
    Ok(found)
}

/// The files of the log that any client knows by name, or has loaded.
pub(super) fn instruction_paths<'a>(
    workspace: &'a Workspace,
    log: &'a FileLog,
    texts: &'a Texts,
) -> Result<BTreeSet<&'a str>> {
    let mut paths = ever_consulted(workspace, log, texts)?;
    paths.extend(log.files.keys().map(String::as_str).filter(|path| instructions::has_known_name(path)));
    Ok(paths)
}

/// The files that any client has looked for at the root at any time, or has imported.
fn ever_consulted<'a>(workspace: &'a Workspace, log: &'a FileLog, texts: &'a Texts) -> Result<BTreeSet<&'a str>> {
    let mut all = BTreeSet::new();
    for surface in Surface::ALL {
        let mut next = Some(0);
        while let Some(time) = next {
            let snapshot = Snapshot::new(workspace.root(), log, texts, time);
            instructions::loadable(&snapshot, &workspace.environment, &workspace.project, surface, workspace.root());
            let consulted = snapshot.finish()?;
            next = log.next_change(&consulted, time);
            all.extend(consulted);
        }
    }
    Ok(all)
}

/// Adds each Markdown file that was deleted by the commit that created one of `paths`, as a rename or a split does.
fn add_earlier_names<'a>(log: &'a FileLog, paths: &mut BTreeSet<&'a str>) {
    let mut to_follow: Vec<_> = paths.iter().copied().collect();
    while let Some(path) = to_follow.pop() {
        let created = log.files[path][0].time;
        for (other, versions) in log.files.iter().filter(|(other, _)| FileLog::is_for_instructions(other)) {
            let was_deleted = versions.iter().any(|old| old.time == created && matches!(old.content, Content::Deleted));
            if was_deleted && paths.insert(other) {
                to_follow.push(other);
            }
        }
    }
}
