//! The page's figures. Widths are percentages, so a figure fits any screen and its text keeps its size.

use maud::{Markup, html};

use crate::render::text::one_line;
use crate::render::time::{day, moment};
use crate::runtime::wit::judging::{Period, Verdict};
use crate::runtime::wit::reporting::{Point, Tally};
use crate::runtime::wit::verdicts::RuleReport;

/// Draws each tally as a dot, with a bar for its confidence interval, on a shared scale from 0 to 100%.
pub fn rates(report: &RuleReport) -> Markup {
    html! {
        figure.rates {
            figcaption { (report.measure()) }
            @for (label, tally) in report.tallies() {
                span.label { (label) }
                span.figure { b { (tally.fraction()) } " " span.muted { (tally.estimate().unwrap_or_default()) } }
                (rate(label, tally))
            }
            div.axis aria-hidden="true" { span { "0%" } span { "50%" } span { "100%" } }
        }
    }
}

fn rate(label: &str, tally: &Tally) -> Markup {
    html! {
        svg.rate.after[label == "After"] role="img" aria-label={ (label) ": " (tally.fraction()) } {
            @for step in 0..=4 {
                @let x = across(f64::from(step) / 4.0);
                line.grid x1=(x) x2=(x) y1="0" y2="100%" {}
            }
            @if let Some((share, range)) = tally.share().zip(tally.interval.as_ref()) {
                line.range x1=(across(range.low)) x2=(across(range.high)) y1="50%" y2="50%" {}
                circle cx=(across(share)) cy="50%" r="6" {}
            }
        }
    }
}

/// Draws the share of a tally as a small bar, for the ranking.
pub fn bar(tally: &Tally) -> Markup {
    html! {
        @if let Some(share) = tally.share() {
            svg.bar aria-hidden="true" { rect width=(across(share)) height="100%" {} }
        }
    }
}

/// Draws each session as a dot on a time axis, in one lane for each verdict. A line shows when the rule was applied.
pub fn timeline(report: &RuleReport) -> Markup {
    let applied = report.rule.at;
    let times = || report.timeline.iter().map(|point| point.time).chain([applied]);
    let (first, last) = (times().min().unwrap_or(applied), times().max().unwrap_or(applied));
    // Leave a margin of 2% at each end, so that the first and last dots are not cut off.
    let x = |time: i64| across(0.02 + 0.96 * (time as f64 - first as f64) / (last as f64 - first as f64).max(1.0));
    let has = |verdict: &Verdict| report.timeline.iter().any(|point| point.verdict == *verdict);
    let rare = [Verdict::AddedWork, Verdict::Excused].into_iter().filter(has);
    html! {
        figure.timeline {
            figcaption { "Sessions over time. The shaded part is since the rule was applied; a ring is a session that lacked it" }
            @for verdict in [Verdict::Recurring, Verdict::Effective].into_iter().chain(rare) {
                span.label { (verdict.name()) }
                svg.lane.(verdict.name()) role="img" aria-label={ "sessions judged " (verdict.name()) } {
                    svg x=(x(applied)) { rect.since width=(across(1.0)) height="100%" {} }
                    line.grid x1="0" x2="100%" y1="50%" y2="50%" {}
                    line.applied x1=(x(applied)) x2=(x(applied)) y1="0" y2="100%" {}
                    @for point in report.timeline.iter().filter(|point| point.verdict == verdict) {
                        circle.apart[point.period == Period::Apart] cx=(x(point.time)) cy="50%" r="5" {
                            title { (describe(point)) }
                        }
                    }
                }
            }
            div.axis aria-hidden="true" { span { (day(first)) } span { (day(last)) } }
        }
    }
}

fn describe(point: &Point) -> String {
    format!("{}, session {}, loaded: {}", moment(point.time), one_line(&point.session), point.loaded.name())
}

fn across(share: f64) -> String {
    format!("{:.2}%", 100.0 * share)
}
