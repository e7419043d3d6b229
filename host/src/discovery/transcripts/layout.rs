//! Recognises transcripts by their paths, whichever client wrote them.

use std::path::{Path, PathBuf};

use takeback_adapters::Surface;
use takeback_adapters::transcripts::{file_name, is_jsonl};
use walkdir::WalkDir;

/// The name of the folder, within a session's, in which Claude Code keeps long outputs.
pub const SAVED_OUTPUTS: &str = "tool-results";

/// The files below `folder` that are named like transcripts, sorted by name. Links to folders are not followed.
pub fn files_below(folder: &Path) -> Vec<PathBuf> {
    let walk = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
    let mut files = Vec::new();
    let skipped_folders = [".git", "node_modules", SAVED_OUTPUTS];
    for entry in walk.filter_entry(|entry| !skipped_folders.contains(&file_name(entry.path()))).flatten() {
        if !entry.file_type().is_dir() && is_named_like_transcript(entry.path()) {
            files.push(entry.into_path());
        }
    }
    files
}

fn is_named_like_transcript(path: &Path) -> bool {
    let name = file_name(path);
    let clients = Surface::ALL.map(Surface::transcripts);
    if clients.iter().any(|client| (client.is_companion_file)(path)) {
        return false;
    }
    is_jsonl(path) || name.ends_with(".json") || clients.iter().any(|client| (client.is_database_name)(name))
}

/// The folder that holds the other files of the session whose transcript is at `path`.
///
/// The folder has the transcript's name without the extension. It is either beside the transcript or is its parent.
pub fn session_folder(path: &Path) -> PathBuf {
    let beside = path.with_extension("");
    match path.parent() {
        Some(parent) if parent.file_name() == path.file_stem() && !beside.is_dir() => parent.to_owned(),
        _ => beside,
    }
}

/// If `path` lies below a `subagents` folder, the folder of the session that the subagent belongs to.
pub fn parent_session_folder(path: &Path) -> Option<&Path> {
    path.ancestors().take(4).find(|folder| file_name(folder) == "subagents")?.parent()
}

/// The folder for the long outputs of the agent whose transcript is at `path`. Subagents share their session's.
pub fn saved_outputs_folder(path: &Path) -> PathBuf {
    match parent_session_folder(path) {
        Some(session) => session.join(SAVED_OUTPUTS),
        None => session_folder(path).join(SAVED_OUTPUTS),
    }
}

/// The transcripts in the `subagents` folder of the session whose transcript is at `path`.
pub fn subagent_files(path: &Path) -> Vec<PathBuf> {
    let mut files = files_below(&session_folder(path).join("subagents"));
    files.retain(|file| is_jsonl(file));
    files
}

/// If `path` is named like a subagent's transcript that lies among sessions, returns the JSON key in it that
/// names its parent.
pub fn loose_subagent_key(path: &Path) -> Option<&'static str> {
    let mut conventions = Surface::ALL.into_iter().filter_map(|surface| surface.transcripts().loose_subagents);
    conventions.find(|convention| file_name(path).starts_with(convention.name_prefix)).map(|found| found.parent_key)
}
