//! The report as one page, which has no script and fetches nothing. Every value in it is escaped by `maud`.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::charts;
use super::wording::{CAVEAT, NO_CHANGES};
use crate::ops::plural::count;
use crate::render::text::one_line;
use crate::render::time::moment;
use crate::runtime::wit::reporting::Point;
use crate::runtime::wit::verdicts::RuleReport;
use crate::sys::decode;

/// The most sessions that a rule's table lists. Its timeline shows them all.
const LISTED: usize = 100;

const GENERATOR: &str = r#"<meta name="generator" content="takeback">"#;

/// Whether `start`, the first bytes of a file, is the start of a page that [`render`] wrote.
pub fn is_ours(start: &[u8]) -> bool {
    start.starts_with(DOCTYPE.0.as_bytes()) && decode::text(start).contains(GENERATOR)
}

pub fn render(project: &str, changes: &[RuleReport], now: i64) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                (PreEscaped(GENERATOR))
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { (project) ": applied changes" }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                header {
                    p.muted { "takeback report · " (moment(now)) }
                    h1 { "Did the changes to " (project) " work?" }
                    p.caveat { (prose(if changes.is_empty() { NO_CHANGES } else { CAVEAT })) }
                }
                main {
                    @if changes.len() > 1 { (overview(changes)) }
                    @for (index, report) in changes.iter().enumerate() { (change(index, report)) }
                }
            }
        }
    };
    page.into_string()
}

fn overview(changes: &[RuleReport]) -> Markup {
    html! {
        nav.card.scrolls {
            table {
                thead { tr { th { "Change" } th { "Recurred before" } th { "After" } th { "Trend" } } }
                tbody {
                    @for (index, report) in changes.iter().enumerate() {
                        tr {
                            td.wraps { a href={ "#change-" (index) } { (one_line(&report.rule.signal)) } }
                            td { (report.before.fraction()) }
                            td { (report.after.fraction()) }
                            td { (trend(report)) }
                        }
                    }
                }
            }
        }
    }
}

fn change(index: usize, report: &RuleReport) -> Markup {
    let change = &report.rule;
    html! {
        section.card id={ "change-" (index) } {
            div.heading { h2 { (prose(&change.signal)) } (trend(report)) }
            p.muted { code { (one_line(&change.id)) } " · " (one_line(&report.provenance())) }
            @if let Some(text) = &change.text { blockquote { @for line in text.lines() { p { (prose(line)) } } } }
            (charts::rates(report))
            @if !report.timeline.is_empty() { (charts::timeline(report)) }
            dl { @for (label, value) in report.facts() { div { dt { (label) } dd { (value) } } } }
            @if !report.last_evidence.is_empty() {
                h3 { "Last evidence" }
                ol.evidence {
                    @for evidence in &report.last_evidence {
                        li { samp { (one_line(&evidence.text)) } cite { (one_line(&evidence.file)) ":" (evidence.line) } }
                    }
                }
            }
            @if let Some(next) = &report.next { p.next { b { "Next: " } (prose(next)) } }
            @if !report.timeline.is_empty() { (sessions(&report.timeline)) }
        }
    }
}

fn trend(report: &RuleReport) -> Markup {
    html! { span.trend.(report.trend.name()) { (report.trend.phrase()) } }
}

fn sessions(points: &[Point]) -> Markup {
    html! {
        details.scrolls {
            summary { @if points.len() > LISTED { "The latest " (LISTED) " of " } (count(points.len(), "session")) }
            table {
                thead { tr { @for name in ["When", "Verdict", "Period", "Loaded", "Consulted", "Session"] { th { (name) } } } }
                tbody {
                    @for point in points.iter().rev().take(LISTED) {
                        tr {
                            td { (moment(point.time)) }
                            td.wraps[point.given.is_some()] {
                                (point.verdict.name())
                                @if let Some(reason) = &point.given { span.muted { " (given: " (one_line(reason)) ")" } }
                            }
                            td { (point.period.name()) }
                            td { (point.loaded.name()) }
                            td { (point.consulted.name()) }
                            td { code { (one_line(&point.session)) } }
                        }
                    }
                }
            }
        }
    }
}

/// Shows `text`, with anything between backticks set as code.
fn prose(text: &str) -> Markup {
    let text = one_line(text);
    if text.matches('`').count() % 2 == 1 {
        return html! { (text) };
    }
    html! { @for (index, part) in text.split('`').enumerate() { @if index % 2 == 1 { code { (part) } } @else { (part) } } }
}
