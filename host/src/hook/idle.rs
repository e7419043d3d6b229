//! The idle path: knowing from file metadata alone that an agent is owed nothing.

use std::fs::{self, File, Metadata};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use takeback_adapters::Call;

use super::{checkouts, trace};
use crate::discovery::loaded_files;
use crate::ops::sync::background;
use crate::runtime::store::{MACHINE_LEDGER, REPOSITORY_FOLDER, REPOSITORY_LEDGER, create_private_folder};
use crate::runtime::wit::sessions::Surroundings;
use crate::runtime::wit::types::Project;
use crate::runtime::workspace::OUTBOX;
use crate::sys::environment::Environment;

/// How often an idle hook shows that its agent is alive.
const HEARTBEAT: Duration = Duration::from_secs(60);

/// A memo that has not been used for this long is deleted, which costs its agent one full visit.
const LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);

/// The state of the files that can make something owed. Take it before they are read.
pub struct Fingerprint(String);

/// The file that lists a project's remotes, and its state. Take it before git is asked for them.
pub struct GitSettings {
    path: String,
    state: String,
}

/// A cache of the fingerprint at which one agent was last owed nothing. The mark is the truth, and this may be deleted.
pub struct Memo<'a> {
    environment: &'a Environment,
    call: &'a Call,
    path: PathBuf,
}

/// A memo's file, still empty. Take it before the mark is read: a parallel hook that makes something owed deletes the
/// file afterwards, so what is saved here from an outdated mark goes nowhere.
pub struct Blank(Option<File>);

impl Blank {
    pub fn save(self, root: &str, mark: &str, pace: Option<&str>, Fingerprint(fingerprint): &Fingerprint) {
        self.write(&[root, mark, pace.unwrap_or_default(), fingerprint]);
    }

    fn write(self, fields: &[&str]) {
        let _ = self.0.map(|mut file| file.write_all(fields.join("\0").as_bytes()));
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

impl<'a> Memo<'a> {
    pub fn of(environment: &'a Environment, call: &'a Call) -> Self {
        let mut hasher = DefaultHasher::new();
        (&call.session, &call.subagent).hash(&mut hasher);
        Self { environment, call, path: environment.own("idle").join(format!("{:016x}", hasher.finish())) }
    }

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
            trace::fired(self.environment, self.call.surface);
        }
        Ok(true)
    }

    pub fn blank(&self) -> Blank {
        self.replace(&self.path)
    }

    pub fn forget(&self) {
        let _ = fs::remove_file(&self.path);
    }

    /// Whether the instruction files, the plugin and the remotes are as the last prompt found them.
    pub fn has_same_surroundings(&self) -> bool {
        let text = fs::read_to_string(self.prompt_path()).unwrap_or_default();
        let [root, folder, config, config_state, saved] = text.split('\0').collect::<Vec<_>>()[..] else {
            return false;
        };
        if state(config.as_ref()) != config_state {
            return false;
        }
        // The rest of a project only finds its memory, which the digest leaves out.
        let project = Project { root: root.to_owned(), git_dir: None, remotes: Vec::new() };
        digest(&loaded_files::look(self.environment, &project, self.call.surface, folder.as_ref())) == saved
    }

    pub fn save_surroundings(&self, root: &str, surroundings: &Surroundings, git: &GitSettings) {
        let blank = self.replace(&self.prompt_path());
        blank.write(&[root, &surroundings.folder, &git.path, &git.state, &digest(surroundings)]);
    }

    pub fn forget_surroundings(&self) {
        let _ = fs::remove_file(self.prompt_path());
    }

    /// A plugin's hook and a settings hook may both fire, and they see different surroundings.
    fn prompt_path(&self) -> PathBuf {
        self.path.with_extension(if loaded_files::plugin_root().is_some() { "plugin" } else { "prompt" })
    }

    /// A memo that is missing or cut short matches nothing, and costs only time. So no failure is reported, and none
    /// is replaced by a rename, for which some file systems wait for the disk.
    fn replace(&self, path: &Path) -> Blank {
        let _ = (create_private_folder(&self.environment.own("idle")), fs::remove_file(path));
        Blank(File::create_new(path).ok())
    }
}

/// Shows that the agent whose mark or memo this is lives.
pub fn touch(path: &Path) -> io::Result<()> {
    File::options().append(true).open(path)?.set_modified(SystemTime::now())
}

/// With the version of takeback, which can outdate a plugin.
fn digest(Surroundings { files, plugin, .. }: &Surroundings) -> String {
    let mut hasher = DefaultHasher::new();
    files.iter().filter(|file| file.frozen).for_each(|file| (&file.name, &file.text).hash(&mut hasher));
    plugin.as_ref().map(|plugin| (&plugin.version, &plugin.installed, env!("CARGO_PKG_VERSION"))).hash(&mut hasher);
    hasher.finish().to_string()
}

/// Makes every agent's next hook a full visit, for a change that no fingerprint shows.
pub fn wake_all(environment: &Environment) {
    let _ = fs::remove_dir_all(environment.own("idle"));
}

/// Deletes the memos of agents that have stopped.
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

/// The change time is here because a tool can set the modification time back.
#[cfg(unix)]
fn identity(metadata: &Metadata) -> impl std::fmt::Debug + use<> {
    use std::os::unix::fs::MetadataExt;
    (metadata.len(), metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
}

#[cfg(not(unix))]
fn identity(metadata: &Metadata) -> impl std::fmt::Debug + use<> {
    (metadata.len(), metadata.created().ok(), metadata.modified().ok())
}
