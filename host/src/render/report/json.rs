//! The report as JSON.

use serde_json::{Value, json};

use super::wording::CAVEAT;
use crate::render::time::timestamp;
use crate::runtime::wit::reporting::{Answers, Basis, ChangeReport, Point, Tally};

pub fn body(changes: &[ChangeReport]) -> Value {
    json!({ "changes": changes.iter().map(change).collect::<Value>(), "caveat": CAVEAT })
}

fn change(report: &ChangeReport) -> Value {
    let change = &report.change;
    json!({
        "change": change.id,
        "signal": change.signal,
        "text": change.text,
        "location": change.location,
        "source_id": change.source_id,
        "at": timestamp(change.at),
        "ended": change.ended,
        "basis": if report.basis == Basis::Sessions { "sessions" } else { "situations" },
        "before": tally(&report.before),
        "after": tally(&report.after),
        "apart": tally(&report.apart),
        "trend": report.trend.name(),
        "added_work": report.added_work,
        "given": report.given,
        "excused": report.excused,
        "loaded": answers(&report.loaded),
        "consulted": answers(&report.consulted),
        "timeline": report.timeline.iter().map(point).collect::<Value>(),
        "evidence": report.last_evidence,
        "next": report.next,
    })
}

fn tally(tally: &Tally) -> Value {
    let interval = tally.interval.as_ref().map(|range| json!({ "low": range.low, "high": range.high }));
    json!({ "met": tally.met, "recurred": tally.recurred, "interval": interval })
}

fn answers(answers: &Answers) -> Value {
    json!({ "yes": answers.yes, "no": answers.no, "unknown": answers.unknown })
}

fn point(point: &Point) -> Value {
    json!({
        "session": point.session,
        "time": timestamp(point.time),
        "verdict": point.verdict.name(),
        "period": point.period.name(),
        "loaded": point.loaded.name(),
        "consulted": point.consulted.name(),
        "given": point.given,
    })
}
