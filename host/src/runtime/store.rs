//! The `store` import, over one cap-std folder for each tier.

use std::io::{self, ErrorKind, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use cap_std::ambient_authority;
use cap_std::fs::{Dir, File, OpenOptions};

use crate::runtime::wit::store::{Contents, Durability, Entry, Host, Tier};
use crate::runtime::wit::types;

/// The repository tier's folder in a project.
pub const REPOSITORY_FOLDER: &str = ".lisa";

// The component names its own files. These are the ones that the host has to watch.
pub const REPOSITORY_LEDGER: &str = "WITHDRAWN.jsonl";
pub const REPOSITORY_FINDINGS: &str = "FINDINGS.jsonl";
pub const MACHINE_LEDGER: &str = "withdrawn-rulings.jsonl";

/// The largest file that is read. It is about a million ledger rows.
const FILE_LIMIT: u64 = 256 << 20;

#[derive(Clone)]
pub struct Store {
    machine: PathBuf,
    project: Option<PathBuf>,
    /// Files that git tracks and a sparse checkout leaves out. They are not empty, and a new one would replace them.
    pub left_out: Vec<PathBuf>,
}

impl Store {
    /// A store without a repository tier, until [`Self::open_project`].
    pub fn new(machine: &Path) -> Self {
        Self { machine: machine.to_owned(), project: None, left_out: Vec::new() }
    }

    pub fn open_project(&mut self, root: impl Into<PathBuf>) {
        self.project = Some(root.into());
    }

    /// The project is opened first, so that a `.lisa` that is a link cannot lead out of it.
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

    fn refuse_left_out(&self, tier: Tier, name: &str) -> io::Result<()> {
        if self.left_out.contains(&self.path(tier, name)) {
            return Err(io::Error::other("the sparse checkout leaves it out; run `git sparse-checkout add .lisa`"));
        }
        Ok(())
    }

    /// Runs `action` on something that may not exist.
    fn existing<T>(&self, tier: Tier, action: impl FnOnce(Dir) -> io::Result<T>) -> Result<Option<T>, String> {
        match self.folder(tier, false).and_then(action) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
            result => result.map(Some).map_err(reason),
        }
    }

    /// The tier's folder, with every folder on the way to `name`.
    fn prepare(&self, tier: Tier, name: &str) -> io::Result<Dir> {
        self.refuse_left_out(tier, name)?;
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
        self.refuse_left_out(tier, &name).map_err(reason)?;
        self.existing(tier, |folder| {
            let file = open(&folder, &name, OpenOptions::new().read(true))?;
            let length = file.metadata()?.len();
            if length > FILE_LIMIT {
                return Err(io::Error::other(format!("it is larger than the limit of {} MiB", FILE_LIMIT >> 20)));
            }
            let mut bytes = buffer(length as usize);
            file.into_std().read_to_end(&mut bytes)?;
            Ok(contents(bytes))
        })
    }

    fn append(&mut self, tier: Tier, name: String, text: String, durability: Durability) -> Result<(), String> {
        let append = || {
            let mut file = open(&self.prepare(tier, &name)?, &name, OpenOptions::new().append(true).create(true))?;
            // `write_all` would send the rest in a second write, after another process's row.
            if file.write(text.as_bytes())? < text.len() {
                return Err(io::Error::other("only a part was written; the disk may be full"));
            }
            if durability == Durability::Power { file.sync_data() } else { Ok(()) }
        };
        append().map_err(reason)
    }

    fn create(&mut self, tier: Tier, name: String, text: String) -> Result<bool, String> {
        let folder = self.prepare(tier, &name).map_err(reason)?;
        match folder.open_with(&name, OpenOptions::new().append(true).create_new(true)) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
            file => file.and_then(|mut file| file.write_all(text.as_bytes())).map(|()| true).map_err(reason),
        }
    }

    fn rename(&mut self, tier: Tier, source: String, target: String) -> Result<bool, String> {
        let rename = |folder: Dir| folder.rename(inside(&source)?, &self.prepare(tier, &target)?, &target);
        Ok(self.existing(tier, rename)?.is_some())
    }

    fn remove(&mut self, tier: Tier, name: String) -> Result<(), String> {
        self.existing(tier, |folder| folder.remove_file(inside(&name)?)).map(drop)
    }

    fn entries(&mut self, tier: Tier, name: String) -> Result<Vec<Entry>, String> {
        let describe = |entry: cap_std::fs::DirEntry| {
            let metadata = entry.metadata().ok().filter(cap_std::fs::Metadata::is_file)?;
            let age = metadata.modified().ok()?.into_std().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
            let name = entry.file_name().into_string().ok()?;
            Some(Entry { name, size: metadata.len(), modified: age.as_millis() as i64 })
        };
        let list = |folder: Dir| Ok(folder.read_dir(inside(&name)?)?.flatten().filter_map(describe).collect());
        Ok(self.existing(tier, list)?.unwrap_or_default())
    }
}

/// Room for a file. On Linux its pages are mapped by one call, which costs far less than a fault for each.
fn buffer(length: usize) -> Vec<u8> {
    let bytes = Vec::<u8>::with_capacity(length);
    #[cfg(target_os = "linux")]
    if let Some(rest) = length.checked_sub(bytes.as_ptr().align_offset(4096)).filter(|&rest| rest > 64 << 10) {
        let first_page = bytes.as_ptr().wrapping_add(length - rest).cast_mut().cast();
        #[expect(unsafe_code)]
        // SAFETY: the range is within the allocation, and this advice changes no byte.
        let _ = unsafe { rustix::mm::madvise(first_page, rest, rustix::mm::Advice::LinuxPopulateWrite) };
    }
    bytes
}

pub fn contents(bytes: Vec<u8>) -> Contents {
    String::from_utf8(bytes).map_or_else(|error| Contents::Bytes(error.into_bytes()), Contents::Text)
}

/// Creates `path` for its owner alone, since the machine tier holds excerpts of transcripts.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// cap-std refuses these names too, but only once the tier's folder exists.
fn inside(name: &str) -> io::Result<&Path> {
    let path = Path::new(name);
    let is_inside = path.components().all(|part| matches!(part, Component::Normal(_)));
    if is_inside { Ok(path) } else { Err(io::Error::other("the name leads out of takeback's folder")) }
}

/// Opens a plain file. A named pipe would block for good.
fn open(folder: &Dir, name: &str, options: &OpenOptions) -> io::Result<File> {
    match folder.metadata(inside(name)?) {
        Ok(metadata) if !metadata.is_file() => Err(io::Error::other("it is not a plain file")),
        _ => folder.open_with(name, options),
    }
}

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
