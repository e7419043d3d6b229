//! Reads what a client writes to a hook, and recognises which client that is.
//!
//! This runs after every tool call, so it makes one pass and keeps a few short fields. The rest, such as a tool's
//! output, is skipped without being decoded, and may hold lone surrogates or bytes that are not UTF-8.

mod dialects;
#[cfg(test)]
mod tests;

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::{Call, Surface};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Why a payload is of no use.
#[derive(Debug, thiserror::Error)]
pub enum PayloadError {
    #[error("the hook got no payload on standard input")]
    Empty,
    #[error("the hook's payload is not the JSON object that a client sends: {0}")]
    Malformed(#[from] serde_json::Error),
    #[error("the hook's payload names no {0} session")]
    NoSession(Surface),
}

/// A field that matters only by being there.
type Present = Option<IgnoredAny>;

/// The fields that are needed from any client. Two spellings are aliases unless the spelling tells clients apart.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Payload {
    hook_event_name: Option<String>,
    #[serde(rename = "hookEventName")]
    hook_event_name_camel: Option<String>,
    source: Option<String>,

    session_id: Option<String>,
    #[serde(rename = "sessionId", alias = "sessionID")]
    session_id_camel: Option<String>,
    conversation_id: Option<String>,
    #[serde(rename = "conversationId")]
    conversation_id_camel: Option<String>,
    #[serde(alias = "agentId")]
    agent_id: Option<String>,
    subagent_id: Option<String>,
    #[serde(alias = "parentAgentId", alias = "parentID")]
    parent_agent_id: Option<String>,
    parent_conversation_id: Option<String>,

    cwd: Option<String>,
    #[serde(alias = "workspacePaths")]
    workspace_roots: Option<Vec<String>>,
    #[serde(alias = "transcriptPath")]
    transcript_path: Option<String>,
    began: Option<String>,

    #[serde(rename = "invocationNum")]
    invocation: Option<u64>,
    cursor_version: Present,
    turn_id: Present,
    timestamp: Present,
    permission_mode: Present,
    #[serde(rename = "toolResult")]
    tool_result: Present,
    #[serde(rename = "agentName")]
    agent_name: Present,
    #[serde(rename = "stopReason")]
    stop_reason: Present,
    #[serde(rename = "toolName")]
    tool_name: Present,
    error: Present,
    trigger: Present,
}

impl Payload {
    pub(crate) fn read(mut bytes: &[u8]) -> Result<Self, PayloadError> {
        // PowerShell adds a mark at each pipe that the payload passes through.
        while let Some(rest) = bytes.trim_ascii_start().strip_prefix(BYTE_ORDER_MARK) {
            bytes = rest;
        }
        if bytes.trim_ascii_start().is_empty() {
            return Err(PayloadError::Empty);
        }
        Ok(serde_json::from_slice(bytes)?)
    }

    pub(crate) fn into_call(self, installed_for: Surface, event: Option<&str>) -> Result<Call, PayloadError> {
        let surface = self.caller().unwrap_or(installed_for);
        let event = given(&self.hook_event_name).or(given(&self.hook_event_name_camel)).or(event);
        let call = match surface {
            Surface::ClaudeCode | Surface::Codex => self.claude_or_codex(surface, event),
            Surface::Cursor => self.cursor(event),
            Surface::Copilot => self.copilot(event),
            Surface::Antigravity => self.antigravity(event),
            Surface::OpenCode => self.opencode(event),
        };
        call.ok_or(PayloadError::NoSession(surface))
    }

    /// The client that this payload gives away. Clients run each other's hook files and set each other's variables.
    fn caller(&self) -> Option<Surface> {
        // Codex's start event has no turn, but it names a transcript.
        let file_name = given(&self.transcript_path).and_then(|path| path.rsplit(['/', '\\']).next());
        if self.cursor_version.is_some() || self.conversation_id.is_some() {
            Some(Surface::Cursor)
        } else if self.conversation_id_camel.is_some() {
            Some(Surface::Antigravity)
        } else if self.turn_id.is_some() || file_name.is_some_and(|name| name.starts_with("rollout-")) {
            Some(Surface::Codex)
        } else if self.timestamp.is_some() && self.permission_mode.is_none() {
            Some(Surface::Copilot)
        } else {
            None
        }
    }
}

/// Clients send an empty string for a value that they lack.
fn given(field: &Option<String>) -> Option<&str> {
    field.as_deref().filter(|text| !text.is_empty())
}
