//! Reads sessions from OpenCode's SQLite database.
//!
//! The database also holds the user's login, so it is opened read-only and only the session tables are queried.
//!
//! A session is streamed in the format of OpenCode's own export, with one message or one part on each line.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use rusqlite::{Connection, OpenFlags, OptionalExtension};
use serde_json::json;

use super::ancestry::top_ancestor;
use crate::failure::{Failure, Problem, Result};
use crate::sys::decode::CHUNK;
use crate::sys::git::resolved;

/// A row of the table of sessions.
#[derive(Clone)]
pub struct SessionRow {
    pub id: String,
    /// The id of the top-level session. Set only for a subagent.
    pub root: Option<String>,
    directory: String,
    pub created: i64,
    schema: &'static Schema,
}

/// A session, with the size of its messages in bytes and the time of its last change.
pub struct MeasuredSession {
    pub stored: SessionRow,
    pub size: u64,
    pub modified: i64,
}

struct Schema {
    sessions: &'static str,
    /// The query for the size of session `?1` and the time of its last change.
    state: &'static str,
    /// The query for the messages of session `?1`. Each row has a sequence number, the message's JSON and, in version
    /// 1, its parts. Invalid JSON is replaced by the word `damaged`, which the component reports as a damaged line.
    messages: &'static str,
}

/// The schemas of OpenCode 2 and OpenCode 1. A migrated session is in both, so the newer schema comes first.
static SCHEMAS: [Schema; 2] = [
    Schema {
        sessions: "session_v2",
        state: "SELECT sum(octet_length(data)), max(time_updated) FROM session_message WHERE session_id = ?1",
        messages: "
            SELECT seq, CASE WHEN json_valid(data) THEN json_set(data, '$.id', id, '$.type', type) ELSE 'damaged' END, NULL
            FROM session_message WHERE session_id = ?1 ORDER BY seq",
    },
    Schema {
        sessions: "session",
        state: "
            SELECT sum(size), max(time_updated) FROM (
                SELECT octet_length(data) AS size, time_updated FROM message WHERE session_id = ?1
                UNION ALL SELECT octet_length(data), time_updated FROM part WHERE session_id = ?1)",
        messages: "
            SELECT 0, CASE WHEN json_valid(data) THEN json_set(data, '$.id', id) ELSE 'damaged' END, (
                SELECT coalesce(group_concat(CASE WHEN json_valid(data) THEN data ELSE 'damaged' END, ',' || char(10) ORDER BY id), '')
                FROM part WHERE message_id = message.id)
            FROM message WHERE session_id = ?1 ORDER BY time_created, id",
    },
];

/// The query for the instruction files of session `?1`, and for the number of the first message that they apply to.
/// OpenCode 2 keeps only the latest set of files.
const INSTRUCTIONS: &str = "
    SELECT epoch_start, CASE WHEN hash IS NULL THEN '[]' ELSE (SELECT value FROM instruction_blob WHERE hash = state.hash) END
    FROM (SELECT epoch_start, initial_values ->> '$.\"core/instructions\"' AS hash FROM instruction_state WHERE session_id = ?1) AS state";

/// Lists the sessions that have messages and that `wanted` accepts.
///
/// `wanted` gets each session, and the folder that its top-level session began in.
pub fn sessions(path: &Path, wanted: impl Fn(&SessionRow, &Path) -> bool) -> Result<Vec<MeasuredSession>> {
    let connection = open(path).map_err(unreadable(path))?;
    let Some(rows) = rows(&connection).map_err(unreadable(path))? else {
        let problem = Problem::new("unknown-format", "this database is not OpenCode's").in_file(path.display());
        return Err(Failure::input(problem.help("of databases, only opencode.db can be read")));
    };
    let folders: HashMap<_, _> = rows.iter().map(|stored| (&stored.id, &stored.directory)).collect();
    let mut listed = Vec::new();
    let mut taken = HashSet::new();
    for stored in &rows {
        let folder = stored.root.as_ref().and_then(|root| folders.get(root)).map_or(&stored.directory, |folder| folder);
        if !wanted(stored, folder.as_ref()) {
            continue;
        }
        let state = connection.query_row(stored.schema.state, [&stored.id], |row| <(Option<i64>, _)>::try_from(row));
        if let (Some(size), Some(modified)) = state.map_err(unreadable(path))?
            && taken.insert(&stored.id)
        {
            listed.push(MeasuredSession { stored: stored.clone(), size: size.unsigned_abs(), modified });
        }
    }
    Ok(listed)
}

/// Every session, oldest first within each schema. Returns `None` if the database has no table of sessions.
fn rows(connection: &Connection) -> rusqlite::Result<Option<Vec<SessionRow>>> {
    let mut all: Option<Vec<SessionRow>> = None;
    for schema in &SCHEMAS {
        if connection.table_exists(None, schema.sessions)? {
            let query =
                format!("SELECT id, parent_id, directory, time_created FROM {} ORDER BY time_created", schema.sessions);
            let mut statement = connection.prepare(&query)?;
            let rows = statement.query_map([], |row| {
                Ok(SessionRow {
                    id: row.get(0)?,
                    root: row.get(1)?,
                    directory: row.get(2)?,
                    created: row.get(3)?,
                    schema,
                })
            })?;
            all.get_or_insert_default().extend(rows.collect::<rusqlite::Result<Vec<_>>>()?);
        }
    }
    let parents = all.iter().flatten().filter_map(|stored| Some((stored.id.clone(), stored.root.clone()?))).collect();
    for stored in all.iter_mut().flatten() {
        stored.root = stored.root.as_ref().map(|parent| top_ancestor(parent, &parents).to_owned());
    }
    Ok(all)
}

pub fn export(path: &Path, stored: &SessionRow, mut take: impl FnMut(&str) -> Result<()>) -> Result<()> {
    let connection = open(path).map_err(unreadable(path))?;
    let mut instructions = instructions(&connection, stored).map_err(unreadable(path))?;
    let mut statement = connection.prepare(stored.schema.messages).map_err(unreadable(path))?;
    let columns = |row: &rusqlite::Row| <(i64, String, Option<String>)>::try_from(row);

    let info = json!({ "id": stored.id, "parentID": stored.root, "directory": stored.directory, "time": { "created": stored.created } });
    let mut text = format!("{{\"info\":{info},\"messages\":[");
    for (index, row) in statement.query_map([&stored.id], columns).map_err(unreadable(path))?.enumerate() {
        let (sequence, message, parts) = row.map_err(unreadable(path))?;
        text.push_str(if index == 0 { "\n" } else { ",\n" });
        // The instructions go on the same line as their first message. A compaction moves them to a later message,
        // and the line numbers that evidence cites must not shift when it does.
        if let Some((_, files)) = instructions.take_if(|(start, _)| sequence >= *start) {
            text.extend(["{\"type\":\"instructions\",\"files\":", &files, "},"]);
        }
        match parts {
            Some(parts) => text.extend(["{\"info\":", &message, ",\"parts\":[\n", &parts, "]}"]),
            None => text.push_str(&message),
        }
        if text.len() >= CHUNK {
            take(&text)?;
            text.clear();
        }
    }
    take(&(text + "\n]}\n"))
}

fn instructions(connection: &Connection, stored: &SessionRow) -> rusqlite::Result<Option<(i64, String)>> {
    if !connection.table_exists(None, "instruction_state")? {
        return Ok(None);
    }
    let row =
        connection.query_row(INSTRUCTIONS, [&stored.id], |row| <(i64, Option<String>)>::try_from(row)).optional()?;
    Ok(row.and_then(|(start, files)| Some((start, files.filter(|files| files.starts_with('['))?))))
}

/// Opens the database read-only.
///
/// If there is no journal or write-ahead log beside it, nobody is writing, and it is opened as immutable. SQLite would
/// otherwise create two files in the user's folder.
fn open(path: &Path) -> rusqlite::Result<Connection> {
    let path = resolved(path).display().to_string();
    let is_live = ["-wal", "-journal"].iter().any(|log| Path::new(&format!("{path}{log}")).exists());
    let escaped = path.trim_start_matches(r"\\?\").replace('%', "%25").replace('?', "%3F").replace('#', "%23");
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    Connection::open_with_flags(format!("file:{escaped}?immutable={}", u8::from(!is_live)), flags)
}

fn unreadable(path: &Path) -> impl Fn(rusqlite::Error) -> Failure {
    move |error| {
        let problem = Problem::new("unreadable-database", format!("cannot read OpenCode's sessions: {error}"));
        Failure::failed(problem.in_file(path.display()).help("export the session with OpenCode, and name that file"))
    }
}
