//! Finds transcripts and streams their text. What the text means is for the component to say.

mod arguments;
mod discover;
mod head;
mod opencode;
mod source;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

pub use discover::worktrees;
pub use source::Source;

use crate::failure::{Problem, Result};
use crate::runtime::workspace::Workspace;
use crate::sys::environment::{Environment, current_folder};
use crate::sys::parallel::beside;

/// One session: its own transcript first, when that was found, then those of its subagents.
pub struct Session {
    pub sources: Vec<Source>,
}

#[derive(Default)]
pub struct Found {
    pub sessions: Vec<Session>,
    /// What could not be looked at.
    pub problems: Vec<Problem>,
}

/// The transcripts in these files, folders and databases or, given none, this project's, oldest first.
pub fn find(arguments: &[PathBuf], environment: &Environment, workspace: &Workspace) -> Result<Found> {
    if arguments.is_empty() { Ok(discover::all(environment, workspace)) } else { arguments::expand(arguments) }
}

/// Opens the current folder's project too. Named transcripts do not depend on it, and are listed meanwhile.
pub fn find_with_workspace(arguments: &[PathBuf], environment: &Environment) -> Result<(Found, Workspace)> {
    let open = || Workspace::open(environment, &current_folder()?);
    if arguments.is_empty() {
        return open().map(|workspace| (discover::all(environment, &workspace), workspace));
    }
    let (found, workspace) = beside(|| arguments::expand(arguments), open);
    Ok((found?, workspace?))
}

impl Found {
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.sessions.iter().flat_map(|session| &session.sources)
    }
}

/// A source with its place in a session. The keys mean nothing outside one search.
struct Member {
    source: Source,
    key: String,
    parent: Option<String>,
}

/// Collects what a search turns up.
#[derive(Default)]
struct Search {
    members: Vec<Member>,
    problems: Vec<Problem>,
}

impl Search {
    fn add(&mut self, members: Result<impl IntoIterator<Item = Member>>) {
        match members {
            Ok(members) => self.members.extend(members),
            Err(failure) => self.problems.push(*failure.problem),
        }
    }

    /// Puts each source, once, with the session that it is a part of.
    fn finish(self) -> Found {
        let parents: HashMap<_, _> =
            self.members.iter().filter_map(|member| Some((member.key.clone(), member.parent.clone()?))).collect();
        let (mut sessions, mut places) = (Vec::new(), HashMap::new());
        let mut seen = HashSet::new();
        for member in self.members.into_iter().filter(|member| seen.insert(member.source.identity())) {
            let place = *places.entry(root(&member.key, &parents).to_owned()).or_insert_with(|| {
                sessions.push(Session { sources: Vec::new() });
                sessions.len() - 1
            });
            let sources = &mut sessions[place].sources;
            sources.insert(if member.parent.is_none() { 0 } else { sources.len() }, member.source);
        }
        Found { sessions, problems: self.problems }
    }
}

/// The last of `key`'s ancestors.
fn root<'k>(key: &'k str, parents: &'k HashMap<String, String>) -> &'k str {
    /// Ends a loop in damaged data.
    const GENERATIONS: usize = 32;
    std::iter::successors(Some(key), |&key| parents.get(key).map(String::as_str))
        .take(GENERATIONS)
        .last()
        .unwrap_or(key)
}

/// What is in `folder`, by name; nothing when it cannot be listed.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<_> = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    entries.sort_unstable();
    entries
}

/// The files below `folder` that are named like transcripts. Links to folders are not followed.
fn files_below(folder: &Path) -> Vec<PathBuf> {
    let expand = |path: PathBuf| match name(&path) {
        ".git" | "node_modules" => Vec::new(),
        "transcript.jsonl" if path.with_file_name("transcript_full.jsonl").exists() => Vec::new(),
        name if name.ends_with(".meta.json") => Vec::new(),
        name if name.ends_with(".jsonl") || name.ends_with(".json") || opencode::is_named(name) => vec![path],
        _ if path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) => files_below(&path),
        _ => Vec::new(),
    };
    entries(folder).into_iter().flat_map(expand).collect()
}

fn name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}
