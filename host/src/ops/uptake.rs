//! Finds each agent's transcript, and has the component review it.

use std::collections::HashMap;
use std::path::Path;

use crate::discovery::transcripts::{self, Found, Source};
use crate::failure::{Problem, Result};
use crate::runtime::wit::sessions::Presence;
use crate::runtime::wit::types::Project;
use crate::runtime::wit::uptake::Review;
use crate::runtime::workspace::Workspace;
use crate::runtime::{Instance, TranscriptReviewer};
use crate::sys::git::Git;

pub struct Uptake {
    /// `None` if no transcript of the agent was found, or it could not be read.
    pub transcript: Option<String>,
    pub review: Review,
    /// The branch that the agent's checkout is on now.
    pub checkout_branch: Option<String>,
}

/// Remembers what several agents have in common.
pub struct UptakeFinder<'a> {
    workspace: &'a Workspace,
    /// The transcripts of each clone, by its git directory.
    transcripts: HashMap<Option<String>, Found>,
    /// The branch of each checkout, by its root.
    branches: HashMap<String, Option<String>>,
}

impl<'a> UptakeFinder<'a> {
    pub fn new(workspace: &'a Workspace) -> Self {
        Self { workspace, transcripts: HashMap::new(), branches: HashMap::new() }
    }

    /// `instance` must have the agent's project open. A transcript that cannot be read is added to `problems`.
    pub fn find(
        &mut self,
        instance: &mut Instance,
        presence: &Presence,
        problems: &mut Vec<Problem>,
    ) -> Result<Uptake> {
        let root = &presence.project.root;
        let branch = self.branches.entry(root.clone());
        let checkout_branch = branch.or_insert_with(|| current_branch(root.as_ref())).clone();

        let found = self.transcripts_of(&presence.project);
        // A subagent that has no transcript of its own may be in its parent's.
        let ids = [presence.agent.subagent.as_ref(), Some(&presence.agent.session), presence.parent.as_ref()];
        let source = ids.into_iter().flatten().find_map(|id| found.sources().find(|source| source.is_named_for(id)));
        let review = match review(instance, presence, source) {
            Err(failure) if failure.problem.code == "io" => {
                problems.push(*failure.problem);
                review(instance, presence, None)
            }
            result => result,
        }?;
        let transcript = source.filter(|_| review.has_transcript).map(Source::label);
        Ok(Uptake { transcript, review, checkout_branch })
    }

    /// A clone that can no longer be opened has none.
    fn transcripts_of(&mut self, project: &Project) -> &Found {
        let own = self.workspace;
        let find = |workspace: &Workspace| transcripts::find(&[], &own.environment, workspace);
        self.transcripts.entry(project.git_dir.clone()).or_insert_with(|| {
            if project.git_dir == own.project.git_dir {
                return find(own).unwrap_or_default();
            }
            Workspace::open(&own.environment, project.root.as_ref()).and_then(|clone| find(&clone)).unwrap_or_default()
        })
    }
}

fn review(instance: &mut Instance, presence: &Presence, source: Option<&Source>) -> Result<Review> {
    let mut reviewer = TranscriptReviewer::open(instance, presence)?;
    if let Some(source) = source {
        source.read(|piece| reviewer.push(piece))?;
    }
    reviewer.finish()
}

fn current_branch(root: &Path) -> Option<String> {
    Git(root).output(&["symbolic-ref", "--quiet", "--short", "HEAD"])
}
