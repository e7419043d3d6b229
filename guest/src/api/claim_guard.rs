//! Implements `wit/claim-guard.wit` by calling [`crate::withdrawals::guard`].

use super::Component;
use super::imported::Imported;
use crate::base::problem::Result;
use crate::base::wit::claim_guard::{ClaimGuardState, Guest, SwitchReceipt};
use crate::base::wit::guards::{Cue, Decision, ToolCall};
use crate::base::wit::history::FileVersion;
use crate::base::wit::registry::GuardMode;
use crate::base::wit::sessions::Agent;
use crate::store::project::Project;
use crate::withdrawals::guard;

impl Guest for Component {
    fn find_state(project: Project) -> ClaimGuardState {
        guard::state(&Imported, &project)
    }

    fn switch(project: Project, mode: GuardMode) -> Result<SwitchReceipt> {
        guard::switch(&Imported, &project, mode)
    }

    fn list_cues(project: Project) -> Vec<Cue> {
        guard::cues(&Imported, &project)
    }

    fn files_to_check(call: ToolCall) -> Vec<String> {
        guard::files_to_check(&call)
    }

    fn check_call(project: Project, agent: Agent, call: ToolCall, files: Vec<FileVersion>) -> Decision {
        guard::check_call(&Imported, &project, &agent, &call, &files)
    }
}
