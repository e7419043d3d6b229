//! Reads the registry's rows from both tiers, and applies the amendments to the rules.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::flags::{self, json_as_text};
use super::rule::{GuardMode, Rule};
use crate::base::problem::{Problem, Result};
use crate::base::time::Timestamp;
use crate::base::{input, time};
use crate::store::jsonl::Line;
use crate::store::log_text::LogText;
use crate::store::platform::{Platform, Tier};
use crate::store::project::{Project, ProjectIdentity};
use crate::store::raw_row::{Object, RawRow, lenient};
use crate::store::row_scope::{Audience, RowCopies, RowScope};
use crate::store::tiers::LogKind;
use crate::store::{jsonl, tiers};

/// The `kind` of a rule's row. A note's row has no kind.
pub const APPLIED: &str = "applied";
/// The `kind` of an amendment's row.
pub const AMENDMENT: &str = "amendment";

/// The keys that decide whether a line is a registry row, and which projects it belongs to.
#[derive(Deserialize)]
pub struct RegistryRowHead {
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

impl RegistryRowHead {
    /// Says who may see the row. A note is local: it never leaves the machine.
    pub fn scope(&self) -> RowScope<'_> {
        RowScope {
            audience: &self.project,
            origin: None,
            checkout: self.checkout.as_deref(),
            local: self.kind.is_none(),
        }
    }
}

/// A note, a rule or an amendment.
pub struct RegistryRow {
    /// The row's keys, with their values decoded.
    pub keys: Object,
    /// The row with its values as they were written, for copying it to another tier unchanged.
    pub stored: RawRow,
    /// Which tiers hold the row.
    pub copies: RowCopies,
}

impl RegistryRow {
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

    fn date_problem(&self) -> Option<Problem> {
        let is_undated = self.is(APPLIED) && self.time("at").or(self.time("ts")).is_none();
        if !is_undated {
            return None;
        }
        Some(Problem::new("undated-change", "this change has no date that can be read").help("correct its `at`"))
    }

    fn revision(&self) -> u64 {
        self.keys.get("revision").and_then(Value::as_u64).unwrap_or_default()
    }

    pub fn json(&self) -> String {
        Value::Object(self.keys.clone()).to_string()
    }
}

/// All the rows of one project, from both tiers.
pub struct Registry {
    /// Oldest first. A row that is in both tiers is listed once.
    pub rows: Vec<RegistryRow>,
    pub problems: Vec<Problem>,
}

impl Registry {
    pub fn read(platform: &dyn Platform, project: &Project) -> Self {
        let identity = ProjectIdentity::of(project);
        let (mut by_id, mut problems) = (BTreeMap::<String, RegistryRow>::new(), Vec::new());
        let logs =
            [Tier::Repository, Tier::Machine].map(|tier| (tier, LogText::read(platform, LogKind::Registry, tier)));
        problems.extend(logs.iter().flat_map(|(_, log)| log.problems.clone()));
        for (tier, file) in logs.iter().flat_map(|(tier, log)| log.files().map(|file| (*tier, file))) {
            let (lines, damage) = jsonl::parse::<RegistryRowHead>(&file.text, &file.label);
            problems.extend(damage);
            for Line { number, json, value: head } in lines {
                let (scope, is_machine) = (head.scope(), tier == Tier::Machine);
                if is_machine && !scope.applies_to(&identity) {
                    continue;
                }
                let mut row = RegistryRow::new(&json);
                let scope_problem = if is_machine { scope.fault("no project has it") } else { None };
                if let Some(problem) = scope_problem.or_else(|| row.date_problem()) {
                    problems.push(problem.in_file(&file.label).at_line(number));
                    continue;
                }
                // If two different rows share an id, keep the one whose JSON sorts last. The choice is arbitrary, but
                // it does not depend on the order of the lines.
                match by_id.remove(&head.obs_id) {
                    Some(kept) if kept.keys == row.keys || kept.json() > row.json() => row = kept,
                    Some(kept) => row.copies = kept.copies,
                    None => {}
                }
                row.copies.add(tier, scope, &identity, &project.root);
                by_id.insert(head.obs_id, row);
            }
        }
        let mut rows: Vec<_> = by_id.into_values().collect();
        rows.sort_by_cached_key(|row| row.time("ts"));
        Self { rows, problems }
    }

    pub fn rules(&self) -> Vec<Rule> {
        self.rules_with_rows().map(|(_, rule)| rule).collect()
    }

    /// Each rule with its amendments applied, paired with the row that first recorded it.
    pub fn rules_with_rows(&self) -> impl Iterator<Item = (&RegistryRow, Rule)> {
        self.rows.iter().filter(|row| row.is(APPLIED)).map(|row| (row, self.amended_rule(row)))
    }

    /// The rule whose id starts with `prefix`. Fails unless there is exactly one.
    pub fn find_rule(&self, prefix: &str) -> Result<Rule> {
        let mut rules = self.rules();
        let ids = rules.iter().map(|rule| rule.id.as_str());
        let id = input::resolve(prefix, ids, "applied change", "takeback group --by kind")?.to_owned();
        rules.retain(|rule| rule.id == id);
        Ok(rules.remove(0))
    }

    /// The highest revision among the rule's amendments, or 0 if it has none.
    pub fn latest_revision(&self, id: &str) -> u64 {
        self.amendments(id).map(RegistryRow::revision).max().unwrap_or_default()
    }

    fn amendments(&self, id: &str) -> impl Iterator<Item = &RegistryRow> {
        self.rows
            .iter()
            .filter(move |row| row.is(AMENDMENT) && row.keys.get("amends").is_some_and(|amended| amended == id))
    }

    fn amended_rule(&self, row: &RegistryRow) -> Rule {
        let id = row.field("obs_id").unwrap_or_default();
        let mut amendments: Vec<_> = self.amendments(&id).collect();
        amendments.sort_by_key(|row| row.revision());
        let mut rule =
            Rule::new(id.clone(), row.field("signal").unwrap_or_default(), row.time("ts").unwrap_or_default());
        rule.source_id = row.field("source_id");
        apply_keys(&mut rule, &row.keys);
        for amendment in amendments {
            apply_keys(&mut rule, &amendment.keys);
        }
        rule
    }
}

/// Updates a rule from the keys of its own row or of an amendment. A missing key leaves its field as it is.
pub fn apply_keys(rule: &mut Rule, keys: &Object) {
    flags::replace_from_json(&mut rule.patterns, keys.get("patterns").unwrap_or(&Value::Null));
    if let Some(text) = keys.get("text").and_then(Value::as_str) {
        rule.earlier_texts.extend(rule.text.replace(text.to_owned()));
        rule.earlier_texts.retain(|earlier| earlier != text);
    }
    if let Some(location) = field(keys, "location") {
        rule.set_location(Some(location));
    }
    rule.examples = field(keys, "examples").or(rule.examples.take());
    if let Some(mode) = keys.get("guard") {
        // A mode that this version does not know blocks nothing.
        rule.guard = GuardMode::deserialize(mode).unwrap_or(GuardMode::Off);
        let written = field(keys, "ts").and_then(|ts| time::parse(&ts));
        rule.guarded_since = if rule.guard == GuardMode::Off { None } else { rule.guarded_since.or(written) };
    }
    rule.at = field(keys, "at").and_then(|at| time::parse(&at)).unwrap_or(rule.at);
    rule.ended |= keys.get("ended").is_some_and(|ended| ended == true);
}

fn field(keys: &Object, key: &str) -> Option<String> {
    match keys.get(key)? {
        Value::Null => None,
        value => Some(json_as_text(value)),
    }
}
