//! Tells a session's guards what the agent did, and asks them before a tool runs and at a stop.
//!
//! Each session that has guards has a [`SessionFile`]. It holds the component's saved state, and the cues by which most
//! calls are passed without loading the component. Every failure ends in silence, which lets the call run.

mod claims;
mod facts;
mod session_file;

use std::time::Duration;

use facts::ProjectFacts;
use session_file::{Header, Objection, SessionFile};
use takeback_adapters::{Call, Moment, Step, Tool};

use super::{reply, watchdog};
use crate::failure::{Failure, Result};
use crate::runtime::store::Store;
use crate::runtime::wit::guards::{Decision, ToolCall, ToolResult};
use crate::runtime::{Limits, Runtime, SessionGuard};
use crate::sys::environment::Environment;

/// The agent waits for a decision, so a guard gives up sooner than the rest of the hook.
const TIME_LIMIT: Duration = Duration::from_secs(3);

/// `payload` is the one that `call` was parsed from.
pub fn run(environment: &Environment, call: &Call, payload: &[u8]) -> Result<()> {
    let is_start = matches!(call.moment, Moment::Start | Moment::Resume) && is_main_agent(call);
    let may_create = is_start || matches!(call.moment, Moment::BeforeTool | Moment::Stop);
    if matches!(call.moment, Moment::Other | Moment::Compacted) {
        return Ok(());
    }
    let Some(mut file) = SessionFile::open(environment, call, may_create)? else { return Ok(()) };
    let step = call.step(payload).filter(|step| is_main_agent(call) || is_tool_step(step));
    let header = file.header().filter(|header| header.facts.are_current(environment));
    if header.as_ref().is_some_and(|header| !header.wants(step.as_ref())) {
        return Ok(());
    }
    let request_key = match &step {
        Some(Step::ToolRequest(tool)) => tool.request_key(payload),
        _ => None,
    };
    if let Some(objection) = header.as_ref().and_then(|header| header.last_objection.as_ref())
        && Some(objection.request_key) == request_key
    {
        return send(call, objection.denial.clone().map_or(Decision::Pass, Decision::Refuse));
    }

    watchdog::start(environment, call.surface);
    let was_new = file.is_new();
    file.invalidate()?;
    let (header, state, decision) = consult(environment, call, &file, header, step, request_key)?;
    if is_start && was_new {
        session_file::delete_unused(environment);
        if !header.facts.has_guards {
            // Without a file, the hooks after each tool stay on their shortest path.
            return file.remove();
        }
    }
    // The state is saved first. If a refusal at a stop were not counted, it could repeat forever.
    file.save(&header, &state)?;
    drop(file);
    send(call, decision)
}

/// Gives the component the step. Returns what to save, and the decision.
///
/// `header` is `None` if the project's guards or tasks may have changed since the state was saved.
fn consult(
    environment: &Environment,
    call: &Call,
    file: &SessionFile,
    header: Option<Header>,
    step: Option<Step>,
    request_key: Option<u64>,
) -> Result<(Header, Vec<u8>, Decision)> {
    let mut instance = Runtime::load(Limits::with_time(TIME_LIMIT))?.instantiate(Store::new(&environment.state))?;
    let restored = instance.restore_guard(file.state())?;
    // A prompt is a good moment to look for new worktrees and task files, because the person is not waiting on a tool.
    let (mut guard, mut header) = match (restored, header) {
        (Some(handle), Some(header)) if call.moment != Moment::Prompt => (SessionGuard::new(instance, handle), header),
        _ => {
            let is_beginning = file.is_new() && call.moment == Moment::Start && is_main_agent(call);
            let (guard, facts) = ProjectFacts::load(environment, call, instance, restored, is_beginning)?;
            (guard, Header::new(facts))
        }
    };
    header.facts.tell(&mut guard, call)?;
    let of_claims = claims::check(guard.instance(), &header.facts, call, step.as_ref())?;
    let of_rules = match step {
        Some(step) if !matches!(of_claims, Decision::Refuse(_)) => take_step(&mut guard, call, step)?,
        _ => Decision::Pass,
    };
    // The guard against claims objects only once, so its answer need not be remembered.
    header.last_objection = request_key.and_then(|request_key| match &of_rules {
        Decision::Pass => None,
        Decision::Warn(_) => Some(Objection { request_key, denial: None }),
        Decision::Refuse(reason) => Some(Objection { request_key, denial: Some(reason.clone()) }),
    });
    let decision = match (of_rules, of_claims) {
        (Decision::Pass, decision) => decision,
        (Decision::Warn(one), Decision::Warn(other)) => Decision::Warn(format!("{one}\n{other}")),
        (decision, _) => decision,
    };
    if let Some(cues) = guard.changed_cues()? {
        (header.request_cues, header.result_cues) = (cues.requests, cues.results);
    }
    Ok((header, guard.save()?, decision))
}

fn take_step(guard: &mut SessionGuard, call: &Call, step: Step) -> Result<Decision> {
    let folder = call.cwd.as_ref().map(|cwd| cwd.display().to_string());
    let tool_call = |Tool { id, name, input }| ToolCall { id, name, input, folder };
    match step {
        Step::Prompt(text) => guard.report_prompt(&text).map(|()| Decision::Pass),
        Step::ToolRequest(tool) => {
            let tool_call = tool_call(tool);
            let files: Vec<_> = guard.files_to_check(&tool_call)?.into_iter().filter_map(facts::look_at).collect();
            guard.check_call(&tool_call, &files)
        }
        Step::ToolResult(tool, result) => {
            let result = ToolResult { succeeded: result.succeeded, output: result.output };
            guard.report_result(&tool_call(tool), &result).map(|()| Decision::Pass)
        }
        Step::Stop { .. } if call.refusal("").is_none() => Ok(Decision::Pass),
        Step::Stop { last_message } => guard.check_stop(last_message.as_deref()),
    }
}

fn send(call: &Call, decision: Decision) -> Result<()> {
    let text = match decision {
        Decision::Pass => None,
        Decision::Warn(text) => Some(call.reply(&text)),
        Decision::Refuse(reason) => call.refusal(&reason),
    };
    match text {
        Some(text) => reply::send(&text).map_err(Failure::io("write to", "standard output".as_ref())),
        None => Ok(()),
    }
}

fn is_main_agent(call: &Call) -> bool {
    call.subagent.is_none() && call.parent.is_none()
}

/// Only these steps of a subagent count. Its prompt is not the person's, and its stop does not end the session's turn.
fn is_tool_step(step: &Step) -> bool {
    matches!(step, Step::ToolRequest(_) | Step::ToolResult(..))
}
