//! Takes out what clients and hooks add to prompts and to tool results.

use std::borrow::Cow;

/// How takeback's own notices begin.
const NOTICE: &str = "takeback:";

/// Elements that clients write into the person's turn.
const NOT_THE_PERSON: [&str; 24] = [
    "system-reminder",
    "system_reminder",
    "system_notification",
    "task-notification",
    "subagent_notification",
    "teammate-message",
    "local-command-caveat",
    "local-command-stdout",
    "local-command-stderr",
    "bash-input",
    "bash-stdout",
    "bash-stderr",
    "user_shell_command",
    "ide_opened_file",
    "ide_selection",
    "session-start-hook",
    "user-prompt-submit-hook",
    "hook_prompt",
    "environment_context",
    "recommended_plugins",
    "turn_aborted",
    "user_action",
    "skill",
    "skill-context",
];

/// Elements that clients write into a tool's result.
const NOT_THE_TOOL: [&str; 2] = ["system-reminder", "post-tool-use-hook"];

/// What the person wrote, if anything.
pub fn prompt(text: &str) -> Option<String> {
    let text = without_elements(text, &NOT_THE_PERSON);
    Some(before_notice(&text).trim()).filter(|prompt| !prompt.is_empty()).map(str::to_owned)
}

/// What the tool itself returned.
pub fn output(text: &str) -> Cow<'_, str> {
    match without_elements(text, &NOT_THE_TOOL) {
        Cow::Borrowed(text) => before_notice(text).into(),
        Cow::Owned(text) => before_notice(&text).to_owned().into(),
    }
}

/// The text between `<name>` and `</name>`.
pub fn element<'t>(text: &'t str, name: &str) -> Option<&'t str> {
    let (_, rest) = text.split_once(&format!("<{name}>"))?;
    Some(rest.split_once(&format!("</{name}>"))?.0)
}

/// A notice is appended, so it runs from the start of a line to the end of the text.
fn before_notice(text: &str) -> &str {
    let mut starts = memchr::memmem::find_iter(text.as_bytes(), NOTICE);
    let start =
        starts.find(|&at| (at == 0 || text[..at].ends_with('\n')) && text[at + NOTICE.len()..].starts_with(' '));
    &text[..start.unwrap_or(text.len())]
}

fn without_elements<'t>(text: &'t str, names: &[&str]) -> Cow<'t, str> {
    let (mut kept, mut next) = (String::new(), 0);
    let mut unclosed = Vec::new();
    for at in memchr::memchr_iter(b'<', text.as_bytes()) {
        let opens = |name: &&&str| text[at + 1..].strip_prefix(**name).is_some_and(|rest| rest.starts_with(['>', ' ']));
        let Some(name) = names.iter().find(opens).filter(|name| at >= next && !unclosed.contains(name)) else {
            continue;
        };
        let close = format!("</{name}>");
        match memchr::memmem::find(&text.as_bytes()[at..], close.as_bytes()) {
            Some(length) => {
                kept.push_str(&text[next..at]);
                next = at + length + close.len();
            }
            None => unclosed.push(name),
        }
    }
    if next == 0 { text.into() } else { (kept + &text[next..]).into() }
}
