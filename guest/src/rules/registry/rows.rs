//! The rows of both tiers, and the changes that they add up to.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::{Change, Patterns};
use crate::base::problem::{Problem, Result};
use crate::base::time::Timestamp;
use crate::base::{input, time};
use crate::store::jsonl::Line;
use crate::store::platform::{Platform, Tier};
use crate::store::project::{Project, ProjectIdentity};
use crate::store::raw_row::{Object, RawRow, lenient};
use crate::store::row_scope::{Audience, RowCopies, RowScope};
use crate::store::tiers::LogKind;
use crate::store::{jsonl, tiers};

pub const APPLIED: &str = "applied";
pub const AMENDMENT: &str = "amendment";

/// What a line must have to be a row.
#[derive(Deserialize)]
pub struct Head {
    pub obs_id: String,
    #[serde(rename = "signal")]
    _signal: String,
    #[serde(default, deserialize_with = "lenient")]
    kind: Option<String>,
    #[serde(default)]
    project: Audience,
    #[serde(default, deserialize_with = "lenient")]
    checkout: Option<String>,
}

impl Head {
    /// A plain note, which has no kind, stays on the machine.
    pub fn scope(&self) -> RowScope<'_> {
        RowScope {
            audience: &self.project,
            origin: None,
            checkout: self.checkout.as_deref(),
            local: self.kind.is_none(),
        }
    }
}

pub struct Row {
    pub keys: Object,
    pub stored: RawRow,
    pub copies: RowCopies,
}

impl Row {
    fn new(json: &str) -> Self {
        let stored = tiers::portable(RawRow::parse(json));
        Self { keys: stored.clone().decoded(), stored, copies: RowCopies::default() }
    }

    pub fn field(&self, key: &str) -> Option<String> {
        field(&self.keys, key)
    }

    pub fn is(&self, kind: &str) -> bool {
        self.keys.get("kind").and_then(Value::as_str).is_some_and(|value| value.trim().eq_ignore_ascii_case(kind))
    }

    fn time(&self, key: &str) -> Option<Timestamp> {
        time::parse(&self.field(key)?)
    }

    fn fault(&self) -> Option<Problem> {
        let is_undated = self.is(APPLIED) && self.time("at").or(self.time("ts")).is_none();
        is_undated.then(|| {
            Problem::new("undated-change", "this change has no date that can be read").help("correct its `at`")
        })
    }

    fn revision(&self) -> u64 {
        self.keys.get("revision").and_then(Value::as_u64).unwrap_or_default()
    }

    pub fn json(&self) -> String {
        Value::Object(self.keys.clone()).to_string()
    }
}

pub struct Rows {
    /// Oldest first, one for each id.
    pub rows: Vec<Row>,
    pub problems: Vec<Problem>,
}

impl Rows {
    pub fn read(platform: &dyn Platform, project: &Project) -> Self {
        let identity = ProjectIdentity::of(project);
        let (mut by_id, mut problems) = (BTreeMap::<String, Row>::new(), Vec::new());
        for tier in [Tier::Repository, Tier::Machine] {
            let file = LogKind::Registry.file(platform, tier);
            let text = file.read_rows().map_err(|error| problems.push(error.into_problem())).unwrap_or_default();
            let (lines, damage) = jsonl::parse::<Head>(&text, &file.label());
            problems.extend(damage);
            for Line { number, json, value: head } in lines {
                let (stamp, is_machine) = (head.scope(), tier == Tier::Machine);
                if is_machine && !stamp.applies_to(&identity) {
                    continue;
                }
                let mut row = Row::new(&json);
                if let Some(fault) = stamp.fault("no project has it").filter(|_| is_machine).or_else(|| row.fault()) {
                    problems.push(fault.in_file(file.label()).at_line(number));
                    continue;
                }
                // Should two rows share an id, any rule will do that ignores their order.
                match by_id.remove(&head.obs_id) {
                    Some(kept) if kept.keys == row.keys || kept.json() > row.json() => row = kept,
                    Some(kept) => row.copies = kept.copies,
                    None => {}
                }
                row.copies.add(tier, stamp, &identity, &project.root);
                by_id.insert(head.obs_id, row);
            }
        }
        let mut rows: Vec<_> = by_id.into_values().collect();
        rows.sort_by_cached_key(|row| row.time("ts"));
        Self { rows, problems }
    }

    pub fn changes(&self) -> Vec<Change> {
        self.applied().map(|(_, change)| change).collect()
    }

    /// Each change, after the row that recorded it.
    pub fn applied(&self) -> impl Iterator<Item = (&Row, Change)> {
        self.rows.iter().filter(|row| row.is(APPLIED)).map(|row| (row, self.change_of(row)))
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
            .filter(move |row| row.is(AMENDMENT) && row.keys.get("amends").is_some_and(|amended| amended == id))
    }

    fn change_of(&self, row: &Row) -> Change {
        let id = row.field("obs_id").unwrap_or_default();
        let mut amendments: Vec<_> = self.amendments(&id).collect();
        amendments.sort_by_key(|row| row.revision());
        let mut change = Change {
            id: id.clone(),
            signal: row.field("signal").unwrap_or_default(),
            source_id: row.field("source_id"),
            location: None,
            text: None,
            earlier_texts: Vec::new(),
            at: row.time("ts").unwrap_or_default(),
            patterns: Patterns::default(),
            ended: false,
        };
        std::iter::once(row).chain(amendments).for_each(|row| alter(&mut change, &row.keys));
        change
    }
}

/// Applies the keys that a change's row and its amendments share.
pub fn alter(change: &mut Change, keys: &Object) {
    change.patterns.replace_from(keys.get("patterns").unwrap_or(&Value::Null));
    if let Some(text) = keys.get("text").and_then(Value::as_str) {
        change.earlier_texts.extend(change.text.replace(text.to_owned()));
        change.earlier_texts.retain(|earlier| earlier != text);
    }
    change.location = field(keys, "location").or(change.location.take());
    change.at = field(keys, "at").and_then(|at| time::parse(&at)).unwrap_or(change.at);
    change.ended |= keys.get("ended").is_some_and(|ended| ended == true);
}

fn field(keys: &Object, key: &str) -> Option<String> {
    keys.get(key).filter(|value| !value.is_null()).map(spelled)
}

/// A string as it is, and any other value as JSON.
pub fn spelled(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
