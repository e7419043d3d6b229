//! After an edit of an instruction or memory file, queues a question about the statements that it dropped.
//!
//! [`deliver`](super::deliver) then sends the question with whatever else the agent is owed. The work has a thread and
//! instances of its own, so that neither a crash nor a hang in it can hold back the notice of a withdrawal.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use takeback_adapters::{Call, InstructionEdit};

use super::checkouts::agent_of;
use super::idle::IdleCache;
use crate::failure::{Problem, Result};
use crate::ops::{hook_trace, suggest};
use crate::runtime::wit::sessions::Caller;
use crate::runtime::workspace::Workspace;
use crate::sys::environment::{self, Environment};

/// How long files are searched for copies.
const SEARCH_LIMIT: Duration = Duration::from_millis(1500);
/// How long the hook waits for the whole of the work.
const TIME_LIMIT: Duration = Duration::from_secs(3);

pub fn run(environment: &Environment, call: &Call, edit: InstructionEdit) {
    let (sender, receiver) = mpsc::channel();
    let (own_environment, own_call) = (environment.clone(), call.clone());
    // If the thread cannot start, it drops the sender, as it does when it panics.
    let _ = thread::Builder::new().spawn(move || sender.send(queue(&own_environment, &own_call, edit)));
    let problem = match receiver.recv_timeout(TIME_LIMIT) {
        Ok(Ok(())) => return,
        Ok(Err(failure)) => *failure.problem,
        Err(RecvTimeoutError::Timeout) => Problem::new("time-limit", "the hook gave up asking about an edit"),
        Err(RecvTimeoutError::Disconnected) => Problem::new("panic", "asking about an edit crashed"),
    };
    hook_trace::failed(environment, Some(call.surface), &problem);
}

fn queue(environment: &Environment, call: &Call, edit: InstructionEdit) -> Result<()> {
    let deadline = Instant::now() + SEARCH_LIMIT;
    let folder = call.cwd.clone().map_or_else(environment::current_folder, Ok)?;
    let workspace = Workspace::open(environment, &folder)?;
    let caller = Caller {
        agent: agent_of(call),
        surface: call.surface.name().to_owned(),
        parent: call.parent.clone(),
        project: workspace.project.clone(),
        surroundings: None,
    };
    if suggest::edit::ask(&workspace, &caller, &folder, edit, deadline)? {
        IdleCache::of(environment, call).forget();
    }
    Ok(())
}
