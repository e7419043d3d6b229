//! The `store` import: the component's only way to files. cap-std keeps every access inside the folder of its tier.

use std::collections::HashMap;
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use cap_std::ambient_authority;
use cap_std::fs::{Dir, File, OpenOptions};

use crate::runtime::rehearsal::Rehearsal;
use crate::runtime::wit::checkouts::Refusal;
use crate::runtime::wit::store::{Contents, Durability, Entry, Host, Tier};
use crate::runtime::wit::types;

/// The repository tier's folder in a project.
pub const REPOSITORY_FOLDER: &str = ".lisa";

// The component chooses the names of its files. The host repeats only those that it has to watch or to skip.
pub const REPOSITORY_LEDGER: &str = "WITHDRAWN.jsonl";
pub const REPOSITORY_FINDINGS: &str = "FINDINGS.jsonl";
/// The folders of the repository tier in which each row of the ledger, or of the findings, has a file of its own.
pub const LEDGER_ROW_FOLDER: &str = "withdrawn";
pub const FINDINGS_ROW_FOLDER: &str = "findings";
pub const MACHINE_LEDGER: &str = "withdrawn-rulings.jsonl";
pub const MACHINE_FINDINGS: &str = "takeback/findings.jsonl";
pub const REPOSITORY_CLAIM_GUARD: &str = "CLAIM-GUARD.jsonl";
pub const MACHINE_CLAIM_GUARD: &str = "takeback/claim-guard.jsonl";
/// The folder of the repository tier where a sandboxed writer leaves rows for the machine tier.
pub const OUTBOX: &str = "outbox";

/// The largest file that is read, in bytes. A ledger of this size has about a million rows.
const FILE_LIMIT: u64 = 256 << 20;

/// The folders of the two tiers. `wit/store.wit` says what each function on them guarantees.
#[derive(Clone)]
pub struct Store {
    machine: PathBuf,
    project: Option<PathBuf>,
    /// The files that must be neither read nor written, each with the reason.
    refusals: HashMap<PathBuf, String>,
    /// Set in a dry run, which changes nothing on disk.
    rehearsal: Option<Rehearsal>,
}

impl Store {
    /// A store with only the machine tier. [`Self::open_project`] adds the repository tier.
    pub fn new(machine: &Path) -> Self {
        Self { machine: machine.to_owned(), project: None, refusals: HashMap::new(), rehearsal: None }
    }

    pub fn open_project(&mut self, root: impl Into<PathBuf>) {
        self.project = Some(root.into());
    }

    /// Keeps every later write in memory. Files are then neither renamed nor removed.
    pub fn begin_dry_run(&mut self) {
        self.rehearsal = Some(Rehearsal::default());
    }

    /// Makes every later read or write of these files of the open project fail.
    pub fn refuse(&mut self, refusals: Vec<Refusal>) {
        for Refusal { name, reason } in refusals {
            self.refusals.insert(self.path(Tier::Repository, &name), reason);
        }
    }

    /// Opens the tier's folder. `.lisa` is opened through the project's root, so that a link there cannot lead outside.
    fn folder(&self, tier: Tier, create: bool) -> io::Result<Dir> {
        match tier {
            Tier::Repository => {
                let root = self.project.as_ref().ok_or(ErrorKind::NotFound)?;
                let root = Dir::open_ambient_dir(root, ambient_authority())?;
                if create {
                    root.create_dir_all(REPOSITORY_FOLDER)?;
                }
                root.open_dir(REPOSITORY_FOLDER)
            }
            Tier::Machine => {
                if create {
                    create_private_folder(&self.machine)?;
                }
                Dir::open_ambient_dir(&self.machine, ambient_authority())
            }
        }
    }

    fn path(&self, tier: Tier, name: &str) -> PathBuf {
        match tier {
            Tier::Repository => self.project.clone().unwrap_or_default().join(REPOSITORY_FOLDER).join(name),
            Tier::Machine => self.machine.join(name),
        }
    }

    fn check_refusals(&self, tier: Tier, name: &str) -> io::Result<()> {
        match self.refusals.get(&self.path(tier, name)) {
            Some(reason) => Err(io::Error::other(reason.clone())),
            None => Ok(()),
        }
    }

    /// Runs `action` in the tier's folder. Returns none if that folder, or a file that `action` needs, does not exist.
    fn existing<T>(&self, tier: Tier, action: impl FnOnce(Dir) -> io::Result<T>) -> Result<Option<T>, String> {
        match self.folder(tier, false).and_then(action) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
            result => result.map(Some).map_err(reason),
        }
    }

    /// Creates the folders that `name` is in, and returns the tier's folder.
    fn prepare(&self, tier: Tier, name: &str) -> io::Result<Dir> {
        self.check_refusals(tier, name)?;
        let parent = inside(name)?.parent().unwrap_or(Path::new(""));
        let folder = self.folder(tier, true)?;
        folder.create_dir_all(parent)?;
        Ok(folder)
    }
}

impl types::Host for Store {}

impl Host for Store {
    fn label(&mut self, tier: Tier, name: String) -> String {
        self.path(tier, &name).display().to_string()
    }

    fn read(&mut self, tier: Tier, name: String) -> Result<Option<Contents>, String> {
        self.check_refusals(tier, &name).map_err(reason)?;
        let on_disk = self.existing(tier, |folder| {
            let file = open(&folder, &name, OpenOptions::new().read(true))?;
            let length = file.metadata()?.len();
            if length > FILE_LIMIT {
                return Err(io::Error::other(format!("it is larger than the limit of {} MiB", FILE_LIMIT >> 20)));
            }
            let mut bytes = Vec::with_capacity(length as usize);
            file.into_std().read_to_end(&mut bytes)?;
            Ok(contents(bytes))
        })?;
        Ok(match &self.rehearsal {
            Some(rehearsal) => rehearsal.read(&self.path(tier, &name), on_disk),
            None => on_disk,
        })
    }

    fn append(&mut self, tier: Tier, name: String, text: String, durability: Durability) -> Result<(), String> {
        if let Some(rehearsal) = &self.rehearsal {
            // Opening the file shows whether it could be written.
            self.check_refusals(tier, &name).map_err(reason)?;
            self.existing(tier, |folder| open(&folder, &name, OpenOptions::new().append(true)))?;
            rehearsal.append(self.path(tier, &name), &text);
            return Ok(());
        }
        let append = || {
            let mut file = open(&self.prepare(tier, &name)?, &name, OpenOptions::new().append(true).create(true))?;
            // Not `write_all`: it retries a short write, and could so split a row around another process's row.
            if file.write(text.as_bytes())? < text.len() {
                return Err(io::Error::other("only a part was written; the disk may be full"));
            }
            if durability == Durability::Power { file.sync_data() } else { Ok(()) }
        };
        append().map_err(reason)
    }

    fn create(&mut self, tier: Tier, name: String, text: String) -> Result<bool, String> {
        if self.rehearsal.is_some() {
            let is_new = self.read(tier, name.clone())?.is_none();
            return if is_new { self.append(tier, name, text, Durability::Process).map(|()| true) } else { Ok(false) };
        }
        let folder = self.prepare(tier, &name).map_err(reason)?;
        match folder.open_with(&name, OpenOptions::new().append(true).create_new(true)) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
            file => file.and_then(|mut file| file.write_all(text.as_bytes())).map(|()| true).map_err(reason),
        }
    }

    fn rename(&mut self, tier: Tier, source: String, target: String) -> Result<bool, String> {
        if self.rehearsal.is_some() {
            return Ok(false);
        }
        let rename = |folder: Dir| folder.rename(inside(&source)?, &self.prepare(tier, &target)?, &target);
        Ok(self.existing(tier, rename)?.is_some())
    }

    fn remove(&mut self, tier: Tier, name: String) -> Result<(), String> {
        if self.rehearsal.is_some() {
            return Ok(());
        }
        self.existing(tier, |folder| folder.remove_file(inside(&name)?)).map(drop)
    }

    fn entries(&mut self, tier: Tier, name: String) -> Result<Vec<Entry>, String> {
        self.check_refusals(tier, &name).map_err(reason)?;
        let describe = |entry: cap_std::fs::DirEntry| {
            let metadata = entry.metadata().ok().filter(cap_std::fs::Metadata::is_file)?;
            let age = metadata.modified().ok()?.into_std().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
            let name = entry.file_name().into_string().ok()?;
            Some(Entry { name, size: metadata.len(), modified: age.as_millis() as i64 })
        };
        let list = |folder: Dir| Ok(folder.read_dir(inside(&name)?)?.flatten().filter_map(describe).collect());
        let mut entries = self.existing(tier, list)?.unwrap_or_default();
        if let Some(rehearsal) = &self.rehearsal {
            rehearsal.add_entries(&self.path(tier, &name), &mut entries);
        }
        Ok(entries)
    }
}

/// A file that is not valid UTF-8 crosses as bytes, since the component can read a ledger that mixes encodings.
pub fn contents(bytes: Vec<u8>) -> Contents {
    String::from_utf8(bytes).map_or_else(|error| Contents::Bytes(error.into_bytes()), Contents::Text)
}

/// Creates a folder that only its owner can read, since the machine tier holds excerpts of transcripts.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Refuses a name with `..` or a root. cap-std would too, but only after the tier's folder had been created for it.
fn inside(name: &str) -> io::Result<&Path> {
    let path = Path::new(name);
    let is_inside = path.components().all(|part| matches!(part, Component::Normal(_)));
    if is_inside { Ok(path) } else { Err(io::Error::other("the name leads out of takeback's folder")) }
}

/// Opens a plain file, and refuses any other kind: opening a named pipe would block forever.
fn open(folder: &Dir, name: &str, options: &OpenOptions) -> io::Result<File> {
    match folder.metadata(inside(name)?) {
        Ok(metadata) if !metadata.is_file() => Err(io::Error::other("it is not a plain file")),
        _ => folder.open_with(name, options),
    }
}

/// Words an error for the user. cap-std reports a link that leads out as "permission denied" with no system error code.
fn reason(error: io::Error) -> String {
    let is_escape = error.kind() == ErrorKind::PermissionDenied && error.raw_os_error().is_none();
    if is_escape { "a symbolic link leads out of takeback's folder".to_owned() } else { error.to_string() }
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;
    use std::os::unix::fs::symlink;

    use super::*;

    /// Tries every function on `name`, and returns whether any of them succeeded.
    fn reaches(store: &mut Store, tier: Tier, name: &str) -> bool {
        let _ = store.create(tier, "own".into(), "own".into());
        let folder = name.rsplit_once('/').map_or(name, |(folder, _)| folder);
        store.read(tier, name.into()).is_ok()
            | store.append(tier, name.into(), "x".into(), Durability::Process).is_ok()
            | store.create(tier, format!("{name}.new"), "x".into()).is_ok()
            | store.entries(tier, folder.into()).is_ok()
            | store.rename(tier, "own".into(), name.into()).is_ok()
            | store.rename(tier, name.into(), "taken".into()).is_ok()
            | store.remove(tier, name.into()).is_ok()
    }

    #[test]
    fn nothing_outside_the_two_folders_can_be_reached() {
        let scratch = tempfile::tempdir().unwrap();
        let path = |name: &str| scratch.path().join(name);
        for folder in ["app/.lisa", "linked-app", "home/state", "outside"] {
            fs::create_dir_all(path(folder)).unwrap();
        }
        fs::write(path("outside/secret"), "secret").unwrap();
        let mut store = Store::new(&path("home/state"));
        store.open_project(path("app"));

        for (tier, folder) in [(Tier::Repository, "app/.lisa"), (Tier::Machine, "home/state")] {
            symlink(path("outside"), path(folder).join("absolute")).unwrap();
            symlink("../../outside", path(folder).join("relative")).unwrap();
            symlink("../../outside/secret", path(folder).join("file")).unwrap();
            let absolute = path("outside/secret");
            for name in ["../../outside/secret", absolute.to_str().unwrap(), "absolute/secret", "relative/secret"] {
                assert!(!reaches(&mut store, tier, name), "{name}");
            }
            assert!(store.read(tier, "file".into()).is_err());
            assert!(store.append(tier, "file".into(), "x".into(), Durability::Process).is_err());
            assert!(reaches(&mut store, tier, "sub/folder/file"));
        }
        symlink(path("outside"), path("linked-app/.lisa")).unwrap();
        store.open_project(path("linked-app"));
        assert!(!reaches(&mut store, Tier::Repository, "secret"));

        assert_eq!(fs::read_dir(path("outside")).unwrap().count(), 1);
        assert_eq!(fs::read_to_string(path("outside/secret")).unwrap(), "secret");
    }
}
