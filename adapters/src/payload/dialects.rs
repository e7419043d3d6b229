//! What each client's events and ids mean. Every function returns none for a payload without a session.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::{Payload, given};
use crate::call::Channel;
use crate::{Call, Moment, Surface};

const IGNORED: (Moment, Channel) = (Moment::Other, Channel::Closed);

impl Payload {
    pub(super) fn claude_or_codex(&self, surface: Surface, event: Option<&str>) -> Option<Call> {
        let subagent = given(&self.agent_id);
        let meaning = match event.unwrap_or_default() {
            "SessionStart" => (self.beginning(), Channel::Nested("SessionStart")),
            "SubagentStart" => (Moment::Start, Channel::Nested("SubagentStart")),
            "UserPromptSubmit" => (Moment::Prompt, Channel::Nested("UserPromptSubmit")),
            "PostToolUse" => (Moment::ToolResult, Channel::Nested("PostToolUse")),
            "PostToolUseFailure" => (Moment::ToolResult, Channel::Nested("PostToolUseFailure")),
            "PostToolBatch" => (Moment::ToolResult, Channel::Nested("PostToolBatch")),
            // Every other compaction is followed by a start event, and must not count twice.
            "PostCompact" if surface == Surface::Codex && subagent.is_some() => (Moment::Compacted, Channel::Closed),
            _ => IGNORED,
        };
        Some(Call { subagent: subagent.map(str::to_owned), ..self.call(surface, given(&self.session_id)?, meaning) })
    }

    pub(super) fn cursor(&self, event: Option<&str>) -> Option<Call> {
        let mut session = given(&self.conversation_id).or(given(&self.session_id));
        let meaning = match event.unwrap_or_default() {
            "sessionStart" | "SessionStart" => (Moment::Start, Channel::Snake),
            "beforeSubmitPrompt" | "UserPromptSubmit" => (Moment::Prompt, Channel::Snake),
            "postToolUse" | "PostToolUse" | "postToolUseFailure" => (Moment::ToolResult, Channel::Snake),
            "preCompact" | "PreCompact" => (Moment::Compacted, Channel::Closed),
            "subagentStart" => {
                session = given(&self.subagent_id).or(session);
                (Moment::Start, Channel::Closed)
            }
            _ => IGNORED,
        };
        let session = session?;
        let parent = given(&self.parent_conversation_id).filter(|parent| *parent != session);
        Some(Call { parent: parent.map(str::to_owned), ..self.call(Surface::Cursor, session, meaning) })
    }

    pub(super) fn copilot(&self, event: Option<&str>) -> Option<Call> {
        // Only a payload in Claude's format can come from VS Code's Local harness, which reads the nested key.
        let channel = |event| if self.session_id.is_some() { Channel::FlatAndNested(event) } else { Channel::Flat };
        let event = event.unwrap_or_else(|| self.unnamed_copilot_event());
        let is_failure = matches!(event, "postToolUseFailure" | "PostToolUseFailure");
        let meaning = match event {
            "sessionStart" | "SessionStart" => (self.beginning(), channel("SessionStart")),
            "subagentStart" | "SubagentStart" => (Moment::Start, channel("SubagentStart")),
            "postToolUse" | "PostToolUse" => (Moment::ToolResult, channel("PostToolUse")),
            _ if is_failure => (Moment::ToolResult, channel("PostToolUseFailure")),
            // Any other hook's text would replace ours. The prompt also races the start event, so it stamps no mark.
            "userPromptSubmitted" | "UserPromptSubmit" => IGNORED,
            "preCompact" | "PreCompact" => (Moment::Compacted, Channel::Closed),
            _ => IGNORED,
        };
        let session = given(&self.session_id).or(given(&self.session_id_camel))?;
        let call = match (given(&self.agent_id), given(&self.parent_agent_id)) {
            // The session id is the parent's at a subagent's start, and the subagent's own from then on.
            (Some(agent), Some(parent)) => {
                Call { parent: Some(parent.to_owned()), ..self.call(Surface::Copilot, agent, meaning) }
            }
            (agent, _) => Call {
                subagent: agent.filter(|agent| *agent != session).map(str::to_owned),
                ..self.call(Surface::Copilot, session, meaning)
            },
        };
        Some(Call { is_lost_on_resume: is_failure, ..call })
    }

    /// Copilot's own format names no event, and a hook borrowed from Claude's file has no argument that does.
    fn unnamed_copilot_event(&self) -> &'static str {
        if self.tool_result.is_some() {
            "postToolUse"
        } else if self.source.is_some() {
            "sessionStart"
        } else if self.agent_name.is_some() && self.stop_reason.is_none() {
            "subagentStart"
        } else if self.error.is_some() && self.tool_name.is_some() {
            "postToolUseFailure"
        } else if self.trigger.is_some() {
            "preCompact"
        } else {
            ""
        }
    }

    pub(super) fn antigravity(&self, event: Option<&str>) -> Option<Call> {
        // Builds that name their event are the ones known to take a system step.
        let channel = if self.hook_event_name_camel.is_some() { Channel::SystemStep } else { Channel::UserStep };
        let meaning = match (event, self.invocation) {
            (Some("SessionStart"), _) => (Moment::Start, channel),
            (Some("PreInvocation") | None, Some(0)) => (Moment::Prompt, channel),
            (Some("PreInvocation"), _) | (None, Some(_)) => (Moment::ToolResult, channel),
            _ => IGNORED,
        };
        Some(self.call(Surface::Antigravity, given(&self.conversation_id_camel)?, meaning))
    }

    /// The payload comes from our own plugin, `adapters/opencode/takeback.js`.
    pub(super) fn opencode(&self, event: Option<&str>) -> Option<Call> {
        let meaning = match event.unwrap_or_default() {
            "session.created" => (self.beginning(), Channel::Flat),
            "chat.message" => (Moment::Prompt, Channel::Flat),
            "tool.execute.after" => (Moment::ToolResult, Channel::Flat),
            "session.compacted" => (Moment::Compacted, Channel::Closed),
            _ => IGNORED,
        };
        let parent = given(&self.parent_agent_id).map(str::to_owned);
        Some(Call { parent, ..self.call(Surface::OpenCode, given(&self.session_id_camel)?, meaning) })
    }

    fn beginning(&self) -> Moment {
        match given(&self.source) {
            Some("resume" | "fork") => Moment::Resume,
            Some("compact") => Moment::Compacted,
            _ => Moment::Start,
        }
    }

    fn call(&self, surface: Surface, session: &str, (moment, channel): (Moment, Channel)) -> Call {
        Call {
            surface,
            moment,
            session: session.to_owned(),
            subagent: None,
            parent: None,
            cwd: self.folder(),
            transcript: given(&self.transcript_path).map(PathBuf::from),
            history: given(&self.began).map(|began| json!({ "timestamp": began }).to_string()),
            is_lost_on_resume: false,
            channel,
        }
    }

    /// In an editor `cwd` belongs to one tool call, and only picks among the workspace's roots.
    fn folder(&self) -> Option<PathBuf> {
        let cwd = given(&self.cwd).map(Path::new);
        let mut roots = self.workspace_roots.iter().flatten().map(|root| Path::new(without_uri_slash(root)));
        let around_cwd = roots.clone().find(|root| cwd.is_some_and(|cwd| cwd.starts_with(root)));
        around_cwd.or_else(|| roots.next()).or(cwd).map(Path::to_owned)
    }
}

/// Editors spell a Windows folder as the path of its URI: `/c:/app`.
fn without_uri_slash(path: &str) -> &str {
    match path.as_bytes() {
        [b'/', drive, b':', ..] if drive.is_ascii_alphabetic() => &path[1..],
        _ => path,
    }
}
