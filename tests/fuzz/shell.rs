//! No command line makes the shell parsers panic, hang or overflow the stack.
#![no_main]

use takeback_guest::activity::event::{CallResult, Dialect, Outcome};
use takeback_guest::activity::shell;

libfuzzer_sys::fuzz_target!(|line: &str| {
    for (dialect, outcome) in
        [(Dialect::Posix, Outcome::Ok), (Dialect::Posix, Outcome::Failed), (Dialect::PowerShell, Outcome::Ok)]
    {
        shell::parse(line, dialect, &CallResult { outcome, ..CallResult::default() });
    }
});
