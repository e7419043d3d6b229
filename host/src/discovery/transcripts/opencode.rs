//! OpenCode's SQLite store, which also holds its login. It is opened read-only, and only session tables are read.
//!
//! A session is streamed in the shape of OpenCode's own export, with a message or a part to a line.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use rusqlite::{Connection, OpenFlags, OptionalExtension};
use serde_json::json;

use super::{Member, Source};
use crate::failure::{Failure, Problem, Result};
use crate::sys::decode::CHUNK;
use crate::sys::git::resolved;

/// A session's row.
#[derive(Clone)]
pub struct Stored {
    pub id: String,
    /// For a subagent, the session at the top.
    pub root: Option<String>,
    directory: String,
    created: i64,
    schema: &'static Schema,
}

struct Schema {
    sessions: &'static str,
    /// The size of session `?1`, and when it last changed.
    state: &'static str,
    /// The messages of session `?1`: sequence number, JSON and, in version 1, parts. What is not JSON stays damaged.
    messages: &'static str,
}

/// The newer first: a session that was migrated is in both.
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

/// The instruction files of session `?1`, and the message that they hold from. Version 2 keeps only the latest.
const INSTRUCTIONS: &str = "
    SELECT epoch_start, CASE WHEN hash IS NULL THEN '[]' ELSE (SELECT value FROM instruction_blob WHERE hash = state.hash) END
    FROM (SELECT epoch_start, initial_values ->> '$.\"core/instructions\"' AS hash FROM instruction_state WHERE session_id = ?1) AS state";

pub fn is_named(file: &str) -> bool {
    file.starts_with("opencode") && file.ends_with(".db")
}

/// The sessions that are `wanted`, given each with the folder that its top session began in.
pub fn sessions(path: &Path, wanted: impl Fn(&Stored, &Path) -> bool) -> Result<Vec<Member>> {
    let connection = open(path).map_err(unreadable(path))?;
    let Some(rows) = rows(&connection).map_err(unreadable(path))? else {
        let problem = Problem::new("unknown-format", "this database is not OpenCode's").in_file(path.display());
        return Err(Failure::input(problem.help("of databases, only opencode.db can be read")));
    };
    let folders: HashMap<_, _> = rows.iter().map(|stored| (&stored.id, &stored.directory)).collect();
    let mut members = Vec::new();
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
            let (path, created) = (path.to_owned(), Some(stored.created));
            let source = Source {
                is_file: true,
                real: resolved(&path),
                path,
                stored: Some(stored.clone()),
                size: size.unsigned_abs(),
                modified,
                created,
            };
            members.push(Member { source, key: stored.id.clone(), parent: stored.root.clone() });
        }
    }
    Ok(members)
}

/// Every session, oldest first within each schema. None when there is no table of sessions.
fn rows(connection: &Connection) -> rusqlite::Result<Option<Vec<Stored>>> {
    let mut all: Option<Vec<Stored>> = None;
    for schema in &SCHEMAS {
        if connection.table_exists(None, schema.sessions)? {
            let query =
                format!("SELECT id, parent_id, directory, time_created FROM {} ORDER BY time_created", schema.sessions);
            let mut statement = connection.prepare(&query)?;
            let rows = statement.query_map([], |row| {
                Ok(Stored { id: row.get(0)?, root: row.get(1)?, directory: row.get(2)?, created: row.get(3)?, schema })
            })?;
            all.get_or_insert_default().extend(rows.collect::<rusqlite::Result<Vec<_>>>()?);
        }
    }
    let parents = all.iter().flatten().filter_map(|stored| Some((stored.id.clone(), stored.root.clone()?))).collect();
    for stored in all.iter_mut().flatten() {
        stored.root = stored.root.as_ref().map(|parent| super::root(parent, &parents).to_owned());
    }
    Ok(all)
}

pub fn export(path: &Path, stored: &Stored, mut take: impl FnMut(&str) -> Result<()>) -> Result<()> {
    let connection = open(path).map_err(unreadable(path))?;
    let mut instructions = instructions(&connection, stored).map_err(unreadable(path))?;
    let mut statement = connection.prepare(stored.schema.messages).map_err(unreadable(path))?;
    let columns = |row: &rusqlite::Row| <(i64, String, Option<String>)>::try_from(row);

    let info = json!({ "id": stored.id, "parentID": stored.root, "directory": stored.directory, "time": { "created": stored.created } });
    let mut text = format!("{{\"info\":{info},\"messages\":[");
    for (index, row) in statement.query_map([&stored.id], columns).map_err(unreadable(path))?.enumerate() {
        let (sequence, message, parts) = row.map_err(unreadable(path))?;
        text.push_str(if index == 0 { "\n" } else { ",\n" });
        // They share their message's line, so that no line moves when a compaction moves them.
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

fn instructions(connection: &Connection, stored: &Stored) -> rusqlite::Result<Option<(i64, String)>> {
    if !connection.table_exists(None, "instruction_state")? {
        return Ok(None);
    }
    let row =
        connection.query_row(INSTRUCTIONS, [&stored.id], |row| <(i64, Option<String>)>::try_from(row)).optional()?;
    Ok(row.and_then(|(start, files)| Some((start, files.filter(|files| files.starts_with('['))?))))
}

/// Without a log beside it nobody is writing, and SQLite is told so: it would otherwise leave two new files there.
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
