//! The idle path: knowing from file metadata alone that an agent is owed nothing.

use std::fmt::Write as _;
use std::fs::{self, File, Metadata};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use takeback_adapters::Call;

use super::trace;
use crate::environment::Environment;
use crate::store::{REPOSITORY_FOLDER, create_private_folder};
use crate::sync::background;
use crate::workspace::OUTBOX;

/// How often an idle hook shows that its agent is alive.
const HEARTBEAT: Duration = Duration::from_secs(60);

/// A memo that has not been used for this long is deleted, which costs its agent one full visit.
const LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);

/// The state of the files that can make something owed. Take it before they are read.
pub struct Fingerprint(String);

/// A cache of the fingerprint at which one agent was last owed nothing. The mark is the truth, and this may be deleted.
pub struct Memo<'a> {
    environment: &'a Environment,
    call: &'a Call,
    path: PathBuf,
}

impl Fingerprint {
    pub fn take(environment: &Environment, root: &Path) -> Self {
        let repository = root.join(REPOSITORY_FOLDER);
        let watched = [
            repository.join("WITHDRAWN.jsonl"),
            environment.state.join("withdrawn-rulings.jsonl"),
            repository.join(OUTBOX),
        ];
        Self(watched.iter().fold(String::new(), |mut text, path| {
            let _ = write!(text, "{:?};", fs::metadata(path).ok().as_ref().map(identity));
            text
        }))
    }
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
        if Fingerprint::take(self.environment, root.as_ref()).0 != saved {
            return Ok(false);
        }
        if !pace.is_empty() {
            background::when_due(self.environment, root.as_ref(), pace)?;
        }
        if is_older(&file.metadata()?, HEARTBEAT) {
            for path in [&self.environment.state.join(mark), &self.path] {
                File::options().append(true).open(path)?.set_modified(SystemTime::now())?;
            }
            trace::fired(self.environment, self.call.surface);
        }
        Ok(true)
    }

    /// Failing to save costs only time, so it is not reported.
    pub fn save(&self, root: &str, mark: &str, pace: Option<&str>, Fingerprint(fingerprint): &Fingerprint) {
        let folder = self.environment.own("idle");
        let _ = create_private_folder(&folder).and_then(|()| {
            let mut partial = tempfile::NamedTempFile::new_in(&folder)?;
            partial.write_all([root, mark, pace.unwrap_or_default(), fingerprint].join("\0").as_bytes())?;
            Ok(partial.persist(&self.path)?)
        });
    }

    pub fn forget(&self) {
        let _ = fs::remove_file(&self.path);
    }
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
