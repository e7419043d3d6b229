//! Records notes, rules and amendments, and previews them without recording.

use serde_json::json;

use super::flags;
use super::rows::{self, AMENDMENT, APPLIED, Registry, RegistryRow};
use super::rule::{Amendment, NewRule, Observation, Preview, Receipt, Rule};
use crate::base::problem::{Problem, Result};
use crate::base::{input, text, time};
use crate::rules::{pattern, vet};
use crate::store::checkout::stranded::AbsentRow;
use crate::store::platform::Platform;
use crate::store::project::Project;
use crate::store::raw_row::Object;
use crate::store::tiers::{LogKind, Route, Written};

/// Records a note, in the machine tier only.
pub fn note(platform: &dyn Platform, project: &Project, observation: &Observation) -> Result<Receipt> {
    let id = platform.new_id("f");
    let written = LogKind::Registry.write(platform, project, &new_row(platform, &id, observation)?, Route::MACHINE)?;
    Ok(receipt(id, written, Vec::new()))
}

/// Records a rule in both tiers. If the same rule is recorded already, its row is only copied to a tier that lacks it.
pub fn apply(platform: &dyn Platform, project: &Project, new_rule: &NewRule) -> Result<Receipt> {
    let rule = validate(platform.new_id("f"), platform, new_rule)?;
    for (row, known) in Registry::read(platform, project).rules_with_rows() {
        // A rule that is given without a date repeats a known rule of any date.
        if row.copies.ours && repeats(&rule, &known) && (new_rule.at.is_none() || rule.at == known.at) {
            let mut written =
                LogKind::Registry.complete(platform, project, row.stored.clone(), Route::BOTH, &row.copies.tiers)?;
            written
                .warnings
                .push(Problem::new("already-recorded", format!("{} records this change already", known.id)));
            return Ok(receipt(known.id.clone(), written, warnings(platform, &known)));
        }
    }
    let mut row = new_row(platform, &rule.id, &new_rule.observation)?;
    row.insert("kind".into(), APPLIED.into());
    row.insert("at".into(), time::format(rule.at).into());
    if let Some(text) = &rule.text {
        row.insert("text".into(), text.as_str().into());
    }
    row.insert("patterns".into(), flags::to_json(&rule.patterns).into());
    if let Some(examples) = &new_rule.examples {
        row.insert("examples".into(), parse_examples(examples)?.into());
    }
    let written = LogKind::Registry.write(platform, project, &row, Route::BOTH)?;
    Ok(receipt(rule.id.clone(), written, warnings(platform, &rule)))
}

/// Checks a rule as [`apply`] does, and writes nothing.
pub fn preview_application(platform: &dyn Platform, new_rule: &NewRule) -> Result<Preview> {
    // The warnings suggest commands. They show a placeholder, because the id of a preview is never recorded.
    let rule = validate("CHANGE".to_owned(), platform, new_rule)?;
    Ok(Preview { warnings: warnings(platform, &rule), rule: Rule { id: platform.new_id("f"), ..rule } })
}

/// Records an amendment to the rule whose id starts with `id`.
pub fn amend(platform: &dyn Platform, project: &Project, id: &str, amendment: &Amendment) -> Result<Receipt> {
    let registry = Registry::read(platform, project);
    let (rule, mut keys) = amended(platform, &registry, id, amendment)?;
    let signal = format!("{} {}", if rule.ended { "Ends" } else { "Amends" }, rule.id);
    let observation = Observation { signal, source_id: None, location: None, producer: None };
    let mut row = new_row(platform, &platform.new_id("f"), &observation)?;
    row.insert("kind".into(), AMENDMENT.into());
    row.insert("amends".into(), rule.id.as_str().into());
    row.insert("revision".into(), registry.latest_revision(&rule.id).saturating_add(1).into());
    row.append(&mut keys);
    let written = LogKind::Registry.write(platform, project, &row, Route::BOTH)?;
    Ok(receipt(rule.id.clone(), written, warnings(platform, &rule)))
}

/// Checks an amendment as [`amend`] does, and writes nothing.
pub fn preview_amendment(
    platform: &dyn Platform,
    project: &Project,
    id: &str,
    amendment: &Amendment,
) -> Result<Preview> {
    let (rule, _) = amended(platform, &Registry::read(platform, project), id, amendment)?;
    Ok(Preview { warnings: warnings(platform, &rule), rule })
}

/// Copies the rows that the repository tier has lost back from the machine tier, and returns their ids.
pub fn restore(platform: &dyn Platform, project: &Project) -> Result<Vec<String>> {
    let mut ids = Vec::new();
    for row in Registry::read(platform, project).rows {
        if row.copies.is_missing() {
            LogKind::Registry.write(platform, project, &row.stored, Route::REPOSITORY)?;
            ids.push(row.field("obs_id").unwrap_or_default());
        }
    }
    Ok(ids)
}

/// The rows that other checkouts of this repository wrote, and that this one lacks.
pub(crate) fn absent_rows(platform: &dyn Platform, project: &Project) -> Vec<AbsentRow> {
    let absent = |row: RegistryRow| {
        let checkouts = row.copies.written_only_elsewhere()?.to_vec();
        Some(AbsentRow { log: LogKind::Registry, id: row.field("obs_id")?, row: row.stored, checkouts })
    };
    Registry::read(platform, project).rows.into_iter().filter_map(absent).collect()
}

/// Checks the user's input, and makes a rule of it.
fn validate(id: String, platform: &dyn Platform, new_rule: &NewRule) -> Result<Rule> {
    let observation = &new_rule.observation;
    flags::check_patterns(&new_rule.patterns)?;
    let signal = input::text("the signal", &observation.signal)?.to_owned();
    let mut rule = Rule::new(id, signal, new_rule.at.as_deref().map_or(Ok(platform.now()), parse_time)?);
    rule.source_id = optional_text("the source id", &observation.source_id)?;
    rule.set_location(optional_text("the location", &observation.location)?);
    rule.text = optional_text("the wording", &new_rule.text)?;
    rule.patterns.clone_from(&new_rule.patterns);
    flags::sort_by_flag(&mut rule.patterns);
    if let Some(examples) = &new_rule.examples {
        rule.examples = Some(json!(parse_examples(examples)?).to_string());
    }
    Ok(rule)
}

/// Whether `new` says the same as the rule `known`, and that rule is still in force.
fn repeats(new: &Rule, known: &Rule) -> bool {
    !known.ended
        && (&new.signal, &new.source_id, &new.location, &new.text, &new.patterns)
            == (&known.signal, &known.source_id, &known.location, &known.text, &known.patterns)
}

/// Returns the rule as it will be after the amendment, and the keys to store in the amendment's row.
fn amended(platform: &dyn Platform, registry: &Registry, id: &str, amendment: &Amendment) -> Result<(Rule, Object)> {
    let mut rule = registry.find_rule(id)?;
    if registry.rules_with_rows().any(|(row, known)| known.id == rule.id && !row.copies.ours) {
        let problem = Problem::new("other-repository", format!("{} was recorded in another repository", rule.id));
        return Err(problem.help("amend it there, or record it here with `takeback note --applied`").invalid());
    }
    let mut keys = amendment_keys(&rule, amendment)?;
    if keys.is_empty() {
        let help = "give new patterns such as --when, or any of --text, --location, --at and --ended";
        return Err(Problem::new("empty-amendment", "the amendment alters nothing").help(help).invalid());
    }
    if rule.ended && !amendment.ended {
        let problem = Problem::new("change-ended", format!("{} has ended, and is judged no more", rule.id));
        return Err(problem.help("if it is back, record it anew with `takeback note --applied`").invalid());
    }
    keys.insert("ts".into(), time::format(platform.now()).into());
    rows::apply_keys(&mut rule, &keys);
    if amendment.guard.is_some() && rule.is_guarded() && !rule.can_be_guarded() {
        let problem = Problem::new("nothing-to-guard", format!("no pattern of {} says what to stop", rule.id));
        let help = format!("add --prevent, or --when with --require or --then, by `takeback note --amend {}`", rule.id);
        return Err(problem.help(help).invalid());
    }
    Ok((rule, keys))
}

fn amendment_keys(rule: &Rule, amendment: &Amendment) -> Result<Object> {
    let mut keys = Object::new();
    let patterns = flags::replacements_to_json(&rule.patterns, &amendment.patterns)?;
    if !patterns.is_empty() {
        keys.insert("patterns".into(), patterns.into());
    }
    if let Some(text) = optional_text("the wording", &amendment.text)? {
        keys.insert("text".into(), text.into());
    }
    if let Some(location) = optional_text("the location", &amendment.location)? {
        keys.insert("location".into(), location.into());
    }
    if let Some(at) = &amendment.at {
        keys.insert("at".into(), time::format(parse_time(at)?).into());
    }
    if let Some(examples) = &amendment.examples {
        keys.insert("examples".into(), parse_examples(examples)?.into());
    }
    if let Some(mode) = amendment.guard {
        keys.insert("guard".into(), json!(mode));
    }
    if amendment.ended {
        keys.insert("ended".into(), true.into());
    }
    Ok(keys)
}

/// Warns of patterns that are missing or misleading, of a date in the future, and of faults that `vet` finds in the rule's wording.
fn warnings(platform: &dyn Platform, rule: &Rule) -> Vec<Problem> {
    if rule.ended {
        return Vec::new();
    }
    let mut warnings = Vec::from_iter(rule.missing_patterns());
    warnings.extend(rule.patterns.iter().filter_map(|flagged| pattern::misleading(&flagged.pattern)));
    // A day without a time is taken as UTC, where it may not have begun yet.
    if rule.at > platform.now() + time::DAY {
        let message = format!("{} is in the future, so no session counts yet", time::format_day(rule.at));
        warnings
            .push(Problem::new("future-date", message).help("give the day on which the rule took effect with --at"));
    }
    if let Some(text) = &rule.text {
        warnings.extend(vet::vet(text, vet::Scope::Proposal));
    }
    warnings
}

/// A row with the keys that notes, rules and amendments have in common.
fn new_row(platform: &dyn Platform, id: &str, observation: &Observation) -> Result<Object> {
    let producer = optional_text("the producer", &observation.producer)?;
    let mut row = Object::new();
    row.insert("obs_id".into(), id.into());
    row.insert("ts".into(), time::format(platform.now()).into());
    row.insert("producer".into(), producer.as_deref().unwrap_or("takeback").into());
    row.insert("signal".into(), input::text("the signal", &observation.signal)?.into());
    row.insert("source_id".into(), optional_text("the source id", &observation.source_id)?.into());
    if let Some(location) = optional_text("the location", &observation.location)? {
        row.insert("location".into(), location.into());
    }
    Ok(row)
}

fn receipt(obs_id: String, written: Written, rule_warnings: Vec<Problem>) -> Receipt {
    let Written { tiers, queued, warnings } = written;
    Receipt { obs_id, tiers, queued, warnings: [warnings, rule_warnings].concat() }
}

fn optional_text(what: &str, value: &Option<String>) -> Result<Option<String>> {
    value.as_deref().map(|value| input::text(what, value).map(str::to_owned)).transpose()
}

fn parse_examples(json: &str) -> Result<Object> {
    serde_json::from_str(input::text("the text of the examples", json)?)
        .map_err(|error| Problem::new("bad-examples", format!("the examples are not a JSON object: {error}")).invalid())
}

fn parse_time(spelling: &str) -> Result<time::Timestamp> {
    time::parse(spelling).ok_or_else(|| {
        let message = format!("{} is not a time", text::quote(&text::shorten(spelling, 100)));
        Problem::new("bad-time", message).help("write it as 2026-03-14 or 2026-03-14T09:30:00+01:00").invalid()
    })
}
