//! The rows of both tiers, and the changes that they add up to.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::{Change, Patterns};
use crate::platform::{Platform, Tier};
use crate::problem::{Problem, Result};
use crate::project::{Identity, Project};
use crate::tiers::{self, Book, Object};
use crate::time::{self, Timestamp};
use crate::{input, jsonl};

pub const APPLIED: &str = "applied";
pub const AMENDMENT: &str = "amendment";

/// What a line must have to be a row.
#[derive(Deserialize)]
struct Head {
    obs_id: String,
    #[serde(rename = "signal")]
    _signal: String,
    project: Option<Identity>,
}

pub struct Row(pub Object);

impl Row {
    pub fn field(&self, key: &str) -> Option<String> {
        self.0.get(key).filter(|value| !value.is_null()).map(spelled)
    }

    pub fn is(&self, kind: &str) -> bool {
        self.0.get("kind").and_then(Value::as_str).is_some_and(|value| value.trim().eq_ignore_ascii_case(kind))
    }

    fn time(&self, key: &str) -> Option<Timestamp> {
        time::parse(&self.field(key)?)
    }

    fn revision(&self) -> u64 {
        self.0.get("revision").and_then(Value::as_u64).unwrap_or_default()
    }

    pub fn json(&self) -> String {
        Value::Object(self.0.clone()).to_string()
    }
}

pub struct Rows {
    /// Oldest first, one for each id.
    pub rows: Vec<Row>,
    pub problems: Vec<Problem>,
}

impl Rows {
    pub fn read(platform: &dyn Platform, project: &Project) -> Self {
        let identity = Identity::of(project);
        let (mut by_id, mut problems) = (BTreeMap::<String, Row>::new(), Vec::new());
        for tier in [Tier::Repository, Tier::Machine] {
            let file = Book::Findings.file(platform, tier);
            let text = file.read().map_err(|error| problems.push(error.into_problem())).unwrap_or_default();
            let (lines, damage) = jsonl::parse::<Head>(&text, &file.label());
            problems.extend(damage);
            for line in lines {
                let is_ours =
                    tier == Tier::Repository || line.value.project.is_none_or(|theirs| identity.is_same(&theirs));
                let Some(Ok((_, object))) = is_ours.then(|| jsonl::object::<Object>(&line.json)) else { continue };
                let row = Row(tiers::portable(&object));
                if row.is(APPLIED) && row.time("at").or(row.time("ts")).is_none() {
                    let problem = Problem::new("undated-change", "this change has no date that can be read");
                    problems.push(problem.help("correct its `at`").in_file(file.label()).at_line(line.number));
                // Should two rows share an id, any rule will do that ignores their order.
                } else if by_id.get(&line.value.obs_id).is_none_or(|kept| kept.0 != row.0 && kept.json() < row.json()) {
                    by_id.insert(line.value.obs_id, row);
                }
            }
        }
        let mut rows: Vec<_> = by_id.into_values().collect();
        rows.sort_by_cached_key(|row| row.time("ts"));
        Self { rows, problems }
    }

    pub fn changes(&self) -> Vec<Change> {
        self.rows.iter().filter(|row| row.is(APPLIED)).map(|row| self.change_of(row)).collect()
    }

    /// The change that `prefix` names.
    pub fn change(&self, prefix: &str) -> Result<Change> {
        let mut changes = self.changes();
        let ids = changes.iter().map(|change| change.id.as_str());
        let id = input::resolve(prefix, ids, "applied change", "takeback group --by kind")?.to_owned();
        changes.retain(|change| change.id == id);
        Ok(changes.remove(0))
    }

    pub fn revision(&self, id: &str) -> u64 {
        self.amendments(id).map(Row::revision).max().unwrap_or_default()
    }

    fn amendments(&self, id: &str) -> impl Iterator<Item = &Row> {
        self.rows
            .iter()
            .filter(move |row| row.is(AMENDMENT) && row.0.get("amends").is_some_and(|amended| amended == id))
    }

    fn change_of(&self, row: &Row) -> Change {
        let id = row.field("obs_id").unwrap_or_default();
        let mut amendments: Vec<_> = self.amendments(&id).collect();
        amendments.sort_by_key(|row| row.revision());
        let mut change = Change {
            id: id.clone(),
            signal: row.field("signal").unwrap_or_default(),
            source_id: row.field("source_id"),
            location: row.field("location"),
            text: None,
            at: row.time("at").or(row.time("ts")).unwrap_or_default(),
            patterns: Patterns::default(),
            ended: false,
        };
        std::iter::once(row).chain(amendments).for_each(|row| alter(&mut change, &row.0));
        change
    }
}

/// Applies the keys that a change's row and its amendments share.
pub fn alter(change: &mut Change, keys: &Object) {
    change.patterns.replace_from(keys.get("patterns").unwrap_or(&Value::Null));
    change.text = keys.get("text").and_then(Value::as_str).map(str::to_owned).or(change.text.take());
    change.ended |= keys.get("ended").is_some_and(|ended| ended == true);
}

/// A string as it is, and any other value as JSON.
pub fn spelled(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
