//! Implements `wit/sync.wit` by calling [`crate::sync`].

use super::Component;
use super::imported::Imported;
use crate::base::problem::Result;
use crate::base::wit::sync::{Attempt, FetchedFile, Guest, Link, Merge};
use crate::store::project::Project;
use crate::sync;

impl Guest for Component {
    fn file_names() -> Vec<String> {
        sync::file_names()
    }

    fn exchange(project: Project, fetched: Vec<FetchedFile>) -> Result<Merge> {
        sync::exchange(&Imported, &project, fetched)
    }

    fn automatic(project: Project) -> Result<Option<Link>> {
        sync::automatic(&Imported, &project)
    }

    fn set_automatic(project: Project, remote: Option<String>, reference: Option<String>) -> Result<()> {
        sync::set_automatic(&Imported, &project, remote.as_deref(), reference)
    }

    fn record_attempt(project: Project, remote: String, error: Option<String>) -> Result<()> {
        sync::record_attempt(&Imported, &project, &remote, error.as_deref())
    }

    fn last_attempt(project: Project) -> Result<Option<Attempt>> {
        sync::last_attempt(&Imported, &project)
    }
}
