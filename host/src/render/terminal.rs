//! Writes results to standard output, and warnings and errors to standard error.

use std::io::{self, BufWriter, Write};

use clap::builder::styling::{AnsiColor, Style};

use super::text::{many_lines, one_line};
use crate::failure::{Failure, Problem, Result};

const ERROR: Style = AnsiColor::Red.on_default().bold();
const WARNING: Style = AnsiColor::Yellow.on_default().bold();
const HINT: Style = AnsiColor::Cyan.on_default().bold();

/// Prints `text`, escaping any character that could control the terminal.
pub fn print(text: &str) -> Result<()> {
    to_stdout(|stdout| stdout.write_all(many_lines(text).as_bytes()))
}

/// Lets `write` fill standard output. A closed pipe, as in `takeback list | head -1`, is not an error.
pub fn to_stdout(write: impl FnOnce(&mut BufWriter<io::StdoutLock>) -> io::Result<()>) -> Result<()> {
    let mut stdout = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    match write(&mut stdout).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.map_err(Failure::io("write to", "standard output".as_ref())),
    }
}

/// Says on standard error what a command is doing, so that standard output holds only the result.
pub fn tell(line: &str) {
    let _ = writeln!(anstream::stderr().lock(), "{}", one_line(line));
}

pub fn warn(problem: &Problem) {
    diagnose(WARNING, "warning", problem);
}

pub fn error(problem: &Problem) {
    diagnose(ERROR, "error", problem);
}

fn diagnose(style: Style, label: &str, problem: &Problem) {
    let mut stderr = anstream::stderr().lock();
    let _ = writeln!(stderr, "{style}{label}:{style:#} {}", one_line(&problem.to_string()));
    if let Some(help) = &problem.help {
        let _ = writeln!(stderr, "{HINT}hint:{HINT:#} {}", one_line(help));
    }
}
