//! The debug log, which `TAKEBACK_LOG=FILE` switches on. It goes to a file, because clients hide a hook's output.

use std::fmt::Arguments;
use std::fs::File;
use std::io::Write;
use std::sync::LazyLock;

use super::environment::path_variable;

/// Adds a line to the log, if there is one. A log that cannot be written never disturbs the work.
pub fn write(message: Arguments<'_>) {
    static LOG: LazyLock<Option<File>> =
        LazyLock::new(|| File::options().create(true).append(true).open(path_variable("TAKEBACK_LOG")?).ok());
    let Some(mut log) = LOG.as_ref() else { return };
    // One write keeps the lines of parallel hooks apart.
    let line = format!("{:.3} {} {message}\n", jiff::Timestamp::now(), std::process::id());
    let _ = log.write_all(line.as_bytes());
}
