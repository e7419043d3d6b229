//! The part of `status` that comes from an agent's transcript.

use std::fmt::{self, Write};

use serde_json::{Value, json};

use super::text::one_line;
use crate::ops::uptake::Uptake;
use crate::runtime::wit::uptake::{Liveness, WithdrawalUptake};

/// The most ids or line numbers that one line of text lists.
const LISTED: usize = 5;

/// Adds the keys to an agent's `object`. What is unknown is null.
pub fn add_json(object: &mut Value, Uptake { transcript, review, checkout_branch }: &Uptake) {
    let describe = |WithdrawalUptake { id, received, repeated }: &WithdrawalUptake| {
        // What the transcript lacks is known only if all of it could be read.
        let is_shown = |is_found: bool| (is_found || review.has_transcript && !review.has_gaps).then_some(is_found);
        json!({
            "id": id,
            "received": is_shown(received.is_some()),
            "received_line": received,
            "repeated": received.and(is_shown(!repeated.is_empty())),
            "repeated_lines": repeated,
        })
    };
    object["state"] = json!(match review.liveness {
        Liveness::Live => "live",
        Liveness::Quiet => "quiet",
        Liveness::Ended => "ended",
    });
    object["branch"] = json!(review.branch);
    object["checkout_branch"] = json!(checkout_branch);
    object["first_prompt"] = json!(review.first_prompt);
    object["transcript"] = json!(transcript);
    object["notices"] = review.withdrawals.iter().map(describe).collect();
}

/// Says which work the agent is doing, and whether it still is.
pub fn write_identity(text: &mut String, Uptake { review, checkout_branch, .. }: &Uptake) -> fmt::Result {
    let branch = match (&review.branch, checkout_branch) {
        (Some(branch), _) => format!("on {branch}"),
        (None, Some(branch)) => format!("in a checkout that is now on {branch}"),
        (None, None) => "on an unknown branch".to_owned(),
    };
    let state = match review.liveness {
        Liveness::Live => "live",
        Liveness::Quiet => "quiet, with no end on record",
        Liveness::Ended => "ended",
    };
    writeln!(text, "  state:    {state}, {}", one_line(&branch))?;
    match &review.first_prompt {
        Some(prompt) => writeln!(text, "  prompt:   {}", one_line(prompt)),
        None if review.has_transcript => writeln!(text, "  prompt:   none in its transcript"),
        None => writeln!(text, "  prompt:   unknown, since no transcript was found"),
    }
}

pub fn write_notices(text: &mut String, Uptake { transcript, review, .. }: &Uptake) -> fmt::Result {
    let ids = |is_wanted: fn(&WithdrawalUptake) -> bool| {
        list(review.withdrawals.iter().rev().filter(|each| is_wanted(each)).map(|each| one_line(&each.id).into_owned()))
    };
    let as_far_as = if review.has_gaps { ", as far as its transcript can be read" } else { "" };
    if let Some(ids) = ids(|each| each.received.is_some() && each.repeated.is_empty()) {
        writeln!(text, "  received: {ids}, and not repeated since{as_far_as}")?;
    }
    if let Some(ids) = ids(|each| each.received.is_none()) {
        match transcript {
            Some(_) => writeln!(text, "  received: no notice of {ids}{as_far_as}, though one was sent")?,
            None => writeln!(text, "  received: unknown for {ids}, since no transcript was found")?,
        }
    }
    for WithdrawalUptake { id, repeated, .. } in &review.withdrawals {
        if let (Some(file), Some(lines)) = (transcript, list(repeated.iter().map(u32::to_string))) {
            writeln!(text, "  repeated: {} after it received the notice, at {}:{lines}", one_line(id), one_line(file))?;
        }
    }
    Ok(())
}

/// `None` if there are no `items`.
fn list(mut items: impl Iterator<Item = String>) -> Option<String> {
    let first = items.by_ref().take(LISTED).reduce(|list, item| format!("{list}, {item}"))?;
    Some(match items.count() {
        0 => first,
        more => format!("{first} and {more} more"),
    })
}
