//! Groups transcripts into sessions, each with the transcripts of its subagents.

use std::collections::{HashMap, HashSet};

use super::ancestry::top_ancestor;
use super::source::Source;
use crate::failure::{Problem, Result};

/// The transcripts of one session. The main agent's comes first if it was found, and the subagents' follow.
pub struct Session {
    pub sources: Vec<Source>,
}

/// The result of a search for transcripts.
#[derive(Default)]
pub struct Found {
    pub sessions: Vec<Session>,
    /// The files and folders that could not be read.
    pub problems: Vec<Problem>,
}

impl Found {
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.sessions.iter().flat_map(|session| &session.sources)
    }
}

/// A transcript, with the keys that link it to its session.
pub struct Member {
    pub source: Source,
    /// Identifies the transcript within one search.
    pub key: String,
    /// The key of the parent's transcript. Set only for a subagent.
    pub parent: Option<String>,
}

/// Collects the transcripts and the problems that a search turns up.
#[derive(Default)]
pub struct Collector {
    pub members: Vec<Member>,
    pub problems: Vec<Problem>,
}

impl Collector {
    pub fn add(&mut self, members: Result<impl IntoIterator<Item = Member>>) {
        match members {
            Ok(members) => self.members.extend(members),
            Err(failure) => self.problems.push(*failure.problem),
        }
    }

    /// Groups the transcripts by session, and drops any transcript that was found twice.
    pub fn finish(self) -> Found {
        let parents: HashMap<_, _> =
            self.members.iter().filter_map(|member| Some((member.key.clone(), member.parent.clone()?))).collect();
        let (mut sessions, mut places) = (Vec::new(), HashMap::new());
        let mut seen = HashSet::new();
        for member in self.members.into_iter().filter(|member| seen.insert(member.source.identity())) {
            let place = *places.entry(top_ancestor(&member.key, &parents).to_owned()).or_insert_with(|| {
                sessions.push(Session { sources: Vec::new() });
                sessions.len() - 1
            });
            let sources = &mut sessions[place].sources;
            sources.insert(if member.parent.is_none() { 0 } else { sources.len() }, member.source);
        }
        Found { sessions, problems: self.problems }
    }
}
