//! Reads the texts of versions, through one `git cat-file` that starts when it is first needed.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::rc::Rc;

use super::log::{Content, Version};
use super::unread;
use crate::failure::Result;
use crate::sys::decode;
use crate::sys::git::Git;

pub struct Texts<'a> {
    git: Git<'a>,
    reader: RefCell<Option<BlobReader>>,
    by_blob: RefCell<HashMap<String, Rc<str>>>,
}

impl<'a> Texts<'a> {
    pub fn new(git: Git<'a>) -> Self {
        Self { git, reader: RefCell::default(), by_blob: RefCell::default() }
    }

    /// The text of a version of the file at `path`, or the target of a link. `None` if the version deletes the file.
    pub(super) fn read(&self, path: &str, version: &Version) -> Result<Option<Rc<str>>> {
        match &version.content {
            Content::Blob(blob) | Content::Link(blob) => self.read_blob(path, blob).map(Some),
            Content::Deleted => Ok(None),
            Content::Uncommitted => Ok(decode::file(&self.git.0.join(path)).ok().map(Rc::from)),
        }
    }

    /// The text of a blob that the file at `path` has held.
    pub(super) fn read_blob(&self, path: &str, blob: &str) -> Result<Rc<str>> {
        if let Some(text) = self.by_blob.borrow().get(blob) {
            return Ok(text.clone());
        }
        let mut reader = self.reader.borrow_mut();
        let reader = match &mut *reader {
            Some(reader) => reader,
            none => none.insert(BlobReader::start(self.git).map_err(unread)?),
        };
        let bytes =
            reader.read(blob).map_err(|error| unread(format!("a version of {path} cannot be read: {error}")))?;
        let text: Rc<str> = decode::text(&bytes).into();
        self.by_blob.borrow_mut().insert(blob.to_owned(), text.clone());
        Ok(text)
    }
}

struct BlobReader {
    process: Child,
    output: BufReader<ChildStdout>,
}

impl BlobReader {
    fn start(git: Git) -> io::Result<Self> {
        let mut command = git.command();
        // In a partial clone, git would otherwise fetch each missing version from the remote, one at a time.
        command.env("GIT_NO_LAZY_FETCH", "1").args(["cat-file", "--batch"]);
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let output = BufReader::new(process.stdout.take().expect("the output is piped"));
        Ok(Self { process, output })
    }

    /// Git answers with the line `ID blob SIZE`, the bytes and a line break.
    fn read(&mut self, blob: &str) -> io::Result<Vec<u8>> {
        self.process.stdin.as_mut().expect("the input is piped").write_all(format!("{blob}\n").as_bytes())?;
        let mut header = String::new();
        self.output.read_line(&mut header)?;
        let size = header.split_whitespace().nth(2).and_then(|size| size.parse::<usize>().ok());
        let mut bytes = vec![0; size.ok_or_else(|| io::Error::other("it is missing from this clone"))? + 1];
        self.output.read_exact(&mut bytes)?;
        bytes.pop();
        Ok(bytes)
    }
}

impl Drop for BlobReader {
    /// Waiting closes git's input, which ends it.
    fn drop(&mut self) {
        let _ = self.process.wait();
    }
}
