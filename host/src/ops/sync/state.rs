//! Whether a project is synced automatically, and how it last went.

use std::fmt;

use serde_json::{Value, json};

use crate::failure::Result;
use crate::render::output::{moment, one_line, timestamp};
use crate::runtime::Instance;
use crate::runtime::wit::sync::{Attempt, Link};
use crate::runtime::wit::types::Project;
use crate::runtime::workspace::Workspace;

/// What `status` and `doctor` show.
pub struct State {
    pub automatic: bool,
    pub last: Option<Attempt>,
}

impl State {
    pub fn of(instance: &mut Instance, workspace: &Workspace) -> Result<Self> {
        let project = &workspace.project;
        let last = instance.last_sync_attempt(project)?;
        Ok(Self { automatic: automatic(instance, project)?.is_some(), last })
    }

    /// `{automatic, last: null | {at, remote, error}}`.
    pub fn json(&self) -> Value {
        let last = self.last.as_ref().map(|Attempt { at, remote, error }| {
            let at = timestamp(*at).to_string();
            json!({ "at": at, "remote": remote, "error": error })
        });
        json!({ "automatic": self.automatic, "last": last })
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.automatic { "automatic" } else { "manual" })?;
        let Some(Attempt { at, error, .. }) = &self.last else { return f.write_str(", never run") };
        write!(f, ", last run {}", moment(*at))?;
        error.iter().try_for_each(|error| write!(f, " and failed: {}", one_line(error)))
    }
}

pub fn automatic(instance: &mut Instance, project: &Project) -> Result<Option<Link>> {
    instance.automatic_sync(project)
}
