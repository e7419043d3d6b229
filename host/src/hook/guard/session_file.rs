//! The file in which a session's guards are kept between hooks: one line of JSON, and then the component's state.
//!
//! A hook holds the file's lock from reading to writing, so parallel hooks take turns. The file may be deleted or damaged
//! at any time. The guards then start anew, and take it that any duty may have been met.

use std::fs::{self, File, TryLockError};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use takeback_adapters::{Call, Step, Tool};

use super::facts::ProjectFacts;
use crate::failure::{Failure, Result};
use crate::hook::idle::is_older;
use crate::hook::watchdog;
use crate::runtime::store::create_private_folder;
use crate::runtime::wit::guards::Cue;
use crate::sys::environment::Environment;

const FOLDER: &str = "guards";

/// The file of a session that has been silent for this long is deleted.
const LIFETIME: Duration = Duration::from_secs(14 * 24 * 60 * 60);

/// All that a hook needs in order to decide whether to load the component.
#[derive(Serialize, Deserialize)]
pub struct Header {
    pub facts: ProjectFacts,
    pub request_cues: Vec<Cue>,
    pub result_cues: Vec<Cue>,
    /// Set if the guards objected to the last step that they were told of.
    pub last_objection: Option<Objection>,
}

/// An answer that is remembered, so that a client with the hook in several files is neither warned nor counted twice.
#[derive(Serialize, Deserialize)]
pub struct Objection {
    pub request_key: u64,
    /// The reason for a denial. `None` for a warning.
    pub denial: Option<String>,
}

impl Header {
    pub fn new(facts: ProjectFacts) -> Self {
        Self { facts, request_cues: Vec::new(), result_cues: Vec::new(), last_objection: None }
    }

    /// Whether the component has to be told of `step`.
    pub fn wants(&self, step: Option<&Step>) -> bool {
        match step {
            Some(Step::ToolRequest(tool)) => has_cue(tool, &self.request_cues) || has_cue(tool, &self.facts.claim_cues),
            Some(Step::ToolResult(tool, _)) => has_cue(tool, &self.result_cues),
            Some(Step::Prompt(_) | Step::Stop { .. }) => self.facts.has_guards,
            None => false,
        }
    }
}

pub fn has_cue(tool: &Tool, cues: &[Cue]) -> bool {
    if cues.is_empty() {
        return false;
    }
    let text = format!("{} {}", tool.name, tool.input).to_ascii_lowercase();
    cues.iter().any(|cue| cue.iter().all(|piece| text.contains(piece)))
}

/// The locked file, with the bytes that it had when it was opened.
pub struct SessionFile {
    path: PathBuf,
    file: File,
    bytes: Vec<u8>,
}

impl SessionFile {
    /// Opens the file of the call's session, and waits for its lock. Returns `None` if there is none, unless `may_create`.
    pub fn open(environment: &Environment, call: &Call, may_create: bool) -> Result<Option<Self>> {
        let path = path_of(environment, &call.session);
        let open = || {
            let Some(mut file) = find(environment, call, &path, may_create)? else { return Ok(None) };
            match file.try_lock() {
                Err(TryLockError::WouldBlock) => {
                    watchdog::start(environment, call.surface);
                    file.lock()?;
                }
                result => result?,
            }
            let mut bytes = Vec::new();
            file.read_to_end(&mut bytes)?;
            Ok(Some((file, bytes)))
        };
        let opened = open().map_err(Failure::io("open", &path))?;
        Ok(opened.map(|(file, bytes)| Self { path, file, bytes }))
    }

    pub fn is_new(&self) -> bool {
        self.bytes.is_empty()
    }

    /// `None` if the file is new or damaged.
    pub fn header(&self) -> Option<Header> {
        serde_json::from_slice(self.parts()?.0).ok()
    }

    /// The component's state. It is empty if the file is new, or was left invalid.
    pub fn state(&self) -> &[u8] {
        self.parts().map_or(&[], |(_, state)| state)
    }

    /// Spoils the file until it is saved. A hook that fails has missed an event, and the old state must not be trusted then.
    pub fn invalidate(&mut self) -> Result<()> {
        self.overwrite(b"!").map_err(Failure::io("write", &self.path))
    }

    pub fn save(&mut self, header: &Header, state: &[u8]) -> Result<()> {
        let mut bytes = serde_json::to_vec(header).expect("a header has only texts");
        bytes.push(b'\n');
        bytes.extend(state);
        // The file is neither emptied nor renamed, because either makes some file systems wait for the disk.
        let written = self.overwrite(&bytes).and_then(|()| self.file.set_len(bytes.len() as u64));
        written.map_err(Failure::io("write", &self.path))
    }

    pub fn remove(self) -> Result<()> {
        match fs::remove_file(&self.path) {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(Failure::io("remove", &self.path)(error)),
            _ => Ok(()),
        }
    }

    fn parts(&self) -> Option<(&[u8], &[u8])> {
        let line_break = self.bytes.iter().position(|&byte| byte == b'\n').filter(|_| self.bytes[0] == b'{')?;
        Some((&self.bytes[..line_break], &self.bytes[line_break + 1..]))
    }

    fn overwrite(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.file.rewind()?;
        self.file.write_all(bytes)
    }
}

/// Opens the file at `path`. A subagent with a session id of its own gets its parent's file, and a hard link to it
/// under its own id, by which its own subagents find that file too.
fn find(environment: &Environment, call: &Call, path: &Path, may_create: bool) -> io::Result<Option<File>> {
    let open =
        |path: &Path, create| match File::options().read(true).write(true).create(create).truncate(false).open(path) {
            Err(error) if !create && matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
            result => result.map(Some),
        };
    if let Some(file) = open(path, false)? {
        return Ok(Some(file));
    }
    if may_create {
        create_private_folder(&environment.private_path(FOLDER))?;
    }
    match &call.parent {
        Some(parent) => {
            let shared = path_of(environment, parent);
            let file = open(&shared, may_create)?;
            if file.is_some() {
                let _ = fs::hard_link(&shared, path);
            }
            Ok(file)
        }
        None if may_create => open(path, true),
        None => Ok(None),
    }
}

fn path_of(environment: &Environment, session: &str) -> PathBuf {
    let mut hasher = DefaultHasher::new();
    session.hash(&mut hasher);
    environment.private_path(FOLDER).join(format!("{:016x}", hasher.finish()))
}

pub fn delete_unused(environment: &Environment) {
    for entry in environment.private_path(FOLDER).read_dir().into_iter().flatten().flatten() {
        if entry.metadata().is_ok_and(|metadata| is_older(&metadata, LIFETIME)) {
            let _ = fs::remove_file(entry.path());
        }
    }
}
