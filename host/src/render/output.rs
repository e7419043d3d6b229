//! Prints a command's result as text or, with `--json`, as one JSON object.

use std::fmt::{self, Write as _};
use std::io::Write as _;

use serde::Serialize;

use super::terminal;
use super::text::{many_lines, one_line};
use crate::failure::{Failure, Problem, Result};

#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    /// Prints a result, and the problems that were met on the way to it.
    ///
    /// The JSON object has the keys of `body`, and `problems`. The text is what `write_text` writes, followed by each
    /// problem as a warning on standard error.
    pub(super) fn report(
        self,
        body: &impl Serialize,
        problems: &[Problem],
        write_text: impl FnOnce(&mut String) -> fmt::Result,
    ) -> Result<()> {
        if self.json {
            return print_json(body, problems);
        }
        let mut text = String::new();
        write_text(&mut text).expect("writing to a string cannot fail");
        let printed = terminal::print(&text);
        for problem in problems {
            terminal::warn(problem);
        }
        printed
    }

    /// Like [`Self::report`], for a command such as `check` whose result is the problems themselves. As text they go to
    /// standard output, after what `write_text` writes. If there is no problem, the line `when_none` is printed instead.
    pub(super) fn report_faults(
        self,
        body: &impl Serialize,
        problems: &[Problem],
        when_none: &str,
        write_text: impl FnOnce(&mut String) -> fmt::Result,
    ) -> Result<()> {
        if self.json {
            return print_json(body, problems);
        }
        self.report(body, &[], |text| {
            write_text(text)?;
            if problems.is_empty() {
                writeln!(text, "{when_none}")?;
            }
            for problem in problems {
                writeln!(text, "{} [{}]", one_line(&problem.to_string()), problem.code)?;
                if let Some(help) = &problem.help {
                    writeln!(text, "  hint: {}", one_line(help))?;
                }
            }
            Ok(())
        })
    }

    /// Says why the command stopped: always on standard error, and with `--json` on standard output too.
    pub fn failure(self, failure: &Failure) {
        self.problem_as_json(&failure.problem);
        terminal::error(&failure.problem);
    }

    /// Prints clap's message on standard error. With `--json`, its first paragraph also becomes a problem's message,
    /// and its second the help.
    pub fn usage_error(self, error: &clap::Error) {
        let text = error.to_string();
        let mut paragraphs = text.split("\n\n").map(|lines| Vec::from_iter(lines.split_whitespace()).join(" "));
        let message = paragraphs.next().unwrap_or_default().replacen("error: ", "", 1);
        self.problem_as_json(&Problem { help: paragraphs.next(), ..Problem::new("usage", message) });
        // The message repeats the user's arguments, which may hold anything.
        let _ = std::io::stderr().write_all(many_lines(&text).as_bytes());
    }

    fn problem_as_json(self, problem: &Problem) {
        if self.json {
            let _ = print_json(&(), std::slice::from_ref(problem));
        }
    }
}

fn print_json(body: &impl Serialize, problems: &[Problem]) -> Result<()> {
    #[derive(Serialize)]
    struct Envelope<'a, T> {
        #[serde(flatten)]
        body: &'a T,
        problems: &'a [Problem],
    }
    terminal::to_stdout(|stdout| {
        serde_json::to_writer(&mut *stdout, &Envelope { body, problems })?;
        writeln!(stdout)
    })
}
