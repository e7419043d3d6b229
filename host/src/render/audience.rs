//! The part of a receipt that says whom a new row reaches.

use std::fmt::{self, Write};

use serde_json::{Value, json};

use super::text::one_line;
use crate::ops::audience::{Audience, Team};
use crate::ops::plural::count;
use crate::runtime::wit::ledger::{Receipt, Scope};
use crate::runtime::wit::store::Tier;

pub fn json(audience: &Audience) -> Value {
    let unreached = audience.unreached.iter().map(|(surface, problem)| {
        json!({ "surface": surface.name(), "code": problem.code, "message": problem.message, "help": problem.help })
    });
    json!({
        "sessions": audience.sessions.as_ref().map(|sessions| sessions.values().sum::<usize>()),
        "unreached": unreached.collect::<Value>(),
        "team": audience.team,
        "automatic_sync": audience.sync.as_ref().map(|sync| sync.is_automatic),
    })
}

pub fn write(text: &mut String, audience: &Audience, receipt: &Receipt) -> fmt::Result {
    write_sessions(text, audience, receipt)?;
    for (surface, problem) in &audience.unreached {
        let help = problem.help.as_deref().unwrap_or_default();
        writeln!(text, "  misses:   {surface}, because {}; {}", one_line(&problem.message), one_line(help))?;
    }
    let has_sessions = audience.sessions.as_ref().is_none_or(|sessions| !sessions.is_empty());
    if !audience.is_installed && !has_sessions && audience.unreached.is_empty() {
        writeln!(text, "  misses:   every client, because none is set up; run `takeback install`")?;
    }
    writeln!(text, "  team:     {}", describe_team(audience))
}

fn write_sessions(text: &mut String, audience: &Audience, receipt: &Receipt) -> fmt::Result {
    let others = match receipt.scope {
        _ if !receipt.tiers.contains(&Tier::Machine) => "; it reaches this worktree only, so far",
        Scope::Everywhere | Scope::LocalEverywhere => "; it also reaches those of every other project on this machine",
        Scope::Project | Scope::Local => "",
    };
    match &audience.sessions {
        None => writeln!(text, "  sessions: unknown, because their marks cannot be read{others}"),
        Some(sessions) if sessions.is_empty() => writeln!(text, "  sessions: none is known to be running{others}"),
        Some(sessions) => {
            let total = count(sessions.values().sum(), "running session");
            let clients: Vec<_> =
                sessions.iter().map(|(name, number)| format!("{number} {}", one_line(name))).collect();
            writeln!(text, "  sessions: {total} will hear at the next tool result ({}){others}", clients.join(", "))
        }
    }
}

fn describe_team(Audience { team, sync, .. }: &Audience) -> String {
    let by_git = match team {
        Team::Local => return "never gets it, because it is local".to_owned(),
        Team::NoRepository => return "does not get it, because this folder is in no git repository".to_owned(),
        Team::Committed => "gets it with this branch, where it is committed",
        Team::Uncommitted => "gets it once .lisa/ is committed and pushed",
        Team::Ignored => "does not get it by a commit, because git ignores the ledger in .lisa/",
        Team::NotWritten => "does not get it by a commit, because .lisa/ lacks it",
    };
    let by_sync = match sync {
        None => "",
        Some(sync) if !sync.is_automatic => "; automatic sync is off",
        Some(sync) if sync.last.as_ref().is_some_and(|last| last.error.is_some()) => {
            "; automatic sync is on, but its last run failed"
        }
        Some(_) => "; automatic sync is on, and sends it without a commit",
    };
    format!("{by_git}{by_sync}")
}
