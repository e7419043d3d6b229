//! A project, with the component loaded for it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::failure::Result;
use crate::runtime::instance::{Instance, Limits, Runtime};
use crate::runtime::store::Store;
use crate::runtime::wit::types::Project;
use crate::sys::environment::Environment;
use crate::sys::git::Git;

/// The longest that one call into the component may take.
const CALL_LIMIT: Duration = Duration::from_secs(120);

pub struct Workspace {
    pub project: Project,
    pub environment: Environment,
    runtime: Runtime,
    store: Store,
}

impl Workspace {
    /// Loads the component, and opens the project that `folder` is in.
    pub fn open(environment: &Environment, folder: &Path) -> Result<Self> {
        let runtime = Runtime::load(Limits::with_time(CALL_LIMIT))?;
        let mut store = Store::new(&environment.state);
        let mut instance = runtime.instantiate(store.clone())?;
        let project = instance.find_project(folder)?;
        store.open_project(&project.root);
        store.refuse(instance.find_refusals(&project)?);
        Ok(Self { project, environment: environment.clone(), runtime, store })
    }

    /// Keeps all that the component writes from now on in memory, where only this workspace sees it.
    pub fn begin_dry_run(&mut self) {
        self.store.begin_dry_run();
    }

    pub fn root(&self) -> &Path {
        Path::new(&self.project.root)
    }

    pub fn git(&self) -> Git<'_> {
        Git(self.root())
    }

    /// The root of each of the project's worktrees, this one first.
    pub fn worktrees(&self) -> Result<Vec<PathBuf>> {
        Ok(self.instance()?.find_worktrees(&self.project)?.into_iter().map(PathBuf::from).collect())
    }

    /// A new instance of the component. Each thread needs its own.
    pub fn instance(&self) -> Result<Instance> {
        self.runtime.instantiate(self.store.clone())
    }
}
