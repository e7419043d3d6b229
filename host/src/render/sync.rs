//! The output of `sync`, and the line about syncing that `status` and `doctor` show.

use std::fmt::{self, Write};

use serde_json::{Value, json};

use super::output::Output;
use super::text::one_line;
use super::time::{moment, timestamp};
use crate::failure::{Problem, Result};
use crate::ops::plural::count;
use crate::ops::sync::{State, Synced};

pub fn print(output: Output, synced: &Synced, turned_automatic_on: bool) -> Result<()> {
    let exchanged = &synced.exchanged;
    let rows = |number: u32| count(number as usize, "row");
    let body = json!({
        "remote": synced.remote,
        "ref": synced.reference,
        "received": exchanged.received,
        "sent": exchanged.sent,
        "held": exchanged.held,
        "automatic": synced.is_automatic,
    });
    let mut problems = exchanged.problems.clone();
    if exchanged.held > 0 {
        let message = format!("held back {} written at this path under other remotes", rows(exchanged.held));
        let help = "sync from the checkout whose .lisa/ has them, or withdraw again with the same --id";
        problems.push(Problem::new("held-back", message).help(help));
    }
    output.report(&body, &problems, |text| {
        let (received, sent) = (rows(exchanged.received), rows(exchanged.sent));
        writeln!(text, "Synced with {}: {received} received, {sent} sent.", synced.remote)?;
        if turned_automatic_on {
            writeln!(text, "Automatic sync is on.")?;
        }
        Ok(())
    })
}

pub fn print_turned_off(output: Output) -> Result<()> {
    output.report(&json!({ "automatic": false }), &[], |text| writeln!(text, "Automatic sync is off."))
}

pub(super) fn state_json(state: &State) -> Value {
    let last =
        state.last.as_ref().map(|last| json!({ "at": timestamp(last.at), "remote": last.remote, "error": last.error }));
    json!({ "automatic": state.is_automatic, "last": last })
}

pub(super) fn write_state(text: &mut String, state: &State) -> fmt::Result {
    write!(text, "Sync: {}", if state.is_automatic { "automatic" } else { "manual" })?;
    let Some(last) = &state.last else { return writeln!(text, ", never run") };
    write!(text, ", last run {}", moment(last.at))?;
    if let Some(error) = &last.error {
        write!(text, " and failed: {}", one_line(error))?;
    }
    writeln!(text)
}
