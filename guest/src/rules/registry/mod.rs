//! Notes and applied changes.
//!
//! Rows are only ever appended. An amendment names its change and a revision one above those its author saw, so the
//! state does not depend on the order of lines. Clocks only order amendments that were made without seeing each other.

mod group;
mod patterns;
mod rows;
#[cfg(test)]
pub mod tests;

pub use group::group;
pub use rows::Head;
use rows::{AMENDMENT, APPLIED, Row, Rows};

use crate::base::problem::{Problem, Result};
pub use crate::base::wit::findings::{
    Amendment, Application, Change, ChangeList, Noted, Observation, Patterns, Preview,
};
use crate::base::{input, text, time};
use crate::rules::vet;
use crate::store::platform::Platform;
use crate::store::project::Project;
use crate::store::raw_row::Object;
use crate::store::tiers::{LogKind, Route, Written};

pub fn note(platform: &dyn Platform, project: &Project, observation: &Observation) -> Result<Noted> {
    let id = platform.new_id("f");
    let written = LogKind::Registry.write(platform, project, &row(platform, &id, observation)?, Route::MACHINE)?;
    Ok(noted(id, written, Vec::new()))
}

pub fn apply(platform: &dyn Platform, project: &Project, application: &Application) -> Result<Noted> {
    let change = drafted(platform.new_id("f"), platform, application)?;
    let is_repeated = |(row, known): &(&Row, Change)| {
        let at = if application.at.is_some() { known.at } else { change.at };
        row.copies.ours && change == Change { id: change.id.clone(), at, earlier_texts: Vec::new(), ..known.clone() }
    };
    if let Some((row, known)) = Rows::read(platform, project).applied().find(is_repeated) {
        let mut written =
            LogKind::Registry.complete(platform, project, row.stored.clone(), Route::BOTH, &row.copies.tiers)?;
        written.warnings.push(Problem::new("already-recorded", format!("{} records this change already", known.id)));
        return Ok(noted(known.id.clone(), written, advice(&known)));
    }
    let mut row = row(platform, &change.id, &application.observation)?;
    row.insert("kind".into(), APPLIED.into());
    row.insert("at".into(), time::format(change.at).into());
    row.extend(change.text.clone().map(|text| ("text".into(), text.into())));
    row.insert("patterns".into(), change.patterns.to_json().into());
    let written = LogKind::Registry.write(platform, project, &row, Route::BOTH)?;
    Ok(noted(change.id.clone(), written, advice(&change)))
}

pub fn preview_application(platform: &dyn Platform, application: &Application) -> Result<Preview> {
    // Its id will never be recorded, so the advice does not give it.
    let change = drafted("CHANGE".to_owned(), platform, application)?;
    Ok(Preview { warnings: advice(&change), change: Change { id: platform.new_id("f"), ..change } })
}

fn drafted(id: String, platform: &dyn Platform, application: &Application) -> Result<Change> {
    let observation = &application.observation;
    application.patterns.check()?;
    Ok(Change {
        id,
        signal: input::text("the signal", &observation.signal)?.to_owned(),
        source_id: optional("the source id", &observation.source_id)?,
        location: optional("the location", &observation.location)?,
        text: optional("the wording", &application.text)?,
        earlier_texts: Vec::new(),
        at: application.at.as_deref().map_or(Ok(platform.now()), moment)?,
        patterns: application.patterns.clone(),
        ended: false,
    })
}

pub fn amend(platform: &dyn Platform, project: &Project, id: &str, amendment: &Amendment) -> Result<Noted> {
    let rows = Rows::read(platform, project);
    let (change, mut keys) = amended(&rows, id, amendment)?;
    let signal = format!("{} {}", if change.ended { "Ends" } else { "Amends" }, change.id);
    let observation = Observation { signal, source_id: None, location: None, producer: None };
    let mut row = row(platform, &platform.new_id("f"), &observation)?;
    row.insert("kind".into(), AMENDMENT.into());
    row.insert("amends".into(), change.id.as_str().into());
    row.insert("revision".into(), rows.revision(&change.id).saturating_add(1).into());
    row.append(&mut keys);
    let written = LogKind::Registry.write(platform, project, &row, Route::BOTH)?;
    Ok(noted(change.id.clone(), written, advice(&change)))
}

pub fn preview_amendment(
    platform: &dyn Platform,
    project: &Project,
    id: &str,
    amendment: &Amendment,
) -> Result<Preview> {
    let (change, _) = amended(&Rows::read(platform, project), id, amendment)?;
    Ok(Preview { warnings: advice(&change), change })
}

pub fn restore(platform: &dyn Platform, project: &Project) -> Result<Vec<String>> {
    let write = |row: Row| {
        LogKind::Registry.write(platform, project, &row.stored, Route::REPOSITORY)?;
        Ok(row.field("obs_id").unwrap_or_default())
    };
    Rows::read(platform, project).rows.into_iter().filter(|row| row.copies.is_missing()).map(write).collect()
}

pub fn changes(platform: &dyn Platform, project: &Project) -> ChangeList {
    let rows = Rows::read(platform, project);
    ChangeList { changes: rows.changes(), problems: rows.problems }
}

pub fn find_change(platform: &dyn Platform, project: &Project, id: &str) -> Result<Change> {
    Rows::read(platform, project).change(id)
}

impl Change {
    /// The location without its line.
    pub fn file(&self) -> Option<&str> {
        let location = self.location.as_deref()?;
        let is_line = |text: &str| text.chars().all(|character| character.is_ascii_digit() || character == '-');
        Some(location.rsplit_once(':').filter(|(_, line)| is_line(line)).map_or(location, |(file, _)| file))
    }

    /// What keeps its patterns from ever showing it to be effective, with the way to mend that.
    pub fn lack(&self) -> Option<Problem> {
        let Patterns { when, prevent, require, then, waste, .. } = &self.patterns;
        let has_action = [prevent, require, then, waste].iter().any(|list| !list.is_empty());
        let (code, message, flags) = match (!when.is_empty(), has_action) {
            (false, false) => ("no-patterns", "no pattern names the situation or the action", "--when P --prevent P"),
            (false, true) => {
                ("no-situation", "with no --when, only the mistake can be seen, not its absence", "--when P")
            }
            (true, false) => ("no-action", "no pattern names the action to prevent", "--prevent P"),
            (true, true) => return None,
        };
        let id = &self.id;
        let help = format!("use `takeback note --amend {id} {flags}`, or give verdicts with `takeback verdict`");
        Some(Problem::new(code, message).help(help))
    }
}

/// The change as the amendment leaves it, and the keys that say so in a row.
fn amended(rows: &Rows, id: &str, amendment: &Amendment) -> Result<(Change, Object)> {
    let mut change = rows.change(id)?;
    if rows.applied().any(|(row, known)| known.id == change.id && !row.copies.ours) {
        let problem = Problem::new("other-repository", format!("{} was recorded in another repository", change.id));
        return Err(problem.help("amend it there, or record it here with `takeback note --applied`").invalid());
    }
    let mut keys = Object::new();
    let patterns = amendment.patterns.to_replacements()?;
    keys.extend((!patterns.is_empty()).then(|| ("patterns".into(), patterns.into())));
    keys.extend(optional("the wording", &amendment.text)?.map(|text| ("text".into(), text.into())));
    keys.extend(optional("the location", &amendment.location)?.map(|location| ("location".into(), location.into())));
    keys.extend(amendment.at.as_deref().map(moment).transpose()?.map(|at| ("at".into(), time::format(at).into())));
    keys.extend(amendment.ended.then(|| ("ended".into(), true.into())));
    if keys.is_empty() {
        let help = "give new patterns such as --when, or any of --text, --location, --at and --ended";
        return Err(Problem::new("empty-amendment", "the amendment alters nothing").help(help).invalid());
    }
    if change.ended && !amendment.ended {
        let problem = Problem::new("change-ended", format!("{} has ended, and is judged no more", change.id));
        return Err(problem.help("if it is back, record it anew with `takeback note --applied`").invalid());
    }
    rows::alter(&mut change, &keys);
    Ok((change, keys))
}

/// What will keep the change from getting verdicts, and the faults of its wording.
fn advice(change: &Change) -> Vec<Problem> {
    let faults = change.text.iter().flat_map(|text| vet::vet(text, vet::Scope::Proposal));
    change.lack().into_iter().chain(faults).filter(|_| !change.ended).collect()
}

fn row(platform: &dyn Platform, id: &str, observation: &Observation) -> Result<Object> {
    let mut row = Object::new();
    row.insert("obs_id".into(), id.into());
    row.insert("ts".into(), time::format(platform.now()).into());
    row.insert(
        "producer".into(),
        optional("the producer", &observation.producer)?.as_deref().unwrap_or("takeback").into(),
    );
    row.insert("signal".into(), input::text("the signal", &observation.signal)?.into());
    row.insert("source_id".into(), optional("the source id", &observation.source_id)?.into());
    row.extend(optional("the location", &observation.location)?.map(|location| ("location".into(), location.into())));
    Ok(row)
}

fn noted(obs_id: String, Written { tiers, queued, warnings }: Written, advice: Vec<Problem>) -> Noted {
    Noted { obs_id, tiers, queued, warnings: [warnings, advice].concat() }
}

fn optional(what: &str, value: &Option<String>) -> Result<Option<String>> {
    value.as_deref().map(|value| input::text(what, value).map(str::to_owned)).transpose()
}

fn moment(spelling: &str) -> Result<time::Timestamp> {
    time::parse(spelling).ok_or_else(|| {
        let message = format!("{} is not a time", text::quote(&text::shorten(spelling, 100)));
        Problem::new("bad-time", message).help("write it as 2026-03-14 or 2026-03-14T09:30:00+01:00").invalid()
    })
}
