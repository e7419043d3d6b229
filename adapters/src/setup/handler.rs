//! Recognising our hook in a handler's command line.

use serde_json::Value;

use crate::Surface;

pub(super) const POWERSHELL_GUARD: &str = "if (Get-Command takeback -ErrorAction Ignore)";

/// What ends a simple command.
const SEPARATORS: [char; 4] = [';', '&', '|', '\n'];

/// Whether `handler` runs `takeback hook SURFACE`, by any path to the program.
pub(super) fn calls_hook(handler: &Value, surface: Surface) -> bool {
    lines(handler).flat_map(|line| line.split(SEPARATORS)).any(|command| names_hook(command, surface))
}

/// Whether it does nothing else, but for guarding against a missing program.
pub(super) fn is_hook_alone(handler: &Value, surface: Surface) -> bool {
    let is_ours = |line: &str| {
        let line = line.strip_prefix(POWERSHELL_GUARD).map_or(line, |block| block.trim_matches([' ', '{', '}']));
        let line = line.replace("2>&1", "");
        line.split(SEPARATORS).all(|command| is_guard(command) || is_plain_call(command, surface))
    };
    calls_hook(handler, surface) && lines(handler).all(is_ours)
}

fn lines(handler: &Value) -> impl Iterator<Item = &str> {
    ["command", "bash", "powershell"].into_iter().filter_map(|key| handler[key].as_str())
}

fn names_hook(command: &str, surface: Surface) -> bool {
    let words: Vec<_> = command.split([' ', '(', ')', '"', '\'', '/', '\\']).filter(|word| !word.is_empty()).collect();
    words
        .windows(3)
        .any(|words| matches!(words, ["takeback" | "takeback.exe", "hook", name] if *name == surface.name()))
}

fn is_guard(command: &str) -> bool {
    let words: Vec<_> = command.split_whitespace().collect();
    matches!(words[..], [] | ["command", "-v", ..] | ["exit", "0"] | ["true"] | ["echo", "{}"])
}

/// `[exec] PATH hook SURFACE [EVENT]`.
fn is_plain_call(command: &str, surface: Surface) -> bool {
    let Some((program, arguments)) = command.trim().trim_start_matches("exec ").split_once(" hook ") else {
        return false;
    };
    let is_one_word = program.split(['"', '\'']).step_by(2).all(|unquoted| !unquoted.contains(' '));
    let is_plain = arguments.chars().all(|c| c.is_ascii_alphanumeric() || " -".contains(c));
    is_one_word && is_plain && names_hook(command, surface)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_line_that_does_more_than_call_the_hook_is_the_users() {
        let cases = [
            ("takeback hook codex", true),
            (r#""C:\Program Files\takeback.exe" hook codex PostToolUse"#, true),
            (r#"command -v /opt/takeback >/dev/null 2>&1 || exit 0; exec "$HOME"/bin/takeback hook codex"#, true),
            ("takeback hook codex || echo {}", true),
            ("./lint.sh >&2; takeback hook codex", false),
            ("./lint.sh&&takeback hook codex", false),
            ("takeback hook codex\n./lint.sh", false),
            ("takeback hook codex | tee log", false),
            ("takeback hook codex >>log", false),
            ("./timed.sh takeback hook codex", false),
            ("sh -c 'lint; takeback hook codex'", false),
        ];
        for (line, is_alone) in cases {
            let handler = json!({ "command": line });
            assert!(calls_hook(&handler, Surface::Codex), "{line}");
            assert_eq!(is_hook_alone(&handler, Surface::Codex), is_alone, "{line}");
        }
        assert!(!is_hook_alone(&json!({ "bash": "takeback hook codex", "powershell": "lint" }), Surface::Codex));
    }
}
