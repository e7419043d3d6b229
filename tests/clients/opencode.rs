//! OpenCode's plugin, with a stand-in for the client where the real one cannot be made to act so.

use crate::stories::{CLAIM, NEWS};
use crate::support::{Ran, Sandbox, source};

/// How often a fork sees `text` at each of `events`, when its first `failures` look-ups fail.
fn sightings(text: &str, failures: u8, events: &[&str]) -> Vec<usize> {
    let app = Sandbox::new();
    app.withdraw(CLAIM);
    let plugin = app.write("~/takeback.mjs", include_str!("../../adapters/opencode/takeback.js"));
    let mut node = app.command("node");
    node.arg(source("tests/clients/opencode.mjs")).arg(plugin).arg(failures.to_string()).args(events);
    let told: Vec<String> = serde_json::from_str(&Ran::of(&mut node, "").ok()).unwrap();
    told.iter().map(|told| told.matches(text).count()).collect()
}

#[test]
#[ignore = "needs Node"]
fn a_fork_that_is_compacted_first_hears_what_it_missed() {
    assert_eq!(sightings(NEWS, 0, &["compaction", "tool", "tool"]), [0, 1, 0]);
}

#[test]
#[ignore = "needs Node"]
fn a_look_up_that_fails_only_delays_the_start() {
    assert_eq!(sightings(NEWS, 1, &["tool"; 3]), [0, 1, 0]);
    assert_eq!(sightings("1 withdrawn claim", u8::MAX, &["tool"; 4]), [0, 0, 1, 0]);
}
