//! A project, with the component loaded for it.

use std::path::Path;
use std::time::Duration;

use crate::failure::Result;
use crate::runtime::instance::{Instance, Limits, Runtime};
use crate::runtime::store::{REPOSITORY_FOLDER, Store};
use crate::runtime::wit::types::Project;
use crate::sys::environment::Environment;
use crate::sys::git::Git;
use crate::sys::parallel::beside;

/// Where a sandboxed writer leaves rows for the machine tier, in the repository tier.
pub const OUTBOX: &str = "outbox";

const CALL_LIMIT: Duration = Duration::from_secs(120);

pub struct Workspace {
    pub project: Project,
    runtime: Runtime,
    store: Store,
}

impl Workspace {
    /// The project that `folder` is in.
    pub fn open(environment: &Environment, folder: &Path) -> Result<Self> {
        let (project, runtime) = beside(|| Git(folder).project(), || Runtime::load(Limits::with_time(CALL_LIMIT)));
        let mut store = Store::new(&environment.state);
        store.open_project(&project.root);
        store.left_out = Git(project.root.as_ref()).left_out(REPOSITORY_FOLDER);
        Ok(Self { project, runtime: runtime?, store })
    }

    pub fn root(&self) -> &Path {
        Path::new(&self.project.root)
    }

    pub fn git(&self) -> Git<'_> {
        Git(self.root())
    }

    /// A new instance of the component. Each thread needs its own.
    pub fn instance(&self) -> Result<Instance> {
        self.runtime.instantiate(self.store.clone())
    }
}

/// Carries the project's outbox to the machine tier, unless git tracks any of it: then it came from somebody else.
pub fn carry_outbox(instance: &mut Instance, project: &Project) -> Result<()> {
    let (root, outbox) = (Path::new(&project.root), format!("{REPOSITORY_FOLDER}/{OUTBOX}"));
    let is_plain_folder = |name: &str| root.join(name).symlink_metadata().is_ok_and(|metadata| metadata.is_dir());
    let holds_rows = || {
        let mut entries = root.join(&outbox).read_dir().into_iter().flatten().flatten();
        entries.any(|entry| entry.file_name() != ".gitignore")
    };
    if !(is_plain_folder(&outbox) && is_plain_folder(REPOSITORY_FOLDER) && holds_rows()) {
        return Ok(());
    }
    let is_untracked = match Git(root).output(&["ls-files", "-z", "--", &format!(":(icase){REPOSITORY_FOLDER}")]) {
        Some(tracked) => {
            let mut names = tracked.split('\0').map(str::to_lowercase);
            !names.any(|name| name == REPOSITORY_FOLDER || name.starts_with(&outbox))
        }
        None => !root.join(".git").exists(),
    };
    if is_untracked {
        instance.carry_outbox(project)?;
    }
    Ok(())
}
