use std::fmt::{self, Write};

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use serde_json::Value;

use super::{Context, Outcome};
use crate::discovery::commit_reach::Fix;
use crate::failure::Result;
use crate::ops::status::{FixState, Session};
use crate::ops::{status, sync};
use crate::render::output::{instant, one_line};

const RECENT: SignedDuration = SignedDuration::from_hours(24);

/// Show what is in effect for each recently active session and subagent of this project
#[derive(clap::Args)]
pub struct Args {
    /// Also show whether this commit exists on the default branch and in each session's checkout, and
    /// whether it is in effect: whether the session started from a commit that contains it
    #[arg(long, value_name = "COMMIT")]
    fix: Option<String>,
    /// Also show those that have not been active for a day
    #[arg(long)]
    all: bool,
}

#[derive(Serialize)]
struct Body {
    sessions: Vec<Session>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fix: Option<Fix>,
    sync: Value,
}

pub fn run(args: &Args, cx: &Context) -> Result<Outcome> {
    let workspace = cx.workspace()?;
    let mut fix = args.fix.as_ref().map(|revision| Fix::find(workspace.git(), revision)).transpose()?;
    let since = if args.all { Timestamp::UNIX_EPOCH } else { Timestamp::now() - RECENT };
    let (sessions, problems) = status::sessions(&cx.environment, &workspace, since, fix.as_mut())?;
    let sync = sync::State::of(&mut workspace.instance()?, &workspace)?;

    let body = Body { sessions, fix, sync: sync.json() };
    cx.output.report(&body, &problems, |text| {
        body.fix.iter().try_for_each(|fix| write_fix(text, fix, &body.sessions))?;
        if body.sessions.is_empty() {
            let when = if args.all { "is known" } else { "was active in the last day" };
            writeln!(text, "No session of this project {when}. `takeback doctor` shows whether hooks fire.")?;
        }
        body.sessions.iter().try_for_each(|session| write_session(text, session))?;
        writeln!(text, "Sync: {sync}")
    })?;
    Ok(Outcome::found_if(body.sessions.iter().any(|session| session.has_unread_ledger)))
}

fn write_fix(text: &mut String, fix: &Fix, sessions: &[Session]) -> fmt::Result {
    let existence = match (&fix.default_branch, fix.on_default_branch) {
        (Some(branch), Some(true)) => format!("exists on {branch}"),
        (Some(branch), _) => format!("is not on {branch}"),
        (None, _) => "is a commit, but there is no default branch to look for it on".to_owned(),
    };
    let having = sessions.iter().filter(|session| session.fix.as_ref().is_some_and(|fix| fix.has_fix == Some(true)));
    writeln!(text, "Fix {} {existence}. In effect for {} of {}.", short(&fix.commit), having.count(), sessions.len())
}

fn write_session(text: &mut String, session: &Session) -> fmt::Result {
    let Session { surface, checkout, pending, stale, changes_sent, .. } = session;
    let who = match (&session.agent, &session.parent) {
        (Some(agent), _) => format!("subagent {agent} of {}", session.session),
        (None, Some(parent)) => format!("subagent {} of {parent}", session.session),
        (None, None) => format!("session {}", session.session),
    };
    writeln!(text, "{}", one_line(&format!("{surface} {who} in {checkout}")))?;
    let from = session.commit.as_ref().map(|commit| format!(" from {}", short(commit))).unwrap_or_default();
    writeln!(text, "  started:  {} ago{from}, last active {} ago", age(session.started), age(session.last_active))?;
    if session.has_unread_ledger {
        writeln!(text, "  sent:     unknown, since a ledger cannot be read")?;
    } else if pending.is_empty() {
        writeln!(text, "  sent:     every withdrawal since then")?;
    }
    if !pending.is_empty() {
        writeln!(text, "  not sent: {}", one_line(&pending.join(", ")))?;
    }
    for file in stale {
        let sent = if changes_sent.contains(file) { "sent" } else { "not sent" };
        writeln!(text, "  stale:    {} (changed lines {sent})", one_line(file))?;
    }
    session.fix.iter().try_for_each(|fix| writeln!(text, "  fix:      {}", describe(fix)))
}

fn describe(fix: &FixState) -> String {
    let existence = match fix.fix_in_checkout {
        Some(true) => "in its checkout",
        Some(false) => "not in its checkout",
        None => "its checkout is gone",
    };
    let effect = match (fix.has_fix, fix.fix_in_checkout) {
        (Some(true), _) => "in effect",
        (Some(false), Some(true)) => "not in effect until a new session starts there",
        (Some(false), _) => "not in effect",
        (None, _) => "whether it is in effect is unknown, as is the commit that the session started from",
    };
    format!("{existence}; {effect}")
}

/// `40 s`, `12 min`, `5 h`, `3 days`.
fn age(milliseconds: i64) -> String {
    let seconds = Timestamp::now().duration_since(instant(milliseconds)).as_secs().max(0);
    let units = [(86_400, "days"), (3600, "h"), (60, "min")];
    let (length, unit) = units.into_iter().find(|(length, _)| seconds >= 2 * length).unwrap_or((1, "s"));
    format!("{} {unit}", seconds / length)
}

fn short(commit: &str) -> &str {
    commit.get(..10).unwrap_or(commit)
}
