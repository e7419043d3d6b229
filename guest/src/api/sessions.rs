//! Implements `wit/sessions.wit` by calling [`crate::withdrawals::delivery`].

use super::Component;
use super::imported::Imported;
use crate::base::problem::Result;
use crate::base::time::Timestamp;
use crate::base::wit::sessions::{
    Agent, Announcement, Arrears, Beginning, BranchChange, Caller, Guest, Notice, Presence, Recollection, Surroundings,
};
use crate::store::project::Project;
use crate::withdrawals::delivery;

impl Guest for Component {
    fn recall(agent: Agent, parent: Option<String>) -> Result<Option<Recollection>> {
        delivery::recall(&Imported, &agent, parent.as_deref())
    }

    fn start(caller: Caller, beginning: Beginning) -> Result<Announcement> {
        delivery::start(&Imported, &caller, &beginning)
    }

    fn announce(caller: Caller) -> Result<Announcement> {
        delivery::announce(&Imported, &caller)
    }

    fn report_branch_changes(caller: Caller, branch: String, changes: Vec<BranchChange>) -> Result<()> {
        delivery::report_branch_changes(&Imported, &caller, &branch, &changes)
    }

    fn headline(notice: Notice) -> String {
        delivery::headline(&notice)
    }

    fn acknowledge(agent: Agent, ticket: String) -> Result<()> {
        delivery::acknowledge(&Imported, &agent, ticket)
    }

    fn acknowledge_until_resume(agent: Agent, ticket: String) -> Result<()> {
        delivery::acknowledge_until_resume(&Imported, &agent, ticket)
    }

    fn release(agent: Agent, ticket: String) -> Result<()> {
        delivery::release(&Imported, &agent, ticket)
    }

    fn roster(project: Project, since: Timestamp) -> Result<Vec<Presence>> {
        delivery::list_agents(&Imported, &project, since)
    }

    fn find_arrears(agent: Agent, now: Option<Surroundings>) -> Result<Option<Arrears>> {
        delivery::undelivered(&Imported, &agent, now.as_ref())
    }
}
