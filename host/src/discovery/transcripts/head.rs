//! The first bytes of a transcript, which tell where it ran and whose it is. A search reads no more than these.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::{Member, Source, files_below, name};
use crate::failure::Result;
use crate::sys::decode;

const FIRST_READ: u64 = 4 << 10;
/// Claude Code writes the folder after the first prompt, which may hold pasted images.
const MOST_READ: usize = 16 << 20;

pub struct Head {
    path: PathBuf,
    source: Result<Source>,
    file: Option<File>,
    bytes: Vec<u8>,
}

impl Head {
    /// A pipe is left unread, since what is taken from it is gone.
    pub fn of(path: &Path) -> Self {
        let source = Source::file(path);
        let file = source.as_ref().ok().filter(|source| source.is_file).and_then(|_| File::open(path).ok());
        let mut head = Self { path: path.to_owned(), source, file, bytes: Vec::new() };
        head.read_more();
        head
    }

    pub fn is_database(&self) -> bool {
        self.bytes.starts_with(b"SQLite format 3\0")
    }

    /// The folder that the session began in.
    pub fn folder(&mut self) -> Option<PathBuf> {
        let element = |text: &str| Some(text.split_once("<cwd>")?.1.split_once("</cwd>")?.0.replace(r"\\", r"\"));
        self.search(MOST_READ, |text| string(text, "cwd").or_else(|| element(text))).map(PathBuf::from)
    }

    /// What `find` finds in the first `limit` bytes, reading only as far as it must.
    pub fn search(&mut self, limit: usize, find: impl Fn(&str) -> Option<String>) -> Option<String> {
        loop {
            let found = find(&decode::text(&self.bytes));
            if found.is_some() || self.bytes.len() >= limit || !self.read_more() {
                return found;
            }
        }
    }

    /// The file with its place in a session.
    pub fn member(mut self) -> Result<Member> {
        let (path, text) = (self.path.clone(), decode::text(&self.bytes).into_owned());
        let first_line = text.lines().next().unwrap_or_default();
        let shown = |path: &Path| path.display().to_string();
        let own = shown(&session_folder(&path));
        let (key, parent) = if first_line.contains("\"session_meta\"") {
            (string(first_line, "id").unwrap_or(own), string(first_line, "parent_thread_id"))
        } else if let Some(subagents) = path.ancestors().take(4).find(|folder| name(folder) == "subagents") {
            (own, subagents.parent().map(shown))
        } else if name(&path).starts_with("agent-") {
            let session = self.search(MOST_READ, |text| string(text, "sessionId"));
            (own, session.map(|session| shown(&path.with_file_name(session))))
        } else {
            (own, None)
        };
        Ok(Member { source: self.source?, key, parent })
    }

    fn read_more(&mut self) -> bool {
        let length = FIRST_READ.max(3 * self.bytes.len() as u64);
        self.bytes.reserve(length as usize);
        self.file.as_ref().is_some_and(|file| file.take(length).read_to_end(&mut self.bytes).is_ok_and(|read| read > 0))
    }
}

/// The folder for the other files of the session at `path`: Claude Code's lies beside it, and Cursor's holds it.
pub fn session_folder(path: &Path) -> PathBuf {
    let holder = path.parent().filter(|folder| folder.file_name() == path.file_stem());
    holder.filter(|_| !path.with_extension("").is_dir()).map_or_else(|| path.with_extension(""), Path::to_owned)
}

/// The transcripts in the `subagents` folder of the session at `path`.
pub fn subagent_files(path: &Path) -> Vec<PathBuf> {
    let mut files = files_below(&session_folder(path).join("subagents"));
    files.retain(|file| name(file).ends_with(".jsonl") && name(file) != "journal.jsonl");
    files
}

/// The first string in `json` that has this key. Inside another string, a key's quotes are escaped and do not match.
pub fn string(json: &str, key: &str) -> Option<String> {
    let key = format!("\"{key}\"");
    json.match_indices(&key).find_map(|(at, _)| {
        let value = json[at + key.len()..].trim_start().strip_prefix(':')?;
        serde_json::Deserializer::from_str(value).into_iter().next()?.ok()
    })
}
