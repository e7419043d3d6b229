//! The output of `status`.

use std::fmt::{self, Write};

use serde_json::{Value, json};

use super::output::Output;
use super::text::one_line;
use super::time::{age, timestamp};
use super::{sync, uptake};
use crate::discovery::commit_reach::CommitReach;
use crate::failure::Result;
use crate::ops::status::{AgentStatus, FixState, Status};

/// `all` says whether `status` covers every known agent, or only those of the last day.
pub fn print(output: Output, status: &Status, all: bool) -> Result<()> {
    let mut body = json!({ "sessions": status.agents.iter().map(agent_json).collect::<Value>() });
    if let Some(fix) = &status.fix {
        body["fix"] = json!(fix);
    }
    body["sync"] = sync::state_json(&status.sync);
    output.report(&body, &status.problems, |text| {
        if let Some(fix) = &status.fix {
            write_fix(text, fix, &status.agents)?;
        }
        if status.agents.is_empty() {
            let when = if all { "is known" } else { "was active in the last day" };
            writeln!(text, "No session of this project {when}. `takeback doctor` shows whether hooks fire.")?;
        }
        for agent in &status.agents {
            write_agent(text, agent)?;
        }
        sync::write_state(text, &status.sync)
    })
}

fn agent_json(agent: &AgentStatus) -> Value {
    let AgentStatus { presence, undelivered, uptake, fix } = agent;
    let launch = presence.launch.as_ref();
    let mut object = json!({
        "session": presence.agent.session,
        // A subagent has `agent` if it shares its parent's session id, and `parent` if it has an id of its own.
        "agent": presence.agent.subagent,
        "parent": presence.parent,
        "surface": presence.surface,
        "checkout": presence.project.root,
        "started": timestamp(presence.started),
        "last_active": timestamp(presence.active),
        "commit": agent.start_commit(),
        "version": launch.map(|launch| &launch.version),
        "plugin": launch.and_then(|launch| launch.plugin.as_ref()),
        "pending": undelivered.pending,
        "stale": undelivered.stale.iter().map(|file| &file.name).collect::<Vec<_>>(),
        "changes_sent": undelivered.stale.iter().filter(|file| file.sent).map(|file| &file.name).collect::<Vec<_>>(),
    });
    uptake::add_json(&mut object, uptake);
    if let Some(fix) = fix {
        object["fix_in_checkout"] = json!(fix.in_checkout);
        object["has_fix"] = json!(fix.in_effect);
    }
    object
}

fn write_fix(text: &mut String, fix: &CommitReach, agents: &[AgentStatus]) -> fmt::Result {
    let existence = match (&fix.default_branch, fix.on_default_branch) {
        (Some(branch), Some(true)) => format!("exists on {branch}"),
        (Some(branch), _) => format!("is not on {branch}"),
        (None, _) => "is a commit, but there is no default branch to look for it on".to_owned(),
    };
    let having = agents.iter().flat_map(|agent| &agent.fix).filter(|state| state.in_effect == Some(true)).count();
    writeln!(text, "Fix {} {existence}. In effect for {having} of {}.", short(&fix.commit), agents.len())
}

fn write_agent(text: &mut String, agent: &AgentStatus) -> fmt::Result {
    let AgentStatus { presence, undelivered, uptake, fix } = agent;
    let session = &presence.agent.session;
    let who = match (&presence.agent.subagent, &presence.parent) {
        (Some(subagent), _) => format!("subagent {subagent} of {session}"),
        (None, Some(parent)) => format!("subagent {session} of {parent}"),
        (None, None) => format!("session {session}"),
    };
    writeln!(text, "{}", one_line(&format!("{} {who} in {}", presence.surface, presence.project.root)))?;
    uptake::write_identity(text, uptake)?;
    let from = agent.start_commit().map(|commit| format!(" from {}", short(commit))).unwrap_or_default();
    writeln!(text, "  started:  {} ago{from}, last active {} ago", age(presence.started), age(presence.active))?;
    if agent.has_unread_ledger() {
        writeln!(text, "  sent:     unknown, since a ledger cannot be read")?;
    } else if undelivered.pending.is_empty() {
        writeln!(text, "  sent:     every withdrawal since then")?;
    }
    if !undelivered.pending.is_empty() {
        writeln!(text, "  not sent: {}", one_line(&undelivered.pending.join(", ")))?;
    }
    uptake::write_notices(text, uptake)?;
    for file in &undelivered.stale {
        let sent = if file.sent { "sent" } else { "not sent" };
        writeln!(text, "  stale:    {} (changed lines {sent})", one_line(&file.name))?;
    }
    if let Some(fix) = fix {
        writeln!(text, "  fix:      {}", describe(fix))?;
    }
    Ok(())
}

fn describe(fix: &FixState) -> String {
    let existence = match fix.in_checkout {
        Some(true) => "in its checkout",
        Some(false) => "not in its checkout",
        None => "its checkout is gone",
    };
    let effect = match (fix.in_effect, fix.in_checkout) {
        (Some(true), _) => "in effect",
        (Some(false), Some(true)) => "not in effect until a new session starts there",
        (Some(false), _) => "not in effect",
        (None, _) => "whether it is in effect is unknown, as is the commit that the session started from",
    };
    format!("{existence}; {effect}")
}

fn short(commit: &str) -> &str {
    commit.get(..10).unwrap_or(commit)
}
