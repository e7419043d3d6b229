//! The functions of `wit/claim-guard.wit`, as methods of [`Instance`].

use super::instance::Instance;
use super::wit::claim_guard::{ClaimGuardState, SwitchReceipt};
use super::wit::guards::{Cue, Decision, ToolCall};
use super::wit::history::FileVersion;
use super::wit::registry::GuardMode;
use super::wit::sessions::Agent;
use super::wit::types::Project;
use crate::failure::Result;

impl Instance {
    pub fn claim_guard_state(&mut self, project: &Project) -> Result<ClaimGuardState> {
        self.call(|guest, store| guest.takeback_core_claim_guard().call_find_state(store, project))
    }

    pub fn switch_claim_guard(&mut self, project: &Project, mode: GuardMode) -> Result<SwitchReceipt> {
        self.try_call(|guest, store| guest.takeback_core_claim_guard().call_switch(store, project, mode))
    }

    pub fn claim_guard_cues(&mut self, project: &Project) -> Result<Vec<Cue>> {
        self.call(|guest, store| guest.takeback_core_claim_guard().call_list_cues(store, project))
    }

    pub fn files_to_check_for_claims(&mut self, call: &ToolCall) -> Result<Vec<String>> {
        self.call(|guest, store| guest.takeback_core_claim_guard().call_files_to_check(store, call))
    }

    pub fn check_call_for_claims(
        &mut self,
        project: &Project,
        agent: &Agent,
        call: &ToolCall,
        files: &[FileVersion],
    ) -> Result<Decision> {
        self.call(|guest, store| guest.takeback_core_claim_guard().call_check_call(store, project, agent, call, files))
    }
}
