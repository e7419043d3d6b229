//! Groups notes and rules, to count how often the same thing was noticed.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::rows::{AMENDMENT, APPLIED, Registry, RegistryRow};
use crate::base::problem::{Problem, Result};
use crate::base::text;
use crate::base::wit::findings::{Grouping, RowGroup};
use crate::store::platform::Platform;
use crate::store::project::Project;

/// The keys that can always be grouped by. Any other key is accepted if some row has it.
const FIELDS: [&str; 8] = ["signal", "location", "kind", "source_id", "producer", "obs_id", "ts", "text"];

/// Groups the rows whose values for the keys `by` are equal, ignoring case and whitespace.
pub fn group(platform: &dyn Platform, project: &Project, by: &[String]) -> Result<Grouping> {
    let Registry { rows, problems } = Registry::read(platform, project);
    let fields: Vec<_> = if by.is_empty() { vec!["signal"] } else { by.iter().map(|field| field.trim()).collect() };
    let is_known = |field: &str| FIELDS.contains(&field) || rows.iter().any(|row| row.keys.contains_key(field));
    if let Some(field) = fields.iter().find(|field| !is_known(field)) {
        let problem = Problem::new("unknown-field", format!("no row has the field {}", text::quote(field)));
        return Err(problem.help(format!("group by any of {}", FIELDS.join(", "))).invalid());
    }
    let mut members = BTreeMap::<_, Vec<&RegistryRow>>::new();
    for row in rows.iter().filter(|row| !row.is(AMENDMENT)) {
        let folded = text::unwrapped(&key(row, &fields)).to_lowercase();
        members.entry((row.is(APPLIED), folded)).or_default().push(row);
    }
    let groups = members.into_iter().map(|((applied, _), rows)| RowGroup {
        key: key(rows[0], &fields),
        applied,
        count: count_sources(&rows),
        rows: rows.iter().map(|row| row.json()).collect(),
    });
    let mut groups: Vec<_> = groups.collect();
    groups.sort_by_key(|group| (group.applied, Reverse(group.count)));
    Ok(Grouping { groups, problems })
}

fn key(row: &RegistryRow, fields: &[&str]) -> String {
    let value =
        |field: &&str| row.field(field).unwrap_or_else(|| if *field == "kind" { "note" } else { "(none)" }.into());
    fields.iter().map(value).collect::<Vec<_>>().join(" | ")
}

/// Counts the different sources among the rows, so that ten notes from one pull request count once.
fn count_sources(rows: &[&RegistryRow]) -> u32 {
    let sources = rows.iter().map(|row| row.field("source_id").or_else(|| row.field("obs_id")));
    sources.collect::<BTreeSet<_>>().len() as u32
}
