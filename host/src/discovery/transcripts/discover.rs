//! Finds this project's sessions in each client's own folder.

use std::path::{Path, PathBuf};

use takeback_adapters::Surface;
use takeback_adapters::transcripts::Project;

use super::session::{Collector, Found};
use crate::failure::Result;
use crate::runtime::workspace::Workspace;
use crate::sys::environment::Environment;
use crate::sys::git::resolved;

/// The project's sessions from every client, oldest first.
pub fn all(environment: &Environment, workspace: &Workspace) -> Result<Found> {
    let project = WorktreeRoots(workspace.worktrees()?);
    let mut collector = Collector::default();
    for surface in Surface::ALL {
        if let Some(data_folder) = environment.client_data(surface) {
            (surface.transcripts().find)(&data_folder, &project, &mut collector);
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
        let is_inside = |path: &Path| {
            let mut below_root = path.ancestors().take_while(|&folder| !self.0.iter().any(|root| root == folder));
            self.0.iter().any(|root| path.starts_with(root)) && !below_root.any(|folder| folder.join(".git").exists())
        };
        path.is_absolute() && (is_inside(path) || is_inside(&resolved(path)))
    }
}
