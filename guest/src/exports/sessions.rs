use super::Component;
use crate::platform::Imported;
use crate::problem::Result;
use crate::project::Project;
use crate::sessions;
use crate::time::Timestamp;
use crate::wit::sessions::{
    Agent, Announcement, Arrears, Beginning, Caller, Guest, Presence, Recollection, Surroundings,
};

impl Guest for Component {
    fn recall(agent: Agent, parent: Option<String>) -> Result<Option<Recollection>> {
        sessions::recall(&Imported, &agent, parent.as_deref())
    }

    fn start(caller: Caller, beginning: Beginning) -> Result<Announcement> {
        sessions::start(&Imported, &caller, &beginning)
    }

    fn announce(caller: Caller) -> Result<Announcement> {
        sessions::announce(&Imported, &caller)
    }

    fn acknowledge(agent: Agent, ticket: String) -> Result<()> {
        sessions::acknowledge(&Imported, &agent, ticket)
    }

    fn acknowledge_until_resume(agent: Agent, ticket: String) -> Result<()> {
        sessions::acknowledge_until_resume(&Imported, &agent, ticket)
    }

    fn release(agent: Agent, ticket: String) -> Result<()> {
        sessions::release(&Imported, &agent, ticket)
    }

    fn roster(project: Project, since: Timestamp) -> Result<Vec<Presence>> {
        sessions::roster(&Imported, &project, since)
    }

    fn find_arrears(agent: Agent, now: Option<Surroundings>) -> Result<Option<Arrears>> {
        sessions::arrears(&Imported, &agent, now.as_ref())
    }
}
