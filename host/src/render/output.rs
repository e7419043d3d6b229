//! The one way out to the terminal: results to standard output, diagnostics to standard error.

use std::borrow::Cow;
use std::fmt;
use std::io::{self, BufWriter, Write};

use clap::builder::styling::{AnsiColor, Style};
use serde::Serialize;

use crate::failure::{Failure, Problem, Result};

const ERROR: Style = AnsiColor::Red.on_default().bold();
const WARNING: Style = AnsiColor::Yellow.on_default().bold();
const HINT: Style = AnsiColor::Cyan.on_default().bold();

#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

#[derive(Serialize)]
struct Envelope<'a, T> {
    #[serde(flatten)]
    body: &'a T,
    problems: &'a [Problem],
}

impl Output {
    /// Prints a command's result: with `--json`, the keys of `body` and `problems` as one object; otherwise what
    /// `render` writes, and each problem as a warning.
    pub fn report(
        self,
        body: &impl Serialize,
        problems: &[Problem],
        render: impl FnOnce(&mut String) -> fmt::Result,
    ) -> Result<()> {
        if self.json {
            return print_json(&Envelope { body, problems });
        }
        let mut text = String::new();
        render(&mut text).expect("writing to a string cannot fail");
        let printed = print(&text);
        problems.iter().for_each(warn);
        printed
    }

    /// Prints problems that are themselves the result, as those of `check` are. Only `--json` shows `body`.
    pub fn findings(self, body: &impl Serialize, problems: &[Problem], when_none: &str) -> Result<()> {
        if self.json {
            return print_json(&Envelope { body, problems });
        }
        let describe = |problem: &Problem| {
            let help = problem.help.as_ref().map(|help| format!("  hint: {}\n", one_line(help)));
            format!("{} [{}]\n{}", one_line(&problem.to_string()), problem.code, help.unwrap_or_default())
        };
        print(&if problems.is_empty() { format!("{when_none}\n") } else { problems.iter().map(describe).collect() })
    }

    pub fn failure(self, failure: &Failure) {
        self.only_problem(&failure.problem);
        diagnose(ERROR, "error", &failure.problem);
    }

    /// Standard error gets clap's own words.
    pub fn usage_error(self, error: &clap::Error) {
        let text = error.to_string();
        let mut paragraphs = text.split("\n\n").map(|lines| Vec::from_iter(lines.split_whitespace()).join(" "));
        let message = paragraphs.next().unwrap_or_default().replacen("error: ", "", 1);
        self.only_problem(&Problem { help: paragraphs.next(), ..Problem::new("usage", message) });
        let _ = error.print();
    }

    fn only_problem(self, problem: &Problem) {
        if self.json {
            let _ = print_json(&Envelope { body: &(), problems: std::slice::from_ref(problem) });
        }
    }
}

pub fn warn(problem: &Problem) {
    diagnose(WARNING, "warning", problem);
}

/// Prints `text` with nothing in it that could steer the terminal.
pub fn print(text: &str) -> Result<()> {
    let text = escape(text, |character| matches!(character, '\n' | '\t'));
    to_stdout(|stdout| stdout.write_all(text.as_bytes()))
}

/// `text` without line breaks or other controls, so that a value cannot pass for a line of ours.
pub fn one_line(text: &str) -> Cow<'_, str> {
    escape(text, |_| false)
}

/// `1 row`, `2 rows`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A time of the component's.
pub fn instant(milliseconds: i64) -> jiff::Timestamp {
    jiff::Timestamp::from_millisecond(milliseconds).unwrap_or_default()
}

/// `2026-12-25T09:30:00.000Z`, as in the rows.
pub fn timestamp(milliseconds: i64) -> impl fmt::Display {
    fmt::from_fn(move |f| write!(f, "{:.3}", instant(milliseconds)))
}

/// `2026-12-25 09:30 UTC`.
pub fn moment(milliseconds: i64) -> impl fmt::Display {
    instant(milliseconds).strftime("%F %R UTC")
}

fn escape(text: &str, keep: fn(char) -> bool) -> Cow<'_, str> {
    let is_invisible = |c| matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{E0000}'..='\u{E007F}');
    let steers = |c: char| (c.is_control() || is_invisible(c)) && !keep(c);
    if !text.contains(steers) {
        return text.into();
    }
    let escaped = text.chars().fold(String::new(), |mut escaped, character| {
        if steers(character) {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
        escaped
    });
    escaped.into()
}

fn print_json(value: &impl Serialize) -> Result<()> {
    to_stdout(|stdout| {
        serde_json::to_writer(&mut *stdout, value)?;
        writeln!(stdout)
    })
}

/// A reader that has had enough, as `head` does, is no error.
pub fn to_stdout(write: impl FnOnce(&mut BufWriter<io::StdoutLock>) -> io::Result<()>) -> Result<()> {
    let mut stdout = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    match write(&mut stdout).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.map_err(Failure::io("write to", "standard output".as_ref())),
    }
}

fn diagnose(style: Style, label: &str, problem: &Problem) {
    let mut stderr = anstream::stderr().lock();
    let _ = writeln!(stderr, "{style}{label}:{style:#} {}", one_line(&problem.to_string()));
    if let Some(help) = &problem.help {
        let _ = writeln!(stderr, "{HINT}hint:{HINT:#} {}", one_line(help));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn invisible_characters_are_spelled_out() {
        assert_eq!(one_line("é\u{1B}\u{202E}\u{E0041}"), r"é\u{1b}\u{202e}\u{e0041}");
    }

    #[test]
    fn a_timestamp_always_has_three_decimals() {
        let printed = [0, 59_100].map(|milliseconds| timestamp(milliseconds).to_string());
        assert_eq!(printed, ["1970-01-01T00:00:00.000Z", "1970-01-01T00:00:59.100Z"]);
    }
}
