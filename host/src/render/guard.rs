//! The output of `guard`.

use std::collections::BTreeSet;
use std::fmt::{self, Write};

use serde_json::{Value, json};

use super::install::{guard_hooks_json, write_guard_hooks};
use super::judgment::write_evidence;
use super::output::Output;
use super::text::one_line;
use super::time::timestamp;
use crate::failure::Result;
use crate::ops::claim_guard;
use crate::ops::guard::{Listed, Switched};
use crate::ops::guard_hooks::GuardHooks;
use crate::ops::plural::count;
use crate::runtime::wit::guards::{GuardEffect, GuardFirings, GuardRecord, GuardReplay, ReplayedCall};
use crate::runtime::wit::judging::Evidence;
use crate::runtime::wit::registry::{GuardMode, Rule};
use crate::runtime::wit::store::Tier;

/// How many of the replayed calls the text shows.
const EXAMPLES: usize = 3;

/// What the guard against withdrawn claims shows in place of a rule's signal.
const CLAIM_GUARD_SIGNAL: &str = "No withdrawn claim goes into a file, a commit message or a comment";

impl GuardMode {
    pub fn name(self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::Warn => "warn",
            Self::Deny => "deny",
        }
    }
}

pub fn print_switched(output: Output, switched: &Switched) -> Result<()> {
    let Switched { rule, noted, replay, hooks, .. } = switched;
    let body = json!({
        "change": rule.id,
        "guard": rule.guard.name(),
        "dry_run": switched.is_dry_run,
        "tiers": noted.as_ref().map(|noted| noted.written().tier_names()).unwrap_or_default(),
        "queued": noted.as_ref().is_some_and(|noted| noted.queued),
        "replay": replay.as_ref().map(replay_json),
        "hooks": hooks.as_ref().map(guard_hooks_json),
    });
    output.report(&body, &switched.warnings, |text| {
        writeln!(text, "{} {}", one_line(&rule.id), one_line(&rule.signal))?;
        if let Some(replay) = replay {
            write_replay(text, replay, rule.guard)?;
        }
        let tiers = noted.as_ref().map_or(&[][..], |noted| &noted.tiers);
        write_switch(text, rule.guard, switched.is_dry_run, tiers, hooks.as_ref())
    })
}

pub fn print_claim_guard(output: Output, switched: &claim_guard::Switched) -> Result<()> {
    let claim_guard::Switched { mode, is_dry_run, tiers, hooks, warnings } = switched;
    let body = json!({
        "change": claim_guard::NAME,
        "guard": mode.name(),
        "dry_run": is_dry_run,
        "tiers": tiers.iter().map(|tier| tier.name()).collect::<Value>(),
        "queued": false,
        "replay": null,
        "hooks": hooks.as_ref().map(guard_hooks_json),
    });
    output.report(&body, warnings, |text| {
        writeln!(text, "{} {CLAIM_GUARD_SIGNAL}", claim_guard::NAME)?;
        write_switch(text, *mode, *is_dry_run, tiers, hooks.as_ref())
    })
}

/// `tiers` are those that were written.
fn write_switch(
    text: &mut String,
    mode: GuardMode,
    is_dry_run: bool,
    tiers: &[Tier],
    hooks: Option<&GuardHooks>,
) -> fmt::Result {
    let state = match mode {
        GuardMode::Off => "off",
        GuardMode::Warn => "on, and only warns",
        GuardMode::Deny => "on",
    };
    match tiers {
        [] if is_dry_run => writeln!(text, "A dry run: nothing was written.")?,
        [] => writeln!(text, "The guard was already {state}.")?,
        _ => writeln!(text, "The guard is now {state}.")?,
    }
    if tiers.contains(&Tier::Repository) {
        writeln!(text, "  commit .lisa/ to share it")?;
    }
    hooks.map_or(Ok(()), |hooks| write_guard_hooks(text, hooks))
}

fn denials(replay: &GuardReplay) -> Vec<&ReplayedCall> {
    replay.notable_calls.iter().filter(|call| call.denied).collect()
}

fn count_sessions(calls: &[&ReplayedCall]) -> usize {
    calls.iter().map(|call| &call.session).collect::<BTreeSet<_>>().len()
}

fn replay_json(replay: &GuardReplay) -> Value {
    let denials = denials(replay);
    let describe = |ReplayedCall { session, evidence, recurred, .. }: &ReplayedCall| {
        let Evidence { file, line, text } = evidence;
        json!({ "session": session, "file": file, "line": line, "text": text, "recurred": recurred })
    };
    json!({
        "sessions": replay.sessions,
        "calls": replay.calls,
        "denied": denials.len(),
        "denied_sessions": count_sessions(&denials),
        "denials": denials.iter().copied().map(describe).collect::<Value>(),
        "missed": replay.notable_calls.iter().filter(|call| !call.denied).map(describe).collect::<Value>(),
        "sent_back": replay.sent_back,
    })
}

fn write_replay(text: &mut String, replay: &GuardReplay, mode: GuardMode) -> fmt::Result {
    if replay.sessions == 0 {
        return writeln!(text, "  no past session was found to replay it on");
    }
    let denials = denials(replay);
    let verb = if mode == GuardMode::Warn { "warned of" } else { "stopped" };
    let calls = count(replay.calls as usize, "call");
    let sessions = count(replay.sessions as usize, "session");
    writeln!(text, "  would have {verb} {} of {calls}, in {} of {sessions}", denials.len(), count_sessions(&denials))?;
    // The examples come from the latest sessions, one from each.
    let by_session = denials.chunk_by(|a, b| a.session == b.session).rev();
    write_evidence(text, &by_session.take(EXAMPLES).map(|calls| calls[0].evidence.clone()).collect::<Vec<_>>())?;

    if mode == GuardMode::Deny && !replay.sent_back.is_empty() {
        writeln!(text, "  would have sent a stopping agent back {}", count(replay.sent_back.len(), "time"))?;
        write_evidence(text, &replay.sent_back[replay.sent_back.len().saturating_sub(EXAMPLES)..])?;
    }
    let missed = replay.notable_calls.len() - denials.len();
    if missed > 0 {
        writeln!(text, "  would have missed {} that showed only afterwards", count(missed, "mistake"))?;
    }
    Ok(())
}

pub fn print_list(output: Output, Listed { rules: list, claims }: &Listed) -> Result<()> {
    let describe = |GuardRecord { rule, firings }: &GuardRecord| {
        json!({
            "change": rule.id,
            "signal": rule.signal,
            "location": rule.location,
            "guard": rule.guard.name(),
            "since": rule.guarded_since.map(timestamp),
            "fired": firings_json(firings),
        })
    };
    let mut guards: Vec<_> = list.guards.iter().map(describe).collect();
    if claims.mode != GuardMode::Off {
        guards.push(json!({
            "change": claim_guard::NAME,
            "signal": CLAIM_GUARD_SIGNAL,
            "location": null,
            "guard": claims.mode.name(),
            "since": claims.since.map(timestamp),
            "fired": firings_json(&claims.firings),
        }));
    }
    output.report(&json!({ "guards": guards }), &[&list.problems[..], &claims.problems].concat(), |text| {
        if guards.is_empty() {
            writeln!(text, "No change is guarded. `takeback guard CHANGE --dry-run` shows what a guard would do.")?;
        }
        for GuardRecord { rule, firings } in &list.guards {
            writeln!(text, "{} ({}) {}", one_line(&rule.id), rule.guard.name(), one_line(&rule.signal))?;
            writeln!(text, "  {}", describe_firings(firings))?;
        }
        if claims.mode != GuardMode::Off {
            writeln!(text, "{} ({}) {CLAIM_GUARD_SIGNAL}", claim_guard::NAME, claims.mode.name())?;
            writeln!(text, "  {}", describe_firings(&claims.firings))?;
        }
        Ok(())
    })
}

/// The report's key `guard`.
pub fn effect_json(rule: &Rule, effect: &GuardEffect) -> Value {
    json!({
        "guard": rule.guard.name(),
        "since": rule.guarded_since.map(timestamp),
        "broken": { "before": effect.broken_before, "since": effect.broken_since },
        "fired": firings_json(&effect.firings),
    })
}

fn firings_json(firings: &GuardFirings) -> Value {
    let &GuardFirings { denied, warned, sent_back, sessions, last, complied, bypassed, unclear, dropped } = firings;
    json!({
        "denied": denied, "warned": warned, "sent_back": sent_back, "sessions": sessions, "last": last.map(timestamp),
        "then": { "complied": complied, "bypassed": bypassed, "unclear": unclear, "dropped": dropped },
    })
}

/// One sentence, such as `denied 3 calls in 2 sessions; then the agent kept the rule 2 times`.
pub fn describe_firings(firings: &GuardFirings) -> String {
    let list = |parts: &[(&str, u32, &str)]| {
        let mut phrases = Vec::new();
        for &(verb, number, noun) in parts.iter().filter(|(_, number, _)| *number > 0) {
            phrases.push(format!("{verb} {}", count(number as usize, noun)));
        }
        phrases.join(", ")
    };
    let fired = list(&[
        ("denied", firings.denied, "call"),
        ("warned of", firings.warned, "call"),
        ("sent an agent back", firings.sent_back, "time"),
    ]);
    if fired.is_empty() {
        return "has not fired on this machine".to_owned();
    }
    let mut sentence = format!("{fired} in {}", count(firings.sessions as usize, "session"));
    let sequels = list(&[
        ("kept the rule", firings.complied, "time"),
        ("found a way round", firings.bypassed, "time"),
        ("may have found a way round", firings.unclear, "time"),
        ("left it at that", firings.dropped, "time"),
    ]);
    if !sequels.is_empty() {
        sentence += &format!("; then the agent {sequels}");
    }
    sentence
}
