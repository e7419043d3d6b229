//! The hook's fast path. It tells from file metadata alone, without loading the component, that an agent has no notices
//! waiting.

use std::fs::{self, File, Metadata};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use takeback_adapters::Call;

use crate::discovery::{checkouts, loaded_files};
use crate::ops::hook_trace;
use crate::ops::sync::background;
use crate::runtime::store::{MACHINE_LEDGER, OUTBOX, REPOSITORY_FOLDER, REPOSITORY_LEDGER, create_private_folder};
use crate::runtime::wit::sessions::Surroundings;
use crate::runtime::wit::types::Project;
use crate::sys::environment::Environment;
use crate::sys::files::touch;

/// How often an idle hook touches the agent's mark, to show that the agent is still running.
const HEARTBEAT: Duration = Duration::from_secs(60);

/// A cache file that has not been used for this long is deleted. Its agent then takes the slow path once.
const LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);

/// The metadata of the ledgers and outboxes that an agent hears.
///
/// Take it before reading those files. A row that is appended during the read then makes the fingerprint outdated,
/// and the next hook finds the row.
pub struct Fingerprint(String);

/// The path and metadata of git's config file, which lists the project's remotes. Take it before asking git for them.
pub struct GitSettings {
    path: String,
    state: String,
}

/// Remembers the [`Fingerprint`] at which one agent was last owed nothing.
///
/// The agent's mark is the real record, so this cache can be deleted at any time.
pub struct IdleCache<'a> {
    environment: &'a Environment,
    call: &'a Call,
    path: PathBuf,
}

/// A newly created cache file that is still empty.
///
/// Create it before reading the mark. If a parallel hook then queues a notice, that hook deletes this file. What we
/// later write from our outdated reading goes into the deleted file, and cannot hide the notice.
pub struct EmptyCacheFile(Option<File>);

impl EmptyCacheFile {
    pub fn save(self, root: &str, mark: &str, pace: Option<&str>, Fingerprint(fingerprint): &Fingerprint) {
        self.write(&[root, mark, pace.unwrap_or_default(), fingerprint]);
    }

    fn write(self, fields: &[&str]) {
        if let Some(mut file) = self.0 {
            let _ = file.write_all(fields.join("\0").as_bytes());
        }
    }
}

impl Fingerprint {
    pub fn take(environment: &Environment, root: &Path, cwd: Option<&Path>) -> Self {
        let other = checkouts::other_checkout(root, cwd);
        let tiers = other.as_deref().into_iter().chain([root]).map(|root| root.join(REPOSITORY_FOLDER));
        let watched = tiers.flat_map(|tier| [tier.join(REPOSITORY_LEDGER), tier.join(OUTBOX)]);
        Self(watched.chain([environment.state.join(MACHINE_LEDGER)]).map(|path| state(&path)).collect())
    }
}

impl GitSettings {
    pub fn of(project: &Project) -> Self {
        let path = project.git_dir.clone().unwrap_or_else(|| format!("{}/.git", project.root)) + "/config";
        Self { state: state(path.as_ref()), path }
    }
}

fn state(path: &Path) -> String {
    format!("{:?};", fs::metadata(path).ok().as_ref().map(identity))
}

impl<'a> IdleCache<'a> {
    pub fn of(environment: &'a Environment, call: &'a Call) -> Self {
        let mut hasher = DefaultHasher::new();
        (&call.session, &call.subagent).hash(&mut hasher);
        Self { environment, call, path: environment.own("idle").join(format!("{:016x}", hasher.finish())) }
    }

    /// Whether the ledgers and outboxes are unchanged since the agent was last owed nothing.
    pub fn is_current(&self) -> bool {
        self.check().unwrap_or(false)
    }

    fn check(&self) -> io::Result<bool> {
        let mut file = File::open(&self.path)?;
        let mut text = String::new();
        file.read_to_string(&mut text)?;
        let [root, mark, pace, saved] = text.split('\0').collect::<Vec<_>>()[..] else { return Ok(false) };
        if Fingerprint::take(self.environment, root.as_ref(), self.call.cwd.as_deref()).0 != saved {
            return Ok(false);
        }
        if !pace.is_empty() {
            background::when_due(self.environment, root.as_ref(), pace)?;
        }
        if is_older(&file.metadata()?, HEARTBEAT) {
            touch(&self.environment.state.join(mark))?;
            touch(&self.path)?;
            hook_trace::fired(self.environment, self.call.surface);
        }
        Ok(true)
    }

    pub fn create_empty(&self) -> EmptyCacheFile {
        self.replace(&self.path)
    }

    pub fn forget(&self) {
        let _ = fs::remove_file(&self.path);
    }

    /// Whether the instruction files, the plugin and the remotes are as the last prompt found them.
    pub fn has_same_loaded_files(&self) -> bool {
        let text = fs::read_to_string(self.prompt_path()).unwrap_or_default();
        let [root, folder, config, config_state, saved] = text.split('\0').collect::<Vec<_>>()[..] else {
            return false;
        };
        if state(config.as_ref()) != config_state {
            return false;
        }
        // The git folder and the remotes only help to find memory files, which the hash leaves out.
        let project = Project { root: root.to_owned(), git_dir: None, remotes: Vec::new() };
        hash_loaded_files(&loaded_files::look(self.environment, &project, self.call.surface, folder.as_ref())) == saved
    }

    pub fn save_loaded_files(&self, root: &str, surroundings: &Surroundings, git: &GitSettings) {
        let empty_file = self.replace(&self.prompt_path());
        empty_file.write(&[root, &surroundings.folder, &git.path, &git.state, &hash_loaded_files(surroundings)]);
    }

    pub fn forget_loaded_files(&self) {
        let _ = fs::remove_file(self.prompt_path());
    }

    /// The cache file for what the last prompt found. A plugin's hook and a hook in the settings may both run, and only
    /// one of them sees the plugin, so each has its own file.
    fn prompt_path(&self) -> PathBuf {
        self.path.with_extension(if loaded_files::plugin_root().is_some() { "plugin" } else { "prompt" })
    }

    /// Deletes the cache file at `path` and creates an empty one.
    ///
    /// Errors are ignored, because a missing or partial file matches no fingerprint and only costs time. For the same
    /// reason there is no atomic rename, which makes some file systems wait for the disk.
    fn replace(&self, path: &Path) -> EmptyCacheFile {
        let _ = (create_private_folder(&self.environment.own("idle")), fs::remove_file(path));
        EmptyCacheFile(File::create_new(path).ok())
    }
}

/// Hashes the frozen instruction files and the plugin's versions. Takeback's own version is included, because an
/// upgrade of takeback can make the plugin outdated.
fn hash_loaded_files(Surroundings { files, plugin, .. }: &Surroundings) -> String {
    let mut hasher = DefaultHasher::new();
    for file in files {
        if file.frozen {
            (&file.name, &file.text).hash(&mut hasher);
        }
    }
    plugin.as_ref().map(|plugin| (&plugin.version, &plugin.installed, env!("CARGO_PKG_VERSION"))).hash(&mut hasher);
    hasher.finish().to_string()
}

/// Sends every agent's next hook down the slow path. Call this after a change that fingerprints do not cover.
pub fn wake_all(environment: &Environment) {
    let _ = fs::remove_dir_all(environment.own("idle"));
}

/// Deletes the cache files of agents that have stopped.
pub fn sweep(environment: &Environment) {
    for entry in environment.own("idle").read_dir().into_iter().flatten().flatten() {
        if entry.metadata().is_ok_and(|metadata| is_older(&metadata, LIFETIME)) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn is_older(metadata: &Metadata, age: Duration) -> bool {
    metadata.modified().is_ok_and(|modified| modified.elapsed().is_ok_and(|elapsed| elapsed > age))
}

/// The metadata that shows whether a file has changed. It uses ctime, because a tool can set mtime back.
#[cfg(unix)]
fn identity(metadata: &Metadata) -> impl std::fmt::Debug + use<> {
    use std::os::unix::fs::MetadataExt;
    (metadata.len(), metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
}

#[cfg(not(unix))]
fn identity(metadata: &Metadata) -> impl std::fmt::Debug + use<> {
    (metadata.len(), metadata.created().ok(), metadata.modified().ok())
}
