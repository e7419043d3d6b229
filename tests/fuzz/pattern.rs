//! Matching never panics or hangs. The first line of the input is a pattern, and the rest is the text of the events.
#![no_main]

use takeback_guest::activity::event::{Action, CallResult, Dialect, Event, FileChange, Replacement};
use takeback_guest::rules::pattern::EventFilter;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (pattern, text) = input.split_once('\n').unwrap_or((input, ""));
    let Ok(mut filter) = EventFilter::new(&[pattern.to_owned()]) else { return };
    let result = || CallResult { output: Some(text.into()), ..CallResult::default() };
    let (before, after) = text.split_at(text.floor_char_boundary(text.len() / 2));
    let replacements = vec![Replacement { before: Some(before.into()), after: after.into() }];
    let change = FileChange { created: None, replacements };
    for action in [
        Action::Run { command: text.into(), dialect: Dialect::Posix, result: result() },
        Action::Run { command: text.into(), dialect: Dialect::PowerShell, result: result() },
        Action::Edit { path: text.into(), added: text.into(), change, result: result() },
        Action::Tool { name: text.into(), result: result() },
        Action::User(text.into()),
    ] {
        filter.keeps(&Event { skill: Some(text.into()), ..Event::new(1, action) }, Some("/app"));
    }
});
