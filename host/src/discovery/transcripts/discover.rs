//! Finds this project's sessions in each client's own folder.

use std::path::{Path, PathBuf};

use takeback_adapters::Surface;
use takeback_adapters::transcripts::Project;

use super::session::{Collector, Found};
use crate::failure::Result;
use crate::runtime::workspace::Workspace;
use crate::sys::environment::Environment;
use crate::sys::git::resolved;
use crate::sys::log;

/// The project's sessions from every client, oldest first.
pub fn all(environment: &Environment, workspace: &Workspace) -> Result<Found> {
    let project = WorktreeRoots(workspace.worktrees()?);
    let mut collector = Collector::default();
    for surface in Surface::ALL {
        if let Some(data_folder) = environment.client_data(surface) {
            let before = collector.members.len();
            (surface.transcripts().find)(&data_folder, &project, &mut collector);
            let (client, found) = (surface.name(), collector.members.len() - before);
            log::write(format_args!("transcripts of {client} for {:?} in {data_folder:?}: {found}", project.0));
        }
    }
    // Skip empty files: a client creates a transcript before it writes the first line.
    collector.members.retain(|member| member.source.size > 0);
    let mut found = collector.finish();
    found.sessions.sort_by_key(|session| session.sources.iter().map(|source| source.modified).max());
    Ok(found)
}

struct WorktreeRoots(Vec<PathBuf>);

impl Project for WorktreeRoots {
    fn roots(&self) -> &[PathBuf] {
        &self.0
    }

    fn contains(&self, path: &Path) -> bool {
        path.is_absolute() && (self.contains_as_spelled(path) || self.contains_as_spelled(&resolved(path)))
    }
}

impl WorktreeRoots {
    /// Whether the way up from `path` reaches one of the roots before it reaches the root of another repository.
    fn contains_as_spelled(&self, path: &Path) -> bool {
        if !self.0.iter().any(|root| path.starts_with(root)) {
            return false;
        }
        let mut below_root = path.ancestors().take_while(|&folder| !self.0.iter().any(|root| root == folder));
        !below_root.any(|folder| folder.join(".git").exists())
    }
}
