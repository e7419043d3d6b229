//! Writes a draft as the `takeback note` command that would record it, quoted for a POSIX shell.

use super::text::one_line;
use crate::runtime::wit::findings::Application;
use crate::runtime::wit::registry::{FlaggedPattern, NewRule};

pub fn command(rule: &Application) -> String {
    let mut command = format!("takeback note --applied {}", quoted(&rule.observation.signal));
    for (flag, value) in [("location", &rule.observation.location), ("text", &rule.text)] {
        if let Some(value) = value {
            command += &format!(" --{flag} {}", quoted(value));
        }
    }
    format!("{command} {}", pattern_flags(&NewRule::from(rule.clone()).patterns))
}

/// Writes only the flags for the patterns, as in `--when run:make --prevent 'run:git push'`.
pub fn pattern_flags(patterns: &[FlaggedPattern]) -> String {
    let flags = patterns.iter().map(|FlaggedPattern { flag, pattern }| format!("--{flag} {}", quoted(pattern)));
    flags.collect::<Vec<_>>().join(" ")
}

/// Quotes `word` so that a shell expands nothing in it. The word may come from a transcript.
pub fn quoted(word: &str) -> String {
    shlex::try_quote(&one_line(word)).expect("only NUL cannot be quoted, and `one_line` escapes it").into_owned()
}
