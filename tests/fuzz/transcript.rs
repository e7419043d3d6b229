//! Any text gives the same events whether it is read whole or in two pieces.
#![no_main]

use takeback_guest::activity::event::Event;
use takeback_guest::activity::transcript::{Options, Reader};

fn events(chunks: &[&str]) -> Option<Vec<Event>> {
    let (mut reader, mut events) = (Reader::new(Options { outputs: true }), Vec::new());
    for chunk in chunks {
        reader.push(chunk, &mut |event| events.push(event));
    }
    reader.finish(&mut |event| events.push(event)).ok()?;
    Some(events)
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (start, end) = text.split_at(text.floor_char_boundary(text.len() / 3));
    assert_eq!(events(&[text]), events(&[start, end]));
});
