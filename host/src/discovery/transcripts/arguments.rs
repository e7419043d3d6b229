//! The transcripts that a command line names.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::head::{self, Head, session_folder};
use super::{Found, Member, Search, entries, files_below, name, opencode};
use crate::failure::{Failure, Problem, Result};

/// Fails only for a path that does not exist. What cannot be read is one of the problems.
pub fn expand(arguments: &[PathBuf]) -> Result<Found> {
    let (mut search, mut beside) = (Search::default(), HashMap::new());
    for path in arguments {
        if path.is_dir() {
            let files = files_below(path);
            if files.is_empty() {
                let problem = Problem::new("no-transcripts", "this folder holds no .jsonl or .json file");
                search.problems.push(problem.in_file(path.display()));
            }
            files.iter().for_each(|file| search.add(members(file)));
        } else if path.exists() {
            search.add(members(path));
            subagent_files(path, &mut beside).iter().for_each(|file| search.add(members(file)));
        } else {
            search.members.extend(stored_session(path)?);
        }
    }
    Ok(search.finish())
}

fn members(path: &Path) -> Result<Vec<Member>> {
    let head = Head::of(path);
    if head.is_database() { opencode::sessions(path, |_, _| true) } else { Ok(vec![head.member()?]) }
}

/// A file, with the key of the session that it is a subagent of.
type Subagent = (PathBuf, Option<String>);

/// Early versions of Claude Code put these beside all sessions, so `beside` keeps each folder's from call to call.
fn subagent_files(path: &Path, beside: &mut HashMap<PathBuf, Vec<Subagent>>) -> Vec<PathBuf> {
    let mut files = head::subagent_files(path);
    let early = beside.entry(path.with_file_name("")).or_insert_with(|| {
        let listed = entries(&path.with_file_name(".")).into_iter().filter(|file| name(file).starts_with("agent-"));
        let files = listed.map(|file| path.with_file_name(name(&file)));
        files.filter_map(|file| Head::of(&file).member().ok().map(|member| (file, member.parent))).collect()
    });
    let key = session_folder(path).display().to_string();
    files.extend(early.iter().filter(|(_, parent)| parent.as_ref() == Some(&key)).map(|(file, _)| file.clone()));
    files
}

/// Reads `DATABASE#SESSION`.
fn stored_session(argument: &Path) -> Result<Vec<Member>> {
    let missing = |message: &str| {
        let problem = Problem::new("no-such-transcript", message).in_file(argument.display());
        Failure::input(problem.help("name a transcript or a folder of them, or nothing for this project's own"))
    };
    let label = argument.to_str().and_then(|label| label.rsplit_once('#'));
    let (database, id) =
        label.filter(|(database, _)| Path::new(database).is_file()).ok_or_else(|| missing("there is no such file"))?;
    let members =
        opencode::sessions(database.as_ref(), |stored, _| stored.id == id || stored.root.as_deref() == Some(id))?;
    if members.is_empty() { Err(missing("the database has no such session")) } else { Ok(members) }
}
