//! What every HTML page has in common: its frame, and where it goes. A page has no script and fetches nothing, and
//! every value in it is escaped by `maud`.

use std::fmt::{self, Write};
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde::Serialize;

use super::output::Output;
use super::text::one_line;
use crate::failure::{Failure, Problem, Result};
use crate::sys::decode;
use crate::sys::git::resolved;

/// Marks a page as one of ours, which may be overwritten.
const GENERATOR: &str = r#"<meta name="generator" content="takeback">"#;

/// Where `--html` sends a command's page.
#[derive(Clone, Copy)]
pub enum Destination<'a> {
    Nowhere,
    /// The page is printed in place of the command's usual output.
    StandardOutput,
    File(&'a Path),
}

impl<'a> Destination<'a> {
    /// `argument` is the value of `--html`.
    pub fn of(argument: Option<&'a Path>, output: Output) -> Result<Self> {
        match argument {
            None => Ok(Self::Nowhere),
            Some(path) if path != "-" => Ok(Self::File(path)),
            Some(_) if !output.json => Ok(Self::StandardOutput),
            Some(_) => {
                let problem = Problem::new("usage", "`--html -` and --json cannot both have standard output");
                Err(Failure::input(problem.help("name a file for the page, as in `--html report.html`")))
            }
        }
    }

    /// Like [`Output::report`], but first sends the page that `render` makes to this destination.
    pub(super) fn report(
        self,
        output: Output,
        render: impl FnOnce() -> String,
        body: &impl Serialize,
        problems: &[Problem],
        write_text: impl FnOnce(&mut String) -> fmt::Result,
    ) -> Result<()> {
        match self {
            Self::Nowhere => output.report(body, problems, write_text),
            Self::StandardOutput => output.report(&(), problems, |text| text.write_str(&render())),
            Self::File(path) => {
                save(path, &render())?;
                output.report(body, problems, |text| {
                    write_text(text)?;
                    writeln!(text, "\nWrote {}", path.display())
                })
            }
        }
    }
}

/// A whole page, with the style sheet in it.
pub(super) fn document(title: &str, body: &Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                (PreEscaped(GENERATOR))
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { (title) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body { (body) }
        }
    };
    page.into_string()
}

/// Shows `text`, with anything between backticks set as code.
pub(super) fn prose(text: &str) -> Markup {
    let text = one_line(text);
    if text.matches('`').count() % 2 == 1 {
        return html! { (text) };
    }
    html! { @for (index, part) in text.split('`').enumerate() { @if index % 2 == 1 { code { (part) } } @else { (part) } } }
}

/// Writes `page` to `path`. It is easy to type `report --html a.jsonl b.jsonl`, and that must not destroy `a.jsonl`.
fn save(path: &Path, page: &str) -> Result<()> {
    if path.is_file() && !may_replace(path) {
        let problem = Problem::new("not-a-page", "--html would overwrite this file, which is no page");
        return Err(Failure::input(
            problem.in_file(path.display()).help("name the page first, as in `--html report.html`"),
        ));
    }
    fs::write(path, page).map_err(Failure::io("write", path))
}

/// Whether the file may be overwritten: it has an HTML extension, is an earlier page, or is empty.
fn may_replace(file: &Path) -> bool {
    let is_named = |extension: &str| resolved(file).extension().is_some_and(|own| own.eq_ignore_ascii_case(extension));
    let mut start = Vec::new();
    let read = File::open(file).and_then(|file| file.take(1024).read_to_end(&mut start));
    let is_ours = start.starts_with(DOCTYPE.0.as_bytes()) && decode::text(&start).contains(GENERATOR);
    is_named("html") || is_named("htm") || read.is_ok_and(|length| length == 0 || is_ours)
}
