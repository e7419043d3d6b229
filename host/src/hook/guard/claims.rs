//! Asks the guard against withdrawn claims about a call.

use takeback_adapters::{Call, Step};

use super::facts::{self, ProjectFacts};
use super::session_file::has_cue;
use crate::failure::Result;
use crate::hook::checkouts::agent_of;
use crate::runtime::Instance;
use crate::runtime::wit::guards::{Decision, ToolCall};

pub fn check(instance: &mut Instance, facts: &ProjectFacts, call: &Call, step: Option<&Step>) -> Result<Decision> {
    let tool = match step {
        Some(Step::ToolRequest(tool)) if has_cue(tool, &facts.claim_cues) => tool.clone(),
        _ => return Ok(Decision::Pass),
    };
    let project = facts::open_project(instance, call)?;
    let folder = call.cwd.as_ref().map_or_else(|| project.root.clone(), |cwd| cwd.display().to_string());
    let tool_call = ToolCall { id: tool.id, name: tool.name, input: tool.input, folder: Some(folder) };
    let files: Vec<_> =
        instance.files_to_check_for_claims(&tool_call)?.into_iter().filter_map(facts::look_at).collect();
    instance.check_call_for_claims(&project, &agent_of(call), &tool_call, &files)
}
