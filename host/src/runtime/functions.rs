//! The component's functions, as methods of [`Instance`].
//!
//! Each method makes one call. Its contract is the comment in `wit/` on the function that it calls. A trap and an error
//! that the function returns both become a [`Failure`](crate::failure::Failure).

use super::instance::Instance;
use super::wit::drafting::{CheckedDrafts, FoundRule, SourceFile};
use super::wit::findings::Noted;
use super::wit::history::FileVersion;
use super::wit::registry::{NewRule, Rule, RuleAmendment, RuleList, RulePreview};
use super::wit::sessions::{Agent, Announcement, Caller};
use super::wit::types::{Project, Timestamp};
use super::wit::{LoadedFiles, Undelivered};
use super::wit::{checks, findings, ledger, retro, sessions, sync, vet};
use crate::failure::{Problem, Result};
use crate::sys::git::Git;

/// Withdrawals.
impl Instance {
    pub fn withdraw(&mut self, project: &Project, draft: &ledger::Draft) -> Result<ledger::Receipt> {
        let author = Git(project.root.as_ref()).user_name();
        self.try_call(|guest, store| {
            guest.takeback_core_ledger().call_withdraw_as(store, project, author.as_deref(), draft)
        })
    }

    pub fn statement_at(&mut self, text: &str, line: u32) -> Result<String> {
        self.try_call(|guest, store| guest.takeback_core_ledger().call_statement_at(store, text, line))
    }

    pub fn reinstate(
        &mut self,
        project: &Project,
        id: &str,
        claim: Option<&str>,
        because: &str,
    ) -> Result<Vec<ledger::Receipt>> {
        let author = Git(project.root.as_ref()).user_name();
        self.try_call(|guest, store| {
            guest.takeback_core_ledger().call_reinstate_as(store, project, author.as_deref(), id, claim, because)
        })
    }

    pub fn restore_withdrawals(&mut self, project: &Project) -> Result<Vec<String>> {
        self.try_call(|guest, store| guest.takeback_core_ledger().call_restore(store, project))
    }

    pub fn list_withdrawals(&mut self, project: &Project, all: bool) -> Result<ledger::Listing> {
        self.call(|guest, store| guest.takeback_core_ledger().call_list(store, project, all))
    }

    pub fn list_authored(&mut self, project: &Project, all: bool) -> Result<ledger::AuthoredListing> {
        self.call(|guest, store| guest.takeback_core_ledger().call_list_authored(store, project, all))
    }
}

/// What each agent knows, and the notices that it is sent.
impl Instance {
    pub fn recall_agent(&mut self, agent: &Agent, parent: Option<&str>) -> Result<Option<sessions::Recollection>> {
        self.try_call(|guest, store| guest.takeback_core_sessions().call_recall(store, agent, parent))
    }

    pub fn start_agent(&mut self, caller: &Caller, beginning: &sessions::Beginning) -> Result<Announcement> {
        self.try_call(|guest, store| guest.takeback_core_sessions().call_start(store, caller, beginning))
    }

    pub fn announce(&mut self, caller: &Caller) -> Result<Announcement> {
        self.try_call(|guest, store| guest.takeback_core_sessions().call_announce(store, caller))
    }

    pub fn report_branch_changes(
        &mut self,
        caller: &Caller,
        branch: &str,
        changes: &[sessions::BranchChange],
    ) -> Result<()> {
        self.try_call(|guest, store| {
            guest.takeback_core_sessions().call_report_branch_changes(store, caller, branch, changes)
        })
    }

    pub fn headline(&mut self, notice: &sessions::Notice) -> Result<String> {
        self.call(|guest, store| guest.takeback_core_sessions().call_headline(store, notice))
    }

    pub fn acknowledge(&mut self, agent: &Agent, ticket: &str) -> Result<()> {
        self.try_call(|guest, store| guest.takeback_core_sessions().call_acknowledge(store, agent, ticket))
    }

    pub fn acknowledge_until_resume(&mut self, agent: &Agent, ticket: &str) -> Result<()> {
        self.try_call(|guest, store| guest.takeback_core_sessions().call_acknowledge_until_resume(store, agent, ticket))
    }

    pub fn release(&mut self, agent: &Agent, ticket: &str) -> Result<()> {
        self.try_call(|guest, store| guest.takeback_core_sessions().call_release(store, agent, ticket))
    }

    pub fn list_agents(&mut self, project: &Project, since: Timestamp) -> Result<Vec<sessions::Presence>> {
        self.try_call(|guest, store| guest.takeback_core_sessions().call_roster(store, project, since))
    }

    pub fn find_undelivered(&mut self, agent: &Agent, now: Option<&LoadedFiles>) -> Result<Option<Undelivered>> {
        self.try_call(|guest, store| guest.takeback_core_sessions().call_find_arrears(store, agent, now))
    }
}

/// Exchanging rows with other machines.
impl Instance {
    pub fn synced_file_names(&mut self) -> Result<Vec<String>> {
        self.call(|guest, store| guest.takeback_core_sync().call_file_names(store))
    }

    pub fn merge_fetched(&mut self, project: &Project, fetched: &[sync::FetchedFile]) -> Result<sync::Merge> {
        self.try_call(|guest, store| guest.takeback_core_sync().call_exchange(store, project, fetched))
    }

    pub fn automatic_sync(&mut self, project: &Project) -> Result<Option<sync::Link>> {
        self.try_call(|guest, store| guest.takeback_core_sync().call_automatic(store, project))
    }

    pub fn set_automatic_sync(
        &mut self,
        project: &Project,
        remote: Option<&str>,
        reference: Option<&str>,
    ) -> Result<()> {
        self.try_call(|guest, store| guest.takeback_core_sync().call_set_automatic(store, project, remote, reference))
    }

    pub fn record_sync_attempt(&mut self, project: &Project, remote: &str, error: Option<&str>) -> Result<()> {
        self.try_call(|guest, store| guest.takeback_core_sync().call_record_attempt(store, project, remote, error))
    }

    pub fn last_sync_attempt(&mut self, project: &Project) -> Result<Option<sync::Attempt>> {
        self.try_call(|guest, store| guest.takeback_core_sync().call_last_attempt(store, project))
    }
}

/// The registry of rules and notes.
impl Instance {
    pub fn note(&mut self, project: &Project, note: &findings::Observation) -> Result<Noted> {
        self.try_call(|guest, store| guest.takeback_core_findings().call_note(store, project, note))
    }

    pub fn record_rule(&mut self, project: &Project, rule: &NewRule) -> Result<Noted> {
        self.try_call(|guest, store| guest.takeback_core_registry().call_record_rule(store, project, rule))
    }

    pub fn preview_rule(&mut self, rule: &NewRule) -> Result<RulePreview> {
        self.try_call(|guest, store| guest.takeback_core_registry().call_preview_rule(store, rule))
    }

    pub fn amend_rule(&mut self, project: &Project, id: &str, amendment: &RuleAmendment) -> Result<Noted> {
        self.try_call(|guest, store| guest.takeback_core_registry().call_amend_rule(store, project, id, amendment))
    }

    pub fn preview_amendment(&mut self, project: &Project, id: &str, amendment: &RuleAmendment) -> Result<RulePreview> {
        self.try_call(|guest, store| {
            guest.takeback_core_registry().call_preview_amended_rule(store, project, id, amendment)
        })
    }

    pub fn restore_registry(&mut self, project: &Project) -> Result<Vec<String>> {
        self.try_call(|guest, store| guest.takeback_core_findings().call_restore(store, project))
    }

    pub fn list_rules(&mut self, project: &Project) -> Result<RuleList> {
        self.call(|guest, store| guest.takeback_core_registry().call_list_rules(store, project))
    }

    /// The rules in the form that [`Self::conclude_retro`] takes.
    pub fn list_changes(&mut self, project: &Project) -> Result<findings::ChangeList> {
        self.call(|guest, store| guest.takeback_core_findings().call_changes(store, project))
    }

    pub fn find_rule(&mut self, project: &Project, id: &str) -> Result<Rule> {
        self.try_call(|guest, store| guest.takeback_core_registry().call_find_rule(store, project, id))
    }

    pub fn group_notes(&mut self, project: &Project, fields: &[String]) -> Result<findings::Grouping> {
        self.try_call(|guest, store| guest.takeback_core_findings().call_group(store, project, fields))
    }
}

/// Proposing rules, and examining their wording.
impl Instance {
    pub fn conclude_retro(
        &mut self,
        mistakes: &[String],
        circumstances: &retro::Circumstances,
    ) -> Result<Vec<retro::Finding>> {
        self.try_call(|guest, store| guest.takeback_core_retro().call_conclude(store, mistakes, circumstances))
    }

    pub fn later_prompts(&mut self, mistakes: &[String]) -> Result<Vec<retro::Prompt>> {
        self.try_call(|guest, store| guest.takeback_core_retro().call_prompts(store, mistakes))
    }

    pub fn vet(&mut self, text: &str, scope: vet::Scope) -> Result<Vec<Problem>> {
        self.call(|guest, store| guest.takeback_core_vet().call_vet(store, text, scope))
    }
}

/// Finding what runs a check, and whether the check can fail.
impl Instance {
    pub fn wanted_files(&mut self, repository: &checks::Repository, check: Option<&str>) -> Result<Vec<String>> {
        self.call(|guest, store| guest.takeback_core_checks().call_wanted(store, repository, check))
    }

    pub fn find_wiring(&mut self, repository: &checks::Repository, check: &str) -> Result<checks::Wiring> {
        self.call(|guest, store| guest.takeback_core_checks().call_find_wiring(store, repository, check))
    }

    pub fn assess_runs(&mut self, check: &str, runs: &[checks::Run]) -> Result<Option<Problem>> {
        self.call(|guest, store| guest.takeback_core_checks().call_assess(store, check, runs))
    }
}

/// Drafts of rules.
impl Instance {
    pub fn draft_rules(&mut self, project: &Project, files: &[SourceFile]) -> Result<Vec<FoundRule>> {
        self.call(|guest, store| guest.takeback_core_drafting().call_find_rules(store, project, files))
    }

    pub fn select_task_files(&mut self, paths: &[String]) -> Result<Vec<String>> {
        self.call(|guest, store| guest.takeback_core_drafting().call_task_files(store, paths))
    }

    pub fn write_brief(
        &mut self,
        project: &Project,
        files: &[SourceFile],
        task_files: &[SourceFile],
    ) -> Result<String> {
        self.call(|guest, store| guest.takeback_core_drafting().call_brief(store, project, files, task_files))
    }

    pub fn check_answers(
        &mut self,
        project: &Project,
        files: &[SourceFile],
        answers: &[String],
    ) -> Result<CheckedDrafts> {
        self.try_call(|guest, store| guest.takeback_core_drafting().call_check_answers(store, project, files, answers))
    }

    pub fn write_repair_brief(&mut self, brief: &str, answer: &str, problems: &[Problem]) -> Result<String> {
        self.call(|guest, store| guest.takeback_core_drafting().call_repair_brief(store, brief, answer, problems))
    }
}

/// The project's history.
impl Instance {
    pub fn task_file_globs(&mut self) -> Result<Vec<String>> {
        self.call(|guest, store| guest.takeback_core_history().call_task_file_globs(store))
    }

    pub fn first_appearances(
        &mut self,
        wordings: &[String],
        versions: &[FileVersion],
    ) -> Result<Vec<Option<Timestamp>>> {
        self.call(|guest, store| guest.takeback_core_history().call_first_appearances(store, wordings, versions))
    }
}
