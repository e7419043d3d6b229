//! A checkup as one page, with every finding and all its evidence.

use maud::{Markup, html};

use super::wording;
use crate::ops::checkup::Checkup;
use crate::ops::plural::count;
use crate::render::page::{self, prose};
use crate::render::text::one_line;
use crate::render::time::moment;
use crate::runtime::wit::checkup::Finding;
use crate::runtime::wit::judging::Evidence;

pub fn render(checkup: &Checkup, now: i64) -> String {
    let body = html! {
        header {
            p.muted { "takeback checkup · " (moment(now)) }
            h1 { "The instructions of " (checkup.project) }
            p.caveat { (wording::headline(checkup)) " " (prose(wording::gap(checkup).unwrap_or_default())) }
        }
        main {
            @if checkup.findings.len() > 1 { (overview(checkup)) }
            @for (index, finding) in checkup.findings.iter().enumerate() { (card(index, finding, checkup)) }
            @if !checkup.problems.is_empty() {
                section.card {
                    h2 { "What could not be checked" }
                    ul { @for problem in &checkup.problems { li { (prose(&problem.to_string())) } } }
                }
            }
        }
    };
    page::document(&format!("{}: checkup", checkup.project), &body)
}

fn overview(checkup: &Checkup) -> Markup {
    let most = checkup.findings.iter().map(|finding| finding.sessions).max().unwrap_or_default();
    html! {
        nav.card.scrolls {
            table {
                thead { tr { th { "Sessions" } th { "Finding" } th { "Kind" } } }
                tbody {
                    @for (index, finding) in checkup.findings.iter().enumerate() {
                        tr {
                            td { (finding.sessions) div.reach style={ "width:" (finding.sessions * 100 / most.max(1)) "%" } {} }
                            td.wraps { a href={ "#finding-" (index + 1) } { (prose(&finding.summary)) } }
                            td.muted { (finding.kind) }
                        }
                    }
                }
            }
        }
    }
}

fn card(index: usize, finding: &Finding, checkup: &Checkup) -> Markup {
    html! {
        section.card id={ "finding-" (index + 1) } {
            div.heading { h2 { (index + 1) ". " (prose(&finding.summary)) } }
            p.muted {
                (finding.kind)
                @if finding.sessions > 0 { " · affected " (count(finding.sessions as usize, "session")) }
            }
            (quotations("At fault", &finding.lines, checkup))
            (quotations("Evidence", &finding.evidence, checkup))
            p.next { b { "Next: " } (prose(&finding.next)) }
        }
    }
}

fn quotations(title: &str, lines: &[Evidence], checkup: &Checkup) -> Markup {
    html! {
        @if !lines.is_empty() {
            h3 { (title) }
            ol.evidence {
                @for line in lines { li { samp { (one_line(&line.text)) } cite { (wording::place(line, checkup)) } } }
            }
        }
    }
}
