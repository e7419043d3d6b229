//! Our entries in a client's JSON hook file, added and removed without disturbing the rest of it.
//!
//! An entry that is already there is never rewritten, and new ones go last: Codex trusts a hook by its text and its
//! position, and a user may have given the program a full path.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::{Value, json};

use super::EditError;
use super::handler::{POWERSHELL_GUARD, calls_hook, is_hook_alone};
use super::table::Dialect;
use crate::Surface;

const TIMEOUT_SECONDS: u32 = 30;

/// JSON with comments and trailing commas. Anything looser is a mistake that no client would load.
const SYNTAX: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

#[derive(Clone, Debug)]
pub(super) struct HookFile {
    pub surface: Surface,
    pub dialect: Dialect,
    pub events: Vec<&'static str>,
}

impl HookFile {
    pub(super) fn new(surface: Surface, dialect: Dialect) -> Self {
        Self { surface, dialect, events: surface.profile().distinct_events() }
    }

    pub(super) fn add_to(&self, text: &str) -> Result<String, EditError> {
        let file = parse(text)?;
        let top = file.object_value_or_create().ok_or_else(|| EditError::Shape("its content".into(), "an object"))?;
        if self.is_versioned() && top.get("version").is_none() {
            top.insert(0, "version", 1_u32.into());
        }
        let events = member(&top, self.key(), "an object", CstObject::object_value_or_create)?;
        for event in &self.events {
            let entries = member(&events, event, "a list", CstObject::array_value_or_create)?;
            if !entries.elements().iter().flat_map(handlers).any(|handler| self.is_called_by(&handler)) {
                entries.append(input(self.entry(event)));
            }
        }
        Ok(file.to_string())
    }

    /// None when nothing else is left.
    pub(super) fn remove_from(&self, text: &str) -> Result<Option<String>, EditError> {
        let file = parse(text)?;
        let Some((top, events)) =
            file.object_value().and_then(|top| Some((top.clone(), top.object_value(self.key())?)))
        else {
            return Ok(Some(text.to_owned()));
        };
        let mut removed = false;
        for event in events.properties() {
            let Some(entries) = event.array_value().filter(|entries| self.remove_entries(entries)) else { continue };
            removed = true;
            if is_hollow(&entries.children()) {
                event.remove();
            }
        }
        if removed && let Some(hollow) = top.get(self.key()).filter(|_| is_hollow(&events.children())) {
            hollow.remove();
            let rest: String = file.to_string().split_whitespace().collect();
            if rest == "{}" || self.is_versioned() && rest == r#"{"version":1}"# {
                return Ok(None);
            }
        }
        Ok(Some(file.to_string()))
    }

    /// Returns whether there were any.
    fn remove_entries(&self, entries: &CstArray) -> bool {
        let mut removed = false;
        for entry in entries.elements() {
            let (ours, theirs): (Vec<_>, Vec<_>) = handlers(&entry).into_iter().partition(|node| self.wrote(node));
            removed |= !ours.is_empty();
            if !ours.is_empty() && theirs.is_empty() {
                entry.remove();
            } else {
                ours.into_iter().for_each(CstNode::remove);
            }
        }
        removed
    }

    /// Whether a handler runs the hook among commands of the user's.
    pub(super) fn is_edited_in(&self, text: &str) -> bool {
        let Ok(file) = parse(text) else { return false };
        let events = file.object_value().and_then(|top| top.object_value(self.key()));
        let lists = events.iter().flat_map(CstObject::properties).filter_map(|event| event.array_value());
        let mut all = lists.flat_map(|entries| entries.elements()).flat_map(|entry| handlers(&entry));
        all.any(|handler| self.is_called_by(&handler) && !self.wrote(&handler))
    }

    fn is_called_by(&self, handler: &CstNode) -> bool {
        handler.to_serde_value().is_some_and(|handler| calls_hook(&handler, self.surface))
    }

    fn wrote(&self, handler: &CstNode) -> bool {
        handler.to_serde_value().is_some_and(|handler| is_hook_alone(&handler, self.surface))
    }

    /// The key that holds the events. Antigravity's file has one for each named hook.
    fn key(&self) -> &'static str {
        if self.dialect == Dialect::Antigravity { "takeback" } else { "hooks" }
    }

    fn is_versioned(&self) -> bool {
        matches!(self.dialect, Dialect::Cursor | Dialect::Copilot)
    }

    /// Every command does nothing where the program is missing, so that the file can be committed.
    fn entry(&self, event: &str) -> Value {
        const FOUND: &str = "command -v takeback >/dev/null 2>&1";
        let hook = format!("takeback hook {}", self.surface);
        let guarded = format!("{FOUND} || exit 0; exec {hook}");
        // On Windows, Claude Code has Git Bash, and the others that take a single command do not.
        let native = if cfg!(windows) && self.surface != Surface::ClaudeCode { &hook } else { &guarded };
        match self.dialect {
            Dialect::Claude => {
                json!({ "hooks": [{ "type": "command", "command": native, "timeout": TIMEOUT_SECONDS }] })
            }
            Dialect::Cursor => json!({ "command": native, "timeout": TIMEOUT_SECONDS }),
            Dialect::Copilot => json!({
                "type": "command",
                "bash": format!("{guarded} {event}"),
                "powershell": format!("{POWERSHELL_GUARD} {{ {hook} {event} }}"),
                "timeoutSec": TIMEOUT_SECONDS,
            }),
            Dialect::Antigravity => {
                // Any failure here ends the agent's run.
                let guard = if cfg!(windows) { String::new() } else { format!("{FOUND} && ") };
                let command = format!("{guard}{hook} {event} || echo {{}}");
                json!({ "type": "command", "command": command, "timeout": TIMEOUT_SECONDS })
            }
        }
    }
}

pub(super) fn parse(text: &str) -> Result<CstRootNode, EditError> {
    Ok(CstRootNode::parse(text, &SYNTAX)?)
}

/// The value of `key`, made by `get_or_create` if it is missing.
fn member<T>(
    object: &CstObject,
    key: &str,
    expected: &'static str,
    get_or_create: fn(&CstObject, &str) -> Option<T>,
) -> Result<T, EditError> {
    // A client would read the last of them, and never see what was added to the first.
    if object.properties().iter().filter(|property| property.decoded_name().as_deref() == Some(key)).count() > 1 {
        return Err(EditError::DuplicateKey(key.to_owned()));
    }
    get_or_create(object, key).ok_or_else(|| EditError::Shape(format!("`{key}`"), expected))
}

/// An entry is a group of handlers in Claude's dialect, and a single handler in the others.
fn handlers(entry: &CstNode) -> Vec<CstNode> {
    let group = entry.as_object().and_then(|entry| entry.array_value("hooks"));
    group.map_or_else(|| vec![entry.clone()], |group| group.elements())
}

/// Whether these children of a list or an object include neither a value nor a comment.
fn is_hollow(children: &[CstNode]) -> bool {
    children.iter().all(|node| node.is_token() || node.is_whitespace() || node.is_newline())
}

fn input(value: Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => CstInputValue::Bool(value),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text),
        Value::Array(items) => CstInputValue::Array(items.into_iter().map(input).collect()),
        Value::Object(members) => CstInputValue::Object(members.into_iter().map(|(k, v)| (k, input(v))).collect()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn claude() -> HookFile {
        HookFile::new(Surface::ClaudeCode, Dialect::Claude)
    }

    #[test]
    fn removing_undoes_adding() {
        let texts = [
            "{\n  \"model\": \"opus\"\n}\n",
            "{\r\n\t\"model\": \"opus\" // mine\r\n}",
            "// Mine.\n{\n    \"model\": \"opus\",\n}\n",
            "{\n  \"hooks\": {\n    \"PostToolUse\": [\n      { \"hooks\": [{ \"command\": \"lint\" }] }\n    ]\n  }\n}\n",
            "{\n  \"hooks\": {\n    \"Stop\": [],\n    \"PostToolUse\": [\n      { \"hooks\": [] }\n    ]\n  }\n}\n",
        ];
        for text in texts {
            let added = claude().add_to(text).unwrap();
            assert_eq!(added.matches("takeback hook claude-code").count(), 6, "{added}");
            assert_eq!(claude().add_to(&added).unwrap(), added);
            assert_eq!(claude().remove_from(&added).unwrap().as_deref(), Some(text));
        }
    }

    #[test]
    fn a_hook_that_the_user_moved_or_edited_is_recognised() {
        let text = r#"{"hooks":{"PostToolUse":[{"hooks":[{"command":"lint"},{"command":"\"/opt/takeback\" hook claude-code"}]}]}}"#;
        assert_eq!(claude().add_to(text).unwrap().matches("hook claude-code").count(), 6);
        let rest = claude().remove_from(text).unwrap().unwrap();
        assert_eq!(rest, r#"{"hooks":{"PostToolUse":[{"hooks":[{"command":"lint"}]}]}}"#);
    }

    #[test]
    fn a_look_alike_is_not_ours() {
        let text = r#"{"hooks":{"Stop":[{"hooks":[{"command":"takeback check"},{"command":"my-takeback hook claude-code"}]}]}}"#;
        assert_eq!(claude().remove_from(text).unwrap().as_deref(), Some(text));
    }

    #[test]
    fn what_no_client_would_load_is_refused() {
        let cases = [
            ("{\"a\": 1", "not valid JSON"),
            ("{\"a\": 1 \"b\": 2}", "not valid JSON"),
            ("{a: 1}", "not valid JSON"),
            ("[]", "its content is not an object"),
            (r#"{"hooks": []}"#, "`hooks` is not an object"),
            (r#"{"hooks": {"PostToolUse": {}}}"#, "`PostToolUse` is not a list"),
            (r#"{"hooks": {}, "hooks": {}}"#, "`hooks` occurs twice"),
        ];
        for (text, expected) in cases {
            let error = claude().add_to(text).unwrap_err().to_string();
            assert!(error.contains(expected), "{text}: {error}");
        }
    }
}
