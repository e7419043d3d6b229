//! Switches a rule's guard on or off, and lists the guards. A guard is replayed on past sessions before it is on.

use std::path::PathBuf;

use super::guard_hooks::{self, GuardHooks};
use super::judge::Digested;
use super::reading::{Progress, TypedPaths};
use crate::discovery::transcripts::{self, Found};
use crate::failure::{Problem, Result};
use crate::runtime::wit::claim_guard::ClaimGuardState;
use crate::runtime::wit::findings::Noted;
use crate::runtime::wit::guards::{GuardList, GuardReplay};
use crate::runtime::wit::registry::{GuardMode, Rule, RuleAmendment};
use crate::runtime::workspace::Workspace;
use crate::sys::environment::Environment;

pub struct Request {
    /// The rule's id, or the start of it.
    pub id: String,
    pub mode: GuardMode,
    pub transcripts: Vec<PathBuf>,
    pub dry_run: bool,
}

pub struct Switched {
    /// The rule, with the guard that was asked for.
    pub rule: Rule,
    pub is_dry_run: bool,
    /// The row that was written. `None` in a dry run, and when the guard was already as asked.
    pub noted: Option<Noted>,
    /// `None` when the guard is switched off.
    pub replay: Option<GuardReplay>,
    /// The clients' hooks for guards. `None` in a dry run, and when the guard is switched off.
    pub hooks: Option<GuardHooks>,
    pub warnings: Vec<Problem>,
}

/// A project's guards.
pub struct Listed {
    pub rules: GuardList,
    pub claims: ClaimGuardState,
}

impl Listed {
    pub fn is_empty(&self) -> bool {
        self.rules.guards.is_empty() && self.claims.mode == GuardMode::Off
    }
}

pub fn list(workspace: &Workspace) -> Result<Listed> {
    let (project, mut instance) = (&workspace.project, workspace.instance()?);
    Ok(Listed { rules: instance.list_guards(project)?, claims: instance.claim_guard_state(project)? })
}

pub fn switch(
    environment: &Environment,
    workspace: &Workspace,
    request: &Request,
    progress: &dyn Progress,
) -> Result<Switched> {
    let (project, mut instance) = (&workspace.project, workspace.instance()?);
    let amendment = RuleAmendment {
        patterns: Vec::new(),
        text: None,
        location: None,
        at: None,
        examples: None,
        guard: Some(request.mode),
        ended: false,
    };
    // The preview refuses a rule that cannot be guarded, before any transcript is read.
    let rule = instance.preview_amendment(project, &request.id, &amendment)?.rule;
    let mut switched =
        Switched { rule, is_dry_run: request.dry_run, noted: None, replay: None, hooks: None, warnings: Vec::new() };
    if request.mode != GuardMode::Off {
        let found = transcripts::find(&request.transcripts, environment, workspace)?;
        switched.replay = replay(workspace, &switched.rule, &found, progress, &mut switched.warnings)?;
    }
    if !request.dry_run && instance.find_rule(project, &request.id)?.guard != request.mode {
        let noted = instance.amend_rule(project, &request.id, &amendment)?;
        // The other warnings are about the rule's wording and patterns, and `note` has given them.
        switched.warnings.extend(noted.written().warnings().into_iter().filter(Problem::is_store_failure));
        switched.noted = Some(noted);
    }
    if !request.dry_run && request.mode != GuardMode::Off {
        switched.hooks = guard_hooks::add_or_warn(environment, &mut switched.warnings);
    }
    Ok(switched)
}

fn replay(
    workspace: &Workspace,
    rule: &Rule,
    found: &Found,
    progress: &dyn Progress,
    warnings: &mut Vec<Problem>,
) -> Result<Option<GuardReplay>> {
    let mut digested = Digested::for_replay(workspace, rule.clone(), found, progress)?;
    warnings.append(&mut digested.unread);
    let Some(mut replay) = digested.judge.replay_guards()?.pop() else { return Ok(None) };
    warnings.append(&mut replay.warnings);
    let typed_paths = TypedPaths::of(found);
    typed_paths.restore_in(&mut replay.sent_back);
    for call in &mut replay.notable_calls {
        typed_paths.restore(&mut call.evidence.file);
    }
    Ok(Some(replay))
}
