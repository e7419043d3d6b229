//! Reads and appends to the file that holds a mark.

use xxhash_rust::xxh3::xxh3_64;

use super::mark::Mark;
use super::mark_record::MarkRecord;
use crate::base::problem::{Error, Problem, Result};
use crate::base::wit::sessions::Agent;
use crate::store::jsonl;
use crate::store::platform::{Durability, File, Platform, Tier};

/// The folder of the machine tier that holds all marks.
pub const FOLDER: &str = "takeback/marks";

/// The file of one agent's mark: one [`MarkRecord`] on each line, never rewritten.
pub struct MarkFile<'p>(pub File<'p>);

impl<'p> MarkFile<'p> {
    pub fn of(platform: &'p dyn Platform, agent: &Agent) -> Self {
        let readable: String = agent.session.chars().filter(char::is_ascii_alphanumeric).take(32).collect();
        let hash = xxh3_64(jsonl::line(&(&agent.session, &agent.subagent)).as_bytes());
        Self(File::new(platform, Tier::Machine, format!("{FOLDER}/{readable}-{hash:016x}.jsonl")))
    }

    /// Reads the mark. Returns none if the file is missing or has no readable header. Any other damaged record is
    /// skipped, which at worst repeats a notice.
    pub fn read(&self) -> Result<Option<Mark>> {
        let mut mark: Option<Mark> = None;
        for (_, line) in jsonl::numbered(&self.0.read()?) {
            match (&mut mark, serde_json::from_str(line)) {
                (Some(mark), Ok(record)) => mark.apply(record),
                (None, Ok(MarkRecord::Created(header))) => mark = Some(Mark::new(*header)),
                _ => {}
            }
        }
        Ok(mark)
    }

    /// Appends a record. The line break comes before it, so that it cannot join a line that a crashed hook left
    /// unfinished. The file is not synced to disk, since a power cut ends the session as well.
    pub fn append(&self, record: &MarkRecord) -> Result<()> {
        self.0.append(&format!("\n{}", jsonl::line(record).trim_end()), Durability::Process)
    }

    /// Appends a record and reads the mark back. The result includes what other hooks have appended meanwhile.
    pub fn append_and_read(&self, record: &MarkRecord) -> Result<Mark> {
        self.append(record)?;
        let vanished =
            || Problem::new("mark-vanished", "the mark vanished while it was in use").in_file(self.0.label());
        self.read()?.ok_or_else(|| Error::Other(vanished()))
    }
}

/// Reads the mark of the agent that spawned `agent`. Some clients give a subagent a session id of its own, and name
/// the spawning session in `parent`. In the others, a subagent shares its parent's session id.
pub fn read_parents_mark(platform: &dyn Platform, agent: &Agent, parent: Option<&str>) -> Result<Option<Mark>> {
    let session = match parent {
        Some(session) => session,
        None if agent.subagent.is_some() => &agent.session,
        None => return Ok(None),
    };
    MarkFile::of(platform, &Agent { session: session.to_owned(), subagent: None }).read()
}
