//! Recognises a tool's edit of an instruction or memory file, from the hook's payload alone.
//!
//! The hook asks this after every tool call, so it touches no file. It goes by names, and so misses a file that is
//! loaded only because another one imports it.

use serde_json::Value;

use crate::clients::Surface;
use crate::step::{Fields, Step, Tool};

/// The name of every tool that changes a file's text holds one of these.
const EDIT_WORDS: [&str; 4] = ["edit", "write", "patch", "replace"];
/// The arguments that name a file.
const PATH_KEYS: [&str; 4] = ["file_path", "filePath", "path", "TargetFile"];
/// What comes before the name of each file in a patch.
const PATCH_HEADINGS: [&str; 4] = ["*** Update File: ", "*** Add File: ", "+++ b/", "+++ "];

/// The endings of instruction and memory files that are in no client's `file_names`.
const ENDINGS: [&str; 5] =
    ["/copilot-instructions.md", ".instructions.md", "/.cursorrules", "/MEMORY.md", "/memories/memory_summary.md"];
/// The folders of rules and memories that are in no client's `rule_folders`.
const FOLDERS: [&str; 3] = ["/.agents/rules/", "/.agent/rules/", "/.claude/agent-memory"];

/// A finished call that changed files which may hold instructions or memories.
#[derive(Debug)]
pub struct InstructionEdit {
    pub tool: Tool,
    /// Those files, as the call spells them.
    pub paths: Vec<String>,
    /// The whole text of the file before the call, if the client reports it.
    pub original: Option<String>,
}

impl InstructionEdit {
    /// A quick test that rules out most payloads before they are parsed a second time.
    pub(crate) fn may_be_in(payload: &[u8]) -> bool {
        [".md", ".cursorrules"].iter().any(|ending| memchr::memmem::find(payload, ending.as_bytes()).is_some())
    }

    /// `step` was read from `fields`.
    pub(crate) fn of(step: Step, fields: &Fields<'_>) -> Option<Self> {
        let Step::ToolResult(tool, result) = step else { return None };
        let name = tool.name.to_ascii_lowercase();
        if result.succeeded == Some(false) || !EDIT_WORDS.iter().any(|word| name.contains(word)) {
            return None;
        }
        let mut input: Value = serde_json::from_str(&tool.input).ok()?;
        if let Some(decoded) = input.as_str().and_then(|text| serde_json::from_str(text).ok()) {
            input = decoded;
        }
        if input["command"] == "view" {
            return None;
        }
        let mut paths = if name.contains("patch") { patched_paths(&input) } else { named_paths(&input) };
        paths.retain(|path| may_hold_instructions(path));
        paths.sort_unstable();
        paths.dedup();
        if paths.is_empty() {
            return None;
        }
        let original = fields.object("tool_response").and_then(|response| response.get("originalFile"));
        Some(Self { paths: paths.into_iter().map(str::to_owned).collect(), tool, original })
    }
}

/// The file that the arguments name, or those that their list of replacements names.
fn named_paths(input: &Value) -> Vec<&str> {
    let edits = input["replacements"].as_array().into_iter().flatten().chain([input]);
    edits.filter_map(|edit| PATH_KEYS.iter().find_map(|key| edit[key].as_str())).collect()
}

/// The files in a patch, which is the whole input or one of its arguments.
fn patched_paths(input: &Value) -> Vec<&str> {
    let texts = input.as_object().into_iter().flat_map(|arguments| arguments.values()).chain([input]);
    let lines = texts.filter_map(Value::as_str).flat_map(str::lines);
    let headings = lines.filter_map(|line| PATCH_HEADINGS.iter().find_map(|heading| line.strip_prefix(heading)));
    headings.filter_map(|rest| rest.split('\t').next()).map(str::trim).collect()
}

fn may_hold_instructions(path: &str) -> bool {
    let path = format!("/{}", path.replace('\\', "/"));
    let (folder, name) = path.rsplit_once('/').unwrap_or_default();
    let is_known_to = |surface: Surface| {
        let known = surface.instructions();
        known.file_names.contains(&name)
            || known.rule_folders.iter().any(|(folder, ending)| path.contains(folder) && path.ends_with(ending))
    };
    // Claude Code keeps its memories in `projects/PROJECT/memory`.
    let is_memory = matches!(folder.rsplit('/').collect::<Vec<_>>()[..], ["memory", _, "projects", ..]);
    Surface::ALL.into_iter().any(is_known_to)
        || ENDINGS.iter().any(|ending| path.ends_with(ending))
        || name.ends_with(".md") && (is_memory || FOLDERS.iter().any(|folder| path.contains(folder)))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::{Call, Surface};

    fn paths(surface: Surface, event: &str, payload: &serde_json::Value) -> String {
        let payload = payload.to_string().into_bytes();
        let edit = Call::parse(surface, Some(event), &payload).unwrap().instruction_edit(&payload);
        edit.map(|edit| edit.paths.join(" ")).unwrap_or_default()
    }

    #[test]
    fn only_an_edit_of_an_instruction_or_memory_file_counts() {
        let patch = "*** Update File: a.md\n+See CLAUDE.md\n*** Update File: web/AGENTS.md\n-x\n";
        let memory = r"C:\me\.claude\projects\app\memory\ports.md";
        for (tool, input, expected) in [
            ("Edit", json!({ "file_path": "/app/CLAUDE.md" }), "/app/CLAUDE.md"),
            ("Write", json!({ "file_path": memory }), memory),
            ("apply_patch", json!({ "command": patch }), "web/AGENTS.md"),
            ("multi_replace_string_in_file", json!({ "replacements": [{ "filePath": "GEMINI.md" }] }), "GEMINI.md"),
            ("Edit", json!({ "file_path": "README.md", "new_string": "CLAUDE.md" }), ""),
            ("Edit", json!({ "file_path": "src/memory/notes.md" }), ""),
            ("Read", json!({ "file_path": "CLAUDE.md" }), ""),
            ("str_replace_editor", json!({ "command": "view", "path": "CLAUDE.md" }), ""),
        ] {
            let payload = json!({ "session_id": "s", "tool_name": tool, "tool_input": input });
            assert_eq!(paths(Surface::ClaudeCode, "PostToolUse", &payload), expected, "{payload}");
            assert_eq!(paths(Surface::ClaudeCode, "PreToolUse", &payload), "");
        }
    }

    #[test]
    fn each_client_reports_its_edits() {
        let (file, input) = ("AGENTS.md", json!({ "path": "AGENTS.md" }));
        let call = json!({ "name": "replace_file_content", "args": { "TargetFile": file } });
        for (surface, event, payload) in [
            (
                Surface::Cursor,
                "postToolUse",
                json!({ "conversation_id": "s", "tool_name": "Write", "tool_input": input }),
            ),
            (
                Surface::Copilot,
                "postToolUse",
                json!({ "sessionId": "s", "toolName": "edit", "toolArgs": input.to_string() }),
            ),
            (Surface::OpenCode, "tool.execute.after", json!({ "sessionID": "s", "tool": "edit", "args": input })),
            (Surface::Antigravity, "PostToolUse", json!({ "conversationId": "s", "toolCall": call })),
        ] {
            assert_eq!(paths(surface, event, &payload), file, "{surface}");
        }
    }
}
