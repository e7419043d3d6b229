//! One transcript, wherever it is kept.

use std::cell::RefCell;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::saved_outputs::SavedOutputs;
use super::{compression, opencode};
use crate::failure::{Failure, Result};
use crate::sys::decode;
use crate::sys::git::resolved;

/// A transcript file, or a session in OpenCode's database. The size and times are those seen when it was found.
#[derive(Clone)]
pub struct Source {
    pub(super) path: PathBuf,
    /// `path` made absolute, with links resolved.
    pub(super) real: PathBuf,
    pub(super) stored: Option<opencode::SessionRow>,
    /// False for a pipe or a device.
    pub(super) is_file: bool,
    /// The size in bytes.
    pub size: u64,
    /// When it last changed, in milliseconds since 1970.
    pub modified: i64,
    /// When it was created, in milliseconds since 1970, if the file system records that.
    pub created: Option<i64>,
}

impl Source {
    pub(super) fn file(path: &Path) -> Result<Self> {
        let link = path.symlink_metadata().map_err(Failure::io("read", path))?;
        let (metadata, real) = if link.is_symlink() {
            (path.metadata().map_err(Failure::io("read", path))?, resolved(path))
        } else {
            (link, in_resolved_folder(path))
        };
        let milliseconds = |time: io::Result<SystemTime>| {
            jiff::Timestamp::try_from(time.ok()?).ok().map(jiff::Timestamp::as_millisecond)
        };
        let (modified, created) =
            (milliseconds(metadata.modified()).unwrap_or_default(), milliseconds(metadata.created()));
        let (is_file, size) = (metadata.is_file(), metadata.len());
        Ok(Self { path: path.to_owned(), real, stored: None, is_file, size, modified, created })
    }

    pub(super) fn in_database(path: &Path, session: opencode::MeasuredSession) -> Self {
        let opencode::MeasuredSession { stored, size, modified } = session;
        let created = Some(stored.created);
        Self {
            path: path.to_owned(),
            real: resolved(path),
            stored: Some(stored),
            is_file: true,
            size,
            modified,
            created,
        }
    }

    /// The name that evidence cites and that commands accept: the path, or `DATABASE#SESSION`.
    pub fn label(&self) -> String {
        self.label_at(&self.path)
    }

    /// Like [`Self::label`], but with an absolute path, so that it works from any folder.
    pub fn address(&self) -> String {
        if self.path.is_relative() { self.identity() } else { self.label() }
    }

    fn label_at(&self, path: &Path) -> String {
        match &self.stored {
            None => path.display().to_string(),
            Some(stored) => format!("{}#{}", path.display(), stored.id),
        }
    }

    /// Whether the client named the transcript for the session or subagent `id`, as in `ID.jsonl`, `agent-ID.jsonl` and
    /// `ID/events.jsonl`.
    pub fn is_named_for(&self, id: &str) -> bool {
        if let Some(stored) = &self.stored {
            return stored.id == id;
        }
        let name = self.path.file_prefix().unwrap_or_default().to_string_lossy();
        match name.strip_suffix(id) {
            Some(rest) => rest.is_empty() || rest == "agent-" || rest.starts_with("rollout-") && rest.ends_with('-'),
            None => (name == "events" || name.starts_with("transcript")) && self.path.iter().any(|folder| folder == id),
        }
    }

    /// A value that changes whenever the transcript changes.
    pub fn stamp(&self) -> String {
        format!("{} {}", self.size, self.modified)
    }

    /// Decodes the transcript and passes its text to `take` in chunks.
    pub fn read(&self, mut take: impl FnMut(&str) -> Result<()>) -> Result<()> {
        if let Some(stored) = &self.stored {
            return opencode::export(&self.path, stored, take);
        }
        let bytes = compression::open(&self.path).map_err(Failure::io("read", &self.path))?;
        let Some(mut saved_outputs) = SavedOutputs::of(&self.real) else {
            return decode::stream(bytes, &self.path, take);
        };
        decode::stream(bytes, &self.path, |chunk| saved_outputs.push(chunk, &mut take))?;
        saved_outputs.finish(&mut take)
    }

    /// A label with links resolved, which is the same whichever path led to the transcript.
    pub fn identity(&self) -> String {
        self.label_at(&self.real)
    }
}

/// Resolves the links in the folder that holds `file`.
///
/// The last folder is cached, because resolving costs a system call for each part of the path, and a search visits the
/// files of one folder in a row.
fn in_resolved_folder(file: &Path) -> PathBuf {
    thread_local!(static LAST: RefCell<(PathBuf, PathBuf)> = RefCell::default());
    let folder = file.with_file_name(".");
    LAST.with_borrow_mut(|(last, real)| {
        if *last != folder {
            (*real, *last) = (resolved(&folder), folder);
        }
        real.join(file.file_name().unwrap_or_default())
    })
}
